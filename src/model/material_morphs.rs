//! What morphs do to a material, as MikuMikuDance has it. Colours are sRGB-encoded.

use glam::{Vec2, Vec4};

/// All that morphs change in one material, but for its colour and alpha, which are [paints](super::Paint).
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

/// What a morph can change in a material. A picture's colour is multiplied and added to, and the fourth number, which
/// starts as 1, is how much of the picture shows.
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
