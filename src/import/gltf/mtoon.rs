//! `VRMC_materials_mtoon`, and the order in which VRM draws materials.

use super::value::Lenient;
use crate::model::{Alpha, MToon, MToonOutline, Material, Texture};
use glam::{Vec2, Vec3};
use serde_json::Value;

/// Unity's render queue for a kind of alpha, which is VRM's order.
pub(super) fn usual_queue(alpha_mode: &str, writes_depth: bool) -> f32 {
    match alpha_mode {
        "BLEND" if writes_depth => 2501.0,
        "BLEND" => 3000.0,
        "MASK" => 2450.0,
        _ => 2000.0,
    }
}

/// Gives a material its place in the order. Every material of a file with VRM's looks needs one.
pub(super) fn set_order(material: &mut Material, json: &Value) {
    // An unlit material of version 0.x has an order but no MToon.
    let settings = json["extensions"].get("VRMC_materials_mtoon").unwrap_or(&json["extensions"]["VRM"]);
    let writes = settings["transparentWithZWrite"] == true;
    if let Alpha::Blend { writes_depth, solid_from } = &mut material.alpha {
        // An avatar's author has set the order, so no part of a material may jump it.
        (*writes_depth, *solid_from) = if settings.is_object() { (writes, f32::MAX) } else { (false, *solid_from) };
    }
    let offset = settings["renderQueueOffsetNumber"].number_or(0.0).clamp(-5000.0, 5000.0);
    // Counted from that of plain blending, which is where other models' glass is.
    material.render_queue =
        (usual_queue(json["alphaMode"].text(), writes) - usual_queue("BLEND", false) + offset) as i32;
}

/// The look, and the texture that scales the outline's width.
pub(super) fn read(json: &Value, mut texture: impl FnMut(&Value) -> Option<Texture>) -> (MToon, Option<Texture>) {
    let color = |name: &str, default| json[name].numbers().map_or(default, Vec3::from);
    let share = |name: &str, default| json[name].number_or(default).clamp(0.0, 1.0);
    let width = json["outlineWidthFactor"].number_or(0.0);
    let matcap_texture = texture(&json["matcapTexture"]);
    let mtoon = MToon {
        mmd: None,
        shade_color: color("shadeColorFactor", Vec3::ZERO),
        shade_texture: texture(&json["shadeMultiplyTexture"]),
        shift: json["shadingShiftFactor"].number_or(0.0),
        shift_texture: texture(&json["shadingShiftTexture"]),
        shift_texture_scale: json["shadingShiftTexture"]["scale"].number_or(1.0),
        toony: share("shadingToonyFactor", 0.9),
        matcap_color: color("matcapFactor", Vec3::ONE),
        matcap_texture,
        rim_color: color("parametricRimColorFactor", Vec3::ZERO),
        rim_texture: texture(&json["rimMultiplyTexture"]),
        rim_lighting_mix: share("rimLightingMixFactor", 1.0),
        rim_power: json["parametricRimFresnelPowerFactor"].number_or(5.0).max(0.0),
        rim_lift: json["parametricRimLiftFactor"].number_or(0.0),
        outline: match json["outlineWidthMode"].text() {
            "worldCoordinates" if width > 0.0 => MToonOutline::World(width),
            "screenCoordinates" if width > 0.0 => MToonOutline::Screen(width),
            _ => MToonOutline::None,
        },
        outline_color: color("outlineColorFactor", Vec3::ZERO),
        outline_lighting_mix: share("outlineLightingMixFactor", 1.0),
        uv_scroll: Vec2::from(
            ["X", "Y"].map(|axis| json[format!("uvAnimationScroll{axis}SpeedFactor")].number_or(0.0)),
        ),
        uv_rotation: json["uvAnimationRotationSpeedFactor"].number_or(0.0),
        uv_motion_mask: texture(&json["uvAnimationMaskTexture"]),
    };
    // A width texture that is left over from a line that was switched off says nothing of another style's.
    let widths = if mtoon.outline == MToonOutline::None { None } else { texture(&json["outlineWidthMultiplyTexture"]) };
    (mtoon, widths)
}
