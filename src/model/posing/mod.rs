//! Posing by hand. Edits are made in the model's space, so no bone's own axes matter.

mod frame;
mod hands;
mod limbs;
mod mirror;
mod twins;

use super::{Controls, Model, Pose, Transform, rotation_of};
use glam::{Affine3A, Quat, Vec3};

/// Edits the pose in a model's [`Controls`]. The pose holds only what was set by hand: bones that depend on others are
/// left to [`Model::appearance`], and so go on following.
#[derive(Clone)]
pub struct Poser<'a> {
    model: &'a Model,
    controls: Controls,
    pose: Pose,
    /// Where each node is in the model, with all that follows from the pose.
    matrices: Vec<Affine3A>,
}

impl<'a> Poser<'a> {
    /// Starts from the pose in `controls`, or else from the one in the model's file.
    pub fn new(model: &'a Model, controls: &Controls) -> Self {
        let mut pose = controls.pose.as_ref().or(model.pose.as_ref()).cloned().unwrap_or_default();
        pose.retain(|&node, _| node < model.nodes.len());
        let mut poser = Self { model, controls: controls.clone(), pose, matrices: Vec::new() };
        poser.settle();
        poser
    }

    /// The controls, with the edited pose.
    pub fn controls(&self) -> Controls {
        Controls { pose: Some(self.pose.clone()), ..self.controls.clone() }
    }

    /// Each node's place in the model, without constraints or springs.
    pub fn matrices(&self) -> &[Affine3A] {
        &self.matrices
    }

    /// A node's offset from rest.
    pub fn offset(&self, node: usize) -> Transform {
        self.pose.get(&node).copied().unwrap_or_default()
    }

    /// Sets a node's offset from rest, unless its numbers are not finite.
    pub fn set_offset(&mut self, node: usize, offset: Transform) {
        self.release(&[node]);
        self.put(node, offset);
        self.settle();
    }

    /// Turns a node about its joint and shifts it, both in the model's axes, and scales it in its own.
    pub fn change(&mut self, node: usize, change: Transform) {
        self.release(&[node]);
        let offset = self.carried(node, change.rotation, change.translation);
        self.put(node, Transform { scale: offset.scale * change.scale, ..offset });
        self.settle();
    }

    fn put(&mut self, node: usize, offset: Transform) {
        if offset == Transform::IDENTITY {
            self.pose.remove(&node);
        } else if offset.is_sound() {
            self.pose.insert(node, offset);
        }
    }

    /// The pose with all that follows from it.
    fn settled(&self) -> Pose {
        self.model.appearance(&self.controls()).pose
    }

    fn settle(&mut self) {
        self.matrices = self.model.node_matrices(None, 0.0, &self.settled());
    }

    /// Where an MMD model's IK bones hold any of `nodes`, hands the limbs over to their own bones, as they stand.
    fn release(&mut self, nodes: &[usize]) {
        let mut chains = self.model.steered_chains();
        chains.retain(|(_, handles)| handles.iter().any(|node| self.pose.contains_key(node)));
        if chains.iter().any(|(links, _)| links.iter().any(|link| nodes.contains(link))) {
            let shown = self.settled();
            chains.iter().flat_map(|(_, handles)| handles).for_each(|node| _ = self.pose.remove(node));
            self.match_up(&shown, &Vec::from_iter(chains.into_iter().flat_map(|(links, _)| links)));
        }
    }

    /// Gives `nodes` the offsets that come to those in `shown` once what follows from other bones has been added.
    fn match_up(&mut self, shown: &Pose, nodes: &[usize]) {
        /// Each round settles one more link of the bones that follow followers.
        const ROUNDS: usize = 8;
        for _ in 0..ROUNDS {
            let (before, settled) = (self.pose.clone(), self.settled());
            for &node in nodes {
                let [wanted, now] = [shown, &settled].map(|pose| pose.get(&node).copied().unwrap_or_default());
                let own = self.offset(node);
                let offset = Transform {
                    translation: own.translation + wanted.translation - now.translation,
                    rotation: (wanted.rotation * now.rotation.inverse() * own.rotation).normalize(),
                    scale: wanted.scale,
                };
                self.put(node, self.tidied(node, offset));
            }
            if self.pose == before || self.model.linkage.is_none() {
                break;
            }
        }
        self.settle();
    }

    /// An offset without what is only rounding, so that bones at rest stay out of the pose.
    fn tidied(&self, node: usize, mut offset: Transform) -> Transform {
        if offset.rotation.xyz().length() < 2e-5 {
            offset.rotation = Quat::IDENTITY;
        }
        if offset.translation.length() < 1e-6 + 1e-5 * self.model.nodes[node].rest.translation.length() {
            offset.translation = Vec3::ZERO;
        }
        if offset.scale.abs_diff_eq(Vec3::ONE, 1e-5) {
            offset.scale = Vec3::ONE;
        }
        offset
    }

    /// A node's offset after a turn about its joint and a shift, both in the model's axes.
    fn carried(&self, node: usize, turn: Quat, shift: Vec3) -> Transform {
        let (mut offset, rest) = (self.offset(node), self.model.nodes[node].rest);
        let parent = self.model.nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| self.matrices[parent]);
        if turn != Quat::IDENTITY {
            let axes = rotation_of(&parent) * rest.rotation;
            offset.rotation = (axes.inverse() * turn * axes * offset.rotation).normalize();
        }
        if shift != Vec3::ZERO {
            offset.translation += parent.inverse().transform_vector3(shift);
        }
        offset
    }

    fn at(&self, node: usize) -> Vec3 {
        self.matrices[node].translation.into()
    }

    fn rotation(&self, node: usize) -> Quat {
        rotation_of(&self.matrices[node])
    }

    /// The same model with nothing set on it.
    fn at_rest(&self) -> Self {
        Self::new(self.model, &Controls { pose: Some(Pose::new()), ..Controls::default() })
    }
}
