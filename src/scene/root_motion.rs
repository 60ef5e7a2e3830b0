//! The travel of a clip over the ground, taken out of it.

use crate::model::{Bone, Clip, Model, Pose, Target, Track, rotation_of};
use glam::{Affine3A, Quat, Vec3, Vec4};
use std::f32::consts::{PI, TAU};

const STEPS_PER_SECOND: f32 = 30.0;
const MOST_STEPS: usize = 1 << 16;
/// A clip that ends within this many radians of how it began keeps its turns, which are only sway.
const LEAST_TURN: f32 = 0.2;

/// Where a clip would have taken its model, at even steps from its start to its end.
pub(crate) struct RootMotion {
    duration: f64,
    /// Each a place on the ground, and in w an angle about +Y.
    path: Vec<Vec4>,
}

/// `second` after `first`, in the axes that `first` leaves.
fn then(first: Vec4, second: Vec4) -> Vec4 {
    first + (Quat::from_rotation_y(first.w) * second.truncate()).extend(second.w)
}

fn undone(step: Vec4) -> Vec4 {
    -(Quat::from_rotation_y(-step.w) * step.truncate()).extend(step.w)
}

impl Model {
    /// The node whose travel is the model's: its hips, or else its first joint's.
    pub(crate) fn root_node(&self) -> usize {
        let hips = self.humanoid.as_ref().and_then(|humanoid| humanoid.bones.get(&Bone::Hips).copied());
        hips.or(self.joints.iter().map(|joint| joint.node).min()).unwrap_or(0)
    }
}

impl RootMotion {
    /// `clip` on the spot, and the motion that it had. Sway and jumps stay in the clip.
    pub fn taken_from(model: &Model, clip: &Clip) -> (Clip, Self) {
        let mut kept = model.in_place(clip);
        let steps = ((clip.duration * STEPS_PER_SECOND).round() as usize).clamp(1, MOST_STEPS);
        let times: Vec<f32> = (0..=steps).map(|step| clip.duration * step as f32 / steps as f32).collect();
        // What has travelled need not be above the root node, in a model that is no humanoid.
        let moved = kept.tracks.iter().zip(&clip.tracks).find(|(kept, own)| kept != own);
        let node = moved.and_then(|(track, _)| track.target.node()).filter(|_| model.humanoid.is_none());
        let node = node.unwrap_or(model.root_node());
        let places = |clip: &Clip| -> Vec<Affine3A> {
            let (rig, clip, nodes) = model.pruned(&[node], clip);
            times.iter().map(|&time| rig.node_matrices(Some(&clip), time, &Pose::new())[nodes[0]]).collect()
        };
        let (travelling, staying) = (places(clip), places(&kept));
        let headings = headings(&travelling);
        if headings[steps] != 0.0 {
            let angles = Track::linear(Target::Morph(0), &times, headings.iter().map(|&angle| Vec4::splat(angle)));
            turn_back(model, &mut kept, &angles);
        }
        let travel =
            travelling.iter().zip(&staying).map(|(there, here)| Vec3::from(there.translation - here.translation));
        let path = travel.zip(headings).map(|(travel, heading)| travel.extend(heading)).collect();
        (kept, Self { duration: clip.duration.into(), path })
    }

    /// The step from one time in the clip to another, in the axes that the model has at the first, with its angle
    /// in w. Times beyond the clip's ends are of other rounds if it `loops`.
    pub fn between(&self, from: f64, to: f64, loops: bool) -> Vec4 {
        let last = self.path.len() - 1;
        let at = |share: f64| {
            let step = share.clamp(0.0, 1.0) * last as f64;
            let before = (step as usize).min(last - 1);
            self.path[before].lerp(self.path[before + 1], (step - before as f64) as f32)
        };
        if self.duration <= 0.0 {
            return Vec4::ZERO;
        }
        let [from, to] = [from, to].map(|time| time / self.duration);
        let [first_round, last_round] = [from, to].map(|share| if loops { share.floor() } else { 0.0 });
        let lap = then(self.path[last], undone(self.path[0]));
        let (mut step, mut lap) = (undone(at(from - first_round)), if to < from { undone(lap) } else { lap });
        let mut rounds = (last_round - first_round).abs() as u64;
        while rounds > 0 {
            step = if rounds % 2 == 1 { then(step, lap) } else { step };
            (lap, rounds) = (then(lap, lap), rounds / 2);
        }
        then(step, at(to - last_round))
    }
}

/// How far a node has turned about +Y at each step, without its sway.
fn headings(places: &[Affine3A]) -> Vec<f32> {
    let start = rotation_of(&places[0]).conjugate();
    let mut angles: Vec<f32> = Vec::with_capacity(places.len());
    for turn in places.iter().map(|place| rotation_of(place) * start) {
        let last = angles.last().copied().unwrap_or(0.0);
        angles.push(last + (2.0 * turn.y.atan2(turn.w) - last + PI).rem_euclid(TAU) - PI);
    }
    let turns = angles[angles.len() - 1].abs() >= LEAST_TURN;
    let mean = |step: usize| {
        let reach = (STEPS_PER_SECOND as usize / 2).min(step).min(angles.len() - 1 - step);
        if turns { angles[step - reach..=step + reach].iter().sum::<f32>() / (2 * reach + 1) as f32 } else { 0.0 }
    };
    (0..angles.len()).map(mean).collect()
}

/// Turns the whole model back about +Y, by the `angles`.
fn turn_back(model: &Model, clip: &mut Clip, angles: &Track) {
    for (node, rest) in model.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none()) {
        let rests = [rest.rest.translation.extend(0.0), rest.rest.rotation.into()];
        for (target, still) in [Target::Translation(node), Target::Rotation(node)].into_iter().zip(rests) {
            let own = clip.tracks.extract_if(.., |track| track.target == target).last();
            let mut keys: Vec<f32> = own.iter().chain([angles]).flat_map(|track| &track.times).copied().collect();
            keys.sort_by(f32::total_cmp);
            keys.dedup_by(|a, b| *a - *b < 1e-5);
            let value = |&key: &f32| {
                let back = Quat::from_rotation_y(-angles.sample(key).x);
                let value = own.as_ref().map_or(still, |track| track.sample(key));
                match target {
                    Target::Rotation(_) => (back * Quat::from_vec4(value)).into(),
                    _ => (back * value.truncate()).extend(0.0),
                }
            };
            clip.tracks.push(Track::linear(target, &keys, keys.iter().map(value)));
        }
    }
}
