//! Brings a run of pictures back from the GPU, which meanwhile draws the next.

use super::{error::Result, options::Frame, renderer::Renderer};
use crate::gpu::{Download, Downloads, Loan};

/// Draws frames of one size, in order, and hands out their premultiplied pictures one frame later.
pub struct Reel {
    downloads: Downloads,
    /// The buffer of the last frame that was drawn.
    in_flight: Option<Download>,
}

impl Reel {
    /// At most `buffers` pictures are in flight or lent, of which it needs two for itself.
    pub fn new(renderer: &Renderer, [width, height]: [u32; 2], buffers: usize) -> Self {
        let bytes = 4 * width as usize * height as usize;
        Self { downloads: Downloads::new(renderer.gpu(), bytes, buffers), in_flight: None }
    }

    /// Starts drawing `frame`, if there is one more, and waits for the one before. Its picture goes to `take`.
    ///
    /// Returns false if that one lacked room for something. Then both are given up, and can be drawn again.
    pub fn wind(&mut self, renderer: &mut Renderer, frame: Option<&Frame>, take: impl FnOnce(Loan)) -> Result<bool> {
        let newer = frame.map(|frame| self.draw(renderer, frame)).transpose()?;
        let Some(older) = std::mem::replace(&mut self.in_flight, newer) else { return Ok(true) };
        let is_whole = if frame.is_some() { renderer.finish_older_whole()? } else { renderer.finish_whole()? };
        if is_whole {
            take(self.downloads.lend(older));
        } else {
            renderer.finish()?;
            self.in_flight.take().into_iter().chain([older]).for_each(|spoilt| drop(self.downloads.lend(spoilt)));
        }
        Ok(is_whole)
    }

    fn draw(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<Download> {
        let download = self.downloads.take()?;
        renderer.draw_and(frame, None, |mut encoder, picture| {
            encoder.pass("readback", |encoder| {
                encoder.download_image_to(picture, self.downloads.buffer(&download));
                Ok(())
            })?;
            Ok(encoder.finish().submit()?)
        })?;
        Ok(download)
    }
}
