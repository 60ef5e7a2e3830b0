//! glTF's materials and textures.

use super::{builder::*, *};
use glam::{Vec2, Vec4, vec2};
use inkhull::model::{Alpha, Sampler, Wrap};
use serde_json::json;

#[test]
fn colour_glow_and_the_way_textures_lie_are_read() {
    let mut file = Gltf::of(&Shape::quad());
    let mut texture = file.texture(&png(1, &[[1, 2, 3, 4]]));
    file.json["textures"][0]["sampler"] =
        file.add("samplers", json!({"wrapS": 33071, "wrapT": 33648, "magFilter": 9728})).into();
    let transform =
        json!({"offset": [10, 20], "scale": [2, 3], "rotation": std::f32::consts::FRAC_PI_2, "texCoord": 1});
    texture["extensions"] = json!({"KHR_texture_transform": transform});
    file.material(json!({
        "name": "skin", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "extensions": {
            "KHR_materials_pbrSpecularGlossiness": {"diffuseFactor": [0.5, 0.5, 1, 1], "diffuseTexture": texture},
            "KHR_materials_emissive_strength": {"emissiveStrength": 4},
        },
    }));
    let model = file.load();
    let material = &model.materials[0];
    assert_eq!((material.base_color, material.emissive), (Vec4::new(0.5, 0.5, 1.0, 1.0), Vec3::new(4.0, 2.0, 0.0)));
    assert_eq!((material.alpha, material.two_sided, material.unlit), (Alpha::Mask { cutoff: 0.25 }, true, false));
    let texture = material.base_texture.unwrap();
    assert_eq!((texture.uv_set, texture.sampler), (1, Sampler { wrap: [Wrap::Clamp, Wrap::Mirror], nearest: true }));
    // V runs down, and the turn is counter-clockwise as seen.
    assert!(texture.transform.transform_point2(Vec2::ONE).abs_diff_eq(vec2(13.0, 18.0), 1e-4));
    assert_eq!(*model.images[0].rgba, [1, 2, 3, 4]);
    file.json["materials"][0]["extensions"]["KHR_materials_unlit"] = json!({});
    assert!(file.load().materials[0].unlit);
}

#[test]
fn a_material_may_use_any_two_uv_sets() {
    let mut file = Gltf::of(&Shape::quad());
    (0..4_u8).for_each(|set| _ = file.attribute(&format!("TEXCOORD_{set}"), FLOAT, &[[f32::from(set); 2]; 4]));
    file.texture(&png(1, &[[9; 4]]));
    let on = |set: u32| json!({"index": 0, "texCoord": set});
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": on(3)}, "emissiveTexture": on(1)}));
    let model = file.load();
    let read = model.materials[0].textures().map(|texture| model.vertices[0].uv[texture.uv_set].x);
    assert_eq!(Vec::from_iter(read), [3.0, 1.0]);
    file.json["materials"][0]["extensions"] = json!({"VRMC_materials_mtoon": {"shadeMultiplyTexture": on(2)}});
    assert_warned(&file.load(), "two UV sets");
}

#[test]
fn only_what_can_show_is_kept() {
    let mut file = Gltf::of(&Shape::quad());
    let (broken, sound) = (file.texture(b"not a picture"), file.texture(&png(1, &[[9; 4]])));
    file.add("materials", json!({"pbrMetallicRoughness": {"baseColorTexture": broken}}));
    file.material(json!({"name": "used", "occlusionTexture": broken, "emissiveTexture": sound}));
    let model = file.load();
    assert_eq!((model.materials.len(), model.images.len(), model.warnings.len()), (1, 1, 0));
    assert_eq!((model.materials[0].name.as_str(), model.materials[0].emissive_texture.unwrap().image), ("used", 0));
}

