//! Morphs and skins one batch into the shared vertex buffer, once for both the toon and the outline pipelines.

use super::draw_counts::DrawCounts;
use crate::{
    gpu::{Buffer, Fault, Use},
    render::{
        abi::{STREAMS, SkinConstants, Variant},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::{Named, Program},
        plan::Batch,
    },
};
use glam::UVec4;
use std::rc::Rc;

#[derive(Hash)]
pub struct Skin<'a> {
    /// The shared vertex buffer, and the vertices that it holds.
    pub buffer: Rc<Buffer>,
    pub capacity: u32,
    pub bindings: [Named; 2],
    of_view: &'a [Named],
    of_models: Vec<(Program, &'a [Named], SkinConstants)>,
}

impl<'a> Skin<'a> {
    pub fn new(encoder: &mut Encoder, inputs: &'a Inputs, counts: &DrawCounts, capacity: u32) -> Result<Self> {
        let buffer = encoder.buffer::<[UVec4; STREAMS as usize]>("the shared vertex buffer", capacity)?;
        let Variant { dual_quaternions, orthographic, .. } = inputs.plan.variant;
        let of_model = |index: usize| {
            let variant = Variant { dual_quaternions, orthographic, ..inputs.frame.models[index].variant() };
            let (sliders, lists) = (inputs.frame.sliders, inputs.lists(0, index));
            (
                Program::compute("skin.comp").with(Variant::default().skinning_as(variant)),
                &inputs.of_models[index][..],
                SkinConstants { sliders, lists, capacity, ..SkinConstants::default() },
            )
        };
        Ok(Self {
            bindings: [("shared_vertices", buffer.binding()), ("stretches", counts.stretches.binding())],
            buffer,
            capacity,
            of_view: &inputs.of_view,
            of_models: (0..inputs.frame.models.len()).map(of_model).collect(),
        })
    }

    pub fn record(&self, encoder: &mut Encoder, batch: &Batch) -> Result<()> {
        if batch.skinning.is_empty() {
            return Ok(());
        }
        encoder.pass("skin", |encoder| {
            for skinning in &batch.skinning {
                let (program, of_model, constants) = self.of_models[skinning.model];
                let constants = SkinConstants {
                    first_stretch: skinning.stretches.start,
                    stretch_count: skinning.stretches.len() as u32,
                    group_count: skinning.groups,
                    ..constants
                };
                encoder.bind(program, &[&self.bindings, self.of_view, of_model], &constants)?;
                encoder.dispatch(skinning.groups);
            }
            if !encoder.gpu.injects(Fault::SkinBarrier) {
                encoder.barrier(Use::COMPUTE, Use::DRAW);
            }
            Ok(())
        })
    }
}
