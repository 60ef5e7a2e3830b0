//! What the graphics pipelines draw to.
//!
//! A tiled GPU keeps the samples on its chip while it draws, and storing and loading them is slow. So the first batch
//! clears them, and the last takes their mean and drops them, unless something needs them one by one.

use super::{
    abi::{Probe, Variant},
    encoder::Encoder,
    error::Result,
    inputs::{COLOR_FORMAT, Inputs},
    pipelines::Named,
    plan::Batch,
};
use crate::gpu::{Attachments, Image, ImageDesc, Use};
use ash::vk::{AttachmentLoadOp as Load, AttachmentStoreOp as Store, Filter, Format, ImageUsageFlags as Usage};
use std::rc::Rc;

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

#[derive(Hash)]
pub struct Targets {
    pub depth: Rc<Image>,
    /// The light has none.
    color: Option<Rc<Image>>,
    /// Of the colour's samples, if that is all that is needed of them.
    mean: Option<Rc<Image>>,
    /// Otherwise colour counts only where there is depth.
    clears_color: bool,
}

impl Targets {
    /// `is_hosted` says whether a host's depth is to hide some of the samples.
    pub fn new(encoder: &mut Encoder, inputs: &Inputs, is_hosted: bool) -> Result<Self> {
        let Variant { msaa, from_light, probe, guided, .. } = inputs.plan.variant;
        let mut target = |name, msaa, format, (usage, drawn_as)| -> Result<_> {
            let desc = ImageDesc::new(inputs.plan.view.size.as_uvec2().into(), format, usage | Usage::SAMPLED);
            let image = encoder.image(name, ImageDesc { samples: if msaa { 4 } else { 1 }, ..desc })?;
            encoder.transition(&image, Use::ANY, drawn_as);
            Ok(image)
        };
        let name = if from_light { "the light's depth buffer" } else { "the depth buffer" };
        let depth = target(name, msaa, DEPTH_FORMAT, (Usage::DEPTH_STENCIL_ATTACHMENT, Use::DEPTH_TARGET))?;
        let mut color = |name, msaa| target(name, msaa, COLOR_FORMAT, (Usage::COLOR_ATTACHMENT, Use::COLOR_TARGET));
        let needs_samples = guided || is_hosted || inputs.plan.bands.is_layered() || probe != Probe::Unprobed;
        let mean = (msaa && !needs_samples).then(|| color("the samples' mean", false)).transpose()?;
        let color = (!from_light).then(|| color("the samples", msaa)).transpose()?;
        Ok(Self { depth, color, clears_color: mean.is_some() || probe == Probe::ShowOverdraw, mean })
    }

    /// Those of an opaque batch.
    pub fn opaque(&self, batch: &Batch) -> Attachments<'_> {
        let resolved = self.mean.as_deref().filter(|_| batch.is_last);
        let [color_load, depth_load] = match (batch.is_first, self.clears_color) {
            (true, true) => [Load::CLEAR; 2],
            (true, false) => [Load::DONT_CARE, Load::CLEAR],
            (false, _) => [Load::LOAD; 2],
        };
        let store = if resolved.is_some() { Store::DONT_CARE } else { Store::STORE };
        Attachments { color: self.color.as_deref(), depth: Some(&self.depth), color_load, depth_load, store, resolved }
    }

    /// Those of a see-through batch, which only tests the depth.
    pub fn layered(&self) -> Attachments<'_> {
        Attachments { depth: Some(&self.depth), store: Store::NONE, ..Attachments::default() }
    }

    /// Lets `read` have them as textures, with the name of the shader that resolves them.
    pub fn read(
        &self,
        encoder: &mut Encoder,
        read: impl FnOnce(&mut Encoder, (&'static str, &[Named])) -> Result<()>,
    ) -> Result<()> {
        let color = self.mean.as_ref().or(self.color.as_ref());
        let images =
            || color.map(|color| (color, Use::COLOR_TARGET)).into_iter().chain([(&self.depth, Use::DEPTH_TARGET)]);
        encoder.barrier(Use::FRAGMENTS, Use::COMPUTE);
        images().for_each(|(image, drawn_as)| encoder.transition(image, drawn_as, Use::SAMPLED));
        let textures = [
            ("color_target", encoder.sampled(color.unwrap_or(&self.depth), Filter::NEAREST)?),
            ("depth_target", encoder.sampled(&self.depth, Filter::NEAREST)?),
        ];
        let shader = match self.depth.desc.samples {
            _ if self.mean.is_some() => "resolve_mean.comp",
            1 => "resolve_targets.comp",
            _ => "resolve_msaa_targets.comp",
        };
        read(encoder, (shader, &textures))?;
        images().for_each(|(image, drawn_as)| encoder.transition(image, Use::SAMPLED, drawn_as));
        Ok(())
    }
}
