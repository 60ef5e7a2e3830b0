//! What surfaces are made of. Colours are linear.

use super::{MaterialMorphs, Role};
use crate::open::Open;
use glam::{Affine2, Vec2, Vec3, Vec4};
use std::sync::Arc;

/// The part of a surface's look that comes from the model; the rest comes from the style.
#[derive(Clone, Debug, PartialEq)]
pub struct Material {
    /// Its name, which a style's overrides match.
    pub name: String,
    /// What it is to the character.
    pub role: Role,
    /// Colour and alpha.
    pub base_color: Vec4,
    /// Multiplies the colour and alpha.
    pub base_texture: Option<Texture>,
    /// Shadows baked into a picture, which multiplies the colour but not the alpha.
    pub light_map: Option<Texture>,
    /// Light that it gives off; may exceed 1.
    pub emissive: Vec3,
    /// Multiplies the light that it gives off.
    pub emissive_texture: Option<Texture>,
    /// Normals in tangent space, as plain numbers: red points along U, green up the picture, and blue outward.
    pub normal_texture: Option<Texture>,
    /// Multiplies the red and green parts of those normals.
    pub normal_scale: f32,
    /// What its alpha means.
    pub alpha: Alpha,
    /// Whether its back is drawn too.
    pub two_sided: bool,
    /// Whether it asks to be drawn without lighting.
    pub unlit: bool,
    /// A blended surface lies over those of lower queues; within one queue, the nearer lies on top.
    pub render_queue: i32,
    /// A VRM avatar's own look.
    pub mtoon: Option<MToon>,
    /// What morphs change in it.
    pub morphs: MaterialMorphs,
    #[doc(hidden)]
    pub _open: Open,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            role: Role::Cloth,
            base_color: Vec4::ONE,
            base_texture: None,
            light_map: None,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            alpha: Alpha::Opaque,
            two_sided: false,
            unlit: false,
            render_queue: 0,
            mtoon: None,
            morphs: MaterialMorphs::default(),
            _open: Open,
        }
    }
}

impl Material {
    /// Every texture that it samples.
    pub fn textures(&self) -> impl Iterator<Item = &Texture> {
        let mtoon = self
            .mtoon
            .iter()
            .flat_map(|m| [&m.shade_texture, &m.shift_texture, &m.matcap_texture, &m.rim_texture, &m.uv_motion_mask]);
        let colors = [&self.base_texture, &self.light_map, &self.emissive_texture];
        colors.into_iter().chain(mtoon).chain([&self.normal_texture]).flatten()
    }

    /// Every place for a texture.
    pub(crate) fn texture_slots(&mut self) -> impl Iterator<Item = &mut Option<Texture>> {
        let mtoon = self.mtoon.iter_mut().flat_map(|m| {
            [
                &mut m.shade_texture,
                &mut m.shift_texture,
                &mut m.matcap_texture,
                &mut m.rim_texture,
                &mut m.uv_motion_mask,
            ]
        });
        let colors = [&mut self.base_texture, &mut self.light_map, &mut self.emissive_texture];
        colors.into_iter().chain(mtoon).chain([&mut self.normal_texture])
    }
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// The surface is absent where alpha is under the cutoff.
    Mask {
        /// The least alpha that is drawn.
        cutoff: f32,
    },
    /// The surface lets through what is behind it.
    Blend {
        /// From this alpha up the surface is drawn as opaque.
        solid_from: f32,
        /// Whether the see-through rest also hides what lies behind it in a later queue.
        writes_depth: bool,
    },
}

impl Alpha {
    /// glTF's `BLEND`.
    pub const BLEND: Self = Self::Blend { solid_from: 0.99, writes_depth: false };
}

