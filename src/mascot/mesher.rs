//! Turns a distance field into triangles, by surface nets (Gibson, "Constrained Elastic Surface Nets", 1998).

use super::field::{Field, gradient};
use crate::model::Bounds;
use glam::{USizeVec3, Vec2, Vec3};

/// Triangles with smooth normals.
#[derive(Default)]
pub struct Mesh {
    pub positions: Vec<Vec3>,
    pub normals: Vec<Vec3>,
    /// Empty if the mesh has no texture.
    pub uvs: Vec<Vec2>,
    /// What each morph adds to the positions; empty if the mesh has none.
    pub morphs: Vec<Vec<Vec3>>,
    pub triangles: Vec<[u32; 3]>,
}

/// The surface of `field`, which must lie inside `bounds`, with edges about `cell` long.
pub fn surface(field: Field, bounds: Bounds, cell: f32) -> Mesh {
    // An even count centres a layer of cells on the middle, so a symmetric shape gets a symmetric mesh.
    let size = (bounds.size() / cell / 2.0).ceil().as_usizevec3() * 2 + 2;
    let origin = bounds.center() - (size - 1).as_vec3() * cell / 2.0;
    let strides = [1, size.x, size.x * size.y];
    let coordinates = |index: usize| USizeVec3::new(index % size.x, index / size.x % size.y, index / strides[2]);
    let point = |index: usize| origin + coordinates(index).as_vec3() * cell;

    let mut distances = Vec::with_capacity(size.element_product());
    while distances.len() < size.element_product() {
        let distance = field(point(distances.len()));
        // Far from the surface only the sign matters, and it cannot change for several samples.
        let run = ((0.8 * distance.abs() / cell - 1.0).max(1.0) as usize).min(size.x - distances.len() % size.x);
        distances.extend(std::iter::repeat_n(distance, run));
    }

    // Each grid edge that crosses the surface gives a quad between the four cells around it.
    let mut vertex_of_cell = vec![u32::MAX; distances.len()];
    let (mut crossings, mut quads) = (Vec::<glam::Vec4>::new(), Vec::new());
    for index in 0..distances.len() - strides[2] {
        for axis in 0..3 {
            let (here, there) = (distances[index], distances[index + strides[axis]]);
            if (here < 0.0) == (there < 0.0) {
                continue;
            }
            let crossing = point(index) + Vec3::AXES[axis] * cell * here / (here - there);
            let (u, v) = (strides[(axis + 1) % 3], strides[(axis + 2) % 3]);
            let cells = if here < 0.0 { [u + v, v, 0, u] } else { [u, 0, v, u + v] };
            quads.push(cells.map(|back| {
                let vertex = &mut vertex_of_cell[index - back];
                if *vertex == u32::MAX {
                    *vertex = crossings.len() as u32;
                    crossings.push(glam::Vec4::ZERO);
                }
                crossings[*vertex as usize] += crossing.extend(1.0);
                *vertex
            }));
        }
    }

    let settle = |sum: &glam::Vec4| {
        let mean = sum.truncate() / sum.w;
        let slope = gradient(field, mean);
        let position = mean - (slope * field(mean) / slope.length_squared()).clamp_length_max(cell / 2.0);
        (position, gradient(field, position).normalize())
    };
    let (positions, normals): (Vec<Vec3>, Vec<Vec3>) = crossings.iter().map(settle).unzip();
    let length = |a: u32, b: u32| positions[a as usize].distance_squared(positions[b as usize]);
    let halves = |[a, b, c, d]: [u32; 4]| {
        if length(a, c) < length(b, d) { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
    };
    let triangles = quads.into_iter().flat_map(halves).collect();
    Mesh { positions, normals, triangles, ..Mesh::default() }
}
