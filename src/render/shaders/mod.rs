//! The compiled shaders: those that were built in, or a changed copy.

#[cfg(feature = "app")]
mod compile;
#[cfg(feature = "app")]
mod declarations;
mod reflect;

pub use reflect::Slot;

use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

const EMBEDDED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/shaders.rs"));

/// SPIR-V for every pass, by file name. The default is what was built into the program.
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
            let shaders = Self(compile::compile(&sources)?);
            if let Some((name, _)) = EMBEDDED.iter().find(|(name, _)| !shaders.0.contains_key(*name)) {
                return Err(format!("{} lacks {name}", folder.display()));
            }
            let built = include_str!(concat!(env!("OUT_DIR"), "/abi.rs"));
            match declarations::in_rust(&sources)?.iter().find(|item| !built.contains(&item.code)) {
                Some(item) => {
                    Err(format!("{}: the host shares this declaration, so changing it takes a rebuild", item.place))
                }
                None => Ok(shaders),
            }
        };
        checked().map_err(super::error::Error::Shader)
    }

    pub(super) fn code(&self, name: &str) -> &[u32] {
        &self.0[name]
    }

    /// The resources that a shader uses.
    pub(super) fn slots(&self, name: &str) -> Vec<Slot> {
        reflect::slots(self.code(name))
    }

    pub(super) fn sha256(&self) -> String {
        let hash = self.0.values().fold(Sha256::new(), |hash, code| hash.chain_update(bytemuck::cast_slice(code)));
        format!("{:x}", hash.finalize())
    }
}
