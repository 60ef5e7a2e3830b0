//! What a material comes to under a style: its shader variant, its uniforms, its textures and its hull.

use super::{
    layout::{self, Mapping, Push, Run, View},
    pipelines::{Ink, Shading, Variant},
    textures::{Source, Wanted},
};
use crate::{
    model::{MToon, MToonOutline, Material, Model, Sampler, Texture, Wrap},
    style::{self, OutlineNormals, OutlineUnits, RampFilter, RampRange, Settings, ShadingModel, Style},
};
use glam::{Affine2, Vec2, Vec3};

/// `outline.base` and `outline.depth_offset` are for a model of this size.
const REFERENCE_EXTENT: f32 = 1.8;

pub struct Look {
    pub material: Material,
    pub settings: Settings,
    /// Those of shaders/look.glsl, in binding order; the ramp is last.
    pub textures: [Wanted; 9],
    /// With what the material and the style decide filled in.
    pub variant: Variant,
    mappings: [Mapping; 8],
    /// The model's largest extent at rest.
    extent: f32,
}

impl Look {
    /// `colored` says whether the material's vertices have colours.
    pub fn new(model: &Model, material: Material, style: &Style, extent: f32, colored: bool) -> Self {
        let settings = style.for_material(&material.name);
        let shading = match settings.shading.model {
            _ if settings.material.unlit => Shading::Unlit,
            ShadingModel::Bands if settings.shading.own_looks && material.mtoon.is_some() => Shading::MToon,
            ShadingModel::Bands if settings.shading.own_looks && material.unlit => Shading::Unlit,
            ShadingModel::Bands => Shading::Bands,
            ShadingModel::Ramp => Shading::Ramp,
            ShadingModel::Steps => Shading::Steps,
        };
        let mtoon = material.mtoon.clone().filter(|_| shading == Shading::MToon).unwrap_or_default();
        let slots = [
            (material.base_texture, true),
            (material.emissive_texture, true),
            (None, false),
            (mtoon.shade_texture, true),
            (mtoon.shift_texture, false),
            (mtoon.matcap_texture, true),
            (mtoon.rim_texture, true),
            (mtoon.uv_motion_mask, false),
        ];
        let mut textures: [Wanted; 9] = std::array::from_fn(|slot| match slots.get(slot) {
            Some(&(Some(texture), srgb)) => {
                (Source::Image { image: model.images[texture.image].clone(), srgb }, texture.sampler)
            }
            _ => (Source::White, Sampler::default()),
        });
        let by_curvature = settings.contour.enabled && settings.contour.curvature;
        let curvature_map = style.picture(&settings.contour.curvature_map).filter(|_| by_curvature);
        if let Some(map) = curvature_map {
            textures[2].0 = Source::Map(map.clone());
        }
        let ramp = style.picture(&settings.ramp.image).expect("a style holds its ramps").clone();
        textures[8] = (
            Source::Ramp(ramp),
            Sampler { wrap: [Wrap::Clamp; 2], nearest: settings.ramp.filter == RampFilter::Nearest },
        );

        let used = || slots.iter().filter_map(|slot| slot.0);
        let ink = match shading {
            Shading::MToon if mtoon.outline_lighting_mix > 0.0 && mtoon.outline_color != Vec3::ZERO => Ink::Lit,
            Shading::MToon => Ink::Flat,
            _ if settings.outline.tint > 0.0 => Ink::Tinted,
            _ => Ink::Flat,
        };
        let variant = Variant {
            shading,
            ink,
            textured: used().count() > 0 || curvature_map.is_some(),
            detailed: colored || used().any(|texture| texture.uv_set > 0) || by_curvature && curvature_map.is_none(),
            emissive: material.emissive != Vec3::ZERO && shading != Shading::MToon,
            contour: settings.contour.enabled,
            smooth_edges: settings.bands.smooth_edges,
            ..Variant::default()
        };
        Self { mappings: slots.map(|slot| mapping(slot.0)), material, settings, textures, variant, extent }
    }

    fn mtoon(&self) -> Option<&MToon> {
        self.material.mtoon.as_ref().filter(|_| self.variant.shading == Shading::MToon)
    }

    /// Whether its contour follows the mesh's own curvature.
    pub fn estimates_curvature(&self) -> bool {
        self.settings.contour.enabled
            && self.settings.contour.curvature
            && !matches!(self.textures[2].0, Source::Map(_))
    }

    /// Whether it has a hull. An avatar's materials that have none, such as its eyes, get none in any style.
    pub fn is_outlined(&self) -> bool {
        self.settings.outline.thickness > 0.0
            && match self.material.mtoon.as_ref().map(|mtoon| mtoon.outline) {
                Some(MToonOutline::None) => false,
                Some(MToonOutline::World(width) | MToonOutline::Screen(width)) if self.mtoon().is_some() => width > 0.0,
                _ if self.settings.outline.units == OutlineUnits::Pixels => self.settings.outline.pixels > 0.0,
                _ => self.settings.outline.base > 0.0,
            }
    }

