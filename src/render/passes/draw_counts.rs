//! Writes the indirect draw commands, whose instance counts only the GPU knows.

use crate::{
    gpu::{Buffer, Use},
    render::{
        abi::{DRAW_COUNTS_THREADS, DrawCountsConstants, Variant, end},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::Program,
        plan::Batches,
    },
};
use std::rc::Rc;

pub fn record(encoder: &mut Encoder, inputs: &Inputs, batches: &Batches) -> Result<Rc<Buffer>> {
    encoder.pass("pose", |encoder| {
        let commands = encoder.buffer_with("the draw commands", &batches.commands)?;
        encoder.barrier(Use::COPY_TO, Use::COMPUTE);
        let program = Program::compute("draw_counts.comp")
            .with(Variant { from_light: inputs.plan.variant.from_light, ..Variant::default() });
        let constants = DrawCountsConstants { command_count: end(&batches.commands) };
        encoder.bind(program, &[&[("draw_commands", commands.binding())], &inputs.of_view], &constants)?;
        encoder.dispatch(constants.command_count.div_ceil(DRAW_COUNTS_THREADS));
        encoder.barrier(Use::COMPUTE, Use::DRAW);
        Ok(commands)
    })
}
