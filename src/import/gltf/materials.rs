//! Materials and their textures: only the colour, the glow, the normals and the alpha, which a toon look needs.

use super::{
    buffers::{Data, fetch, uri_name},
    document::Document,
    mtoon,
    value::Lenient,
};
use crate::{
    import::{
        cleanup::Draft,
        error::{Fault, Result},
        folder::Folder,
        images,
    },
    model::{Alpha, Image, Material, Minify, Sampler, Texture, Wrap, limits},
};
use glam::{Affine2, Vec2, Vec3, Vec4};
use gltf::json::texture::{CLAMP_TO_EDGE, LINEAR, MIRRORED_REPEAT, NEAREST};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde_json::Value;
use std::collections::BTreeSet;

/// Fills in the file's materials and then the default one. Those not `used` stay blank.
/// Returns, for each, the file's two sets of texture coordinates that its vertices need.
pub(super) fn read_used(
    document: &Document,
    used: &BTreeSet<usize>,
    textures: &mut Textures,
    draft: &mut Draft,
) -> Result<Vec<[u32; 2]>> {
    let all = document.materials.list();
    limits::MATERIALS.check(all.len())?;
    fn mtoon(json: &Value) -> Option<&Value> {
        json["extensions"].get("VRMC_materials_mtoon").filter(|mtoon| mtoon.is_object())
    }
    let is_vrm = document.extensions["VRMC_vrm"].is_object() || all.iter().any(|json| mtoon(json).is_some());
    draft.model.materials = vec![Material { name: "default".into(), ..Material::default() }; all.len() + 1];
    let mut uv_sets = vec![[0, 1]; all.len() + 1];
    for (index, json) in used.iter().filter_map(|&index| Some((index, all.get(index)?))) {
        let mut material = read(json, index, textures);
        if is_vrm {
            mtoon::set_order(&mut material, json);
        }
        if let Some((look, outline_mask)) = mtoon(json).map(|json| mtoon::read(json, |info| textures.get(info))) {
            // Unlit is only what viewers without MToon fall back on.
            (material.mtoon, material.unlit) = (Some(look), false);
            draft.outline_masks.extend(outline_mask.map(|mask| (index, mask)));
        }
        if material.unlit {
            (material.emissive, material.emissive_texture) = (Vec3::ZERO, None);
        } else {
            material.normal_texture = textures.get(&json["normalTexture"]);
            material.normal_scale = json["normalTexture"]["scale"].number_or(1.0);
        }
        let mut all = Vec::from_iter(material.texture_slots().flatten().chain(draft.outline_masks.get_mut(&index)));
        if !choose_uv_sets(&mut all, &mut uv_sets[index]) {
            let warning =
                format!("material {:?} uses over two UV sets, and the first stands in for the rest", material.name);
            draft.model.warnings.push(warning);
        }
        draft.model.materials[index] = material;
    }
    Ok(uv_sets)
}

/// Makes `textures` index `sets`, which become the first two that they use. Returns whether two are enough.
fn choose_uv_sets(textures: &mut [&mut Texture], sets: &mut [u32; 2]) -> bool {
    if textures.iter().all(|texture| texture.uv_set < 2) {
        return true;
    }
    let first = textures[0].uv_set;
    let second = textures.iter().map(|texture| texture.uv_set).find(|&set| set != first).unwrap_or(first);
    let enough = textures.iter().all(|texture| [first, second].contains(&texture.uv_set));
    textures.iter_mut().for_each(|texture| texture.uv_set = usize::from(texture.uv_set == second));
    *sets = [first as u32, second as u32];
    enough
}

pub(super) fn emissive_strength(material: &Value) -> f32 {
    let extensions = &material["extensions"];
    let strength = extensions["KHR_materials_emissive_strength"]["emissiveStrength"].number();
    strength.or(extensions["VRMC_materials_hdr_emissiveMultiplier"]["emissiveMultiplier"].number()).unwrap_or(1.0)
}

