//! The toon, outline and blend passes: the graphics pipelines, which draw a batch from the shared vertex buffer.

use super::{draw_counts::DrawCounts, skin::Skin};
use crate::{
    gpu::{Buffer, DrawState, GraphicsDesc, Use},
    render::{
        abi::{AlphaMode, CallConstants, DrawCommand, Probe, Shading, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs},
        pipelines::{Named, Program},
        plan::{Band, Batch, Call, Side, Step},
        targets::{DEPTH_FORMAT, Targets},
    },
};
use ash::vk::CompareOp;
use glam::UVec2;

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
    targets: &'a Targets,
    /// By call.
    draws: Vec<Draw<'a>>,
}

impl<'a> Toon<'a> {
    pub fn new(
        encoder: &mut Encoder,
        inputs: &'a Inputs,
        before: (&'a DrawCounts, &'a Skin),
        targets: &'a Targets,
    ) -> Result<Self> {
        let draw = |call: &Call| {
            let hides = call.variant.probe != Probe::ShowOverdraw;
            let state = if hides { call.state } else { DrawState { depth_test: CompareOp::ALWAYS, ..call.state } };
            Draw::new(inputs, before, &Call { state, ..*call }, program(inputs, call))
        };
        let draws: Vec<_> = inputs.plan.list.calls.iter().map(draw).collect();
        encoder.prepare(draws.iter().map(|draw| draw.program))?;
        Ok(Self { targets, draws })
    }

    /// Draws an opaque batch, or what lies in one band of a see-through one.
    pub fn record(&self, encoder: &mut Encoder, batch: &Batch, band: Option<Band>) -> Result<()> {
        let drawn = Use::COLOR_TARGET | Use::DEPTH_TARGET | Use::FRAGMENTS;
        encoder.barrier(drawn, drawn);
        encoder.render(band.map_or(self.targets.opaque(batch), |_| self.targets.layered()), |encoder| {
            if let Some(Band { drawn: rows, .. }) = band {
                let size = UVec2::new(self.targets.depth.desc.size[0], (rows.y - rows.x) as u32);
                encoder.scissor(UVec2::new(0, rows.x as u32), size);
            } else if batch.is_first {
                encoder.pass("clear", |_| Ok(()))?;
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
