//! What `export --joints` writes.

use crate::{
    document::{BoneNames, Stage},
    render::Frame,
};
use serde_json::{Map, Value, json};

/// The first character's joints and the camera, at the frame's time.
pub fn describe(stage: &Stage, frame: &Frame) -> Value {
    let instance = stage.instance(stage.lead(), frame.time).unwrap_or_default();
    let model = &stage.scene.models[instance.model];
    let (keys, nodes) = (BoneNames::of(model).own, stage.nodes(instance.model, stage.clip_time(&instance, frame.time)));
    let places = nodes.iter().map(|node| json!(instance.world_from_model().transform_point3a(node.translation)));
    let joints = Map::from_iter(keys.iter().cloned().zip(places));
    let bones = model.humanoid.iter().flat_map(|humanoid| &humanoid.bones);
    let [_, up, forward] = frame.camera.rolled_axes(frame.roll);
    json!({
        "joints": joints,
        "humanoid": Map::from_iter(bones.map(|(bone, &node)| (bone.to_string(), json!(keys[node])))),
        "camera": {
            "eye": frame.camera.eye, "forward": forward, "up": up, "fov": frame.camera.fov,
            "orthographic": frame.orthographic,
        },
    })
}