fn read(json: &Value, index: usize, textures: &mut Textures) -> Material {
    let extensions = &json["extensions"];
    let (color, texture) = match &extensions["KHR_materials_pbrSpecularGlossiness"] {
        Value::Null => {
            let pbr = &json["pbrMetallicRoughness"];
            (&pbr["baseColorFactor"], &pbr["baseColorTexture"])
        }
        glossy => (&glossy["diffuseFactor"], &glossy["diffuseTexture"]),
    };
    let emissive = json["emissiveFactor"].numbers().map_or(Vec3::ZERO, Vec3::from) * emissive_strength(json);
    let rgb = || color.numbers().map(|rgb| Vec3::from(rgb).extend(1.0));
    Material {
        name: Some(json["name"].text()).filter(|n| !n.is_empty()).map_or(format!("material {index}"), Into::into),
        base_color: color.numbers().map(Vec4::from).or_else(rgb).unwrap_or(Vec4::ONE),
        base_texture: textures.get(texture),
        emissive,
        emissive_texture: textures.get(&json["emissiveTexture"]),
        alpha: match json["alphaMode"].text() {
            "MASK" => Alpha::Mask { cutoff: json["alphaCutoff"].number_or(0.5) },
            "BLEND" => Alpha::BLEND,
            _ => Alpha::Opaque,
        },
        two_sided: json["doubleSided"] == true,
        unlit: !extensions["KHR_materials_unlit"].is_null(),
        ..Material::default()
    }
}

/// Notes which images the materials ask for, so that no others are decoded.
pub(super) struct Textures<'a> {
    document: &'a Document,
    /// The file's index for each image asked for; `None` for a texture that has none.
    wanted: Vec<Option<usize>>,
    numbers: FxHashMap<Option<usize>, usize>,
}

impl<'a> Textures<'a> {
    pub fn new(document: &'a Document) -> Self {
        Self { document, wanted: Vec::new(), numbers: FxHashMap::default() }
    }

    /// The texture that a `textureInfo` object names.
    pub fn get(&mut self, info: &Value) -> Option<Texture> {
        let transform = &info["extensions"]["KHR_texture_transform"];
        let pair = |name: &str, default| transform[name].numbers().map_or(default, Vec2::from);
        let angle = -transform["rotation"].number_or(0.0);
        Some(Texture {
            uv_set: transform["texCoord"].index().or(info["texCoord"].index()).unwrap_or(0),
            transform: Affine2::from_scale_angle_translation(
                pair("scale", Vec2::ONE),
                angle,
                pair("offset", Vec2::ZERO),
            ),
            ..self.by_index(&info["index"])?
        })
    }

    /// One of the file's textures, as it lies on the first set of coordinates.
    pub fn by_index(&mut self, index: &Value) -> Option<Texture> {
        let json = &self.document.textures[index.index()?];
        let source = |extension: &str| json["extensions"][extension]["source"].index();
        let image = source("EXT_texture_webp").or(json["source"].index());
        let image = image.or(source("KHR_texture_basisu")).or(source("MSFT_texture_dds"));
        let number = *self.numbers.entry(image).or_insert_with(|| {
            self.wanted.push(image);
            self.wanted.len() - 1
        });
        let sampler = json["sampler"].index().map_or(&Value::Null, |index| &self.document.samplers[index]);
        let code = |name: &str| sampler[name].index().unwrap_or(0) as u32;
        let wrap = ["wrapS", "wrapT"].map(|axis| match code(axis) {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        });
        let minify = match code("minFilter") {
            LINEAR => Minify::Linear,
            NEAREST => Minify::Nearest,
            _ => Minify::Mipmaps,
        };
        Some(Texture {
            sampler: Sampler { wrap, nearest: code("magFilter") == NEAREST },
            minify,
            ..Texture::new(number)
        })
    }

    pub fn decode(&self, data: &Data, folder: &Folder, warnings: &mut Vec<String>) -> Result<Vec<Option<Image>>> {
        let json = |index: Option<usize>| index.map_or(&Value::Null, |index| &self.document.images[index]);
        let fetched: Vec<_> = (self.wanted.par_iter())
            .map(|&index| {
                let uri = json(index)["uri"].as_str().filter(|uri| !uri.is_empty());
                let name = uri.and_then(uri_name).or(json(index)["name"].as_str()).map(String::from);
                let name = name.or(index.map(|index| format!("image {index}"))).unwrap_or_default();
                (name, uri.map(|uri| fetch(uri, folder)))
            })
            .collect();
        let pictures = fetched.iter().zip(&self.wanted).map(|((name, fetched), &index)| {
            let bytes = match (json(index)["bufferView"].index(), fetched) {
                (Some(view), _) => data.view(view),
                (None, Some(fetched)) => images::borrow(fetched),
                (None, None) => Err(Fault("it has no picture in a format that is read".into())),
            };
            (name.as_str(), bytes)
        });
        images::decode_all(&pictures.collect::<Vec<_>>(), warnings)
    }
}
