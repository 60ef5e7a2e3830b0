//! What the resolve pass adds to the samples: the ground, inner lines and the fringe's shadow.

use crate::{
    model::Role,
    render::{
        abi::{Detailing, Ground, View},
        material::{REFERENCE_EXTENT, shadow_colors},
        store::Extent,
    },
    style::Settings,
};
use glam::{Vec2, Vec3};

/// `lines.width` is for a picture of this height.
const REFERENCE_HEIGHT: f32 = 1080.0;
/// The fringe's shadow is at most this share of the picture's height, which bounds a band's apron.
const LONGEST_FRINGE_SHADOW: f32 = 0.04;

fn shadow_color(settings: &Settings, role: Role) -> Vec3 {
    let [dark, light] = shadow_colors(settings, role);
    dark.lerp(light, settings.shadow.brightness).lerp(settings.light3.color, settings.shadow.tint)
}

pub fn ground(settings: &Settings, Extent { bounds, floor }: Extent) -> Ground {
    Ground {
        center: bounds.center().with_y(floor),
        radius: bounds.size().with_y(0.0).length() + 1.5 * bounds.size().y,
        lit_color: settings.ground.color,
        shadow_color: settings.ground.color * shadow_color(settings, Role::Cloth),
        ..Ground::default()
    }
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
        face_shadow: shadow_color(settings, Role::Face),
        to_fringe: to_fringe * settings.fringe.shadow / REFERENCE_EXTENT,
        reach: (2.0 * width).max(LONGEST_FRINGE_SHADOW * height) as i32,
        ..Detailing::default()
    }
}
