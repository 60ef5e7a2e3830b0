//! `.vrma` animations and the built-in clips, played by avatars of either version.

use super::{builder::*, vrm::*, *};
use glam::{Quat, vec3};
use serde_json::json;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

/// Half the avatars' size, with other bone axes and a shoulder that they lack. In its second, the hips rise by
/// 0.1, the shoulder and the arm each rise by 45 degrees, the eyes close, and the gaze goes 45 degrees left.
fn animation() -> Gltf {
    let mut file = Gltf::default();
    let axes = Quat::from_rotation_x(FRAC_PI_2);
    file.add("nodes", json!({"translation": [0, 0.5, 0], "children": [1]}));
    file.add("nodes", json!({"rotation": axes, "children": [2]}));
    (0..3).for_each(|_| _ = file.add("nodes", json!({})));
    let (times, raise) = ([0.0, 1.0], Quat::from_rotation_z(FRAC_PI_4));
    let keys = |from: Quat, to: Quat| [from.to_array(), to.to_array()];
    file.animate(0, "translation", &times, &[[0.0, 0.5, 0.0], [0.0, 0.6, 0.05]]);
    file.animate(1, "rotation", &times, &keys(axes, raise * axes));
    file.animate(2, "rotation", &times, &keys(Quat::IDENTITY, axes.inverse() * raise * axes));
    file.animate(3, "translation", &times, &[[0.0; 3], [1.0, 0.0, 0.0]]);
    file.animate(4, "rotation", &times, &keys(Quat::IDENTITY, Quat::from_rotation_y(FRAC_PI_4)));
    file.json["extensions"] = json!({"VRMC_vrm_animation": {
        "humanoid": {"humanBones": {"hips": {"node": 0}, "leftShoulder": {"node": 1}, "leftUpperArm": {"node": 2}}},
        "expressions": {"preset": {"blink": {"node": 3}}},
        "lookAt": {"node": 4},
    }});
    file
}

fn avatars() -> [Model; 2] {
    let new = json!({"expressions": {"preset": {"blink": {"morphTargetBinds": morph_bind(1, 0.5)}}}, "lookAt": {}});
    let old =
        json!({"blendShapeMaster": {"blendShapeGroups": [{"presetName": "blink", "binds": morph_bind(1, 50.0)}]}});
    [version_1(new).load(), version_0(old).load()]
}

#[test]
fn an_animation_moves_both_versions_alike() {
    let folder = Folder::new();
    let path = folder.put("cheer.vrma", animation().glb());
    for mut model in avatars() {
        let index = import::load_motion(&path, &mut model).unwrap();
        let clip = &model.clips[index];
        assert_eq!((&*clip.name, clip.duration), ("cheer", 1.0));
        let at = |time, bone| model.node_matrices(Some(clip), time, &Pose::new())[node(&model, bone)];
        assert_near(at(0.0, "leftLowerArm").translation, [0.5, 1.4, 0.0]);
        assert_near(at(1.0, "hips").translation, [0.0, 1.2, 0.1]);
        assert_near(at(1.0, "leftLowerArm").translation, [0.2, 1.9, 0.1]);
        assert_near(at(0.5, "leftLowerArm").translation, vec3(0.2, 1.5, 0.05) + 0.3 * vec3(1.0, 1.0, 0.0).normalize());
        let (left, ahead) = 5.0_f32.to_radians().sin_cos();
        assert_near((at(1.0, "leftEye") * at(0.0, "leftEye").inverse()).transform_vector3(Vec3::Z), [left, 0.0, ahead]);
        assert_near(Vec3::from_slice(&model.morph_weights(Some(clip), 0.5)), [0.0, 0.25, 0.0]);
    }
}

#[test]
fn an_avatar_with_no_clip_borrows_the_built_in_ones_and_keeps_its_rest_pose() {
    let names = |model: &Model| Vec::from_iter(model.clips.iter().map(|clip| clip.name.clone()));
    for model in avatars() {
        assert_eq!(names(&model), names(&import::mascot_rig()));
        let elbow = |clip| model.node_matrices(clip, 0.0, &Pose::new())[node(&model, "leftLowerArm")].translation;
        assert_near(elbow(None), [0.5, 1.4, 0.0]);
        assert!(elbow(model.clips.first()).y < 1.25, "the arm hangs");
        assert!(
            (0..400).any(|step| model.morph_weights(model.clips.first(), step as f32 / 100.0)[1] > 0.45),
            "it blinks"
        );
    }
    let mut animated = version_1(json!({}));
    animated.animate(0, "scale", &[0.0], &[[1.0; 3]]);
    assert_eq!(names(&animated.load()), ["clip 0"]);
}

#[test]
fn bones_with_vrm_names_play_an_animation_and_others_are_refused() {
    let folder = Folder::new();
    let path = folder.put("cheer.vrma", animation().glb());
    let mut file = version_1(json!({}));
    file.json["extensions"].take();
    let mut plain = file.load();
    import::load_motion(&path, &mut plain).unwrap();
    assert_near(plain.node_matrices(plain.clips.first(), 1.0, &Pose::new())[0].translation, [0.0, 1.2, 0.1]);

    assert_refused(import::load_motion(&path, &mut Gltf::of(&Shape::cube()).load()), &["cheer.vrma", "humanoid"]);
    assert_refused(import::load_motion(&folder.put("a.vrma", file.glb()), &mut plain), &["holds no animation"]);
    assert_refused(import::load(&path), &["needs an avatar"]);
}
