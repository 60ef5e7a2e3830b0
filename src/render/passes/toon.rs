//! The toon, outline and blend passes: the graphics pipelines, which draw a batch from the shared vertex buffer.

use super::ground;
use crate::{
    gpu::{Attachments, Buffer, DrawState, Fault, GraphicsDesc, Image, ImageDesc, Use},
    render::{
        abi::{AlphaMode, CallConstants, DrawCommand, Probe, Shading, Step, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{COLOR_FORMAT, Inputs},
        pipelines::{Named, Program},
        plan::{Batches, Call, Side},
    },
};
use ash::vk::{CompareOp, Format, ImageUsageFlags as Usage};
use std::rc::Rc;

const DEPTH_FORMAT: Format = Format::D32_SFLOAT;

/// What the graphics pipelines draw to.
pub struct Targets {
    depth: Rc<Image>,
    /// The light has none.
    picture: Option<Rc<Image>>,
    /// Drawn to in place of the picture, under MSAA.
    samples: Option<Rc<Image>>,
}

impl Targets {
    pub fn new(encoder: &mut Encoder, inputs: &Inputs) -> Result<Self> {
        let (size, Variant { msaa, from_light, .. }) = (inputs.plan.view.size.as_uvec2().into(), inputs.plan.variant);
        let samples = if msaa { 4 } else { 1 };
        let (color, depth) = (
            ImageDesc::new(size, COLOR_FORMAT, Usage::COLOR_ATTACHMENT),
            ImageDesc::new(size, DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT),
        );
        let targets = Self {
            depth: match from_light {
                true => encoder.image("the shadow map", ImageDesc { usage: depth.usage | Usage::SAMPLED, ..depth })?,
                false => encoder.image("the depth buffer", ImageDesc { samples, ..depth })?,
            },
            picture: (!from_light)
                .then(|| encoder.image("the picture", ImageDesc { usage: color.usage | Usage::TRANSFER_SRC, ..color }))
                .transpose()?,
            samples: msaa
                .then(|| encoder.image("the picture's samples", ImageDesc { samples, ..color }))
                .transpose()?,
        };
        encoder.transition(&targets.depth, Use::ANY, Use::DEPTH_TARGET);
        let drawn_as = if encoder.gpu.injects(Fault::ImageLayout) { Use::COPY_FROM } else { Use::COLOR_TARGET };
        targets.picture.iter().for_each(|picture| encoder.transition(picture, Use::ANY, drawn_as));
        targets.samples.iter().for_each(|samples| encoder.transition(samples, Use::ANY, Use::COLOR_TARGET));
        Ok(targets)
    }

    fn color(&self) -> Option<&Image> {
        self.samples.as_deref().or(self.picture.as_deref())
    }

    /// Returns the picture, with the mean of the samples and ready to be copied; or the shadow map, ready to be read.
    pub fn resolve(self, encoder: &mut Encoder) -> Result<Rc<Image>> {
        let Some(picture) = self.picture else {
            encoder.transition(&self.depth, Use::DEPTH_TARGET, Use::SAMPLED);
            return Ok(self.depth);
        };
        if let Some(samples) = &self.samples {
            encoder.pass("resolve", |encoder| {
                encoder.barrier(Use::COLOR_TARGET, Use::COLOR_TARGET);
                encoder.render(
                    Attachments { color: Some(samples), resolve: Some(&picture), ..Attachments::default() },
                    |_| Ok(()),
                )
            })?;
        }
        encoder.transition(&picture, Use::COLOR_TARGET, Use::COPY_FROM);
        Ok(picture)
    }
}

/// Draws the batch with this index. The first clears the targets.
pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    targets: &Targets,
    (batches, index): (&Batches, usize),
    commands: &Buffer,
    vertices: &[Named],
) -> Result<()> {
    let (calls, is_first) = (&batches.batches[index].calls, index == 0);
    let graphics = GraphicsDesc {
        color: targets.color().map(|image| image.desc.format),
        depth: Some(DEPTH_FORMAT),
        samples: targets.depth.desc.samples,
        blend: false,
        writes_color: true,
        wireframe: inputs.frame.wireframe && !inputs.plan.variant.from_light,
    };
    if is_first {
        encoder.prepare(inputs.plan.list.calls.iter().map(|call| program(call, graphics)))?;
    } else {
        encoder.barrier(Use::COLOR_TARGET | Use::DEPTH_TARGET, Use::COLOR_TARGET | Use::DEPTH_TARGET);
    }
    let draw = |encoder: &mut Encoder, &(ref call, command): &(Call, usize)| {
        let item = &inputs.plan.list.items[call.item];
        let model = inputs.frame.models[item.model];
        let constants = CallConstants {
            sliders: item.sliders,
            stretch: batches.commands[command].stretch,
            lists: inputs.lists(0, item.model),
            capacity: batches.capacity,
            material_number: item.material as u32,
            cutoff: call.cutoff,
        };
        let resources =
            [vertices, &inputs.of_view, &inputs.of_models[item.model], model.materials.textures(item.material)];
        encoder.bind(program(call, graphics), &resources, &constants)?;
        encoder.state(match call.variant.probe {
            Probe::ShowOverdraw => DrawState { depth_test: CompareOp::ALWAYS, ..call.state },
            _ => call.state,
        });
        encoder.bind_indices(&model.assets.indices);
        encoder.draw_indirect(commands, command * size_of::<DrawCommand>());
        Ok(())
    };
    let clear_color = is_first.then_some(inputs.frame.background.to_array());
    let attachments = Attachments {
        color: targets.color(),
        depth: Some(&targets.depth),
        resolve: None,
        clear_color,
        clear_depth: is_first,
    };
    encoder.render(attachments, |encoder| {
        if is_first {
            // The scope's own clears end at this stamp.
            encoder.pass("clear", |_| Ok(()))?;
            ground::record(encoder, inputs, graphics)?;
        }
        let mut passes = calls.chunk_by(|a, b| pass_of(&a.0) == pass_of(&b.0));
        passes.try_for_each(|calls| {
            encoder.pass(pass_of(&calls[0].0), |encoder| calls.iter().try_for_each(|call| draw(encoder, call)))
        })
    })
}

fn pass_of(call: &Call) -> &'static str {
    match call.step {
        Step::Toon => "toon",
        Step::Outline => "outline",
        _ => "blend",
    }
}

fn program(call: &Call, graphics: GraphicsDesc) -> Program {
    let Variant { alpha, msaa, skin_in_vertex, many_weights, shading, probe, .. } = call.variant;
    let fragment = match (call.is_colorless(), alpha) {
        (true, AlphaMode::Opaque) => None,
        (true, _) => Some("depth.frag"),
        (false, AlphaMode::Masked) if msaa => Some("toon_masked.frag"),
        (false, _) => Some("toon.frag"),
    };
    let graphics = GraphicsDesc {
        blend: alpha >= AlphaMode::SeeThrough || probe == Probe::ShowOverdraw,
        writes_color: !call.is_colorless(),
        ..graphics
    };
    let unskinned = Variant { many_weights: many_weights && shading == Shading::ShowWeights, ..Variant::default() };
    let variant = if skin_in_vertex { call.variant } else { call.variant.skinning_as(unskinned) };
    Program::graphics(if call.side == Side::Hull { "outline.vert" } else { "toon.vert" }, fragment, graphics)
        .with(variant)
}
