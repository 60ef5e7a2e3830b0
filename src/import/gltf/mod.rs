//! glTF 2.0, as text or GLB.

mod accessor;
mod animations;
mod buffers;
mod document;
#[cfg_attr(not(feature = "draco"), path = "no_draco.rs")]
mod draco;
mod glass;
mod materials;
mod meshopt;
mod mtoon;
mod nodes;
mod pointers;
mod primitive;
mod scene;
mod value;
mod vrm;

use super::{
    cleanup::{Draft, Mesh},
    error::Result,
    folder::Folder,
    retarget::Source,
};
use crate::model::Model;
use buffers::{Buffers, Data};
use document::Document;
use materials::Textures;
use pointers::Pointers;
use scene::Scene;
use value::Lenient;

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let (mut document, binary) = Document::parse(bytes)?;
    let faces_away = vrm::upgrade(&mut document)?;
    let buffers = Buffers::load(&document, binary, folder);
    let data = Data::new(&document, &buffers)?;
    let mut draft = Draft::default();
    let hierarchy = nodes::read(&document, faces_away, &mut draft.model)?;
    let mut pointers = Pointers::to_visibility(&document, &hierarchy, &mut draft.model)?;
    let scene = Scene::read(&data, &hierarchy, &pointers.switches, &mut draft.model)?;

    let mut textures = Textures::new(&document);
    let uv_sets = materials::read_used(&document, &scene.used_materials(), &mut textures, &mut draft)?;
    pointers.add_materials(&document, &mut draft.model)?;
    vrm::read(&document, &hierarchy, &scene.morphs, &mut draft.model)?;
    let glass = glass::read(document.materials.list(), scene.used_materials().into_iter(), &mut textures);
    let clips = || animations::read(&data, &hierarchy, &scene.morphs, &pointers);
    let ((meshes, clips), images) = rayon::join(
        || rayon::join(|| scene.meshes(&data, &uv_sets), clips),
        || textures.decode(&data, folder, &mut draft.model.warnings),
    );
    (draft.meshes, draft.model.clips, draft.images) = (meshes?, clips?, images?);
    draft
        .meshes
        .iter_mut()
        .filter(|mesh| vrm::culls_front(&document.materials[mesh.material]))
        .for_each(Mesh::turn_over);
    glass.into_iter().try_for_each(|glass| glass.blend(&mut draft))?;
    draft.model.warnings.extend(pointers.warning(&document));
    draft.model.named_files = buffers::named_files(&document, folder);
    Ok(draft)
}

/// Reads the animations of any file, and not its meshes.
pub(super) fn read_motion(bytes: &[u8], folder: &Folder) -> Result<Source> {
    let (document, binary) = Document::parse(bytes)?;
    let buffers = Buffers::load(&document, binary, folder);
    let data = Data::new(&document, &buffers)?;
    let mut rig = Model { named_files: buffers::named_files(&document, folder), ..Model::default() };
    let hierarchy = nodes::read(&document, false, &mut rig)?;
    let pointers = Pointers::to_visibility(&document, &hierarchy, &mut rig)?;
    let scene = Scene::read(&data, &hierarchy, &pointers.switches, &mut rig)?;
    rig.clips = animations::read(&data, &hierarchy, &scene.morphs, &pointers)?;
    rig.warnings.clear();
    vrm::motion(&document, &hierarchy, rig)
}
