//! Reads the files that a document names, and shows each to the gate.

use super::{Cast, Document, Error};
use crate::{
    files::{self, Gate, Refusal},
    model::Model,
    style::Style,
};
use std::path::Path;

impl Document {
    /// Protects the models, motions, poses, camera and shaders. The files that those name are known only once loaded.
    pub fn protect(&self, gate: &Gate) -> Result<(), Refusal> {
        let motions = || self.actors.iter().flat_map(|actor| actor.pose.iter().chain(&actor.motions));
        gate.protect(self.actors.iter().flat_map(|actor| &actor.model).chain(motions()))?;
        gate.protect(self.camera.motion.file())?;
        gate.protect(motions().flat_map(|folder| files::in_folder(folder, &["pose"])))?;
        // Any other file in these folders may be an earlier output.
        let folders = Vec::from_iter(self.shaders.iter().flat_map(|folder| [folder.clone(), folder.join("lib")]));
        gate.protect(folders.iter().flat_map(|folder| files::in_folder(folder, &["comp", "vert", "frag", "glsl"])))
    }

    pub fn load_cast(&self, gate: &Gate) -> Result<Cast, Error> {
        self.protect(gate)?;
        let cast = Cast::load(&self.actors, self.crowd.kind)?;
        gate.protect(cast.members.iter().flat_map(|member| Model::files(&member.model)))?;
        Ok(cast)
    }

    /// Whether the cast that one has loaded serves the other too.
    pub fn has_cast_of(&self, other: &Self) -> bool {
        self.actors == other.actors && self.crowd.kind == other.crowd.kind
    }

    pub fn load_style(&self, gate: &Gate) -> Result<Style, Error> {
        let mut style = Style::load(&self.style.name)?;
        gate.protect(style.picture_files().chain([Path::new(&self.style.name)]))?;
        for assignment in &self.style.set {
            style.set(assignment).map_err(|cause| Error::Setting(assignment.clone(), cause))?;
            gate.protect(style.picture_files())?;
        }
        Ok(style)
    }
}
