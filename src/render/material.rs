//! What a material comes to under a style: its shader variant, its textures, its hull and its row of the
//! material table.

use super::abi::{self, ContourSource, FaceShading, Ink, Kind, LineWidth, Mapping, Shading, Sliders, Slot, Variant};
use crate::{
    model::{
        Head, MToon, MToonOutline, Material, Minify, Model, Role, Texture,
        color::{linear_from_srgb, srgb_from_linear},
    },
    style::{self, Grade, MatcapBlend, OutlineNormals, OutlineUnits, RampRange, Settings, ShadingModel, Style},
};
use glam::{Affine2, U8Vec3, Vec2, Vec3};

/// `outline.base` and `outline.depth_offset` are for a model of this size.
pub const REFERENCE_EXTENT: f32 = 1.8;
/// For the one of a line's two limits that does not hold.
const UNLIMITED: f32 = 1e9;
/// Nothing within this share of the figure's size casts a shadow on it, or its own facets would.
const SHADOW_MARGIN: f32 = 0.006;
/// The same for hair, whose strands lie close and whose normals are often far from its facets'.
const HAIR_SHADOW_MARGIN: f32 = 0.04;
/// And for a clean face, which its own hair and hat are not to blotch.
const FACE_SHADOW_MARGIN: f32 = 0.5;

/// One of a model's materials under a style, whatever the sliders and the expressions.
pub struct StyledMaterial {
    pub settings: Settings,
    pub role: Role,
    /// With what the material and the style decide filled in, and the ink of its hull.
    pub variant: Variant,
    pub contour_source: ContourSource,
    /// Which of the four sliders the style overrides for it.
    own_sliders: [bool; 4],
    /// The line that its author drew, where the style keeps the author's look.
    authored_line: Option<MToonOutline>,
    /// The model's largest extent at rest.
    extent: f32,
    head: Option<Head>,
}

/// What a material's vertices add to it.
#[derive(Clone, Copy, Default)]
pub struct Colors {
    /// Whether any has a colour.
    pub colored: bool,
    /// Whether morphs change the colour or the UVs of any.
    pub painted: bool,
}

