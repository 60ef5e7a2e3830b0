//! Materials and items that expressions and clips change, held against files that have those values from the start.

use crate::{builder::*, studio::*};
use glam::Vec3;
use inkhull::{
    model::{Controls, Model},
    render::{Frame, Options, Pipeline, Pixels},
    style::Style,
};
use serde_json::{Value, json};

const COLOR: &str = "/pbrMetallicRoughness/baseColorFactor";
const TRANSFORM: &str = "/pbrMetallicRoughness/baseColorTexture/extensions/KHR_texture_transform";
const STRENGTH: &str = "/extensions/KHR_materials_emissive_strength/emissiveStrength";

/// A masked ball with every part of MToon, and a turned texture.
fn ball(outline_lighting: f32) -> Gltf {
    let (shape, mut file) = (Shape::sphere(24), Gltf::default());
    file.place(&shape, json!({}));
    file.attribute("TEXCOORD_0", FLOAT, &Vec::from_iter(shape.positions.iter().map(|&[x, y, _]| [x, y])));
    let mut texture = file.texture(&png(2, &[[255; 4], [90, 200, 255, 255], [255, 255, 255, 120], [255, 90, 9, 255]]));
    texture["extensions"] = json!({"KHR_texture_transform": {"scale": [0.5, 2], "offset": [0.1, 0], "rotation": 0.4}});
    let mtoon = json!({
        "shadeColorFactor": [0.2, 0.1, 0.1], "parametricRimColorFactor": [0, 0, 0], "matcapFactor": [0.1, 0, 0],
        "matcapTexture": file.texture(&png(1, &[[255; 4], BLACK])), "outlineColorFactor": [0, 0, 0],
        "outlineWidthMode": "worldCoordinates", "outlineWidthFactor": 0.1, "outlineLightingMixFactor": outline_lighting,
    });
    file.material(json!({
        "pbrMetallicRoughness": {"baseColorFactor": [0.5, 0.5, 0.5, 1], "baseColorTexture": texture},
        "emissiveFactor": [0.05, 0, 0], "alphaMode": "MASK", "alphaCutoff": 0.4,
        "extensions": {"VRMC_materials_mtoon": mtoon, "KHR_materials_emissive_strength": {"emissiveStrength": 2}},
    }));
    file
}

fn with(mut file: Gltf, values: &[(String, Value)]) -> Model {
    values.iter().for_each(|(path, value)| *file.json["materials"][0].pointer_mut(path).unwrap() = value.clone());
    file.load()
}

fn assert_shows(got: &Pixels, wanted: &Pixels, plain: &Pixels, what: &str) {
    let [wrong, changed] = [wanted, plain].map(|other| differing(got, other));
    assert!(wrong < 20 && changed > 200, "{what}: {wrong} pixels are wrong, and {changed} have changed");
}

#[test]
fn expressions_change_each_part_of_a_material() {
    let bind = |kind: &str, value: [f32; 4]| json!({"materialColorBinds": [{"material": 0, "type": kind, "targetValue": value}]});
    let of_look =
        |name: &str, value: [f32; 3]| vec![(format!("/extensions/VRMC_materials_mtoon/{name}"), json!(value))];
    let slide = json!({"textureTransformBinds": [{"material": 0, "scale": [1.5, 1], "offset": [0.5, 0.6]}]});
    let slid =
        [("scale", [1.0, 1.5]), ("offset", [0.3, 0.3])].map(|(key, to)| (format!("{TRANSFORM}/{key}"), json!(to)));
    // With the values halfway there.
    let cases = [
        (bind("color", [0.9, 0.1, 0.5, 0.2]), vec![(COLOR.into(), json!([0.7, 0.3, 0.5, 0.6]))]),
        (bind("emissionColor", [0.05, 0.0, 0.4, 1.0]), vec![("/emissiveFactor".into(), json!([0.05, 0, 0.2]))]),
        (slide, slid.into()),
        (bind("outlineColor", [0.0, 0.0, 1.0, 1.0]), of_look("outlineColorFactor", [0.0, 0.0, 0.5])),
        (bind("shadeColor", [0.2, 0.5, 0.1, 1.0]), of_look("shadeColorFactor", [0.2, 0.3, 0.1])),
        (bind("matcapColor", [0.1, 0.0, 0.6, 1.0]), of_look("matcapFactor", [0.1, 0.0, 0.3])),
        (bind("rimColor", [0.0, 0.8, 0.0, 1.0]), of_look("parametricRimColorFactor", [0.0, 0.4, 0.0])),
    ];
    let expressions =
        Value::from_iter(cases.iter().enumerate().map(|(index, case)| (index.to_string(), case.0.clone())));
    let (own, restyled, mut studio) = (style("default", "outline.max_percent=0"), style("xps", ""), Studio::new());
    let runs: [(&Style, _, _, _); 3] = [
        (&own, 0.0, Pipeline::Culled, 0..7),
        (&own, 0.5, Pipeline::Compute, 3..7),
        (&restyled, 0.0, Pipeline::Compute, 0..3),
    ];
    for (style, lighting, pipeline, range) in runs {
        let mut avatar = ball(lighting);
        avatar.json["extensions"] = json!({"VRMC_vrm": {"expressions": {"custom": expressions}}});
        let mut shoot = |model: Model, expression: Option<usize>| {
            studio.show([model]);
            let expressions = expression.map(|index| (index.to_string(), 0.5)).into_iter().collect();
            let options = Options { msaa: 4, pipeline, ..frame(style).options };
            let controls = &[Controls { expressions, ..Controls::default() }];
            studio.render(&Frame { controls, options, ..frame(style) }).unwrap()
        };
        let plain = shoot(avatar.load(), None);
        for index in range {
            let (got, wanted) = (shoot(avatar.load(), Some(index)), shoot(with(ball(lighting), &cases[index].1), None));
            assert_shows(&got, &wanted, &plain, &format!("{} in {pipeline:?}", cases[index].0));
        }
    }
}

