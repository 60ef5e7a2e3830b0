//! How the renderer is set to work, and what it learns from its frames. None of it changes the picture.

use super::path::Speeds;
use crate::render::{
    abi::Tally,
    options::{Limits, Pipeline},
    timing::Timing,
};

/// The room for layers that a frame has not needed halves in about ten seconds.
const LAYERS_KEPT_A_FRAME: f32 = 0.999;
const MAX_QUEUE_GROWTH: u64 = 1 << 12;
/// A frame with fewer triangles says little about how long each takes.
const TELLING_TRIANGLES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub struct Tuning {
    pub limits: Limits,
    pub speeds: Speeds,
    /// The pipeline that `auto` chose for the scene's last frame.
    pub last_pipeline: Option<Pipeline>,
    /// The see-through fragments that it has found that it must allow for.
    pub layers_per_pixel: f32,
    /// How many times their usual length it has found that the queues of large triangles need.
    pub queue_growth: u64,
    /// The least nanoseconds that a whole frame of `culled` has taken, for each triangle that it rasterised.
    fastest_per_triangle: Option<f64>,
}

/// What a frame had room for.
#[derive(Clone, Copy)]
pub struct Room {
    /// Of a band.
    pub pixels: u64,
    pub layers: u64,
    /// Whether that is all that the limits allow, even for a band of one row.
    pub is_full: bool,
    pub queue_growth: u64,
}

impl Room {
    /// The most layers, and the most of `queue_was_short`, in the tally of a frame that would gain nothing by more room.
    pub fn enough_for(&self) -> (u32, u32) {
        let layers = u32::try_from(self.layers).ok().filter(|_| !self.is_full);
        (layers.unwrap_or(u32::MAX), (self.queue_growth >= MAX_QUEUE_GROWTH).into())
    }
}

impl Tuning {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            speeds: Speeds::default(),
            last_pipeline: None,
            layers_per_pixel: 0.0,
            queue_growth: 1,
            fastest_per_triangle: None,
        }
    }

    /// Forgets what it has learnt of the scene, and keeps what it knows of the device.
    pub fn forget_scene(&mut self) {
        (self.last_pipeline, self.layers_per_pixel, self.queue_growth) = (None, 0.0, 1);
    }

    /// The triangles that one submission may take.
    pub fn budget(&self, pipeline: Pipeline) -> u64 {
        let per_triangle = match pipeline {
            Pipeline::Culled => self.fastest_per_triangle.unwrap_or(self.speeds.culled.per_triangle),
            _ => self.speeds.compute.per_triangle,
        };
        ((self.limits.submission.as_nanos() as f64 / per_triangle) as u64).max(1 << 12)
    }

    /// Learns from a frame. Returns whether that lacked room which the next will have.
    pub fn learn(&mut self, room: Room, tally: &Tally, timing: &Timing) -> bool {
        let is_telling = timing.pipeline == Pipeline::Culled && timing.triangles_drawn > TELLING_TRIANGLES;
        if let Some(ms) = timing.gpu_ms().filter(|&ms| ms > 0.0 && is_telling) {
            let each = ms * 1e6 / timing.triangles_drawn as f64;
            self.fastest_per_triangle = Some(self.fastest_per_triangle.map_or(each, |fastest| fastest.min(each)));
        }
        // There is to be twice the room that is used, so that a moving camera does not see it run out.
        let wanted = 2.0 * tally.layers as f32 / room.pixels as f32;
        self.layers_per_pixel = wanted.max(self.layers_per_pixel * LAYERS_KEPT_A_FRAME);
        let (layers, queue_was_short) = room.enough_for();
        let queue_grows = tally.queue_was_short > queue_was_short;
        if queue_grows {
            self.queue_growth = self.queue_growth.max(8 * room.queue_growth);
        }
        queue_grows || tally.layers > layers
    }
}
