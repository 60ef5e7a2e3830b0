//! A material's row of the material table.

use super::styled::{StyledMaterial, texture_slots};
use crate::{
    model::{
        Head, MToon, Material, Minify, Model, Role, Texture,
        color::{linear_from_srgb, srgb_from_linear},
    },
    render::abi::{self, FaceShading, Ink, Kind, Mapping, Shading, Sliders},
    style::{self, MatcapBlend, RampRange, Settings, Style},
};
use glam::{Affine2, U8Vec3, Vec2, Vec3};

/// Nothing within this share of the figure's size casts a shadow on it, or its own facets would.
const SHADOW_MARGIN: f32 = 0.006;
/// The same for hair, whose strands lie close and whose normals are often far from its facets'.
const HAIR_SHADOW_MARGIN: f32 = 0.04;
/// And for a clean face, which its own hair and hat are not to blotch.
const FACE_SHADOW_MARGIN: f32 = 0.5;

impl StyledMaterial {
    /// Its row of the material table.
    pub fn row(&self, material: &Material) -> abi::Material {
        let s = &self.settings;
        let mtoon = material.mtoon.as_ref().filter(|_| matches!(self.variant.shading, Shading::Mtoon | Shading::Mmd));
        let is_linear = self.variant.shading == Shading::Mtoon;
        let light = |light: &style::Light| abi::Light {
            direction: direction(light),
            shadow_depth: light.shadow_depth,
            color: if is_linear { light.color.map(linear_from_srgb) } else { light.color } * light.intensity,
            follows_camera: light.follow_camera.into(),
        };
        let [shadow_dark, shadow_light] = shadow_colors(s, self.role);
        // A shine or a rim would be one more blotch on a clean face, and a stepped shine makes skin look wet.
        let is_clean = self.variant.face_shading != FaceShading::ByNormals;
        let is_matt = is_clean || self.role == Role::Skin && s.specular.stepped;
        let head = |Head { joint, center, radius, forward, up }| abi::Head {
            joint: joint as u32,
            center,
            radius,
            forward,
            up,
            ..abi::Head::default()
        };
        let common = abi::Material {
            head: self.head.map(head).unwrap_or_default(),
            rim_light: light(&s.light3),
            hair_highlight: Vec3::new(s.hair.highlight, s.hair.height, s.hair.width),
            shadow_lift: if self.role == Role::Eyes { s.face.eye_light } else { 0.0 },
            shown_through_hair: self.shown_through_hair(),
            shadow_margin: match self.role {
                _ if is_clean => FACE_SHADOW_MARGIN,
                Role::Hair => HAIR_SHADOW_MARGIN,
                _ => SHADOW_MARGIN,
            },
            normal_scale: material.normal_scale * s.normals.maps,
            matcap_color: Vec3::splat(s.matcap.strength),
            matcap_product: f32::from(s.matcap.blend == MatcapBlend::Multiply),
            // A stop is about this much in sRGB.
            white_balance: (s.grade.exposure / 2.2).exp2() * (1.0 + s.grade.warmth * Vec3::new(0.1, 0.0, -0.15)),
            contrast: s.grade.contrast,
            saturation: s.grade.saturation,
            kind: self.kind() as u32,
            base_color: material.base_color,
            encoded_color: material.base_color.truncate().map(srgb_from_linear),
            emissive: material.emissive * s.emission.strength,
            emission_strength: s.emission.strength,
            lights: [light(&s.light1), light(&s.light2)],
            midtone: s.bands.midtone,
            hardness: s.bands.hardness,
            threshold1: s.bands.threshold1,
            threshold2: s.bands.threshold2,
            shadow_dark,
            shadow_light,
            tint_color: s.light3.color,
            specular_power: s.specular.power,
            specular_intensity: if is_matt { 0.0 } else { s.specular.intensity * s.light1.intensity },
            rim_color: if is_clean { Vec3::ZERO } else { s.light3.color * s.light3.intensity * s.rim.strength },
            rim_power: s.rim.power,
            ramp_scale_and_bias: if s.ramp.range == RampRange::Half { Vec2::splat(0.5) } else { Vec2::X },
            steps_light: s.steps.light_position * self.extent / 2.0,
            contour_lit: s.contour.lit,
            contour_unlit: s.contour.unlit,
            contour_source: self.contour_source as u32,
            ink: s.outline.color,
            ink_mix: s.outline.tint,
            ink_darken: s.outline.darken,
            mappings: texture_slots(material).map(|slot| mapping(slot.1)),
            ..abi::Material::default()
        };
        let Some(mtoon) = mtoon else { return common };
        let (ink, ink_mix) = match self.variant.ink {
            _ if self.authored_line.is_none() => (common.ink, common.ink_mix),
            Ink::LitInk => (mtoon.outline_color, mtoon.outline_lighting_mix),
            _ => (mtoon.outline_color.map(srgb_from_linear), 0.0),
        };
        abi::Material {
            shade_color: mtoon.shade_color,
            shift: mtoon.shift,
            shift_texture_scale: mtoon.shift_texture.map_or(0.0, |_| mtoon.shift_texture_scale),
            toony: mtoon.toony,
            has_toon_ramp: mtoon.shade_texture.is_some().into(),
            matcap_color: match self.variant.matcapped {
                true => common.matcap_color,
                false => mtoon.matcap_texture.map_or(Vec3::ZERO, |_| mtoon.matcap_color),
            },
            matcap_product: match mtoon.mmd.filter(|_| !self.variant.matcapped) {
                Some(mmd) => f32::from(mmd.sphere_multiplies),
                None => common.matcap_product,
            },
            // MMD has a highlight in place of a rim.
            rim_color: mtoon.mmd.map_or(mtoon.rim_color, |mmd| mmd.specular),
            rim_power: mtoon.mmd.map_or(mtoon.rim_power, |mmd| mmd.specular_power),
            rim_lift: mtoon.rim_lift,
            rim_lighting_mix: mtoon.rim_lighting_mix,
            ink,
            ink_mix,
            uv_scroll: mtoon.uv_scroll,
            uv_rotation: mtoon.uv_rotation,
            ..common
        }
    }

