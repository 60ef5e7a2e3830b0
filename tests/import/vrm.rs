//! VRM 0.x and 1.0 avatars, held against values worked out from the specification.

use super::{builder::*, *};
use glam::{Quat, Vec2, Vec4, vec2, vec3};
use inkhull::model::*;
use serde_json::{Value, json};

const BONES: [&str; 7] = ["hips", "spine", "leftUpperArm", "leftLowerArm", "head", "leftEye", "rightEye"];
/// The node with the mesh, which has three morph targets.
const FACE: usize = 7;
/// The root of four nodes of hair: one with two children, of which the first has one.
const HAIR: usize = 8;

/// The nodes of an avatar that faces +Z, or -Z for a `facing` of -1. Its left arm has axes of its own.
fn body(facing: f32) -> Gltf {
    let mut file = Gltf::default();
    let turn = Quat::from_rotation_z(1.0);
    let at = |x: f32, y: f32, z: f32| vec3(facing * x, y, facing * z);
    let bones = [
        json!({"translation": at(0.0, 1.0, 0.0), "children": [1]}),
        json!({"translation": at(0.0, 0.2, 0.0), "children": [2, 4]}),
        json!({"translation": at(0.2, 0.2, 0.0), "children": [3], "rotation": turn}),
        json!({"translation": turn.inverse() * at(0.3, 0.0, 0.0)}),
        json!({"translation": at(0.0, 0.4, 0.0), "children": [5, 6, HAIR]}),
        json!({"translation": at(0.03, 0.0, 0.1), "rotation": turn}),
        json!({"translation": at(-0.03, 0.0, 0.1)}),
    ];
    for (name, mut bone) in BONES.into_iter().zip(bones) {
        bone["name"] = name.into();
        file.add("nodes", bone);
    }
    file.place(&Shape::quad(), json!({"name": "face"}));
    file.primitive()["targets"] = vec![json!({"POSITION": file.floats(&[[1.0; 3]; 4])}); 3].into();
    file.attribute("TEXCOORD_0", FLOAT, &[[0.25_f32, 0.5], [0.75, 0.5], [0.5, 0.5], [0.5, 0.5]]);
    file.attribute("COLOR_0", FLOAT, &[[0.5_f32; 3]; 4]);
    file.add("materials", json!({"name": "unused"}));
    let texture = file.texture(&png(2, &[[0, 0, 0, 9], [0, 255, 0, 9]]));
    file.material(json!({"name": "skin", "pbrMetallicRoughness": {"baseColorTexture": texture}}));
    for (name, children, translation) in [
        ("hair", vec![9, 11], Vec3::Y),
        ("lock", vec![10], -Vec3::Y),
        ("tip", vec![], Vec3::X),
        ("curl", vec![], Vec3::Z),
    ] {
        file.add("nodes", json!({"name": name, "children": children, "translation": translation}));
    }
    file
}

pub fn version_1(mut vrm: Value) -> Gltf {
    let mut file = body(1.0);
    vrm["humanoid"]["humanBones"] = (0..).zip(BONES).map(|(node, name)| (name, json!({"node": node}))).collect();
    file.json["extensions"] = json!({"VRMC_vrm": vrm});
    file
}

pub fn version_0(mut vrm: Value) -> Gltf {
    let mut file = body(-1.0);
    vrm["humanoid"]["humanBones"] = (0..).zip(BONES).map(|(node, name)| json!({"bone": name, "node": node})).collect();
    file.json["extensions"] = json!({"VRM": vrm});
    file
}

pub fn morph_bind(index: usize, weight: f32) -> Value {
    json!([{"node": FACE, "mesh": 0, "index": index, "weight": weight}])
}

fn face(model: &Model, expressions: &[(&str, f32)]) -> Appearance {
    let expressions = expressions.iter().map(|&(name, weight)| (name.into(), weight)).collect();
    model.appearance(&Controls { expressions, ..Controls::default() })
}

