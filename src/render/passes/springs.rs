//! Steps the hair and cloth of every instance, seen or not, up to the frame's time.

use super::pose::Troops;
use crate::{
    gpu::Use,
    render::{
        abi::SpringsConstants,
        encoder::Encoder,
        error::Result,
        inputs,
        pipelines::Program,
        plan::{FramePlan, SpringSteps},
    },
};

/// Posing a node takes about as long as drawing this many triangles.
const TRIANGLES_PER_NODE: u64 = 4;
/// However few the instances, a step takes about as long as this many triangles.
const TRIANGLES_PER_STEP: u64 = 1 << 18;

pub fn record(encoder: &mut Encoder, plan: &FramePlan) -> Result<()> {
    plan.springs.iter().try_for_each(|&(_, index, ref steps)| {
        encoder.pass("springs", |encoder| {
            let model = plan.models[index];
            let (row_count, of_model) = (model.instances.row_count(), Vec::from_iter(model.bindings()));
            let program = Program::compute("springs.comp").with(model.posing());
            let troops = Troops::new(encoder, index, model, row_count)?;
            for step in steps.iter() {
                encoder.spend(
                    TRIANGLES_PER_STEP
                        + TRIANGLES_PER_NODE * u64::from(row_count) * u64::from(model.assets.rig.node_count),
                )?;
                encoder.barrier(Use::COMPUTE, Use::COPY_TO);
                let bindings = [("clocks", inputs::clocks(encoder, index, model, step.time)?), troops.scratch];
                encoder.barrier(Use::COPY_TO | Use::COMPUTE, Use::COMPUTE);
                let (restart, seconds) = (step.restarts.into(), SpringSteps::SECONDS);
                let constants =
                    SpringsConstants { row_count, troop_bits: troops.bits, restart, seconds, share: step.share };
                encoder.bind(program, &[&bindings, &of_model], &constants)?;
                encoder.dispatch(troops.groups);
            }
            encoder.compute_barrier();
            Ok(())
        })
    })
}
