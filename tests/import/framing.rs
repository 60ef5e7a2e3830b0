//! The space that a model takes up through its clip.

use super::builder::*;
use inkhull::scene::{Instance, Scene};
use std::sync::Arc;

#[test]
fn a_short_jump_in_a_long_clip_is_inside_the_bounds() {
    let mut random = fastrand::Rng::with_seed(5);
    for keys in [300, 300, 9000, 9000] {
        let times = Vec::from_iter((0..keys).map(|key| key as f32 / 30.0));
        let mut heights = vec![[0.0; 3]; keys];
        heights[random.usize(..keys)] = [0.0, 4.0, 0.0];
        let mut file = Gltf::of(&Shape::cube());
        file.animate(0, "translation", &times, &heights);
        assert_eq!(top(&file), 5.0);
    }
}

#[test]
fn so_is_the_top_of_a_quick_swing() {
    let mut file = Gltf::of(&Shape::cube().moved(glam::Vec3::X * 9.0));
    let turns = [0.0, 0.0, 3.1, 3.1].map(|angle| glam::Quat::from_rotation_z(angle).to_array());
    file.animate(0, "rotation", &[0.0, 10.2, 10.4, 60.0], &turns);
    assert!(top(&file) > 9.9);
}

fn top(file: &Gltf) -> f32 {
    let instances = vec![Instance { clip: Some(0), ..Instance::default() }];
    Scene { models: vec![Arc::new(file.load())], instances }.bounds(&[]).max.y
}
