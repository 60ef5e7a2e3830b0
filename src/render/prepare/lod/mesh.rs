//! A model's surface, welded across seams and parts so that simplifying opens no cracks.

use super::rig::Rig;
use crate::model::{Model, Part, Skin, Wrap};
use glam::{Vec2, Vec3, Vec3A, Vec4};
use meshopt::SimplifyOptions;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// The most triangles around one point, which bounds the work on it. A busier point is split.
pub const MAX_FAN: usize = 128;
/// A model with more triangles is first thinned by meshoptimizer, which is several times faster.
const MANY_TRIANGLES: usize = 1 << 17;

#[derive(Clone, Copy)]
pub struct Point {
    /// In the rig's pose.
    pub position: Vec3A,
    pub skin: Skin,
    /// The model's vertex that it began as.
    pub vertex: u32,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Corner {
    pub point: u32,
    /// The model's vertex that gives it its texture coordinates and colour.
    pub paint: u32,
    /// The model's vertex that gives it its normal.
    pub shading: u32,
}

#[derive(Clone, Copy)]
pub struct Triangle {
    pub part: u32,
    pub corners: [Corner; 3],
}

impl Triangle {
    pub fn points(&self) -> [usize; 3] {
        self.corners.map(|corner| corner.point as usize)
    }

    pub fn corner_at(&self, point: usize) -> Option<Corner> {
        self.corners.into_iter().find(|corner| corner.point as usize == point)
    }

    /// The colour, roughly sRGB-encoded, and the alpha at a place in it, from the nearest texel.
    pub fn albedo(&self, model: &Model, barycentrics: Vec3) -> Vec4 {
        let material = &model.materials[model.parts[self.part as usize].material];
        let corners = self.corners.iter().map(|corner| &model.vertices[corner.paint as usize]);
        let corners = corners.zip(barycentrics.to_array());
        let color = material.base_color * corners.clone().map(|(vertex, share)| share * vertex.color).sum::<Vec4>();
        let color = color.truncate().max(Vec3::ZERO).sqrt().extend(color.w);
        let Some(texture) = &material.base_texture else { return color };
        let image = &model.images[texture.image];
        let uv = corners.map(|(vertex, share)| share * vertex.uv[texture.uv_set]).sum::<Vec2>();
        let uv = texture.transform.transform_point2(uv);
        let [x, y] = [(0, image.width), (1, image.height)].map(|(axis, size)| {
            let wrapped = match texture.sampler.wrap[axis] {
                Wrap::Repeat => uv[axis] - uv[axis].floor(),
                Wrap::Mirror => 1.0 - (uv[axis].rem_euclid(2.0) - 1.0).abs(),
                Wrap::Clamp => uv[axis],
            };
            ((wrapped * size as f32) as usize).min(size as usize - 1)
        });
        color * Vec4::from(image.rgba.as_chunks().0[y * image.width as usize + x].map(f32::from)) / 255.0
    }
}

#[derive(Clone, Default)]
pub struct Mesh {
    pub points: Vec<Point>,
    /// In the model's order, which blending relies on.
    pub triangles: Vec<Triangle>,
}

impl Mesh {
    /// All of the model; or, if it is very dense, a version that strays by at most `error`.
    pub fn new(model: &Model, rig: &Rig, error: f32) -> Self {
        let mut morphs = vec![0_u64; model.vertices.len()];
        for (index, morph) in model.morphs.iter().enumerate() {
            for delta in &morph.deltas {
                let digest = &mut morphs[delta.vertex as usize];
                *digest = FxBuildHasher.hash_one((*digest, index, delta.position.to_array().map(f32::to_bits)));
            }
        }
        let parts: Vec<_> = model.parts.par_iter().map(|part| thinned(model, rig, part, error)).collect();
        let mut mesh = Self::default();
        let (mut points, mut paints) = (FxHashMap::default(), FxHashMap::default());
        for (triangles, part) in parts.into_iter().zip(0..) {
            let mut corner = |index: u32| {
                let (vertex, skin) = (&model.vertices[index as usize], model.skin(index as usize));
                let place = [vertex.position, vertex.outline_normal];
                let place = place.map(|numbers| (numbers + 0.0).to_array().map(f32::to_bits));
                let key = (place, skin.key(), morphs[index as usize], model.parts[part as usize].item);
                let (point, uses) = points.entry(key).or_insert((0, 0));
                if *uses % MAX_FAN == 0 {
                    *point = mesh.points.len() as u32;
                    let position = Some(rig.position(index)).filter(|position| position.is_finite());
                    let position = position.unwrap_or_default();
                    mesh.points.push(Point { position, skin, vertex: index });
                }
                *uses += 1;
                let look = (bytemuck::cast::<_, [u32; 4]>(vertex.uv), vertex.color.to_array().map(f32::to_bits));
                Corner { point: *point, paint: *paints.entry((*point, part, look)).or_insert(index), shading: index }
            };
            let triangles = triangles.iter().map(|triangle| Triangle { part, corners: triangle.map(&mut corner) });
            mesh.triangles.extend(triangles.filter(|triangle| {
                let [a, b, c] = triangle.points();
                a != b && b != c && c != a
            }));
        }
        mesh
    }

