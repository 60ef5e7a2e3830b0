//! Rewriting VRM 0.x as 1.0. The old version holds Unity's values: sRGB colours, V upward, and Z reversed.

use crate::{
    import::{
        error::Result,
        gltf::{document::Document, mtoon::usual_queue, value::Lenient},
    },
    model::{color::linear_from_srgb, limits},
};
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value, json};
use std::f32::consts::TAU;

const PRESETS: [(&str, &str); 17] = [
    ("neutral", "neutral"),
    ("a", "aa"),
    ("i", "ih"),
    ("u", "ou"),
    ("e", "ee"),
    ("o", "oh"),
    ("blink", "blink"),
    ("blink_l", "blinkLeft"),
    ("blink_r", "blinkRight"),
    ("joy", "happy"),
    ("angry", "angry"),
    ("sorrow", "sad"),
    ("fun", "relaxed"),
    ("lookup", "lookUp"),
    ("lookdown", "lookDown"),
    ("lookleft", "lookLeft"),
    ("lookright", "lookRight"),
];

/// Version 1.0 cannot say that only a material's back is drawn, so an upgraded one has this setting.
const CULLS_FRONT: &str = "cullsFront";

pub(in crate::import::gltf) fn culls_front(material: &Value) -> bool {
    material["extensions"].members().any(|(_, settings)| settings[CULLS_FRONT] == true)
}

/// Whether the document was 0.x, whose avatars face -Z.
pub(in crate::import::gltf) fn upgrade(document: &mut Document) -> Result<bool> {
    if !document.extensions["VRM"].is_object() || document.extensions["VRMC_vrm"].is_object() {
        return Ok(false);
    }
    let old = document.extensions["VRM"].take();
    limits::MATERIALS.check(document.materials.list().len())?;
    let properties = old["materialProperties"].list();
    let by_name: FxHashMap<_, _> = properties.iter().map(|old| (old["name"].text(), old)).collect();
    for (index, material) in document.materials.as_array_mut().into_iter().flatten().enumerate() {
        let name = material["name"].text();
        let namesake = properties.get(index).filter(|old| old["name"] == name).or(by_name.get(name).copied());
        if let Some(upgraded) = namesake.or(properties.get(index)).and_then(|old| self::material(name, old)) {
            *material = upgraded;
        }
    }
    // Unity's exporter wrote its "bilinear", which has mipmaps, as glTF's, which has none.
    let samplers = document.samplers.as_array_mut().into_iter().flatten();
    samplers
        .filter(|sampler| sampler["minFilter"] == gltf::json::texture::LINEAR)
        .for_each(|sampler| sampler["minFilter"] = Value::Null);
    let meta = &old["meta"];
    let licence = Some(meta["licenseName"].text().replace('_', " ")).filter(|name| name != "Other");
    document.extensions["VRMC_vrm"] = json!({
        "meta": {
            "name": meta["title"],
            "authors": [meta["author"]],
            "licenseUrl": licence,
            "otherLicenseUrl": meta["otherLicenseUrl"],
        },
        "humanoid": {"humanBones": bones(old["humanoid"]["humanBones"].list())},
        "expressions": {"custom": expressions(old["blendShapeMaster"]["blendShapeGroups"].list(), document)?},
        "lookAt": look_at(&old["firstPerson"]),
        "firstPerson": {"meshAnnotations": first_person_only(old["firstPerson"]["meshAnnotations"].list(), document)},
    });
    document.extensions["VRMC_springBone"] = springs(&old["secondaryAnimation"])?;
    Ok(true)
}

fn bones(old: &[Value]) -> Map<String, Value> {
    let bone = |old: &Value| {
        let name = old["bone"].text().replace("ThumbProximal", "ThumbMetacarpal");
        Some((name.replace("ThumbIntermediate", "ThumbProximal"), json!({"node": old["node"].index()?})))
    };
    old.iter().filter_map(bone).collect()
}

fn look_at(old: &Value) -> Value {
    let range = |name: &str| json!({"inputMaxValue": old[name]["xRange"], "outputScale": old[name]["yRange"]});
    json!({
        "type": if old["lookAtTypeName"] == "BlendShape" { "expression" } else { "bone" },
        "rangeMapHorizontalInner": range("lookAtHorizontalInner"),
        "rangeMapHorizontalOuter": range("lookAtHorizontalOuter"),
        "rangeMapVerticalDown": range("lookAtVerticalDown"),
        "rangeMapVerticalUp": range("lookAtVerticalUp"),
    })
}

