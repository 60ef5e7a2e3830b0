//! How thin a model is at each vertex, for lines that taper.
//!
//! A surface that is moved outward grows. Its area over the rate of that growth is a tube's radius, and half a
//! ball's. Both are summed over a few rings of triangles, so that creases, bevels and noise hardly count.

use super::parts::Origins;
use crate::model::Model;
use glam::{Affine3A, Vec2, Vec3A};

/// What has this radius or more is not thin, in sizes of the figure: about a wrist's.
const THICK: f32 = 0.012;
const RINGS: usize = 2;

/// `joints` are the matrices of the rest pose, in which the figure has this `size`.
pub(super) fn fill_in(model: &mut Model, origins: &Origins, joints: &[Affine3A], size: f32) {
    let points_of = |triangle: &[u32; 3]| triangle.map(|vertex| origins.points[vertex as usize] as usize);
    let mut sums = vec![Vec2::ZERO; origins.patches.len()];
    let mut counts = vec![0.0_f32; sums.len()];
    let scales = Vec::from_iter(joints.iter().map(|joint| joint.matrix3.determinant().abs().cbrt()));
    for triangle in &model.triangles {
        let corners = triangle.map(|vertex| &model.vertices[vertex as usize]);
        let [a, b, c] = corners.map(|corner| Vec3A::from(corner.position));
        let [u, v, w] = corners.map(|corner| Vec3A::from(corner.outline_normal));
        let normal = (b - a).cross(c - a);
        let area = normal.length();
        let growth = normal.dot((v - u).cross(c - a) + (b - a).cross(w - u)) / area;
        let scale = scales[usize::from(corners[0].joints[0])];
        let own = Some(Vec2::new(area * scale, growth) * scale).filter(|own| own.is_finite()).unwrap_or_default();
        for point in points_of(triangle) {
            sums[point] += own;
            counts[point] += 1.0;
        }
    }
    for _ in 0..RINGS {
        // Each point's mean, so that a pole with many triangles weighs no more than its neighbours.
        let means = Vec::from_iter(sums.iter().zip(&counts).map(|(sum, count)| sum / count.max(1.0)));
        sums.fill(Vec2::ZERO);
        for [a, b, c] in model.triangles.iter().map(points_of) {
            let around = means[a] + means[b] + means[c];
            [a, b, c].into_iter().for_each(|point| sums[point] += around);
        }
    }
    for (vertex, &point) in model.vertices.iter_mut().zip(&origins.points) {
        let Vec2 { x: area, y: growth } = sums[point as usize];
        let thickness = area / (growth.abs() * THICK * size);
        vertex.thinness = if thickness < 1.0 { 1.0 - thickness.max(0.0) } else { 0.0 };
    }
}
