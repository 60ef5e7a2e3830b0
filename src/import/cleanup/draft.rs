//! What a format's reader hands to the clean-up.

use crate::model::{ExtraWeights, Image, Joint, Model, MorphDelta, Skin, Texture, Vertex};
use glam::Vec3A;
use rayon::prelude::*;
use std::collections::BTreeMap;

/// A model as a format's reader leaves it.
#[derive(Default)]
pub(in crate::import) struct Draft {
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
pub(in crate::import) struct Mesh {
    /// What to call it in a message.
    pub place: String,
    /// Its name in the file, which may tell its role.
    pub name: String,
    /// Bound to the model's joints, unless it is `rigid`. The clean-up fills in what no file holds.
    pub vertices: Vec<Vertex>,
    /// As in a [`Model`].
    pub extra_weights: Vec<ExtraWeights>,
    /// For a mesh with no skin, what moves all of it. The clean-up adds that to the model's joints.
    pub rigid: Option<Joint>,
    /// Counter-clockwise in bind space.
    pub triangles: Vec<[u32; 3]>,
    /// Whether it came without normals, so that each triangle takes its own.
    pub flat: bool,
    pub material: usize,
    pub item: Option<usize>,
    /// Indices of the model's morphs, with what they do to this mesh's vertices.
    pub morphs: Vec<(usize, Vec<MorphDelta>)>,
}

impl Mesh {
    pub(super) fn skin(&self, vertex: usize) -> Skin {
        Skin::new(&self.vertices[vertex], ExtraWeights::at(&self.extra_weights, vertex))
    }

    pub(super) fn corners(&self, triangle: [u32; 3]) -> [Vec3A; 3] {
        triangle.map(|corner| self.vertices[corner as usize].position.into())
    }

    /// Makes its back its front.
    pub fn turn_over(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        self.vertices.iter_mut().for_each(|vertex| vertex.normal = -vertex.normal);
        self.morphs.iter_mut().flat_map(|(_, deltas)| deltas).for_each(|delta| delta.normal = -delta.normal);
    }

    /// Drops the vertices that no triangle uses. Returns the earlier numbers of those that stay.
    pub(super) fn drop_unused(&mut self) -> Vec<u32> {
        let (corners, mut numbers) = (self.triangles.as_flattened_mut(), vec![u32::MAX; self.vertices.len()]);
        corners.iter().for_each(|&corner| numbers[corner as usize] = 0);
        let kept: Vec<u32> = (0..numbers.len() as u32).filter(|&vertex| numbers[vertex as usize] == 0).collect();
        if kept.len() < numbers.len() {
            (0..).zip(&kept).for_each(|(new, &old)| numbers[old as usize] = new);
            corners.iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
            self.select_vertices(&kept);
        }
        kept
    }

    /// Replaces the vertices by copies of those that `sources` lists, with their morph deltas.
    /// The caller renumbers the triangles.
    pub(super) fn select_vertices(&mut self, sources: &[u32]) {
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
        self.extra_weights = ExtraWeights::select(&self.extra_weights, sources.iter().copied());
        self.vertices = sources.par_iter().with_min_len(BATCH).map(|&s| self.vertices[s as usize]).collect();
    }
}

/// The fewest vertices or triangles that are worth handing to another thread.
pub(super) const BATCH: usize = 4096;
