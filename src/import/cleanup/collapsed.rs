//! Dropping triangles that can never show. Modders hide a part by pulling its vertices into one point, and
//! ordering the triangles around a point for the GPU takes time that grows with the square of their number.

use super::{
    draft::{BATCH, Mesh},
    surface::scramble,
};
use rayon::prelude::*;

/// Ordinary models have a few, as at the poles of a ball, and keep the triangles that their files have.
const HARMLESS: usize = 1024;
/// Weights that differ by less than this are an exporter's rounding.
const WEIGHT_TOLERANCE: f32 = 1e-5;

pub(super) fn drop_triangles(meshes: &mut [Mesh]) {
    let count = |mesh: &Mesh| {
        let triangles = mesh.triangles.par_iter().with_min_len(BATCH);
        triangles.filter(|&&triangle| has_edge(triangle, |a, b| coincide(mesh, a, b))).count()
    };
    if meshes.par_iter().map(count).sum::<usize>() > HARMLESS {
        meshes.par_iter_mut().for_each(drop_from);
    }
}

fn drop_from(mesh: &mut Mesh) {
    // For each vertex, a checksum of how morphs move it.
    let mut morphing = vec![0; mesh.vertices.len()];
    for (morph, deltas) in &mesh.morphs {
        for delta in deltas.iter().filter(|delta| delta.position != glam::Vec3::ZERO) {
            let sum = &mut morphing[delta.vertex as usize];
            let bits = delta.position.to_array().map(|number| u64::from(number.to_bits()));
            *sum = bits.iter().fold(scramble(*sum ^ *morph as u64), |sum, bits| scramble(sum ^ bits));
        }
    }
    let stay_together = |a: usize, b: usize| coincide(mesh, a, b) && morphing[a] == morphing[b];
    let kept: Vec<_> = mesh.triangles.iter().copied().filter(|&triangle| !has_edge(triangle, stay_together)).collect();
    if kept.is_empty() {
        // One stays, so that the mesh's material and item still exist.
        mesh.triangles.truncate(1);
    } else {
        mesh.triangles = kept;
    }
}

fn has_edge(triangle: [u32; 3], is_such: impl Fn(usize, usize) -> bool) -> bool {
    let [a, b, c] = triangle.map(|corner| corner as usize);
    is_such(a, b) || is_such(b, c) || is_such(c, a)
}

/// Whether two vertices are in one place, whatever the bones do.
fn coincide(mesh: &Mesh, a: usize, b: usize) -> bool {
    mesh.vertices.get(a).zip(mesh.vertices.get(b)).is_some_and(|(a, b)| a.position == b.position) && {
        let (a, b) = (mesh.skin(a), mesh.skin(b));
        a.joints == b.joints && a.weights.iter().zip(b.weights).all(|(a, b)| (a - b).abs() <= WEIGHT_TOLERANCE)
    }
}
