//! Keeps showing a live scene's last whole picture, for as long as its frames lack room for something.

use super::resolve::Picture;
use crate::{
    gpu::{Image, Use},
    render::{
        abi::{HOLD_THREADS, HoldConstants},
        encoder::Encoder,
        error::Result,
        inputs,
        pipelines::Program,
        plan::FramePlan,
    },
};
use std::rc::Rc;

/// `earlier` is the last frame's picture.
pub fn record(encoder: &mut Encoder, plan: &FramePlan, earlier: Option<&Image>, picture: &mut Picture) -> Result<()> {
    if !plan.is_live || picture.is_hosted() {
        return Ok(());
    }
    let (shown, tally) = (encoder.image("the shown picture", picture.image.desc)?, inputs::tally(encoder)?);
    let has_earlier = earlier.is_some_and(|earlier| std::ptr::eq(earlier, Rc::as_ptr(&shown)));
    let (layers, queue_was_short) = if has_earlier { plan.room.enough_for() } else { (u32::MAX, u32::MAX) };
    let size = plan.camera.view.size;
    encoder.pass("hold", |encoder| {
        encoder.compute_barrier();
        encoder.transition(&shown, if has_earlier { Use::COPY_FROM } else { Use::ANY }, Use::COMPUTE);
        let resources = [("picture", picture.image.stored()), ("shown", shown.stored()), ("tally", tally.binding())];
        encoder.bind(Program::compute("hold.comp"), &[&resources], &HoldConstants { size, layers, queue_was_short })?;
        encoder.dispatch((size.element_product() as u32).div_ceil(HOLD_THREADS));
        Ok(())
    })?;
    picture.image = shown;
    Ok(())
}