/// The old annotations name meshes, and the new ones nodes.
fn first_person_only(old: &[Value], document: &Document) -> Vec<Value> {
    let only = old.iter().filter(|old| old["firstPersonFlag"].text().eq_ignore_ascii_case("firstPersonOnly"));
    let meshes: FxHashSet<usize> = only.filter_map(|old| old["mesh"].index()).collect();
    let nodes = document.nodes.iter().enumerate();
    let nodes = nodes.filter(|(_, node)| node.mesh.is_some_and(|mesh| meshes.contains(&mesh.value())));
    nodes.map(|(node, _)| json!({"node": node, "type": "firstPersonOnly"})).collect()
}

fn linear(color: &Value) -> Option<[f32; 4]> {
    let [red, green, blue] = color.numbers()?.map(linear_from_srgb);
    Some([red, green, blue, color[3].number_or(1.0)])
}

fn texture_transform([offset_u, offset_v]: [f32; 2], [scale_u, scale_v]: [f32; 2]) -> Value {
    json!({"offset": [offset_u, 1.0 - offset_v - scale_v], "scale": [scale_u, scale_v]})
}

fn expressions(groups: &[Value], document: &Document) -> Result<Map<String, Value>> {
    let mut nodes: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
    for (index, node) in document.nodes.iter().enumerate() {
        node.mesh.into_iter().for_each(|mesh| nodes.entry(mesh.value()).or_default().push(index));
    }
    let nodes_of =
        |bind: &Value| bind["mesh"].index().and_then(|mesh| nodes.get(&mesh)).map_or(&[usize::MAX][..], Vec::as_slice);
    let binds = groups.iter().flat_map(|group| group["binds"].list()).map(|bind| nodes_of(bind).len());
    limits::EXPRESSION_BINDS.check_sum(binds.chain(groups.iter().map(|group| group["materialValues"].list().len())))?;
    limits::EXPRESSIONS.check(groups.len())?;
    let materials = document.materials.list().iter().enumerate().rev();
    let materials: FxHashMap<_, _> = materials.map(|(index, json)| (json["name"].text(), index)).collect();

    let mut expressions = Map::new();
    // A preset has the first claim to its name.
    let (presets, others): (Vec<_>, Vec<_>) = groups.iter().partition(|group| preset(&group["presetName"]).is_some());
    for group in presets.into_iter().chain(others) {
        let morphs = group["binds"].list().iter().flat_map(|bind| {
            let (index, weight) = (bind["index"].index(), bind["weight"].number_or(100.0) / 100.0);
            nodes_of(bind).iter().map(move |node| json!({"node": node, "index": index, "weight": weight}))
        });
        let values = group["materialValues"].list().iter();
        let binds = values.filter_map(|old| material_bind(old, materials.get(old["materialName"].text())));
        let (textures, colors): (Vec<_>, Vec<_>) = binds.partition(|bind| bind["type"].is_null());
        let typed = group["name"].text();
        let name = preset(&group["presetName"]).or(preset(&group["name"])).map_or(typed.to_lowercase(), Into::into);
        expressions.entry(if expressions.contains_key(&name) { typed } else { &name }).or_insert(json!({
            "isBinary": group["isBinary"],
            "morphTargetBinds": morphs.collect::<Vec<_>>(),
            "materialColorBinds": colors,
            "textureTransformBinds": textures,
        }));
    }
    Ok(expressions)
}

/// The new name of an old preset.
fn preset(old: &Value) -> Option<&'static str> {
    PRESETS.iter().find(|(name, _)| old.text().eq_ignore_ascii_case(name)).map(|&(_, new)| new)
}

