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

/// Up to this many batches are recorded sooner than a replay of them is submitted.
const FEW_BATCHES: u64 = 4;

/// One item, with the calls that share its vertices.
#[derive(Hash)]
struct Load {
    item: u32,
    model: usize,
    level: u32,
    flags: u32,
    /// Each with its index in the draw list.
    calls: Vec<(Step, usize)>,
    /// Of one instance.
    vertices: u32,
    triangles: Range<u32>,
    /// At least as many as there are. Only the GPU knows how many are at each level of detail.
    instances: u32,
}

impl Load {
    /// Of those calls that `takes` accepts, in the order in which they are drawn.
    fn all(list: &DrawList, models: &[&GpuModel], takes: impl Fn(&Call) -> bool) -> Vec<Self> {
        let turn = |&(call, _): &(&Call, usize)| (call.step.max(Step::Outline), call.item);
        let mut calls: Vec<_> = list.calls.iter().zip(0..).filter(|(call, _)| takes(call)).collect();
        calls.sort_by_key(turn);
        let load = |calls: &[(&Call, usize)]| {
            let item = &list.items[calls[0].0.item];
            let no_side = item.range.flags & !(abi::DRAWS_BODY | abi::DRAWS_HULL);
            let count = models[item.model].instances.count();
            Self {
                item: calls[0].0.item as u32,
                model: item.model,
                level: item.mesh.level,
                flags: calls.iter().fold(no_side, |flags, (call, _)| flags | call.reads()),
                calls: calls.iter().map(|&(call, index)| (call.step, index)).collect(),
                vertices: item.range.vertex_count,
                triangles: item.mesh.triangles.clone(),
                // In steps, so that a few who come and go leave the batches as they are.
                instances: count.next_multiple_of((count / 64).next_power_of_two()),
            }
        };
        calls.chunk_by(|a, b| turn(a) == turn(b)).map(load).collect()
    }

    fn triangles_drawn(&self) -> u64 {
        (self.triangles.len() * self.calls.len()) as u64
    }
}

/// One model's share of a batch's skinning.
pub struct Skinning {
    pub model: usize,
    pub stretches: Range<u32>,
    pub groups: u32,
}

#[derive(Default)]
pub struct Batch {
    pub skinning: Vec<Skinning>,
    pub stretches: Vec<Stretch>,
    pub commands: Vec<DrawCommand>,
    /// By step, each with its index in the draw list, and that of its command.
    pub calls: Vec<(Step, usize, usize)>,
    pub vertices: u32,
    pub triangles: u64,
    pub is_first: bool,
    pub is_last: bool,
}

impl Batch {
    /// All instances of the calls that `takes` accepts, for vertex shaders that skin.
    pub fn unskinned(list: &DrawList, models: &[&GpuModel], takes: impl Fn(&Call) -> bool) -> Self {
        let mut batch = Self::default();
        Load::all(list, models, takes).iter().for_each(|load| batch.add(load, 0..load.instances, false));
        batch
    }

    fn add(&mut self, load: &Load, listed: Range<u32>, skins: bool) {
        let (range, first_listed, instance_count) = (load.item, listed.start, listed.len() as u32);
        let mut stretch = Stretch { range, first_listed, instance_count, flags: load.flags, ..Stretch::default() };
        if skins {
            self.add_skinning(load, &mut stretch);
        }
        for (side, &(step, call)) in load.calls.iter().enumerate() {
            let place = self.calls.partition_point(|other| other.0 <= step);
            self.calls.insert(place, (step, call, self.commands.len()));
            self.commands.push(DrawCommand {
                index_count: 3 * load.triangles.len() as u32,
                first_index: 3 * load.triangles.start,
                list: load.model as u32 * abi::LEVELS + load.level,
                vertices_skinned: if !skins || side == 0 { load.vertices } else { 0 },
                stretch,
                ..DrawCommand::default()
            });
        }
        self.triangles += load.triangles_drawn() * u64::from(instance_count);
    }

