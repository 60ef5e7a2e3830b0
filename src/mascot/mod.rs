//! The built-in character: a ship's cat whose tail is an ink brush.
//!
//! It is sculpted from distance fields, meshed, weighted and painted here, written as GLB, and then read by
//! the glTF importer like any other file.

mod clips;
mod face;
mod field;
mod figure;
mod glb;
mod hair;
mod mesher;
mod paint;
mod skeleton;

use crate::model::Model;

/// The built-in character as a GLB file.
pub fn mascot_glb() -> Vec<u8> {
    glb::write(&figure::pieces(), &mascot_rig())
}

/// The same with hair of masked cards.
pub fn mascot_with_hair_glb() -> Vec<u8> {
    let mut pieces = figure::pieces();
    pieces.push(figure::wig());
    glb::write(&pieces, &mascot_rig())
}

/// The built-in character's bones and clips, without its meshes. The body's bones carry VRM 1.0 humanoid
/// names, and rest in a T-pose with no rotation, facing +Z. The clips' morphs 0 and 1 are `blink` and `smile`.
pub fn mascot_rig() -> Model {
    Model { nodes: skeleton::nodes(), clips: clips::all(), ..Model::default() }
}