#[test]
fn both_versions_face_the_camera_and_carry_their_credits() {
    let new = version_1(json!({"meta": {"name": "Ada", "authors": ["Ink\nhull"], "licenseUrl": "CC BY"}}));
    let old = version_0(json!({"meta": {"title": "Ada", "author": "Ink hull", "licenseName": "CC_BY"}}));
    for model in [new.load(), old.load()] {
        let avatar = model.avatar.as_ref().unwrap();
        assert_eq!((&*avatar.title, &*avatar.authors.concat(), &*avatar.licence), ("Ada", "Ink hull", "CC BY"));
        assert_near(
            model.node_matrices(None, 0.0, &Pose::new())[avatar.humanoid["leftEye"]].translation,
            [0.03, 1.6, 0.1],
        );
        assert_eq!(model.warnings, [""; 0]);
    }
}

#[test]
fn mtoon_is_read_with_its_defaults_order_and_outline_mask() {
    let mut file = version_1(json!({}));
    let mtoon = json!({
        "shadeColorFactor": [0.1, 0.2, 0.3], "shadingShiftTexture": {"index": 0, "scale": 0.5},
        "outlineWidthMode": "screenCoordinates", "outlineWidthFactor": 0.01, "outlineWidthMultiplyTexture": {"index": 0},
        "transparentWithZWrite": true, "renderQueueOffsetNumber": 2,
    });
    file.json["materials"][1]["extensions"] = json!({"VRMC_materials_mtoon": mtoon, "KHR_materials_unlit": {}});
    file.json["materials"][1]["alphaMode"] = "BLEND".into();
    file.place(&Shape::quad(), json!({}));
    file.material(json!({"alphaMode": "BLEND"}));
    let model = file.load();
    let material = &model.materials[0];
    assert!(!material.unlit && matches!(material.alpha, Alpha::Blend { writes_depth: true, .. }));
    assert_eq!([material.render_queue, model.materials[1].render_queue], [-497, 0]);
    let expected = MToon {
        shade_color: vec3(0.1, 0.2, 0.3),
        shift_texture: Some(Texture::new(0)),
        shift_texture_scale: 0.5,
        toony: 0.9,
        rim_lighting_mix: 1.0,
        rim_power: 5.0,
        outline: MToonOutline::Screen(0.01),
        outline_lighting_mix: 1.0,
        ..MToon::default()
    };
    assert_eq!(material.mtoon, Some(expected));
    assert_eq!(Vec::from_iter(model.vertices[..4].iter().map(|vertex| vertex.outline_width)), [0.0, 1.0, 0.5, 0.5]);
    assert!(model.vertices.iter().all(|vertex| vertex.color == Vec4::ONE));
}

#[test]
fn a_width_texture_counts_only_for_a_line_that_is_switched_on() {
    let widths = |mode: &str| {
        let mut file = version_1(json!({}));
        let mtoon =
            json!({"outlineWidthMode": mode, "outlineWidthFactor": 0.01, "outlineWidthMultiplyTexture": {"index": 0}});
        file.json["materials"][1]["extensions"] = json!({"VRMC_materials_mtoon": mtoon});
        file.load().vertices.iter().map(|vertex| vertex.outline_width).fold(1.0, f32::min)
    };
    assert!(widths("worldCoordinates") < 1.0 && widths("none") == 1.0);
}

