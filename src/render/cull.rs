//! The `culled` pipeline: finds the triangles that own a sample, then skins and draws only those.

use super::{
    Limits,
    buffers::{Sizes, Slot},
    clusters::CLUSTER_SIZE,
    draw::{Call, Context, Source},
    layout::{Push, Run, end},
    pipelines::Variant,
    plan::Plan,
    route::Job,
    skin::VERTEX_BYTES,
};
use crate::gpu::{Buffer, Commands, Gpu, Result, Set, Use};
use glam::IVec2;

// These are those of the shaders.
const MAX_INSTANCES_PER_GROUP: u64 = 16;
const SAMPLES_PER_GROUP: u32 = 256;
const MASKS_PER_BLOCK: u32 = 256;
const RUNS_PER_GROUP: u32 = 64;
const MASK_BYTES: u64 = 2 * CLUSTER_SIZE as u64 / 8;
const COMMAND_BYTES: u64 = 20;
/// The skinning dispatch has one axis, and a workgroup for 64 survivors.
const MAX_BATCH: u64 = 65535 * 64;

/// A workgroup takes several instances, which spreads its start-up cost, once there are this many groups
/// to keep a large GPU busy.
const ENOUGH_GROUPS: u64 = 25_000;
/// lavapipe ends a shader after 65,535 turns of its loops, and one instance can take a fifth of that.
const MAX_INSTANCES_IN_SOFTWARE: u64 = 2;
/// A thread may rasterise a box of one pixel for this many triangles in the view: then the widest box
/// never takes long beside the whole pass. The span stays well within `VIEWPORT_MARGIN`.
const TRIANGLES_PER_BOX_PIXEL: u64 = 16_000;
const SPANS: [u64; 2] = [6, 24];

pub struct Culling {
    /// The dispatches over the pieces that occlude, and over those that only test.
    phases: [Push; 2],
    /// The dispatch over the draws' blocks of masks.
    blocks: Push,
    calls: Vec<Call>,
    mask_bytes: u64,
    size: IVec2,
    rows_per_band: i32,
    /// The survivors that fit in the shared vertex buffer at once.
    batch: u32,
    /// Whether they would all fit if none were culled.
    one_batch_is_enough: bool,
}

fn mask_count(plan: &Plan) -> u64 {
    plan.pieces.iter().map(|piece| u64::from(piece.run.instance_count) * u64::from(piece.run.cluster_count)).sum()
}

impl Culling {
    /// Whether the plan's triangles can be numbered in 32 bits, and its masks bound at once.
    pub fn can_take(plan: &Plan, max_buffer_bytes: u64) -> bool {
        let mask_bytes = mask_count(plan) * MASK_BYTES;
        !plan.draws.is_empty()
            && mask_bytes <= max_buffer_bytes
            && plan.triangles_unculled().max(8 * mask_bytes) < 1 << 32
    }

    pub fn new(
        gpu: &Gpu,
        &Job { plan, view, samples, .. }: &Job,
        limits: &Limits,
        runs: &mut Vec<Run>,
        sizes: &mut Sizes,
    ) -> Self {
        let mut first_masks = vec![0];
        for piece in &plan.pieces {
            first_masks.push(first_masks[first_masks.len() - 1] + piece.run.instance_count * piece.run.cluster_count);
        }
        let most = plan.triangles_unculled();
        let tuning = Push {
            instances_per_group: (mask_count(plan) / ENOUGH_GROUPS)
                .clamp(1, if gpu.info().is_software() { MAX_INSTANCES_IN_SOFTWARE } else { MAX_INSTANCES_PER_GROUP })
                as u32,
            max_span: (most / TRIANGLES_PER_BOX_PIXEL).isqrt().clamp(SPANS[0], SPANS[1]) as i32,
            sample_error: limits.sample_error,
            ..Push::default()
        };
        // Lists runs for one dispatch, each taking up as many workgroups as `groups` says.
        let mut list = |listed: &mut dyn Iterator<Item = (usize, Run)>, groups: &dyn Fn(&Run) -> u32| {
            let mut dispatch = Push { first_run: end(runs), ..tuning };
            for (piece, run) in listed {
                runs.push(Run { first_group: dispatch.group_count, first_output: first_masks[piece], ..run });
                dispatch.run_count += 1;
                dispatch.group_count += groups(&run);
            }
            dispatch
        };
        let phases = [true, false].map(|occludes| {
            let pieces = plan.pieces.iter().enumerate().filter(|(_, piece)| piece.occludes == occludes);
            list(&mut pieces.map(|(index, piece)| (index, piece.run)), &|run| {
                run.cluster_count * run.instance_count.div_ceil(tuning.instances_per_group)
            })
        });
        let mut draws = plan.draws.iter().map(|&draw| (draw.piece, plan.pieces[draw.piece].run_for(&[draw])));
        let blocks = list(&mut draws, &|run| (run.cluster_count * run.instance_count).div_ceil(MASKS_PER_BLOCK));

        let row_bytes = 8 * view.size.x as u64 * u64::from(samples);
        let rows_per_band = (limits.visibility_bytes / row_bytes).clamp(1, view.size.y as u64);
        let batch = (limits.batch_bytes / (3 * VERTEX_BYTES)).clamp(1, MAX_BATCH).min(most);
        let mask_bytes = mask_count(plan) * MASK_BYTES;
        sizes.need(Slot::Skinned, 3 * VERTEX_BYTES * batch);
        sizes.need(Slot::SurvivorIndices, 3 * 4 * batch);
        sizes.need(Slot::Masks, mask_bytes);
        sizes.need(Slot::Visibility, row_bytes * rows_per_band);
        sizes.need(Slot::MaskOffsets, 4 * u64::from(blocks.group_count) * u64::from(MASKS_PER_BLOCK));
        sizes.need(Slot::BlockOffsets, 4 * u64::from(blocks.group_count + 1));
        sizes.need(Slot::Commands, COMMAND_BYTES * u64::from(blocks.run_count + 1));
        let call = |(&draw, command)| Call { draw, source: Source::Survivors(command) };
        Self {
            calls: plan.draws.iter().zip(1..).map(call).collect(),
            phases,
            blocks,
            mask_bytes,
            size: view.size,
            rows_per_band: rows_per_band as i32,
            batch: batch as u32,
            one_batch_is_enough: batch == most,
        }
    }

