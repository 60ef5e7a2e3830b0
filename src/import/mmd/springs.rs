//! Rigid bodies as springs and colliders. This is not MMD's physics, which no crowd could afford.

use super::{
    bodies::{self, Capsule, Pendulum},
    file::{Body, File, Shape},
};
use crate::model::{
    Append, Bone, Collider, ColliderShape, Constraint, ConstraintKind, Linkage, Model, Rule, Side, Spring, SpringJoint,
    SwingLimit, limits,
};
use glam::{Vec2, Vec3};
use std::{collections::BTreeMap, f32::consts::PI};

/// MMD's, as the speed that it adds in one step of the springs.
const GRAVITY: f32 = 7.84 / 60.0;
/// In radians, how far a leg may lift a skirt whatever its limits, which in MMD give way.
const KICK: f32 = 2.4;
/// How far a panel may sway along its edge. Its neighbours would hold it.
const SWAY: f32 = 0.15;

pub(super) fn read(file: &File, model: &mut Model) {
    let mut homes = vec![Vec3::ZERO; model.nodes.len()];
    model.joints.iter().zip(&file.bones).for_each(|(joint, bone)| homes[joint.node] = bone.position);
    let pendulums = bodies::pendulums(file, model, &homes);

    let swings = model.hanging(pendulums.keys().copied());
    let (thighs, originals) = (Side::BOTH.map(|side| model.node_of(Bone::UpperLeg(side))), model.originals());
    let is_leg = model.hanging((0..homes.len()).filter(|&node| thighs.contains(&Some(originals[node]))));
    let pelvis = thighs.iter().flatten().map(|&thigh| homes[thigh] / 2.0).sum::<Vec3>();
    let is_pelvis = model.carrying(thighs.into_iter().flatten());
    let steady = file.bodies.iter().filter(|body| !body.is_simulated && !pendulums.is_empty());
    let steady = steady.filter_map(|body| Some((body, bodies::node_of(body, model).filter(|&node| !swings[node])?)));
    let obstacles = steady.flat_map(|(body, node)| bodies::capsules(body).map(move |capsule| (body, node, capsule)));
    let obstacles = Vec::from_iter(obstacles.take(limits::COLLIDERS.max));

    let mut springs: BTreeMap<Vec<usize>, Vec<SpringJoint>> = BTreeMap::new();
    for (&node, pendulum @ &Pendulum { body, joint, tail, .. }) in &pendulums {
        let (mut limit, end) = (limit(pendulum), homes[node] + tail);
        let meets = |a: &Body, b: &Body| a.mask >> (b.group & 15) & 1 == 1;
        // What it starts deep inside of would only throw it out of its place.
        let is_met = |&index: &usize| {
            let (other, _, capsule) = obstacles[index];
            meets(body, other) && meets(other, body) && capsule.distance(end) > -0.3 * capsule.1
        };
        let mut colliders = Vec::from_iter((0..obstacles.len()).filter(is_met));
        if limit.half_width > 0.0 && !is_leg[node] && colliders.iter().any(|&index| is_leg[obstacles[index].1]) {
            if limit.axis.cross(tail).dot((end - pelvis).with_y(0.0)) < 0.0 {
                (limit.axis, limit.min, limit.max) = (-limit.axis, -limit.max, -limit.min);
            }
            // Hands are outside a skirt.
            colliders.retain(|&index| is_leg[obstacles[index].1] || is_pelvis[obstacles[index].1]);
            limit.max.x = KICK;
            (limit.min.y, limit.max.y) = (limit.min.y.max(-SWAY), limit.max.y.min(SWAY));
        } else {
            limit.half_width = 0.0;
        }
        let thickness = match body.shape {
            Shape::Capsule { radius, .. } => radius,
            Shape::Box { half_size } => half_size.min_element(),
        };
        // Nothing is to touch it while it hangs as it was modelled.
        let edge = [-1.0, -0.5, 0.0, 0.5, 1.0].map(|share| end + limit.axis * limit.half_width * share);
        let gaps = colliders.iter().flat_map(|&index| edge.map(|point| obstacles[index].2.distance(point)));
        let pull = joint.springs.x.midpoint(joint.springs.z).clamp(0.0, 1e6);
        let spring_joint = SpringJoint {
            node,
            tail,
            hit_radius: gaps.fold(thickness, f32::min).max(0.0),
            // With no pull at all, hair would lose the shape that it was modelled in.
            stiffness: 0.25 + 0.75 * pull / (pull + 100.0),
            gravity: Vec3::NEG_Y * GRAVITY,
            drag: 0.12 + (1.0 - (1.0 - body.damping).max(1e-6).powf(1.0 / 60.0)).max(0.0),
            limit: Some(limit),
        };
        springs.entry(colliders).or_default().push(spring_joint);
    }
    let collider = |&(_, node, Capsule(ends, radius)): &(_, usize, _)| {
        let [from, to] = ends.map(|end| end - homes[node]);
        Collider { node, shape: ColliderShape::Capsule { from, to, radius, inside: false } }
    };
    model.colliders = obstacles.iter().map(collider).collect();
    model.springs = springs.into_iter().map(|(colliders, joints)| Spring { joints, colliders, center: None }).collect();
}

/// Append bones are solved into clips, which know nothing of swings. One that turns with a swinging bone gets a constraint.
pub(super) fn add_followers(model: &mut Model, linkage: &Linkage) {
    let mut swings = model.among(model.spring_nodes());
    for rule in &linkage.rules {
        let &Rule::Append(Append { node, source, ratio, turns: true, in_model: false, .. }) = rule else { continue };
        if swings[source] && !swings[node] && ratio != 0.0 && model.constraints.len() < limits::CONSTRAINTS.max {
            swings[node] = true;
            model.constraints.push(Constraint {
                node,
                source,
                kind: ConstraintKind::Rotation,
                weight: ratio.clamp(-1.0, 1.0),
            });
        }
    }
    let mut circular = model.circular_constraints().into_iter();
    model.constraints.retain(|_| circular.next() == Some(false));
}

/// The joint's ranges, about the way across a panel and about the way through it. Twist is lost.
fn limit(&Pendulum { body, joint, is_first, tail, neighbour }: &Pendulum) -> SwingLimit {
    let along = tail.normalize();
    let flat = |way: Vec3| way.reject_from_normalized(along);
    let widest = |ways: [Vec3; 3]| ways.map(flat).into_iter().max_by(|a, b| a.length().total_cmp(&b.length()));
    let of_box = match body.shape {
        Shape::Box { half_size } => widest(Vec3::AXES.map(|axis| body.rotation * (axis * half_size))),
        Shape::Capsule { .. } => None,
    };
    let across = of_box.or(neighbour.map(|way| flat(way) / 2.0)).unwrap_or_default();
    let axes = Vec3::AXES.map(|axis| joint.rotation * axis);
    let axis = across.try_normalize().or(widest(axes).map(Vec3::normalize)).unwrap_or_default();
    let range = |about: Vec3| {
        let cosines = Vec3::from(axes.map(|axis| axis.dot(about)));
        let nearest = cosines.abs().max_position();
        let [min, max] = joint.angles.map(|angles| angles[nearest]);
        let [min, max] = if min > max { [-PI, PI] } else { [min.min(0.0), max.max(0.0)] };
        if (cosines[nearest] > 0.0) == is_first { [min, max] } else { [-max, -min] }
    };
    let [first, second] = [axis, along.cross(axis)].map(range);
    let [min, max] = [0, 1].map(|end| Vec2::new(first[end], second[end]));
    SwingLimit { axis, min, max, half_width: across.length() }
}
