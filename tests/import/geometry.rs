//! glTF's accessors, nodes, skins, morphs and clips.

use super::{builder::*, *};
use bytemuck::cast_slice;
use glam::{Mat4, Quat, Vec2, Vec4, vec3};
use inkhull::model::{Bounds, Target};
use serde_json::{Value, json};

/// A quad whose vertices all have these influences, on joints that stand 10 apart along z.
fn skinned(joints: usize, influences: &[([u16; 4], [f32; 4])]) -> Gltf {
    let mut file = Gltf::default();
    file.place(&Shape::quad(), json!({"skin": 0, "translation": [50, 50, 50]}));
    (0..joints).for_each(|joint| _ = file.add("nodes", json!({"translation": [0, 0, 10 * joint]})));
    file.add("skins", json!({"joints": Vec::from_iter(1..=joints)}));
    for (set, &(joints, weights)) in influences.iter().enumerate() {
        file.attribute(&format!("JOINTS_{set}"), UNSIGNED_SHORT, &[joints; 4]);
        file.attribute(&format!("WEIGHTS_{set}"), FLOAT, &[weights; 4]);
    }
    file
}

#[test]
fn interleaved_and_quantised_attributes_are_read_as_their_numbers() {
    let mut file = Gltf::of(&Shape::quad());
    let rows = [[-300_i16, 0, 0, 7, -32768, 0], [300, 0, 0, 7, 32767, 0], [-300, 9, 0, 7, 0, 0], [300, 9, 0, 7, 0, 0]];
    let view = file.view(cast_slice(&rows));
    file.json["bufferViews"][view]["byteStride"] = 12.into();
    let accessor = |offset, shape, normalized| json!({"bufferView": view, "byteOffset": offset, "componentType": SHORT, "count": 4, "type": shape, "normalized": normalized});
    file.primitive()["attributes"]["POSITION"] = file.add("accessors", accessor(0, "VEC3", false)).into();
    file.primitive()["attributes"]["TEXCOORD_1"] = file.add("accessors", accessor(8, "VEC2", true)).into();
    file.attribute("COLOR_0", UNSIGNED_BYTE, &[[255_u8, 51, 0]; 4]);
    let vertices = file.load().vertices;
    assert_eq!((vertices[0].position, vertices[3].position), (vec3(-300.0, 0.0, 0.0), vec3(300.0, 9.0, 0.0)));
    assert_eq!((vertices[0].uv[1], vertices[1].uv[1]), (-Vec2::X, Vec2::X));
    assert_eq!(vertices[0].color, Vec4::new(1.0, 0.2, 0.0, 1.0));
}

#[test]
fn sparse_values_replace_stored_ones_or_zeros() {
    let mut file = Gltf::of(&Shape::quad());
    let sparse = file.sparse(4, &[1, 3], &[[5.0, 0.0, 0.0], [5.0, 5.0, 0.0]]);
    file.primitive()["attributes"]["POSITION"] = sparse.into();
    let corners = |file: &Gltf| {
        let model = file.load();
        model.triangles[1].map(|corner| model.vertices[corner as usize].position)
    };
    assert_eq!(corners(&file), [Vec3::ZERO, vec3(5.0, 5.0, 0.0), Vec3::ZERO]);
    file.json["accessors"][sparse]["bufferView"] = 0.into();
    assert_eq!(corners(&file), [Vec3::ZERO, vec3(5.0, 5.0, 0.0), Vec3::Y]);
}

#[test]
fn strips_and_fans_face_one_way_and_lines_are_skipped() {
    for (mode, indices) in [(5, [0, 1, 2, 3]), (6, [0, 1, 3, 2])] {
        let mut file = Gltf::of(&Shape::quad().moved(Vec3::Z * 3.0));
        file.primitive()["indices"] = file.indices(&indices).into();
        file.primitive()["mode"] = mode.into();
        file.place(&Shape::cube(), json!({}));
        file.primitive()["mode"] = 1.into();
        let model = file.load();
        assert_eq!((model.triangles.len(), volume(&model)), (2, 1.0));
        assert_warned(&model, "lines");
    }
}

#[test]
fn primitives_that_share_vertices_take_only_their_own() {
    let mut file = Gltf::of(&Shape::sphere(32));
    let mut second = file.primitive().clone();
    file.primitive()["indices"] = file.indices(&[40, 41, 74]).into();
    second["indices"] = file.indices(&[50, 500, 300]).into();
    file.json["meshes"][0]["primitives"].as_array_mut().unwrap().push(second);
    let expected = [40, 41, 74, 50, 300, 500].map(|index| Vec3::from(Shape::sphere(32).positions[index]));
    assert_eq!(posed(&file.load(), 0.0), expected);
}

