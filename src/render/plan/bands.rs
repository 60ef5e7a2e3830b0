//! The bands in which a view is finished. A picture whose visibility buffer or layers would be too large has several.

use super::{
    calls::{DrawList, Side, Step},
    tuning::{Room, Tuning},
};
use crate::render::abi::{Layer, View};
use glam::{FloatExt, IVec2};

/// A band has at most this many pixels, so that a pixel's index leaves room for its samples' bits.
const MAX_BAND_PIXELS: u64 = 1 << 26;
const LEAST_LAYERS: u64 = 4096;
/// The see-through fragments a pixel that there is room for from the start, if nothing and if all is blended.
const LAYERS_PER_PIXEL: [f32; 2] = [0.5, 8.0];

/// Each pair is a first row, and the row after the last.
#[derive(Clone, Copy, Hash)]
pub struct Band {
    pub finished: IVec2,
    /// With the rows beside those that inner lines look at.
    pub drawn: IVec2,
}

#[derive(Clone)]
pub struct Bands {
    pub all: Vec<Band>,
    /// The most rows that one draws, and their pixels.
    pub rows: i32,
    pub pixels: u64,
    /// How many see-through fragments there is room for; 0 if nothing is blended.
    pub layer_capacity: u64,
    /// Whether neither more of those nor narrower bands can be had.
    is_full: bool,
}

impl Bands {
    /// For a visibility buffer with this many bytes a pixel, and this many rows above and below those that are finished.
    pub fn new(
        list: &DrawList,
        view: &View,
        (bytes_per_pixel, [above, below]): (u64, [i32; 2]),
        tuning: &Tuning,
    ) -> Self {
        let (bytes, IVec2 { x: width, y: height }) = (tuning.limits.visibility_bytes, view.size);
        let wanted = tuning.layers_per_pixel.max(LAYERS_PER_PIXEL[0].lerp(LAYERS_PER_PIXEL[1], blended_share(list)));
        // In steps, so that the buffer is seldom made anew.
        let layers_per_pixel = ((2.0 * wanted.log2()).ceil() / 2.0).exp2();
        let is_layered = list.calls.iter().any(|call| call.step == Step::Blend);

        let most_layers = (bytes / size_of::<Layer>() as u64).max(LEAST_LAYERS);
        let by_layers = if is_layered { (most_layers as f32 / layers_per_pixel) as u64 } else { u64::MAX };
        let most_pixels = bytes.checked_div(bytes_per_pixel).unwrap_or(u64::MAX).min(by_layers).min(MAX_BAND_PIXELS);
        let fit = (most_pixels / width as u64) as i32;
        let finished = if fit >= height { height } else { (fit - above - below).max(1) };
        let rows = (finished + above + below).min(height);
        let band = |top: i32| Band {
            finished: IVec2::new(top, (top + finished).min(height)),
            drawn: IVec2::new((top - above).max(0), (top + finished + below).min(height)),
        };
        let pixels = (rows * width) as u64;
        let layers = ((pixels as f32 * layers_per_pixel) as u64).clamp(LEAST_LAYERS, most_layers);
        Self {
            all: (0..height).step_by(finished as usize).map(band).collect(),
            rows,
            pixels,
            layer_capacity: if is_layered { layers } else { 0 },
            is_full: layers == most_layers && finished == 1,
        }
    }

    pub fn room(&self, tuning: &Tuning) -> Room {
        Room {
            pixels: self.pixels,
            layers: self.layer_capacity,
            is_full: self.is_full,
            queue_growth: tuning.queue_growth,
        }
    }

    pub fn is_layered(&self) -> bool {
        self.layer_capacity > 0
    }
}

/// Of the triangles.
fn blended_share(list: &DrawList) -> f32 {
    let triangles = |step: Step| {
        let calls = list.calls.iter().filter(|call| call.step == step && call.side == Side::Body);
        calls.map(|call| list.items[call.item].mesh.triangles.len()).sum::<usize>() as f32
    };
    triangles(Step::Blend) / (triangles(Step::Blend) + triangles(Step::Toon)).max(1.0)
}
