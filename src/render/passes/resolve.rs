//! Turns a band of the visibility buffer into the picture, or into the shadow map.

use crate::{
    gpu::{Fault, Image, ImageDesc, Use},
    render::{
        abi::{RESOLVE_SHADOW_THREADS, RESOLVE_THREADS, ResolveConstants, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs, Visibility},
        pipelines::Program,
    },
};
use ash::vk::{Format, ImageUsageFlags as Usage};
use std::rc::Rc;

/// The picture or the shadow map, while compute shaders write it.
pub struct Picture {
    image: Rc<Image>,
    /// What it is for afterwards.
    next_use: Use,
}

impl Picture {
    pub fn new(encoder: &mut Encoder, inputs: &Inputs) -> Result<Self> {
        let (name, format, usage, next_use) = match inputs.plan.variant.from_light {
            true => ("the shadow map", Format::R32_SFLOAT, Usage::SAMPLED, Use::SAMPLED),
            false => ("the picture", COLOR_FORMAT, Usage::TRANSFER_SRC, Use::COPY_FROM),
        };
        let image = encoder
            .image(name, ImageDesc::new(inputs.plan.view.size.as_uvec2().into(), format, usage | Usage::STORAGE))?;
        let written_as = if encoder.gpu.injects(Fault::ImageLayout) { next_use } else { Use::COMPUTE };
        encoder.transition(&image, Use::ANY, written_as);
        Ok(Self { image, next_use })
    }

    pub fn finish(self, encoder: &mut Encoder) -> Rc<Image> {
        encoder.transition(&self.image, Use::COMPUTE, self.next_use);
        self.image
    }
}

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility, picture: &Picture) -> Result<()> {
    let Variant { msaa, shadowed, from_light, probe, .. } = inputs.plan.variant;
    let (file, name, threads) = match from_light {
        true => ("resolve_shadow.comp", "shadow_depths", RESOLVE_SHADOW_THREADS),
        false => ("resolve.comp", "picture", RESOLVE_THREADS),
    };
    encoder.pass("resolve", |encoder| {
        let program = Program::compute(file).with(Variant {
            msaa,
            shadowed,
            probe,
            layered: visibility.is_layered(),
            ..Variant::default()
        });
        let constants = ResolveConstants { background: inputs.frame.background, ground: inputs.frame.ground };
        encoder.bind(
            program,
            &[&[(name, picture.image.stored())], &visibility.bindings, &inputs.of_view],
            &constants,
        )?;
        encoder.dispatch((visibility.plan.pixels as u32).div_ceil(threads));
        Ok(())
    })
}
