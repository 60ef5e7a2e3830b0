//! MikuMikuDance's models (PMX, PMD), motions and cameras (VMD) and poses (VPD).
//!
//! | Step | Files |
//! |---|---|
//! | Parse a model into a `File` | `pmx.rs`, `pmd.rs` |
//! | Make a skeleton of it | `bones.rs`, `humanoid.rs`, `bodies.rs`, `springs.rs`, `sdef.rs` |
//! | Give that its surfaces | `meshes.rs`, `morphs.rs`, `textures.rs`, `tints.rs`, `materials.rs`, `paints.rs` |
//! | Parse a motion into keys | `vmd.rs`, `vpd.rs` |
//! | Make a clip of them, on the model or on a stand-in | `dance.rs`, `tracks.rs`, `solving.rs`, `sdef_tracks.rs`, `stand_in.rs` |

mod bodies;
mod bones;
mod bytes;
mod camera;
mod dance;
mod file;
mod humanoid;
mod materials;
mod meshes;
mod morphs;
mod paints;
mod pmd;
mod pmx;
mod sdef;
mod sdef_tracks;
mod solving;
mod springs;
mod stand_in;
mod textures;
mod tints;
mod tracks;
mod vmd;
mod vpd;

pub use camera::{CameraPath, Shot};
pub(super) use dance::Dance;
pub(super) use solving::with_dependents;
pub(super) use vmd::is_vmd;

use super::{
    cleanup::Draft,
    error::{Result, ensure},
    folder::Folder,
};
use crate::model::Model;
use meshes::Meshes;
use std::sync::Arc;

pub(super) fn is_model(bytes: &[u8]) -> bool {
    [&b"PMX"[..], b"Pmx ", b"Pmd\0\0\x80\x3f"].iter().any(|signature| bytes.starts_with(signature))
}

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    ensure!(is_model(bytes), "it is not a PMX or PMD model");
    let mut file = if bytes.starts_with(b"Pmd") { pmd::read(bytes) } else { pmx::read(bytes) }?;
    if file.bones.is_empty() {
        file.bones.push(file::Bone { name: "センター".into(), ..Default::default() });
    }
    let mut model = Model::default();
    let mut linkage = bones::read(&file.bones, &mut model)?;
    model.humanoid = humanoid::find(&model);
    springs::read(&file, &mut model);
    springs::add_followers(&mut model, &linkage);
    sdef::add_blends(&mut file, &mut model, &mut linkage);
    let mut meshes = Meshes::read(&file, &model)?;
    morphs::read(&file, &mut meshes, &mut model, &mut linkage)?;
    let images = textures::read(&file, folder, &mut model.warnings)?;
    let tints = tints::by_material(&file)?;
    let stored = file.materials.iter().zip(&tints).zip(&mut meshes.meshes);
    model.materials = stored.map(|((stored, tints), mesh)| materials::read(stored, tints, mesh)).collect();
    paints::read(&file, &tints, &mut meshes, &mut model)?;
    model.linkage = Some(Arc::new(linkage));
    Ok(Draft { model, meshes: meshes.meshes, images, ..Draft::default() })
}
