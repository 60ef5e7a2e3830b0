//! Telling skin from what is not, by colour.

use crate::{
    import::cleanup::materials::sample,
    model::{Material, Model, color::srgb_from_linear},
};
use glam::{Vec2, Vec3, Vec4};

/// An sRGB-encoded colour.
#[derive(Clone, Copy, Default)]
pub(super) struct Color(pub Vec3);

impl Color {
    /// The colour at the point of a triangle with these barycentric coordinates, unless it is clear there.
    pub fn on(model: &Model, material: &Material, triangle: [u32; 3], at: Vec3) -> Option<Self> {
        let corners = || (0..3).map(|corner| (&model.vertices[triangle[corner] as usize], at[corner]));
        let factor = material.base_color * corners().map(|(vertex, share)| vertex.color * share).sum::<Vec4>();
        let texel = material.base_texture.map_or(Vec4::ONE, |texture| {
            let uv: Vec2 = corners().map(|(vertex, share)| vertex.uv[texture.uv_set] * share).sum();
            sample(&model.images[texture.image], &texture, uv)
        });
        let shows = material.alpha == crate::model::Alpha::Opaque || factor.w * texel.w >= 0.5;
        shows.then(|| Self(factor.truncate().map(srgb_from_linear) * texel.truncate()))
    }

    /// Degrees from red, toward yellow.
    fn hue(self) -> f32 {
        let Vec3 { x: red, y: green, z: blue } = self.0;
        (3_f32.sqrt() * (green - blue)).atan2(2.0 * red - green - blue).to_degrees()
    }

    fn saturation(self) -> f32 {
        1.0 - self.0.min_element() / self.value().max(1e-3)
    }

    fn value(self) -> f32 {
        self.0.max_element()
    }

    /// What a material comes to whose texture is missing.
    pub fn is_blank(self) -> bool {
        self.0.min_element() > 0.99
    }

    /// Whether a person's skin can have it. Dark skin is more saturated than pale, and less yellow than orange paint.
    pub fn is_human(self) -> bool {
        let yellowest = if self.saturation() > 0.5 { 33.0 } else { 45.0 };
        (-15.0..yellowest).contains(&self.hue()) && (0.05..0.78).contains(&self.saturation()) && self.value() > 0.2
    }

    pub fn has_hue_of(self, other: Self) -> bool {
        let apart = (self.hue() - other.hue()).abs();
        apart.min(360.0 - apart) < 22.0 && self.saturation() > 0.45 * other.saturation()
    }

    /// Whether it is `tone`, or that with shade painted on.
    pub fn is_shade_of(self, tone: Self) -> bool {
        self.0.distance(tone.0) < 0.06
            || self.has_hue_of(tone)
                && self.saturation() < tone.saturation() + 0.25
                && (0.72..1.35).contains(&(self.value() / tone.value()))
    }

    /// Hair is painted from far darker to far lighter than its mean.
    pub fn is_dye_of(self, hair: Self) -> bool {
        self.0.distance(hair.0) < 0.2 || hair.saturation() > 0.15 && self.has_hue_of(hair)
    }
}
