//! The path that a user gives: the file that it stands for, its bytes and its name.

use super::{
    error::{Error, Fault},
    folder::{self, MAX_FILE_BYTES},
};
use crate::files;
use std::path::{Path, PathBuf};

/// How the names of model files end, without the dot.
pub const MODEL_EXTENSIONS: [&str; 6] = ["vrm", "glb", "gltf", "xps", "mesh", "ascii"];

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    files::read(path, MAX_FILE_BYTES).map_err(|cause| Error::Io { path: path.into(), cause })
}

/// The file's name up to its extensions, or its folder's where the file has a name that many share.
pub(super) fn model_name(path: &Path) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".mesh").unwrap_or(&name);
    let shared = ["scene", "xps", "generic_item"].contains(&name.to_lowercase().as_str());
    let folder = path.parent().and_then(Path::file_name).filter(|_| shared);
    folder.map_or(name.into(), |folder| folder.to_string_lossy().into())
}

/// The one model in a folder. Where it is there in several formats, the richest is taken.
pub(super) fn model_in(folder: &Path) -> Result<PathBuf, Error> {
    let rank = |path: &Path| {
        let name = folder::lowercase_name(path);
        // macOS leaves a `._` file beside each file in an archive.
        let (_, extension) = name.rsplit_once('.').filter(|_| !name.starts_with('.') && path.is_file())?;
        MODEL_EXTENSIONS.iter().position(|&known| known == extension)
    };
    let mut models = folder::entries(folder);
    models.retain(|path| rank(path).is_some());
    models.sort_by_cached_key(|path| rank(path));
    let same = |a: &Path, b: &Path| model_name(a).eq_ignore_ascii_case(&model_name(b));
    let problem = match models.first() {
        Some(first) if models.iter().all(|other| same(first, other)) => return Ok(first.clone()),
        Some(_) => {
            let names: Vec<_> = models.iter().filter_map(|path| path.file_name()).collect();
            format!("the folder holds several models, so name one of {names:?}")
        }
        None => "the folder holds no .gltf, .glb, .vrm, .xps, .mesh or .mesh.ascii file".into(),
    };
    Err(Fault(problem).in_file(folder.display()))
}
