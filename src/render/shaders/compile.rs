//! Compiles a folder of GLSL with shaderc. The build script uses this file too, to embed the shaders.

use super::spirv;
use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};
use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

/// The text of each file, by the name that `#include` knows it by.
pub type Sources = BTreeMap<String, String>;

/// Reads the shaders in `folder`, and the files in its `lib` that they include.
pub fn read_folder(folder: &Path) -> Result<Sources, String> {
    let mut sources = Sources::new();
    for prefix in ["", "lib/"] {
        let within = folder.join(prefix);
        for entry in fs::read_dir(&within).map_err(|error| format!("{}: {error}", within.display()))?.flatten() {
            let file = entry.file_name().to_string_lossy().into_owned();
            // Editors keep hidden files beside the one that is open.
            if !file.starts_with('.') && (file.ends_with(".glsl") || kind_of(&file).is_some()) {
                let text = fs::read_to_string(entry.path()).map_err(|error| format!("{prefix}{file}: {error}"))?;
                sources.insert(format!("{prefix}{file}"), text.trim_start_matches('\u{feff}').to_owned());
            }
        }
    }
    Ok(sources)
}

fn kind_of(name: &str) -> Option<ShaderKind> {
    match name.rsplit_once('.')?.1 {
        "comp" => Some(ShaderKind::Compute),
        "vert" => Some(ShaderKind::Vertex),
        "frag" => Some(ShaderKind::Fragment),
        _ => None,
    }
}

/// The SPIR-V of each shader by file name, with its source and line numbers; or the first error, with its file and line.
pub fn compile(sources: &Sources) -> Result<BTreeMap<String, Vec<u32>>, String> {
    let compiler = Compiler::new().map_err(|error| error.to_string())?;
    let included = RefCell::new(BTreeSet::new());
    // Unoptimised: drivers do that themselves, and debuggers show the names.
    let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_generate_debug_info();
    options.set_auto_bind_uniforms(true);
    options.add_macro_definition("HOST", Some(""));
    // A file is included only once, so each can include all that it needs.
    options.set_include_callback(|name, _, _, _| {
        let text = sources.get(name).ok_or_else(|| format!("there is no file {name}"))?;
        // The debug information keeps the last text of each name.
        let first = included.borrow_mut().insert(name.to_owned());
        let (name, text) = if first { (name, text.as_str()) } else { ("nothing", "") };
        Ok(ResolvedInclude { resolved_name: name.into(), content: text.into() })
    });

    let mut compiled = BTreeMap::new();
    for (name, text, kind) in sources.iter().filter_map(|(name, text)| Some((name, text, kind_of(name)?))) {
        included.take();
        let artifact = compiler.compile_into_spirv(text, kind, name, "main", Some(&options));
        compiled.insert(name.clone(), redecorated(artifact.map_err(|error| error.to_string())?.as_binary(), kind));
    }
    Ok(compiled)
}

/// The host binds by name, so the GLSL has no binding numbers. This gives each resource one of its own, and
/// keeps a fragment shader's apart from those of the vertex shader that it shares a descriptor set with.
///
/// It also makes the `WorkgroupSize` built-in, which Vulkan 1.3 deprecates, a plain constant.
fn redecorated(code: &[u32], kind: ShaderKind) -> Vec<u32> {
    const BUILT_IN: u32 = 11;
    const WORKGROUP_SIZE: u32 = 25;
    let mut numbers = if kind == ShaderKind::Fragment { 64.. } else { 0.. };
    let mut changed = code[..spirv::HEADER_WORDS].to_vec();
    for (opcode, words) in spirv::instructions(code) {
        match (opcode, words) {
            (spirv::DECORATE, [_, _, BUILT_IN, WORKGROUP_SIZE]) => {}
            (spirv::DECORATE, [_, _, spirv::BINDING, _]) => {
                changed.extend(words[..3].iter().copied().chain(numbers.next()))
            }
            _ => changed.extend(words),
        }
    }
    changed
}
