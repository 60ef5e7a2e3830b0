//! Files to [`Model`]s: a folder for each format, and one clean-up that they all share.

mod cleanup;
mod error;
mod folder;
mod gltf;
mod hierarchy;
mod images;
mod mascot;
mod motion;
mod slices;
mod xps;

pub use error::Error;
pub use mascot::{mascot, mascot_glb, mascot_rig};
pub use motion::{load_motion, load_pose, save_pose};
pub use slices::{Slices, from_slices};

use crate::{files, model::Model};
use error::{Fault, Result};
use folder::{Folder, MAX_FILE_BYTES};
use std::path::{Path, PathBuf};

/// How the names of model files end, without the dot.
pub const MODEL_EXTENSIONS: [&str; 6] = ["vrm", "glb", "gltf", "xps", "mesh", "ascii"];

/// Opens a glTF, GLB, VRM or XPS model, or the model in a folder.
pub fn load(path: &Path) -> Result<Model, Error> {
    let path = &if path.is_dir() { model_in(path)? } else { path.to_path_buf() };
    let folder = Folder::beside(Some(path));
    let (name, bytes) = (folder::lowercase_name(path), read(path)?);
    let read_draft = match name.rsplit('.').next() {
        _ if bytes.starts_with(b"glTF") => gltf::read,
        _ if xps::is_binary(&bytes) => xps::read_binary,
        Some("xps" | "mesh") => xps::read_binary,
        Some("pose") => {
            return Err(Fault("it is a pose, which needs a model to take it".into()).in_file(path.display()));
        }
        Some("ascii") => xps::read_text,
        _ => gltf::read,
    };
    let draft = read_draft(&bytes, &folder);
    drop(bytes);
    let mut model = draft.and_then(finish).map_err(|fault| fault.in_file(path.display()))?;
    model.name = model_name(path);
    model.sources = std::iter::once(path.clone()).chain(folder.into_paths_read()).collect();
    Ok(model)
}

/// Opens a glTF, GLB or VRM model from memory. It reads no files.
pub fn from_gltf_bytes(name: &str, bytes: &[u8]) -> Result<Model, Error> {
    let model = gltf::read(bytes, &Folder::beside(None)).and_then(finish);
    Ok(Model { name: name.into(), ..model.map_err(|fault| fault.in_file(name))? })
}

fn finish(draft: cleanup::Draft) -> Result<Model> {
    let mut model = cleanup::finish(draft)?;
    if model.avatar.is_some() && model.clips.is_empty() {
        // An avatar comes in a T-pose, so it borrows the built-in character's clips if it can play them.
        let rig = mascot_rig();
        let retarget = |clip| motion::Motion::of_mascot(&rig.nodes, clip).retarget(&model, &mut Vec::new());
        model.clips = rig.clips.into_iter().flat_map(retarget).collect();
        if model.check().is_err() {
            model.clips.clear();
        }
    }
    Ok(model)
}

fn linear_from_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}

fn read(path: &Path) -> Result<Vec<u8>, Error> {
    files::read(path, MAX_FILE_BYTES).map_err(|cause| Error::Io { path: path.into(), cause })
}

/// The file's name up to its extensions, or its folder's where the file has a name that many share.
fn model_name(path: &Path) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".mesh").unwrap_or(&name);
    let shared = ["scene", "xps", "generic_item"].contains(&name.to_lowercase().as_str());
    let folder = path.parent().and_then(Path::file_name).filter(|_| shared);
    folder.map_or(name.into(), |folder| folder.to_string_lossy().into())
}

/// The one model in a folder. Where it is there in several formats, the richest is taken.
fn model_in(folder: &Path) -> Result<PathBuf, Error> {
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
