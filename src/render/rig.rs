//! One model's skeleton, clips and springs, as shaders/rig.glsl reads them.

use super::{
    layout::{self, NONE, Troupe, end},
    pipelines::Variant,
};
use crate::{
    gpu::{Buffer, Commands, Result},
    model::{Appearance, Bounds, Clip, ColliderShape, ConstraintKind, Model, Target, Transform},
};
use glam::{Vec3, Vec4};

/// What does not depend on the instances, and takes a look at every vertex to find.
pub struct Measures {
    pub rest_bounds: Bounds,
    joint_bounds: Vec<Bounds>,
}

impl Measures {
    pub fn of(model: &Model) -> Self {
        let mut joint_bounds = vec![Bounds::EMPTY; model.joints.len()];
        for vertex in &model.vertices {
            for (joint, _) in
                vertex.joints.into_iter().zip(vertex.weights.to_array()).filter(|(_, weight)| *weight > 0.0)
            {
                let bounds = &mut joint_bounds[usize::from(joint)];
                *bounds = bounds.union(Bounds { min: vertex.position, max: vertex.position });
            }
        }
        // A model that rests at scale 0, and grows in its clip, is measured as it was bound.
        let as_bound = || joint_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let rest_bounds =
            Some(model.rest_bounds()).filter(|bounds| bounds.size().max_element() > 0.0).unwrap_or_else(as_bound);
        Self { rest_bounds, joint_bounds }
    }

    /// The model's largest extent at rest.
    pub fn extent(&self) -> f32 {
        self.rest_bounds.size().max_element()
    }
}

pub struct Rig {
    /// With its counts filled in.
    pub troupe: Troupe,
    /// Of the pose shader, whose second phase has constraints and springs.
    pub variant: Variant,
    /// The model's node indices, by level.
    order: Vec<usize>,
    /// Nodes, levels, offsets, joints, tracks, keys, morphs, swings and colliders, in binding order.
    pub buffers: [Buffer; 9],
}

/// The 16-byte words that an instance takes in the pose buffer.
pub fn pose_words(model: &Model) -> usize {
    3 + 3 * model.joints.len() + model.morphs.len()
}

/// The nodes that swing.
pub fn swing_count(model: &Model) -> usize {
    model.springs.iter().map(|spring| spring.joints.len()).sum()
}

impl Rig {
    /// Uploads `clips` only; [`Rig::first_track`] finds each by its place there.
    pub fn new(commands: &mut Commands, model: &Model, measures: &Measures, clips: &[Option<&Clip>]) -> Result<Self> {
        let levels = model.node_levels();
        let mut order: Vec<usize> = (0..model.nodes.len()).collect();
        order.sort_by_key(|&node| levels[node]);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&node, place)| places[node] = place);
        let level_ends: Vec<u32> =
            order.chunk_by(|&a, &b| levels[a] == levels[b]).map(|level| places[level[0]] + end(level)).collect();

        let mut nodes: Vec<layout::Node> = order.iter().map(|&node| node_of(model, node, &places)).collect();
        add_constraints(model, &places, &mut nodes);
        let (swings, colliders) = springs(model, &places, &mut nodes);
        let (tracks, keys) = tracks(model, clips, &places);
        let joint_of = |(joint, bounds): (&crate::model::Joint, &Bounds)| layout::Joint {
            node_from_bind: layout::rows(joint.node_from_bind),
            bounds: if bounds.size().x >= 0.0 {
                bounds.center().extend(bounds.size().length() / 2.0)
            } else {
                Vec4::W * -1e30
            },
            node: places[joint.node],
            ..Default::default()
        };
        let joints: Vec<_> = model.joints.iter().zip(&measures.joint_bounds).map(joint_of).collect();
        Ok(Self {
            troupe: Troupe {
                rest_center: measures.rest_bounds.center(),
                node_count: end(&nodes),
                level_count: end(&level_ends),
                joint_count: end(&joints),
                morph_count: end(&model.morphs),
                ..Troupe::default()
            },
            variant: Variant {
                phase: u32::from(model.constraints.len() + swings.len() > 0),
                morphs: !model.morphs.is_empty(),
                ..Variant::default()
            },
            buffers: [
                commands.upload("the nodes", &nodes)?,
                commands.upload("the node levels", &level_ends)?,
                commands.upload("the node offsets", &vec![layout::Trs::default(); nodes.len()])?,
                commands.upload("the joints", &joints)?,
                commands.upload("the tracks", &tracks)?,
                commands.upload("the keys", &keys)?,
                commands.upload("the morphs", &vec![layout::Morph::default(); model.morphs.len()])?,
                commands.upload("the spring joints", &swings)?,
                commands.upload("the colliders", &colliders)?,
            ],
            order,
        })
    }

    pub fn first_track(&self, clip_place: usize) -> u32 {
        clip_place as u32 * (3 * self.troupe.node_count + self.troupe.morph_count)
    }

    /// Writes the bones and morphs that the user has set.
    pub fn update(&self, commands: &mut Commands, appearance: &Appearance, morphs: &[layout::Morph]) {
        let offset_of = |node| appearance.pose.get(node).copied().unwrap_or(Transform::IDENTITY).into();
        commands.update::<layout::Trs>(&self.buffers[2], &self.order.iter().map(offset_of).collect::<Vec<_>>());
        let set = |(morph, weight): (&layout::Morph, &Option<f32>)| {
            weight.map_or(*morph, |weight| layout::Morph { weight, fixed_weight: 1, ..*morph })
        };
        commands.update(&self.buffers[6], &morphs.iter().zip(&appearance.morphs).map(set).collect::<Vec<_>>());
    }
}