#[test]
fn a_clip_plays_a_materials_colour_glow_and_texture() {
    let (mut file, times) = (ball(0.0), [0.0, 2.0]);
    let pointer = |path: &str| format!("/materials/0{path}");
    let [scale, offset] = ["scale", "offset"].map(|key| format!("{TRANSFORM}/{key}"));
    file.animate_pointer(&pointer(COLOR), &times, &[[0.0, 1.0, 0.0, 1.0], [1.0, 0.0, 0.2, 0.4]]);
    file.animate_pointer(&pointer("/emissiveFactor"), &times, &[[0.0; 3], [0.0, 0.0, 0.2]]);
    file.animate_pointer(&pointer(STRENGTH), &times, &[[1.0], [5.0]]);
    file.animate_pointer(&pointer(&scale), &times, &[[1.0; 2], [2.0, 1.0]]);
    file.animate_pointer(&pointer(&offset), &times, &[[0.0; 2], [0.6, 0.8]]);
    let halfway = [
        (COLOR.into(), json!([0.5, 0.5, 0.1, 0.7])),
        ("/emissiveFactor".into(), json!([0, 0, 0.1])),
        (STRENGTH.into(), json!(3)),
        (scale, json!([1.5, 1])),
        (offset, json!([0.3, 0.4])),
    ];
    assert_eq!(file.load().warnings, [""; 0]);
    let (style, mut studio) = (style("xps", ""), Studio::new());
    let [got, wanted, plain] = [file.load(), with(ball(0.0), &halfway), ball(0.0).load()].map(|model| {
        studio.show([model]);
        in_pipeline(&mut studio, &Frame { time: 1.0, ..frame(&style) }, Pipeline::Culled)
    });
    assert_shows(&got, &wanted, &plain, "halfway");
}

#[test]
fn a_clip_hides_and_shows_nodes_with_what_hangs_from_them() {
    let (mut file, places) = (Gltf::default(), [-0.8, 0.0, 0.8].map(|x| Vec3::X * x));
    let nodes =
        [json!({"children": [1]}), json!({"extensions": {"KHR_node_visibility": {"visible": false}}}), json!({})];
    places.into_iter().zip(nodes).for_each(|(at, node)| _ = file.place(&scaled(Shape::sphere(8), 0.3).moved(at), node));
    for (node, states) in [[1_u8, 1, 0, 0], [0, 1, 1, 1]].into_iter().enumerate() {
        let pointer = format!("/nodes/{node}/extensions/KHR_node_visibility/visible");
        file.animate_pointer(&pointer, &[0.0, 1.0, 2.0, 3.0], &[[0.0]; 4]);
        let output = file.accessor(UNSIGNED_BYTE, &states.map(|state| [state]));
        let sampler = &mut file.json["animations"][0]["samplers"][node];
        (sampler["output"], sampler["interpolation"]) = (output.into(), "STEP".into());
    }
    let (style, mut studio) = (style("xps", ""), Studio::of([file.load()]));
    for (time, wanted) in [(0.9, [true, false, true]), (1.5, [true; 3]), (2.5, [false, false, true])] {
        for pipeline in PIPELINES {
            let pixels = in_pipeline(&mut studio, &Frame { time, ..frame(&style) }, pipeline);
            assert_eq!(places.map(|at| seen_at(&pixels, at) != BACKGROUND), wanted, "at {time} in {pipeline:?}");
        }
        let balls = wanted.into_iter().filter(|&shown| shown).count();
        let mesh = studio.posed_mesh(&Frame { time, ..frame(&style) }).unwrap();
        assert_eq!(3 * mesh.triangles.len(), balls * file.load().triangles.len(), "at {time}");
        assert!((1..=balls * file.load().vertices.len()).contains(&(3 * mesh.positions.len())), "at {time}");
    }
}
