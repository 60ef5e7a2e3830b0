//! Finding the vertices that are one point of the surface: they coincide, and move together.

use super::draft::Mesh;
use crate::model::{Model, Skin, Transform};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashMap;
use std::{collections::hash_map::Entry, hash::Hash};

/// Weights that differ by less than this in all are an exporter's rounding, not a joint between parts.
const WEIGHT_TOLERANCE: f32 = 0.1;
/// How many earlier points in the same place a vertex is compared with. Instances put thousands there.
const CANDIDATES: usize = 16;

pub(super) struct Welds {
    /// For each vertex of each mesh, the number of its point.
    pub points: Vec<Vec<u32>>,
    pub count: usize,
}

pub(super) fn by_position(model: &Model, meshes: &[Mesh]) -> Welds {
    let motions = joint_motions(model);
    let total = meshes.iter().map(|mesh| mesh.vertices.len()).sum();
    let mut newest: FxHashMap<[u32; 3], u32> = FxHashMap::with_capacity_and_hasher(total, Default::default());
    // For each point, the mesh and index of its first vertex, and the point before it in the same place.
    let mut found: Vec<((&Mesh, usize), Option<u32>)> = Vec::new();
    let mut points = Vec::with_capacity(meshes.len());
    for mesh in meshes {
        let mut of_mesh = Vec::with_capacity(mesh.vertices.len());
        for (index, vertex) in mesh.vertices.iter().enumerate() {
            let place = newest.entry(snapped(vertex.position));
            let latest = if let Entry::Occupied(entry) = &place { Some(*entry.get()) } else { None };
            let same =
                std::iter::successors(latest, |&point| found[point as usize].1).take(CANDIDATES).find(|&point| {
                    let (other, first) = found[point as usize].0;
                    move_together(mesh.skin(index), other.skin(first), &motions)
                });
            of_mesh.push(same.unwrap_or_else(|| {
                found.push(((mesh, index), latest));
                *place.insert_entry(found.len() as u32 - 1).get()
            }));
        }
        points.push(of_mesh);
    }
    Welds { points, count: found.len() }
}

/// Rounds to 18 bits of the largest coordinate, so that seams meet despite noise such as sin(pi).
fn snapped(position: Vec3) -> [u32; 3] {
    const EXPONENT: u32 = 0x7f80_0000;
    let shift = 48.0 * f32::from_bits(position.abs().max_element().to_bits() & EXPONENT);
    (position + shift - shift).to_array().map(f32::to_bits)
}

fn move_together(a: Skin, b: Skin, motions: &[usize]) -> bool {
    let share = |skin: Skin, of: usize| -> f32 {
        skin.influences().filter(|&(joint, _)| motions[joint] == motions[of]).map(|(_, weight)| weight).sum()
    };
    let lacking = |(joint, weight): (usize, f32)| weight * (1.0 - share(b, joint) / share(a, joint)).max(0.0);
    a == b || a.influences().map(lacking).sum::<f32>() < WEIGHT_TOLERANCE
}

/// A number for each joint, equal for joints that always have the same matrix. Many exporters give each
/// material of one object a node of its own.
fn joint_motions(model: &Model) -> Vec<usize> {
    let moved = model.moved_nodes();
    let bits = |matrix: Affine3A| matrix.to_cols_array().map(|number| (number + 0.0).to_bits());
    let mut known = FxHashMap::default();
    let mut nodes: Vec<usize> = Vec::with_capacity(model.nodes.len());
    for (index, node) in model.nodes.iter().enumerate() {
        let parent = node.parent.map_or(usize::MAX, |parent| nodes[parent]);
        nodes.push(if !moved[index] && node.rest == Transform::IDENTITY {
            parent
        } else {
            number(&mut known, (parent, bits(node.rest.matrix()), moved[index].then_some(index)))
        });
    }
    model.joints.iter().map(|j| number(&mut known, (nodes[j.node], bits(j.node_from_bind), None))).collect()
}

fn number<K: Eq + Hash>(known: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = known.len();
    *known.entry(key).or_insert(next)
}
