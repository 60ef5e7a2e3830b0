//! Pictures of every format, as a model's texture.
#![no_main]

use inkhull_fuzz::{
    builder::{Gltf, Shape},
    exercise,
};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut file = Gltf::of(&Shape::quad());
    let texture = file.texture(bytes);
    file.material(json!({"extensions": {"VRMC_materials_mtoon": {"outlineWidthMultiplyTexture": texture}}}));
    file.try_load().iter().for_each(exercise);
});
