//! Finds what is under a pixel, whatever pipeline drew the frame: it draws the few instances whose boxes reach that
//! pixel once more, into a picture of that pixel alone.

use super::{draw_counts, pose, toon::DEPTH_FORMAT};
use crate::{
    gpu::{Attachments, Buffer, GraphicsDesc, ImageDesc, Use},
    render::{
        abi::{
            AlphaMode, Blending, CallConstants, DrawCommand, LEVELS, PICK_LIST_THREADS, PickListConstants, Stretch,
            Variant, View,
        },
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::Program,
        plan::{Batches, Call, Side},
    },
};
use ash::vk::{AttachmentLoadOp as Load, Format, ImageUsageFlags as Usage};

const FORMAT: Format = Format::R32G32B32A32_UINT;
/// What is see-through counts where its alpha is at least this.
const LEAST_ALPHA: f32 = 0.5;

/// The draws, in the order of their numbers.
pub fn calls<'a>(inputs: &'a Inputs) -> impl Iterator<Item = &'a Call> {
    inputs.plan.list.calls.iter().filter(|call| call.side == Side::Body && !call.variant.under_hair)
}

/// `view` is of one pixel. Returns a buffer for what shaders/pick.frag says of it, or for zeros.
pub fn record(encoder: &mut Encoder, inputs: &Inputs, view: View) -> Result<Buffer> {
    list(encoder, inputs, view)?;
    pose::record(encoder, inputs, None)?;
    let command = |call: &Call| {
        let item = &inputs.plan.list.items[call.item];
        let instance_count = inputs.frame.models[item.model].instances.count();
        DrawCommand {
            index_count: 3 * item.mesh.triangles.len() as u32,
            first_index: 3 * item.mesh.triangles.start,
            list: item.model as u32 * LEVELS + item.mesh.level,
            stretch: Stretch { range: call.item as u32, instance_count, ..Stretch::default() },
            ..DrawCommand::default()
        }
    };
    let draws = Batches {
        batches: Vec::new(),
        stretches: Vec::new(),
        commands: calls(inputs).map(command).collect(),
        capacity: 0,
    };
    let commands = draw_counts::record(encoder, inputs, &draws)?;

    let color =
        encoder.image("the pick", ImageDesc::new([1, 1], FORMAT, Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC))?;
    let depth =
        encoder.image("the pick's depth", ImageDesc::new([1, 1], DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT))?;
    encoder.transition(&color, Use::ANY, Use::COLOR_TARGET);
    encoder.transition(&depth, Use::ANY, Use::DEPTH_TARGET);
    encoder.prepare(calls(inputs).map(program))?;
    let unused = [("shared_vertices", encoder.buffer::<u32>("no vertices", 0_u32)?.binding())];
    let attachments =
        Attachments { color: Some(&color), depth: Some(&depth), color_load: Load::CLEAR, depth_load: Load::CLEAR };
    encoder.render(attachments, |encoder| {
        calls(inputs).enumerate().try_for_each(|(index, call)| {
            let item = &inputs.plan.list.items[call.item];
            let model = inputs.frame.models[item.model];
            let cutoff = if call.variant.layered { LEAST_ALPHA } else { call.blending.cutoff };
            let constants = CallConstants {
                sliders: item.sliders,
                stretch: draws.commands[index].stretch,
                lists: inputs.lists(0, item.model),
                capacity: index as u32 + 1,
                material_number: item.material as u32,
                blending: Blending { cutoff, ..call.blending },
            };
            let resources =
                [&unused[..], &inputs.of_view, &inputs.of_models[item.model], model.materials.textures(item.material)];
            encoder.bind(program(call), &resources, &constants)?;
            encoder.state(crate::gpu::DrawState { depth_write: true, ..call.state });
            encoder.bind_indices(&model.assets.indices);
            encoder.draw_indirect(&commands, index * size_of::<DrawCommand>());
            Ok(())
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
    let Variant { shading, textured, detailed, recolored, .. } = call.variant.for_alpha_alone();
    let variant = Variant { alpha, shading, textured, detailed, recolored, skin_in_vertex: true, ..Variant::default() };
    let graphics =
        GraphicsDesc { color: Some(FORMAT), depth: Some(DEPTH_FORMAT), samples: 1, blend: false, wireframe: false };
    Program::graphics("toon.vert", Some("pick.frag"), graphics).with(variant.skinning_as(call.variant))
}
