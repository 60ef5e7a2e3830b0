//! Where a humanoid's bones are at one moment, and what that says about the pose.

use crate::model::{Bone, Model, Side, rotation_of};
use glam::{Affine3A, Mat3, Quat, Vec3};
use std::{
    collections::BTreeMap,
    ops::{Index, IndexMut},
};

/// A value for each bone.
#[derive(Clone)]
pub(in crate::import) struct ByBone<T>([T; Bone::COUNT]);

impl<T: Copy> ByBone<T> {
    pub fn splat(value: T) -> Self {
        Self([value; Bone::COUNT])
    }
}

impl<T> Index<Bone> for ByBone<T> {
    type Output = T;

    fn index(&self, bone: Bone) -> &T {
        &self.0[bone.index()]
    }
}

impl<T> IndexMut<Bone> for ByBone<T> {
    fn index_mut(&mut self, bone: Bone) -> &mut T {
        &mut self.0[bone.index()]
    }
}

#[derive(Clone, Copy, Default)]
pub(in crate::import) struct Place {
    pub at: Vec3,
    pub rotation: Quat,
}

/// The bones of a humanoid, in the model's space.
#[derive(Clone)]
pub(in crate::import) struct Stance {
    /// A bit for each bone that there is.
    present: u64,
    pub places: ByBone<Place>,
}

impl Stance {
    pub fn new(bones: impl Iterator<Item = (Bone, Affine3A)>) -> Self {
        let mut stance = Self { present: 0, places: ByBone::splat(Place::default()) };
        for (bone, matrix) in bones {
            stance.present |= 1 << bone.index();
            stance.places[bone] = Place { at: matrix.translation.into(), rotation: rotation_of(&matrix) };
        }
        stance
    }

    pub fn at_rest(model: &Model, bones: &BTreeMap<Bone, usize>) -> Self {
        let rest = model.rest_matrices();
        Self::new(bones.iter().map(|(&bone, &node)| (bone, rest[node])))
    }