#[test]
fn mirrored_nodes_and_instances_keep_their_outside_out() {
    let mut file = Gltf::default();
    file.place(&Shape::cube(), json!({"scale": [-1, 2, 1]}));
    file.add("nodes", json!({"mesh": 0, "matrix": Mat4::from_scale(vec3(1.0, 1.0, -3.0))}));
    let scales = file.floats(&[[1.0, -1.0, 1.0], [-1.0, -1.0, 1.0]]);
    let moves = file.floats(&[[0.0, 0.0, 0.0], [9.0, 0.0, 0.0]]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": scales, "TRANSLATION": moves}}});
    file.add("nodes", json!({"mesh": 0, "extensions": instancing}));
    let model = file.load();
    assert!((volume(&model) - 8.0 * (2.0 + 3.0 + 1.0 + 1.0)).abs() < 1e-3);
    assert_eq!((model.parts.len(), model.rest_bounds().max), (1, vec3(10.0, 2.0, 3.0)));
}

#[test]
fn a_flattening_matrix_keeps_its_rotation() {
    let matrix = Mat4::from_scale_rotation_translation(vec3(2.0, 2.0, 0.0), Quat::from_rotation_y(1.0), Vec3::Y);
    let mut file = Gltf::default();
    file.place(&Shape::quad(), json!({"matrix": matrix}));
    assert_near(posed(&file.load(), 0.0)[3], matrix.transform_point3(vec3(1.0, 1.0, 0.0)));
}

#[test]
fn the_chosen_scene_is_shown_or_else_whatever_there_is() {
    let mut file = Gltf::of(&Shape::quad());
    file.place(&Shape::cube(), json!({}));
    let triangles = |file: &Gltf| file.load().triangles.len();
    assert_eq!(triangles(&file), 14);
    file.json["scenes"] = json!([{}, {"nodes": [0]}, {"nodes": [1]}]);
    assert_eq!(triangles(&file), 2);
    file.json["scene"] = 2.into();
    assert_eq!(triangles(&file), 12);
    file.json["nodes"] = Value::Null;
    assert_eq!(triangles(&file), 14);
}

#[test]
fn children_may_come_before_their_parents_to_any_allowed_depth() {
    let mut file = Gltf::of(&Shape::quad());
    (0..4095).for_each(|child| _ = file.add("nodes", json!({"children": [child], "translation": [0, 0, 1]})));
    assert_eq!(posed(&file.load(), 0.0)[0], Vec3::Z * 4095.0);
    file.add("nodes", json!({"children": [4095]}));
    assert_refused(file.try_load(), &["levels of nodes", "4096"]);
}

#[test]
fn weights_are_the_largest_eight_and_add_up_to_one() {
    let height = |influences: &[_]| posed(&skinned(3000, influences).load(), 0.0)[0];
    assert_near(height(&[([2999, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])]), Vec3::Z * 29990.0);
    assert_near(height(&[([1, 3, 60000, 0], [0.1, 0.3, 0.0, 0.0])]), Vec3::Z * 25.0);
    assert_near(height(&[([2, 3, 0, 0], [0.0; 4])]), Vec3::Z * 20.0);
    assert_near(height(&[([1, 2, 3, 0], [f32::NAN, -1.0, 0.5, 0.0])]), Vec3::Z * 30.0);
    assert_near(height(&[([9, 1, 2, 3], [0.2; 4]), ([4, 0, 0, 0], [0.2, 0.0, 0.0, 0.0])]), Vec3::Z * 38.0);
    let nine = [([99, 1, 2, 3], [0.1, 0.2, 0.2, 0.2]), ([4, 5, 6, 7], [0.2; 4]), ([8, 0, 0, 0], [0.2, 0.0, 0.0, 0.0])];
    assert_near(height(&nine), Vec3::Z * 45.0);
    assert_eq!(skinned(4, &[([0, 1, 2, 3], [0.25; 4]), ([0; 4], [0.0; 4])]).load().extra_weights, []);
    assert_near(height(&[([1, 2, 1, 1], [0.25; 4])]), Vec3::Z * 12.5);
    assert_refused(skinned(2, &[([5, 0, 0, 0], [1.0; 4])]).try_load(), &["mesh 0", "vertex 0", "joint 5"]);
}

#[test]
fn each_skin_poses_a_shared_mesh_anew() {
    let mut file = skinned(2, &[([0; 4], [1.0, 0.0, 0.0, 0.0])]);
    let binds = file.floats(&[Mat4::from_translation(Vec3::X).to_cols_array()]);
    file.add("skins", json!({"joints": [2], "inverseBindMatrices": binds}));
    file.add("nodes", json!({"mesh": 0, "skin": 1}));
    assert_eq!(file.load().rest_bounds(), Bounds { min: Vec3::ZERO, max: vec3(2.0, 1.0, 10.0) });
}

#[test]
fn morphs_are_sparse_named_and_animated_for_each_node() {
    let mut file = Gltf::of(&Shape::quad());
    let empty = file.add("accessors", json!({"componentType": FLOAT, "type": "VEC3", "count": 4}));
    let moves = file.floats(&[[0.0; 3], [0.0; 3], [0.0, 0.0, 4.0], [0.0; 3]]);
    let bends = file.sparse(4, &[0, 2], &[[1.0, 0.0, 0.0]; 2]);
    file.primitive()["targets"] = json!([{"POSITION": empty}, {"POSITION": moves, "NORMAL": bends, "TANGENT": -1}]);
    file.json["meshes"][0]["extras"] = json!({"targetNames": ["", "smile"]});
    file.add("nodes", json!({"mesh": 0, "weights": [0, 0.25], "translation": [5, 0, 0]}));
    file.animate(0, "weights", &[0.0, 2.0], &[[0.0], [0.0], [0.0], [1.0]]);
    let model = file.load();
    let summary: Vec<_> = model.morphs.iter().map(|morph| (morph.name.as_str(), morph.deltas.len())).collect();
    assert_eq!(summary, [("mesh 0.0", 0), ("smile", 2), ("mesh 0.0", 0), ("smile", 2)]);
    assert_eq!(model.morphs[1].deltas[1].normal, Vec3::X);
    let positions = posed(&model, 1.0);
    assert_eq!((positions[2].z, positions[6].z, positions[0].z), (2.0, 1.0, 0.0));
}

#[test]
fn clips_take_quantised_turns_pointers_and_channels_of_nothing() {
    let mut file = Gltf::of(&Shape::quad());
    file.animate(0, "rotation", &[1.0, 3.0], &[[0.0; 4]; 2]);
    file.animate(0, "scale", &[0.0], &[[2.0; 3]]);
    file.animate(0, "translation", &[9.0], &[[7.0; 3]]);
    let turns = file.accessor(SHORT, &[[0, 0, 0, 32767_i16], [0, 0, 32767, 0]]);
    let animation = &mut file.json["animations"][0];
    animation["samplers"][0]["output"] = turns.into();
    let pointer = json!({"KHR_animation_pointer": {"pointer": "/nodes/0/scale"}});
    animation["channels"][1]["target"] = json!({"path": "pointer", "extensions": pointer});
    animation["channels"][2]["target"] = json!({"path": "translation"});
    let model = file.load();
    let clip = &model.clips[0];
    assert_eq!((clip.name.as_str(), clip.duration), ("clip 0", 3.0));
    assert_eq!(Vec::from_iter(clip.tracks.iter().map(|t| t.target)), [Target::Rotation(0), Target::Scale(0)]);
    assert_near(posed(&model, 1.5)[1], vec3(1.0, 1.0, 0.0) * 2.0_f32.sqrt());
}

#[test]
fn minus_one_null_and_whole_floats_change_nothing() {
    let mut file = Gltf::of(&Shape::cube());
    let expected = file.load();
    file.primitive()["material"] = (-1).into();
    file.primitive()["attributes"]["TEXCOORD_0"] = (-1).into();
    file.json["nodes"][0]["skin"] = (-1).into();
    file.json["nodes"][0]["children"] = Value::Null;
    file.json["accessors"][0]["count"] = 24.0.into();
    file.json["bufferViews"][0]["byteStride"] = 0.into();
    file.json["bufferViews"][0]["target"] = 0.into();
    assert_eq!(file.load().vertices, expected.vertices);
}

#[test]
fn still_meshes_share_joints_where_they_are_too_many() {
    let with_copies = |copies: usize| {
        let mut file = Gltf::default();
        let turn = Quat::from_rotation_y(0.5);
        file.add("nodes", json!({"children": [1], "rotation": turn}));
        file.place(&Shape::quad(), json!({"translation": [0, 0, -5], "rotation": turn, "scale": [-1, 2, 3]}));
        file.primitive()["targets"] = json!([{"POSITION": file.floats(&[[1.0; 3]; 4])}]);
        file.json["meshes"][0]["weights"] = json!([1]);
        file.animate(0, "translation", &[0.0, 1.0], &[[0.0; 3], [7.0; 3]]);
        file.place(&Shape::quad(), json!({}));
        (1..copies).for_each(|copy| _ = file.add("nodes", json!({"mesh": 1, "translation": [0, 0, copy]})));
        file.load()
    };
    let (few, many) = (with_copies(2), with_copies(70_000));
    assert_eq!((few.joints.len(), many.joints.len(), many.triangles.len()), (3, 2, 140_002));
    let [expected, found] = [&few, &many].map(|model| posed(model, 1.0));
    assert_eq!(few.triangles, many.triangles[..6]);
    expected.iter().zip(&found).for_each(|(&expected, &found)| assert_near(found, expected));
    assert_near(many.vertices[0].normal, Quat::from_rotation_y(0.5) * Vec3::Z);
    assert_near(found[found.len() - 1], [1.0, 1.0, 69_999.0]);
}
