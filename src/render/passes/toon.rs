//! The toon, outline and blend passes: the graphics pipelines, which draw a batch from the shared vertex buffer.

use super::{draw_counts::DrawCounts, skin::Skin};
use crate::{
    gpu::{Attachments, Buffer, DrawState, GraphicsDesc, Image, ImageDesc, Use},
    render::{
        abi::{AlphaMode, CallConstants, DrawCommand, Probe, Shading, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs},
        pipelines::{Named, Program},
        plan::{Band, Batch, Call, Side, Step},
    },
};
use ash::vk::{self, AttachmentLoadOp as Load, CompareOp, Filter, Format, ImageUsageFlags as Usage};
use std::rc::Rc;

pub const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// What the graphics pipelines draw to.
#[derive(Hash)]
pub struct Targets {
    depth: Rc<Image>,
    /// The light has none.
    color: Option<Rc<Image>>,
}

impl Targets {
    /// They start with nothing drawn. Colour counts only where there is depth, and so needs no clearing.
    fn new(encoder: &mut Encoder, inputs: &Inputs) -> Result<Self> {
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

/// One call, but for which of its instances a batch has.
#[derive(Hash)]
pub struct Draw<'a> {
    program: Program,
    resources: [&'a [Named]; 4],
    constants: CallConstants,
    state: DrawState,
    indices: &'a Buffer,
    commands: &'a Buffer,
}

impl<'a> Draw<'a> {
    pub fn new(inputs: &'a Inputs, (counts, skin): (&'a DrawCounts, &'a Skin), call: &Call, program: Program) -> Self {
        let item = &inputs.plan.list.items[call.item];
        let model = inputs.frame.models[item.model];
        let textures = model.materials.textures(item.material);
        let constants = CallConstants {
            sliders: item.sliders,
            lists: inputs.lists(0, item.model),
            capacity: skin.capacity,
            material_number: item.material as u32,
            blending: call.blending,
            ..CallConstants::default()
        };
        Self {
            program,
            resources: [&skin.bindings, &inputs.of_view, &inputs.of_models[item.model], textures],
            constants,
            state: call.state,
            indices: &model.assets.indices,
            commands: &counts.commands,
        }
    }

    pub fn record(&self, encoder: &mut Encoder, batch: &Batch, command: usize) -> Result<()> {
        let constants = CallConstants { stretch: batch.commands[command].stretch, ..self.constants };
        encoder.bind(self.program, &self.resources, &constants)?;
        encoder.state(self.state);
        encoder.bind_indices(self.indices);
        encoder.draw_indirect(self.commands, command * size_of::<DrawCommand>());
        Ok(())
    }
}

#[derive(Hash)]
pub struct Toon<'a> {
    pub targets: Targets,
    /// By call.
    draws: Vec<Draw<'a>>,
}

impl<'a> Toon<'a> {
    pub fn new(encoder: &mut Encoder, inputs: &'a Inputs, before: (&'a DrawCounts, &'a Skin)) -> Result<Self> {
        let draw = |call: &Call| {
            let hides = call.variant.probe != Probe::ShowOverdraw;
            let state = if hides { call.state } else { DrawState { depth_test: CompareOp::ALWAYS, ..call.state } };
            Draw::new(inputs, before, &Call { state, ..*call }, program(inputs, call))
        };
        let draws: Vec<_> = inputs.plan.list.calls.iter().map(draw).collect();
        encoder.prepare(draws.iter().map(|draw| draw.program))?;
        Ok(Self { targets: Targets::new(encoder, inputs)?, draws })
    }

    /// Draws an opaque batch, or what lies in one band of a see-through one.
    pub fn record(&self, encoder: &mut Encoder, batch: &Batch, band: Option<Band>) -> Result<()> {
        let drawn = Use::COLOR_TARGET | Use::DEPTH_TARGET | Use::FRAGMENTS;
        encoder.barrier(drawn, drawn);
        let (color, depth) = (self.targets.color.as_deref().filter(|_| band.is_none()), &*self.targets.depth);
        encoder.render(Attachments { color, depth: Some(depth), ..Attachments::default() }, |encoder| {
            if let Some(Band { drawn: rows, .. }) = band {
                let extent = vk::Extent2D { width: depth.desc.size[0], height: (rows.y - rows.x) as u32 };
                encoder.scissor(vk::Rect2D { offset: vk::Offset2D { x: 0, y: rows.x }, extent });
            }
            batch.calls.chunk_by(|a, b| a.0 == b.0).try_for_each(|calls| {
                encoder.pass(pass_of(calls[0].0), |encoder| {
                    calls.iter().try_for_each(|&(_, call, command)| self.draws[call].record(encoder, batch, command))
                })
            })
        })
    }
}

fn pass_of(step: Step) -> &'static str {
    match step {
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
