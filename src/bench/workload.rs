//! All that decides a benchmark's pictures, so that two reports can be told to be of the same work.

use crate::{
    model::{Controls, Model},
    render::Frame,
    scene::{Instance, Scene},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

pub fn describe(scene: &Scene, frame: &Frame) -> BTreeMap<String, Value> {
    let plain = Controls::default();
    let model = |(index, model): (usize, &std::sync::Arc<Model>)| {
        let first = scene.instances.iter().find(|instance| instance.model == index);
        let controls = frame.controls.get(index).unwrap_or(&plain);
        let pose = controls
            .pose
            .iter()
            .flatten()
            .map(|(node, offset)| json!([node, offset.translation, offset.rotation, offset.scale]));
        json!({
            "name": model.name,
            "sha256": hash(model),
            "clip": first.and_then(|instance| Some(&model.clips.get(instance.clip?)?.name)),
            "scale": first.map(|instance| instance.scale),
            "morphs": controls.morphs,
            "expressions": controls.expressions,
            "look_at": controls.look_at,
            "items": controls.items,
            "pose": pose.collect::<Vec<_>>(),
        })
    };
    let spacing = match scene.instances.as_slice() {
        [Instance { translation: first, .. }, Instance { translation: second, .. }, ..] => first.distance(*second),
        _ => 0.0,
    };
    let options = &frame.options;
    let fields = [
        ("models", scene.models.iter().enumerate().map(model).collect()),
        ("count", json!(scene.instances.len())),
        ("spacing", json!(rounded(spacing))),
        ("time", json!(frame.time)),
        (
            "camera",
            json!({ "eye": frame.camera.eye.map(rounded), "target": frame.camera.target.map(rounded), "fov": frame.camera.fov }),
        ),
        ("size", json!(options.size)),
        ("msaa", json!(options.msaa)),
        ("lod", json!(options.lod)),
        ("background", json!(options.background)),
        ("debug_view", json!(format!("{:?}", options.debug_view))),
        ("style", json!({ "settings": frame.style.settings(), "overrides": frame.style.overrides() })),
    ];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Numbers that were worked out can differ in their last digits from one processor to another.
fn rounded(number: f32) -> f32 {
    format!("{:.3e}", if number.abs() < 1e-5 { 0.0 } else { number }).parse().unwrap_or(number)
}

/// Of the files that it was read from. A model that was made in memory is known by its triangles.
fn hash(model: &Model) -> String {
    let mut hasher = Sha256::new();
    for mut file in model.sources.iter().filter_map(|path| std::fs::File::open(path).ok()) {
        // A file that has become unreadable gives a hash that matches no other report, which is right.
        _ = std::io::copy(&mut file, &mut hasher);
    }
    if model.sources.is_empty() {
        hasher.update(bytemuck::cast_slice(&model.triangles));
    }
    format!("{:x}", hasher.finalize())
}
