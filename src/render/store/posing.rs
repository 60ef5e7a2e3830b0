//! One instance's pose on the CPU, as shaders/lib/hierarchy.glsl makes it, but without springs and constraints.

use super::{layer::Layer, mixes::transform_in, model::GpuModel};
use crate::{
    model::{Transform, rotation_of},
    render::abi::{self, JointTurn, NONE},
};
use glam::{Affine3A, Quat, UVec4, Vec2, Vec3, Vec4};

/// Along the shorter arc, as in shaders/lib/mixing.glsl.
fn nlerp(from: Quat, to: Quat, share: f32) -> Quat {
    from.lerp(to, share)
}

fn blended(below: Transform, own: Transform, weight: f32) -> Transform {
    Transform {
        translation: below.translation.lerp(own.translation, weight),
        rotation: nlerp(below.rotation, own.rotation, weight),
        scale: below.scale.lerp(own.scale, weight),
    }
}

fn added(below: Transform, start: Transform, own: Transform, weight: f32) -> Transform {
    Transform {
        translation: below.translation + weight * (own.translation - start.translation),
        rotation: below.rotation * nlerp(Quat::IDENTITY, start.rotation.conjugate() * own.rotation, weight),
        scale: below.scale + weight * (own.scale - start.scale),
    }
}

fn turned(turn: &JointTurn, model_from_world: Affine3A, parent: Affine3A, local: Transform) -> Quat {
    let own = Quat::from_vec4(turn.rotation);
    if turn.looks == 0 {
        let frame = unstretched(parent);
        return frame.conjugate() * nlerp(Quat::IDENTITY, own, turn.weight) * frame * local.rotation;
    }
    let way = model_from_world.transform_point3(turn.target) - parent.transform_point3(local.translation);
    let gaze = local.rotation * own;
    let way = gaze.conjugate() * parent.inverse().transform_vector3(way).normalize_or_zero();
    let angles = Vec2::new(way.x.atan2(way.z), way.y.clamp(-1.0, 1.0).asin());
    let angles = turn.weight * angles.clamp_length_max(turn.limit);
    (gaze * Quat::from_rotation_y(angles.x) * Quat::from_rotation_x(-angles.y) * own.conjugate()).normalize()
}

/// The rotation that is left of a transform without its stretch: `rotation_in` in shaders/lib/rotation.glsl.
pub fn unstretched(transform: Affine3A) -> Quat {
    let mut matrix = transform.matrix3;
    for _ in 0..8 {
        matrix *= matrix.determinant().cbrt().recip();
        matrix = (matrix + matrix.inverse().transpose()) * 0.5;
    }
    if matrix.is_finite() { rotation_of(&Affine3A { matrix3: matrix, ..transform }) } else { Quat::IDENTITY }
}

impl GpuModel {
    fn words(&self, start: u32) -> &[UVec4] {
        &self.records.table.rows()[start as usize..]
    }

    /// The transforms of the `wanted` nodes at a time in the clip in a slot. The others stay at rest.
    fn sample(&self, slot: u32, time: f32, wanted: &[bool]) -> Vec<Transform> {
        let tracks = self.clips.clip(slot, self.model()).into_iter().flat_map(|clip| &clip.tracks);
        self.model().sampled(tracks.filter(|track| track.target.node().is_some_and(|node| wanted[node])), time)
    }

    /// How much of a layer a node gets.
    pub(super) fn weight_on(&self, layer: &Layer, node: usize, time: f64) -> f32 {
        let place = self.skeleton.places[node] as usize;
        let of_mask = |mask| bytemuck::cast::<_, Vec4>(self.words(mask)[place / 4])[place % 4];
        layer.weight(time) * layer.mask().map_or(1.0, of_mask)
    }

    /// The place in the model of each of the `wanted` nodes, whose ancestors must be wanted too.
    pub fn pose(&self, row: u32, world_from_model: Affine3A, time: f64, wanted: &[bool]) -> Vec<Affine3A> {
        let (instance, mix) = (self.instances.table.rows()[row as usize], self.mixes.get(row));
        let in_record = |start: u32, node: usize| transform_in(self.words(start + 3 * self.skeleton.places[node]));
        let nodes = || (0..wanted.len()).filter(|&node| wanted[node]);
        let clip = self.clips.clip(instance.clip, self.model());
        let own_time = clip.map_or(0.0, |clip| clip.wrap(time + f64::from(instance.time_offset)));
        let mut locals = self.sample(instance.clip, own_time, wanted);
        nodes().take_while(|_| mix.pose != 0).for_each(|node| locals[node] = in_record(mix.pose, node));

        for layer in self.mixes.layers_of(row).iter().filter(|layer| layer.weight(time) > 0.0) {
            let own = self.sample(layer.slot(), layer.time(time), wanted);
            let start = layer.is_additive().then(|| self.sample(layer.slot(), 0.0, wanted));
            for node in nodes() {
                let weight = self.weight_on(layer, node, time);
                locals[node] = match &start {
                    Some(start) => added(locals[node], start[node], own[node], weight),
                    None => blended(locals[node], own[node], weight),
                };
            }
        }

        let appearance = if instance.appearance == NONE { self.words(0)[0].x } else { instance.appearance };
        let abi::Appearance { offsets, .. } = bytemuck::cast(self.words(appearance)[0]);
        let (turns, model_from_world) = (self.mixes.turns_of(row, &self.records), world_from_model.inverse());
        let mut matrices = vec![Affine3A::IDENTITY; wanted.len()];
        for node in nodes() {
            let parent = self.model().nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| matrices[parent]);
            let mut local = locals[node];
            if offsets != 0 {
                local = local.offset_by(in_record(appearance + offsets, node));
            }
            for turn in turns.iter().filter(|turn| turn.node == self.skeleton.places[node]) {
                local.rotation = turned(turn, model_from_world, parent, local);
            }
            matrices[node] = parent * local.matrix();
        }
        matrices
    }

    /// How far the root motion of all that an instance plays takes it between two times, in its own axes; and by
    /// what angle it turns it about +Y.
    pub fn root_motion(&self, row: u32, from: f64, to: f64) -> (Vec3, f32) {
        let instance = self.instances.table.rows()[row as usize];
        let step = |slot: u32, [from, to]: [f64; 2], loops: bool| {
            let motion = self.clips.root_motion(slot);
            motion.map_or(Vec4::ZERO, |motion| motion.between(from, to, loops))
        };
        let own_times = [from, to].map(|time| time + f64::from(instance.time_offset));
        let mut sum = if self.mixes.get(row).pose == 0 { step(instance.clip, own_times, true) } else { Vec4::ZERO };
        for layer in self.mixes.layers_of(row) {
            let own = step(layer.slot(), [from, to].map(|time| layer.elapsed(time)), layer.loops());
            let weight = self.weight_on(layer, self.model().root_node(), from.midpoint(to));
            sum = if layer.is_additive() { sum + weight * own } else { sum.lerp(own, weight) };
        }
        (sum.truncate(), sum.w)
    }
}
