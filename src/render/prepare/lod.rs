//! Levels of detail that keep a figure's cover and colour.
//!
//! Collapsing edges always shrinks a shape, and a crowd of shrunken figures evaporates. So the model is first
//! drawn from many sides and in many poses. What shows there steers the decimation, and each level is then
//! inflated until every part shows as much as it did.

mod decimate;
mod importance;
mod inflate;
mod mesh;
mod quadric;
mod repaint;
mod rig;
mod survey;
#[cfg(test)]
mod tests;
mod view;

use crate::model::{ExtraWeights, Model, Vertex};
use decimate::Decimator;
use glam::{Mat3A, Vec3, Vec3A};
use mesh::{Mesh, Triangle};
use rayon::prelude::*;
use rig::Rig;
use rustc_hash::FxHashMap;
use survey::Survey;

/// How far each level may stray from the model, as a share of its largest extent. Level 0 is the model itself.
pub const ERRORS: [f32; 9] =
    [0.0, 1.0 / 1024.0, 1.0 / 512.0, 1.0 / 256.0, 1.0 / 128.0, 1.0 / 64.0, 1.0 / 32.0, 1.0 / 16.0, 1.0 / 8.0];

/// Enough for a figure to keep its limbs, which the last level's error alone would not leave it.
const LAST_TRIANGLES: f32 = 160.0;
/// At the last level, each part fits one meshlet.
const LAST_POINTS: usize = 64;
/// The least error at which triangles are large enough to have the wrong colour.
const REPAINT_FROM: f32 = 1.0 / 32.0;

/// A simpler version of a model.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Level {
    /// In bind space, each part's in one run.
    pub vertices: Vec<Vertex>,
    /// As in a [`Model`].
    pub extra_weights: Vec<ExtraWeights>,
    /// For each vertex, the one of the same part of the model whose morph deltas it takes.
    pub sources: Vec<u32>,
    /// The triangles of each of the model's parts, which may have none.
    pub parts: Vec<Vec<[u32; 3]>>,
}

/// Levels 1 to 8 of `model`.
pub fn levels(model: &Model) -> Vec<Level> {
    let rig = Rig::new(model);
    let full = Mesh::new(model, &rig, ERRORS[1] / 2.0);
    let survey = Survey::new(model, &rig, &full);
    let mut decimator = Decimator::new(&survey);
    let decimate = |level: usize| {
        let steps = (ERRORS.len() - 1 - level) as i32;
        // The error sets the count, between bounds that rise from the last level's.
        let [least, most] = [1.5_f32, 2.5].map(|growth| (LAST_TRIANGLES * growth.powi(steps)) as usize);
        decimator.reduce(ERRORS[level], least..=most);
        if steps == 0 {
            decimator.limit_points(LAST_POINTS);
        }
        (ERRORS[level], decimator.mesh())
    };
    let meshes: Vec<_> = (1..ERRORS.len()).map(decimate).collect();
    let finish = |(error, mut mesh): (f32, Mesh)| {
        rig.rebind(mesh.points.iter_mut().map(|point| &mut point.skin), error);
        inflate::inflate(&survey, &mut mesh, error);
        if error >= REPAINT_FROM {
            repaint::repaint(&survey, &mut mesh);
        }
        Level::new(model, &rig, &mesh, error)
    };
    meshes.into_par_iter().map(finish).collect()
}

impl Level {
    fn new(model: &Model, rig: &Rig, mesh: &Mesh, error: f32) -> Self {
        let outline_normals = mesh.normals();
        let mut level = Self { parts: vec![Vec::new(); model.parts.len()], ..Self::default() };
        let mut numbers = FxHashMap::default();
        let mut faces: FxHashMap<_, Vec3A> = FxHashMap::default();
        for triangle in &mesh.triangles {
            for corner in triangle.corners {
                *faces.entry((corner.point, corner.shading)).or_default() += mesh.area_vector(triangle);
            }
        }
        // A normal from one small spot would light all of a large triangle wrongly.
        let reshaped = (16.0 * error).min(0.7);
        for &Triangle { part, corners } in &mesh.triangles {
            let triangle = corners.map(|corner| {
                *numbers.entry(corner).or_insert_with(|| {
                    let face = faces[&(corner.point, corner.shading)].normalize_or_zero();
                    let point = &mesh.points[corner.point as usize];
                    let own = model.parts[part as usize].vertices.contains(&point.vertex);
                    let source = if own { point.vertex } else { corner.paint };
                    let [origin, paint, shading] =
                        [point.vertex, corner.paint, corner.shading].map(|vertex| &model.vertices[vertex as usize]);
                    let bind_from_posed = Mat3A::transpose(&rig.matrix(point.skin).matrix3);
                    let to_bind = |normal: Vec3A, or: Vec3| Vec3::from(bind_from_posed * normal).normalize_or(or);
                    let posed = |normal| rig.normal(model.skin(corner.shading as usize), normal);
                    let (joints, weights, extra) = point.skin.split();
                    extra.put(&mut level.extra_weights, level.vertices.len());
                    level.sources.push(source);
                    level.vertices.push(Vertex {
                        position: rig.unposed(point.position, point.skin, point.vertex).unwrap_or(origin.position),
                        normal: to_bind(posed(shading.normal).lerp(face, reshaped), shading.normal),
                        outline_normal: to_bind(outline_normals[corner.point as usize], origin.outline_normal),
                        round_normal: to_bind(posed(shading.round_normal), shading.round_normal),
                        outline_width: model.vertices[source as usize].outline_width,
                        thinness: origin.thinness,
                        joints,
                        weights,
                        ..*paint
                    });
                    level.vertices.len() as u32 - 1
                })
            });
            level.parts[part as usize].push(triangle);
        }
        level
    }
}
