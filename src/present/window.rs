//! From a frame's picture to a window.

use crate::{
    gpu::{Attachments, DrawState, GraphicsDesc, Image, Swapchain, Use},
    render::{Encoder, Error, Frame, Program, Renderer, WindowConstants},
};
use ash::vk;
use glam::UVec2;
use std::rc::Rc;

/// Where a picture goes in a window.
pub struct Placement {
    /// The window's, in pixels.
    pub size: [u32; 2],
    /// The top left and the bottom right, between which the picture is stretched as far as the window reaches.
    pub corners: [UVec2; 2],
    /// The side of the checkerboard's squares behind what is transparent; 0 for none.
    pub square: f32,
}

impl Renderer {
    /// Draws a frame, and shows it in the swapchain's window. The frame's size should be the window's, in pixels; if
    /// not, the picture is stretched. The renderer must have been made with [`Swapchain::gpu`].
    pub fn present(&mut self, frame: &Frame, swapchain: &mut Swapchain) -> Result<(), Error> {
        if !Rc::ptr_eq(self.gpu(), swapchain.gpu()) {
            return Err(Error::Invalid("a renderer can present only to the swapchain whose device it has".into()));
        }
        let placement = Placement { size: frame.options.size, corners: [UVec2::ZERO, UVec2::MAX], square: 0.0 };
        // A window that is minimised has no area.
        if placement.size.contains(&0) {
            return Ok(());
        }
        self.draw_and(frame, None, |encoder, picture| {
            finish(encoder, Some(picture), (swapchain, placement), |_, _| Ok(()), || {})
        })
    }
}

/// Draws a frame's picture in the window, lets `overlay` draw on top, submits the frame and shows it, just after
/// `notify`. An image that has been acquired has to be presented, so `overlay` must have done all that can fail.
pub fn finish(
    mut encoder: Encoder,
    picture: Option<&Image>,
    (swapchain, Placement { size, corners, square }): (&mut Swapchain, Placement),
    overlay: impl FnOnce(&mut Encoder, &Image) -> Result<(), Error>,
    notify: impl FnOnce(),
) -> Result<(), Error> {
    // Not every driver can blit to a 30-bit window.
    let graphics =
        GraphicsDesc { color: Some(swapchain.format()), depth: None, samples: 1, blend: false, wireframe: false };
    let program = Program::graphics("composite.vert", Some("window.frag"), graphics);
    encoder.prepare([program])?;
    encoder.flush()?;
    let Some(index) = swapchain.acquire(size)? else { return Ok(encoder.finish().submit()?) };
    // These commands wait for the display to free the image, which is no work of the GPU.
    encoder.begin_pass("acquire");
    encoder.end_pass(None)?;
    let window = swapchain.image(index);
    let end = corners[1].min(window.desc.size.into()).max(UVec2::ONE);
    let corner = corners[0].min(end - 1);
    let size = end - corner;
    encoder.pass("overlay", |encoder| {
        picture.iter().for_each(|picture| encoder.transition(picture, Use::COPY_FROM, Use::SAMPLED));
        encoder.transition(window, Use::ANY, Use::COLOR_TARGET);
        // imgui's panels end on whole points, which at a fractional scale leaves strips beside them.
        let color_load = vk::AttachmentLoadOp::CLEAR;
        encoder.render(Attachments { color: Some(window), color_load, ..Attachments::default() }, |encoder| {
            encoder.state(DrawState {
                cull: vk::CullModeFlags::NONE,
                depth_test: vk::CompareOp::ALWAYS,
                depth_write: false,
            });
            let Some(picture) = picture else { return overlay(encoder, window) };
            let constants =
                WindowConstants { corner: corner.as_vec2(), size: size.as_vec2(), square, ..Default::default() };
            encoder.bind(program, &[&[("shown", picture.sampled(&swapchain.sampler))]], &constants)?;
            encoder.scissor(corner, size);
            encoder.draw(3);
            overlay(encoder, window)
        })?;
        encoder.transition(window, Use::COLOR_TARGET, Use::PRESENT);
        picture.iter().for_each(|picture| encoder.transition(picture, Use::SAMPLED, Use::COPY_FROM));
        Ok(())
    })?;
    Ok(swapchain.present(encoder.finish(), index, notify)?)
}
