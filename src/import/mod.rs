//! Files to [`Model`]s: a folder for each format, and one clean-up that they all share.

mod cleanup;
mod color;
mod error;
mod folder;
mod gltf;
mod hierarchy;
mod images;
mod input;
mod motion;
mod retarget;
mod slices;
mod xps;

pub use crate::mascot::{mascot_glb, mascot_rig};
pub use error::Error;
pub use input::MODEL_EXTENSIONS;
pub use motion::{load_motion, load_pose, load_pose_and_warnings, save_pose};
pub use slices::{Slices, from_slices};

use crate::model::Model;
use error::{Fault, Result};
use folder::Folder;
use input::{model_in, model_name, read};
use retarget::Motion;
use std::path::Path;

/// Opens a glTF, GLB, VRM or XPS model, or the one model in a folder or its subfolders.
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
    model.named_files.extend(folder.noted());
    model.sources = std::iter::once(path.clone()).chain(folder.into_paths_read()).collect();
    Ok(model)
}

/// Opens a glTF, GLB or VRM model from memory. It reads no files.
pub fn from_gltf_bytes(name: &str, bytes: &[u8]) -> Result<Model, Error> {
    let model = gltf::read(bytes, &Folder::beside(None)).and_then(finish);
    Ok(Model { name: name.into(), ..model.map_err(|fault| fault.in_file(name))? })
}

/// The built-in character.
pub fn mascot() -> Model {
    from_gltf_bytes("mascot", &mascot_glb()).expect("the mascot is valid glTF")
}

fn finish(draft: cleanup::Draft) -> Result<Model> {
    let mut model = cleanup::finish(draft)?;
    if model.avatar.is_some() && model.clips.is_empty() {
        // An avatar comes in a T-pose, so it borrows the built-in character's clips if it can play them.
        let rig = mascot_rig();
        let retarget = |clip| Motion::of_mascot(&rig.nodes, clip).retarget(&model, &mut Vec::new());
        model.clips = rig.clips.into_iter().flat_map(retarget).collect();
        if model.check().is_err() {
            model.clips.clear();
        }
    }
    Ok(model)
}
