//! The compiled shaders: those that were built in, or a changed copy.

#[cfg(feature = "app")]
mod agreement;
#[cfg(feature = "app")]
mod compile;
#[cfg(feature = "app")]
mod declarations;
mod lines;
mod reflect;
mod spirv;

pub use reflect::Slot;

use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// SPIR-V for every pass, with debug information, by file name. The default is what was built into the program.
#[derive(Clone)]
pub struct Shaders(BTreeMap<String, Vec<u32>>);

impl Default for Shaders {
    fn default() -> Self {
        Self(EMBEDDED.iter().map(|&(name, bytes)| (name.into(), bytemuck::pod_collect_to_vec(bytes))).collect())
    }
}

impl Shaders {
    /// Compiles a changed copy of the `shaders` folder, which must still agree with the host. An error names
    /// its file and line.
    #[cfg(feature = "app")]
    pub(crate) fn compile(folder: &std::path::Path) -> Result<Self, super::error::Error> {
        let checked = || {
            let sources = compile::read_folder(folder)?;
            let changed = compile::compile(&sources)?;
            agreement::check(&sources, &changed, &Self::default().0).map(|()| Self(changed))
        };
        checked().map_err(super::error::Error::Shader)
    }

    /// With `debug`, it holds the source and the line numbers, which the validation layer quotes.
    pub(super) fn code(&self, name: &str, debug: bool) -> Vec<u32> {
        if debug { lines::on_every_instruction(&self.0[name]) } else { lines::stripped(&self.0[name]) }
    }

    /// The resources that a shader uses.
    pub(super) fn slots(&self, name: &str) -> Vec<Slot> {
        reflect::resources(&self.0[name]).into_iter().filter_map(|resource| resource.slot).collect()
    }

    pub(super) fn sha256(&self) -> String {
        let codes = self.0.keys().map(|name| self.code(name, false));
        let hash = codes.fold(Sha256::new(), |hash, code| hash.chain_update(bytemuck::cast_slice(&code)));
        format!("{:x}", hash.finalize())
    }
}
