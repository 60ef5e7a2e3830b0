//! The `compute` and `vertex` pipelines, which skin every vertex: the first in batches, into the shared
//! vertex buffer, and the second as it draws.

use super::{
    buffers::{Sizes, Slot},
    draw::{Call, Context, Source},
    layout::{Push, Run, end},
    pipelines::Variant,
    plan::{Draw, Plan, Step},
};
use crate::gpu::{Commands, Result};

/// Three planes of 16 bytes.
pub const VERTEX_BYTES: u64 = 48;
// These are those of shaders/skin.comp.
const VERTICES_PER_GROUP: u32 = 128;
const INSTANCES_PER_GROUP: u32 = 8;

/// What fits in the shared vertex buffer at once.
#[derive(Default)]
pub struct Batch {
    /// Its runs and their workgroups.
    dispatch: Push,
    pub calls: Vec<Call>,
    pub vertices: u32,
}

pub struct Batches {
    pub batches: Vec<Batch>,
    /// Of the shared vertex buffer; 0 when the vertex shaders skin.
    pub capacity: u32,
}

impl Batches {
    /// One batch that needs no skinning, for `--pipeline vertex`.
    pub fn in_vertex_shaders(plan: &Plan, runs: &mut Vec<Run>) -> Self {
        let first = end(runs);
        runs.extend(plan.pieces.iter().map(|piece| piece.run));
        let call =
            |&draw: &Draw| Call { draw, source: Source::Run(plan.pieces[draw.piece].run, first + draw.piece as u32) };
        Self { batches: vec![Batch { calls: plan.draws.iter().map(call).collect(), ..Batch::default() }], capacity: 0 }
    }

    /// Cuts the plan into batches within `limits`, or of one part where that is larger.
    pub fn new(plan: &Plan, limits: &super::Limits, runs: &mut Vec<Run>, sizes: &mut Sizes) -> Self {
        // A piece's toon and outline draws share its vertices. The blend steps each skin it anew, so
        // that their order does not depend on where the batches end.
        let turn = |draw: &Draw| (draw.step.max(Step::Outline), draw.piece);
        let mut draws = plan.draws.clone();
        draws.sort_by_key(turn);
        let max_vertices = (limits.batch_bytes / VERTEX_BYTES) as u32;
        let limit = plan.pieces.iter().map(|piece| piece.run.vertex_count).fold(max_vertices, u32::max);

        let starting =
            |runs: &[Run]| Batch { dispatch: Push { first_run: end(runs), ..Push::default() }, ..Batch::default() };
        let (mut batches, mut batch) = (Vec::new(), starting(runs));
        for draws in draws.chunk_by(|a, b| turn(a) == turn(b)) {
            let mut left = plan.pieces[draws[0].piece].run_for(draws);
            while left.instance_count > 0 {
                if limit - batch.vertices < left.vertex_count {
                    batches.push(std::mem::replace(&mut batch, starting(runs)));
                }
                let instance_count = left.instance_count.min((limit - batch.vertices) / left.vertex_count);
                let run = Run {
                    instance_count,
                    first_group: batch.dispatch.group_count,
                    first_output: batch.vertices,
                    ..left
                };
                batch.calls.extend(draws.iter().map(|&draw| Call { draw, source: Source::Run(run, end(runs)) }));
                batch.vertices += instance_count * run.vertex_count;
                batch.dispatch.run_count += 1;
                batch.dispatch.group_count +=
                    run.vertex_count.div_ceil(VERTICES_PER_GROUP) * instance_count.div_ceil(INSTANCES_PER_GROUP);
                runs.push(run);
                (left.first_instance, left.instance_count) =
                    (left.first_instance + instance_count, left.instance_count - instance_count);
            }
        }
        batches.push(batch);
        batches.iter_mut().for_each(|batch| batch.calls.sort_by_key(|call| call.draw.step));
        let capacity = batches.iter().map(|batch| batch.vertices).fold(1, u32::max);
        sizes.need(Slot::Skinned, u64::from(capacity) * VERTEX_BYTES);
        Self { batches, capacity }
    }

    pub fn record(&self, commands: &mut Commands, context: &Context) -> Result<()> {
        self.batches.iter().try_for_each(|batch| {
            if self.capacity > 0 {
                self.skin(commands, context, batch)?;
            }
            context.draw(commands, &batch.calls, self.capacity)
        })
    }

    pub fn skin(&self, commands: &mut Commands, context: &Context, batch: &Batch) -> Result<()> {
        context.skin_pass(commands, |commands| {
            let variant = Variant { morphs: context.variant.morphs, ..Variant::default() };
            context.bind_compute(
                commands,
                "skin.comp",
                variant,
                context.set,
                Push { capacity: self.capacity, ..batch.dispatch },
            )?;
            commands.dispatch(batch.dispatch.group_count);
            Ok(())
        })
    }

    /// How many vertices are skinned; the vertex shaders skin each once for every draw.
    pub fn vertices_skinned(&self) -> u64 {
        let of_call = |call: &Call| match call.source {
            Source::Run(run, _) => u64::from(run.vertex_count) * u64::from(run.instance_count),
            Source::Survivors(_) => 0,
        };
        let of_batch = |batch: &Batch| {
            if self.capacity > 0 { batch.vertices.into() } else { batch.calls.iter().map(of_call).sum::<u64>() }
        };
        self.batches.iter().map(of_batch).sum()
    }
}
