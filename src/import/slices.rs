//! Models from a program's own triangles.

use super::{
    cleanup::{self, Draft, Mesh},
    error::{Error, Result, ensure},
};
use crate::{
    model::{Image, Joint, Material, Model, Node, Vertex, limits},
    open::Open,
};

/// One rigid mesh. Each of `normals`, `uvs` and `colors` is empty, or as long as `positions`.
#[derive(Clone, Debug, Default)]
pub struct Slices<'a> {
    /// Where the vertices are.
    pub positions: &'a [[f32; 3]],
    /// Indices into `positions`, counter-clockwise seen from outside.
    pub triangles: &'a [[u32; 3]],
    /// Shading normals. Without them each triangle is flat.
    pub normals: &'a [[f32; 3]],
    /// Texture coordinates, from the top left.
    pub uvs: &'a [[f32; 2]],
    /// Linear colour and alpha.
    pub colors: &'a [[f32; 4]],
    /// What it is made of.
    pub material: Material,
    /// The pictures that the material's textures name.
    pub images: &'a [Image],
    #[doc(hidden)]
    pub _open: Open,
}

/// Builds a model, with the clean-up that files get.
pub fn from_slices(name: &str, slices: Slices) -> Result<Model, Error> {
    draft(name, slices).and_then(|draft| cleanup::finish(draft, |_| Ok(()))).map_err(|fault| fault.in_file(name))
}

fn draft(name: &str, slices: Slices) -> Result<Draft> {
    let Slices { positions, triangles, normals, uvs, colors, material, images, .. } = slices;
    limits::VERTICES.check(positions.len())?;
    limits::TRIANGLES.check(triangles.len())?;
    for (what, count) in [("normals", normals.len()), ("uvs", uvs.len()), ("colors", colors.len())] {
        ensure!(count == 0 || count == positions.len(), "{count} {what} for {} positions", positions.len());
    }
    for texture in material.textures() {
        ensure!(texture.image < images.len(), "the material's image {} does not exist", texture.image);
    }
    let vertex = |index: usize| Vertex {
        position: positions[index].into(),
        normal: normals.get(index).copied().unwrap_or_default().into(),
        uv: [uvs.get(index).copied().unwrap_or_default().into(); 2],
        color: colors.get(index).copied().unwrap_or([1.0; 4]).into(),
        ..Vertex::default()
    };
    let mesh = Mesh {
        place: "the mesh".into(),
        vertices: (0..positions.len()).map(vertex).collect(),
        triangles: triangles.to_vec(),
        flat: normals.is_empty(),
        ..Mesh::default()
    };
    let model = Model {
        name: name.into(),
        materials: vec![material],
        nodes: vec![Node { name: name.into(), ..Node::default() }],
        joints: vec![Joint::default()],
        ..Model::default()
    };
    Ok(Draft { model, meshes: vec![mesh], images: images.iter().cloned().map(Some).collect(), ..Draft::default() })
}
