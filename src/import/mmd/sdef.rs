//! SDEF vertices, which turn about a centre between their two bones and so do not collapse.
//!
//! Each such pair of bones gains hidden nodes that move as vertices of a quarter, a half and three quarters do. A
//! vertex is then skinned linearly between its two nearest, which are never turned far apart.
//!
//! Springs turn their bones on the GPU, after any clip. There the nodes stand at the joint, and a constraint gives each
//! its share of the turn.

use super::file::{File, Sdef};
use crate::model::{Blend, Constraint, ConstraintKind, Joint, Linkage, Model, Node, Transform, limits};
use glam::{Affine3A, Vec3};
use std::collections::BTreeMap;

const STEPS: usize = 4;
/// Any further pairs are skinned linearly.
const MOST_PAIRS: usize = 512;

/// What the vertices near one step have in common, each weighted by how near it is.
#[derive(Clone, Copy, Default)]
struct Sums {
    weight: f32,
    center: Vec3,
    lever: Vec3,
}

/// Rebinds the file's vertices.
pub(super) fn add_blends(file: &mut File, model: &mut Model, linkage: &mut Linkage) {
    let swings = model.among(model.driven_nodes());
    let most_swinging = (limits::CONSTRAINTS.max - model.constraints.len()) / (STEPS - 1);
    // By node, the nearest one that swings and that it hangs from or is.
    let mut swung_by = Vec::with_capacity(model.nodes.len());
    for (index, node) in model.nodes.iter().enumerate() {
        swung_by.push(swings[index].then_some(index).or_else(|| swung_by[node.parent?]));
    }
    let mut swinging_pairs = 0;
    let mut pairs: BTreeMap<[u16; 2], ([Sums; STEPS + 1], Vec<_>)> = BTreeMap::new();
    for vertex in &mut file.vertices {
        let (Some(Sdef { center, lever }), [(Some(a), _), (Some(b), share), ..]) = (vertex.sdef, vertex.weights) else {
            continue;
        };
        let [Some(first), Some(second)] = [a, b].map(|bone| Some(model.joints.get(usize::from(bone))?.node)) else {
            continue;
        };
        let (pair, share, lever) = if first < second { ([a, b], share, lever) } else { ([b, a], 1.0 - share, -lever) };
        let (upper, lower, is_known) = (first.min(second), first.max(second), pairs.contains_key(&pair));
        let bends_by_spring = swung_by[upper] != swung_by[lower];
        let can_follow = !bends_by_spring || model.nodes[lower].parent == Some(upper) && swinging_pairs < most_swinging;
        if a != b && share > 0.0 && share < 1.0 && (is_known || can_follow && pairs.len() < MOST_PAIRS) {
            swinging_pairs += usize::from(bends_by_spring && !is_known);
            let along = share * STEPS as f32;
            let nearest = [(along as usize, 1.0 - along.fract()), (along as usize + 1, along.fract())];
            let (sums, vertices) = pairs.entry(pair).or_default();
            for (step, weight) in nearest {
                sums[step].weight += weight;
                sums[step].center += center * weight;
                sums[step].lever += lever * weight;
            }
            vertices.push((vertex, nearest));
        }
    }
    for (pair, (sums, vertices)) in pairs {
        let [parent, other] = pair.map(|bone| model.joints[usize::from(bone)]);
        let mut joints = [pair[0]; STEPS + 1];
        joints[STEPS] = pair[1];
        for step in (1..STEPS).filter(|&step| sums[step].weight > 0.0) {
            let (Sums { weight, center, lever }, share) = (sums[step], step as f32 / STEPS as f32);
            let (mut center, mut lever, node) = (center / weight, lever / weight, model.nodes.len());
            if swung_by[parent.node] != swung_by[other.node] {
                (center, lever) = (other.node_from_bind.inverse().translation.into(), Vec3::ZERO);
                model.constraints.push(Constraint {
                    node,
                    source: other.node,
                    kind: ConstraintKind::Rotation,
                    weight: share,
                });
            }
            let names = [parent, other].map(|joint| &model.nodes[joint.node].name);
            model.nodes.push(Node {
                name: format!("SDEF {:.40} {:.40} {share}", names[0], names[1]),
                parent: Some(parent.node),
                rest: Transform { translation: parent.node_from_bind.transform_point3(center), ..Transform::IDENTITY },
                hidden: true,
            });
            joints[step] = model.joints.len() as u16;
            model.joints.push(Joint { node, node_from_bind: Affine3A::from_translation(-center) });
            let points = [(parent, share), (other, share - 1.0)]
                .map(|(joint, reach)| joint.node_from_bind.transform_point3(center + lever * reach).into());
            linkage.blends.push(Blend { node, parent: parent.node, other: other.node, share, points });
        }
        for (vertex, nearest) in vertices {
            vertex.weights[..2].copy_from_slice(&nearest.map(|(step, weight)| (Some(joints[step]), weight)));
        }
    }
    linkage.counts[0] = model.nodes.len();
}
