//! Arms and legs as two bones with a hinge between them, for motions and for posing.

use super::{Bone, Humanoid, Model, Side};
use glam::{Affine3A, Quat, Vec3};
use std::collections::BTreeMap;

/// An elbow or a knee.
#[derive(Clone, Copy)]
pub(crate) struct Hinge {
    pub upper: Bone,
    pub lower: Bone,
    pub end: Bone,
    /// Where the limb points in the T-pose.
    pub along: Vec3,
    /// Where its end goes from there as it bends.
    pub bends: Vec3,
}

impl Hinge {
    /// The sine of the least bend that tells which way a limb bends.
    pub const BENT: f32 = 0.4;

    pub fn elbow(side: Side) -> Self {
        Self {
            upper: Bone::UpperArm(side),
            lower: Bone::LowerArm(side),
            end: Bone::Hand(side),
            along: side.outward(),
            bends: Vec3::Z,
        }
    }

    pub fn knee(side: Side) -> Self {
        Self {
            upper: Bone::UpperLeg(side),
            lower: Bone::LowerLeg(side),
            end: Bone::Foot(side),
            along: Vec3::NEG_Y,
            bends: Vec3::NEG_Z,
        }
    }

    pub fn both(side: Side) -> [Self; 2] {
        [Self::elbow(side), Self::knee(side)]
    }

    pub fn all() -> impl Iterator<Item = Self> {
        Side::BOTH.into_iter().flat_map(Self::both)
    }
}

/// Two bones, each from its start to its end, that get as near as they can to `distance` along a unit `direction`.
/// Their joint points toward the unit `pole`, which is square to that.
pub(crate) fn fold([upper, lower]: [f32; 2], direction: Vec3, distance: f32, pole: Vec3) -> [Vec3; 2] {
    let distance = distance.min(upper + lower).max((upper - lower).abs());
    let along = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
    let to_joint = direction * along + pole * (upper * upper - along * along).max(0.0).sqrt();
    [to_joint, direction * distance - to_joint]
}

/// `turn`, and then the shortest turn that brings a unit `direction` onto the unit `axis`.
pub(crate) fn aim(turn: Quat, direction: Option<Vec3>, axis: Vec3) -> Quat {
    // glam's arc takes angles under a twentieth of a degree for none, which shows as a foot's tremor.
    let arc =
        |from: Vec3| glam::Vec4::from((from.cross(axis), 1.0 + from.dot(axis))).try_normalize().map(Quat::from_vec4);
    direction.and_then(|direction| arc(turn * direction)).map_or(turn, |arc| arc * turn)
}

/// The turn about a unit `axis` that brings `from` nearest to `to`, which is square to the axis.
pub(crate) fn spin(axis: Vec3, from: Vec3, to: Vec3) -> Quat {
    Quat::from_axis_angle(axis, from.cross(to).dot(axis).atan2(from.dot(to)))
}

impl Model {
    /// The nodes to move when a humanoid's bones move, each with its bone. Besides the bones' own, those are a Biped's
    /// twist bones, which hang beside the limb that they lie in, and rely on constraints that no file keeps.
    pub(crate) fn riders(&self, humanoid: &Humanoid, rest: &[Affine3A]) -> BTreeMap<usize, Bone> {
        const MOST: usize = 256;
        let mut riders: BTreeMap<usize, Bone> = humanoid.bones.iter().map(|(&bone, &node)| (node, bone)).collect();
        let at = |bone: Bone| humanoid.bones.get(&bone).map(|&node| Vec3::from(rest[node].translation));
        let is_free = |node: usize| self.constraints.iter().all(|constraint| constraint.node != node);
        let twisting = (0..self.nodes.len()).filter(|&node| self.nodes[node].name.to_lowercase().contains("twist"));
        for node in twisting.take(MOST).filter(|&node| is_free(node)) {
            let lies_in = |&(from, to): &(Bone, Bone)| {
                let Some((from, to)) = at(from).zip(at(to)) else { return false };
                let (along, offset) = (to - from, Vec3::from(rest[node].translation) - from);
                let share = offset.dot(along) / along.length_squared();
                (-0.02..0.98).contains(&share) && offset.distance(along * share) < 0.05 * along.length()
            };
            let mut links = Hinge::all().flat_map(|hinge| [(hinge.upper, hinge.lower), (hinge.lower, hinge.end)]);
            let carrier = self.lineage(node).find_map(|above| riders.get(&above).copied());
            if let Some((bone, _)) = links.find(lies_in).filter(|&(bone, _)| Some(bone) > carrier) {
                riders.insert(node, bone);
            }
        }
        riders
    }
}
