//! `.pose` files, read and played.
#![no_main]

use inkhull::{import, model::Model};
use inkhull_fuzz::{
    builder::{Gltf, Shape},
    exercise, file,
};
use std::sync::LazyLock;

static MODEL: LazyLock<Model> =
    LazyLock::new(|| Model { nodes: import::mascot_rig().nodes, ..Gltf::of(&Shape::quad()).load() });

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file("fuzzed.pose", bytes);
    if let Ok(pose) = import::load_pose(&path, &MODEL) {
        let mut model = Model { pose: Some(pose), ..MODEL.clone() };
        exercise(&model);
        import::load_motion(&path, &mut model).unwrap();
        exercise(&model);
    }
});
