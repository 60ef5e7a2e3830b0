//! XPS models, binary and text.
#![no_main]

use inkhull::import;
use inkhull_fuzz::{exercise, file};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["fuzzed.mesh", "fuzzed.mesh.ascii"] {
        import::load(&file(name, bytes)).iter().for_each(exercise);
    }
});