    fn kind(&self) -> Kind {
        match (self.role, self.settings.material.inner_lines) {
            (Role::Face, _) if self.variant.shading != Shading::Unlit => Kind::Face,
            (Role::Hair, true) => Kind::LinedHair,
            (Role::Hair, false) => Kind::Hair,
            (Role::Skin | Role::Cloth, true) => Kind::Lined,
            _ => Kind::Unlined,
        }
    }

    /// What its shadow multiplies its sRGB-encoded colour by, as shaders/lib/shading.glsl has it, but for textures.
    pub fn shadow(&self, model: &Model, material: &Material, style: &Style, shared: Sliders) -> Vec3 {
        let (settings, Sliders { shadow_brightness, shadow_tint, .. }) = (&self.settings, self.sliders(shared));
        let by_sliders = shadow_color(settings, self.role, shadow_brightness, shadow_tint);
        let from_rest = by_sliders / shadow_color(settings, self.role, 0.5, 0.0).max(Vec3::splat(1e-3));
        let ratio = |dark: Vec3, light: Vec3| dark / light.max(Vec3::splat(1e-3));
        let shadow = match (self.variant.shading, &material.mtoon) {
            (Shading::Steps, _) => Vec3::ZERO,
            (Shading::Ramp, _) => {
                let mut texels = style.picture(&settings.ramp.image).into_iter().flat_map(|ramp| ramp.first_row());
                ratio(texels.next().unwrap_or(Vec3::ONE), texels.last().unwrap_or(Vec3::ONE))
            }
            (Shading::Mtoon, Some(look)) => {
                let [shade, lit] = [look.shade_color, material.base_color.truncate()].map(|c| c.map(srgb_from_linear));
                ratio(shade, lit) * from_rest
            }
            (Shading::Mmd, Some(MToon { shade_texture: Some(ramp), .. })) => {
                let &[r, g, b, _] = model.images[ramp.image].rgba.last_chunk().unwrap_or(&[255; 4]);
                U8Vec3::new(r, g, b).as_vec3() / 255.0 * from_rest
            }
            _ => by_sliders,
        };
        shadow.min(Vec3::ONE)
    }
}

/// The shadow's colours at brightness 0 and 1. Brows and lashes lie on skin, and darken with it.
fn shadow_colors(Settings { skin, shadow, .. }: &Settings, role: Role) -> [Vec3; 2] {
    let is_skin = matches!(role, Role::Face | Role::Skin | Role::Brows);
    if is_skin && skin.own_shadow { [skin.dark, skin.light] } else { [shadow.dark, shadow.light] }
}

pub fn shadow_color(settings: &Settings, role: Role, brightness: f32, tint: f32) -> Vec3 {
    let [dark, light] = shadow_colors(settings, role);
    dark.lerp(light, brightness).lerp(settings.light3.color, tint)
}

/// The unit direction to `light`.
pub fn direction(light: &style::Light) -> Vec3 {
    (light.direction / light.direction.abs().max_element()).normalize_or(Vec3::Y)
}

fn mapping(texture: Option<Texture>) -> Mapping {
    let (transform, uv_set) = texture.map_or((Affine2::IDENTITY, 0), |texture| (texture.transform, texture.uv_set));
    let row = |index| glam::Mat3::from(transform).row(index);
    let anisotropic = texture.is_some_and(|texture| texture.minify == Minify::Mipmaps && !texture.sampler.nearest);
    Mapping { u: row(0).extend(uv_set as f32), v: row(1).extend(anisotropic.into()) }
}
