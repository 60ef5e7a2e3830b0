//! VMD motions and cameras and VPD poses, for an MMD model and for another humanoid.
#![no_main]

use inkhull::{import, model::Model};
use inkhull_fuzz::{exercise, file, mmd::Mmd, open_and_play};
use std::sync::LazyLock;

static DANCER: LazyLock<Model> = LazyLock::new(|| import::load(&file("dancer.pmx", &Mmd::dancer().pmx())).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file(if bytes.starts_with(b"Vocaloid Pose") { "fuzzed.vpd" } else { "fuzzed.vmd" }, bytes);
    open_and_play(&path);
    let mut dancer = DANCER.clone();
    _ = import::load_motion(&path, &mut dancer);
    dancer.pose = import::load_pose(&path, &dancer).ok();
    exercise(&dancer);
    if let Ok(camera) = import::CameraPath::open(&path) {
        [-1.0, 0.4, 1e12].into_iter().for_each(|time| _ = camera.shot(time));
    }
});