    /// Gives `stretch` its place in the shared vertex buffer, and in a skinning dispatch.
    fn add_skinning(&mut self, load: &Load, stretch: &mut Stretch) {
        let (model, next) = (load.model, end(&self.stretches));
        let last = self.skinning.pop_if(|last| last.model == model);
        let mut skinning = last.unwrap_or(Skinning { model, stretches: next..next, groups: 0 });
        (stretch.first_output, stretch.first_group) = (self.vertices, skinning.groups);
        skinning.stretches.end += 1;
        skinning.groups += load.vertices.div_ceil(SKIN_THREADS) * stretch.instance_count.div_ceil(SKIN_INSTANCES);
        self.skinning.push(skinning);
        self.vertices += load.vertices * stretch.instance_count;
        self.stretches.push(*stretch);
    }
}

/// All that decides the batches. Unlike them, it does not grow with the crowd.
#[derive(Hash)]
pub struct Batches {
    /// The opaque ones, and the see-through ones. Those are drawn band by band, after all the others.
    loads: [Vec<Load>; 2],
    /// None if the vertex shaders skin.
    most_vertices: Option<u64>,
    most_triangles: u64,
}

impl Batches {
    pub fn new(list: &DrawList, models: &[&GpuModel], tuning: &Tuning, skin_in_vertex: bool) -> Self {
        Self {
            loads: [false, true].map(|layered| Load::all(list, models, |call| (call.step == Step::Blend) == layered)),
            most_vertices: (!skin_in_vertex).then_some(tuning.limits.batch_bytes / (16 * u64::from(abi::STREAMS))),
            most_triangles: tuning.budget(Pipeline::Compute).min(1 << 30),
        }
    }

    /// The vertices that the shared vertex buffer must hold.
    pub fn capacity(&self) -> u32 {
        let all = self.loads.iter().map(|loads| total(loads, |load| load.vertices.into())).max().unwrap_or(0);
        let largest = self.loads.iter().flatten().map(|load| load.vertices).max().unwrap_or(0);
        self.most_vertices.map_or(0, |most| largest.max(all.min(most) as u32))
    }

    /// Whether they are worth [replaying](crate::render::encoder::Encoder::replay).
    pub fn are_many(&self, layered: bool) -> bool {
        let loads = &self.loads[usize::from(layered)];
        total(loads, Load::triangles_drawn) > FEW_BATCHES * self.most_triangles
            || self.most_vertices.is_some_and(|most| total(loads, |load| load.vertices.into()) > FEW_BATCHES * most)
    }

    /// A batch holds at least one instance of one mesh, whatever the limits. The opaque ones are at least one.
    pub fn cut(&self, layered: bool) -> Vec<Batch> {
        let (mut batches, mut batch) = (Vec::new(), Batch { is_first: true, ..Batch::default() });
        for load in &self.loads[usize::from(layered)] {
            let mut left = 0..load.instances;
            while !left.is_empty() {
                let room = |most: u64, used: u64, each: u64| most.saturating_sub(used) / each;
                let fit = room(self.most_vertices.unwrap_or(u64::MAX), batch.vertices.into(), load.vertices.into())
                    .min(room(self.most_triangles, batch.triangles, load.triangles_drawn()));
                if fit == 0 && !batch.calls.is_empty() {
                    batches.push(std::mem::take(&mut batch));
                    continue;
                }
                let end = left.start + fit.clamp(1, left.len() as u64) as u32;
                batch.add(load, left.start..end, self.most_vertices.is_some());
                left.start = end;
            }
        }
        batches.extend(Some(Batch { is_last: true, ..batch }).filter(|last| !layered || !last.calls.is_empty()));
        batches
    }
}

/// Over all instances.
fn total(loads: &[Load], each: impl Fn(&Load) -> u64) -> u64 {
    loads.iter().map(|load| each(load) * u64::from(load.instances)).sum()
}
