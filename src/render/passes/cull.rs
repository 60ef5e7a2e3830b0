//! Culls one wave's instances against the depth pyramid, before they are posed, and lists the rest.

use super::scan::Bins;
use crate::render::{
    abi::{CULL_THREADS, CullConstants, Probe},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::Program,
    plan::Wave,
};

pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    visibility: &Visibility,
    wave: &Wave,
    sorted: &[Bins],
) -> Result<()> {
    let program = Program::compute("cull.comp").with(inputs.plan.variant.for_culling());
    encoder.pass("cull", |encoder| {
        for (model, ranks) in wave.ranks.iter().enumerate() {
            let constants = CullConstants {
                lists: inputs.lists(wave.index, model),
                line: inputs.frame.margin(inputs.plan, model),
                first_rank: ranks.start,
                end_rank: ranks.end,
                // The view of what is hidden needs it posed.
                occluders: if inputs.plan.variant.probe == Probe::ShowOccluded { 0 } else { wave.index },
            };
            encoder.bind(
                program,
                &[&sorted[model].bindings(), &visibility.bindings, &inputs.of_view, &inputs.of_models[model]],
                &constants,
            )?;
            encoder.dispatch((ranks.len() as u32).div_ceil(CULL_THREADS));
        }
        encoder.compute_barrier();
        Ok(())
    })
}
