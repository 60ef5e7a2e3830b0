//! How far a pose or a morph can take a model out of its clip's box.

use crate::model::{Appearance, Bounds, Clip, Interpolation, Model, Target};
use glam::{Affine3A, Vec3};

/// The reach of what cannot be bounded. Such an instance is culled only by its meshlets.
pub const UNBOUNDED: f32 = 1e9;

/// Bounds on a skeleton that hold however its nodes turn.
pub struct Leverage {
    /// For each node, how much longer anything is in the model than in the node's own space.
    stretches: Vec<f32>,
    /// For each node, how far from it anything that it carries can be.
    pub radii: Vec<f32>,
}

/// No vector is made more than this many times as long.
fn stretch_of(matrix: &Affine3A) -> f32 {
    ((matrix.matrix3.transpose() * matrix.matrix3).abs() * Vec3::ONE).max_element().sqrt()
}

impl Leverage {
    /// Through the whole of `clip`. `joint_bounds` are in bind space.
    pub fn of(model: &Model, joint_bounds: &[Bounds], clip: &Clip) -> Self {
        let mut lengths: Vec<_> = model.nodes.iter().map(|node| node.rest.translation.length()).collect();
        let mut stretches: Vec<_> = model.nodes.iter().map(|node| node.rest.scale.abs().max_element()).collect();
        for track in &clip.tracks {
            // A curve can overshoot its keys.
            let margin = if track.interpolation == Interpolation::Cubic { 2.0 } else { 1.0 };
            let most = |size: fn(Vec3) -> f32| {
                margin * track.values.chunks(3).map(Vec3::from_slice).map(size).fold(0.0, f32::max)
            };
            match track.target {
                Target::Translation(node) => lengths[node] = most(Vec3::length),
                Target::Scale(node) => stretches[node] = most(|scale| scale.abs().max_element()),
                Target::Rotation(_) | Target::Morph(_) => {}
            }
        }
        for (index, node) in model.nodes.iter().enumerate() {
            stretches[index] *= node.parent.map_or(1.0, |parent| stretches[parent]);
        }
        let mut radii = vec![0.0_f32; model.nodes.len()];
        for (joint, bounds) in model.joints.iter().zip(joint_bounds).filter(|(_, bounds)| bounds.size().x >= 0.0) {
            let corners = bounds.corners().map(|corner| joint.node_from_bind.transform_point3(corner).length());
            radii[joint.node] =
                corners.into_iter().fold(radii[joint.node], |most, length| most.max(stretches[joint.node] * length));
        }
        for (index, parent) in
            model.nodes.iter().enumerate().rev().filter_map(|(index, node)| Some((index, node.parent?)))
        {
            radii[parent] = radii[parent].max(stretches[parent] * lengths[index] + radii[index]);
        }
        Self { stretches, radii }
    }

    /// How many times `rest` it is, at most.
    pub fn over(&self, rest: &Self) -> f32 {
        let pairs = self.stretches.iter().zip(&rest.stretches).chain(self.radii.iter().zip(&rest.radii));
        pairs.filter(|(own, rest)| own > rest).map(|(own, rest)| own / rest).fold(1.0, f32::max).min(UNBOUNDED)
    }

    /// How far `appearance` can move a vertex, where the morphs that it sets move one by `morph_reach` in bind space.
    pub fn reach(&self, model: &Model, appearance: &Appearance, morph_reach: f32) -> f32 {
        if appearance.pose.is_empty() && morph_reach == 0.0 {
            return 0.0;
        }
        // Down each chain of nodes the moves add up, and each grows with the scales that come before it.
        let mut chains: Vec<(f32, f32)> = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let (moved, grown) = node.parent.map_or((0.0, 1.0), |parent| chains[parent]);
            let offset = appearance.pose.get(&index).copied().unwrap_or_default();
            let turned = 2.0 * offset.rotation.xyz().length() + (offset.scale - 1.0).abs().max_element();
            let shifted = offset.translation.length() * node.parent.map_or(1.0, |parent| self.stretches[parent]);
            chains.push((
                moved + grown * (turned * self.radii[index] + shifted),
                grown * offset.scale.abs().max_element().max(1.0),
            ));
        }
        // A node that rests at no size is given one, so that a clip that grows it has something to multiply.
        let morphed =
            |node: usize, bind| chains[node].1 * self.stretches[node].max(1e-6) * stretch_of(bind) * morph_reach;
        model
            .joints
            .iter()
            .map(|joint| chains[joint.node].0 + morphed(joint.node, &joint.node_from_bind))
            .fold(0.0, f32::max)
            .min(UNBOUNDED)
    }
}
