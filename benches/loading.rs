//! Times the importers: `cargo bench --bench loading [-- FILE...]`.
//!
//! With no arguments it generates its models and motions. Each figure is the median of several loads from a file; a
//! motion is also fitted to a character.

#[path = "../tests/support/gltf.rs"]
mod builder;
#[path = "../tests/support/fbx.rs"]
mod fbx;
#[path = "../tests/support/figure.rs"]
mod figure;
#[path = "../tests/support/mmd.rs"]
mod mmd;
#[path = "../tests/support/xps.rs"]
mod writer;

use builder::{FLOAT, Gltf, Shape, UNSIGNED_SHORT};
use figure::{Figure, Posture};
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
    let (mut size, character) = (String::new(), Figure::new().stocky().character().load());
    let is_motion = matches!(import::load(path), Err(import::Error::OnlyMotion { .. }));
    let mut once = || {
        let (mut character, start) = (character.clone(), Instant::now());
        let loaded = match is_motion {
            true => import::load_motion(path, &mut character).map(|_| character),
            false => import::load(path),
        };
        let (model, took) = (loaded.unwrap_or_else(|error| panic!("{error}")), start.elapsed());
        let seconds: f32 = model.clips.iter().map(|clip| clip.duration).sum();
        size = if is_motion {
            format!("{seconds:.1} s of motion")
        } else {
            format!("{} triangles", model.triangles.len())
        };
        took
    };
    let runs = if once().as_secs() == 0 { 7 } else { 3 };
    let mut times: Vec<_> = (0..runs).map(|_| once()).collect();
    times.sort();
    println!("{label:<48} {size:>19} {:>9.1} ms", times[runs / 2].as_secs_f64() * 1e3);
}

/// A minute with a key on every frame of every channel of 124 nodes.
fn time_dense_fbx(performer: &Figure, folder: &Path) -> std::io::Result<()> {
    let (mut performer, head) = (performer.clone(), performer.index("head"));
    while performer.joints.len() < 124 {
        let name = format!("extra{}", performer.joints.len());
        performer.joints.push(figure::Joint {
            role: name.clone(),
            name,
            parent: Some(head),
            ..performer.joints[head].clone()
        });
    }
    let layered = |layer: Option<(f64, usize)>| {
        let mut file = fbx::Fbx::capture(&performer, 60.0, Posture::dance, true);
        layer.into_iter().for_each(|(gap, step)| file.correct(&[], 60.0, gap, step));
        file.text()
    };
    let plain = layered(None);
    let pivots = plain.replace("P: \"PreRot", &(fbx::property("RotationPivot", &[1.0, 2.0, 3.0]) + "P: \"PreRot"));
    let kinds = [("plain", plain), ("pivots", pivots), ("sparse layer", layered(Some((0.5, 8))))];
    let mut by_hand = fbx::Fbx::capture(&performer, 0.0, Posture::dance, false);
    by_hand.take("by hand", [0.0, 60.0]);
    by_hand.correct(&[], 60.0, 1.0 / 3.0, 2);
    let by_hand = by_hand.text().replace("KeyAttrFlags: *1 {\na: 4", "KeyAttrFlags: *1 {\na: 24840");
    for (kind, text) in kinds.into_iter().chain([("dense layer", layered(Some((1.0 / 30.0, 4)))), ("by hand", by_hand)])
    {
        for (encoding, bytes) in [("binary", fbx::binary(&text)), ("ASCII", text.into_bytes())] {
            let label = format!("dense.fbx, 124 nodes, {kind}, {encoding}, {} MB", bytes.len() / 1_000_000);
            fs::write(folder.join("dense.fbx"), bytes)?;
            time(&label, &folder.join("dense.fbx"));
        }
    }
    Ok(())
}

/// Four minutes with a curved key on every bone in every fourth frame, from the files to a model that is ready to draw.
fn time_dance(folder: &Path) -> std::io::Result<()> {
    let (dancer, mut dance) = (mmd::Mmd::dancer().with_skirt(), mmd::Vmd::default());
    for (frame, (index, bone)) in
        (0..=7200).step_by(4).flat_map(|at| (0..).zip(&dancer.bones).map(move |bone| (at, bone)))
    {
        let wave = (0.1 * frame as f32 + index as f32).sin();
        let shift = if bone.parent.is_none() { glam::Vec3::splat(wave) } else { glam::Vec3::ZERO };
        dance.bones.push((
            bone.name.clone(),
            frame,
            shift,
            glam::Quat::from_rotation_y(0.3 * wave),
            [[64, 0, 64, 127]; 4],
        ));
    }
    let [model, motion] = ["dancer.pmx", "dance.vmd"].map(|name| folder.join(name));
    fs::write(&motion, dance.bytes())?;
    time("dance.vmd, retargeted", &motion);
    for pairs in [0, 64, 512] {
        fs::write(&model, mmd::Mmd::dancer().with_sdef(pairs).with_skirt().pmx())?;
        let once = |_| {
            let (start, mut model) = (Instant::now(), import::load(&model).unwrap());
            import::load_motion(&motion, &mut model).unwrap();
            inkhull::render::PreparedModel::new(model, Default::default()).unwrap();
            start.elapsed()
        };
        let mut times = [(); 7].map(once);
        times.sort();
        let label = format!("dance.vmd on a PMX of {} bones and {pairs} SDEF pairs, prepared", dancer.bones.len());
        println!("{label:<68} {:>9.1} ms", times[3].as_secs_f64() * 1e3);
    }
    Ok(())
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
    let performer = Figure { unit: 100.0, ..Figure::new() };
    let motions = [
        ("dance.bvh", performer.bvh(60.0, Posture::dance).into_bytes()),
        ("dance.glb", performer.gltf_motion(60.0, Posture::dance).glb()),
        ("dance.fbx", fbx::Fbx::mixamo(&performer, 60.0, Posture::dance).text().into_bytes()),
    ];
    for (name, bytes) in motions {
        fs::write(folder.path().join(name), bytes)?;
        time(&format!("{name}, {} bones", performer.joints.len()), &folder.path().join(name));
    }
    time_dense_fbx(&performer, folder.path())?;
    time_dance(folder.path())?;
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
