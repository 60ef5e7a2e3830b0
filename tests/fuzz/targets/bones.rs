//! Corrections to a humanoid, for a file that is both a character and a motion.
#![no_main]

use inkhull_fuzz::{figure::Figure, file, open_and_play};
use std::{path::PathBuf, sync::LazyLock};

static FILE: LazyLock<PathBuf> = LazyLock::new(|| {
    let mut character = Figure::new().stocky().character();
    character.animate(1, "rotation", &[0.0, 0.1], &[[0.0, 0.0, 0.0, 1.0], [0.6, 0.0, 0.0, 0.8]]);
    file("fuzzed.glb", &character.glb())
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    file("fuzzed.glb.bones.toml", bytes);
    open_and_play(&FILE);
});
