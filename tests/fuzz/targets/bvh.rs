//! BVH files, read and played.
#![no_main]

use inkhull_fuzz::{file, open_and_play};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| open_and_play(&file("fuzzed.bvh", bytes)));
