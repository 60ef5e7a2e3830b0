//! Culls each model's instances against the frustum, and sorts the rest from near to far.

use super::scan::{self, Bins};
use crate::render::{
    abi::{BIN_THREADS, Bin, SortConstants},
    encoder::Encoder,
    error::Result,
    inputs::Inputs,
    pipelines::Program,
    store::GpuModel,
};

/// Returns each model's sorted rows.
pub fn record(encoder: &mut Encoder, inputs: &Inputs) -> Result<Vec<Bins>> {
    let bins_of = |(index, model): (usize, &&GpuModel)| {
        let bins = encoder.buffer_of::<Bin>(index, "the distances' bins", BIN_THREADS)?;
        Ok(Bins {
            bins,
            binned: encoder.buffer_of::<u32>(index, "the sorted instances", model.row_capacity())?,
            count: BIN_THREADS,
        })
    };
    let sorted = inputs.frame.models.iter().enumerate().map(bins_of).collect::<Result<Vec<_>>>()?;
    let program = Program::compute("sort.comp").with(inputs.plan.variant.for_culling());
    encoder.pass("cull", |encoder| {
        scan::record(encoder, &sorted, |encoder, model, places| {
            let row_count = inputs.frame.models[model].instances.row_count();
            let constants = SortConstants { line: inputs.frame.margin(inputs.plan, model), row_count, places };
            encoder.bind(
                program,
                &[&sorted[model].bindings(), &inputs.of_view, &inputs.of_models[model]],
                &constants,
            )?;
            encoder.dispatch(row_count.div_ceil(BIN_THREADS));
            Ok(())
        })
    })?;
    Ok(sorted)
}
