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
use fbx::{Fbx, Keying};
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
    println!("{label:<56} {size:>19} {:>9.1} ms", times[runs / 2].as_secs_f64() * 1e3);
}

/// A minute on `nodes` nodes: captured, with keys in every frame of every channel, or keyed by hand.
fn time_fbx(performer: &Figure, nodes: usize, folder: &Path) -> std::io::Result<()> {
    let (mut performer, head) = (performer.clone(), performer.index("head"));
    while performer.joints.len() < nodes {
        let name = format!("extra{}", performer.joints.len());
        performer.joints.push(figure::Joint {
            role: name.clone(),
            name,
            parent: Some(head),
            ..performer.joints[head].clone()
        });
    }
    // Each layer has these properties of every `step`th node.
    let text = |is_captured: bool, layers: &[(&Keying, &[&str], usize)]| {
        let mut file = Fbx::capture(&performer, if is_captured { 60.0 } else { 0.0 }, Posture::dance, is_captured);
        let mut random = fastrand::Rng::with_seed(1);
        let mut first = (!is_captured).then(|| file.take("by hand", [0.0, 60.0]));
        for &(keying, properties, step) in layers {
            let layer = first.take().unwrap_or_else(|| file.layer(&[]));
            for model in file.models.clone().into_iter().step_by(step) {
                for &property in properties {
                    let middle = f32::from(property == "Lcl Scaling");
                    let size = if property == "Lcl Rotation" { 20.0 } else { 0.1 };
                    file.key_by_hand::<3>((layer, model, property), [middle, size], keying, &mut random);
                }
            }
        }
        file.text()
    };
    let [moves, all, pivots]: [&[&str]; 3] = [
        &["Lcl Rotation", "Lcl Translation"],
        &["Lcl Rotation", "Lcl Translation", "Lcl Scaling"],
        &["Lcl Rotation", "Lcl Translation", "RotationPivot"],
    ];
    let cubic = &Keying { frames: 0..=1800, gaps: 2..=8, flags: &[fbx::AUTO], ends: &[] };
    let dense = &Keying { gaps: 1..=1, ..cubic.clone() };
    let weighted = &Keying { flags: &[fbx::WEIGHTED], ..cubic.clone() };
    let stepped = &Keying { gaps: 2..=3, flags: &[fbx::STEP], ..cubic.clone() };
    let repeating = &Keying { frames: 0..=60, ends: &[('R', -1), ('M', -1)], ..cubic.clone() };
    let fixed_pivot = fbx::property("RotationPivot", &[1.0, 2.0, 3.0]) + "P: \"PreRot";
    let kinds: [(&str, &dyn Fn() -> String); 10] = [
        ("captured", &|| text(true, &[])),
        ("captured, pivots", &|| text(true, &[]).replace("P: \"PreRot", &fixed_pivot)),
        ("captured, sparse layer", &|| text(true, &[(cubic, all, 8)])),
        ("captured, dense layer", &|| text(true, &[(dense, all, 4)])),
        ("cubic", &|| text(false, &[(cubic, moves, 1)])),
        ("weighted", &|| text(false, &[(weighted, moves, 1)])),
        ("stepped", &|| text(false, &[(stepped, moves, 1)])),
        ("repeating", &|| text(false, &[(repeating, moves, 1)])),
        ("keyed pivots", &|| text(false, &[(cubic, pivots, 1)])),
        ("two layers", &|| text(false, &[(cubic, moves, 1); 2])),
    ];
    for (kind, text) in kinds.map(|(kind, text)| (kind, text())) {
        for (encoding, bytes) in [("binary", fbx::binary(&text)), ("ASCII", text.into_bytes())] {
            let label = format!("FBX, {nodes} nodes, {kind}, {encoding}, {} MB", bytes.len() / 1_000_000);
            fs::write(folder.join("dance.fbx"), bytes)?;
            time(&label, &folder.join("dance.fbx"));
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
        println!("{label:<76} {:>9.1} ms", times[3].as_secs_f64() * 1e3);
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
        ("dance.fbx", Fbx::mixamo(&performer, 60.0, Posture::dance).text().into_bytes()),
    ];
    for (name, bytes) in motions {
        fs::write(folder.path().join(name), bytes)?;
        time(&format!("{name}, {} bones", performer.joints.len()), &folder.path().join(name));
    }
    time_fbx(&performer, 65, folder.path())?;
    time_fbx(&performer, 124, folder.path())?;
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