/// A colour bind, which has a type, or a texture transform bind.
fn material_bind(old: &Value, material: Option<&usize>) -> Option<Value> {
    let target = &old["targetValue"];
    let [scale_u, scale_v, offset_u, offset_v] = target.numbers().unwrap_or([1.0, 1.0, 0.0, 0.0]);
    let color = |kind: &str| json!({"type": kind, "targetValue": linear(target)});
    let mut bind = match old["propertyName"].text() {
        "_MainTex_ST" => texture_transform([offset_u, offset_v], [scale_u, scale_v]),
        "_MainTex_ST_S" => texture_transform([offset_u, 0.0], [scale_u, 1.0]),
        "_MainTex_ST_T" => texture_transform([0.0, offset_v], [1.0, scale_v]),
        // The shader moves all textures with the main one.
        other if other.contains("_ST") => return None,
        "_EmissionColor" => json!({"type": "emissionColor", "targetValue": target}),
        "_Color" => color("color"),
        "_ShadeColor" => color("shadeColor"),
        "_RimColor" => color("rimColor"),
        "_OutlineColor" => color("outlineColor"),
        other => color(other),
    };
    bind["material"] = json!(material);
    Some(bind)
}

/// A spring here has `tree`, the root of its bones, and its joints' settings in place of `joints`.
fn springs(old: &Value) -> Result<Value> {
    let vector = |old: &Value, signs: [f32; 3]| [0, 1, 2].map(|i| signs[i] * old[["x", "y", "z"][i]].number_or(0.0));
    let mut colliders = Vec::new();
    let mut groups = Vec::new();
    limits::COLLIDERS
        .check_sum(old["colliderGroups"].list().iter().map(|group| group["colliders"].list().len().max(1)))?;
    for group in old["colliderGroups"].list() {
        let first = colliders.len();
        colliders.extend(group["colliders"].list().iter().map(|old| {
            let sphere = json!({"offset": vector(&old["offset"], [1.0, 1.0, -1.0]), "radius": old["radius"]});
            json!({"node": group["node"].index(), "shape": {"sphere": sphere}})
        }));
        groups.push(json!({"colliders": Vec::from_iter(first..colliders.len())}));
    }
    let mut springs = Vec::new();
    limits::SPRING_JOINTS.check_sum(old["boneGroups"].list().iter().map(|group| group["bones"].list().len()))?;
    for group in old["boneGroups"].list() {
        let colliders: Vec<_> = group["colliderGroups"].list().iter().take(groups.len()).map(Value::index).collect();
        springs.extend(group["bones"].list().iter().filter_map(Value::index).map(|root| {
            json!({
                "tree": root,
                "center": group["center"].index(),
                "colliderGroups": colliders,
                "hitRadius": group["hitRadius"].number(),
                // The misspelling is the format's.
                "stiffness": group["stiffiness"].number(),
                "gravityPower": group["gravityPower"].number(),
                // Z is reversed, and then the avatar is turned about.
                "gravityDir": vector(&group["gravityDir"], [-1.0, 1.0, 1.0]),
                "dragForce": group["dragForce"].number(),
            })
        }));
    }
    Ok(json!({"colliders": colliders, "colliderGroups": groups, "springs": springs}))
}

/// The properties of one of Unity's materials.
struct Properties<'a>(&'a Value);