    pub fn positions(&self, triangle: &Triangle) -> [Vec3A; 3] {
        triangle.points().map(|point| self.points[point].position)
    }

    pub fn area_vector(&self, triangle: &Triangle) -> Vec3A {
        area_vector(self.positions(triangle))
    }

    /// Each point's normal, weighted by angle as the importers' outline normals are. It may be 0.
    pub fn normals(&self) -> Vec<Vec3A> {
        let mut normals = vec![Vec3A::ZERO; self.points.len()];
        for triangle in &self.triangles {
            let Some(normal) = self.area_vector(triangle).try_normalize() else { continue };
            let [a, b, c] = self.positions(triangle);
            let angles = [(b - a, c - a), (c - b, a - b), (a - c, b - c)].map(|(from, to)| from.angle_between(to));
            triangle.points().into_iter().zip(angles).for_each(|(point, angle)| normals[point] += angle * normal);
        }
        normals
    }
}

/// A triangle's normal times its area.
pub fn area_vector([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a) / 2.0
}

fn thinned(model: &Model, rig: &Rig, part: &Part, error: f32) -> Vec<[u32; 3]> {
    let triangles = &model.triangles[part.triangles.start as usize..part.triangles.end as usize];
    if model.triangles.len() <= MANY_TRIANGLES {
        return triangles.to_vec();
    }
    let positions: Vec<Vec3A> = part.vertices.clone().map(|vertex| rig.position(vertex)).collect();
    let adapter = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(&positions), size_of::<Vec3A>(), 0);
    let all: Vec<u32> = triangles.as_flattened().iter().map(|vertex| vertex - part.vertices.start).collect();
    let target = (all.len() as u64 * MANY_TRIANGLES as u64 / model.triangles.len() as u64) as usize;
    // It knows nothing of joints or colours here, and even triangles keep those best.
    let options = SimplifyOptions::ErrorAbsolute | SimplifyOptions::LockBorder | SimplifyOptions::Regularize;
    let fewer =
        meshopt::simplify(&all, &adapter.expect("the stride is that of the data"), target, error, options, None);
    let area = |indices: &[u32]| {
        let of_triangle = |corners: &[u32; 3]| area_vector(corners.map(|vertex| positions[vertex as usize])).length();
        indices.as_chunks().0.iter().map(of_triangle).map(f64::from).sum::<f64>()
    };
    let kept = if area(&fewer) > 0.97 * area(&all) { fewer } else { all };
    kept.as_chunks().0.iter().map(|corners| corners.map(|vertex| vertex + part.vertices.start)).collect()
}