#[test]
fn a_missing_or_broken_texture_gives_a_plain_colour_and_a_warning() {
    for image in [json!({"uri": "gone.png"}), json!({"bufferView": 0}), json!({"bufferView": 99}), json!({})] {
        let mut file = Gltf::of(&Shape::quad());
        let texture = file.texture(b"");
        file.json["images"][0] = image;
        let pbr = json!({"baseColorTexture": texture, "baseColorFactor": [1, 0, 0, 1]});
        file.material(json!({"pbrMetallicRoughness": pbr, "emissiveTexture": texture, "emissiveFactor": [1, 1, 1]}));
        let model = file.load();
        let material = &model.materials[0];
        assert_eq!((material.textures().count(), material.base_color.y, material.emissive), (0, 0.0, Vec3::ZERO));
        assert_warned(&model, "is left out");
    }
}

#[test]
fn alpha_that_cannot_matter_is_opaque() {
    for mode in ["MASK", "BLEND"] {
        for (factor, texel, vertex) in [(1.0, 255, 1.0), (0.9, 255, 1.0), (1.0, 254, 1.0), (1.0, 255, 0.5)] {
            let mut file = Gltf::of(&Shape::quad());
            file.attribute("COLOR_0", FLOAT, &[[1.0_f32; 4], [1.0; 4], [1.0; 4], [1.0, 1.0, 1.0, vertex]]);
            let texture = file.texture(&png(2, &[[0, 0, 0, 255], [0, 0, 0, texel]]));
            let pbr = json!({"baseColorTexture": texture, "baseColorFactor": [1, 1, 1, factor]});
            file.material(json!({"alphaMode": mode, "pbrMetallicRoughness": pbr}));
            let solid = (factor, texel, vertex) == (1.0, 255, 1.0);
            assert_eq!(file.load().materials[0].alpha == Alpha::Opaque, solid);
        }
    }
}

#[test]
fn only_an_unknown_required_extension_stops_a_load() {
    let mut file = Gltf::of(&Shape::quad());
    file.json["extensionsUsed"] = json!(["ACME_novelty"]);
    file.json["extensionsRequired"] =
        json!(["KHR_materials_clearcoat", "KHR_lights_punctual", "KHR_mesh_quantization"]);
    assert_eq!(file.load().triangles.len(), 2);
    file.add("extensionsRequired", "ACME_novelty".into());
    assert_refused(file.try_load(), &["fixture.glb", "ACME_novelty"]);
}

#[test]
fn a_normal_map_is_kept_where_it_can_tilt_a_normal() {
    let read = |texel: [u8; 4], scale: f32, extensions: serde_json::Value| {
        let mut file = Gltf::of(&Shape::quad());
        let mut texture = file.texture(&png(2, &[[128, 127, 255, 255], texel]));
        texture["scale"] = scale.into();
        file.material(json!({"normalTexture": texture, "extensions": extensions}));
        let model = file.load();
        assert_eq!(model.images.len(), model.materials[0].textures().count());
        model.materials[0].normal_texture.map(|_| model.materials[0].normal_scale)
    };
    let tilted = [128, 200, 230, 255];
    assert_eq!(read(tilted, 0.5, json!({})), Some(0.5));
    assert_eq!(read(tilted, 2.0, json!({"KHR_materials_unlit": {}, "VRMC_materials_mtoon": {}})), Some(2.0));
    assert_eq!(read(tilted, 1.0, json!({"KHR_materials_unlit": {}})), None);
    assert_eq!(read(tilted, 0.0, json!({})), None);
    assert_eq!(read([127, 128, 255, 255], 1.0, json!({})), None);
}

#[test]
fn an_animated_property_that_does_not_play_gives_a_warning() {
    for (pointer, warns) in
        [("/materials/0/alphaCutoff", true), ("/materials/0/emissiveFactor", false), ("/nodes/0/translation", false)]
    {
        let mut file = Gltf::of(&Shape::quad());
        file.material(json!({}));
        file.animate_pointer(pointer, &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
        let model = file.load();
        assert_eq!(model.warnings.iter().any(|warning| warning.contains(pointer)), warns);
        assert_eq!(model.clips[0].tracks.is_empty(), warns);
    }
}
