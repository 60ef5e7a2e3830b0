//! What the resolve pass adds to the samples: the ground, inner lines and the fringe's shadow.

use crate::{
    model::Role,
    render::{
        abi::{Detailing, FACE_SHADOWS, Ground, View},
        material::{REFERENCE_EXTENT, shadow_color, sliders},
        store::{Extent, GpuModel},
    },
    style::{Settings, Style},
};
use glam::{Vec2, Vec3, Vec4};

/// `lines.width` is for a picture of this height.
const REFERENCE_HEIGHT: f32 = 1080.0;
/// The fringe's shadow is at most this share of the picture's height, which bounds a band's apron.
const LONGEST_FRINGE_SHADOW: f32 = 0.04;
/// Nor has that apron more pixels than half of the least visibility buffer that a device can bind.
const APRON_PIXELS: i32 = 1 << 21;

/// The colours of the faces' shadows, which their fringes' shadows take.
#[derive(Default)]
pub struct FaceShadows {
    pub colors: [Vec4; FACE_SHADOWS as usize],
    /// By model, which it has, from 1. It is empty if all have the first.
    pub numbers: Vec<u32>,
}

impl FaceShadows {
    /// Once there is no room for another colour, a face gets the nearest.
    pub fn new(style: &Style, models: &[&GpuModel]) -> Self {
        let (mut colors, mut count) = ([Vec4::ONE; FACE_SHADOWS as usize], 0);
        let mut number_of = |color: Vec4| {
            if count < colors.len() && !colors[..count].contains(&color) {
                (colors[count], count) = (color, count + 1);
            }
            (1..).zip(&colors[..count]).min_by_key(|(_, other)| other.distance(color).to_bits()).map_or(1, |own| own.0)
        };
        let numbers =
            models.iter().map(|model| face_shadow(style, model).map_or(1, |color| number_of(color.extend(1.0))));
        let numbers = numbers.collect();
        Self { colors, numbers: if count > 1 { numbers } else { Vec::new() } }
    }
}

/// None unless the model has a fringe that casts a shadow.
fn face_shadow(style: &Style, model: &GpuModel) -> Option<Vec3> {
    let model = Some(model).filter(|model| model.materials.has_fringe && style.settings().fringe.shadow > 0.0)?;
    let faces = model.model().parts.iter().filter(|part| model.materials.styled[part.material].role == Role::Face);
    // The skin itself, and not the inside of the mouth.
    let index = faces.max_by_key(|part| part.triangles.len())?.material;
    let (material, sliders) = (&model.model().materials[index], sliders(style.settings()));
    Some(model.materials.styled[index].shadow(model.model(), material, style, sliders))
}

pub fn ground(settings: &Settings, Extent { bounds, floor }: Extent) -> Ground {
    Ground {
        center: bounds.center().with_y(floor),
        radius: bounds.size().with_y(0.0).length() + 1.5 * bounds.size().y,
        lit_color: settings.ground.color,
        shadow_color: settings.ground.color
            * shadow_color(settings, Role::Cloth, settings.shadow.brightness, settings.shadow.tint),
        ..Ground::default()
    }
}

/// The rows above and below a band that its samples look at: inner lines to all sides, the fringe's shadow upward.
pub fn apron(&Detailing { width, reach, .. }: &Detailing, fringe_shadow: bool) -> [i32; 2] {
    [if fringe_shadow { reach.max(2 * width) } else { 2 * width } + 1, 2 * width + 1]
}

pub fn detailing(settings: &Settings, camera: &View, to_light: Vec3) -> Detailing {
    let (lines, outline, height) = (&settings.lines, &settings.outline, camera.size.y as f32);
    let width = (lines.width * height / REFERENCE_HEIGHT).round().max(1.0);
    // It always falls downward, as artists draw it, and leans away from the light.
    let to_fringe = Vec2::new(0.7 * to_light.dot(camera.right), 0.5 * to_light.dot(camera.down).min(0.0) - 0.7);
    Detailing {
        ink: outline.color * (1.0 - outline.tint),
        ink_tint: outline.darken * outline.tint,
        strength: lines.strength,
        overlap: lines.overlap / REFERENCE_EXTENT,
        crease: 1.0 - lines.crease.to_radians().cos(),
        width: width as i32,
        to_fringe: to_fringe * settings.fringe.shadow / REFERENCE_EXTENT,
        reach: ((LONGEST_FRINGE_SHADOW * height) as i32).min(APRON_PIXELS / camera.size.x),
        ..Detailing::default()
    }
}

#[test]
fn the_largest_picture_has_few_bands_and_they_fit_the_least_device() {
    use super::{DrawList, Tuning, bands::Bands};
    let limits = crate::render::Limits { visibility_bytes: 128 << 20, ..Default::default() };
    let view = View { size: glam::IVec2::splat(crate::render::Options::MAX_SIDE as i32), ..View::default() };
    let apron = apron(&detailing(Style::default().settings(), &view, Vec3::Y), true);
    let bands = Bands::new(&DrawList::default(), &view, (32, apron), &Tuning::new(limits));
    assert!(bands.all.len() < 50 && 32 * bands.pixels <= limits.visibility_bytes, "{}", bands.all.len());
}
