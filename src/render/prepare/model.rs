//! A model that is ready for the GPU.

use super::{
    casting::Casting,
    clip::{self, PreparedClip},
    geometry::Geometry,
    mips::Mipmaps,
    needs::Needs,
    skeleton::Skeleton,
};
use crate::{
    model::{Clip, Model},
    render::error::{Error, invalid},
};
use rayon::prelude::*;
use std::sync::Arc;

/// A model with its meshlets, clips and mipmaps worked out, for [`Renderer::add_model`](crate::Renderer::add_model).
/// Making one is most of the work of adding a model, and can be done on any thread.
pub struct PreparedModel {
    pub(in crate::render) skeleton: Skeleton,
    pub(in crate::render) geometry: Geometry,
    /// The rest pose, and then the model's own clips.
    pub(in crate::render) clips: Vec<PreparedClip>,
    /// By part.
    pub(in crate::render) casting: Vec<Casting>,
    pub(in crate::render) mipmaps: Vec<Mipmaps>,
}

impl PreparedModel {
    /// Fails if the model breaks one of its type's rules.
    pub fn new(model: impl Into<Arc<Model>>, needs: Needs) -> Result<Self, Error> {
        let model = model.into();
        model.check().map_err(|cause| invalid(format!("the model {:?} cannot be drawn: {cause}", model.name)))?;
        let skeleton = Skeleton::of(model.clone());
        let rest = Clip::default();
        let posed_mirror =
            model.pose.iter().flat_map(|pose| pose.values()).any(|offset| offset.scale.element_product() < 0.0);
        let mirrors = needs.mirrors || posed_mirror || model.clips.iter().any(|own| clip::mirrors(&model, own));
        let ((geometry, mipmaps), clips) = rayon::join(
            || rayon::join(|| Geometry::of(&model, Needs { mirrors, ..needs }), || Mipmaps::of_cutouts(&model)),
            || [&rest].into_par_iter().chain(&model.clips).map(|clip| PreparedClip::packed(&skeleton, clip)).collect(),
        );
        Ok(Self { skeleton, geometry, clips, casting: Casting::of_parts(&model), mipmaps })
    }

    /// The model itself.
    pub fn model(&self) -> &Arc<Model> {
        &self.skeleton.model
    }
}
