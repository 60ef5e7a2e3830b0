//! XPS / XNALara models, binary and text, and their poses.

mod binary;
mod names;
pub(super) mod pose;
mod source;
mod text;

pub(super) use binary::is_binary;

use super::{
    cleanup::{Draft, Mesh},
    color::linear_from_srgb,
    error::{At, Fault, Result, ensure},
    folder::{Folder, last_name},
    hierarchy::Hierarchy,
    images,
};
use crate::{
    files,
    model::{
        Alpha, Item, Joint, Material, Model, Node, Texture, Transform, Vertex,
        limits::{self, Limit},
    },
};
use glam::{Affine3A, Vec3};
use names::MeshName;
use rustc_hash::FxHashMap;
use source::{Layout, Source, StoredVertex};

const UV_LAYERS: Limit = Limit { max: 64, what: "UV layers" };
const TEXTURES: Limit = Limit { max: 64, what: "textures of one mesh" };
/// XNALara draws alpha from here up with depth writes, and the rest without.
const ALPHA: Alpha = Alpha::Blend { solid_from: 200.0 / 255.0, writes_depth: false };

pub(super) fn read_text(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    read(&mut text::Lines::new(&files::text(bytes)), folder, "")
}

pub(super) fn read_binary(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let mut source = binary::Bytes::new(bytes);
    let settings = source.header().map_err(|fault| Fault(format!("{}: {fault}", source.place())))?;
    // Other games use the extension `.mesh` too.
    let doubt = if is_binary(bytes) { "" } else { "it is broken, or not an XPS model: " };
    let mut draft = read(&mut source, folder, doubt)?;
    let model = &mut draft.model;
    model.materials.iter_mut().for_each(|material| material.two_sided = !settings.culls_back_faces);
    match pose::Bones::of(model).read(&settings.pose) {
        Ok((pose, _)) => model.pose = Some(pose).filter(|pose| !pose.is_empty()),
        Err(fault) => model.warnings.push(format!("the stored pose is left out: {fault}")),
    }
    Ok(draft)
}

fn read(source: &mut impl Source, folder: &Folder, doubt: &str) -> Result<Draft> {
    let mut reader = Reader::default();
    reader.read(source).map_err(|fault| Fault(format!("{doubt}{}: {fault}", source.place())))?;
    let Reader { mut draft, textures, .. } = reader;
    let found: Vec<_> =
        textures.iter().map(|path| folder.read(folder.find_by_name(path).or_else(|| folder.find(path)))).collect();
    let pictures = textures.iter().zip(&found).map(|(path, bytes)| (last_name(path), images::borrow(bytes)));
    draft.images = images::decode_all(&pictures.collect::<Vec<_>>(), &mut draft.model.warnings)?;
    Ok(draft)
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    has_bones: bool,
    /// The stored path of each image.
    textures: Vec<String>,
    /// Indices of images, by their file's name in lower case.
    images: FxHashMap<String, usize>,
    vertices: usize,
    triangles: usize,
}

impl Reader {
    fn read(&mut self, source: &mut impl Source) -> Result<()> {
        self.skeleton(source)?;
        // Every vertex is converted, and there are only 256 levels.
        let linear = std::array::from_fn(|level| linear_from_srgb(level as f32 / 255.0));
        let joints: Vec<u16> = (0..=u16::MAX).take(self.draft.model.joints.len()).collect();
        for _ in 0..source.bounded(Limit { what: "meshes", ..limits::MATERIALS }, 0, 17)? {
            let name = source.name("a mesh's name")?;
            self.mesh(source, &name, &joints, &linear).at(format_args!("mesh {name:?}"))?;
        }
        Ok(())
    }

