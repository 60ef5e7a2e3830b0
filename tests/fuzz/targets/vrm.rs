//! VRM avatars, and VRM animations played by a small avatar.
#![no_main]

use inkhull::{
    import,
    model::{Avatar, Expression, Model, Morph},
};
use inkhull_fuzz::{exercise, figure::Figure, file};
use std::sync::LazyLock;

static AVATAR: LazyLock<Model> = LazyLock::new(|| {
    let expression = |name: &str| Expression { name: name.into(), morphs: vec![(0, 1.0)], ..Expression::default() };
    let avatar = Avatar { expressions: ["happy", "blink", "aa"].map(expression).into(), ..Avatar::default() };
    Model { morphs: vec![Morph::default()], avatar: Some(avatar), ..Figure::new().character().load() }
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let model = import::from_gltf_bytes("fuzzed", bytes).or_else(|_| {
        let mut avatar = AVATAR.clone();
        import::load_motion(&file("fuzzed.vrma", bytes), &mut avatar).map(|_| avatar)
    });
    model.iter().for_each(exercise);
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    inkhull_fuzz::mutate_json(data, size, max_size, seed)
});
