//! From meshes to parts: one for each material, item and kind of shell, since each part costs draws.

use super::{
    draft::{BATCH, Mesh},
    surface::{Surface, scramble},
};
use crate::model::{Model, MorphDelta, Part, Shell, Vertex};
use glam::Affine3A;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Some of a mesh's triangles, all of one kind of shell.
pub(super) struct Piece {
    shell: Shell,
    mesh: Mesh,
    /// By vertex.
    points: Vec<u32>,
}

/// What the clean-up knows of a model's vertices and triangles, and the model does not keep.
pub(super) struct Origins {
    /// By vertex, its point of the welded surface.
    pub points: Vec<u32>,
    /// By point, its connected surface.
    pub patches: Vec<u32>,
    pub patch_count: usize,
    /// For each run of triangles, the name of its mesh and where it ends.
    pub meshes: Vec<(String, u32)>,
}

impl Origins {
    pub fn patch_of(&self, vertex: u32) -> u32 {
        self.patches[self.points[vertex as usize] as usize]
    }
}

/// Turns the triangles that the rest pose mirrors, so that counter-clockwise is the front there too.
pub(super) fn turn_mirrored(mesh: &mut Mesh, rest: &[Affine3A]) {
    let mut triangles = std::mem::take(&mut mesh.triangles);
    triangles.par_iter_mut().with_min_len(BATCH).for_each(|triangle| {
        if mesh.skin(triangle[0] as usize).blend(rest).matrix3.determinant() < 0.0 {
            triangle.swap(1, 2);
        }
    });
    mesh.triangles = triangles;
}

/// Splits a mesh by kind of shell, and merges its equal vertices.
pub(super) fn cut(mut mesh: Mesh, points: &[u32], surface: &Surface) -> Vec<Piece> {
    let first_equal = first_equal(&mesh, points);
    let shells: Vec<Shell> = points.iter().map(|&point| surface.patch(point).shell()).collect();
    let mut kinds = vec![Shell::Closed, Shell::Open, Shell::Sheet, Shell::InsideOut];
    kinds.retain(|kind| shells.contains(kind));
    let mut pieces = Vec::new();
    while let Some(kind) = kinds.pop() {
        let mut piece = if kinds.is_empty() { std::mem::take(&mut mesh) } else { mesh.clone() };
        piece.triangles.retain(|triangle| shells[triangle[0] as usize] == kind);
        piece.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner = first_equal[*corner as usize]);
        let kept = piece.drop_unused();
        let points = kept.iter().map(|&vertex| points[vertex as usize]).collect();
        pieces.extend((!kept.is_empty()).then_some(Piece { shell: kind, mesh: piece, points }));
    }
    pieces
}

/// For each vertex, the first one that equals it in every way, morphs included.
fn first_equal(mesh: &Mesh, points: &[u32]) -> Vec<u32> {
    let digest = |seed: u64, numbers: &[f32]| {
        numbers.iter().fold(seed, |digest, number| scramble(digest ^ u64::from((number + 0.0).to_bits())))
    };
    // Most points have one vertex, which needs no comparing. Counting modulo a size is close enough.
    let bucket = |point: u32| point as usize & (points.len().next_power_of_two() - 1);
    let mut sharing = vec![0_u8; points.len().next_power_of_two()];
    points.iter().for_each(|&point| sharing[bucket(point)] = sharing[bucket(point)].saturating_add(1));
    let shared = |vertex: usize| sharing[bucket(points[vertex])] > 1;

    let mut morphing = vec![0; points.len()];
    for (morph, deltas) in &mesh.morphs {
        for delta in deltas.iter().filter(|delta| shared(delta.vertex as usize)) {
            let numbers = [delta.position.to_array(), delta.normal.to_array()];
            let sum = &mut morphing[delta.vertex as usize];
            *sum = digest(scramble(*sum ^ *morph as u64), numbers.as_flattened());
        }
    }
    let mut firsts = FxHashMap::default();
    let first = |(index, vertex): (usize, &Vertex)| {
        if !shared(index) {
            return index as u32;
        }
        let Vertex { normal, uv, color, .. } = vertex;
        let look = [normal.x, normal.y, normal.z, uv[0].x, uv[0].y, uv[1].x, uv[1].y, color.element_sum()];
        let first = *firsts.entry((points[index], digest(morphing[index], &look))).or_insert(index as u32);
        let equal = mesh.vertices[first as usize] == *vertex && mesh.skin(first as usize) == mesh.skin(index);
        if equal { first } else { index as u32 }
    };
    mesh.vertices.iter().enumerate().map(first).collect()
}

/// Moves the pieces into the model, in order of material and otherwise in the file's order.
pub(super) fn assemble(model: &mut Model, mut pieces: Vec<Piece>, surface: Surface) -> Origins {
    let (patch_count, patches) = (surface.patches.len(), surface.patch_of);
    let mut origins = Origins { points: Vec::new(), patches, patch_count, meshes: Vec::new() };
    pieces.sort_by_key(|Piece { shell, mesh, .. }| (mesh.material, mesh.item, *shell));
    for Piece { shell, mut mesh, points } in pieces {
        let (first_vertex, first_triangle) = (model.vertices.len() as u32, model.triangles.len() as u32);
        mesh.triangles.as_flattened_mut().iter_mut().for_each(|corner| *corner += first_vertex);
        for (extra, vertex) in mesh.extra_weights.into_iter().zip(first_vertex as usize..) {
            extra.put(&mut model.extra_weights, vertex);
        }
        append(&mut model.vertices, mesh.vertices);
        append(&mut model.triangles, mesh.triangles);
        for (morph, mut deltas) in mesh.morphs {
            deltas.iter_mut().for_each(|MorphDelta { vertex, .. }| *vertex += first_vertex);
            append(&mut model.morphs[morph].deltas, deltas);
        }
        let (vertex_end, triangle_end) = (model.vertices.len() as u32, model.triangles.len() as u32);
        append(&mut origins.points, points);
        origins.meshes.push((mesh.name, triangle_end));
        match model.parts.last_mut() {
            Some(last) if (last.material, last.item, last.shell) == (mesh.material, mesh.item, shell) => {
                (last.vertices.end, last.triangles.end) = (vertex_end, triangle_end);
            }
            _ => model.parts.push(Part {
                vertices: first_vertex..vertex_end,
                triangles: first_triangle..triangle_end,
                material: mesh.material,
                item: mesh.item,
                shell,
            }),
        }
    }
    origins
}

/// Spares the copy for a model of one large mesh.
fn append<T>(list: &mut Vec<T>, mut more: Vec<T>) {
    if list.is_empty() { *list = more } else { list.append(&mut more) }
}
