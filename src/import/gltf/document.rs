//! The JSON of a glTF file, repaired where the gltf crate's types would refuse what exporters write.

use super::value::Lenient;
use crate::{
    files,
    import::{
        error::{At, Fault, Result, ensure},
        parallel::try_map,
    },
    model::limits::{self, Limit},
};
use gltf::json;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json, value::RawValue};

/// A few bytes of JSON can become hundreds in memory, so its punctuation is counted before it is parsed.
const JSON: [Limit; 2] = [Limit { max: 1 << 21, what: "JSON objects" }, Limit { max: 1 << 23, what: "JSON values" }];
/// Untyped JSON takes the most room.
const LOOSE_JSON: [Limit; 2] = [Limit { max: 1 << 18, ..JSON[0] }, Limit { max: 1 << 20, ..JSON[1] }];

/// How the names begin of extensions that are either read or needless for a toon look.
const KNOWN_EXTENSIONS: [&str; 23] = [
    "KHR_draco_mesh_compression",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_dds",
    "KHR_materials_",
    "EXT_materials_",
    "ADOBE_materials_",
    "MSFT_packing_",
    "MSFT_lod",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_pointer",
    "KHR_node_",
    "KHR_xmp",
    "KHR_audio",
    "KHR_interactivity",
    "KHR_physics_",
    "KHR_implicit_shapes",
    "VRM",
];

/// Geometry is typed and must be right. What describes the look stays loose, as it is mostly extensions.
pub(super) struct Document {
    pub accessors: Vec<json::Accessor>,
    pub animations: Vec<json::Animation>,
    /// For each, the sampler and the `KHR_animation_pointer` of its channels that move neither nodes nor morphs.
    pub pointers: Vec<Vec<(usize, String)>>,
    pub buffers: Vec<json::Buffer>,
    pub views: Vec<json::buffer::View>,
    pub meshes: Vec<json::Mesh>,
    pub nodes: Vec<json::Node>,
    pub skins: Vec<json::Skin>,
    /// The nodes of the scene that is shown, if there is one.
    pub roots: Vec<usize>,
    pub materials: Value,
    pub textures: Value,
    pub images: Value,
    pub samplers: Value,
    pub extensions: Value,
}

type Section<'a> = Option<Vec<&'a RawValue>>;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", expecting = "a glTF 2.0 object")]
struct Sections<'a> {
    #[serde(borrow)]
    accessors: Section<'a>,
    animations: Section<'a>,
    buffers: Section<'a>,
    buffer_views: Section<'a>,
    meshes: Section<'a>,
    nodes: Section<'a>,
    skins: Section<'a>,
    asset: Option<&'a RawValue>,
    scene: Option<&'a RawValue>,
    scenes: Option<&'a RawValue>,
    materials: Option<&'a RawValue>,
    textures: Option<&'a RawValue>,
    images: Option<&'a RawValue>,
    samplers: Option<&'a RawValue>,
    extensions: Option<&'a RawValue>,
    extensions_required: Option<&'a RawValue>,
}

impl Document {
    /// Also returns a GLB file's binary chunk.
    pub fn parse(bytes: &[u8]) -> Result<(Self, Option<&[u8]>)> {
        let (text, binary) = if bytes.starts_with(b"glTF") { split_glb(bytes)? } else { (bytes, None) };
        let text = files::text(text);
        let text = text.trim_end_matches('\0');
        ensure!(!text.trim().is_empty(), "it is empty");
        ensure!(text.trim_start().starts_with('{'), "it is not a glTF, GLB, VRM, FBX, BVH, PMX, PMD, VMD or XPS file");
        check_size(&[text], JSON)?;
        let sections: Sections = serde_json::from_str(text).at("its JSON is broken, or not glTF 2.0")?;

        let Sections { asset, scene, scenes, materials, textures, images, samplers, extensions, .. } = sections;
        let loose =
            [asset, scene, scenes, materials, textures, images, samplers, extensions, sections.extensions_required];
        let loose = loose.map(|raw| raw.map_or("null", RawValue::get));
        check_size(&loose, LOOSE_JSON).at("its materials and extensions")?;
        let [asset, scene, scenes, materials, textures, images, samplers, extensions, required] =
            loose.map(|text| serde_json::from_str::<Value>(text).at("its JSON is broken"));
        let (asset, scene, scenes, required) = (asset?, scene?, scenes?, required?);

        let version = asset["version"].text();
        ensure!(version.is_empty() || version.starts_with('2'), "it is glTF {version:?}, and only 2 is read");
        for name in required.list().iter().map(Value::text) {
            let known = KNOWN_EXTENSIONS.iter().any(|known| name.starts_with(known));
            ensure!(known, "it requires the extension {name:?}, which is not supported");
        }
        limits::NODES.check(sections.nodes.as_ref().map_or(0, Vec::len))?;
        limits::CLIPS.check(sections.animations.as_ref().map_or(0, Vec::len))?;
        let scenes = scenes.list();
        let chosen = scene.index().and_then(|scene| scenes.get(scene));
        let roots = chosen.into_iter().chain(scenes).map(|scene| scene["nodes"].list()).find(|n| !n.is_empty());
        let document = Self {
            accessors: typed(sections.accessors, "accessor", |_| {})?,
            pointers: sections.animations.iter().flatten().map(|animation| pointers(animation)).collect(),
            animations: typed(sections.animations, "animation", repair_animation)?,
            buffers: typed(sections.buffers, "buffer", |_| {})?,
            views: typed(sections.buffer_views, "buffer view", |_| {})?,
            meshes: typed(sections.meshes, "mesh", |mesh| supply_list(mesh, "primitives"))?,
            nodes: typed(sections.nodes, "node", |_| {})?,
            skins: typed(sections.skins, "skin", |skin| supply_list(skin, "joints"))?,
            roots: roots.unwrap_or_default().iter().filter_map(Value::index).collect(),
            materials: materials?,
            textures: textures?,
            images: images?,
            samplers: samplers?,
            extensions: extensions?,
        };
        Ok((document, binary))
    }
}

