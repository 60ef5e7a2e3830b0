//! Blurs what is bright, at a small size whatever the picture's, and screens it over the picture.

use super::resolve::Picture;
use crate::{
    gpu::{Image, ImageDesc, Use},
    render::{
        abi::{BLOOM_THREADS, BLUR_THREADS, BloomConstants, BlurConstants},
        encoder::Encoder,
        error::Result,
        pipelines::Program,
        plan::FramePlan,
    },
};
use ash::vk::{Filter, Format, ImageUsageFlags};
use glam::{IVec2, Vec2};
use std::rc::Rc;

/// The blur reaches this many pixels of the small picture, which is two and a half standard deviations.
const REACH: i32 = 3;
const FALLOFF: f32 = 0.35;

pub fn record(encoder: &mut Encoder, plan: &FramePlan, picture: &Picture) -> Result<()> {
    let Some(glow) = &picture.glow else { return Ok(()) };
    let size = plan.camera.view.size;
    let cell = (plan.bloom.radius / 100.0 * size.y as f32 / (REACH as f32 - 0.6)).max(1.0);
    let small = (size.as_vec2() / cell).ceil().as_ivec2();
    encoder.pass("bloom", |encoder| {
        // A bilinear read takes the mean of two pixels by two.
        let taps = (cell / 2.0).ceil();
        let shrink = BlurConstants {
            size: small,
            taps: IVec2::splat(taps as i32),
            spacing: Vec2::splat(1.0 / taps),
            ..BlurConstants::default()
        };
        let along =
            |axis: IVec2| BlurConstants { taps: 1 + 2 * REACH * axis, spacing: Vec2::ONE, falloff: FALLOFF, ..shrink };
        let shrunk = blur(encoder, glow, "the shrunk glow", shrink)?;
        let smeared = blur(encoder, &shrunk, "the glow, blurred across", along(IVec2::X))?;
        let blurred = blur(encoder, &smeared, "the blurred glow", along(IVec2::Y))?;

        encoder.transition(&blurred, Use::COMPUTE, Use::SAMPLED);
        encoder.compute_barrier();
        let images = [("blurred", encoder.sampled(&blurred, Filter::LINEAR)?), ("picture", picture.image.stored())];
        let constants = BloomConstants { size, strength: plan.bloom.strength, ..BloomConstants::default() };
        encoder.bind(Program::compute("bloom.comp"), &[&images], &constants)?;
        encoder.dispatch((size.element_product() as u32).div_ceil(BLOOM_THREADS));
        Ok(())
    })
}

fn blur(encoder: &mut Encoder, sharp: &Image, name: &'static str, constants: BlurConstants) -> Result<Rc<Image>> {
    let desc = ImageDesc::new(constants.size.as_uvec2().into(), Format::R16G16B16A16_SFLOAT, ImageUsageFlags::SAMPLED);
    let blurred = encoder.stored_image(name, desc)?;
    encoder.transition(sharp, Use::COMPUTE, Use::SAMPLED);
    let images = [("sharp", encoder.sampled(sharp, Filter::LINEAR)?), ("blurred", blurred.stored())];
    encoder.bind(Program::compute("blur.comp"), &[&images], &constants)?;
    encoder.dispatch((constants.size.element_product() as u32).div_ceil(BLUR_THREADS));
    Ok(blurred)
}