#[test]
fn old_materials_become_the_new_form() {
    let convert = |shader: &str, width_mode: u32| {
        let old = json!({
            "name": "skin", "shader": shader, "renderQueue": 3002, "keywordMap": {"_ALPHABLEND_ON": true},
            "floatProperties": {"_ShadeShift": -0.5, "_ShadeToony": 0.5, "_OutlineWidthMode": width_mode, "_OutlineWidth": 0.5,
                "_CullMode": 0, "_BumpScale": 0.5, "_UvAnimScrollY": 2, "_UvAnimRotation": 0.5},
            "vectorProperties": {"_Color": [0.5, 0.5, 0.5, 0.5], "_ShadeColor": [1, 0.5, 0, 1], "_MainTex": [0.1, 0.25, 2, 0.5]},
            "textureProperties": {"_MainTex": 0, "_SphereAdd": 0, "_BumpMap": 0},
        });
        version_0(json!({"materialProperties": [old]})).load().materials.remove(0)
    };
    let material = convert("VRM/MToon", 1);
    assert!(material.base_color.abs_diff_eq(Vec4::new(0.214, 0.214, 0.214, 0.5), 1e-3));
    assert_eq!(
        (material.alpha, material.render_queue, material.two_sided),
        (Alpha::Blend { solid_from: f32::MAX, writes_depth: false }, 2, true)
    );
    assert_eq!(material.base_texture.unwrap().transform.transform_point2(Vec2::Y), vec2(0.1, 0.75));
    assert_eq!((material.normal_texture, material.normal_scale), (material.base_texture, 0.5));
    let mtoon = material.mtoon.unwrap();
    assert_near(mtoon.shade_color, [1.0, 0.214, 0.0]);
    // The old ramp runs from -0.5 to 0.25.
    assert_eq!([-1.0 + mtoon.toony - mtoon.shift, 1.0 - mtoon.toony - mtoon.shift], [-0.5, 0.25]);
    assert_eq!(
        (mtoon.outline, mtoon.outline_lighting_mix, mtoon.matcap_color),
        (MToonOutline::World(0.005), 0.0, Vec3::ONE)
    );
    assert_eq!((mtoon.uv_scroll.y, mtoon.uv_rotation), (-2.0, std::f32::consts::PI));
    assert_eq!(convert("VRM/MToon", 2).mtoon.unwrap().outline, MToonOutline::Screen(0.0025));
    let unlit = convert("VRM/UnlitTransparentZWrite", 0);
    assert!(unlit.unlit && unlit.mtoon.is_none() && matches!(unlit.alpha, Alpha::Blend { writes_depth: true, .. }));
}

#[test]
fn an_old_material_that_culls_its_front_shows_only_its_back() {
    let [back, front] = [1, 2].map(|cull| {
        let old = json!({"name": "skin", "shader": "VRM/MToon", "floatProperties": {"_CullMode": cull}});
        version_0(json!({"materialProperties": [old]})).load()
    });
    let facing = |model: &Model| {
        let [a, b, c] = model.triangles[0].map(|corner| model.vertices[corner as usize].position);
        [(b - a).cross(c - a).normalize(), model.vertices[0].normal]
    };
    assert_eq!(facing(&back), facing(&front).map(|direction| -direction));
    assert!(!back.materials[0].two_sided);
}

#[test]
fn an_old_material_with_no_shade_texture_shades_with_its_main_one() {
    let old = json!({"name": "skin", "shader": "VRM/MToon", "textureProperties": {"_MainTex": 0}});
    let material = version_0(json!({"materialProperties": [old]})).load().materials.remove(0);
    assert_eq!(material.mtoon.unwrap().shade_texture, Some(material.base_texture.unwrap()));
}

#[test]
fn an_unlit_material_takes_no_emission() {
    let glow = json!([{"material": 1, "type": "emissionColor", "targetValue": [1, 1, 1, 1]}]);
    let mut file = version_1(json!({"expressions": {"preset": {"happy": {"materialColorBinds": glow}}}}));
    file.json["materials"][1]["emissiveFactor"] = json!([0.5, 0.5, 0.5]);
    for (extension, expected) in
        [("KHR_materials_unlit", (Vec3::ZERO, 0)), ("VRMC_materials_mtoon", (Vec3::splat(0.5), 1))]
    {
        file.json["materials"][1]["extensions"][extension] = json!({});
        let material = &file.load().materials[0];
        assert_eq!((material.emissive, material.morphs.changes.len()), expected);
    }
}

#[test]
fn meshes_for_the_first_person_only_start_hidden() {
    for (kind, shown) in [("firstPersonOnly", false), ("thirdPersonOnly", true), ("auto", true)] {
        let flag = kind[..1].to_uppercase() + &kind[1..];
        let new = version_1(json!({"firstPerson": {"meshAnnotations": [{"node": FACE, "type": kind}]}}));
        let old = version_0(json!({"firstPerson": {"meshAnnotations": [{"mesh": 0, "firstPersonFlag": flag}]}}));
        for mut file in [new, old] {
            file.place(&Shape::quad(), json!({}));
            assert_eq!(face(&file.load(), &[]).shown, [shown, true]);
        }
    }
}