    /// Adds the hull and the normals to `run`. `shared` are the settings behind the sliders.
    pub fn shape(&self, run: Run, shared: &Settings, picture_height: f32) -> Run {
        let outline = &self.settings.outline;
        let unit = self.extent / REFERENCE_EXTENT;
        let cap = if outline.max_percent > 0.0 { outline.max_percent / 100.0 * picture_height } else { 1e9 };
        let (width, pixels, max_pixels) = match (self.mtoon().map(|mtoon| mtoon.outline), outline.units) {
            (Some(MToonOutline::World(width)), _) => (width, 0.0, 1e9),
            (Some(MToonOutline::Screen(share)), _) => (0.0, share * picture_height, 0.0),
            (_, OutlineUnits::Model) => (outline.base * unit, 0.0, cap),
            (_, OutlineUnits::Pixels) => (0.0, outline.pixels, 0.0),
        };
        let (slider, own) = if outline.thickness == shared.outline.thickness {
            (Run::SLIDER_WIDTH, 1.0)
        } else {
            (0, outline.thickness)
        };
        let normals = if outline.normals == OutlineNormals::Shading { Run::HULL_BY_SHADING_NORMAL } else { 0 };
        Run {
            flags: run.flags | slider | normals,
            round_normals: self.settings.normals.round,
            hull_width: own * width,
            hull_pixels: own * pixels,
            hull_max_pixels: own * max_pixels,
            hull_depth_offset: if self.mtoon().is_some() { 0.0 } else { outline.depth_offset * unit },
            ..run
        }
    }

    pub fn uniforms(&self, view: &View, time: f64) -> layout::Look {
        let (s, material) = (&self.settings, &self.material);
        let light = |light: &style::Light| layout::Light {
            direction: direction(light, view),
            shadow_depth: light.shadow_depth,
            color: if self.mtoon().is_some() { light.color.map(decode_srgb) } else { light.color } * light.intensity,
            intensity: light.intensity,
        };
        let common = layout::Look {
            base_color: material.base_color,
            encoded_color: material.base_color.truncate().map(encode_srgb),
            emissive: material.emissive * s.emission.strength,
            lights: [light(&s.light1), light(&s.light2)],
            midtone: s.bands.midtone,
            hardness: s.bands.hardness,
            threshold1: s.bands.threshold1,
            threshold2: s.bands.threshold2,
            shadow_dark: s.shadow.dark,
            shadow_light: s.shadow.light,
            tint_color: s.light3.color,
            specular_power: s.specular.power,
            specular_intensity: s.specular.intensity * s.light1.intensity,
            rim_color: s.light3.color * s.light3.intensity * s.rim.strength,
            rim_power: s.rim.power,
            ramp_scale_and_bias: if s.ramp.range == RampRange::Half { Vec2::splat(0.5) } else { Vec2::X },
            steps_light: s.steps.light_position * self.extent / 2.0,
            contour_lit: s.contour.lit,
            contour_unlit: s.contour.unlit,
            contour_source: u32::from(s.contour.curvature) + u32::from(matches!(self.textures[2].0, Source::Map(_))),
            ink: s.outline.color,
            ink_mix: s.outline.tint,
            ink_darken: s.outline.darken,
            mappings: self.mappings,
            ..layout::Look::default()
        };
        let Some(mtoon) = self.mtoon() else { return common };
        layout::Look {
            shade_color: mtoon.shade_color,
            shift: mtoon.shift,
            shift_texture_scale: mtoon.shift_texture.map_or(0.0, |_| mtoon.shift_texture_scale),
            toony: mtoon.toony,
            matcap_color: mtoon.matcap_texture.map_or(Vec3::ZERO, |_| mtoon.matcap_color),
            rim_color: mtoon.rim_color,
            rim_power: mtoon.rim_power,
            rim_lift: mtoon.rim_lift,
            rim_lighting_mix: mtoon.rim_lighting_mix,
            ink: if self.variant.ink == Ink::Lit { mtoon.outline_color } else { mtoon.outline_color.map(encode_srgb) },
            ink_mix: mtoon.outline_lighting_mix,
            uv_scroll: (mtoon.uv_scroll.as_dvec2() * time).as_vec2(),
            uv_rotation: (f64::from(mtoon.uv_rotation) * time) as f32,
            ..common
        }
    }
}

/// The three shading sliders of `own`, and the thickness slider of `shared`, as push constants.
pub fn sliders(own: &Settings, shared: &Settings, rest: Push) -> Push {
    Push {
        thickness: shared.outline.thickness,
        shadow_brightness: own.shadow.brightness,
        shadow_tint: own.shadow.tint,
        softness: own.bands.softness,
        ..rest
    }
}

/// The unit direction to `light`, in the world.
pub fn direction(light: &style::Light, camera: &View) -> Vec3 {
    let Vec3 { x, y, z } = (light.direction / light.direction.abs().max_element()).normalize_or(Vec3::Y);
    if light.follow_camera { x * camera.right - y * camera.down - z * camera.forward } else { Vec3::new(x, y, z) }
}

fn mapping(texture: Option<Texture>) -> Mapping {
    let (transform, uv_set) = texture.map_or((Affine2::IDENTITY, 0), |texture| (texture.transform, texture.uv_set));
    let row = |index| glam::Mat3::from(transform).row(index);
    Mapping { u: row(0).extend(uv_set as f32), v: row(1).extend(0.0) }
}

fn encode_srgb(linear: f32) -> f32 {
    if linear <= 0.003_130_8 { 12.92 * linear.max(0.0) } else { 1.055 * linear.min(1.0).powf(1.0 / 2.4) - 0.055 }
}

fn decode_srgb(encoded: f32) -> f32 {
    if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) }
}
