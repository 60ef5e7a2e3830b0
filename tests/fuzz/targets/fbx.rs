//! FBX files, binary and ASCII, as models and as motions.
#![no_main]

use inkhull_fuzz::{file, open_and_play};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| open_and_play(&file("fuzzed.fbx", bytes)));
