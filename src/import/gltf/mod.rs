//! glTF 2.0, as text or GLB.

mod accessor;
mod animations;
mod buffers;
mod document;
mod draco;
mod materials;
mod meshopt;
mod mtoon;
mod nodes;
mod parallel;
mod primitive;
mod scene;
mod value;
mod vrm;

use super::{
    cleanup::Draft,
    error::{Result, ensure},
    folder::Folder,
    retarget::Motion,
};
use crate::model::Model;
use buffers::{Buffers, Data};
use document::Document;
use materials::Textures;
use scene::{MorphsOfNodes, Scene};
use std::path::PathBuf;

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let (mut document, binary) = Document::parse(bytes)?;
    let is_motion = document.meshes.is_empty() && document.extensions["VRMC_vrm_animation"].is_object();
    ensure!(!is_motion, "it is a VRM animation, which needs an avatar to play it");
    let faces_away = vrm::upgrade(&mut document)?;
    let buffers = Buffers::load(&document, binary, folder);
    let data = Data::new(&document, &buffers)?;
    let mut draft = Draft::default();
    let hierarchy = nodes::read(&document, faces_away, &mut draft.model)?;
    let scene = Scene::read(&data, &hierarchy, &mut draft.model)?;
    vrm::read(&document, &hierarchy, &scene.morphs, &mut draft.model)?;

    let mut textures = Textures::new(&document);
    let uv_sets = materials::read_used(&document, &scene.used_materials(), &mut textures, &mut draft)?;
    let ((meshes, clips), images) = rayon::join(
        || rayon::join(|| scene.meshes(&data, &uv_sets), || animations::read(&data, &hierarchy, &scene.morphs)),
        || textures.decode(&data, folder, &mut draft.model.warnings),
    );
    (draft.meshes, draft.model.clips, draft.images) = (meshes?, clips?, images?);
    draft.model.named_files = buffers::named_files(&document, folder);
    Ok(draft)
}

/// Reads a `.vrma` file. Also returns the files that it names.
pub(super) fn read_motion(bytes: &[u8], folder: &Folder) -> Result<(Motion, Vec<PathBuf>)> {
    let (document, binary) = Document::parse(bytes)?;
    let buffers = Buffers::load(&document, binary, folder);
    let mut rig = Model::default();
    let hierarchy = nodes::read(&document, false, &mut rig)?;
    rig.clips = animations::read(&Data::new(&document, &buffers)?, &hierarchy, &MorphsOfNodes::default())?;
    Ok((vrm::motion(&document, &hierarchy, rig)?, buffers::named_files(&document, folder)))
}
