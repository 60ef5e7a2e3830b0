//! What `export --joints` writes.

use crate::{document::Stage, render::Frame};
use serde_json::{Map, Value, json};
use std::collections::HashMap;

/// The first character's joints and the camera, at the frame's time.
pub fn describe(stage: &Stage, frame: &Frame) -> Value {
    let instance = stage.instance(0, frame.time).unwrap_or_default();
    let model = &stage.scene.models[instance.model];
    let clip = instance.clip.map(|clip| &model.clips[clip]);
    let time = clip.map_or(0.0, |clip| clip.wrap(frame.time + f64::from(instance.time_offset)));
    let matrices = model.node_matrices(clip, time, &model.appearance(&frame.controls[instance.model]).pose);

    let (mut joints, mut keys, mut repeats) = (Map::new(), Vec::new(), HashMap::new());
    for (node, matrix) in model.nodes.iter().zip(matrices) {
        let mut key = node.name.clone();
        while joints.contains_key(&key) {
            key = format!("{} #{}", node.name, repeats.entry(&node.name).and_modify(|count| *count += 1).or_insert(2));
        }
        joints.insert(key.clone(), json!(instance.world_from_model().transform_point3a(matrix.translation)));
        keys.push(key);
    }
    let bones = model.humanoid.iter().flat_map(|humanoid| &humanoid.bones);
    let [_, up, forward] = frame.camera.rolled_axes(frame.roll);
    json!({
        "joints": joints,
        "humanoid": Map::from_iter(bones.map(|(bone, &node)| (bone.to_string(), json!(keys[node])))),
        "camera": { "eye": frame.camera.eye, "forward": forward, "up": up, "fov": frame.camera.fov },
    })
}
