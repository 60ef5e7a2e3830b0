//! All that decides a benchmark's work, so that two reports can be told to be of the same.
//!
//! It is the scene document as it was loaded: files go by their contents, and what was left open is filled in.
//! `compare` skips a key that one report lacks, so every key is always there.

#[cfg(feature = "cli")]
use crate::document::{CameraMotion, Cast, Document, Member, Scenery, Stage, flag_value};
use crate::{
    files,
    gpu::PresentMode,
    model::{Controls, Model},
    render::{Frame, Limits},
    scene::{Crowd, Instance, Scene, grid_cell},
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, fs::File, path::PathBuf};

pub fn describe(scene: &Scene, frame: &Frame, window: Option<PresentMode>) -> BTreeMap<String, Value> {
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
            "sha256": model_hash(model),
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
        ("crowd", if is_grid(scene, spacing) { json!("grid") } else { json!({ "sha256": instances_hash(scene) }) }),
        ("spacing", json!(rounded(spacing))),
        ("time", json!(frame.time)),
        (
            "camera",
            json!({ "eye": frame.camera.eye.map(rounded), "target": frame.camera.target.map(rounded), "fov": frame.camera.fov }),
        ),
        ("size", json!(options.size)),
        ("window", json!(window.map(|mode| format!("{mode:?}").to_lowercase()))),
        ("msaa", json!(options.msaa)),
        ("lod", json!(options.lod)),
        ("background", json!(options.background)),
        ("debug_view", json!(format!("{:?}", options.debug_view))),
        ("style", json!({ "settings": frame.style.settings(), "overrides": frame.style.overrides() })),
    ];
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// What a scene and a frame no longer show of the document that they came from, and of the renderer.
#[cfg(feature = "cli")]
pub fn of_document(document: &Document, cast: &Cast, stage: &Stage, limits: &Limits) -> BTreeMap<String, Value> {
    let motion = |path: &PathBuf| {
        let mut poses: Vec<_> = files::in_folder(path, &["pose"]).collect();
        poses.sort();
        files_hash(if path.is_dir() { &poses } else { std::slice::from_ref(path) })
    };
    let hashes = |paths: Vec<PathBuf>| paths.iter().map(motion).reduce(|all, next| format!("{all}+{next}"));
    let motions: Vec<_> = cast.members.iter().map(|member| hashes(member.motions())).collect();
    let no_physics = Vec::from_iter(cast.members.iter().map(|member| member.actor.physics == Some(false)));
    let mut fields = vec![
        ("motions", json!(motions)),
        ("no_physics", json!(no_physics)),
        ("batch_mib", json!(limits.batch_bytes >> 20)),
    ];
    if stage.has_row() {
        fields.push(("crowd", json!("row")));
    }
    if stage.wanders() {
        // Without a spacing it also differs from a report that has no `crowd`.
        fields.extend([("crowd", json!({ "wander": rounded(stage.spacing) })), ("spacing", Value::Null)]);
    }
    if document.crowd.scenery != Scenery::None {
        let crowd =
            json!({ flag_value(&document.crowd.kind): rounded(stage.spacing), "scenery": document.crowd.scenery });
        fields.extend([("crowd", crowd), ("spacing", Value::Null)]);
    }
    if let Some(image) = &document.picture.background_image {
        fields.push(("background", json!({ "color": document.picture.background, "image": motion(image) })));
    }
    // The scene's instances show neither props nor speeds, nor which of several crowds wander.
    if cast.members.iter().any(|Member { actor, .. }| !actor.fills_crowd() || actor.speed != 1.0) {
        let each = cast.members.iter().zip(cast.sockets()).map(|(Member { actor, model, clip, .. }, socket)| {
            json!([
                actor.position,
                actor.rotation,
                actor.scale,
                actor.hidden,
                actor.start,
                actor.speed,
                actor.crowd,
                actor.is_stage(),
                clip.map(|clip| &model.clips[clip].name),
                socket
            ])
        });
        let (actors, crowd) = (Vec::from_iter(each), document.crowd);
        fields.extend([("crowd", json!({ "actors": actors, "shared": crowd })), ("spacing", Value::Null)]);
    }
    if matches!(document.camera.motion, CameraMotion::Keys | CameraMotion::Follow) {
        fields.push(("camera", json!(document.camera)));
    } else if let Some(path) = document.camera.motion.file() {
        fields.push(("camera", json!({ "motion": motion(path) })));
    } else if document.camera.motion != CameraMotion::Still {
        fields.push(("camera", json!({ "motion": document.camera.motion, "fov": document.camera.fov })));
    }
    fields.into_iter().map(|(name, value)| (name.into(), value)).collect()
}

/// Whether the count, the spacing and each model's first instance say all.
fn is_grid(Scene { models, instances }: &Scene, spacing: f32) -> bool {
    instances.iter().enumerate().all(|(index, instance)| {
        let (first, (place, phase)) = (instances[index % models.len()], grid_cell(index, instances.len(), spacing));
        let duration = instance.clip.map_or(0.0, |clip| models[instance.model].clips[clip].duration);
        (instance.model, instance.clip, instance.scale) == (index % models.len(), first.clip, first.scale)
            && (instance.time_offset, instance.rotation)
                == (phase * duration, Crowd::rotation(&models[0], &models[instance.model]))
            && instance.translation.abs_diff_eq(place, 1e-3 * place.length())
    })
}

fn instances_hash(scene: &Scene) -> String {
    let mut hasher = Sha256::new();
    for &Instance { model, clip, time_offset, translation, rotation, scale } in &scene.instances {
        hasher.update(json!([model, clip, time_offset, translation, rotation, scale]).to_string());
    }
    format!("{:x}", hasher.finalize())
}

/// Numbers that were worked out can differ in their last digits from one processor to another.
fn rounded(number: f32) -> f32 {
    format!("{:.3e}", if number.abs() < 1e-5 { 0.0 } else { number }).parse().unwrap_or(number)
}

/// Of the files that it was read from. A model that was made in memory is known by its triangles.
fn model_hash(model: &Model) -> String {
    match model.sources.as_slice() {
        [] => format!("{:x}", Sha256::digest(bytemuck::cast_slice(&model.triangles))),
        sources => files_hash(sources),
    }
}

fn files_hash(paths: &[PathBuf]) -> String {
    let mut hasher = Sha256::new();
    for mut file in paths.iter().filter_map(|path| File::open(path).ok()) {
        // A file that has become unreadable gives a hash that matches no other report, which is right.
        _ = std::io::copy(&mut file, &mut hasher);
    }
    format!("{:x}", hasher.finalize())
}
