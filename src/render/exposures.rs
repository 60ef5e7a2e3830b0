//! Supersampling. A picture is the mean of several exposures, each moved by a part of a pixel. All have the
//! picture's own size, so lines and bloom are the same at any factor.

use super::options::{Frame, History, Options};
use glam::Vec2;
use rayon::prelude::*;

const PIXELS_PER_TASK: usize = 1 << 16;

/// One of the `factor` by `factor` exposures of `frame`.
pub fn exposure<'a>(frame: &Frame<'a>, factor: u32, index: u32) -> Frame<'a> {
    let shift = (Vec2::new((index % factor) as f32, (index / factor) as f32) + 0.5) / factor as f32 - 0.5;
    // The springs of a still need to settle only once.
    let history = if index > 0 && frame.history == History::Still { History::Since(frame.time) } else { frame.history };
    Frame { history, options: Options { jitter: frame.options.jitter + shift, ..frame.options }, ..*frame }
}

/// Makes premultiplied exposures into a picture with straight alpha.
#[derive(Default)]
pub struct Mean {
    sums: Vec<[u16; 4]>,
    count: u32,
}

impl Mean {
    /// Takes each exposure but the last.
    pub fn add(&mut self, exposure: &[[u8; 4]]) {
        self.sums.resize(exposure.len(), [0; 4]);
        self.count += 1;
        self.sums.par_chunks_mut(PIXELS_PER_TASK).zip(exposure.par_chunks(PIXELS_PER_TASK)).for_each(
            |(sums, pixels)| {
                let channels = sums.as_flattened_mut().iter_mut().zip(pixels.as_flattened());
                channels.for_each(|(sum, &channel)| *sum += u16::from(channel));
            },
        );
    }

    /// Takes the last, and leaves the picture in its place. It is then ready for the next picture.
    pub fn finish(&mut self, last: &mut [[u8; 4]]) {
        let count = std::mem::take(&mut self.count) + 1;
        if count == 1 {
            let partial = last.iter_mut().filter(|pixel| pixel[3] < 255);
            return partial.for_each(|pixel| *pixel = straight(pixel.map(u32::from), 1));
        }
        // For an opaque pixel, by its sum.
        let means: Vec<u8> = (0..=255 * count).map(|sum| straight([sum, 0, 0, 255 * count], count)[0]).collect();
        self.sums.par_chunks_mut(PIXELS_PER_TASK).zip(last.par_chunks_mut(PIXELS_PER_TASK)).for_each(
            |(sums, pixels)| {
                for (sum, pixel) in sums.iter_mut().zip(pixels) {
                    let all: [u32; 4] = std::array::from_fn(|i| u32::from(sum[i]) + u32::from(pixel[i]));
                    *pixel =
                        if all[3] == 255 * count { all.map(|sum| means[sum as usize]) } else { straight(all, count) };
                    *sum = [0; 4];
                }
            },
        );
    }
}

/// The straight colour of the mean of `count` premultiplied ones.
fn straight([r, g, b, alpha]: [u32; 4], count: u32) -> [u8; 4] {
    if alpha == 0 {
        return [0; 4];
    }
    let [r, g, b] = [r, g, b].map(|channel| ((255 * channel + alpha / 2) / alpha).min(255) as u8);
    [r, g, b, ((alpha + count / 2) / count) as u8]
}
