//! glTF and GLB, with their accessors and codecs.
#![no_main]

use inkhull::import;
use inkhull_fuzz::exercise;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = import::from_gltf_bytes("fuzzed", bytes) {
        exercise(&model);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    inkhull_fuzz::mutate_json(data, size, max_size, seed)
});
