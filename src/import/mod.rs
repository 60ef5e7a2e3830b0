//! Files to [`Model`]s: a folder for each format, and one clean-up that they all share.

mod bvh;
mod cleanup;
mod error;
#[cfg_attr(not(feature = "fbx"), path = "fbx/absent.rs")]
mod fbx;
mod folder;
mod gltf;
mod hierarchy;
mod humanoid;
mod images;
mod input;
mod mmd;
mod motion;
mod parallel;
mod poses;
mod retarget;
mod slices;
mod xps;

pub use crate::mascot::{mascot_glb, mascot_rig};
pub use error::Error;
pub use humanoid::helper_bones;
pub use input::{MODEL_EXTENSIONS, MOTION_EXTENSIONS, POSE_EXTENSIONS};
pub use mmd::{CameraPath, Shot};
pub use motion::{Motion, add_built_in_clips, load_motion};
pub(crate) use poses::PoseFile;
pub use poses::{load_pose, load_pose_and_warnings, save_pose};
pub use slices::{Slices, from_slices};

use crate::model::Model;
use error::{Fault, Result};
use folder::Folder;
use input::{model_in, model_name, read};
use std::path::Path;

/// Opens a glTF, GLB, VRM, FBX, PMX, PMD or XPS model, or the one model in a folder or its subfolders.
pub fn load(path: &Path) -> Result<Model, Error> {
    let path = &if path.is_dir() { model_in(path)? } else { path.to_path_buf() };
    let folder = Folder::beside(Some(path));
    let (name, bytes) = (folder::lowercase_name(path), read(path)?);
    let only_motion = || Err(Error::OnlyMotion { name: path.display().to_string() });
    let read_draft = match name.rsplit('.').next() {
        _ if bytes.starts_with(b"glTF") => gltf::read,
        _ if xps::is_binary(&bytes) => xps::read_binary,
        _ if input::is_fbx(&bytes) => fbx::read,
        _ if mmd::is_model(&bytes) => mmd::read,
        _ if bvh::is_bvh(&bytes) || mmd::is_vmd(&bytes) => return only_motion(),
        Some("pmx" | "pmd") => mmd::read,
        Some("bvh" | "vmd") => return only_motion(),
        Some("fbx") => fbx::read,
        Some("xps" | "mesh") => xps::read_binary,
        Some("pose" | "vpd") => {
            return Err(Fault("it is a pose, which needs a model to take it".into()).in_file(path.display()));
        }
        Some("ascii") => xps::read_text,
        _ => gltf::read,
    };
    let draft = read_draft(&bytes, &folder);
    drop(bytes);
    let mut model = finish(draft, &folder, path)?;
    model.name = model_name(path);
    model.named_files.extend(folder.noted());
    model.sources = std::iter::once(path.clone()).chain(folder.into_paths_read()).collect();
    Ok(model)
}

/// Opens a glTF, GLB or VRM model from memory. It reads no files.
pub fn from_gltf_bytes(name: &str, bytes: &[u8]) -> Result<Model, Error> {
    let folder = Folder::beside(None);
    Ok(Model { name: name.into(), ..finish(gltf::read(bytes, &folder), &folder, name.as_ref())? })
}

/// The built-in character with hair of masked cards.
pub fn mascot_with_hair() -> Model {
    from_gltf_bytes("mascot with hair", &crate::mascot::mascot_with_hair_glb()).expect("the mascot is valid glTF")
}

/// The built-in character.
pub fn mascot() -> Model {
    from_gltf_bytes("mascot", &mascot_glb()).expect("the mascot is valid glTF")
}

fn finish(draft: Result<cleanup::Draft>, folder: &Folder, path: &Path) -> Result<Model, Error> {
    let in_file = |fault: Fault| fault.in_file(path.display());
    let draft = draft.map_err(in_file)?;
    if draft.meshes.is_empty() && !draft.model.clips.is_empty() {
        return Err(Error::OnlyMotion { name: path.display().to_string() });
    }
    let find_body = |model: &mut Model| {
        model.humanoid = model.humanoid.take().or_else(|| humanoid::find(model));
        humanoid::correct(model, folder, path)
    };
    let mut model = cleanup::finish(draft, find_body).map_err(in_file)?;
    if model.avatar.is_some() && model.clips.is_empty() {
        // An avatar's rest is a T-pose that nobody means to be seen.
        add_built_in_clips(&mut model);
    }
    Ok(model)
}
