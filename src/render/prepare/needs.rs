//! The extras that a model can be prepared with.

use crate::{
    model::Model,
    render::{abi::ContourSource, material, options::Options},
    style::{OutlineNormals, Style},
};

/// What a model is prepared for, beyond the usual. Each costs time or speed, so the default has none. A frame
/// that needs more than a model has prepares it again, and takes that much longer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    pub(in crate::render) levels_of_detail: bool,
    pub(in crate::render) hull_by_shading_normal: bool,
    pub(in crate::render) curvature: bool,
    /// Whether a pose or a clip mirrors a bone.
    pub(in crate::render) mirrors: bool,
}

impl Needs {
    /// What frames in this style and with these options need of `model`.
    pub fn of(model: &Model, style: &Style, options: &Options) -> Self {
        let of_material = |material: &crate::model::Material| {
            let settings = style.for_material(&material.name, material.role);
            Self {
                hull_by_shading_normal: settings.outline.normals == OutlineNormals::Shading,
                curvature: material::contour_source(&settings, style) == ContourSource::MeshCurvature,
                ..Self::default()
            }
        };
        model
            .materials
            .iter()
            .map(of_material)
            .fold(Self { levels_of_detail: options.lod > 0.0, ..Self::default() }, Self::and)
    }

    pub(in crate::render) fn and(self, other: Self) -> Self {
        Self {
            levels_of_detail: self.levels_of_detail || other.levels_of_detail,
            hull_by_shading_normal: self.hull_by_shading_normal || other.hull_by_shading_normal,
            curvature: self.curvature || other.curvature,
            mirrors: self.mirrors || other.mirrors,
        }
    }
}
