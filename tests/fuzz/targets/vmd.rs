//! VMD motions and cameras and VPD poses, for an MMD model and for another humanoid.
#![no_main]

use inkhull::{import, model::Model};
use inkhull_fuzz::{exercise, file, mmd::Mmd, open_and_play};
use std::sync::LazyLock;

static DANCER: LazyLock<Model> = LazyLock::new(|| import::load(&file("dancer.pmx", &Mmd::dancer().pmx())).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let path = file(if bytes.starts_with(b"Vocaloid Pose") { "fuzzed.vpd" } else { "fuzzed.vmd" }, bytes);
    // One changed byte makes a dance half an hour long, which would take all of the fuzzer's time.
    if import::Motion::open(&path).is_ok_and(|dance| dance.rig().is_some_and(|rig| rig.clips[0].duration > 10.0)) {
        return;
    }
    open_and_play(&path);
    let mut dancer = DANCER.clone();
    _ = import::load_motion(&path, &mut dancer);
    dancer.pose = import::load_pose(&path, &dancer).ok();
    exercise(&dancer);
    if let Ok(camera) = import::CameraPath::open(&path) {
        [-1.0, 0.4, 1e12].into_iter().for_each(|time| _ = camera.shot(time));
    }
});
