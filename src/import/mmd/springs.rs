//! Rigid bodies as springs and colliders. This is not MMD's physics, which no crowd could afford.

use super::file::{Body, File, Joint, Shape};
use crate::model::{Collider, ColliderShape, Model, Spring, SpringJoint, limits};
use glam::Vec3;
use std::collections::BTreeMap;

/// MMD's, as the speed that it adds in one step of the springs.
const GRAVITY: f32 = 7.84 / 60.0;
/// In metres, the shortest bone that swings.
const SHORTEST: f32 = 0.004;

/// A segment in the model, and the radius around it.
#[derive(Clone, Copy)]
struct Capsule([Vec3; 2], f32);

impl Capsule {
    fn distance(self, point: Vec3) -> f32 {
        let Self([from, to], radius) = self;
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
        point.distance(from.lerp(to, share.clamp(0.0, 1.0))) - radius
    }
}

pub(super) fn read(file: &File, model: &mut Model) {
    let node_of = |body: &Body| Some(model.joints.get(body.bone?)?.node);
    let mut homes = vec![Vec3::ZERO; model.nodes.len()];
    model.joints.iter().zip(&file.bones).for_each(|(joint, bone)| homes[joint.node] = bone.position);

    let links = links(file, model);
    let mut children = vec![Vec::new(); model.nodes.len()];
    model.nodes.iter().enumerate().for_each(|(node, own)| own.parent.iter().for_each(|&up| children[up].push(node)));
    let tail = |node: usize, body: &Body| {
        let to_children = |swinging: bool| {
            let children = children[node].iter().filter(|child| !swinging || links.contains_key(child));
            Vec::from_iter(children.map(|&child| homes[child] - homes[node]))
        };
        // A body mostly lies along the middle of its bone.
        let mut tails =
            to_children(true).into_iter().chain([2.0 * (body.position - homes[node])]).chain(to_children(false));
        tails.find(|tail| tail.length() > SHORTEST)
    };
    let links = links.iter().filter_map(|(&node, &(body, joint))| Some((node, body, joint, tail(node, body)?)));
    let links = Vec::from_iter(links.take(limits::SPRING_JOINTS.max));

    let mut swings = vec![false; model.nodes.len()];
    links.iter().for_each(|link| swings[link.0] = true);
    let steady = file.bodies.iter().filter(|body| !body.is_simulated);
    let steady = steady.filter_map(|body| Some((body, node_of(body)?)));
    let steady = steady.filter(|&(_, node)| !model.lineage(node).any(|above| swings[above]));
    let obstacles = steady.flat_map(|(body, node)| capsules(body).map(move |capsule| (body, node, capsule)));
    let obstacles = Vec::from_iter(obstacles.take(limits::COLLIDERS.max));

    let mut springs: BTreeMap<Vec<usize>, Vec<SpringJoint>> = BTreeMap::new();
    for (node, body, joint, tail) in links {
        let meets = |a: &Body, b: &Body| a.mask >> (b.group & 15) & 1 == 1;
        let gap = |index: usize| obstacles[index].2.distance(homes[node] + tail);
        // What it starts deep inside of would only throw it out of its place.
        let is_met = |&index: &usize| {
            let (other, _, Capsule(_, radius)) = obstacles[index];
            meets(body, other) && meets(other, body) && gap(index) > -0.2 * radius
        };
        let colliders = Vec::from_iter((0..obstacles.len()).filter(is_met));
        let thickness = match body.shape {
            Shape::Capsule { radius, .. } => radius,
            Shape::Box { half_size } => half_size.min_element(),
        };
        let pull = joint.springs.x.midpoint(joint.springs.z).clamp(0.0, 1e6);
        let spring_joint = SpringJoint {
            node,
            tail,
            hit_radius: colliders.iter().map(|&index| gap(index)).fold(thickness, f32::min),
            // With no pull at all, hair would lose the shape that it was modelled in.
            stiffness: 0.25 + 0.75 * pull / (pull + 100.0),
            gravity: Vec3::NEG_Y * GRAVITY,
            drag: 0.12 + (1.0 - (1.0 - body.damping).max(1e-6).powf(1.0 / 60.0)).max(0.0),
        };
        springs.entry(colliders).or_default().push(spring_joint);
    }
    let collider = |&(_, node, Capsule(ends, radius)): &(_, usize, _)| {
        let [from, to] = ends.map(|end| end - homes[node]);
        Collider { node, shape: ColliderShape::Capsule { from, to, radius, inside: false } }
    };
    model.colliders = obstacles.iter().filter(|_| !springs.is_empty()).map(collider).collect();
    model.springs = springs.into_iter().map(|(colliders, joints)| Spring { joints, colliders, center: None }).collect();
}

/// The nodes that swing, each with its body and the joint that this hangs from.
fn links<'a>(file: &'a File, model: &Model) -> BTreeMap<usize, (&'a Body, &'a Joint)> {
    let node_of = |body: &Body| Some(model.joints.get(body.bone?)?.node);
    let mut is_skinned = vec![false; model.nodes.len()];
    for (bone, _) in file.vertices.iter().flat_map(|vertex| vertex.weights).filter(|&(_, weight)| weight > 0.0) {
        bone.and_then(|bone| model.joints.get(usize::from(bone)))
            .iter()
            .for_each(|joint| is_skinned[joint.node] = true);
    }
    // Weights that only steady other bodies move no skin.
    let shows = model.carrying((0..model.nodes.len()).filter(|&node| is_skinned[node]));
    let is_body = model.body_nodes();
    let mut best = BTreeMap::new();
    for joint in &file.joints {
        let [Some(first), Some(second)] = joint.bodies.map(|body| file.bodies.get(body?)) else { continue };
        for (is_second, body, other) in [(true, second, first), (false, first, second)] {
            let Some(node) = node_of(body).filter(|&node| body.is_simulated && shows[node] && !is_body[node]) else {
                continue;
            };
            // Other joints tie it to its neighbours, or to what hangs from it.
            let is_above = node_of(other).is_some_and(|above| model.lineage(node).skip(1).any(|up| up == above));
            let rank = (is_above, !other.is_simulated, is_second);
            if (is_above || !other.is_simulated) && best.get(&node).is_none_or(|&(known, _)| rank > known) {
                best.insert(node, (rank, (body, joint)));
            }
        }
    }
    let is_free = |joint: &Joint| joint.angles != [Vec3::ZERO; 2];
    best.into_iter().map(|(node, (_, link))| (node, link)).filter(|(_, (_, joint))| is_free(joint)).collect()
}

/// A box is filled with up to three, side by side.
fn capsules(body: &Body) -> impl Iterator<Item = Capsule> {
    let (along, across, radius) = match body.shape {
        Shape::Capsule { radius, length } => (Vec3::Y * length / 2.0, Vec3::ZERO, radius),
        Shape::Box { half_size } => {
            let mut axes = [0, 1, 2];
            axes.sort_by(|&a, &b| half_size[a].total_cmp(&half_size[b]));
            let within = |axis: usize| Vec3::AXES[axis] * (half_size[axis] - half_size[axes[0]]);
            (within(axes[2]), within(axes[1]), half_size[axes[0]])
        }
    };
    let places = if across.length() > 0.3 * radius { &[-1.0, 0.0, 1.0][..] } else { &[0.0] };
    let ends = move |place: f32| [along, -along].map(|end| body.position + body.rotation * (end + across * place));
    places.iter().filter(move |_| radius > 0.0).map(move |&place| Capsule(ends(place), radius))
}
