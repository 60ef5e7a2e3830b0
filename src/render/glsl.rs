//! Compiles a folder of GLSL with shaderc. The build script uses this file too, to embed the shaders.

use shaderc::{CompileOptions, Compiler, EnvVersion, ResolvedInclude, ShaderKind, TargetEnv};
use std::{fs, path::Path};

/// The SPIR-V of each shader in `folder` by file name, or the first error, with its file and line.
pub fn compile_folder(folder: &Path) -> Result<Vec<(String, Vec<u32>)>, String> {
    let read = |name: &str| -> Result<String, String> {
        let text = fs::read_to_string(folder.join(name)).map_err(|error| format!("{name}: {error}"))?;
        Ok(text.trim_start_matches('\u{feff}').to_owned())
    };
    let compiler = Compiler::new().map_err(|error| error.to_string())?;
    // Unoptimised: drivers do that themselves, and debuggers show the names.
    let mut options = CompileOptions::new().map_err(|error| error.to_string())?;
    options.set_target_env(TargetEnv::Vulkan, EnvVersion::Vulkan1_2 as u32);
    options.set_include_callback(|name, _, _, depth| match depth {
        ..16 => Ok(ResolvedInclude { resolved_name: name.into(), content: read(name)? }),
        _ => Err(format!("{name} includes itself")),
    });

    let mut compiled = Vec::new();
    for entry in fs::read_dir(folder).map_err(|error| format!("{}: {error}", folder.display()))?.flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        let kind = match name.rsplit_once('.') {
            Some((_, "comp")) => ShaderKind::Compute,
            Some((_, "vert")) => ShaderKind::Vertex,
            Some((_, "frag")) => ShaderKind::Fragment,
            _ => continue,
        };
        let code = compiler.compile_into_spirv(&read(&name)?, kind, &name, "main", Some(&options));
        compiled.push((name, code.map_err(|error| error.to_string())?.as_binary().to_vec()));
    }
    compiled.sort();
    Ok(compiled)
}
