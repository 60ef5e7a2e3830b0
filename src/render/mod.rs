//! Draws a scene into a picture. `frame.rs` names the passes in order; docs/architecture.md explains them.

mod agreement;
mod buffers;
mod clear;
mod clusters;
mod cull;
mod curvature;
mod draw;
mod frame;
mod geometry;
#[cfg(feature = "app")]
mod glsl;
mod layout;
mod lod;
mod look;
mod options;
#[cfg(feature = "app")]
mod overlay;
mod pipelines;
mod plan;
mod pose;
mod readback;
mod renderer;
mod rig;
mod route;
mod shaders;
mod skin;
mod stage;
mod textures;
mod view;
mod work;

pub use clusters::count_clusters;
pub use options::{DebugView, Frame, History, Limits, Measure, Options, Pipeline};
pub use readback::{Pixels, PosedMesh};
pub use renderer::Renderer;
pub(crate) use shaders::Shaders;

/// Why a scene or a frame could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] crate::gpu::Error),
    /// The model, scene or frame breaks one of its type's rules.
    #[error("{0}")]
    Invalid(String),
    /// The device cannot hold this many instances.
    #[error("a crowd of {count} is too large: the most that fit on this device is {fits}")]
    CrowdTooLarge {
        /// How many were asked for.
        count: usize,
        /// How many fit.
        fits: usize,
    },
    /// GLSL did not compile.
    #[error("{0}")]
    Shader(String),
}

/// What one frame did, and how long it took.
#[derive(Clone, Debug)]
pub struct Timing {
    /// When the CPU began on it.
    pub started: std::time::Instant,
    /// When the CPU saw that the GPU had done it.
    pub finished: std::time::Instant,
    /// When the GPU began on it, by a clock of its own that can wrap.
    pub gpu_clock_ms: f64,
    /// Milliseconds of recording and submitting, without the waits for the GPU or the display.
    pub cpu_ms: f64,
    /// GPU milliseconds by pass, in order; none on a device without timestamps.
    pub passes: Vec<(&'static str, f64)>,
    /// The pipeline that drew it; never `Auto`.
    pub pipeline: Pipeline,
    /// The shown triangles of all instances, at full detail.
    pub triangles_in: u64,
    /// The triangles that the camera's draws took in, of bodies and of hulls.
    pub triangles_drawn: u64,
    /// The vertices skinned for those draws. When culling, three for each triangle: the most it can be.
    pub vertices_skinned: u64,
    /// Pipeline statistics by name, with [`Measure::Statistics`].
    pub statistics: Vec<(&'static str, u64)>,
}

impl Timing {
    /// The GPU's milliseconds for the whole frame.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.passes.iter().map(|pass| pass.1).reduce(|sum, ms| sum + ms)
    }
}
