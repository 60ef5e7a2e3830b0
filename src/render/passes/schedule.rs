//! Sizes the rasteriser's dispatches for what is left of a wave. It runs beside the pose pass.

use crate::{
    gpu::{Buffer, Use},
    render::{
        abi::{QueueEnd, Queued, ScheduleConstants, end},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::{Named, Program},
        plan::{Culling, RasterJob, Wave},
    },
};
use std::rc::Rc;

/// The raster jobs on the GPU, with their queue of large triangles.
pub struct Jobs<'a> {
    pub all: &'a [RasterJob],
    /// Each row of these two starts with the size of a dispatch.
    pub table: Rc<Buffer>,
    pub queue_ends: Rc<Buffer>,
    pub bindings: [Named; 4],
}

impl<'a> Jobs<'a> {
    pub fn new(encoder: &mut Encoder, plan: &'a Culling) -> Result<Self> {
        let table = encoder.buffer_with("the raster jobs", &plan.job_table)?;
        encoder.barrier(Use::COPY_TO, Use::COMPUTE);
        let queue_ends = encoder.buffer::<QueueEnd>("the queues' ends", end(&plan.jobs))?;
        let bindings = [
            ("jobs", table.binding()),
            ("queue_ends", queue_ends.binding()),
            ("first_groups", encoder.buffer::<u32>("the ranges' first workgroups", end(&plan.ranges))?.binding()),
            ("queue", encoder.buffer::<Queued>("the large triangles", plan.queue_capacity())?.binding()),
        ];
        Ok(Self { all: &plan.jobs, table, queue_ends, bindings })
    }
}

pub fn record(encoder: &mut Encoder, inputs: &Inputs, jobs: &Jobs, wave: &Wave) -> Result<()> {
    // A large GPU needs many workgroups to keep busy, and a processor few.
    let enough_groups = if encoder.gpu.info().is_software() { 64 } else { 8192 };
    let mut first_job = 0;
    for of_model in jobs.all.chunk_by(|a, b| a.model == b.model) {
        let constants =
            ScheduleConstants { lists: inputs.lists(wave.index, of_model[0].model), first_job, enough_groups };
        encoder.bind(Program::compute("schedule.comp"), &[&jobs.bindings, &inputs.of_view], &constants)?;
        encoder.dispatch(end(of_model));
        first_job += end(of_model);
    }
    Ok(())
}
