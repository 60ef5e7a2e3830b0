//! The `compute` and `vertex` pipelines, which cull nothing: their calls, cut into batches that fit the shared
//! vertex buffer and a submission.

use super::{
    calls::{Call, DrawList, Step},
    tuning::Tuning,
};
use crate::render::{
    abi::{self, DrawCommand, SKIN_INSTANCES, SKIN_THREADS, Stretch, end},
    options::Pipeline,
    store::GpuModel,
};
use std::ops::Range;

/// One model's share of a batch's skinning.
pub struct Skinning {
    pub model: usize,
    pub stretches: Range<u32>,
    pub groups: u32,
}

#[derive(Default)]
pub struct Batch {
    pub skinning: Vec<Skinning>,
    /// By step, each with the index of its draw command.
    pub calls: Vec<(Call, usize)>,
    pub vertices: u32,
    pub triangles: u64,
}

impl Batch {
    /// Whether its calls are see-through. Those are drawn band by band, after all the others.
    pub fn is_layered(&self) -> bool {
        self.calls.first().is_some_and(|(call, _)| call.step == Step::Blend)
    }
}

pub struct Batches {
    pub batches: Vec<Batch>,
    pub stretches: Vec<Stretch>,
    pub commands: Vec<DrawCommand>,
    /// The vertices that the shared vertex buffer holds.
    pub capacity: u32,
}

impl Batches {
    /// A batch holds at least one instance of one mesh, whatever the limits. It has nothing to skin if the
    /// vertex shaders do that.
    pub fn new(list: &DrawList, models: &[&GpuModel], tuning: &Tuning, skin_in_vertex: bool) -> Self {
        // An item's body and hull share its vertices.
        let turn = |call: &Call| (call.step.max(Step::Outline), call.item);
        let mut calls = list.calls.clone();
        calls.sort_by_key(turn);
        let most_vertices =
            if skin_in_vertex { u64::MAX } else { tuning.limits.batch_bytes / (16 * u64::from(abi::STREAMS)) };
        let most_triangles = tuning.budget(Pipeline::Compute).min(1 << 30);

        let mut all = Self { batches: Vec::new(), stretches: Vec::new(), commands: Vec::new(), capacity: 0 };
        let mut batch = Batch::default();
        for calls in calls.chunk_by(|a, b| turn(a) == turn(b)) {
            let item = &list.items[calls[0].item];
            let (vertices, triangles) =
                (u64::from(item.range.vertex_count), (item.mesh.triangles.len() * calls.len()) as u64);
            let flags = calls
                .iter()
                .fold(item.range.flags & !(abi::DRAWS_BODY | abi::DRAWS_HULL), |flags, call| flags | call.reads());
            // Only the GPU knows how many are at each level of detail, so there is room for all at each.
            let mut left = 0..models[item.model].instances.count();
            while !left.is_empty() {
                let room = |most: u64, used: u64, each: u64| most.saturating_sub(used) / each;
                let fit = room(most_vertices, batch.vertices.into(), vertices).min(room(
                    most_triangles,
                    batch.triangles,
                    triangles,
                ));
                let starts_layers = calls[0].step == Step::Blend && !batch.is_layered();
                if (fit == 0 || starts_layers) && !batch.calls.is_empty() {
                    all.batches.push(std::mem::take(&mut batch));
                    continue;
                }
                let instance_count = fit.clamp(1, left.len() as u64) as u32;
                let range = calls[0].item as u32;
                let mut stretch =
                    Stretch { range, first_listed: left.start, instance_count, flags, ..Stretch::default() };
                if !skin_in_vertex {
                    all.add_skinning(&mut batch, item.model, item.range.vertex_count, &mut stretch);
                }
                for (index, call) in calls.iter().enumerate() {
                    batch.calls.push((*call, all.commands.len()));
                    all.commands.push(DrawCommand {
                        index_count: 3 * item.mesh.triangles.len() as u32,
                        first_index: 3 * item.mesh.triangles.start,
                        list: item.model as u32 * abi::LEVELS + item.mesh.level,
                        vertices_skinned: if skin_in_vertex || index == 0 { item.range.vertex_count } else { 0 },
                        stretch,
                        ..DrawCommand::default()
                    });
                }
                batch.triangles += triangles * u64::from(instance_count);
                left.start += instance_count;
            }
        }
        all.batches.push(batch);
        all.batches.iter_mut().for_each(|batch| batch.calls.sort_by_key(|(call, _)| call.step));
        all
    }

    /// Gives `stretch` its place in the shared vertex buffer, and in a skinning dispatch.
    fn add_skinning(&mut self, batch: &mut Batch, model: usize, vertex_count: u32, stretch: &mut Stretch) {
        let next = end(&self.stretches);
        let mut skinning = batch.skinning.pop_if(|last| last.model == model).unwrap_or(Skinning {
            model,
            stretches: next..next,
            groups: 0,
        });
        (stretch.first_output, stretch.first_group) = (batch.vertices, skinning.groups);
        skinning.stretches.end += 1;
        skinning.groups += vertex_count.div_ceil(SKIN_THREADS) * stretch.instance_count.div_ceil(SKIN_INSTANCES);
        batch.skinning.push(skinning);
        batch.vertices += vertex_count * stretch.instance_count;
        self.capacity = self.capacity.max(batch.vertices);
        self.stretches.push(*stretch);
    }
}
