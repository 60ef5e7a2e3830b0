//! Broken glTF files get a message that names the file and the place.

use super::{builder::*, *};
use serde_json::{Value, json};

fn animated_cube() -> Gltf {
    let mut file = Gltf::of(&Shape::cube());
    file.animate(0, "translation", &[0.0, 1.0], &[[0.0; 3]; 2]);
    file.add("nodes", json!({"children": []}));
    file
}

#[test]
fn each_fault_is_named_with_its_place() {
    let faults: [(&str, Value, &[&str]); 14] = [
        ("/accessors/0/count", json!(4_000_000_000_u64), &["mesh 0, primitive 0", "accessor 0", "do not fit"]),
        ("/accessors/0/count", json!(20), &["index 23", "20 vertices"]),
        ("/accessors/1/count", json!(20), &["NORMAL", "20 elements"]),
        ("/accessors/0/type", json!("SCALAR"), &["POSITION"]),
        ("/accessors/0/componentType", json!(1), &["accessor 0", "type"]),
        ("/accessors/0/count", json!("many"), &["accessor 0", "many"]),
        ("/accessors/4/count", json!(1), &["animation 0, channel 0", "2 keys"]),
        ("/bufferViews/2/byteOffset", json!(u64::MAX), &["buffer view 2", "buffer 0"]),
        ("/meshes/0/primitives/0/indices", json!(77), &["accessor 77 does not exist"]),
        ("/nodes/0/mesh", json!(3), &["node 0", "mesh 3"]),
        ("/nodes/1/children", json!([1]), &["node 1", "cycle"]),
        ("/nodes/1/children", json!([9]), &["node 1", "child 9"]),
        ("/animations/0/channels/0/target/node", json!(9), &["animation 0", "node 9"]),
        ("/asset/version", json!("1.0"), &["1.0"]),
    ];
    for (pointer, value, words) in faults {
        let mut file = animated_cube();
        *file.json.pointer_mut(pointer).unwrap() = value;
        assert_refused(file.try_load(), &[&["fixture.glb"], words].concat());
    }
}

#[test]
fn numbers_that_are_not_finite_are_named() {
    let mut cube = Shape::cube();
    cube.positions[5][1] = f32::NAN;
    assert_refused(Gltf::of(&cube).try_load(), &["mesh 0, primitive 0", "vertex 5", "finite"]);
    let mut file = Gltf::of(&Shape::cube());
    file.animate(0, "scale", &[0.0], &[[f32::INFINITY; 3]]);
    assert_refused(file.try_load(), &["animation 0, channel 0", "finite"]);
}

#[test]
fn a_file_cut_anywhere_or_of_another_kind_is_refused() {
    let glb = animated_cube().glb();
    (0..glb.len())
        .step_by(7)
        .for_each(|length| assert_refused(import::from_gltf_bytes("cut", &glb[..length]), &["cut: "]));
    assert_refused(load("a.glb", &glb[..100]), &["a.glb", "cut short"]);
    assert_refused(load("a.gltf", &animated_cube().text("a.bin")[..100]), &["a.gltf", "line"]);
    assert_refused(load("a.blend", "BLENDER-v402"), &["a.blend", "not a glTF"]);
    assert_refused(load("a.glb", "version https://git-lfs.github.com/spec/v1"), &["Git LFS"]);
}

#[test]
fn small_files_that_ask_for_too_much_are_refused_by_the_limit() {
    let zeros = |count: usize, shape: &str| json!({"componentType": FLOAT, "type": shape, "count": count});
    let mut file = animated_cube();
    file.json["accessors"][2] = zeros(4_000_000_000, "SCALAR");
    assert_refused(file.try_load(), &["triangles", "limit"]);
    file.json["accessors"][2] = zeros(40_000_000, "SCALAR");
    assert_refused(file.try_load(), &["indices", "holds only 0"]);
    file = animated_cube();
    file.json["accessors"][3] = zeros(4_000_000_000, "SCALAR");
    assert_refused(file.try_load(), &["keys", "limit"]);
    file = Gltf::of(&Shape::sphere(64));
    let instances = file.add("accessors", zeros(60_000, "VEC3"));
    file.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": instances}}});
    assert_refused(file.try_load(), &["triangles", "limit"]);
    file.json["accessors"][instances]["count"] = 300_000.into();
    assert_refused(file.try_load(), &["meshes", "262144"]);
    assert_refused(load("deep.gltf", format!("{{\"materials\":{}", "[".repeat(100_000))), &["JSON"]);
}

#[test]
fn damaged_bytes_give_a_sound_model_or_a_message() {
    let glb = animated_cube().glb();
    let mut random = fastrand::Rng::with_seed(1);
    let mut opened = 0;
    for _ in 0..2000 {
        let mut damaged = glb.clone();
        damaged[random.usize(..glb.len())] = random.choice([b'0', b'7', b'-', 0x7f, 0xff, 0]).unwrap();
        match import::from_gltf_bytes("damaged", &damaged) {
            Ok(model) => opened += usize::from(posed(&model, 0.5).len() == model.vertices.len()),
            Err(error) => assert!(error.to_string().starts_with("damaged: ")),
        }
    }
    assert!((200..1800).contains(&opened), "{opened}");
}
