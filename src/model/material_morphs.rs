//! What morphs do to a material. Expressions and animated materials work through them too.

use super::{MToon, Material};
use glam::{Affine2, Mat2, Vec2, Vec3, Vec4, Vec4Swizzles};

/// All that morphs change in one material. What they change at its vertices are [paints](super::Paint).
#[derive(Clone, Debug, PartialEq)]
pub struct MaterialMorphs {
    /// A property becomes its own value, times all of its factors, plus all of its terms.
    pub changes: Vec<MaterialMorph>,
    /// The own value of [`MorphedProperty::EdgeWidth`].
    pub edge_width: Vec2,
}

/// What one morph at weight 1 does to one property.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialMorph {
    /// Index of the morph.
    pub morph: usize,
    /// What it changes.
    pub property: MorphedProperty,
    /// Whether its value is a term, or else a factor.
    pub adds: bool,
    /// As many numbers as the property has.
    pub value: Vec4,
}

/// What a morph can change in a material.
///
/// Those up to `EdgeWidth` are MikuMikuDance's, and sRGB-encoded. A picture's colour is multiplied and added to, and the
/// fourth number, which starts as 1, is how much of the picture shows. The rest are linear, and take only terms.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MorphedProperty {
    /// The base texture.
    Texture,
    /// The sphere map, or the light map.
    Sphere,
    /// The toon ramp.
    Toon,
    /// The highlight's colour, and its exponent.
    Specular,
    /// The outline's colour.
    EdgeColor,
    /// Two shares from 0 to 1, which both multiply the outline's width.
    EdgeWidth,
    /// The base colour and the alpha.
    Color,
    /// The light that it gives off, and a strength that starts as 1.
    Emission,
    /// MToon's shade colour.
    ShadeColor,
    /// MToon's matcap colour.
    MatcapColor,
    /// MToon's rim colour.
    RimColor,
    /// MToon's outline colour.
    OutlineColor,
    /// A scale that starts as 1 and an offset, which all texture coordinates get before their textures' transforms.
    Coordinates,
}

impl Default for MaterialMorphs {
    fn default() -> Self {
        Self { changes: Vec::new(), edge_width: Vec2::ONE }
    }
}

impl MaterialMorphs {
    /// Whether any changes one of these.
    pub(crate) fn change(&self, properties: &[MorphedProperty]) -> bool {
        self.changes.iter().any(|change| properties.contains(&change.property))
    }
}

impl Material {
    /// Whether a morph changes its own alpha.
    pub(crate) fn alpha_morphs(&self) -> bool {
        self.morphs.changes.iter().any(|change| change.property == MorphedProperty::Color && change.value.w != 0.0)
    }

    /// The transform of its first texture that lies on the surface.
    fn first_transform(&self) -> Option<Affine2> {
        let matcap = self.mtoon.as_ref().and_then(|look| look.matcap_texture.as_ref());
        let on_surface = self.textures().find(|&texture| matcap.is_none_or(|matcap| !std::ptr::eq(texture, matcap)));
        on_surface.map(|texture| texture.transform)
    }

    /// The scale in a texture's transform, and the rotation that follows that.
    fn scale_and_rotation(transform: Affine2) -> (Vec2, Mat2) {
        let Vec2 { x, y } = transform.matrix2.x_axis;
        let rotation = Mat2::from_angle(if y == 0.0 { 0.0 } else { y.atan2(x) });
        let scale = rotation.transpose() * transform.matrix2;
        (Vec2::new(scale.x_axis.x, scale.y_axis.y), rotation)
    }

    /// A linear property before any morph, unless it lacks it. Coordinates go by its first texture's scale and offset.
    pub(crate) fn own_value(&self, property: MorphedProperty) -> Option<Vec4> {
        let of_look = |color: fn(&MToon) -> Vec3| self.mtoon.as_ref().map(|look| color(look).extend(1.0));
        match property {
            MorphedProperty::Color => Some(self.base_color),
            MorphedProperty::Emission => (!self.unlit).then_some(self.emissive.extend(1.0)),
            MorphedProperty::ShadeColor => of_look(|look| look.shade_color),
            MorphedProperty::MatcapColor => of_look(|look| look.matcap_color),
            MorphedProperty::RimColor => of_look(|look| look.rim_color),
            MorphedProperty::OutlineColor => of_look(|look| look.outline_color),
            MorphedProperty::Coordinates => self
                .first_transform()
                .map(|transform| Vec4::from((Self::scale_and_rotation(transform).0, transform.translation))),
            _ => None,
        }
    }

    /// Has `morph` add `step` to what [`Material::own_value`] gives. Returns whether that changes anything.
    pub(crate) fn add_term(&mut self, morph: usize, property: MorphedProperty, step: Vec4) -> bool {
        let value = match self.first_transform().filter(|_| property == MorphedProperty::Coordinates) {
            Some(transform) => {
                let (scale, rotation) = Self::scale_and_rotation(transform);
                Vec4::from((step.xy() / scale, rotation.transpose() * step.zw() / scale))
            }
            None => step,
        };
        let changes = value != Vec4::ZERO && value.is_finite();
        self.morphs.changes.extend(changes.then_some(MaterialMorph { morph, property, adds: true, value }));
        changes
    }
}
