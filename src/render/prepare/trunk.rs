//! A skeleton without its fingers, face, hair and other small ends, which is far quicker to pose through a long clip.
//! Each end is a ball around its root, and so holds however it turns.

use super::{leverage::Leverage, skeleton::Skeleton};
use crate::model::{Bounds, Clip, Model, Target};
use glam::Vec3;

/// The radius of the largest end that does not swing, in sizes of the figure.
const SMALL: f32 = 0.12;

pub struct Trunk {
    pub rig: Model,
    pub clip: Clip,
    pub loads: Vec<Load>,
}

/// Some of what a node carries, which is within `margin` in the model of `bounds` in the node.
pub struct Load {
    pub node: usize,
    pub bounds: Bounds,
    pub margin: f32,
}

impl Trunk {
    /// `clip` has no cubic track, so its values stay among its keys. Nodes that are free may turn any way.
    pub fn of(skeleton: &Skeleton, clip: &Clip, is_free: &[bool]) -> Self {
        let model = &*skeleton.model;
        let mut weights = Vec::from_iter(model.morphs.iter().map(|morph| morph.weight.abs()));
        let mut roots = Vec::from_iter(model.nodes.iter().map(|node| Bounds::from_iter([node.rest.translation])));
        for track in &clip.tracks {
            match track.target {
                Target::Morph(morph) => weights[morph] = track.values.iter().fold(0.0, |most, key| key.abs().max(most)),
                Target::Translation(node) => roots[node] = track.values.chunks(3).map(Vec3::from_slice).collect(),
                Target::Rotation(_) | Target::Scale(_) => {}
            }
        }
        let morph_reach: f32 = weights.iter().zip(&skeleton.morph_reaches).map(|(weight, reach)| weight * reach).sum();
        let morphed = |(bounds, &morphs): (&Bounds, &bool)| match morphs {
            true => bounds.grown(Vec3::splat(morph_reach)),
            false => *bounds,
        };
        let joint_bounds = Vec::from_iter(skeleton.joint_bounds.iter().zip(&skeleton.joint_morphs).map(morphed));
        let radii = Leverage::of(model, &joint_bounds, clip).radii;
        let skinned = model.joints.iter().zip(joint_bounds).filter(|(_, bounds)| bounds.size().x >= 0.0);
        let has_skin = model.carrying(skinned.clone().map(|(joint, _)| joint.node));

        // By node, the box around its own skin; and that around the roots of its ends, with their greatest radius.
        let mut loads = vec![[(Bounds::EMPTY, 0.0_f32); 2]; model.nodes.len()];
        let mut is_end = Vec::with_capacity(model.nodes.len());
        for (index, node) in model.nodes.iter().enumerate() {
            let is_loose = is_free[index] || radii[index] <= SMALL * skeleton.extent();
            is_end.push(is_loose || node.parent.is_some_and(|parent| is_end[parent]));
            match node.parent {
                _ if !is_loose || !has_skin[index] => {}
                Some(parent) if is_end[parent] => {}
                Some(parent) => {
                    let (bounds, radius) = &mut loads[parent][1];
                    (*bounds, *radius) = (bounds.union(roots[index]), radius.max(radii[index]));
                }
                None => loads[index][1] = (Bounds::from_iter([Vec3::ZERO]), radii[index]),
            }
        }
        for (joint, bounds) in skinned.filter(|(joint, _)| !is_end[joint.node]) {
            let (own, _) = &mut loads[joint.node][0];
            *own = own.union(bounds.transformed(joint.node_from_bind));
        }
        let by_node = (0..).zip(loads).flat_map(|(node, loads)| loads.map(|load| (node, load)));
        let (nodes, loads): (Vec<_>, Vec<_>) = by_node.filter(|(_, (bounds, _))| bounds.size().x >= 0.0).unzip();
        let (rig, clip, nodes) = model.pruned(&nodes, clip);
        let loads = nodes.into_iter().zip(loads).map(|(node, (bounds, margin))| Load { node, bounds, margin });
        Self { rig, clip, loads: loads.collect() }
    }
}