    /// The pose that the skin was modelled in, in a space of its own. The rest pose may be any frame of a clip.
    pub fn as_bound(model: &Model, bones: &BTreeMap<Bone, usize>) -> Option<Self> {
        let mut bound = vec![None; model.nodes.len()];
        model.joints.iter().rev().for_each(|joint| bound[joint.node] = Some(joint.node_from_bind.inverse()));
        let hips = *bones.get(&Bone::Hips)?;
        let is_mirrored = |matrix: Affine3A| matrix.matrix3.determinant() < 0.0;
        let rests_mirrored =
            model.lineage(hips).filter(|&node| is_mirrored(model.nodes[node].rest.matrix())).count() % 2 == 1;
        // Bones with no skin keep their place beside one that has: a child, if they lie above all of it.
        for (index, node) in model.nodes.iter().enumerate() {
            bound[index] = bound[index].or_else(|| Some(bound[node.parent?]? * node.rest.matrix()));
        }
        for (index, node) in model.nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent.filter(|&parent| bound[parent].is_none()) {
                bound[parent] = bound[index].map(|child| child * node.rest.matrix().inverse());
            }
        }
        let matrices =
            bones.iter().map(|(&bone, &node)| Some((bone, bound[node].filter(|matrix| matrix.is_finite())?)));
        let matrices: Vec<_> = matrices.collect::<Option<_>>()?;
        (is_mirrored(bound[hips]?) == rests_mirrored).then(|| Self::new(matrices.into_iter()))
    }

    pub fn has(&self, bone: Bone) -> bool {
        self.present >> bone.index() & 1 == 1
    }

    pub fn at(&self, bone: Bone) -> Option<Vec3> {
        self.has(bone).then(|| self.places[bone].at)
    }

    /// The nearest bone above `bone` that there is.
    pub fn parent(&self, bone: Bone) -> Option<Bone> {
        bone.ancestors().find(|&above| self.has(above))
    }

    pub fn direction(&self, from: Bone, to: Bone) -> Option<Vec3> {
        (self.at(to)? - self.at(from)?).try_normalize()
    }

    /// The point between a left and a right bone.
    pub fn between(&self, pair: fn(Side) -> Bone) -> Option<Vec3> {
        Some(self.at(pair(Side::Left))?.midpoint(self.at(pair(Side::Right))?))
    }

    /// Turns all of it about the origin, and then moves it.
    pub fn transform(&mut self, turn: Quat, shift: Vec3) {
        for place in &mut self.places.0 {
            *place = Place { at: turn * place.at + shift, rotation: turn * place.rotation };
        }
    }

    pub fn left(&self) -> Option<Vec3> {
        let across = |pair: fn(Side) -> Bone| self.direction(pair(Side::Right), pair(Side::Left));
        [across(Bone::UpperLeg), across(Bone::UpperArm)].into_iter().flatten().sum::<Vec3>().try_normalize()
    }

    /// From the hips to the shoulders.
    pub fn trunk(&self) -> Option<Vec3> {
        (self.between(Bone::UpperArm)? - self.between(Bone::UpperLeg)?).try_normalize()
    }

    /// From the feet to the hips.
    fn legs(&self) -> Option<Vec3> {
        (self.between(Bone::UpperLeg)? - self.between(Bone::Foot).or(self.between(Bone::LowerLeg))?).try_normalize()
    }

    /// The level direction that it faces. Figures are built along an axis, so a near one is taken.
    pub fn forward(&self) -> Vec3 {
        let forward = self.left().and_then(|left| left.cross(Vec3::Y).try_normalize()).unwrap_or(Vec3::Z);
        nearest_axis(forward, if self.is_neutral() { 10.0 } else { 45.0 })
    }

    /// The turn that takes an upright figure that faces +Z to this one.
    pub fn orientation(&self) -> Quat {
        let up = self.trunk().map(|trunk| if self.is_neutral() { trunk + self.legs().unwrap_or(trunk) } else { trunk });
        let up = nearest_axis(up.unwrap_or(Vec3::Y).normalize_or(Vec3::Y), 20.0);
        let left = nearest_axis(self.left().unwrap_or(Vec3::X), 10.0)
            .reject_from(up)
            .normalize_or(up.any_orthonormal_vector());
        Quat::from_mat3(&Mat3::from_cols(left, up, left.cross(up))).normalize()
    }

    /// Whether its back is in line with its legs, as no four-legged animal's is.
    pub fn is_biped(&self) -> bool {
        self.trunk().zip(self.legs()).is_some_and(|(trunk, legs)| trunk.dot(legs) > 0.6)
    }

    /// Whether it stands straight with both sides alike, as in a T-pose, an A-pose or with its arms down.
    pub fn is_neutral(&self) -> bool {
        self.strain().max_element() < 1.0
    }

    /// Whether it is neutral, and upright along +Y.
    pub fn stands(&self) -> bool {
        self.is_neutral() && self.trunk().is_none_or(|trunk| trunk.y > 0.8)
    }

    /// How lopsided it is, how bent at the hips, and how bent at the knees, each 1 where it stops being neutral.
    /// A part of a body cannot be judged, and has none.
    pub fn strain(&self) -> Vec3 {
        let (Some(low), Some(high)) = (self.between(Bone::UpperLeg), self.between(Bone::UpperArm)) else {
            return Vec3::ZERO;
        };
        let (Some(left), Some(trunk), Some(legs)) = (self.left(), self.trunk(), self.legs()) else {
            return Vec3::INFINITY;
        };
        let pairs = [Bone::UpperArm, Bone::LowerArm, Bone::Hand, Bone::LowerLeg, Bone::Foot];
        let mismatch = |pair: fn(Side) -> Bone| {
            Some((self.at(pair(Side::Left))? - low).reflect(left).distance(self.at(pair(Side::Right))? - low))
        };
        let size = low.distance(high) + 2.0 * self.between(Bone::LowerLeg).map_or(0.0, |knees| knees.distance(low));
        let lopsided = pairs.into_iter().filter_map(mismatch).sum::<f32>() / (pairs.len() as f32 * size);
        let knee = |side| {
            let thigh = self.direction(Bone::UpperLeg(side), Bone::LowerLeg(side))?;
            Some(thigh.angle_between(self.direction(Bone::LowerLeg(side), Bone::Foot(side))?))
        };
        let knees = Side::BOTH.into_iter().filter_map(knee).fold(0.0, f32::max);
        Vec3::new(lopsided / 0.04, trunk.angle_between(legs).to_degrees() / 25.0, knees.to_degrees() / 45.0)
    }
}

/// The axis that is within `degrees` of a unit direction, or else the direction.
pub(in crate::import) fn nearest_axis(direction: Vec3, degrees: f32) -> Vec3 {
    let axis = direction.abs().max_position();
    if direction[axis].abs() >= degrees.to_radians().cos() - 1e-6 {
        Vec3::AXES[axis] * direction[axis].signum()
    } else {
        direction
    }
}
