//! The structs, push constants, flags, enums and group sizes that the host shares with the shaders.
//!
//! Each is declared once, in GLSL, where its comments are. `shaders/declarations.rs` writes this side.
#![allow(dead_code, reason = "some values are only the shaders' to make, and some fields theirs to read")]
#![allow(clippy::enum_variant_names, reason = "GLSL has one namespace for all constants")]

use crate::model::MorphedProperty;
use glam::{Affine3A, Mat4, UVec4, Vec4};

include!(concat!(env!("OUT_DIR"), "/abi.rs"));

/// An affine transform as the shaders keep it.
pub fn rows(transform: Affine3A) -> [Vec4; 3] {
    [0, 1, 2].map(|row| Mat4::from(transform).row(row))
}

/// One word of a record.
pub fn word(value: impl bytemuck::Pod) -> UVec4 {
    bytemuck::cast(value)
}

/// The index that the next element of `list` will have.
pub fn end<T>(list: &[T]) -> u32 {
    list.len() as u32
}

impl From<MorphedProperty> for Morphed {
    fn from(property: MorphedProperty) -> Self {
        match property {
            MorphedProperty::Texture => Self::OfTexture,
            MorphedProperty::Sphere => Self::OfSphere,
            MorphedProperty::Toon => Self::OfToon,
            MorphedProperty::Specular => Self::OfSpecular,
            MorphedProperty::EdgeColor => Self::OfEdgeColor,
            MorphedProperty::EdgeWidth => Self::OfEdgeWidth,
            MorphedProperty::Color => Self::OfColor,
            MorphedProperty::Emission => Self::OfEmission,
            MorphedProperty::ShadeColor => Self::OfShadeColor,
            MorphedProperty::MatcapColor => Self::OfMatcapColor,
            MorphedProperty::RimColor => Self::OfRimColor,
            MorphedProperty::OutlineColor => Self::OfOutlineColor,
            MorphedProperty::Coordinates => Self::OfCoordinates,
        }
    }
}

impl Morphed {
    /// In `Variant::morphed`.
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}

impl Variant {
    /// A view's, with only what decides which boxes it sees.
    pub fn for_culling(self) -> Self {
        let Self { msaa, from_light, orthographic, dual_quaternions, .. } = self;
        Self { msaa, from_light, orthographic, dual_quaternions, ..Self::default() }
    }

    /// With the constants of shaders/lib/skinning.glsl as they are in `other`.
    pub fn skinning_as(self, other: Self) -> Self {
        let Self { dual_quaternions, orthographic, morphs, switched, many_weights, edge_morphs, item_morphs, .. } =
            other;
        Self { dual_quaternions, orthographic, morphs, switched, many_weights, edge_morphs, item_morphs, ..self }
    }

    /// With a body's lighting off.
    pub fn unlit(self) -> Self {
        Self {
            shadowed: false,
            smooth_edges: false,
            emissive: false,
            contour: false,
            normal_mapped: false,
            face_shading: FaceShading::ByNormals,
            jaw_shadow: false,
            face_shadow: 0,
            hair_highlight: false,
            matcapped: false,
            stepped_shine: false,
            crisp_rim: false,
            one_sided_rim: false,
            ..self
        }
    }

    /// With nothing but what its alpha depends on, for a draw whose colour is flat or is not kept.
    pub fn for_alpha_alone(self) -> Self {
        let has_alpha = self.alpha != AlphaMode::Opaque;
        let of_ink = Morphed::OfEdgeColor.bit() | Morphed::OfOutlineColor.bit();
        let of_alpha = Morphed::OfColor.bit() | Morphed::OfCoordinates.bit();
        Self {
            // MToon moves its textures.
            shading: if has_alpha && self.shading == Shading::Mtoon { Shading::Mtoon } else { Shading::Unlit },
            textured: self.textured && has_alpha,
            detailed: self.detailed && has_alpha,
            painted: self.painted && has_alpha,
            light_mapped: false,
            morphed: self.morphed & (of_ink | if has_alpha { of_alpha } else { 0 }),
            tinted: false,
            ..self.unlit()
        }
    }

    /// Whether its vertex shader reads the surface stream: `SURFACE_IS_READ` in shaders/lib/varyings.glsl.
    pub fn reads_surface(&self) -> bool {
        self.textured || self.detailed || self.probe == Probe::ShowNan
    }
}
