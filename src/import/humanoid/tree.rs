//! A skeleton, with what the search needs to know of each node.

use super::names::{Glossary, Label, Part};
use crate::model::{Model, Side};
use glam::Vec3;
use std::cmp::Reverse;

pub(super) struct Tree<'a> {
    pub model: &'a Model,
    /// Whether it is the bare skeleton of a motion.
    pub is_motion: bool,
    pub labels: Vec<Label>,
    /// Where each node rests.
    pub at: Vec<Vec3>,
    /// How much of the skin each node moves by itself; in a motion, whether it is animated.
    pub weight: Vec<f32>,
    /// The same with all that hangs from it.
    pub carried: Vec<f32>,
    pub children: Vec<Vec<usize>>,
    depth: Vec<usize>,
    /// The length of the longest chain below each node.
    reach: Vec<f32>,
}

impl<'a> Tree<'a> {
    pub fn new(model: &'a Model) -> Self {
        let count = model.nodes.len();
        let glossary = Glossary::new();
        let mut labels: Vec<Label> = model.nodes.iter().map(|node| glossary.label(&node.name)).collect();
        let hidden = (0..count).filter(|&node| model.nodes[node].hidden);
        let followers = model.constraints.iter().map(|constraint| constraint.node);
        hidden.chain(followers).for_each(|node| labels[node].part = Some(Part::Helper));

        let is_motion = model.vertices.is_empty();
        let mut weight =
            if is_motion { Vec::from_iter(model.moved_nodes().into_iter().map(f32::from)) } else { vec![0.0; count] };
        for vertex in &model.vertices {
            (0..4).for_each(|slot| weight[model.joints[usize::from(vertex.joints[slot])].node] += vertex.weights[slot]);
        }
        let at: Vec<Vec3> = model.rest_matrices().iter().map(|matrix| matrix.translation.into()).collect();
        let (mut carried, mut reach) = (weight.clone(), vec![0.0_f32; count]);
        for (node, parent) in model.links().rev() {
            carried[parent] += carried[node];
            reach[parent] = reach[parent].max(reach[node] + at[node].distance(at[parent]));
        }
        Self { model, is_motion, labels, at, weight, carried, children: model.children(), depth: model.depths(), reach }
    }

    pub fn is(&self, node: usize, part: Part) -> bool {
        self.labels[node].part == Some(part)
    }

    pub fn distance(&self, a: usize, b: usize) -> f32 {
        self.at[a].distance(self.at[b])
    }

    /// The nodes above `node`, from its parent up.
    pub fn above(&self, node: usize) -> impl Iterator<Item = usize> {
        self.model.lineage(node).skip(1)
    }

    /// All that hangs from `node`, nearest first.
    pub fn below(&self, node: usize) -> Vec<usize> {
        let mut found = self.children[node].clone();
        let mut next = 0;
        while let Some(&node) = found.get(next) {
            found.extend(&self.children[node]);
            next += 1;
        }
        found
    }

    /// The nodes below `top` down to `bottom`; none unless one hangs from the other.
    pub fn path(&self, top: usize, bottom: usize) -> Vec<usize> {
        let mut path: Vec<usize> = self.model.lineage(bottom).collect();
        path.truncate(path.iter().position(|&node| node == top).unwrap_or(0));
        path.reverse();
        path
    }

    /// The lowest node that carries both.
    pub fn fork(&self, mut a: usize, mut b: usize) -> Option<usize> {
        while a != b {
            let deeper = if self.depth[a] > self.depth[b] { &mut a } else { &mut b };
            *deeper = self.model.nodes[*deeper].parent?;
        }
        Some(a)
    }

    /// The children that move any skin.
    pub fn branches(&self, node: usize) -> impl Iterator<Item = usize> {
        self.children[node].iter().copied().filter(|&child| self.carried[child] > 0.0)
    }

    /// `node`, and the longest chain below it that moves any skin.
    pub fn chain(&self, node: usize) -> Vec<usize> {
        let next = |&node: &usize| most(self.branches(node), |child| self.distance(node, child) + self.reach[child]);
        std::iter::successors(Some(node), next).collect()
    }

    /// Those of `nodes` that are named as this part of this side.
    pub fn named(
        &self,
        nodes: impl IntoIterator<Item = usize>,
        side: Option<Side>,
        part: Part,
    ) -> impl Iterator<Item = usize> {
        nodes.into_iter().filter(move |&node| self.is(node, part) && self.labels[node].side == side)
    }

    /// Of several with one name's meaning, the one that the skin follows, with the plainest name, and highest up.
    pub fn likeliest(&self, nodes: impl IntoIterator<Item = usize>) -> Option<usize> {
        nodes
            .into_iter()
            .min_by_key(|&node| (Reverse(self.carried[node] > 0.0), self.labels[node].extras, self.depth[node]))
    }

    pub fn all(&self) -> std::ops::Range<usize> {
        0..self.at.len()
    }
}

/// The last item with the greatest measure.
pub(super) fn most<T: Copy>(items: impl IntoIterator<Item = T>, measure: impl Fn(T) -> f32) -> Option<T> {
    items.into_iter().map(|item| (measure(item), item)).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, item)| item)
}