#[test]
fn old_expressions_with_no_preset_go_by_their_names_in_lower_case() {
    let groups = [("Surprised", "unknown", 0), ("Blink", "unknown", 1), ("Shut", "blink", 2), ("Joy", "", 1)]
        .map(|(name, preset, morph)| json!({"name": name, "presetName": preset, "binds": morph_bind(morph, 100.0)}));
    let model = version_0(json!({"blendShapeMaster": {"blendShapeGroups": groups}})).load();
    assert!(model.avatar.as_ref().unwrap().expressions.iter().any(|expression| expression.name == "surprised"));
    for (name, morph) in [("surprised", 0), ("Surprised", 0), ("Blink", 1), ("blink", 2), ("happy", 1)] {
        assert_eq!(face(&model, &[(name, 1.0)]).morphs.iter().position(Option::is_some), Some(morph), "{name}");
    }
}

#[test]
fn expressions_follow_the_binary_and_override_rules() {
    let model = version_1(json!({"expressions": {"preset": {
        "happy": {"morphTargetBinds": morph_bind(0, 0.5), "overrideBlink": "blend", "overrideMouth": "blend"},
        "sad": {"morphTargetBinds": morph_bind(0, 1.0), "overrideBlink": "block", "isBinary": true},
        "blink": {"morphTargetBinds": morph_bind(1, 1.0), "overrideBlink": "block"},
        "aa": {"morphTargetBinds": morph_bind(2, 1.0), "isBinary": true},
    }}}))
    .load();
    let morphs = |expressions| face(&model, expressions).morphs;
    assert_eq!(morphs(&[]), [None; 3]);
    assert_eq!(morphs(&[("blink", 7.0), ("aa", 0.6), ("sad", 0.5)]), [Some(0.0), Some(1.0), Some(1.0)]);
    assert_eq!(morphs(&[("blink", 1.0), ("aa", 1.0), ("happy", 0.25)]), [Some(0.125), Some(0.75), Some(0.0)]);
    assert_eq!(morphs(&[("sad", 0.6), ("happy", 0.5)]), [Some(1.25), Some(0.0), Some(0.0)]);
}

#[test]
fn expressions_of_both_versions_change_morphs_colours_and_textures() {
    let new = version_1(json!({"expressions": {"preset": {"happy": {
        "morphTargetBinds": morph_bind(1, 0.5),
        "materialColorBinds": [{"material": 1, "type": "color", "targetValue": [1, 0, 0, 0]}, {"material": 0, "type": "color", "targetValue": [0, 0, 0, 0]}],
        "textureTransformBinds": [{"material": 1, "scale": [3, 0.5], "offset": [0.5, 0.25]}],
    }}}}));
    let value = |property: &str, target: [f32; 4]| json!({"materialName": "skin", "propertyName": property, "targetValue": target});
    let values = [value("_Color", [1.0, 0.0, 0.0, 0.0]), value("_MainTex_ST", [3.0, 0.5, 0.5, 0.25])];
    let group = json!({"name": "Joy", "presetName": "joy", "binds": morph_bind(1, 50.0), "materialValues": values});
    for file in [new, version_0(json!({"blendShapeMaster": {"blendShapeGroups": [group]}}))] {
        let mut model = file.load();
        assert_eq!(face(&model, &[("happy", 0.5)]).morphs, [None, Some(0.25), None, Some(0.5)]);
        let changes =
            model.materials[0].morphs.changes.iter().map(|change| (change.morph, change.property, change.value));
        let color = (3, MorphedProperty::Color, Vec4::new(0.0, -1.0, -1.0, -1.0));
        assert_eq!(
            Vec::from_iter(changes),
            [color, (3, MorphedProperty::Coordinates, Vec4::new(2.0, -0.5, 0.5, 0.25))]
        );
        import::add_built_in_clips(&mut model);
        assert!(model.clips.iter().flat_map(|clip| &clip.tracks).any(|track| track.target == Target::Morph(3)));
    }
}

