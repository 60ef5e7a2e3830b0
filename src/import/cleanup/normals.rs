//! The three normals of a vertex.

use super::{
    draft::{BATCH, Mesh},
    surface::{Face, Surface},
};
use crate::model::Bounds;
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

/// A rebuilt normal is smooth across a seam unless the faces there lean further than this (30 degrees).
const SMOOTH_COSINE: f32 = 0.866;

pub(super) fn fill_in(mesh: &mut Mesh, points: &[u32], surface: &Surface) {
    let center = mesh.vertices.iter().map(|vertex| vertex.position).collect::<Bounds>().center();
    mesh.vertices.par_iter_mut().zip(points).with_min_len(BATCH).for_each(|(vertex, &point)| {
        let fan = &surface.fans[point as usize];
        vertex.outline_normal = fan.normal().map_or(Vec3::Z, Vec3::from);
        vertex.round_normal = (vertex.position - center).normalize_or(vertex.outline_normal);
        if surface.patch(point).has_reversed_normals() && vertex.normal.dot(vertex.outline_normal) < 0.0 {
            vertex.normal = Vec3::ZERO;
        }
    });
    if mesh.vertices.iter().any(|vertex| vertex.normal == Vec3::ZERO) {
        rebuild_missing(mesh, points);
    }
}

fn rebuild_missing(mesh: &mut Mesh, points: &[u32]) {
    let mut sums = vec![Vec3A::ZERO; mesh.vertices.len()];
    for &triangle in &mesh.triangles {
        if let Some(face) = Face::new(mesh, triangle, points) {
            (0..3).for_each(|slot| sums[triangle[slot] as usize] += face.angles[slot] * face.normal);
        }
    }
    for (vertex, sum) in mesh.vertices.iter_mut().zip(sums).filter(|(vertex, _)| vertex.normal == Vec3::ZERO) {
        let own = Vec3::from(sum).normalize_or(vertex.outline_normal);
        vertex.normal = if own.dot(vertex.outline_normal) > SMOOTH_COSINE { vertex.outline_normal } else { own };
    }
}