    /// Culls for the view in `cull_set`, and draws. The number of survivors goes to `total`.
    pub fn record(&self, commands: &mut Commands, context: &Context, cull_set: Set, total: &Buffer) -> Result<()> {
        commands.pass(context.pass_name("cull"), |commands| {
            self.mark(commands, context, cull_set)?;
            self.count(commands, context, total)
        })?;
        if self.one_batch_is_enough {
            return self.skin_and_draw(commands, context, 0);
        }
        // Only the GPU knows how many batches there are. The first keeps it busy while we read the count.
        let counted = commands.flush()?;
        self.skin_and_draw(commands, context, 0)?;
        commands.flush()?;
        commands.gpu.wait(counted)?;
        for first in (0..total.contents::<u32>(1)[0]).step_by(self.batch as usize).skip(1) {
            self.skin_and_draw(commands, context, first)?;
        }
        Ok(())
    }

    /// Sets the bit of each triangle that may be seen, a band of the picture at a time.
    fn mark(&self, commands: &mut Commands, context: &Context, set: Set) -> Result<()> {
        let Variant { samples, from_light, morphs, .. } = context.variant;
        for top in (0..self.size.y).step_by(self.rows_per_band as usize) {
            let rows = IVec2::new(top, (top + self.rows_per_band).min(self.size.y));
            let sample_count = (self.size.x * (rows.y - rows.x)) as u32 * samples;
            commands.barrier(Use::COMPUTE, Use::COPY_TO);
            if top == 0 {
                commands.zero(&context.buffers[Slot::Masks], self.mask_bytes);
            }
            commands.zero(&context.buffers[Slot::Visibility], 8 * u64::from(sample_count));
            commands.barrier(Use::COPY_TO, Use::COMPUTE);
            for (dispatch, phase) in self.phases.iter().zip(0..).filter(|(dispatch, _)| dispatch.run_count > 0) {
                let variant = Variant { samples, from_light, morphs, phase, ..Variant::default() };
                context.bind_compute(commands, "cull.comp", variant, set, Push { rows, ..*dispatch })?;
                commands.dispatch(dispatch.group_count);
                commands.barrier(Use::COMPUTE, Use::COMPUTE);
            }
            context.bind_compute(
                commands,
                "cull_mark.comp",
                Variant { samples, ..Variant::default() },
                set,
                Push { rows, ..Push::default() },
            )?;
            commands.dispatch(sample_count.div_ceil(SAMPLES_PER_GROUP));
        }
        Ok(())
    }

    /// Numbers the survivors.
    fn count(&self, commands: &mut Commands, context: &Context, total: &Buffer) -> Result<()> {
        for (phase, groups) in [(0, self.blocks.group_count), (1, 1)] {
            commands.barrier(Use::COMPUTE | Use::COPY_FROM, Use::COMPUTE);
            context.bind_compute(
                commands,
                "cull_count.comp",
                Variant { phase, ..Variant::default() },
                context.set,
                self.blocks,
            )?;
            commands.dispatch(groups);
        }
        commands.barrier(Use::COMPUTE, Use::COMPUTE | Use::COPY_FROM);
        commands.copy(&context.buffers[Slot::BlockOffsets], 4 * u64::from(self.blocks.group_count), total, 4);
        commands.barrier(Use::COPY_TO, Use::HOST_READ);
        Ok(())
    }

    fn skin_and_draw(&self, commands: &mut Commands, context: &Context, first_survivor: u32) -> Result<()> {
        let push = Push { first_survivor, capacity: 3 * self.batch, ..self.blocks };
        context.skin_pass(commands, |commands| {
            context.bind_compute(commands, "cull_batch.comp", Variant::default(), context.set, push)?;
            commands.dispatch(self.blocks.run_count.div_ceil(RUNS_PER_GROUP));
            commands.barrier(Use::COMPUTE, Use::COMPUTE | Use::INDIRECT);
            let variant = Variant { morphs: context.variant.morphs, ..Variant::default() };
            context.bind_compute(commands, "skin_survivors.comp", variant, context.set, push)?;
            commands.dispatch_indirect(&context.buffers[Slot::Commands]);
            Ok(())
        })?;
        context.draw(commands, &self.calls, push.capacity)
    }
}
