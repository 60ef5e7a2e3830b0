//! Morphs and skins one batch into the shared vertex buffer, once for both the toon and the outline pipelines.

use crate::{
    gpu::{Buffer, Fault, Use},
    render::{
        abi::{STREAMS, SkinConstants, Variant},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::{Named, Program},
        plan::{Batch, Batches},
    },
};
use glam::UVec4;
use std::rc::Rc;

/// The shared vertex buffer, and the stretches that are skinned into it.
pub struct SharedVertices {
    pub buffer: Rc<Buffer>,
    pub bindings: [Named; 2],
    capacity: u32,
}

impl SharedVertices {
    pub fn new(encoder: &mut Encoder, batches: &Batches) -> Result<Self> {
        let buffer = encoder.buffer::<[UVec4; STREAMS as usize]>("the shared vertex buffer", batches.capacity)?;
        let stretches = encoder.buffer_with("the stretches", &batches.stretches)?;
        encoder.barrier(Use::COPY_TO, Use::COMPUTE);
        Ok(Self {
            bindings: [("shared_vertices", buffer.binding()), ("stretches", stretches.binding())],
            buffer,
            capacity: batches.capacity,
        })
    }
}

pub fn record(encoder: &mut Encoder, inputs: &Inputs, vertices: &SharedVertices, batch: &Batch) -> Result<()> {
    if batch.skinning.is_empty() {
        return Ok(());
    }
    encoder.pass("skin", |encoder| {
        // The last batch's draws have to be done with the buffer.
        encoder.barrier(Use::DRAW, Use::COMPUTE);
        for skinning in &batch.skinning {
            let model = inputs.frame.models[skinning.model].variant();
            let Variant { dual_quaternions, orthographic, .. } = inputs.plan.variant;
            let variant = Variant { dual_quaternions, orthographic, ..model };
            let constants = SkinConstants {
                sliders: inputs.frame.sliders,
                lists: inputs.lists(0, skinning.model),
                first_stretch: skinning.stretches.start,
                stretch_count: skinning.stretches.len() as u32,
                group_count: skinning.groups,
                capacity: vertices.capacity,
            };
            let program = Program::compute("skin.comp").with(Variant::default().skinning_as(variant));
            encoder.bind(
                program,
                &[&vertices.bindings, &inputs.of_view, &inputs.of_models[skinning.model]],
                &constants,
            )?;
            encoder.dispatch(skinning.groups);
        }
        if !encoder.gpu.injects(Fault::SkinBarrier) {
            encoder.barrier(Use::COMPUTE, Use::DRAW);
        }
        Ok(())
    })
}
