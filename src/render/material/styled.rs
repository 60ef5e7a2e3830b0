//! A material's settings, shader variant and textures.

use crate::{
    model::{Head, MToon, MToonOutline, Material, Model, MorphedProperty, Role, Texture},
    render::abi::{ContourSource, FaceShading, Ink, Morphed, Shading, Sliders, Slot, Variant},
    style::{Grade, Settings, ShadingModel, Style},
};
use glam::Vec3;

/// One of a model's materials under a style, whatever the sliders and the morphs.
pub struct StyledMaterial {
    pub settings: Settings,
    pub role: Role,
    /// With what the material and the style decide filled in, and the ink of its hull.
    pub variant: Variant,
    pub contour_source: ContourSource,
    /// Which of the four sliders the style overrides for it.
    pub(super) own_sliders: [bool; 4],
    /// The line that its author drew, where the style keeps the author's look.
    pub(super) authored_line: Option<MToonOutline>,
    /// The model's largest extent at rest.
    pub(super) extent: f32,
    pub(super) head: Option<Head>,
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
        // An avatar that has no line anywhere gets the style's.
        let mut looks = model.materials.iter().flat_map(|material| &material.mtoon);
        let line = mtoon.map(|mtoon| mtoon.outline).filter(|_| looks.any(|look| look.outline != MToonOutline::None));
        let line_morphs = material.morphs.change(&[MorphedProperty::OutlineColor]);
        let ink = match mtoon.filter(|_| line.is_some()) {
            Some(mtoon) if mtoon.outline_lighting_mix > 0.0 && (mtoon.outline_color != Vec3::ZERO || line_morphs) => {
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
        let properties = material.morphs.changes.iter().map(|change| change.property);
        let is_read = |property: &MorphedProperty| {
            use MorphedProperty::*;
            match property {
                Texture | Color | Emission | Coordinates => true,
                Sphere => shading == Shading::Mmd || material.light_map.is_some(),
                Toon | Specular | EdgeColor => shading == Shading::Mmd,
                ShadeColor | RimColor => shading == Shading::Mtoon,
                MatcapColor => mtoon.is_some_and(|look| look.matcap_texture.is_some()),
                OutlineColor => line.is_some(),
                EdgeWidth => false,
            }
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
            morphed: properties.filter(is_read).fold(0, |bits, property| bits | Morphed::from(property).bit()),
            detailed: colored
                || painted
                || material.textures().any(|texture| texture.uv_set > 0)
                || contour_source == ContourSource::MeshCurvature,
            light_mapped: material.light_map.is_some(),
            emissive: (material.emissive != Vec3::ZERO || material.morphs.change(&[MorphedProperty::Emission]))
                && mtoon.is_none(),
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
}

fn is_of_face(role: Role) -> bool {
    matches!(role, Role::Face | Role::Eyes | Role::Brows)
}

pub fn sliders(settings: &Settings) -> Sliders {
    Sliders {
        thickness: settings.outline.thickness,
        shadow_brightness: settings.shadow.brightness,
        shadow_tint: settings.shadow.tint,
        softness: settings.bands.softness,
    }
}
