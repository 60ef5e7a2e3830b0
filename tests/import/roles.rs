//! What each material is to a character, and where its head is.

use super::{builder::*, figure::Figure, *};
use glam::{Quat, vec3};
use inkhull::model::{Role, Role::*};
use serde_json::json;

fn role_of(material: &str, mesh: &str) -> Role {
    let mut file = Gltf::default();
    file.place(&Shape::sphere(8), json!({"name": mesh}));
    file.material(json!({"name": material}));
    file.load().materials[0].role
}

#[test]
fn names_in_five_languages_give_roles() {
    let cases = [
        (Face, "N00_000_00_Face_00_SKIN,N00_000_00_FaceMouth_00_FACE,MFace,teeth,顔,口内,髪影,脸,얼굴"),
        (Eyes, "N00_000_00_EyeWhite_00_EYE,lefteye,Iris.001,eye_highlight,白目,瞳,眼睛,눈"),
        (Brows, "N00_000_00_FaceBrow_00_FACE,F00_FaceEyeline_00_FACE,eyebrows,Eye_Lash,まつげ,眉毛,눈썹"),
        (Hair, "N00_000_00_HairBack_00_HAIR,fronthair,head_hair,前髪,髪ハイライト,头发,머리카락"),
        (Skin, "N00_000_00_Body_00_SKIN,skin,肌,皮肤,피부"),
        (
            Cloth,
            "surface,standardSurface1,brown,flash,chair,skinned,hair ribbon,eye_patch,髪飾り,眼鏡,袖口,发光,head,body",
        ),
    ];
    for (role, names) in cases {
        names.split(',').for_each(|name| assert_eq!(role_of(name, ""), role, "{name}"));
    }
    assert_eq!([role_of("lambert1", "Hair"), role_of("skin", "Hair")], [Hair, Skin]);
}

const SKULL: Vec3 = vec3(0.0, 1.68, 0.0);
const SKIN: [u8; 4] = [245, 200, 175, 255];

/// A person whose pieces all take their colours from one palette, with the role that each should get.
fn doll(figure: &Figure, skin: [u8; 4]) -> (Gltf, Vec<Role>) {
    let ball = |radii: Vec3, at: Vec3| {
        let mut shape = Shape::sphere(12);
        shape
            .positions
            .iter_mut()
            .for_each(|p| *p = (figure.turn * (Vec3::from(*p) * radii + at) * figure.unit).into());
        Shape { normals: Vec::new(), ..shape }
    };
    let mut pieces = vec![
        (Face, "head", skin, ball(Vec3::splat(0.1), SKULL)),
        (Hair, "head", [60, 90, 200, 255], ball(Vec3::splat(0.11), SKULL + vec3(0.0, 0.03, -0.04))),
        (Cloth, "head", [200, 200, 40, 255], ball(Vec3::splat(0.04), SKULL + vec3(0.0, 0.16, 0.0))),
        (Face, "head", [150, 40, 50, 255], ball(vec3(0.02, 0.006, 0.004), SKULL + vec3(0.0, -0.055, 0.084))),
        (Cloth, "chest", [40, 140, 60, 255], ball(vec3(0.2, 0.3, 0.1), vec3(0.0, 1.25, 0.0))),
        (Skin, "leftHand", skin, ball(Vec3::splat(0.08), vec3(0.75, 1.43, 0.0))),
    ];
    for side in [-1.0, 1.0] {
        let at = |y: f32, z: f32| SKULL + vec3(0.04 * side, y, z);
        pieces.push((Eyes, "head", [20, 120, 90, 255], ball(vec3(0.015, 0.018, 0.004), at(0.0, 0.093))));
        pieces.push((Brows, "head", [60, 90, 200, 255], ball(vec3(0.022, 0.004, 0.004), at(0.035, 0.087))));
    }
    let mut file = figure.character();
    let texture = file.texture(&png(pieces.len() as u32, &Vec::from_iter(pieces.iter().map(|piece| piece.2))));
    file.material(json!({"name": "palette", "pbrMetallicRoughness": {"baseColorTexture": texture}}));
    file.attribute("TEXCOORD_0", FLOAT, &vec![[4.5 / pieces.len() as f32; 2]; 4 * figure.joints.len()]);
    for (index, (_, bone, _, shape)) in pieces.iter().enumerate() {
        let count = shape.positions.len();
        file.place(shape, json!({"skin": 0}));
        file.primitive()["material"] = 0.into();
        file.attribute("TEXCOORD_0", FLOAT, &vec![[(index as f32 + 0.5) / pieces.len() as f32; 2]; count]);
        file.attribute("JOINTS_0", UNSIGNED_SHORT, &vec![[figure.index(bone) as u16; 4]; count]);
        file.attribute("WEIGHTS_0", FLOAT, &vec![[1.0_f32, 0.0, 0.0, 0.0]; count]);
    }
    (file, pieces.iter().map(|piece| piece.0).collect())
}

