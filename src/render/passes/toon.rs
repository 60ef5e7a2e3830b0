//! The toon, outline and blend passes: the graphics pipelines, which draw a batch from the shared vertex buffer.

use crate::{
    gpu::{Attachments, Buffer, DrawState, GraphicsDesc, Image, ImageDesc, Use},
    render::{
        abi::{AlphaMode, CallConstants, DrawCommand, Probe, Shading, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs},
        pipelines::{Named, Program},
        plan::{Band, Batch, Batches, Call, Side, Step},
    },
};
use ash::vk::{self, AttachmentLoadOp as Load, CompareOp, Filter, Format, ImageUsageFlags as Usage};
use std::rc::Rc;

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// What the graphics pipelines draw to.
pub struct Targets {
    depth: Rc<Image>,
    /// The light has none.
    color: Option<Rc<Image>>,
}

impl Targets {
    /// They start with nothing drawn. Colour counts only where there is depth, and so needs no clearing.
    pub fn new(encoder: &mut Encoder, inputs: &Inputs) -> Result<Self> {
        let (size, Variant { msaa, from_light, probe, .. }) =
            (inputs.plan.view.size.as_uvec2().into(), inputs.plan.variant);
        let desc = |format, usage| ImageDesc {
            samples: if msaa { 4 } else { 1 },
            ..ImageDesc::new(size, format, usage | Usage::SAMPLED)
        };
        let name = if from_light { "the light's depth buffer" } else { "the depth buffer" };
        let depth = encoder.image(name, desc(DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT))?;
        let color = (!from_light)
            .then(|| encoder.image("the samples", desc(COLOR_FORMAT, Usage::COLOR_ATTACHMENT)))
            .transpose()?;
        encoder.prepare(inputs.plan.list.calls.iter().map(|call| program(inputs, call)))?;
        encoder.pass("clear", |encoder| {
            encoder.transition(&depth, Use::ANY, Use::DEPTH_TARGET);
            color.iter().for_each(|color| encoder.transition(color, Use::ANY, Use::COLOR_TARGET));
            let attachments = Attachments {
                color: color.as_deref(),
                depth: Some(&depth),
                color_load: if probe == Probe::ShowOverdraw { Load::CLEAR } else { Load::DONT_CARE },
                depth_load: Load::CLEAR,
            };
            encoder.render(attachments, |_| Ok(()))
        })?;
        Ok(Self { depth, color })
    }

    /// Lets `read` have them as textures, with the name of the shader that resolves them.
    pub fn read(
        &self,
        encoder: &mut Encoder,
        read: impl FnOnce(&mut Encoder, (&'static str, &[Named])) -> Result<()>,
    ) -> Result<()> {
        let images =
            || self.color.iter().map(|color| (color, Use::COLOR_TARGET)).chain([(&self.depth, Use::DEPTH_TARGET)]);
        encoder.barrier(Use::FRAGMENTS, Use::COMPUTE);
        images().for_each(|(image, drawn_as)| encoder.transition(image, drawn_as, Use::SAMPLED));
        let textures = [
            ("color_target", encoder.sampled(self.color.as_ref().unwrap_or(&self.depth), Filter::NEAREST)?),
            ("depth_target", encoder.sampled(&self.depth, Filter::NEAREST)?),
        ];
        let shader = if self.depth.desc.samples > 1 { "resolve_msaa_targets.comp" } else { "resolve_targets.comp" };
        read(encoder, (shader, &textures))?;
        images().for_each(|(image, drawn_as)| encoder.transition(image, Use::SAMPLED, drawn_as));
        Ok(())
    }
}

/// Draws a batch: all of it, or what lies in one band.
pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    (targets, band): (&Targets, Option<Band>),
    (batches, batch): (&Batches, &Batch),
    commands: &Buffer,
    vertices: &[Named],
) -> Result<()> {
    let draw = |encoder: &mut Encoder, &(ref call, command): &(Call, usize)| {
        let item = &inputs.plan.list.items[call.item];
        let model = inputs.frame.models[item.model];
        let constants = CallConstants {
            sliders: item.sliders,
            stretch: batches.commands[command].stretch,
            lists: inputs.lists(0, item.model),
            capacity: batches.capacity,
            material_number: item.material as u32,
            blending: call.blending,
        };
        let resources =
            [vertices, &inputs.of_view, &inputs.of_models[item.model], model.materials.textures(item.material)];
        encoder.bind(program(inputs, call), &resources, &constants)?;
        encoder.state(match call.variant.probe {
            Probe::ShowOverdraw => DrawState { depth_test: CompareOp::ALWAYS, ..call.state },
            _ => call.state,
        });
        encoder.bind_indices(&model.assets.indices);
        encoder.draw_indirect(commands, command * size_of::<DrawCommand>());
        Ok(())
    };
    let drawn = Use::COLOR_TARGET | Use::DEPTH_TARGET | Use::FRAGMENTS;
    encoder.barrier(drawn, drawn);
    let color = targets.color.as_deref().filter(|_| !batch.is_layered());
    encoder.render(Attachments { color, depth: Some(&targets.depth), ..Attachments::default() }, |encoder| {
        if let Some(Band { drawn: rows, .. }) = band {
            let extent = vk::Extent2D { width: targets.depth.desc.size[0], height: (rows.y - rows.x) as u32 };
            encoder.scissor(vk::Rect2D { offset: vk::Offset2D { x: 0, y: rows.x }, extent });
        }
        batch.calls.chunk_by(|a, b| a.0.step == b.0.step).try_for_each(|calls| {
            encoder.pass(pass_of(&calls[0].0), |encoder| calls.iter().try_for_each(|call| draw(encoder, call)))
        })
    })
}

fn pass_of(call: &Call) -> &'static str {
    match call.step {
        Step::Toon => "toon",
        Step::Outline => "outline",
        Step::Blend => "blend",
    }
}

fn program(inputs: &Inputs, call: &Call) -> Program {
    let Variant { alpha, msaa, from_light, layered, skin_in_vertex, many_weights, shading, probe, .. } = call.variant;
    let fragment = match alpha {
        AlphaMode::Opaque if from_light => None,
        _ if from_light => Some("depth.frag"),
        _ if layered => Some("toon_layer.frag"),
        AlphaMode::Masked if msaa => Some("toon_masked.frag"),
        _ => Some("toon.frag"),
    };
    let graphics = GraphicsDesc {
        color: (!from_light && !layered).then_some(COLOR_FORMAT),
        depth: Some(DEPTH_FORMAT),
        samples: if msaa { 4 } else { 1 },
        blend: probe == Probe::ShowOverdraw,
        wireframe: inputs.frame.wireframe && !from_light,
    };
    let (many_weights, orthographic) = (many_weights && shading == Shading::ShowWeights, call.variant.orthographic);
    let unskinned = Variant { many_weights, orthographic, ..Variant::default() };
    let variant = if skin_in_vertex { call.variant } else { call.variant.skinning_as(unskinned) };
    Program::graphics(if call.side == Side::Hull { "outline.vert" } else { "toon.vert" }, fragment, graphics)
        .with(variant)
}
