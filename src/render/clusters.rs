//! Cuts a part into the clusters that the cull pass works on.
//!
//! Culling never looks at a cluster's bounds, only at its points, so what counts is how few points its
//! triangles share. meshoptimizer's vertex cache order gives that, and suits the draws too.

use crate::model::Model;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::{hash::BuildHasher, ops::Range};

/// `CLUSTER_SIZE` in shaders/geometry.glsl.
pub const CLUSTER_SIZE: usize = 128;
/// Larger parts are ordered in pieces, side by side.
const TRIANGLES_PER_TASK: usize = 1 << 16;

/// A part, or a simpler level of one, in the order in which every pipeline draws it.
#[derive(Default)]
pub struct Clustered {
    /// The model's vertices that it uses, in the order of first use.
    pub vertices: Vec<u32>,
    /// The first cluster that uses each of those.
    pub vertex_clusters: Vec<u32>,
    /// Indices into `vertices`.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, three 8-bit numbers of points in its cluster.
    pub corners: Vec<u32>,
    /// Indices into `vertices`.
    pub points: Vec<u32>,
    /// Each cluster's triangles and points.
    pub clusters: Vec<(Range<u32>, Range<u32>)>,
}

impl Clustered {
    /// Gives each triangle three vertices of its own.
    pub fn unshared(self) -> Self {
        let corners = self.triangles.as_flattened();
        let mut a_corner_of = vec![0; self.vertices.len()];
        corners.iter().zip(0..).for_each(|(&vertex, corner)| a_corner_of[vertex as usize] = corner);
        let through = |list: &[u32], indices: &[u32]| indices.iter().map(|&index| list[index as usize]).collect();
        Self {
            vertices: through(&self.vertices, corners),
            vertex_clusters: through(&self.vertex_clusters, corners),
            points: through(&a_corner_of, &self.points),
            triangles: (0..corners.len() as u32).step_by(3).map(|first| [first, first + 1, first + 2]).collect(),
            ..self
        }
    }
}

/// For each vertex, the first one in its part that always coincides with it, on body and hull.
pub fn weld(model: &Model, hull_by_shading_normal: bool) -> Vec<u32> {
    let mut motions = vec![0_u64; model.vertices.len()];
    for (index, morph) in model.morphs.iter().enumerate() {
        for delta in &morph.deltas {
            let motion = &mut motions[delta.vertex as usize];
            let normal = hull_by_shading_normal.then(|| delta.normal.to_array().map(f32::to_bits));
            *motion = FxBuildHasher.hash_one((*motion, index, delta.position.to_array().map(f32::to_bits), normal));
        }
    }
    let weld_part = |vertices: Range<u32>| {
        let mut firsts = FxHashMap::with_capacity_and_hasher(vertices.len(), FxBuildHasher);
        let motions = &motions;
        vertices.map(move |index| {
            let vertex = &model.vertices[index as usize];
            let normal = if hull_by_shading_normal { vertex.normal } else { vertex.outline_normal };
            let numbers = [
                vertex.position.extend(vertex.outline_width),
                vertex.weights,
                normal.extend(0.0),
                vertex.outline_normal.extend(0.0),
            ];
            *firsts
                .entry((bytemuck::cast::<_, [u64; 8]>(numbers), vertex.joints, motions[index as usize]))
                .or_insert(index)
        })
    };
    model.parts.par_iter().flat_map_iter(|part| weld_part(part.vertices.clone())).collect()
}

/// Clusters `triangles`, which use `vertices`. Blended triangles must `keep_order`.
pub fn cluster(triangles: &[[u32; 3]], vertices: Range<u32>, welds: &[u32], keep_order: bool) -> Clustered {
    let ordered: Vec<[u32; 3]> = match keep_order {
        true => triangles.to_vec(),
        false => triangles.par_chunks(TRIANGLES_PER_TASK).flat_map_iter(|task| for_reuse(task, welds)).collect(),
    };

    const UNSEEN: u32 = u32::MAX;
    let slot = |vertex: u32| (vertex - vertices.start) as usize;
    let mut renumbered = vec![UNSEEN; vertices.len()];
    // Where each welded vertex last stood in `points`.
    let mut last_points = vec![UNSEEN; vertices.len()];
    let mut result = Clustered::default();
    let (mut first_triangle, mut first_point) = (0, 0);
    for triangle in ordered {
        let welded = triangle.map(|vertex| slot(welds[vertex as usize]));
        let is_new = |last: u32, first_point: u32| last == UNSEEN || last < first_point;
        let new_points = welded.iter().filter(|&&weld| is_new(last_points[weld], first_point)).count();
        let (triangle_end, point_end) = (result.triangles.len() as u32, result.points.len() as u32);
        if (triangle_end - first_triangle) as usize == CLUSTER_SIZE
            || (point_end - first_point) as usize + new_points > CLUSTER_SIZE
        {
            result.clusters.push((first_triangle..triangle_end, first_point..point_end));
            (first_triangle, first_point) = (triangle_end, point_end);
        }
        let mut corners = 0;
        for (corner, (vertex, weld)) in triangle.into_iter().zip(welded).enumerate() {
            if renumbered[slot(vertex)] == UNSEEN {
                renumbered[slot(vertex)] = result.vertices.len() as u32;
                result.vertices.push(vertex);
                result.vertex_clusters.push(result.clusters.len() as u32);
            }
            if is_new(last_points[weld], first_point) {
                last_points[weld] = result.points.len() as u32;
                result.points.push(renumbered[slot(vertex)]);
            }
            corners |= (last_points[weld] - first_point) << (8 * corner);
        }
        result.triangles.push(triangle.map(|vertex| renumbered[slot(vertex)]));
        result.corners.push(corners);
    }
    if !result.triangles.is_empty() {
        result.clusters.push((first_triangle..result.triangles.len() as u32, first_point..result.points.len() as u32));
    }
    result
}

/// Puts triangles that share points near one another, also across seams and hard edges.
fn for_reuse(triangles: &[[u32; 3]], welds: &[u32]) -> Vec<[u32; 3]> {
    let mut numbers = FxHashMap::default();
    let mut number_of = |vertex: u32| {
        let next = numbers.len() as u32;
        *numbers.entry(welds[vertex as usize]).or_insert(next)
    };
    let welded: Vec<[u32; 3]> = triangles.iter().map(|triangle| triangle.map(&mut number_of)).collect();
    // meshoptimizer returns welded triangles, so the originals are found again by their corners.
    let mut firsts = FxHashMap::with_capacity_and_hasher(welded.len(), FxBuildHasher);
    let mut twins = vec![0; welded.len()];
    for (index, corners) in welded.iter().enumerate().rev() {
        twins[index] = firsts.insert(&corners[..], index).unwrap_or(index);
    }
    let original = |corners: &[u32]| {
        let first = firsts.get_mut(corners).expect("reordering keeps each triangle's corners");
        triangles[std::mem::replace(first, twins[*first])]
    };
    let ordered = meshopt::optimize_vertex_cache(welded.as_flattened(), numbers.len());
    ordered.chunks(3).map(original).collect()
}

/// Clusters `model` as a renderer does before its first frame, so that benchmarks can time that alone.
#[doc(hidden)]
pub fn count_clusters(model: &Model) -> usize {
    let welds = weld(model, false);
    let of_part = |part: &crate::model::Part| {
        let triangles = &model.triangles[part.triangles.start as usize..part.triangles.end as usize];
        cluster(triangles, part.vertices.clone(), &welds, false).clusters.len()
    };
    model.parts.par_iter().map(of_part).sum()
}
