//! Starts a batch: writes its stretches and its indirect draw commands, whose instance counts only the GPU knows.

use crate::{
    gpu::{Buffer, Use},
    render::{
        abi::{DRAW_COUNTS_THREADS, DrawCommand, DrawCountsConstants, Stretch, Variant, end},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::{Named, Program},
        plan::Batch,
    },
};
use std::rc::Rc;

#[derive(Hash)]
pub struct DrawCounts<'a> {
    pub commands: Rc<Buffer>,
    pub stretches: Rc<Buffer>,
    program: Program,
    of_view: &'a [Named],
}

impl<'a> DrawCounts<'a> {
    pub fn new(encoder: &mut Encoder, inputs: &'a Inputs) -> Result<Self> {
        let (list, from_light) = (&inputs.plan.list, inputs.plan.variant.from_light);
        Ok(Self {
            commands: encoder.buffer::<DrawCommand>("the draw commands", end(&list.calls))?,
            stretches: encoder.buffer::<Stretch>("the stretches", end(&list.items))?,
            program: Program::compute("draw_counts.comp").with(Variant { from_light, ..Variant::default() }),
            of_view: &inputs.of_view,
        })
    }

    pub fn record(&self, encoder: &mut Encoder, batch: &Batch) -> Result<()> {
        encoder.pass("pose", |encoder| {
            // The last batch has to be done with these, and with the shared vertex buffer.
            encoder.barrier(Use::COMPUTE | Use::DRAW, Use::COPY_TO | Use::COMPUTE);
            encoder.update(&self.commands, &batch.commands);
            encoder.update(&self.stretches, &batch.stretches);
            encoder.barrier(Use::COPY_TO, Use::COMPUTE);
            let constants = DrawCountsConstants { command_count: end(&batch.commands) };
            encoder.bind(self.program, &[&[("draw_commands", self.commands.binding())], self.of_view], &constants)?;
            encoder.dispatch(constants.command_count.div_ceil(DRAW_COUNTS_THREADS));
            encoder.barrier(Use::COMPUTE, Use::DRAW);
            Ok(())
        })
    }
}
