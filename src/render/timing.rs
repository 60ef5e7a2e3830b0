//! What is known of a frame once it is done.

use super::{abi::Tally, options::Pipeline};
use crate::gpu::Measurements;
use std::time::Instant;

/// What one frame did, and how long it took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// When the CPU began on it.
    pub started: Instant,
    /// When the CPU saw that the GPU had done it.
    pub finished: Instant,
    /// When the GPU began on it, by a clock of its own that can wrap.
    pub gpu_clock_ms: f64,
    /// Milliseconds of recording and submitting, without the waits for the GPU or the display.
    pub cpu_ms: f64,
    /// GPU milliseconds by pass, in order; none on a device without timestamps.
    pub passes: Vec<(&'static str, f64)>,
    /// The pipeline that drew it; never `Auto`.
    pub pipeline: Pipeline,
    /// Why that is not the pipeline that was asked for, or that `Auto` would have chosen.
    pub fallback: Option<&'static str>,
    /// The shown triangles of all instances, at full detail.
    pub triangles_in: u64,
    /// The triangles that the camera's rasteriser took in after any culling, of bodies and of hulls.
    pub triangles_drawn: u64,
    /// The vertices skinned for those.
    pub vertices_skinned: u64,
    /// Pipeline statistics by name, with [`Measure::Statistics`](super::Measure::Statistics).
    pub statistics: Vec<(&'static str, u64)>,
}

impl Timing {
    /// With what the CPU knows as it records the frame.
    pub(super) fn begun(
        started: Instant,
        pipeline: Pipeline,
        fallback: Option<&'static str>,
        triangles_in: u64,
    ) -> Self {
        Self {
            started,
            finished: started,
            gpu_clock_ms: 0.0,
            cpu_ms: 0.0,
            passes: Vec::new(),
            pipeline,
            fallback,
            triangles_in,
            triangles_drawn: 0,
            vertices_skinned: 0,
            statistics: Vec::new(),
        }
    }

    /// With what the GPU has found out.
    pub(super) fn completed(self, finished: Instant, found: Measurements, tally: &Tally) -> Self {
        let wide = |words: glam::UVec2| u64::from(words.y) << 32 | u64::from(words.x);
        let Measurements { clock_ms: gpu_clock_ms, passes, statistics } = found;
        Self {
            finished,
            gpu_clock_ms,
            passes,
            statistics,
            triangles_drawn: wide(tally.triangles),
            vertices_skinned: wide(tally.vertices),
            ..self
        }
    }

    /// The GPU's milliseconds for the whole frame.
    pub fn gpu_ms(&self) -> Option<f64> {
        self.passes.iter().map(|pass| pass.1).reduce(|sum, ms| sum + ms)
    }
}
