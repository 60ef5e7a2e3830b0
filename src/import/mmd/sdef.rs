//! SDEF vertices, which turn about a centre between their two bones and so do not collapse.
//!
//! Each such pair of bones gains hidden nodes that move as vertices of a quarter, a half and three quarters do. A
//! vertex is then skinned linearly between its two nearest, which are never turned far apart.

use super::file::{File, Sdef};
use crate::model::{Blend, Joint, Linkage, Model, Node, Transform};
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

/// Rebinds the file's vertices. Springs move their bones on the GPU, where these nodes could not follow.
pub(super) fn add_blends(file: &mut File, model: &mut Model, linkage: &mut Linkage) {
    let swings = model.swinging_nodes();
    let is_steady = |bone: u16| model.joints.get(usize::from(bone)).is_some_and(|joint| !swings[joint.node]);
    let mut pairs: BTreeMap<[u16; 2], ([Sums; STEPS + 1], Vec<_>)> = BTreeMap::new();
    for vertex in &mut file.vertices {
        let (Some(Sdef { center, lever }), [(Some(a), _), (Some(b), share), ..]) = (vertex.sdef, vertex.weights) else {
            continue;
        };
        let (pair, share, lever) = if a < b { ([a, b], share, lever) } else { ([b, a], 1.0 - share, -lever) };
        let has_room = pairs.len() < MOST_PAIRS || pairs.contains_key(&pair);
        if a != b && share > 0.0 && share < 1.0 && is_steady(a) && is_steady(b) && has_room {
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
            let (center, lever, node) = (center / weight, lever / weight, model.nodes.len());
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