/// A material's textures by [`Slot`]: the name in the shaders, the texture, and whether it is in sRGB.
pub fn texture_slots(material: &Material) -> [(&'static str, Option<Texture>, bool); Slot::FaceMap as usize + 1] {
    let of_mtoon = |texture: fn(&MToon) -> Option<Texture>| material.mtoon.as_ref().and_then(texture);
    [
        ("base_texture", material.base_texture, true),
        ("emission_texture", material.emissive_texture, true),
        ("curvature_texture", None, false),
        ("shade_texture", of_mtoon(|mtoon| mtoon.shade_texture), true),
        ("shift_texture", of_mtoon(|mtoon| mtoon.shift_texture), false),
        ("matcap_texture", of_mtoon(|mtoon| mtoon.matcap_texture), true),
        ("rim_texture", of_mtoon(|mtoon| mtoon.rim_texture), true),
        ("uv_motion_texture", of_mtoon(|mtoon| mtoon.uv_motion_mask), false),
        ("light_map", material.light_map, true),
        ("normal_map", material.normal_texture, false),
        ("face_map", None, false),
    ]
}

pub fn contour_source(settings: &Settings, style: &Style) -> ContourSource {
    match settings.contour.enabled && settings.contour.curvature {
        false => ContourSource::ViewAngle,
        true if style.picture(&settings.contour.curvature_map).is_some() => ContourSource::CurvatureMap,
        true => ContourSource::MeshCurvature,
    }
}

impl StyledMaterial {
    pub fn new(model: &Model, index: usize, style: &Style, extent: f32, Colors { colored, painted }: Colors) -> Self {
        let material = &model.materials[index];
        let (settings, role) =
            (style.for_material(&material.name, material.role), style.role_of(&material.name, material.role));
        let keeps_look =
            settings.shading.own_looks && settings.shading.model == ShadingModel::Bands && !settings.material.unlit;
        let mtoon = material.mtoon.as_ref().filter(|_| keeps_look);
        let shading = match settings.shading.model {
            _ if mtoon.is_some_and(|look| look.mmd.is_some()) => Shading::Mmd,
            _ if mtoon.is_some() => Shading::Mtoon,
            _ if settings.material.unlit || keeps_look && material.unlit => Shading::Unlit,
            ShadingModel::Bands => Shading::Bands,
            ShadingModel::Ramp => Shading::Ramp,
            ShadingModel::Steps => Shading::Steps,
        };
        let mut binds = model.avatar.iter().flat_map(|avatar| &avatar.expressions).flat_map(|face| &face.materials);
        let can_change = binds.any(|bind| bind.0 == index);
        // An avatar that has no line anywhere gets the style's.
        let mut looks = model.materials.iter().flat_map(|material| &material.mtoon);
        let line = mtoon.map(|mtoon| mtoon.outline).filter(|_| looks.any(|look| look.outline != MToonOutline::None));
        let ink = match mtoon.filter(|_| line.is_some()) {
            Some(mtoon) if mtoon.outline_lighting_mix > 0.0 && (mtoon.outline_color != Vec3::ZERO || can_change) => {
                Ink::LitInk
            }
            None if settings.outline.tint > 0.0 => Ink::TintedInk,
            _ => Ink::FlatInk,
        };
        let contour_source = contour_source(&settings, style);
        let (is_lit, has_head) = (shading != Shading::Unlit, model.head.is_some());
        let face_shading = match is_lit && has_head && is_of_face(role) && settings.face.clean {
            true if role == Role::Face && !settings.face.shadow_map.is_empty() => FaceShading::ByMap,
            true => FaceShading::ByHead,
            false => FaceShading::ByNormals,
        };
        let variant = Variant {
            shading,
            ink,
            face_shading,
            jaw_shadow: is_lit && has_head && role == Role::Skin && settings.skin.jaw_shadow,
            hair_highlight: is_lit && has_head && role == Role::Hair && settings.hair.highlight > 0.0,
            normal_mapped: is_lit && material.normal_texture.is_some() && settings.normals.maps > 0.0,
            matcapped: !settings.matcap.image.is_empty(),
            stepped_shine: settings.specular.stepped,
            crisp_rim: settings.rim.crisp,
            one_sided_rim: settings.rim.one_sided,
            graded: settings.grade != Grade { exposure: 0.0, contrast: 1.0, saturation: 1.0, warmth: 0.0 },
            shadowed: settings.material.receives_shadow,
            textured: material.textures().count() > 0
                || contour_source == ContourSource::CurvatureMap
                || face_shading == FaceShading::ByMap,
            painted,
            detailed: colored
                || painted
                || material.textures().any(|texture| texture.uv_set > 0)
                || contour_source == ContourSource::MeshCurvature,
            light_mapped: material.light_map.is_some(),
            emissive: (material.emissive != Vec3::ZERO || can_change && !material.unlit) && mtoon.is_none(),
            contour: settings.contour.enabled,
            smooth_edges: settings.bands.smooth_edges,
            ..Variant::default()
        };
        let overridden = |key| {
            style.overrides().iter().any(|entry| entry.values.contains_key(key) && entry.matches(&material.name, role))
        };
        // VRM's unlit materials have no line.
        let unlined = keeps_look && material.unlit && model.avatar.is_some();
        Self {
            own_sliders: ["outline.thickness", "shadow.brightness", "shadow.tint", "bands.softness"].map(overridden),
            authored_line: line.or(unlined.then_some(MToonOutline::None)),
            settings,
            variant,
            contour_source,
            extent,
            role,
            head: model.head,
        }
    }

    /// The style's pictures that it reads, each with the slot that it takes.
    pub fn pictures(&self) -> impl Iterator<Item = (Slot, &str)> {
        let Settings { contour, face, matcap, .. } = &self.settings;
        let all = [
            (Slot::Curvature, &contour.curvature_map, self.contour_source == ContourSource::CurvatureMap),
            (Slot::FaceMap, &face.shadow_map, self.variant.face_shading == FaceShading::ByMap),
            (Slot::Matcap, &matcap.image, self.variant.matcapped),
        ];
        all.into_iter().filter(|picture| picture.2).map(|(slot, name, _)| (slot, name.as_str()))
    }

    /// Whether it is the face's skin, an eye or a brow.
    pub fn is_of_face(&self) -> bool {
        is_of_face(self.role)
    }

    pub fn shown_through_hair(&self) -> f32 {
        match self.role {
            Role::Brows => self.settings.face.brows_through_hair,
            Role::Eyes => self.settings.face.eyes_through_hair,
            _ => 0.0,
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

    /// The push constants that it is drawn with, where the sliders stand as in `shared`.
    pub fn sliders(&self, shared: Sliders) -> Sliders {
        let own = sliders(&self.settings);
        let pick = |index: usize, own, shared| if self.own_sliders[index] { own } else { shared };
        Sliders {
            // Its own thickness is in its draw range, as one dispatch skins many materials.
            thickness: shared.thickness,
            shadow_brightness: pick(1, own.shadow_brightness, shared.shadow_brightness),
            shadow_tint: pick(2, own.shadow_tint, shared.shadow_tint),
            softness: pick(3, own.softness, shared.softness),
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

    /// Its hull in a picture of this height, if it has one.
    pub fn hull(&self, shared: Sliders, height: f32) -> Option<Hull> {
        let (outline, unit) = (&self.settings.outline, self.extent / REFERENCE_EXTENT);
        let cap = if outline.max_percent > 0.0 { outline.max_percent / 100.0 * height } else { UNLIMITED };
        let (in_model, in_pixels, across_screen) = match (self.authored_line, outline.units) {
            (Some(MToonOutline::None), _) => return None,
            (Some(MToonOutline::World(width)), _) => (width, cap, false),
            (Some(MToonOutline::Screen(share)), _) => (UNLIMITED, share * height, true),
            (None, OutlineUnits::Model) => (outline.base * unit, cap, false),
            (None, OutlineUnits::Pixels) => (UNLIMITED, outline.pixels, true),
        };
        let (authored, by_slider) = (self.authored_line.is_some(), !self.own_sliders[0]);
        let (own, slider) = if by_slider { (1.0, shared.thickness) } else { (outline.thickness, 1.0) };
        let flags = flags([
            (abi::DRAWS_HULL, true),
            (abi::HULL_BY_SLIDER, by_slider),
            (abi::HULL_ACROSS_SCREEN, across_screen),
            (abi::HULL_AS_AUTHORED, authored),
            (abi::HULL_BY_SHADING_NORMAL, authored || outline.normals == OutlineNormals::Shading),
        ]);
        let taper = if authored { 0.0 } else { outline.taper };
        let flags = flags | ((255.0 * taper).round() as u32) << abi::HULL_TAPER_SHIFT;
        let line = LineWidth { in_model: own * in_model, in_pixels: own * in_pixels };
        (own * slider * in_model.min(in_pixels) > 0.0).then_some(Hull {
            line,
            flags,
            depth_offset: outline.depth_offset * unit,
        })
    }

    /// Its row of the material table. `material` is the model's, as expressions have changed it.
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
}

/// What a draw range needs to know of a material's hull.
#[derive(Clone, Copy, Default)]
pub struct Hull {
    pub line: LineWidth,
    pub flags: u32,
    pub depth_offset: f32,
}

fn is_of_face(role: Role) -> bool {
    matches!(role, Role::Face | Role::Eyes | Role::Brows)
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

/// Those of the flags that are on.
pub fn flags<const N: usize>(flags: [(u32, bool); N]) -> u32 {
    flags.into_iter().filter(|flag| flag.1).map(|flag| flag.0).sum()
}

pub fn sliders(settings: &Settings) -> Sliders {
    Sliders {
        thickness: settings.outline.thickness,
        shadow_brightness: settings.shadow.brightness,
        shadow_tint: settings.shadow.tint,
        softness: settings.bands.softness,
    }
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
