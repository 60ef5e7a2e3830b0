//! A model at rest as the search for roles sees it: from its head, which looks along +Z.

use super::{colors::Color, names::Hint};
use crate::model::{Bone, Material, Model, Side};
use glam::{Mat3, Vec3};

pub(super) struct Body<'a> {
    pub model: &'a Model,
    /// By vertex, from the head's bone.
    pub positions: Vec<Vec3>,
    /// By triangle.
    pub facets: &'a [Facet],
    /// By joint, whether it hangs from the head, and from an eye.
    of_head: Vec<bool>,
    of_eye: Vec<bool>,
}

/// What is known of a triangle from its file.
#[derive(Clone, Copy)]
pub(super) struct Facet {
    pub material: u32,
    /// What its material's name says, or else its mesh's.
    pub hint: Option<Hint>,
    pub is_hint_of_material: bool,
    pub is_shown: bool,
}

impl<'a> Body<'a> {
    /// `axes` are those of the head at rest, and `origin` is its place.
    pub fn new(model: &'a Model, rest: &[Vec3], facets: &'a [Facet], axes: Mat3, origin: Vec3) -> Self {
        let under = |bones: &[Bone]| {
            let is_under = model.hanging(bones.iter().filter_map(|&bone| model.node_of(bone)));
            model.joints.iter().map(|joint| is_under[joint.node]).collect()
        };
        let into_head = axes.transpose();
        Self {
            model,
            positions: rest.iter().map(|&position| into_head * (position - origin)).collect(),
            facets,
            of_head: under(&[Bone::Head]),
            of_eye: under(&Side::BOTH.map(Bone::Eye)),
        }
    }

    fn mostly_follows(&self, triangle: usize, joints: &[bool]) -> bool {
        let follows = |vertex: &&u32| joints[usize::from(self.model.vertices[**vertex as usize].joints[0])];
        self.model.triangles[triangle].iter().filter(follows).count() >= 2
    }

    pub fn is_on_head(&self, triangle: usize) -> bool {
        self.mostly_follows(triangle, &self.of_head)
    }

    pub fn turns_with_eye(&self, triangle: usize) -> bool {
        self.mostly_follows(triangle, &self.of_eye)
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.model.triangles[triangle].map(|vertex| self.positions[vertex as usize])
    }

    pub fn middle(&self, triangle: usize) -> Vec3 {
        self.corners(triangle).into_iter().sum::<Vec3>() / 3.0
    }

    /// Its normal, as long as its area.
    pub fn area_vector(&self, triangle: usize) -> Vec3 {
        let [a, b, c] = self.corners(triangle);
        (b - a).cross(c - a) / 2.0
    }

    pub fn material(&self, triangle: usize) -> &Material {
        &self.model.materials[self.facets[triangle].material as usize]
    }

    pub fn color(&self, triangle: usize, at: Vec3) -> Option<Color> {
        Color::on(self.model, self.material(triangle), self.model.triangles[triangle], at)
    }
}
