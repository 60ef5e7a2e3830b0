//! Finds what is under a pixel, whatever pipeline drew the frame: it draws the few instances whose boxes reach that
//! pixel once more, into a picture of that pixel alone.

use super::{draw_counts::DrawCounts, pose, skin::Skin, toon::Draw};
use crate::{
    gpu::{Attachments, Buffer, GraphicsDesc, ImageDesc, Use},
    render::{
        abi::{AlphaMode, PICK_LIST_THREADS, PickListConstants, Variant, View},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::Program,
        plan::{Batch, Call, Side},
        targets::DEPTH_FORMAT,
    },
};
use ash::vk::{AttachmentLoadOp as Load, Format, ImageUsageFlags as Usage};

const FORMAT: Format = Format::R32G32B32A32_UINT;
/// What is see-through counts where its alpha is at least this.
const LEAST_ALPHA: f32 = 0.5;

/// `view` is of one pixel. Returns a buffer for what shaders/pick.frag says of it, or for zeros.
pub fn record(encoder: &mut Encoder, inputs: &Inputs, view: View) -> Result<Buffer> {
    list(encoder, inputs, view)?;
    pose::record(encoder, inputs, None)?;
    let (list, counts) = (&inputs.plan.list, DrawCounts::new(encoder, inputs)?);
    let batch =
        Batch::unskinned(list, &inputs.frame.models, |call| call.side == Side::Body && !call.variant.under_hair);
    counts.record(encoder, &batch)?;
    let no_skin = Skin::new(encoder, inputs, &counts, 0)?;

    let color =
        encoder.image("the pick", ImageDesc::new([1, 1], FORMAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC))?;
    let depth =
        encoder.image("the pick's depth", ImageDesc::new([1, 1], DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT))?;
    encoder.transition(&color, Use::ANY, Use::COLOR_TARGET);
    encoder.transition(&depth, Use::ANY, Use::DEPTH_TARGET);
    encoder.prepare(batch.calls.iter().map(|&(_, call, _)| program(&list.calls[call])))?;
    let attachments = Attachments {
        color: Some(&color),
        depth: Some(&depth),
        color_load: Load::CLEAR,
        depth_load: Load::CLEAR,
        ..Attachments::default()
    };
    encoder.render(attachments, |encoder| {
        batch.calls.iter().try_for_each(|&(_, call, command)| {
            let mut call = list.calls[call];
            if call.variant.layered {
                (call.blending.cutoff, call.state.depth_write) = (LEAST_ALPHA, true);
            }
            Draw::new(inputs, (&counts, &no_skin), &call, program(&call)).record(encoder, &batch, command)
        })
    })?;
    encoder.transition(&color, Use::COLOR_TARGET, Use::COPY_FROM);
    Ok(encoder.download_image(&color)?)
}

fn list(encoder: &mut Encoder, inputs: &Inputs, view: View) -> Result<()> {
    inputs.look_through(encoder, view);
    let program = Program::compute("pick_list.comp").with(Variant::default().skinning_as(inputs.plan.variant));
    for (index, model) in inputs.frame.models.iter().enumerate() {
        let (line, row_count) = (inputs.frame.margin(inputs.plan, index), model.instances.row_count());
        let constants = PickListConstants { lists: inputs.lists(0, index), line, row_count };
        encoder.bind(program, &[&inputs.of_view, &inputs.of_models[index]], &constants)?;
        encoder.dispatch(row_count.div_ceil(PICK_LIST_THREADS));
    }
    encoder.barrier(Use::COMPUTE, Use::COMPUTE | Use::COPY_TO);
    Ok(())
}

fn program(call: &Call) -> Program {
    let alpha = if call.variant.alpha == AlphaMode::Opaque { AlphaMode::Opaque } else { AlphaMode::Cut };
    let Variant { shading, textured, detailed, painted, morphed, .. } = call.variant.for_alpha_alone();
    let variant =
        Variant { alpha, shading, textured, detailed, painted, morphed, skin_in_vertex: true, ..Variant::default() };
    let graphics =
        GraphicsDesc { color: Some(FORMAT), depth: Some(DEPTH_FORMAT), samples: 1, blend: false, wireframe: false };
    Program::graphics("toon.vert", Some("pick.frag"), graphics).with(variant.skinning_as(call.variant))
}
