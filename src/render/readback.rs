//! Pictures, brought back from the GPU.

use super::{
    error::{Result, invalid},
    exposures::{Mean, exposure},
    options::Frame,
    pixels::Pixels,
    renderer::Renderer,
};
use crate::gpu::Commands;

impl Renderer {
    /// The most that [`Renderer::render_supersampled`] takes.
    pub const MAX_SUPERSAMPLING: u32 = 8;

    /// Draws a frame, and waits for its picture.
    pub fn render(&mut self, frame: &Frame) -> Result<Pixels> {
        self.render_supersampled(frame, 1)
    }

    /// Like [`Renderer::render`], but takes the mean of `factor` by `factor` pictures, each moved by a
    /// part of a pixel. It needs no larger images, and lines keep their width in pixels.
    pub fn render_supersampled(&mut self, frame: &Frame, factor: u32) -> Result<Pixels> {
        if !(1..=Self::MAX_SUPERSAMPLING).contains(&factor) {
            return Err(invalid(format!(
                "supersampling is {factor}, and must be from 1 to {}",
                Self::MAX_SUPERSAMPLING
            )));
        }
        let (mut mean, last) = (Mean::default(), factor * factor - 1);
        for index in 0..last {
            self.draw_in_full(&exposure(frame, factor, index))?;
            mean.add(&self.download()?.rgba);
        }
        self.draw_in_full(&exposure(frame, factor, last))?;
        let mut pixels = self.download()?;
        mean.finish(&mut pixels.rgba);
        Ok(pixels)
    }

    /// The picture of the last frame. A frame can find far more see-through surfaces in view than the ones before it,
    /// and lack room for them. A [live](super::History::Live) one then keeps the picture before it. For any other that
    /// is an error here, where [`Renderer::render`] draws it again.
    pub fn pixels(&mut self) -> Result<Pixels> {
        if !self.finish_whole()? && !self.holds {
            return Err(invalid("the last frame lacked room for all that was in view; draw it again"));
        }
        let mut pixels = self.download()?;
        Mean::default().finish(&mut pixels.rgba);
        Ok(pixels)
    }

    /// Draws a frame and waits for it, and draws it again if it lacked room for something.
    fn draw_in_full(&mut self, frame: &Frame) -> Result<()> {
        self.draw(frame)?;
        while !self.finish_whole()? {
            self.draw(frame)?;
        }
        Ok(())
    }

    /// The last picture, still premultiplied.
    fn download(&self) -> Result<Pixels> {
        let picture = self.picture.as_ref().ok_or_else(|| invalid("no frame has been drawn"))?;
        let buffer = Commands::once(self.gpu(), "readback", |commands| commands.download_image(picture))?;
        self.gpu().wait_for_all()?;
        let size = picture.desc.size;
        Ok(Pixels { size, rgba: buffer.contents((size[0] * size[1]) as usize).to_vec() })
    }
}
