//! How the renderer is set to work.

use super::path::Speeds;
use crate::render::options::{Limits, Pipeline};

/// How the renderer is set to work, and what it has learnt from earlier frames. None of it changes the picture.
#[derive(Clone, Copy)]
pub struct Tuning {
    pub limits: Limits,
    pub speeds: Speeds,
    /// The pipeline that drew the scene's last frame.
    pub last_pipeline: Option<Pipeline>,
    /// How many see-through fragments `culled` has found that it must allow for.
    pub layers_per_pixel: f32,
}

impl Tuning {
    /// The triangles that one submission may take.
    pub fn budget(&self, pipeline: Pipeline) -> u64 {
        self.speeds.triangles_in(self.limits.submission, pipeline)
    }
}
