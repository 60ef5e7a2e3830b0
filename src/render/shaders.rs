//! The compiled shaders.

use std::collections::HashMap;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// SPIR-V for every pass. The default is what was built into the program.
pub struct Shaders(HashMap<String, Vec<u32>>);

impl Default for Shaders {
    fn default() -> Self {
        Self(EMBEDDED.iter().map(|&(name, bytes)| (name.into(), bytemuck::pod_collect_to_vec(bytes))).collect())
    }
}

impl Shaders {
    /// Compiles a changed copy of the `shaders` folder. An error names its file and line.
    #[cfg(feature = "app")]
    pub(crate) fn compile(folder: &std::path::Path) -> Result<Self, super::Error> {
        let shaders = Self(super::glsl::compile_folder(folder).map_err(super::Error::Shader)?.into_iter().collect());
        match EMBEDDED.iter().find(|(name, _)| !shaders.0.contains_key(*name)) {
            Some((name, _)) => Err(super::Error::Shader(format!("{} lacks {name}", folder.display()))),
            None => Ok(shaders),
        }
    }

    pub(super) fn get(&self, name: &str) -> &[u32] {
        &self.0[name]
    }

    #[cfg(test)]
    pub(super) fn all(&self) -> impl Iterator<Item = &[u32]> {
        self.0.values().map(Vec::as_slice)
    }
}
