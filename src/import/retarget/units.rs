//! One skeleton in two files with different units or axes, such as a glTF model in metres and its clips in FBX.

use crate::model::{Clip, Interpolation, Model, Pose, Target, rotation_of};
use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;

/// Takes keys from a motion's spaces to a model's.
pub(super) struct Conversion {
    /// What lengths within the skeleton are multiplied by.
    unit: f32,
    /// For the model's highest nodes that have keys, the way from the motion's parent space to the model's.
    spaces: FxHashMap<usize, Affine3A>,
}

impl Conversion {
    /// `None` unless the two skeletons are alike in the world but not in their nodes. A model that was only scaled or
    /// turned as a whole keeps that.
    pub fn between(rig: &Model, model: &Model, namesakes: &[Option<usize>]) -> Option<Self> {
        let is_near_one = |ratio: f32| (ratio - 1.0).abs() < 0.05;
        let [from, to] = [rig, model].map(|model| model.node_matrices(None, 0.0, &Pose::new()));
        let moved = rig.moved_nodes();
        let is_carried = |node: usize| rig.lineage(node).skip(1).any(|up| moved[up] && namesakes[up].is_some());
        let pairs = namesakes.iter().enumerate().filter_map(|(own, other)| Some((own, (*other)?)));
        let (bones, mut tops): (Vec<_>, Vec<_>) = pairs.partition(|&(own, _)| is_carried(own));
        tops.retain(|&(own, _)| moved[own]);

        let outer =
            |model: &Model, world: &[Affine3A], node: usize| model.nodes[node].parent.map(|parent| world[parent]);
        let spaces = |(own, other)| [outer(rig, &from, own), outer(model, &to, other)].map(Option::unwrap_or_default);
        let offsets = |(own, other): (usize, usize)| [&rig.nodes[own], &model.nodes[other]].map(|n| n.rest.translation);
        let unit = median_ratio(bones.iter().map(|&bone| offsets(bone)))?;
        let size = median_ratio(
            bones.iter().map(|&bone| [0, 1].map(|file| spaces(bone)[file].transform_vector3(offsets(bone)[file]))),
        )?;
        let space = |top| spaces(top)[1].inverse() * spaces(top)[0];
        let differs = |&(own, other): &(usize, usize)| {
            let in_world = rotation_of(&from[own]).angle_between(rotation_of(&to[other]));
            let in_parent = rig.nodes[own].rest.rotation.angle_between(model.nodes[other].rest.rotation);
            !is_near_one(space((own, other)).x_axis.length()) || in_world + 0.1 < in_parent
        };
        let is_needed = is_near_one(size) && tops.iter().any(differs) && tops.iter().all(|&top| space(top).is_finite());
        let unit = if is_near_one(unit) { 1.0 } else { unit };
        is_needed.then(|| Self { unit, spaces: tops.iter().map(|&top| (top.1, space(top))).collect() })
    }

    /// `clip` moves the model's nodes already.
    pub fn apply(&self, clip: &mut Clip) {
        for track in &mut clip.tracks {
            let space = track.target.node().and_then(|node| self.spaces.get(&node));
            let is_cubic = track.interpolation == Interpolation::Cubic;
            for (index, key) in track.values.chunks_mut(track.target.width()).enumerate() {
                match (track.target, space) {
                    (Target::Translation(_), Some(space)) => {
                        let is_tangent = is_cubic && index % 3 != 1;
                        let origin = if is_tangent { Vec3::ZERO } else { space.translation.into() };
                        (origin + space.transform_vector3(Vec3::from_slice(key))).write_to_slice(key);
                    }
                    (Target::Translation(_), None) => (self.unit * Vec3::from_slice(key)).write_to_slice(key),
                    (Target::Rotation(_), Some(space)) => {
                        (rotation_of(space) * Quat::from_slice(key)).write_to_slice(key)
                    }
                    (Target::Scale(_), Some(space)) => {
                        (space.x_axis.length() / self.unit * Vec3::from_slice(key)).write_to_slice(key)
                    }
                    _ => {}
                }
            }
        }
    }
}

/// How many times longer the second of a pair is than the first. A few bones may rest in the middle of a clip.
fn median_ratio(pairs: impl Iterator<Item = [Vec3; 2]>) -> Option<f32> {
    let mut ratios = Vec::from_iter(pairs.map(|[a, b]| b.length() / a.length()).filter(|ratio| ratio.is_normal()));
    ratios.sort_by(f32::total_cmp);
    ratios.get(ratios.len() / 2).copied()
}
