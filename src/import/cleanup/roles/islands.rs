//! The islands of a texture atlas or a palette: the least that has a role, so that no border between two roles cuts
//! through something that an artist has painted as one.

use super::{body::Body, colors::Color};
use crate::{
    import::cleanup::{parts::Origins, sets::Sets},
    model::Bounds,
};
use glam::Vec3;
use rustc_hash::FxHashMap;

pub(super) struct Island {
    /// Never empty, and all of one material.
    pub triangles: Vec<usize>,
    /// The connected surface that it is part of.
    pub patch: u32,
    pub bounds: Bounds,
    pub area: f32,
    /// Of that area: what is seen from the front, what has the colour of skin, and what follows the head and an eye.
    pub frontal: f32,
    pub skin: f32,
    pub on_head: f32,
    pub on_eye: f32,
    /// Its mean.
    pub color: Color,
}

/// Those of some `triangles`, on a body whose skin has this `tone`.
pub(super) fn of(body: &Body, origins: &Origins, triangles: &[usize], tone: Color) -> Vec<Island> {
    let model = body.model;
    let mut sets = Sets::new(model.vertices.len());
    // Hard edges part vertices, but no islands.
    let (mut firsts, mut is_known) = (FxHashMap::default(), vec![false; model.vertices.len()]);
    for &triangle in triangles {
        sets.join(model.triangles[triangle]);
        for index in model.triangles[triangle] {
            if !std::mem::replace(&mut is_known[index as usize], true) {
                let vertex = &model.vertices[index as usize];
                let uv = body.material(triangle).base_texture.map(|texture| vertex.uv[texture.uv_set]);
                let paint = [uv.unwrap_or_default().extend(0.0), vertex.color.truncate()];
                let paint = paint.map(|numbers| (numbers * 2048.0).round().as_ivec3());
                let key = (body.facets[triangle].material, origins.points[index as usize], paint);
                sets.join([index, *firsts.entry(key).or_insert(index)]);
            }
        }
    }
    let (numbers, count) = sets.numbered();
    let mut members = vec![Vec::new(); count];
    triangles.iter().for_each(|&t| members[numbers[model.triangles[t][0] as usize] as usize].push(t));
    members.into_iter().filter(|triangles| !triangles.is_empty()).map(|own| measure(body, origins, own, tone)).collect()
}

fn measure(body: &Body, origins: &Origins, triangles: Vec<usize>, tone: Color) -> Island {
    let mut island = Island {
        patch: origins.patch_of(body.model.triangles[triangles[0]][0]),
        bounds: triangles.iter().flat_map(|&triangle| body.corners(triangle)).collect(),
        triangles: Vec::new(),
        area: 0.0,
        frontal: 0.0,
        skin: 0.0,
        on_head: 0.0,
        on_eye: 0.0,
        color: Color::default(),
    };
    for &triangle in &triangles {
        let (vector, color) = (body.area_vector(triangle), body.color(triangle, Vec3::splat(1.0 / 3.0)));
        let area = vector.length();
        island.area += area;
        island.frontal += vector.z.max(0.0);
        island.skin += area * f32::from(color.is_some_and(|color| color.is_shade_of(tone)));
        island.on_head += area * f32::from(body.is_on_head(triangle));
        island.on_eye += area * f32::from(body.turns_with_eye(triangle));
        island.color.0 += area * color.unwrap_or_default().0;
    }
    island.color.0 /= island.area.max(f32::MIN_POSITIVE);
    Island { triangles, ..island }
}
