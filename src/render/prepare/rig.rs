//! One model's nodes, joints and springs, as the pose and springs shaders read them.

use super::skeleton::Skeleton;
use crate::{
    model::{ColliderShape, ConstraintKind, Model},
    render::abi::{self, Constraint, NONE, Shape, end},
};
use glam::Vec3;

pub struct Rigging {
    pub rig: abi::Rig,
    pub nodes: Vec<abi::Node>,
    pub joints: Vec<abi::Joint>,
    pub swings: Vec<abi::Swing>,
    pub colliders: Vec<abi::Collider>,
}

/// The 16-byte words that an instance takes in the pose buffer.
pub fn pose_words(model: &Model) -> u32 {
    abi::POSE_JOINTS + 3 * end(&model.joints) + end(&model.morphs)
}

/// How many nodes swing.
pub fn swing_count(model: &Model) -> u32 {
    model.springs.iter().map(|spring| end(&spring.joints)).sum()
}

impl Rigging {
    /// `joint_levels` say how many levels of detail use each joint.
    pub fn of(skeleton: &Skeleton, joint_levels: &[u32]) -> Self {
        let Skeleton { model, places, .. } = skeleton;
        let levels = node_levels(model, joint_levels);
        let node_of = |&index: &usize| abi::Node {
            rest_rotation: model.nodes[index].rest.rotation.into(),
            parent: model.nodes[index].parent.map_or(NONE, |parent| places[parent]),
            level_count: levels[index],
            swing: NONE,
            ..Default::default()
        };
        let mut nodes: Vec<_> = skeleton.order.iter().map(node_of).collect();
        for constraint in &model.constraints {
            let (kind, axis) = match constraint.kind {
                ConstraintKind::Rotation => (Constraint::CopyRotation, Vec3::ZERO),
                ConstraintKind::Roll(axis) => (Constraint::CopyRoll, axis),
                ConstraintKind::Aim(axis) => (Constraint::Aim, axis),
            };
            let node = &mut nodes[places[constraint.node] as usize];
            (node.constraint, node.constraint_axis) = (kind as u32, axis);
            (node.constraint_source, node.constraint_weight) = (places[constraint.source], constraint.weight);
        }

        let (mut swings, mut colliders) = (Vec::new(), Vec::new());
        for spring in &model.springs {
            for joint in &spring.joints {
                nodes[places[joint.node] as usize].swing = end(&swings);
                swings.push(abi::Swing {
                    tail: joint.tail,
                    hit_radius: joint.hit_radius,
                    gravity: joint.gravity,
                    stiffness: joint.stiffness,
                    drag: joint.drag,
                    center: spring.center.map_or(NONE, |center| places[center]),
                    first_collider: end(&colliders),
                    collider_count: end(&spring.colliders),
                    ..joint.limit.map_or_else(Default::default, |limit| abi::Swing {
                        axis: limit.axis,
                        half_width: limit.half_width,
                        least: limit.min,
                        most: limit.max,
                        ..Default::default()
                    })
                });
            }
            colliders.extend(spring.colliders.iter().map(|&index| {
                let (from, to, radius, shape) = match model.colliders[index].shape {
                    ColliderShape::Capsule { from, to, radius, inside: false } => {
                        (from, to, radius, Shape::OutsideCapsule)
                    }
                    ColliderShape::Capsule { from, to, radius, inside: true } => {
                        (from, to, radius, Shape::InsideCapsule)
                    }
                    ColliderShape::Plane { point, normal } => (point, normal, 0.0, Shape::Plane),
                };
                abi::Collider {
                    from,
                    to,
                    radius,
                    shape: shape as u32,
                    node: places[model.colliders[index].node],
                    ..Default::default()
                }
            }));
        }

        let joint_of = |(joint, &level_count): (&crate::model::Joint, &u32)| abi::Joint {
            node_from_bind: abi::rows(joint.node_from_bind),
            node: places[joint.node],
            level_count,
            ..Default::default()
        };
        let rig = abi::Rig {
            rest_center: skeleton.rest_bounds.center(),
            extent: skeleton.extent(),
            pose_words: pose_words(model),
            node_count: end(&nodes),
            depth_count: end(&skeleton.depth_ends),
            joint_count: end(&model.joints),
            morph_count: end(&model.morphs),
            swing_count: end(&swings),
            ..Default::default()
        };
        Self { rig, nodes, joints: model.joints.iter().zip(joint_levels).map(joint_of).collect(), swings, colliders }
    }
}

/// For each node, how many levels of detail need it posed. The springs step at level 0.
fn node_levels(model: &Model, joint_levels: &[u32]) -> Vec<u32> {
    let mut levels = vec![u32::from(!model.springs.is_empty()); model.nodes.len()];
    for (joint, &count) in model.joints.iter().zip(joint_levels) {
        levels[joint.node] = levels[joint.node].max(count);
    }
    let mut sources = vec![None; model.nodes.len()];
    model.constraints.iter().for_each(|constraint| sources[constraint.node] = Some(constraint.source));
    let mut raised = Vec::from_iter(0..levels.len());
    while let Some(node) = raised.pop() {
        for needed in model.nodes[node].parent.into_iter().chain(sources[node]) {
            if levels[needed] < levels[node] {
                levels[needed] = levels[node];
                raised.push(needed);
            }
        }
    }
    levels
}
