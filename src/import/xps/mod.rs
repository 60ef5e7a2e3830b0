//! XPS / XNALara models, binary and text, and their poses.

mod binary;
mod names;
pub(super) mod pose;
mod source;
mod text;
mod textures;

pub(super) use binary::is_binary;

use super::{
    cleanup::{Draft, Mesh},
    error::{At, Fault, Result, ensure},
    folder::{Folder, has_lost_letters},
    hierarchy::Hierarchy,
};
use crate::{
    files,
    model::{
        Alpha, Item, Material, Model, Node, Texture, Vertex,
        color::linear_from_srgb,
        limits::{self, Limit},
    },
};
use glam::{Affine2, Vec2, Vec3};
use names::MeshName;
use source::{Layout, Source, StoredVertex};
use text::Lines;
use textures::{NormalAxes, Textures};

const UV_LAYERS: Limit = Limit { max: 64, what: "UV layers" };
const TEXTURES: Limit = Limit { max: 64, what: "textures of one mesh" };

pub(super) fn read_text(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let text = files::text(bytes);
    // Only the rest of the file tells an empty name from a blank line before a name that is a number.
    let reader = Reader::of(Lines::new(&text)).or_else(|_| Reader::of(Lines::new(&text).with_blank_names()));
    reader?.finish(folder, NormalAxes::default())
}

pub(super) fn read_binary(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let mut source = binary::Bytes::new(bytes);
    let settings = source.header().map_err(|fault| Fault(format!("{}: {fault}", source.place())))?;
    // Other games use the extension `.mesh` too.
    let doubt = if is_binary(bytes) { "" } else { "it is broken, or not an XPS model: " };
    let mut draft =
        Reader::of(source).map_err(|fault| Fault(format!("{doubt}{fault}")))?.finish(folder, settings.normal_axes)?;
    let model = &mut draft.model;
    model.materials.iter_mut().for_each(|material| material.two_sided = !settings.culls_back_faces);
    if !settings.pose.trim().is_empty() {
        match pose::Bones::of(model).read(&settings.pose) {
            Ok((pose, warnings)) => {
                model.pose = Some(pose).filter(|pose| !pose.is_empty());
                model.warnings.extend(warnings.iter().map(|warning| format!("the stored pose: {warning}")));
            }
            Err(fault) => model.warnings.push(format!("the stored pose is left out: {fault}")),
        }
    }
    Ok(draft)
}

#[derive(Default)]
struct Reader {
    draft: Draft,
    has_bones: bool,
    textures: Textures,
    vertices: usize,
    triangles: usize,
}

impl Reader {
    fn of(mut source: impl Source) -> Result<Self> {
        let mut reader = Self::default();
        reader.read(&mut source).map_err(|fault| Fault(format!("{}: {fault}", source.place())))?;
        Ok(reader)
    }

    fn finish(self, folder: &Folder, axes: NormalAxes) -> Result<Draft> {
        let Self { mut draft, textures, .. } = self;
        let Model { nodes, materials, warnings, .. } = &mut draft.model;
        let names = nodes.iter().map(|node| &node.name).chain(materials.iter().map(|material| &material.name));
        if names.chain(textures.paths()).any(|name| has_lost_letters(name)) {
            warnings.push("some of its names are not UTF-8, and may be taken for each other; save it as UTF-8".into());
        }
        draft.images = textures.decode(folder, axes, warnings)?;
        Ok(draft)
    }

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
        Hierarchy::append_bones(&mut self.draft.model, nodes, &positions).map(drop)
    }

    fn mesh(&mut self, source: &mut impl Source, name: &str, joints: &[u16], linear: &[f32; 256]) -> Result<()> {
        let uv_layers = source.bounded(UV_LAYERS, 0, 0)?;
        let mut paths = Vec::new();
        let mut layers = Vec::new();
        for _ in 0..source.bounded(TEXTURES, 0, 5)? {
            paths.push(source.name("a texture's path")?);
            layers.push(source.count("the texture's UV layer")?);
        }
        let parsed = MeshName::parse(name);
        let exists = |layer: &usize| *layer < uv_layers;
        let diffuse_layer = layers.first().copied().filter(exists).unwrap_or(0);
        let map_layer = parsed.map().and_then(|map| map.uv_layer.or(layers.get(map.slot).copied())).filter(exists);
        let normal_layer = parsed.normal_slot().and_then(|slot| layers.get(slot).copied()).filter(exists);
        let other_layer = map_layer.into_iter().chain(normal_layer).find(|&layer| layer != diffuse_layer);
        let kept_layers = [diffuse_layer, other_layer.unwrap_or(diffuse_layer)];
        let uv_sets = [map_layer, normal_layer].map(|layer| usize::from(layer.is_some() && layer == other_layer));
        let layout = Layout { uv_layers, kept_layers, has_bones: self.has_bones };

        let count = source.bounded(limits::VERTICES, self.vertices, 28)?;
        let (mut vertices, mut extra_weights) = (Vec::with_capacity(count), Vec::new());
        for _ in 0..count {
            let StoredVertex { position, normal, color, uv, influences } = source.vertex(layout)?;
            let rgb = Vec3::from([0, 1, 2].map(|channel| linear[usize::from(color[channel])]));
            let color = rgb.extend(f32::from(color[3]) / 255.0);
            let mut vertex = Vertex { position, normal, color, uv, ..Vertex::default() };
            influences.bind(&mut vertex, joints)?.put(&mut extra_weights, vertices.len());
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

        // Old files store 0 for an alpha that they do not use.
        if !parsed.has_alpha() || vertices.iter().all(|vertex| vertex.color.w == 0.0) {
            vertices.iter_mut().for_each(|vertex| vertex.color.w = 1.0);
        }
        let shown_paths = if triangles.is_empty() { &[] } else { &paths[..] };
        let (material, item) = (self.material(&parsed, shown_paths, uv_sets), self.item(&parsed));
        paths.into_iter().for_each(|path| self.textures.note(path));
        let place = format!("mesh {name:?}");
        self.draft.meshes.push(Mesh { place, vertices, extra_weights, triangles, material, item, ..Mesh::default() });
        Ok(())
    }

    /// `uv_sets` are those of its map and of its normal map.
    fn material(&mut self, mesh: &MeshName, paths: &[String], uv_sets: [usize; 2]) -> usize {
        let mut texture =
            |slot: usize, is_normal_map| self.textures.image(paths.get(slot)?, is_normal_map).map(Texture::new);
        let base_texture = texture(0, false);
        let normal_texture =
            mesh.normal_slot().and_then(|slot| Some(Texture { uv_set: uv_sets[1], ..texture(slot, true)? }));
        let mut map = |is_emission: bool| {
            let map = mesh.map().filter(|map| map.is_emission == is_emission)?;
            let transform = Affine2::from_scale(Vec2::splat(map.tiles));
            Some(Texture { uv_set: uv_sets[0], transform, ..texture(map.slot, false)? })
        };
        let (light_map, emissive_texture) = (map(false), map(true));
        let materials = &mut self.draft.model.materials;
        materials.push(Material {
            name: if mesh.name.is_empty() { format!("mesh {}", materials.len()) } else { mesh.name.into() },
            base_texture,
            light_map,
            emissive: emissive_texture.map_or(Vec3::ZERO, |_| Vec3::ONE),
            emissive_texture,
            normal_texture,
            alpha: if mesh.has_alpha() { Alpha::BLEND } else { Alpha::Opaque },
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
            items.push(Item { name: label.into(), shown, ..Item::default() });
            Some(items.len() - 1)
        })
    }
}