#[test]
fn the_gaze_turns_eye_bones_or_weighs_expressions() {
    let gaze = Controls { look_at: vec2(45.0, 200.0), ..Controls::default() };
    let new = version_1(
        json!({"lookAt": {"type": "bone", "rangeMapHorizontalOuter": {"inputMaxValue": 90, "outputScale": 40}}}),
    );
    let old = version_0(json!({"firstPerson": {"lookAtHorizontalOuter": {"xRange": 90, "yRange": 40}}}));
    for model in [new.load(), old.load()] {
        let [rest, posed] =
            [Pose::new(), model.appearance(&gaze).pose].map(|pose| model.node_matrices(None, 0.0, &pose));
        for (eye, yaw) in [(node(&model, "leftEye"), 20.0_f32), (node(&model, "rightEye"), 5.0)] {
            let ((left, ahead), (up, level)) = (yaw.to_radians().sin_cos(), 10.0_f32.to_radians().sin_cos());
            assert_near(
                (posed[eye] * rest[eye].inverse()).transform_vector3(Vec3::Z),
                [left * level, up, ahead * level],
            );
        }
    }
    let binds = (0..)
        .zip(["lookLeft", "lookRight", "lookUp"])
        .map(|(i, name)| (name, json!({"morphTargetBinds": morph_bind(i, 1.0)})));
    let model =
        version_1(json!({"lookAt": {"type": "expression"}, "expressions": {"preset": binds.collect::<Value>()}}))
            .load();
    let Appearance { morphs, pose, .. } = model.appearance(&gaze);
    assert_eq!((morphs, pose.len()), (vec![Some(0.5), Some(0.0), Some(1.0)], 0));
}

#[test]
fn constraints_are_read_and_circles_dropped() {
    let mut file = version_1(json!({}));
    for (node, constraint) in [
        (3, json!({"roll": {"source": 2, "rollAxis": "Y", "weight": 0.5}})),
        (5, json!({"aim": {"source": 3, "aimAxis": "NegativeZ"}})),
        (9, json!({"rotation": {"source": 11}})),
        (11, json!({"rotation": {"source": 9}})),
        (6, json!({"aim": {"source": 99, "aimAxis": "PositiveX"}})),
    ] {
        file.json["nodes"][node]["extensions"] = json!({"VRMC_node_constraint": {"constraint": constraint}});
    }
    let model = file.load();
    let [upper, lower, eye] = ["leftUpperArm", "leftLowerArm", "leftEye"].map(|name| node(&model, name));
    let roll = Constraint { node: lower, source: upper, kind: ConstraintKind::Roll(Vec3::Y), weight: 0.5 };
    let aim = Constraint { node: eye, source: lower, kind: ConstraintKind::Aim(Vec3::NEG_Z), weight: 1.0 };
    assert_eq!(model.constraints, [roll, aim]);
    ["circle", "node 99"].into_iter().for_each(|word| assert_warned(&model, word));
}

#[test]
fn springs_swing_toward_their_next_joint_and_malformed_ones_are_dropped() {
    let mut file = version_1(json!({}));
    let extended = |shape| json!({"VRMC_springBone_extended_collider": {"shape": shape}});
    file.json["extensions"]["VRMC_springBone"] = json!({
        "colliders": [
            {"node": 9, "shape": {"sphere": {"radius": 1}}},
            {"node": 4, "shape": {"capsule": {"radius": 2, "tail": [0, 1, 0], "offset": [1, 0, 0]}}},
            {"node": 4, "shape": {"sphere": {}}, "extensions": extended(json!({"plane": {"normal": [0, 5, 0]}}))},
        ],
        "colliderGroups": [{"colliders": [0, 1, 7]}, {"colliders": [1, 2]}],
        "springs": [
            {"joints": [{"node": HAIR, "gravityPower": 2, "hitRadius": 0.1}, {"node": 10}], "colliderGroups": [0, 1], "center": 0},
            {"joints": [{"node": HAIR}, {"node": 11}]},
            {"joints": [{"node": 3}, {"node": 5}]},
        ],
    });
    let model = file.load();
    let (tail, gravity) = (vec3(1.0, -1.0, 0.0), Vec3::Y * -2.0);
    let joint = SpringJoint {
        limit: None,
        node: node(&model, "hair"),
        tail,
        hit_radius: 0.1,
        stiffness: 1.0,
        gravity,
        drag: 0.5,
    };
    assert_eq!(model.springs, [Spring { joints: vec![joint], colliders: vec![1, 2], center: Some(0) }]);
    let capsule = ColliderShape::Capsule { from: Vec3::X, to: Vec3::Y, radius: 2.0, inside: false };
    let plane = ColliderShape::Plane { point: Vec3::ZERO, normal: Vec3::Y };
    assert_eq!(Vec::from_iter(model.colliders[1..].iter().map(|collider| collider.shape)), [capsule, plane]);
    ["spring 1", "spring 2"].into_iter().for_each(|word| assert_warned(&model, word));
}

