//! Models, poses and motions as people's tools write them.

#[path = "../support/gltf.rs"]
mod builder;
#[path = "../support/fbx.rs"]
mod fbx_writer;
#[path = "../support/figure.rs"]
mod figure;
#[path = "../support/mmd.rs"]
mod mmd_writer;
#[path = "../support/xps.rs"]
mod writer;

mod broken;
mod check;
mod cleanup;
mod codecs;
mod dances;
mod fbx;
mod fbx_curves;
mod framing;
mod geometry;
mod humanoid;
mod mascot;
mod materials;
mod mmd;
mod motions;
mod paths;
mod poses;
mod posing;
mod retargeting;
mod roles;
mod scenery;
mod vrm;
mod xps;

use glam::Vec3;
use inkhull::{
    import,
    model::{Model, Pose},
};
use std::{fmt::Debug, path::PathBuf};
use tempfile::TempDir;

/// A scratch folder.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn put(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}

fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Model, import::Error> {
    import::load(&Folder::new().put(name, contents))
}

/// `model` with a motion as its first clip.
fn playing(mut model: Model, name: &str, motion: impl AsRef<[u8]>) -> Model {
    let clip = import::load_motion(&Folder::new().put(name, motion), &mut model).unwrap();
    model.clips.swap(0, clip);
    model
}

/// The positions at `time` in the first clip, or at rest if there is none.
fn posed(model: &Model, time: f32) -> Vec<Vec3> {
    model.posed_positions(model.clips.first(), time, &Pose::new())
}

/// Positive where counter-clockwise faces look outward.
fn volume(model: &Model) -> f32 {
    let positions = model.posed_positions(None, 0.0, &Pose::new());
    let corners = model.triangles.iter().map(|triangle| triangle.map(|corner| positions[corner as usize]));
    corners.map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

fn node(model: &Model, name: &str) -> usize {
    model.nodes.iter().position(|node| node.name == name).unwrap()
}

#[track_caller]
fn assert_near(found: impl Into<Vec3>, expected: impl Into<Vec3>) {
    let (found, expected) = (found.into(), expected.into());
    assert!(found.abs_diff_eq(expected, 1e-3), "{found} is not {expected}");
}

#[track_caller]
fn assert_refused<T, E: ToString + Debug>(result: Result<T, E>, words: &[&str]) {
    let message = result.map(drop).unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}

#[track_caller]
fn assert_warned(model: &Model, word: &str) {
    assert!(model.warnings.iter().any(|warning| warning.contains(word)), "{:?} lacks {word:?}", model.warnings);
}
