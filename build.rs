//! Compiles the shaders, for `src/render/shaders.rs` to embed.

#[path = "src/render/glsl.rs"]
mod glsl;

use std::{env, fs, path::Path};

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=shaders");
    let out = env::var("OUT_DIR").expect("cargo sets it");
    let mut table = String::new();
    for (name, code) in glsl::compile_folder(Path::new("shaders")).unwrap_or_else(|error| panic!("{error}")) {
        fs::write(Path::new(&out).join(&name), code.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        table += &format!("({name:?}, include_bytes!({name:?})),");
    }
    fs::write(Path::new(&out).join("shaders.rs"), format!("&[{table}]"))
}