#[test]
fn a_spring_meets_the_colliders_of_others_unless_they_meet_its_own() {
    for (arm_meets, wanted) in [(json!([0]), [vec![0], vec![]]), (json!([1]), [vec![], vec![]])] {
        let mut file = version_1(json!({}));
        file.json["extensions"]["VRMC_springBone"] = json!({
            "colliders": ([3, 9].map(|node| json!({"node": node, "shape": {"sphere": {"radius": 1}}}))),
            "colliderGroups": [{"colliders": [0]}, {"colliders": [1]}],
            "springs": [
                {"joints": [{"node": HAIR}, {"node": 9}], "colliderGroups": [0, 1]},
                {"joints": [{"node": 2}, {"node": 3}], "colliderGroups": arm_meets},
            ],
        });
        assert_eq!(Vec::from_iter(file.load().springs.into_iter().map(|spring| spring.colliders)), wanted);
        assert_warned(&file.load(), "does not meet a collider");
    }
}

#[test]
fn a_joints_limit_lies_round_its_bone() {
    let tilt = Quat::from_rotation_x(0.25);
    // The bone points down, so its limit's Z is the node's -Z.
    for (limit, min, max) in [
        (json!({"cone": {"angle": 0.5}}), vec2(-0.5, -0.5), vec2(0.5, 0.5)),
        (json!({"hinge": {"angle": 0.5, "rotation": tilt}}), vec2(-0.25, 0.0), vec2(0.75, 0.0)),
        (json!({"spherical": {"pitch": 1, "yaw": 0.125}}), vec2(-1.0, -0.125), vec2(1.0, 0.125)),
    ] {
        let (mut file, extensions) = (version_1(json!({})), json!({"VRMC_springBone_limit": {"limit": limit}}));
        let joints = json!([{"node": HAIR, "extensions": extensions}, {"node": 9}]);
        file.json["extensions"]["VRMC_springBone"] = json!({"springs": [{"joints": joints}]});
        let limit = file.load().springs[0].joints[0].limit.unwrap();
        assert_near(limit.axis, Vec3::X);
        assert!(limit.min.abs_diff_eq(min, 1e-4) && limit.max.abs_diff_eq(max, 1e-4), "{limit:?}");
    }
}

#[test]
fn old_springs_are_trees_with_short_tails_at_their_leaves() {
    let model = version_0(json!({"secondaryAnimation": {
        "boneGroups": [{"bones": [HAIR, 9], "stiffiness": 3, "center": -1, "colliderGroups": [0], "gravityPower": 1, "gravityDir": {"x": 1}}],
        "colliderGroups": [{"node": 4, "colliders": [{"offset": {"x": 1, "y": 2, "z": 3}, "radius": 0.5}]}],
    }})).load();
    let [spring] = &model.springs[..] else { panic!("{:?}", model.springs) };
    let tails = [("hair", -Vec3::Y), ("lock", Vec3::X), ("tip", Vec3::X * 0.07), ("curl", Vec3::Z * 0.07)];
    assert_eq!(spring.joints.len(), tails.len());
    for (joint, (name, tail)) in spring.joints.iter().zip(tails) {
        assert_eq!((joint.node, joint.stiffness, joint.gravity), (node(&model, name), 3.0, Vec3::NEG_X));
        assert_near(joint.tail, tail);
    }
    let center = vec3(1.0, 2.0, -3.0);
    assert_eq!(
        model.colliders[0].shape,
        ColliderShape::Capsule { from: center, to: center, radius: 0.5, inside: false }
    );
}

#[test]
fn an_avatar_opens_whatever_its_extensions_hold() {
    let parts = [
        "meta",
        "expressions",
        "lookAt",
        "firstPerson",
        "blendShapeMaster",
        "secondaryAnimation",
        "materialProperties",
    ];
    for junk in [
        json!(7),
        json!("x"),
        json!([null, [], {"shader": "VRM/MToon"}]),
        json!({"preset": {"aa": {"morphTargetBinds": [{}]}}}),
    ] {
        for version in [version_0, version_1] {
            let model = version(parts.into_iter().map(|part| (part, junk.clone())).collect()).load();
            assert_eq!(model.avatar.unwrap().humanoid.len(), BONES.len());
        }
    }
}
