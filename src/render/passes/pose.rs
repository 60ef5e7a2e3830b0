//! Poses the listed instances: one dispatch for each model, whatever their clips.

use crate::{
    gpu::{Fault, Use},
    render::{
        abi::{MAX_TROOP, PoseConstants, Posed, Variant},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::{Named, Program},
        plan::Wave,
        store::GpuModel,
    },
};

/// Workgroups take more troops in turn once their nodes would need more than this.
const SCRATCH_BYTES: u32 = 48 << 20;

/// How the instances of a model are shared out among workgroups: see shaders/lib/hierarchy.glsl.
pub struct Troops {
    /// A troop has `1 << bits` places.
    pub bits: u32,
    pub groups: u32,
    pub scratch: Named,
}

impl Troops {
    pub fn new(encoder: &mut Encoder, index: usize, model: &GpuModel, instances: u32) -> Result<Self> {
        let nodes = model.assets.rig.node_count;
        let room = (SCRATCH_BYTES / size_of::<Posed>() as u32 / nodes).max(1);
        // Troops stay small until there are enough to keep the device busy.
        let enough = if encoder.gpu.info().is_software() { 2 } else { 512 };
        let bits = (instances.min(room) / enough).next_power_of_two().min(MAX_TROOP).ilog2();
        let groups = instances.div_ceil(1 << bits).min(room >> bits);
        let scratch = encoder.buffer_of::<Posed>(index, "the posed nodes", (groups << bits) * nodes)?;
        Ok(Self { bits, groups, scratch: ("scratch", scratch.binding()) })
    }
}

/// Poses those of one wave, or all.
pub fn record(encoder: &mut Encoder, inputs: &Inputs, wave: Option<&Wave>) -> Result<()> {
    encoder.pass("pose", |encoder| {
        for (index, model) in inputs.frame.models.iter().enumerate() {
            let most = wave.map_or(model.instances.count(), |wave| wave.ranks[index].len() as u32);
            let troops = Troops::new(encoder, index, model, most)?;
            let program = Program::compute("pose.comp").with(Variant {
                reads_out_of_bounds: encoder.gpu.injects(Fault::OutOfBounds),
                dual_quaternions: inputs.plan.variant.dual_quaternions,
                morphs: model.variant().morphs,
                ..model.posing()
            });
            let constants = PoseConstants {
                lists: inputs.lists(wave.map_or(0, |wave| wave.index), index),
                max_troop_bits: troops.bits,
            };
            encoder.bind(program, &[&[troops.scratch], &inputs.of_view, &inputs.of_models[index]], &constants)?;
            encoder.dispatch(troops.groups);
        }
        encoder.barrier(Use::COMPUTE, Use::COMPUTE | Use::DRAW);
        Ok(())
    })
}
