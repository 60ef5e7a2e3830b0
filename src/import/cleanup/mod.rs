//! From what a file says to what the renderer needs. Every format passes through [`finish`].

mod materials;
mod normals;
mod parts;
mod surface;
mod vertices;
mod weld;

pub(super) use vertices::Influences;

use super::error::{At, Result, ensure};
use crate::model::{Image, Model, MorphDelta, Pose, Texture, Vertex, limits};
use rayon::prelude::*;
use std::collections::BTreeMap;
use surface::Surface;

/// A model as a format's reader leaves it.
#[derive(Default)]
pub(super) struct Draft {
    /// All but the vertices, triangles, parts, images and morph deltas.
    pub model: Model,
    pub meshes: Vec<Mesh>,
    /// What the materials' textures index; `None` where a picture could not be read.
    pub images: Vec<Option<Image>>,
    /// By material, a texture whose green channel scales the outline's width.
    pub outline_masks: BTreeMap<usize, Texture>,
}

/// Triangles of one material.
#[derive(Clone, Default)]
pub(super) struct Mesh {
    /// What to call it in a message.
    pub place: String,
    /// Bound to the model's joints. The clean-up fills in what no file holds.
    pub vertices: Vec<Vertex>,
    /// Counter-clockwise in bind space.
    pub triangles: Vec<[u32; 3]>,
    /// Whether it came without normals, so that each triangle takes its own.
    pub flat: bool,
    pub material: usize,
    pub item: Option<usize>,
    /// Indices of the model's morphs, with what they do to this mesh's vertices.
    pub morphs: Vec<(usize, Vec<MorphDelta>)>,
}

/// Repairs, welds, sorts into parts and checks.
pub(super) fn finish(draft: Draft) -> Result<Model> {
    let Draft { mut model, mut meshes, images, outline_masks } = draft;
    meshes.retain(|mesh| !mesh.triangles.is_empty());
    ensure!(!meshes.is_empty(), "it has no triangles");
    model.check_skeleton()?;
    limits::VERTICES.check_sum(meshes.iter().map(vertices::count_when_repaired))?;
    let repaired: Vec<_> = meshes.par_iter_mut().map(|mesh| vertices::repair(mesh).at(&mesh.place)).collect();
    repaired.into_iter().collect::<Result<()>>()?;
    materials::bake_outline_masks(&mut meshes, &outline_masks, &images);
    materials::tidy(&mut model, &mut meshes, images);

    let mut welds = weld::by_position(&model, &meshes);
    let surface = Surface::measure(&mut meshes, &mut welds);
    let nodes = model.node_matrices(None, 0.0, &Pose::new());
    let rest: Vec<_> = model.joints.iter().map(|joint| nodes[joint.node] * joint.node_from_bind).collect();
    ensure!(rest.iter().all(|matrix| matrix.is_finite()), "its nodes' transforms are too large to multiply");
    let pieces = meshes.into_par_iter().zip(&welds.points).flat_map_iter(|(mut mesh, points)| {
        normals::fill_in(&mut mesh, points, &surface);
        parts::turn_mirrored(&mut mesh, &rest);
        parts::cut(mesh, points, &surface)
    });
    parts::assemble(&mut model, pieces.collect());
    model.check()?;
    Ok(model)
}

impl Mesh {
    fn corners(&self, triangle: [u32; 3]) -> [glam::Vec3A; 3] {
        triangle.map(|corner| self.vertices[corner as usize].position.into())
    }

    /// Replaces the vertices by copies of those that `sources` lists, with their morph deltas.
    /// The caller renumbers the triangles.
    fn select_vertices(&mut self, sources: &[u32]) {
        if !self.morphs.is_empty() {
            // The copies of each vertex, as linked lists.
            let mut first = vec![None; self.vertices.len()];
            let mut next = vec![None; sources.len()];
            for (copy, &source) in sources.iter().enumerate().rev() {
                next[copy] = first[source as usize].replace(copy as u32);
            }
            self.morphs.par_iter_mut().for_each(|(_, deltas)| {
                let copies = deltas.iter().flat_map(|&delta| {
                    std::iter::successors(first[delta.vertex as usize], |&copy| next[copy as usize])
                        .map(move |vertex| MorphDelta { vertex, ..delta })
                });
                *deltas = copies.collect();
                deltas.sort_unstable_by_key(|delta| delta.vertex);
            });
        }
        self.vertices = sources.par_iter().with_min_len(BATCH).map(|&s| self.vertices[s as usize]).collect();
    }
}

/// The fewest vertices or triangles that are worth handing to another thread.
const BATCH: usize = 4096;
