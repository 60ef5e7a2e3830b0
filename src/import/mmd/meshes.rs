//! One list of vertices and triangles, as a mesh for each material.

use super::file::{self, File};
use crate::{
    import::{
        cleanup::{Influences, Mesh},
        error::{At, Result, ensure},
    },
    model::{Model, Vertex, limits},
};
use rustc_hash::FxHashMap;

/// The meshes by material, and the copies that they have of the file's vertices.
pub(super) struct Meshes {
    pub meshes: Vec<Mesh>,
    /// By the file's vertex, each mesh that has it, and its number there.
    pub copies: Vec<Vec<(usize, u32)>>,
}

impl Meshes {
    pub fn read(file: &File, model: &Model) -> Result<Self> {
        let joints = Vec::from_iter((0..=u16::MAX).take(model.joints.len()));
        let mut read = Self { meshes: Vec::new(), copies: vec![Vec::new(); file.vertices.len()] };
        let (mut corners, mut total) = (&file.corners[..], 0);
        for (index, material) in file.materials.iter().enumerate() {
            let place = format!("material {index}");
            let own = corners.split_off(..material.corners.min(corners.len())).unwrap_or_default();
            let mut mesh = Mesh { material: index, ..Mesh::default() };
            let mut numbers = FxHashMap::default();
            let mut number = |corner: u32| {
                let (at, count) = (corner as usize, file.vertices.len());
                ensure!(at < count, "{place}: a triangle uses vertex {corner}, but there are {count}");
                let next = mesh.vertices.len() as u32;
                let number = *numbers.entry(corner).or_insert(next);
                if number == next {
                    mesh.vertices.push(vertex(&file.vertices[at], &joints).at(format_args!("vertex {at}"))?);
                    read.copies[at].push((index, number));
                }
                Ok(number)
            };
            // The mirror of a clockwise front in a left-handed space is still clockwise.
            let triangles = own.as_chunks().0.iter().map(|&[a, b, c]| Ok([number(a)?, number(c)?, number(b)?]));
            let triangles = triangles.collect::<Result<_>>()?;
            total += mesh.vertices.len();
            limits::VERTICES.check(total)?;
            read.meshes.push(Mesh { place, triangles, ..mesh });
        }
        Ok(read)
    }

    pub fn copies(&self, vertex: usize) -> &[(usize, u32)] {
        self.copies.get(vertex).map_or(&[], Vec::as_slice)
    }
}

/// Its outline's width may still be more than 1.
fn vertex(stored: &file::Vertex, joints: &[u16]) -> Result<Vertex> {
    let &file::Vertex { position, normal, uv, weights, edge_scale, .. } = stored;
    let outline_width = if edge_scale.is_finite() { edge_scale.max(0.0) } else { 1.0 };
    let (mut vertex, mut influences) =
        (Vertex { position, normal, uv, outline_width, ..Vertex::default() }, Influences::default());
    weights
        .into_iter()
        .for_each(|(bone, weight)| bone.into_iter().for_each(|bone| influences.add(bone.into(), weight)));
    influences.bind(&mut vertex, joints)?;
    Ok(vertex)
}