fn node_of(model: &Model, node: usize, places: &[u32]) -> layout::Node {
    let node = &model.nodes[node];
    layout::Node {
        rest: node.rest.into(),
        parent: node.parent.map_or(NONE, |parent| places[parent]),
        swing: NONE,
        ..Default::default()
    }
}

fn add_constraints(model: &Model, places: &[u32], nodes: &mut [layout::Node]) {
    for constraint in &model.constraints {
        let node = &mut nodes[places[constraint.node] as usize];
        (node.constraint_source, node.constraint_weight) = (places[constraint.source], constraint.weight);
        (node.constraint, node.constraint_axis) = match constraint.kind {
            ConstraintKind::Rotation => (1, Vec3::ZERO),
            ConstraintKind::Roll(axis) => (2, axis),
            ConstraintKind::Aim(axis) => (3, axis),
        };
    }
}

fn springs(model: &Model, places: &[u32], nodes: &mut [layout::Node]) -> (Vec<layout::Swing>, Vec<layout::Collider>) {
    let (mut swings, mut colliders) = (Vec::new(), Vec::new());
    for spring in &model.springs {
        for joint in &spring.joints {
            nodes[places[joint.node] as usize].swing = end(&swings);
            swings.push(layout::Swing {
                tail: joint.tail,
                hit_radius: joint.hit_radius,
                gravity: joint.gravity,
                stiffness: joint.stiffness,
                drag: joint.drag,
                center: spring.center.map_or(NONE, |center| places[center]),
                first_collider: end(&colliders),
                collider_count: end(&spring.colliders),
            });
        }
        colliders.extend(spring.colliders.iter().map(|&index| {
            let (from, to, radius, shape) = match model.colliders[index].shape {
                ColliderShape::Capsule { from, to, radius, inside } => (from, to, radius, u32::from(inside)),
                ColliderShape::Plane { point, normal } => (point, normal, 0.0, 2),
            };
            layout::Collider {
                from,
                to,
                radius,
                shape,
                node: places[model.colliders[index].node],
                ..Default::default()
            }
        }));
    }
    (swings, colliders)
}

/// For each clip, a track for everything that could move; those that the clip leaves alone have no keys.
fn tracks(model: &Model, clips: &[Option<&Clip>], places: &[u32]) -> (Vec<layout::Track>, Vec<f32>) {
    let per_clip = 3 * model.nodes.len() + model.morphs.len();
    let (mut tracks, mut keys) = (vec![layout::Track::default(); clips.len() * per_clip], Vec::new());
    for (clip, tracks) in clips.iter().zip(tracks.chunks_mut(per_clip)) {
        for track in clip.iter().flat_map(|clip| &clip.tracks) {
            let slot = match track.target {
                Target::Translation(node) => 3 * places[node] as usize,
                Target::Rotation(node) => 3 * places[node] as usize + 1,
                Target::Scale(node) => 3 * places[node] as usize + 2,
                Target::Morph(morph) => 3 * model.nodes.len() + morph,
            };
            let (first_time, key_count) = (end(&keys), end(&track.times));
            tracks[slot] = layout::Track {
                first_time,
                first_value: first_time + key_count,
                key_count,
                interpolation: track.interpolation as u32,
            };
            keys.extend(track.times.iter().chain(&track.values));
        }
    }
    (tracks, keys)
}
