//! Mirroring a pose. What is mirrored is the figure as it is seen, so its rest pose need not be alike on both sides.

use super::{Poser, limbs::alignment, twins::Twins};
use crate::model::{Bone, Finger, Pose, Side, Transform, aim, rotation_of};
use glam::{Affine3A, Mat3, Quat, Vec3};

/// A turn as it looks in a mirror that faces the unit direction `normal`.
fn reflected(turn: Quat, normal: Vec3) -> Quat {
    Quat::from_vec4((-turn.xyz().reflect(normal)).extend(turn.w))
}

impl Poser<'_> {
    /// Swaps left and right. A bone that has no counterpart keeps its offset.
    pub fn mirror(&mut self) {
        self.pose = self.mirrored().0;
        self.settle();
    }

    /// Makes the other side the mirror image of `side`, and leaves the middle as it is.
    pub fn copy_side(&mut self, side: Side) {
        // A leg that an MMD model's IK bone holds would stay with that bone, wherever the hips are.
        self.release(&Vec::from_iter(0..self.matrices.len()));
        let (mirrored, twins) = self.mirrored();
        let is_copy = |node: &usize| twins.sides[*node].is_some_and(|own| own != side);
        self.pose.retain(|node, _| !is_copy(node));
        self.pose.extend(mirrored.into_iter().filter(|(node, _)| is_copy(node)));
        self.settle();
    }

    fn mirrored(&self) -> (Pose, Twins) {
        let (model, rest) = (self.model, self.at_rest());
        let mut bound = vec![None; model.nodes.len()];
        // A rigid mesh's joint says nothing of where its node was.
        for joint in model.joints.iter().rev().filter(|joint| joint.node_from_bind != Affine3A::IDENTITY) {
            bound[joint.node] = Some(joint.node_from_bind.inverse()).filter(|matrix| matrix.is_finite());
        }
        let twins = Twins::find(model, &rest.matrices, &bound);
        let (plane, evenings) = (twins.at_rest, rest.evenings(&twins, &bound));

        // Scale would shear the axes, and what follows from the pose follows from its mirror image too.
        let unscaled = self.pose.iter().map(|(&node, &offset)| (node, Transform { scale: Vec3::ONE, ..offset }));
        let source = model.node_matrices(None, 0.0, &unscaled.collect());
        let (loose, mut image) = (self.loose_nodes(), rest.clone());
        for (node, own) in model.nodes.iter().enumerate() {
            let parent = own.parent.map_or(Affine3A::IDENTITY, |parent| image.matrices[parent]);
            image.matrices[node] = parent * own.rest.matrix();
            let twin = twins.of[node].unwrap_or(node);
            let mut offset = self.offset(twin);
            if twins.of[node].is_some() {
                let turn = rotation_of(&source[twin]) * rest.rotation(twin).inverse();
                let rotation = reflected(turn, plane.left) * evenings[node] * rest.rotation(node);
                let above = model.nodes[twin].parent.map_or(Affine3A::IDENTITY, |parent| source[parent]);
                let shift = match loose.contains(&node) {
                    true => plane.reflect(source[twin].translation.into()) - image.at(node),
                    false => above.transform_vector3(offset.translation).reflect(plane.left),
                };
                let along = |axis: Vec3| rotation_of(&source[twin]).inverse() * (rotation * axis).reflect(plane.left);
                let scale = Vec3::AXES.map(|axis| along(axis).powf(2.0).dot(offset.scale)).into();
                let carried = image.carried(node, rotation * image.rotation(node).inverse(), shift);
                offset = self.tidied(node, Transform { scale, ..carried });
            }
            // An MMD model's IK bone counts by being in the pose, even at rest.
            if offset.is_sound() && offset != Transform::IDENTITY || self.pose.get(&twin) == Some(&offset) {
                image.pose.insert(node, offset);
            }
            image.matrices[node] = parent * own.rest.offset_by(Transform { scale: Vec3::ONE, ..offset }).matrix();
        }
        (image.pose, twins)
    }

    /// The hips, and the humanoid's other bones that hang from none of its own, such as a foot that hangs from the root.
    fn loose_nodes(&self) -> Vec<usize> {
        let bones = self.model.humanoid.iter().flat_map(|humanoid| &humanoid.bones);
        let is_loose = |&(bone, &node): &(&Bone, &usize)| {
            let above = bone.ancestors().find_map(|bone| self.model.node_of(bone));
            above.is_none()
                || matches!(bone, Bone::Hand(_) | Bone::Foot(_))
                    && self.model.lineage(node).all(|node| Some(node) != above)
        };
        bones.filter(is_loose).map(|(_, &node)| node).collect()
    }

    /// For each node of a model at rest, the turn that makes it the mirror image of its twin.
    fn evenings(&self, twins: &Twins, bound: &[Option<Affine3A>]) -> Vec<Quat> {
        /// The sine of half the least turn that is more than a modeller's slip.
        const LEAST: f32 = 0.01;
        let (left, limbs) = (twins.at_rest.left, self.limbs());
        let mut turns = vec![Quat::IDENTITY; self.matrices.len()];
        let mirror = |normal: Vec3| Mat3::from_cols_array_2d(&Vec3::AXES.map(|axis| axis.reflect(normal).into()));
        // The pose that the skin was modelled in tells it exactly, if that is alike on both sides.
        let by_skin = |node: usize, twin: usize| {
            let plane = twins.as_bound?;
            let from_bound =
                |node: usize| Some(Mat3::from_quat(self.rotation(node) * rotation_of(&bound[node]?).inverse()));
            let turn = mirror(left) * from_bound(twin)? * mirror(plane.left) * from_bound(node)?.transpose();
            Some(Quat::from_mat3(&turn).normalize())
                .map(|turn| if turn.xyz().length() < LEAST { Quat::IDENTITY } else { turn })
        };
        // Or else the ways in which the bones point and bend.
        let by_hinge = |node: usize, twin: usize| {
            let axes = |node: usize| {
                let limb = limbs.iter().find(|limb| limb.nodes[..2].contains(&node))?;
                let along = self.directions(limb.nodes)?[usize::from(node == limb.nodes[1])];
                Some([along, self.rotation(limb.nodes[0]) * limb.axis])
            };
            let [along, axis] = axes(twin)?;
            Some(alignment(axes(node)?, [along.reflect(left), -axis.reflect(left)]))
        };
        for (node, own) in self.model.nodes.iter().enumerate() {
            let inherited = own.parent.map_or(Quat::IDENTITY, |parent| turns[parent]);
            let by_direction = |twin: usize| {
                let next = self.next_bone(node)?;
                let direction = |from: usize, to: usize| (self.at(to) - self.at(from)).try_normalize();
                Some(aim(inherited, direction(node, next), direction(twin, twins.of[next]?)?.reflect(left)))
            };
            let by_bones =
                |twin| by_hinge(node, twin).or_else(|| by_direction(twin)).filter(|_| !twins.at_rest.is_true());
            let turn = |twin| by_skin(node, twin).or_else(|| by_bones(twin));
            turns[node] = twins.of[node].and_then(turn).unwrap_or(inherited);
        }
        turns
    }

    /// The node that one of the humanoid's bones points at.
    fn next_bone(&self, node: usize) -> Option<usize> {
        let bones = &self.model.humanoid.as_ref()?.bones;
        let (&own, _) = bones.iter().find(|(_, other)| **other == node)?;
        let parent = |bone: Bone| bone.ancestors().find(|above| bones.contains_key(above));
        let leads = |bone: Bone| !matches!(bone, Bone::Jaw | Bone::Eye(_) | Bone::Finger(_, Finger::Thumb, 0));
        bones.iter().find(|&(&bone, _)| leads(bone) && parent(bone) == Some(own)).map(|(_, &node)| node)
    }
}
