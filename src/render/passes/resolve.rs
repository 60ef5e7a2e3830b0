//! Turns a band's samples and layers into the picture, or into a cascade of the shadow map.

use crate::{
    gpu::{Binding, Buffer, Fault, Image, ImageDesc, Use},
    render::{
        abi::{ResolveConstants, TILE_SIDE, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs},
        pipelines::{Named, Program},
        plan::{Band, FramePlan},
    },
};
use ash::vk::{Filter, Format, ImageUsageFlags as Usage};
use std::rc::Rc;

/// The picture or the shadow map, while compute shaders write it.
pub struct Picture {
    pub image: Rc<Image>,
    /// What is bright enough to bloom, if anything is to.
    pub glow: Option<Rc<Image>>,
    finishing: Binding,
    /// The `host_depth` and `merged_depth` of a frame that is drawn into a host's images.
    host: Option<[Named; 2]>,
}

impl Picture {
    pub fn of_camera(encoder: &mut Encoder, plan: &FramePlan, host: Option<[Named; 2]>) -> Result<Self> {
        let desc = |usage| ImageDesc::new(plan.camera.view.size.as_uvec2().into(), COLOR_FORMAT, usage);
        let glow =
            plan.camera.variant.bloom.then(|| encoder.stored_image("the glow", desc(Usage::SAMPLED))).transpose()?;
        let image = encoder.stored_image("the picture", desc(Usage::TRANSFER_SRC | Usage::SAMPLED))?;
        if encoder.gpu.injects(Fault::ImageLayout) {
            encoder.transition(&image, Use::COMPUTE, Use::COPY_FROM);
        }
        Ok(Self { image, glow, host, finishing: finishing(encoder, plan)? })
    }

    /// None without cast shadows.
    pub fn of_light(encoder: &mut Encoder, plan: &FramePlan) -> Result<Option<Self>> {
        let ends = plan.cascades.iter().map(|cascade| (cascade.corner + cascade.view.size).as_uvec2());
        let Some(size) = ends.reduce(|a, b| a.max(b)) else { return Ok(None) };
        let image =
            encoder.stored_image("the shadow map", ImageDesc::new(size.into(), Format::R32_SFLOAT, Usage::SAMPLED))?;
        Ok(Some(Self { image, glow: None, host: None, finishing: finishing(encoder, plan)? }))
    }

    pub fn is_hosted(&self) -> bool {
        self.host.is_some()
    }

    /// Binds a shader that finishes the pixels of `band`, from these `samples`.
    pub fn bind(
        &self,
        encoder: &mut Encoder,
        inputs: &Inputs,
        (shader, samples): (&'static str, &[Named]),
        band: Band,
    ) -> Result<()> {
        let plan = inputs.plan;
        let variant = Variant {
            hosted: self.is_hosted(),
            layered: plan.bands.is_layered(),
            skin_in_vertex: false,
            dual_quaternions: false,
            ..plan.variant
        };
        let own = [
            ("picture", self.image.stored()),
            ("glow", self.glow.as_ref().unwrap_or(&self.image).stored()),
            ("finishing", self.finishing),
        ];
        let host = self.host.unwrap_or([("host_depth", inputs.shadow_map), ("merged_depth", self.image.stored())]);
        let constants = ResolveConstants {
            rows: band.finished,
            corner: plan.corner,
            bloom_threshold: inputs.frame.bloom.threshold,
            ..ResolveConstants::default()
        };
        encoder.bind(Program::compute(shader).with(variant), &[&own, &host, samples, &inputs.of_view], &constants)
    }

    /// Makes it ready to be read as a shadow map.
    pub fn into_shadow_map(self, encoder: &mut Encoder) -> Result<Binding> {
        encoder.transition(&self.image, Use::COMPUTE, Use::SAMPLED);
        encoder.sampled(&self.image, Filter::NEAREST)
    }

    /// Makes it ready to be copied.
    pub fn finish(self, encoder: &mut Encoder) -> Rc<Image> {
        encoder.transition(&self.image, Use::COMPUTE, Use::COPY_FROM);
        self.image
    }
}

fn finishing(encoder: &mut Encoder, plan: &FramePlan) -> Result<Binding> {
    encoder.barrier(Use::COMPUTE, Use::COPY_TO);
    Ok(encoder.buffer_with("the finishing", &[plan.finishing])?.binding())
}

/// `samples` are a shader, and what it reads them from. It takes the `listed` tiles, or else all.
pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    samples: (&'static str, &[Named]),
    (band, listed): (Band, Option<&Buffer>),
    picture: &Picture,
) -> Result<()> {
    encoder.pass("resolve", |encoder| {
        picture.bind(encoder, inputs, samples, band)?;
        match listed {
            Some(tiles) => encoder.dispatch_indirect(tiles, 0),
            None => encoder.dispatch(inputs.tiles(band.drawn, TILE_SIDE)),
        }
        Ok(())
    })
}
