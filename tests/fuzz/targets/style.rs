//! Style files, `.fx` presets and `--set`.
#![no_main]

use inkhull::style::Style;
use inkhull_fuzz::file;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for name in ["fuzzed.toml", "fuzzed.fx"] {
        if let Ok(style) = Style::open(&file(name, bytes)) {
            Style::open(&file("printed.toml", style.to_toml().as_bytes())).unwrap();
        }
    }
    let mut style = Style::built_in("xps").unwrap();
    String::from_utf8_lossy(bytes).lines().take(4).for_each(|line| _ = style.set(line));
});
