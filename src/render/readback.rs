//! Pictures, brought back from the GPU.

use super::{
    error::{Result, invalid},
    options::{Frame, History, Options},
    pixels::Pixels,
    renderer::Renderer,
};
use crate::gpu::{Buffer, Commands};
use glam::Vec2;
use rayon::prelude::*;

/// The straight colour of the mean of `count` premultiplied ones.
fn straight(sum: [u16; 4], count: u32) -> [u8; 4] {
    let [r, g, b, alpha] = sum.map(u32::from);
    let [r, g, b] = [r, g, b].map(|channel| (255 * channel + alpha / 2).checked_div(alpha).unwrap_or(0).min(255) as u8);
    [r, g, b, ((alpha + count / 2) / count) as u8]
}

impl Renderer {
    /// The most that [`Renderer::render_supersampled`] takes.
    pub const MAX_SUPERSAMPLING: u32 = 8;

    /// Draws a frame, and waits for its picture.
    pub fn render(&mut self, frame: &Frame) -> Result<Pixels> {
        self.draw_in_full(frame)?;
        self.pixels()
    }

    /// Like [`Renderer::render`], but takes the mean of `factor` by `factor` pictures, each moved by a
    /// part of a pixel. It needs no larger images, and lines keep their width in pixels.
    pub fn render_supersampled(&mut self, frame: &Frame, factor: u32) -> Result<Pixels> {
        if !(1..=Self::MAX_SUPERSAMPLING).contains(&factor) {
            return Err(invalid(format!(
                "supersampling is {factor}, and must be from 1 to {}",
                Self::MAX_SUPERSAMPLING
            )));
        } else if factor == 1 {
            return self.render(frame);
        }
        let history = if frame.history == History::Still { History::Since(frame.time) } else { frame.history };
        let mut sums: Vec<[u16; 4]> = Vec::new();
        for index in 0..factor * factor {
            let jitter = (Vec2::new((index % factor) as f32, (index / factor) as f32) + 0.5) / factor as f32 - 0.5;
            let history = if index == 0 { frame.history } else { history };
            self.draw_in_full(&Frame { history, options: Options { jitter, ..frame.options }, ..*frame })?;
            let (buffer, size) = self.download()?;
            sums.resize((size[0] * size[1]) as usize, [0; 4]);
            let pixels = buffer.contents::<[u8; 4]>(sums.len());
            sums.par_iter_mut()
                .zip(pixels)
                .for_each(|(sum, pixel)| *sum = std::array::from_fn(|i| sum[i] + u16::from(pixel[i])));
        }
        Ok(Pixels {
            size: frame.options.size,
            rgba: sums.into_par_iter().map(|sum| straight(sum, factor * factor)).collect(),
        })
    }

    /// The picture of the last frame. A frame can find far more see-through surfaces in view than the ones before it,
    /// and lack room for them. That is an error here, where [`Renderer::render`] draws it again.
    pub fn pixels(&mut self) -> Result<Pixels> {
        if !self.finish_whole()? {
            return Err(invalid("the last frame lacked room for all that was in view; draw it again"));
        }
        let (buffer, size) = self.download()?;
        let premultiplied = buffer.contents::<[u8; 4]>((size[0] * size[1]) as usize);
        let rgba =
            premultiplied.iter().map(|&pixel| if pixel[3] == 255 { pixel } else { straight(pixel.map(u16::from), 1) });
        Ok(Pixels { size, rgba: rgba.collect() })
    }

    /// Draws a frame and waits for it, and draws it again if it lacked room for something.
    fn draw_in_full(&mut self, frame: &Frame) -> Result<()> {
        self.draw(frame)?;
        while !self.finish_whole()? {
            self.draw(frame)?;
        }
        Ok(())
    }

    fn download(&self) -> Result<(Buffer, [u32; 2])> {
        let picture = self.picture.as_ref().ok_or_else(|| invalid("no frame has been drawn"))?;
        let buffer = Commands::once(self.gpu(), "readback", |commands| commands.download_image(picture))?;
        self.gpu().wait_for_all()?;
        Ok((buffer, picture.desc.size))
    }
}