impl Properties<'_> {
    fn float(&self, name: &str, default: f32) -> f32 {
        self.0["floatProperties"][name].number_or(default)
    }

    fn color(&self, name: &str) -> Option<[f32; 4]> {
        linear(&self.0["vectorProperties"][name])
    }

    fn texture(&self, name: &str) -> Value {
        let [u, v, scale_u, scale_v] = self.0["vectorProperties"]["_MainTex"].numbers().unwrap_or([0.0, 0.0, 1.0, 1.0]);
        let transform = texture_transform([u, v], [scale_u, scale_v]);
        json!({"index": self.0["textureProperties"][name].index(), "extensions": {"KHR_texture_transform": transform}})
    }

    /// glTF's alpha mode, and whether blending writes depth.
    fn alpha(&self) -> (&'static str, bool) {
        let keyword = |name: &str| self.0["keywordMap"][name] == true;
        let mode = match self.0["shader"].text() {
            "VRM/UnlitCutout" => 1.0,
            "VRM/UnlitTransparent" => 2.0,
            "VRM/UnlitTransparentZWrite" => 3.0,
            _ if keyword("_ALPHABLEND_ON") => 2.0 + self.float("_ZWrite", 0.0),
            _ if keyword("_ALPHATEST_ON") => 1.0,
            "VRM/MToon" => self.float("_BlendMode", 0.0),
            _ => 0.0,
        };
        (["OPAQUE", "MASK", "BLEND"][(mode as usize).min(2)], mode >= 3.0)
    }

    fn mtoon(&self) -> Value {
        // The old shader ramps N.L from `low` to `high`; the new one from -1 + toony to 1 - toony, after its shift.
        let low = self.float("_ShadeShift", 0.0);
        let high = 1.0 + (low - 1.0) * self.float("_ShadeToony", 0.9);
        let (width_mode, width_unit) = match self.float("_OutlineWidthMode", 0.0) {
            1.0 => ("worldCoordinates", 1.0 / 100.0),
            2.0 => ("screenCoordinates", 1.0 / 200.0),
            _ => ("none", 0.0),
        };
        let has_shade_texture = self.0["textureProperties"]["_ShadeTexture"].index().is_some();
        json!({
            "shadeColorFactor": self.color("_ShadeColor").or(linear(&json!([0.97, 0.81, 0.86]))),
            "shadeMultiplyTexture": self.texture(if has_shade_texture { "_ShadeTexture" } else { "_MainTex" }),
            "shadingShiftFactor": -(low + high) / 2.0,
            "shadingToonyFactor": 1.0 - (high - low) / 2.0,
            "matcapTexture": {"index": self.0["textureProperties"]["_SphereAdd"].index()},
            "parametricRimColorFactor": self.color("_RimColor"),
            "rimMultiplyTexture": self.texture("_RimTexture"),
            "rimLightingMixFactor": self.float("_RimLightingMix", 0.0),
            "parametricRimFresnelPowerFactor": self.float("_RimFresnelPower", 1.0),
            "parametricRimLiftFactor": self.float("_RimLift", 0.0),
            "outlineWidthMode": width_mode,
            "outlineWidthFactor": self.float("_OutlineWidth", 0.0) * width_unit,
            "outlineWidthMultiplyTexture": self.texture("_OutlineWidthTexture"),
            "outlineColorFactor": self.color("_OutlineColor"),
            "outlineLightingMixFactor": self.float("_OutlineColorMode", 0.0) * self.float("_OutlineLightingMix", 1.0),
            "uvAnimationMaskTexture": self.texture("_UvAnimMaskTexture"),
            "uvAnimationScrollXSpeedFactor": self.float("_UvAnimScrollX", 0.0),
            "uvAnimationScrollYSpeedFactor": -self.float("_UvAnimScrollY", 0.0),
            "uvAnimationRotationSpeedFactor": self.float("_UvAnimRotation", 0.0) * TAU,
        })
    }
}

/// `None` where the glTF material stands as it is.
fn material(name: &str, old: &Value) -> Option<Value> {
    let properties = Properties(old);
    let is_mtoon = old["shader"] == "VRM/MToon";
    if !is_mtoon && !old["shader"].text().starts_with("VRM/Unlit") {
        return None;
    }
    let (alpha_mode, writes_depth) = properties.alpha();
    let queue = old["renderQueue"].number().filter(|&queue| queue > 0.0);
    let mut settings = if is_mtoon { properties.mtoon() } else { json!({}) };
    settings["transparentWithZWrite"] = writes_depth.into();
    // Off, front or back.
    let cull = properties.float("_CullMode", 2.0);
    settings[CULLS_FRONT] = (cull == 1.0).into();
    settings["renderQueueOffsetNumber"] = json!(queue.map(|queue| queue - usual_queue(alpha_mode, writes_depth)));
    let mut normal_texture = properties.texture("_BumpMap");
    normal_texture["scale"] = properties.float("_BumpScale", 1.0).into();
    Some(json!({
        "name": name,
        "normalTexture": normal_texture,
        "pbrMetallicRoughness": {"baseColorFactor": properties.color("_Color"), "baseColorTexture": properties.texture("_MainTex")},
        // Unity keeps high-range colours linear.
        "emissiveFactor": old["vectorProperties"]["_EmissionColor"].numbers::<3>(),
        "emissiveTexture": properties.texture("_EmissionMap"),
        "alphaMode": alpha_mode,
        "alphaCutoff": properties.float("_Cutoff", 0.5),
        "doubleSided": cull == 0.0,
        "extensions": {"KHR_materials_unlit": {}, (if is_mtoon { "VRMC_materials_mtoon" } else { "VRM" }): settings},
    }))
}
