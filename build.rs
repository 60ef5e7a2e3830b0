//! Compiles the shaders for `src/render/shaders` to embed, and writes the Rust side of what they declare.

#[path = "src/render/shaders/compile.rs"]
mod compile;
#[path = "src/render/shaders/declarations.rs"]
mod declarations;
#[path = "src/render/shaders/spirv.rs"]
mod spirv;

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=shaders");
    let out = env::var("OUT_DIR")?;
    let write = |name: &str, contents: &[u8]| fs::write(Path::new(&out).join(name), contents);
    let sources = compile::read_folder(Path::new("shaders"))?;
    let mut table = String::new();
    for (name, code) in compile::compile(&sources).unwrap_or_else(|error| panic!("{error}")) {
        write(&name, &code.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>())?;
        table += &format!("({name:?}, include_bytes!({name:?})),");
    }
    write("shaders.rs", format!("&[{table}]").as_bytes())?;
    let items = declarations::in_rust(&sources)?;
    Ok(write(
        "abi.rs",
        items.iter().map(|item| format!("// shaders/{}\n{}", item.place, item.code)).collect::<String>().as_bytes(),
    )?)
}
