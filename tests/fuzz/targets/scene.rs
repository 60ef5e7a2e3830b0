//! Scene files, read and saved again.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| inkhull::cli::resave_scene(&inkhull_fuzz::file("fuzzed.scene.toml", bytes)));