/// The `VRMC_materials_mtoon` 1.0 parameters. Its outline width texture is baked into the vertices.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MToon {
    /// The colour on the side away from the light.
    pub shade_color: Vec3,
    /// Multiplies the shade colour.
    pub shade_texture: Option<Texture>,
    /// Added to N.L.
    pub shift: f32,
    /// Its red channel, times `shift_texture_scale`, is added to N.L too.
    pub shift_texture: Option<Texture>,
    /// See `shift_texture`.
    pub shift_texture_scale: f32,
    /// How hard the edge of the shade is, from 0 to 1.
    pub toony: f32,
    /// Multiplies the matcap.
    pub matcap_color: Vec3,
    /// A picture of a lit sphere, looked up by the normal and added to the rim.
    pub matcap_texture: Option<Texture>,
    /// The colour of the rim.
    pub rim_color: Vec3,
    /// Multiplies rim and matcap.
    pub rim_texture: Option<Texture>,
    /// How far the lights colour the rim.
    pub rim_lighting_mix: f32,
    /// The rim's Fresnel exponent.
    pub rim_power: f32,
    /// Added to the rim's Fresnel term.
    pub rim_lift: f32,
    /// The outline's width.
    pub outline: MToonOutline,
    /// The outline's colour.
    pub outline_color: Vec3,
    /// How far the outline's colour is multiplied by the shaded surface.
    pub outline_lighting_mix: f32,
    /// Texture scrolling, in UV a second.
    pub uv_scroll: Vec2,
    /// Texture rotation, in radians a second.
    pub uv_rotation: f32,
    /// Its blue channel multiplies scrolling and rotation.
    pub uv_motion_mask: Option<Texture>,
    /// With this it is shaded as in MikuMikuDance. Its `shade_texture` is then a toon ramp, lit at the top, and its
    /// matcap a sphere map. Of the rest, only the outline counts.
    pub mmd: Option<MmdLook>,
}

/// What MikuMikuDance's shading has that MToon's lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MmdLook {
    /// Whether the sphere map multiplies the colour, or else is added to it.
    pub sphere_multiplies: bool,
    /// The sRGB-encoded colour of its highlight.
    pub specular: Vec3,
    /// The highlight's exponent. At 0 there is no highlight.
    pub specular_power: f32,
}

/// The width of an MToon outline.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum MToonOutline {
    /// No outline.
    #[default]
    None,
    /// In the model's units.
    World(f32),
    /// As a share of the picture's height.
    Screen(f32),
}

/// An image, and how it lies on a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture {
    /// Index of the image.
    pub image: usize,
    /// Which of the two sets of texture coordinates it uses.
    pub uv_set: usize,
    /// Applied to the coordinates.
    pub transform: Affine2,
    /// How it is read.
    pub sampler: Sampler,
    /// How it is read where it is smaller than its texels.
    pub minify: Minify,
}

impl Texture {
    /// The image on the first set of coordinates, repeating and filtered.
    pub fn new(image: usize) -> Self {
        Self { image, uv_set: 0, transform: Affine2::IDENTITY, sampler: Sampler::default(), minify: Minify::Mipmaps }
    }
}

/// How a texture is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// What lies outside 0 to 1, across and down.
    pub wrap: [Wrap; 2],
    /// Whether enlarged texels stay square.
    pub nearest: bool,
}

/// How a texture is read where several texels fall in a pixel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Minify {
    /// Their mean, from smaller copies of it.
    #[default]
    Mipmaps,
    /// Only the four nearest, so that the cells of a palette never mix.
    Linear,
    /// Only the nearest.
    Nearest,
}

/// What lies outside a texture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat,
    /// Its mirror image.
    Mirror,
    /// Its edge.
    Clamp,
}

/// A picture: 8-bit RGBA with straight alpha, top row first.
#[derive(Clone, PartialEq)]
pub struct Image {
    /// Its name.
    pub name: String,
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Four bytes a texel.
    pub rgba: Arc<Vec<u8>>,
}

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:?} ({}x{})", self.name, self.width, self.height)
    }
}
