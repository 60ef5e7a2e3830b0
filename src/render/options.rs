//! All that decides a frame, besides the scene.

use super::viewpoint::Viewpoint;
use crate::{
    gpu::Gpu,
    model::Controls,
    open::Open,
    scene::Camera,
    style::{Picture, Style},
};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::{sync::Arc, time::Duration};

/// One picture of the scene.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    /// The look.
    pub style: &'a Style,
    /// The view.
    pub camera: Camera,
    /// Radians by which the top of the camera leans to its right.
    pub roll: f32,
    /// Whether the camera has no perspective, so that everything is as large as it would be at its target. A frame
    /// that is culled for another camera keeps its perspective.
    pub orthographic: bool,
    /// A view by the caller's own matrices, which takes the camera's place.
    pub viewpoint: Option<Viewpoint>,
    /// Seconds into the clips.
    pub time: f64,
    /// What came before, for things that swing.
    pub history: History,
    /// Morphs, expressions, items and bones, for the instances that have none of their own: by model, in the order
    /// of [`Renderer::models`](super::Renderer::models). Models past its end are as they were loaded.
    pub controls: &'a [Controls],
    /// An image that covers [`Options::background`]. It keeps its shape, and two of its sides may be cut off.
    pub background: Option<&'a Arc<Picture>>,
    /// The picture's size and quality, and how it is drawn.
    pub options: Options,
    #[doc(hidden)]
    pub _open: Open,
}

impl<'a> Frame<'a> {
    /// A still at time 0, with the default options.
    pub fn new(style: &'a Style, camera: Camera) -> Self {
        Self {
            style,
            camera,
            roll: 0.0,
            orthographic: false,
            viewpoint: None,
            time: 0.0,
            history: History::Still,
            controls: &[],
            background: None,
            options: Options::default(),
            _open: Open,
        }
    }

    /// The same, seen by the caller's own matrices.
    pub fn through(style: &'a Style, viewpoint: Viewpoint) -> Self {
        let unused = Camera { eye: Vec3::Z, target: Vec3::ZERO, fov: Camera::DEFAULT_FOV };
        Self { viewpoint: Some(viewpoint), ..Self::new(style, unused) }
    }
}

/// Where springs start from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum History {
    /// Two seconds before the frame, so that one time always gives one picture.
    Still,
    /// Two seconds before a sequence that starts at this time, so that any range of it can be drawn alone.
    Since(f64),
    /// From the last frame, or as for a still after a jump in time.
    Live,
}

/// The picture's size and quality, and how it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Options {
    /// Width and height in pixels, each from 1 to [`Options::MAX_SIDE`].
    pub size: [u32; 2],
    /// Samples a pixel: 1 or 4.
    pub msaa: u32,
    /// An sRGB colour, or `None` for a transparent background.
    pub background: Option<[u8; 3]>,
    /// How vertices get to the rasteriser.
    pub pipeline: Pipeline,
    /// Pixels by which distant models may stray from their shape, to be drawn simpler; 0 for full detail.
    pub lod: f32,
    /// Shows something other than the look.
    pub debug_view: DebugView,
    /// Culls for another camera than the frame's, to show what is left out. Needs the `culled` pipeline.
    pub cull_camera: Option<Camera>,
    /// Moves the picture by a part of a pixel.
    pub jitter: Vec2,
    /// What to find out about the frame.
    pub measure: Measure,
    #[doc(hidden)]
    pub _open: Open,
}

impl Options {
    /// The widest and highest picture.
    pub const MAX_SIDE: u32 = 8192;

    /// Width over height.
    pub fn aspect(&self) -> f32 {
        self.size[0] as f32 / self.size[1] as f32
    }
}

impl Default for Options {
    fn default() -> Self {
        Self {
            size: [1280, 720],
            msaa: 4,
            background: Some([0xDF, 0xE6, 0xEE]),
            pipeline: Pipeline::Auto,
            lod: 0.0,
            debug_view: DebugView::Off,
            cull_camera: None,
            jitter: Vec2::ZERO,
            measure: Measure::Times,
            _open: Open,
        }
    }
}

/// How vertices get to the rasteriser. All give the same picture, but for a few pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
#[serde(rename_all = "lowercase")]
pub enum Pipeline {
    /// `culled` or `compute`, whichever suits the scene and the device.
    Auto,
    /// Culls what is hidden, and rasterises and shades the rest in compute.
    Culled,
    /// Skins every vertex in compute, once for both toon and outline.
    Compute,
    /// Skins in the vertex shaders.
    Vertex,
}

impl std::fmt::Display for Pipeline {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

/// Something to see in place of the look.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
#[serde(rename_all = "kebab-case")]
pub enum DebugView {
    /// The look.
    Off,
    /// Shading normals as colours.
    Normals,
    /// Outline normals as colours.
    OutlineNormals,
    /// A colour for each joint, mixed by weight.
    Weights,
    /// A colour for each meshlet.
    Clusters,
    /// The triangles' edges.
    Wireframe,
    /// The look in grey, with magenta for colours that are not finite numbers, and cyan for such positions.
    Nan,
    /// How many surfaces and hulls lie in each pixel, hidden ones too: from red through yellow to white.
    Overdraw,
    /// The look in grey, with red where occlusion culling has left something out.
    Occluded,
}

/// What the GPU is asked about a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Measure {
    /// Nothing.
    Nothing,
    /// The time of each pass.
    Times,
    /// Pipeline statistics too, which slows the frame.
    Statistics,
}

/// How much the renderer takes on at once. Smaller limits give the same picture in more steps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Limits {
    /// The size of the shared vertex buffer. It grows past this only for a single larger part.
    pub batch_bytes: u64,
    /// The size of the visibility buffer. A larger picture is drawn in bands.
    pub visibility_bytes: u64,
    /// How long one submission may take, by the device's [`Speeds`](super::Speeds) and if nothing is culled.
    /// Drivers reset a GPU that spends two seconds on one.
    pub submission: Duration,
    #[doc(hidden)]
    pub _open: Open,
}

impl Limits {
    /// No more than `gpu` allows.
    pub(super) fn within(self, gpu: &Gpu) -> Self {
        let most = u64::from(gpu.limits().max_storage_buffer_range).min(gpu.info().memory_mib << 17);
        Self { batch_bytes: self.batch_bytes.min(most), visibility_bytes: self.visibility_bytes.min(most), ..self }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            batch_bytes: 192 << 20,
            visibility_bytes: 256 << 20,
            submission: Duration::from_millis(500),
            _open: Open,
        }
    }
}
