//! Shows a renderer's frames in a window.

mod overlay;

pub use overlay::Font;

use crate::{
    gpu::{Swapchain, Use},
    render::{Error, Frame, Renderer},
};
use overlay::Overlay;

/// Draws a frame, and shows it stretched over the window from `corner` on, with `ui` on top, which must cover the
/// rest. While the window is minimised or changing, nothing is shown.
pub fn show(
    renderer: &mut Renderer,
    frame: &Frame,
    swapchain: &mut Swapchain,
    corner: [u32; 2],
    ui: Option<(&Font, &imgui::DrawData)>,
) -> Result<(), Error> {
    renderer.draw_and(frame, |mut encoder, picture| {
        // All that can fail comes before the acquire, as an acquired image has to be presented.
        let ui = ui.filter(|(_, ui)| ui.draw_lists_count() > 0);
        let overlay = ui.map(|(font, ui)| Overlay::new(&mut encoder, font, ui, swapchain.format())).transpose()?;
        encoder.flush()?;
        let Some(index) = swapchain.acquire()? else { return Ok(encoder.finish().submit()?) };
        // These commands wait for the display to free the image, which is no work of the GPU.
        encoder.begin_pass("acquire");
        encoder.end_pass(None)?;
        let window = swapchain.image(index);
        encoder.pass("overlay", |encoder| {
            encoder.transition(window, Use::ANY, Use::COPY_TO);
            encoder.blit((picture, 0), (window, 0), corner);
            encoder.transition(window, Use::COPY_TO, Use::COLOR_TARGET);
            overlay.iter().try_for_each(|overlay| overlay.draw(encoder, window))?;
            encoder.transition(window, Use::COLOR_TARGET, Use::PRESENT);
            Ok(())
        })?;
        Ok(swapchain.present(encoder.finish(), index)?)
    })
}