#[test]
fn a_palette_is_split_by_role_in_any_units_and_facing() {
    let mut random = fastrand::Rng::with_seed(3);
    for (quarters, unit, skin) in [(0.0, 1.0, SKIN), (2.0, 100.0, [140, 90, 55, 255]), (1.0, 0.3, SKIN)] {
        let turn = Quat::from_rotation_y(quarters * std::f32::consts::FRAC_PI_2);
        let figure = Figure { turn, unit, ..Figure::new().with_random_axes(&mut random) };
        let (file, roles) = doll(&figure, skin);
        let model = file.load();
        model.check().unwrap();
        assert_eq!(Vec::from_iter(model.materials.iter().map(|material| material.role)), Role::ALL);
        for part in &model.parts {
            for vertex in &model.vertices[part.vertices.start as usize..part.vertices.end as usize] {
                let piece = (vertex.uv[0].x * roles.len() as f32) as usize;
                assert_eq!(model.materials[part.material].role, roles[piece], "piece {piece} at {unit}");
            }
        }
        let head = model.head.unwrap();
        assert_eq!(model.joints[head.joint].node, node(&model, "Head"));
        assert!(head.center.distance(turn * SKULL * unit) < 0.02 * unit, "{head:?}");
        assert!((head.radius / unit - 0.1).abs() < 0.015, "{head:?}");
        assert_near(head.forward, turn * Vec3::Z);
        assert_near(head.up, Vec3::Y);
    }
}

#[test]
fn a_robot_has_no_face_and_keeps_its_one_material() {
    let model = doll(&Figure::new(), [150, 150, 160, 255]).0.load();
    assert_eq!((model.materials.len(), model.materials[0].role, model.head), (1, Cloth, None));
}

#[test]
fn an_expression_changes_every_copy_of_its_material() {
    let mut file = doll(&Figure::new(), SKIN).0;
    let binds = json!([{"material": 0, "type": "color", "targetValue": [1, 0, 0, 1]}]);
    file.json["extensions"] =
        json!({"VRMC_vrm": {"expressions": {"preset": {"angry": {"materialColorBinds": binds}}}}});
    let materials = file.load().materials;
    let greens = materials.iter().map(|material| material.base_color.y + material.morphs.changes[0].value.y);
    assert_eq!(Vec::from_iter(greens), [0.0; 6]);
}

#[test]
fn the_mascot_has_a_face_and_nothing_to_split() {
    let model = import::mascot();
    let roles = Vec::from_iter(model.materials.iter().map(|material| material.role));
    assert_eq!(roles, [Face, Eyes, Brows, Face, Cloth, Cloth, Cloth, Cloth, Skin, Cloth, Cloth, Cloth, Cloth]);
    assert!(model.head.unwrap().center.distance(vec3(0.0, 1.18, 0.0)) < 0.1, "{:?}", model.head);
}
