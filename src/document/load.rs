//! Reads the files that a document names, and shows each to the gate.

use super::{Cast, Document, Error, StyleChoice, data::Picture};
use crate::{
    files::{self, Gate, Refusal},
    model::Model,
    style::{self, Style},
};
use std::{path::Path, sync::Arc};

impl Document {
    /// Protects the scene file, models, motions, poses, camera and shaders. The files that those name are known only once loaded.
    pub fn protect(&self, gate: &Gate) -> Result<(), Refusal> {
        let motions = || self.actors.iter().flat_map(|actor| actor.pose.iter().chain(&actor.motions));
        gate.protect(self.actors.iter().flat_map(|actor| &actor.model).chain(motions()))?;
        gate.protect(self.file.iter().chain(self.camera.motion.file()).chain(&self.export.sound))?;
        gate.protect(&self.picture.background_image)?;
        gate.protect(motions().flat_map(|folder| files::in_folder(folder, &["pose"])))?;
        // Any other file in these folders may be an earlier output.
        let folders = Vec::from_iter(self.shaders.iter().flat_map(|folder| [folder.clone(), folder.join("lib")]));
        gate.protect(folders.iter().flat_map(|folder| files::in_folder(folder, &["comp", "vert", "frag", "glsl"])))
    }

    pub fn load_cast(&self, gate: &Gate) -> Result<Cast, Error> {
        self.protect(gate)?;
        protected(Cast::load(&self.actors, self.crowd.kind)?, gate)
    }

    /// The cast for the window. A scene file opens with whatever of it can be had, and just as `render` draws it.
    #[cfg(feature = "app")]
    pub fn open_cast(&self, gate: &Gate) -> Result<Cast, Error> {
        if self.file.is_none() {
            return Ok(self.load_cast(gate)?.enliven(&self.actors));
        }
        self.protect(gate)?;
        protected(Cast::load_what_there_is(&self.actors, self.crowd.kind).0.enliven(&[]), gate)
    }

    /// Whether the cast and the background that one has loaded serve the other too.
    pub fn has_cast_of(&self, other: &Self) -> bool {
        self.actors == other.actors
            && self.crowd.kind == other.crowd.kind
            && self.picture.background_image == other.picture.background_image
    }

    /// The style to draw with.
    pub fn load_style(&self, gate: &Gate) -> Result<Style, Error> {
        let mut style = self.style.open(gate)?;
        self.style.set.iter().try_for_each(|assignment| StyleChoice::change(&mut style, assignment, gate))?;
        self.style.ramp.iter().for_each(|ramp| style.preview_ramp(ramp.picture()));
        Ok(style)
    }
}

fn protected(cast: Cast, gate: &Gate) -> Result<Cast, Error> {
    gate.protect(cast.members.iter().flat_map(|member| Model::files(&member.model)))?;
    Ok(cast)
}

impl Picture {
    pub fn load_background(&self, gate: &Gate) -> Result<Option<Arc<style::Picture>>, Error> {
        gate.protect(&self.background_image)?;
        Ok(self.background_image.as_deref().map(style::Picture::open).transpose()?.map(Arc::new))
    }
}

impl StyleChoice {
    /// The style that it names, without its changes.
    pub fn open(&self, gate: &Gate) -> Result<Style, Error> {
        let style = Style::load(&self.name)?;
        gate.protect(style.picture_files().chain([Path::new(&self.name)]))?;
        Ok(style)
    }

    /// Makes one of its changes.
    pub fn change(style: &mut Style, assignment: &str, gate: &Gate) -> Result<(), Error> {
        style.set(assignment).map_err(|cause| Error::Setting(assignment.into(), cause))?;
        Ok(gate.protect(style.picture_files())?)
    }
}
