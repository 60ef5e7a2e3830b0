//! Puts the frame's background image under the picture.

use super::resolve::Picture;
use crate::{
    gpu::Binding,
    render::{
        abi::{BACKGROUND_THREADS, BackgroundConstants},
        encoder::Encoder,
        error::Result,
        pipelines::Program,
        plan::FramePlan,
    },
};

pub fn record(encoder: &mut Encoder, plan: &FramePlan, image: Option<Binding>, picture: &Picture) -> Result<()> {
    let Some((image, color)) = image.zip(plan.under_image) else { return Ok(()) };
    let size = plan.camera.view.size;
    encoder.pass("background", |encoder| {
        encoder.compute_barrier();
        let images = [("background", image), ("picture", picture.image.stored())];
        let constants = BackgroundConstants { color, size, ..BackgroundConstants::default() };
        encoder.bind(Program::compute("background.comp"), &[&images], &constants)?;
        encoder.dispatch((size.element_product() as u32).div_ceil(BACKGROUND_THREADS));
        Ok(())
    })
}
