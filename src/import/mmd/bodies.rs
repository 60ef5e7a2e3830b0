//! What a model's rigid bodies and their joints amount to: which bones swing, and what they can hit.

use super::file::{Body, File, Joint, Shape};
use crate::model::{Model, limits};
use glam::Vec3;
use std::collections::BTreeMap;

/// In metres, the shortest bone that swings.
const SHORTEST: f32 = 0.004;

/// A bone that swings.
pub(super) struct Pendulum<'a> {
    pub body: &'a Body,
    /// What it hangs from.
    pub joint: &'a Joint,
    /// Whether it is that joint's first body.
    pub is_first: bool,
    pub tail: Vec3,
    /// The way to a bone beside it that a joint ties it to, as in a skirt.
    pub neighbour: Option<Vec3>,
}

/// A segment in the model, and the radius around it.
#[derive(Clone, Copy)]
pub(super) struct Capsule(pub [Vec3; 2], pub f32);

impl Capsule {
    pub fn distance(self, point: Vec3) -> f32 {
        let Self([from, to], radius) = self;
        let share = (point - from).dot(to - from) / from.distance_squared(to).max(1e-12);
        point.distance(from.lerp(to, share.clamp(0.0, 1.0))) - radius
    }
}

pub(super) fn node_of(body: &Body, model: &Model) -> Option<usize> {
    Some(model.joints.get(body.bone?)?.node)
}

/// By node. `homes` are where the nodes rest.
pub(super) fn pendulums<'a>(file: &'a File, model: &Model, homes: &[Vec3]) -> BTreeMap<usize, Pendulum<'a>> {
    let bones = file.vertices.iter().flat_map(|vertex| vertex.weights).filter(|&(_, weight)| weight > 0.0);
    let is_skinned = model.among(bones.filter_map(|(bone, _)| Some(model.joints.get(usize::from(bone?))?.node)));
    // Weights that only steady other bodies move no skin.
    let (shows, is_body) = (model.carrying((0..is_skinned.len()).filter(|&node| is_skinned[node])), model.body_nodes());
    let swinging =
        |body: &Body| node_of(body, model).filter(|&node| body.is_simulated && shows[node] && !is_body[node]);

    // Nodes are in depth-first order, so all that hangs from one follows it.
    let mut lasts = Vec::from_iter(0..model.nodes.len());
    model.links().rev().for_each(|(node, parent)| lasts[parent] = lasts[parent].max(lasts[node]));
    let children = model.children();
    let carries = |above: usize, node: usize| above < node && node <= lasts[above];

    let (mut best, mut neighbours) = (BTreeMap::<_, (_, _, _, _)>::new(), BTreeMap::new());
    for joint in &file.joints {
        let [Some(first), Some(second)] = joint.bodies.map(|body| file.bodies.get(body?)) else { continue };
        for (is_first, body, other) in [(false, second, first), (true, first, second)] {
            let Some(node) = swinging(body) else { continue };
            let is_above = node_of(other, model).is_some_and(|above| carries(above, node));
            let rank = (is_above, !other.is_simulated, !is_first);
            if is_above || !other.is_simulated {
                if best.get(&node).is_none_or(|&(known, ..)| rank > known) {
                    best.insert(node, (rank, body, joint, is_first));
                }
            } else if swinging(other).is_some_and(|beside| beside != node && !carries(node, beside)) {
                let way = other.position - body.position;
                let nearer = |known: &mut Vec3| *known = if way.length() < known.length() { way } else { *known };
                neighbours.entry(node).and_modify(nearer).or_insert(way);
            }
        }
    }
    let pendulum = |(&node, &(_, body, joint, is_first)): (&usize, &(_, &'a Body, &'a Joint, bool))| {
        let ways = children[node].iter().map(|child| (best.contains_key(child), homes[*child] - homes[node]));
        let (to_body, distance) = (body.position - homes[node]).normalize_and_length();
        let along = (body.rotation.inverse() * to_body).abs();
        let beyond = match body.shape {
            Shape::Capsule { radius, length } => along.y * length / 2.0 + radius,
            Shape::Box { half_size } => (half_size / along).min_element(),
        };
        let through_body = (true, to_body * (distance + beyond.min(distance)));
        let tails = ways.clone().filter(|way| way.0).chain([through_body]).chain(ways);
        let tail = tails.map(|(_, tail)| tail).find(|tail| (SHORTEST..1e3).contains(&tail.length()))?;
        let pendulum = Pendulum { body, joint, is_first, tail, neighbour: neighbours.get(&node).copied() };
        // With no angles at all, only a soft solver lets it give a little.
        (joint.angles != [Vec3::ZERO; 2]).then_some((node, pendulum))
    };
    best.iter().filter_map(pendulum).take(limits::SPRING_JOINTS.max).collect()
}

/// A box is filled with up to three, side by side.
pub(super) fn capsules(body: &Body) -> impl Iterator<Item = Capsule> {
    let (along, across, radius) = match body.shape {
        Shape::Capsule { radius, length } => (Vec3::Y * length / 2.0, Vec3::ZERO, radius),
        Shape::Box { half_size } => {
            let mut axes = [0, 1, 2];
            axes.sort_by(|&a, &b| half_size[a].total_cmp(&half_size[b]));
            let within = |axis: usize| Vec3::AXES[axis] * (half_size[axis] - half_size[axes[0]]);
            // A little longer, for the corners that rounding loses.
            (within(axes[2]) + Vec3::AXES[axes[2]] * 0.3 * half_size[axes[0]], within(axes[1]), half_size[axes[0]])
        }
    };
    let places = if across.length() > 0.3 * radius { &[-1.0, 0.0, 1.0][..] } else { &[0.0] };
    let ends = move |place: f32| [along, -along].map(|end| body.position + body.rotation * (end + across * place));
    places.iter().filter(move |_| radius > 0.0).map(move |&place| Capsule(ends(place), radius))
}
