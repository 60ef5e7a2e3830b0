//! PMX and PMD models, which then dance.
#![no_main]

use glam::Quat;
use inkhull::import;
use inkhull_fuzz::{exercise, file, mmd::Vmd};
use std::sync::LazyLock;

static DANCE: LazyLock<import::Motion> = LazyLock::new(|| {
    let dance =
        Vmd::default().shift("センター", 0, [0.0; 3]).key("センター", 2, [1.0, -2.0, 0.0], Quat::from_rotation_y(1.0));
    import::Motion::open(&file("dance.vmd", &Vmd { morphs: vec![("あ", 1, 1.0)], ..dance }.bytes())).unwrap()
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(mut model) = import::load(&file("fuzzed.pmx", bytes)) {
        _ = DANCE.add_to(&mut model);
        import::add_built_in_clips(&mut model);
        exercise(&model);
    }
});
