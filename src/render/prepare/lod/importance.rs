//! How much each triangle, and each of its attributes, matters to the picture.

use super::{
    mesh::{Corner, Mesh, Triangle},
    quadric::Quadric,
    rig::Rig,
    survey::Survey,
};
use crate::model::Model;
use glam::{Vec2, Vec4};
use rustc_hash::FxHashMap;

/// The weight of surface that no view showed. Another pose may show it.
const HIDDEN: f32 = 0.03;
/// The least weight of surface that a morph moves, and so may bring out.
const MORPHED: f32 = 0.2;
/// The distances that count as much as a change of 1 in a normal, and in a colour.
const NORMAL_DISTANCE: f32 = 0.004;
const COLOR_DISTANCE: f32 = 0.02;
/// How much a texture's sliding over the surface counts, beside the surface's own moving.
const SLIDE: f32 = 0.25;

/// A point's attributes on one side of any seam.
pub struct Wedge {
    /// Normal, colour and texture coordinates, each scaled to a distance.
    pub values: [Vec4; 2],
    pub quadric: Quadric<2>,
    /// The model's vertex.
    pub paint: u32,
}

/// For each triangle, about the share of it that shows.
pub fn weights(survey: &Survey) -> Vec<f32> {
    let Survey { mesh, rig, .. } = survey;
    // By point: the area seen and the area that could have been. A surface in the open shows a quarter of its own.
    let mut tallies: Vec<Vec2> = survey.seen().into_iter().map(|seen| Vec2::new(seen, 0.0)).collect();
    for triangle in &mesh.triangles {
        let area = mesh.area_vector(triangle).length();
        triangle.points().into_iter().for_each(|point| tallies[point].y += area / 12.0);
    }
    let weight = |triangle: &Triangle| {
        // What is too small to have been hit by chance gets the benefit of the doubt.
        let tally = triangle.points().map(|point| tallies[point]).iter().sum::<Vec2>() + Vec2::new(0.5e-6, 1e-6);
        let morphed = triangle.corners.iter().any(|corner| rig.is_morphed(corner.shading));
        (tally.x / tally.y).clamp(if morphed { MORPHED } else { HIDDEN }, 1.0)
    };
    mesh.triangles.iter().map(weight).collect()
}

/// Makes the wedges, and points the mesh's corners at them.
pub fn wedges(model: &Model, rig: &Rig, mesh: &mut Mesh) -> Vec<Wedge> {
    let uv = |part: u32, corner: &Corner| {
        let texture = model.materials[model.parts[part as usize].material].textures().next();
        texture.map_or(Vec2::ZERO, |texture| model.vertices[corner.paint as usize].uv[texture.uv_set])
    };
    // By part, the edges' lengths on the surface and in its texture.
    let mut lengths = vec![Vec2::ZERO; model.parts.len()];
    for triangle in &mesh.triangles {
        let ([a, b, _], [u, v, _]) =
            (mesh.positions(triangle), triangle.corners.map(|corner| uv(triangle.part, &corner)));
        lengths[triangle.part as usize] += Vec2::new(a.distance(b), u.distance(v));
    }
    let (mut wedges, mut numbers) = (Vec::new(), FxHashMap::default());
    for Triangle { part, corners } in &mut mesh.triangles {
        let lengths = lengths[*part as usize];
        for corner in corners {
            corner.paint = *numbers.entry((corner.point, corner.paint)).or_insert_with(|| {
                let vertex = &model.vertices[corner.paint as usize];
                let uv = Some(uv(*part, corner) * SLIDE * lengths.x / lengths.y).filter(|uv| uv.length() < 1e6);
                let uv = uv.unwrap_or_default();
                let normal = NORMAL_DISTANCE * rig.normal(model.skin(corner.paint as usize), vertex.normal);
                let values = [normal.extend(uv.x), (COLOR_DISTANCE * vertex.color.truncate()).extend(uv.y)];
                wedges.push(Wedge { values, quadric: Quadric::ZERO, paint: corner.paint });
                wedges.len() as u32 - 1
            });
        }
    }
    wedges
}
