//! What the fuzz targets share. docs/models.md says how to run them.

#[path = "../support/gltf.rs"]
pub mod builder;
#[path = "../support/figure.rs"]
pub mod figure;
#[path = "../support/mmd.rs"]
pub mod mmd;

use inkhull::{
    import,
    model::{Controls, Model},
};
use serde_json::{Value, json};
use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

/// Writes `bytes` to a file in a scratch folder.
pub fn file(name: &str, bytes: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

/// Uses every index in a model, as the renderer would.
pub fn exercise(model: &Model) {
    model.check().unwrap();
    let expressions = model.avatar.iter().flat_map(|avatar| &avatar.expressions).map(|e| (e.name.clone(), 0.6));
    let morphs = model.morphs.iter().map(|morph| (morph.name.clone(), 0.6)).collect();
    let controls =
        Controls { expressions: expressions.collect(), morphs, look_at: [20.0, -20.0].into(), ..Controls::default() };
    let pose = model.appearance(&controls).pose;
    for clip in [model.clips.first(), model.clips.last()] {
        model.posed_bounds(clip, 0.3, &pose);
    }
}

/// Opens a file as a model, which then plays the built-in clips, and as a motion for a humanoid.
pub fn open_and_play(path: &Path) {
    static CHARACTER: LazyLock<Model> = LazyLock::new(|| figure::Figure::new().character().load());
    if let Ok(mut model) = import::load(path) {
        import::add_built_in_clips(&mut model);
        exercise(&model);
    }
    let mut character = CHARACTER.clone();
    if let Ok(clip) = import::load_motion(path, &mut character) {
        character.in_place(&character.clips[clip]);
        exercise(&character);
    }
}

/// Most changes of single bytes only break JSON's syntax, so this mostly changes a value, also inside a GLB.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let mut random = fastrand::Rng::with_seed(seed.into());
    match (random.u8(..4) > 0).then(|| with_changed_value(&data[..size], &mut random)).flatten() {
        Some(changed) if changed.len() <= max_size => {
            data[..changed.len()].copy_from_slice(&changed);
            changed.len()
        }
        _ => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

fn with_changed_value(bytes: &[u8], random: &mut fastrand::Rng) -> Option<Vec<u8>> {
    let is_glb = bytes.starts_with(b"glTF");
    let (text, rest) = if is_glb {
        bytes.get(20..)?.split_at_checked(u32::from_le_bytes(bytes[12..16].try_into().ok()?) as usize)?
    } else {
        (bytes, &[][..])
    };
    let mut json: Value = serde_json::from_slice(text).ok()?;
    let other = pick(&mut json, random).clone();
    let value = pick(&mut json, random);
    *value = match random.u8(..8) {
        0 => Value::Null,
        1 => other,
        2 => json!(random.choice([-1.0, 1e-30, 0.5, 1e11, 3e38, 1e300])),
        3 => json!(random.choice([255, 4096, 5120, 5121, 5122, 5123, 5125, 5126, 65_536, 1 << 32, u64::MAX])),
        4 => json!(value.as_u64().map_or(0, |number| number.wrapping_add_signed(random.i64(-4..=4)))),
        5 if value.is_array() => json!([value.as_array()?.as_slice(); 2].concat()),
        _ => json!(random.u8(..12)),
    };
    let text = serde_json::to_vec(&json).ok()?;
    let word = |number: usize| (number as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(20 + text.len() + rest.len()), word(text.len()), *b"JSON"];
    Some([if is_glb { header.as_flattened() } else { &[] }, &text, rest].concat())
}

/// A value at a random depth, most often a leaf.
fn pick<'a>(value: &'a mut Value, random: &mut fastrand::Rng) -> &'a mut Value {
    let count = value.as_array().map(Vec::len).or(value.as_object().map(|members| members.len())).unwrap_or(0);
    if count == 0 || random.u8(..16) == 0 {
        return value;
    }
    let index = random.usize(..count);
    match value {
        Value::Array(items) => pick(&mut items[index], random),
        Value::Object(members) => pick(members.values_mut().nth(index).unwrap(), random),
        leaf => leaf,
    }
}
