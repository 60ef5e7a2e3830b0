//! From a frame's picture to a window.

use crate::{
    gpu::{Image, Swapchain, Use},
    render::{Encoder, Error, Frame, Renderer},
};
use std::rc::Rc;

/// Where a picture goes in a window.
pub struct Placement {
    /// The window's, in pixels.
    pub size: [u32; 2],
    /// The picture is stretched from here to the bottom right.
    pub corner: [u32; 2],
}

impl Renderer {
    /// Draws a frame, and shows it in the swapchain's window. The frame's size should be the window's, in pixels; if
    /// not, the picture is stretched. The renderer must have been made with [`Swapchain::gpu`].
    pub fn present(&mut self, frame: &Frame, swapchain: &mut Swapchain) -> Result<(), Error> {
        if !Rc::ptr_eq(self.gpu(), swapchain.gpu()) {
            return Err(Error::Invalid("a renderer can present only to the swapchain whose device it has".into()));
        }
        let placement = Placement { size: frame.options.size, corner: [0, 0] };
        // A window that is minimised has no area.
        if placement.size.contains(&0) {
            return Ok(());
        }
        self.draw_and(frame, None, |encoder, picture| {
            finish(encoder, picture, (swapchain, placement), |_, _| Ok(()), || {})
        })
    }
}

/// Copies a frame's picture to the window, lets `overlay` draw on top, submits the frame and shows it, just after
/// `notify`. An image that has been acquired has to be presented, so `overlay` must have done all that can fail.
pub fn finish(
    mut encoder: Encoder,
    picture: &Image,
    (swapchain, Placement { size, corner }): (&mut Swapchain, Placement),
    overlay: impl FnOnce(&mut Encoder, &Image) -> Result<(), Error>,
    notify: impl FnOnce(),
) -> Result<(), Error> {
    encoder.flush()?;
    let Some(index) = swapchain.acquire(size)? else { return Ok(encoder.finish().submit()?) };
    // These commands wait for the display to free the image, which is no work of the GPU.
    encoder.begin_pass("acquire");
    encoder.end_pass(None)?;
    let window = swapchain.image(index);
    encoder.pass("overlay", |encoder| {
        encoder.transition(window, Use::ANY, Use::COPY_TO);
        encoder.blit((picture, 0), (window, 0), corner);
        encoder.transition(window, Use::COPY_TO, Use::COLOR_TARGET);
        overlay(encoder, window)?;
        encoder.transition(window, Use::COLOR_TARGET, Use::PRESENT);
        Ok(())
    })?;
    Ok(swapchain.present(encoder.finish(), index, notify)?)
}
