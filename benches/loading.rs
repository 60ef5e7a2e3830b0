//! Times the importers: `cargo bench --bench loading [-- MODEL...]`.
//!
//! With no arguments it generates its models. Each figure is the median of several loads from a file.

#[path = "../tests/support/gltf.rs"]
mod builder;
#[path = "../tests/support/xps.rs"]
mod writer;

use builder::{FLOAT, Gltf, Shape, UNSIGNED_SHORT};
use inkhull::import;
use serde_json::json;
use std::{fs, path::Path, time::Instant};
use writer::Variant;

const JOINTS: usize = 500;
const MORPHS: usize = 50;

/// An animated ball of `segments` squared triangles. Each morph moves `1 / spread` of it.
fn character(segments: u32, spread: usize) -> Gltf {
    let ball = Shape::sphere(segments);
    let count = ball.positions.len();
    let mut file = Gltf::default();
    file.place(&ball, json!({"skin": 0}));
    for joint in 1..=JOINTS {
        file.add("nodes", json!({"children": Vec::from_iter((joint % 10 != 0).then_some(joint + 1))}));
        file.animate(joint, "rotation", &Vec::from_iter((0..60).map(|key| key as f32)), &[[0.0, 0.0, 0.0, 1.0]; 60]);
    }
    file.add("skins", json!({"joints": Vec::from_iter(1..=JOINTS)}));
    let joints = ball.positions.iter().map(|[_, y, _]| [0, 1, 2, 3].map(|slot| slot + (240.0 * (y + 1.0)) as u16));
    file.attribute("JOINTS_0", UNSIGNED_SHORT, &joints.collect::<Vec<_>>());
    file.attribute("WEIGHTS_0", FLOAT, &vec![[0.4_f32, 0.3, 0.2, 0.1]; count]);
    file.attribute("TEXCOORD_0", FLOAT, &Vec::from_iter(ball.positions.iter().map(|&[x, y, _]| [x, y])));
    let target = |morph: usize| {
        let moved =
            Vec::from_iter((0..count / spread).map(|vertex| (vertex + morph % spread * (count / spread)) as u32));
        let deltas = vec![[0.01; 3]; moved.len()];
        json!({"POSITION": if spread == 1 { file.floats(&deltas) } else { file.sparse(count, &moved, &deltas) }})
    };
    file.primitive()["targets"] = (0..MORPHS).map(target).collect();
    file
}

fn time(label: &str, path: &Path) {
    let mut triangles = 0;
    let mut once = || {
        let start = Instant::now();
        let model = import::load(path).unwrap_or_else(|error| panic!("{error}"));
        triangles = model.triangles.len();
        start.elapsed()
    };
    let runs = if once().as_secs() == 0 { 7 } else { 3 };
    let mut times: Vec<_> = (0..runs).map(|_| once()).collect();
    times.sort();
    println!("{label:<48} {triangles:>9} triangles {:>9.1} ms", times[runs / 2].as_secs_f64() * 1e3);
}

fn main() -> std::io::Result<()> {
    // Cargo passes `--bench`, and nothing when it only tests that benchmarks build.
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|word| word.starts_with("--"));
    paths
        .iter()
        .for_each(|path| time(&Path::new(path).file_name().unwrap_or_default().to_string_lossy(), path.as_ref()));
    if !paths.is_empty() || flags.is_empty() {
        return Ok(());
    }
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("character.glb");
    for (segments, spread) in [(316, 10), (1000, 10), (3162, 10), (1000, 1)] {
        fs::write(&path, character(segments, spread).glb())?;
        time(&format!("GLB, {JOINTS} joints, {MORPHS} morphs over {}% each", 100 / spread), &path);
    }
    let model = character(446, 10).load();
    for (label, variant) in [("text", Variant::Text), ("binary", Variant::Version(2, 15))] {
        time(&format!("XPS {label}, {} vertices", model.vertices.len()), &writer::save(&model, variant, folder.path()));
    }
    Ok(())
}