fn check_size(texts: &[&str], [objects, values]: [Limit; 2]) -> Result<()> {
    let count = |text: &str, [a, b]: [u8; 2]| text.bytes().filter(|&byte| byte == a || byte == b).count();
    objects.check_sum(texts.iter().map(|text| count(text, *b"{{")))?;
    Ok(values.check_sum(texts.iter().map(|text| count(text, *b",[")))?)
}

fn split_glb(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    const HEADER: usize = 12;
    let stated = bytes.get(8..HEADER).map_or(0, bytemuck::pod_read_unaligned::<u32>) as usize;
    ensure!(stated >= HEADER, "its GLB header is broken");
    ensure!(stated <= bytes.len(), "it is cut short: it has {} of its {stated} bytes", bytes.len());
    let glb = gltf::Glb::from_slice(&bytes[..stated]).at("its GLB chunks are broken")?;
    let borrowed = |chunk| if let std::borrow::Cow::Borrowed(bytes) = chunk { bytes } else { &[][..] };
    Ok((borrowed(glb.json), glb.bin.map(borrowed)))
}

/// Parses a section's objects in parallel. Only those that fail take the slow way, through a repair.
fn typed<T: DeserializeOwned + Send>(section: Section, what: &str, repair: fn(&mut Value)) -> Result<Vec<T>> {
    try_map(&section.unwrap_or_default(), |index, raw| {
        let repaired = |_| {
            let mut value: Value = serde_json::from_str(raw.get())?;
            repair_numbers(&mut value);
            repair(&mut value);
            serde_json::from_value(value)
        };
        serde_json::from_str(raw.get()).or_else(repaired).map_err(|e| Fault(format!("{what} {index}: {e}")))
    })
}

/// Drops members that are null or -1, which stand for "none", and makes `1.0` a whole number.
fn repair_numbers(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|_, member| !member.is_null() && member.as_f64() != Some(-1.0));
            members.values_mut().for_each(repair_numbers);
        }
        Value::Array(items) => items.iter_mut().for_each(repair_numbers),
        _ => {
            if let Some(whole) = value.index().filter(|&whole| whole <= u32::MAX as usize) {
                *value = whole.into();
            }
        }
    }
}

fn supply_list(object: &mut Value, name: &str) {
    if let Some(members) = object.as_object_mut() {
        members.entry(name).or_insert(json!([]));
    }
}

fn pointer_of(channel: &Value) -> &str {
    channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"].text()
}

/// The node and the path of a pointer that a plain channel can stand for.
fn plain_target(pointer: &str) -> Option<(&str, &str)> {
    let target = pointer.strip_prefix("/nodes/")?.split_once('/');
    target.filter(|(_, path)| ["translation", "rotation", "scale", "weights"].contains(path))
}

fn pointers(animation: &RawValue) -> Vec<(usize, String)> {
    #[derive(Deserialize)]
    struct Animation<'a> {
        #[serde(borrow)]
        channels: Vec<&'a RawValue>,
    }
    let animation = Some(animation.get()).filter(|text| text.contains("KHR_animation_pointer"));
    let channels = animation.into_iter().flat_map(serde_json::from_str::<Animation>).flat_map(|it| it.channels);
    let pointed = |channel: Value| {
        let pointer = Some(pointer_of(&channel)).filter(|text| !text.is_empty() && plain_target(text).is_none())?;
        Some((channel["sampler"].index()?, format!("{pointer:.200}")))
    };
    channels.flat_map(|raw| serde_json::from_str(raw.get())).filter_map(pointed).collect()
}

/// Turns a `KHR_animation_pointer` to a node's property into a plain channel, and drops channels of no node.
fn repair_animation(animation: &mut Value) {
    supply_list(animation, "samplers");
    supply_list(animation, "channels");
    let Some(Value::Array(channels)) = animation.get_mut("channels") else { return };
    channels.retain_mut(|channel| {
        if let Some((node, path)) = plain_target(pointer_of(channel)) {
            channel["target"] = json!({"node": node.parse::<u32>().ok(), "path": path});
        }
        !channel["target"]["node"].is_null()
    });
}
