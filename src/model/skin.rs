//! The joints that carry a vertex: its own four, and up to four more.

use super::{Model, Vertex};
use glam::{Affine3A, Vec4};

/// The fifth to eighth joints of a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ExtraWeights {
    /// Indices into the model's joints.
    pub joints: [u16; 4],
    /// Their shares of the whole, largest first. The vertex's own four divide the rest by their weights.
    pub weights: Vec4,
}

impl ExtraWeights {
    /// Those of one vertex, in a list that may end before it.
    pub(crate) fn at(list: &[Self], vertex: usize) -> Self {
        list.get(vertex).copied().unwrap_or_default()
    }

    /// Gives them to one vertex. The list grows only for a vertex that has any.
    pub(crate) fn put(self, list: &mut Vec<Self>, vertex: usize) {
        if self.weights.x > 0.0 {
            list.resize(list.len().max(vertex + 1), Self::default());
            list[vertex] = self;
        }
    }

    /// The list for copies of the vertices that `sources` names.
    pub(crate) fn select(list: &[Self], sources: impl IntoIterator<Item = u32>) -> Vec<Self> {
        let sources = sources.into_iter().take_while(|_| !list.is_empty());
        sources.map(|source| Self::at(list, source as usize)).collect()
    }
}

/// All the joints of one vertex with their weights, which add up to 1. Those of weight 0 come last.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Skin {
    pub joints: [u16; Self::MOST],
    pub weights: [f32; Self::MOST],
}

impl Skin {
    pub const MOST: usize = 8;

    pub fn new(vertex: &Vertex, extra: ExtraWeights) -> Self {
        let own = vertex.weights * (1.0 - extra.weights.element_sum());
        Self { joints: bytemuck::cast([vertex.joints, extra.joints]), weights: bytemuck::cast([own, extra.weights]) }
    }

    /// The joints and weights for a vertex, and what is left over.
    pub fn split(self) -> ([u16; 4], Vec4, ExtraWeights) {
        let [own_joints, joints]: [[u16; 4]; 2] = bytemuck::cast(self.joints);
        let [own, weights]: [Vec4; 2] = bytemuck::cast(self.weights);
        (own_joints, own / (1.0 - weights.element_sum()), ExtraWeights { joints, weights })
    }

    /// The joints whose weight is not 0, each with its weight.
    pub fn influences(self) -> impl Iterator<Item = (usize, f32)> + Clone {
        self.joints.into_iter().map(usize::from).zip(self.weights).take_while(|&(_, weight)| weight > 0.0)
    }

    /// The weighted sum of its joints' matrices.
    pub fn blend(self, joints: &[Affine3A]) -> Affine3A {
        self.influences().fold(Affine3A::ZERO, |sum, (joint, weight)| Affine3A {
            matrix3: sum.matrix3 + joints[joint].matrix3 * weight,
            translation: sum.translation + joints[joint].translation * weight,
        })
    }

    /// Equal only for equal skins.
    pub fn key(self) -> ([u16; Self::MOST], [u32; Self::MOST]) {
        (self.joints, self.weights.map(|weight| (weight + 0.0).to_bits()))
    }
}

impl Model {
    pub(crate) fn skin(&self, vertex: usize) -> Skin {
        Skin::new(&self.vertices[vertex], ExtraWeights::at(&self.extra_weights, vertex))
    }
}