    fn skeleton(&mut self, source: &mut impl Source) -> Result<()> {
        let mut nodes = Vec::new();
        let mut positions = Vec::new();
        for index in 0..source.bounded(Limit { what: "bones", ..limits::JOINTS }, 0, 15)? {
            let name = source.name("a bone's name")?;
            let parent = usize::try_from(source.parent()?).ok().filter(|&parent| parent != index);
            positions.push(source.position()?);
            nodes.push(Node { hidden: name.to_lowercase().starts_with("unused"), name, parent, ..Node::default() });
        }
        self.has_bones = !nodes.is_empty();
        if !self.has_bones {
            nodes.push(Node { name: "root ground".into(), ..Node::default() });
            positions.push(Vec3::ZERO);
        }
        for (node, position) in nodes.iter_mut().zip(&positions) {
            let origin = node.parent.and_then(|parent| positions.get(parent)).unwrap_or(&Vec3::ZERO);
            node.rest = Transform { translation: position - origin, ..Transform::IDENTITY };
        }
        let model = &mut self.draft.model;
        let hierarchy = Hierarchy::append(model, nodes, None, "bone")?;
        let joint =
            |(&node, position): (_, Vec3)| Joint { node, node_from_bind: Affine3A::from_translation(-position) };
        model.joints = hierarchy.nodes().iter().zip(positions).map(joint).collect();
        Ok(())
    }

    fn mesh(&mut self, source: &mut impl Source, name: &str, joints: &[u16], linear: &[f32; 256]) -> Result<()> {
        let uv_layers = source.bounded(UV_LAYERS, 0, 0)?;
        let mut diffuse = None;
        for _ in 0..source.bounded(TEXTURES, 0, 5)? {
            diffuse.get_or_insert((source.name("a texture's path")?, source.count("the texture's UV layer")?));
        }
        let diffuse_layer = diffuse.as_ref().map(|&(_, layer)| layer).filter(|&layer| layer < uv_layers);
        let layout = Layout { uv_layers, diffuse_layer: diffuse_layer.unwrap_or(0), has_bones: self.has_bones };

        let count = source.bounded(limits::VERTICES, self.vertices, 28)?;
        let mut vertices = Vec::with_capacity(count);
        for _ in 0..count {
            let StoredVertex { position, normal, color, uv, influences } = source.vertex(layout)?;
            let rgb = Vec3::from([0, 1, 2].map(|channel| linear[usize::from(color[channel])]));
            let color = rgb.extend(f32::from(color[3]) / 255.0);
            let mut vertex = Vertex { position, normal, color, uv: [uv; 2], ..Vertex::default() };
            influences.bind(&mut vertex, joints)?;
            vertices.push(vertex);
        }
        let mut triangles = Vec::new();
        for _ in 0..source.bounded(limits::TRIANGLES, self.triangles, 12)? {
            let [a, b, c] = source.triangle()?;
            let highest = a.max(b).max(c);
            ensure!((highest as usize) < count, "a triangle uses vertex {highest}, but there are {count}");
            // XPS has clockwise fronts.
            triangles.push([a, c, b]);
        }
        (self.vertices, self.triangles) = (self.vertices + count, self.triangles + triangles.len());

        let parsed = MeshName::parse(name);
        // Old files store 0 for an alpha that they do not use.
        if !parsed.has_alpha() || vertices.iter().all(|vertex| vertex.color.w == 0.0) {
            vertices.iter_mut().for_each(|vertex| vertex.color.w = 1.0);
        }
        let texture = diffuse.map(|(path, _)| path).filter(|path| !path.is_empty() && !triangles.is_empty());
        let (material, item) = (self.material(&parsed, texture), self.item(&parsed));
        let place = format!("mesh {name:?}");
        self.draft.meshes.push(Mesh { place, vertices, triangles, material, item, ..Mesh::default() });
        Ok(())
    }

    fn material(&mut self, mesh: &MeshName, texture: Option<String>) -> usize {
        let image = texture.map(|path| {
            *self.images.entry(last_name(&path).to_lowercase()).or_insert_with(|| {
                self.textures.push(path);
                self.textures.len() - 1
            })
        });
        let materials = &mut self.draft.model.materials;
        materials.push(Material {
            name: mesh.name.into(),
            base_texture: image.map(Texture::new),
            alpha: if mesh.has_alpha() { ALPHA } else { Alpha::Opaque },
            two_sided: true,
            unlit: mesh.is_unlit(),
            ..Material::default()
        });
        materials.len() - 1
    }

    fn item(&mut self, mesh: &MeshName) -> Option<usize> {
        let (label, shown) = mesh.item?;
        let Model { items, .. } = &mut self.draft.model;
        items.iter().position(|item| item.name == label && item.shown == shown).or_else(|| {
            items.push(Item { name: label.into(), shown });
            Some(items.len() - 1)
        })
    }
}
