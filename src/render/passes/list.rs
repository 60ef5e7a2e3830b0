//! Lists every instance by its level of detail, for the pipelines that cull none.

use crate::render::{abi::ListConstants, encoder::Encoder, error::Result, inputs::Inputs, pipelines::Program};

pub fn record(encoder: &mut Encoder, inputs: &Inputs) -> Result<()> {
    encoder.pass("pose", |encoder| {
        inputs.look_through(encoder, inputs.plan.view);
        for (index, model) in inputs.frame.models.iter().enumerate() {
            let constants = ListConstants { lists: inputs.lists(0, index), row_count: model.instances.row_count() };
            encoder.bind(Program::compute("list.comp"), &[&inputs.of_view, &inputs.of_models[index]], &constants)?;
            encoder.dispatch(inputs.levels());
        }
        encoder.compute_barrier();
        Ok(())
    })
}
