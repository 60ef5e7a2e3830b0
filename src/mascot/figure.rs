//! The body and its clothes, and the list of all pieces.

use super::{
    face,
    field::{Field, blend, ellipsoid, leaf, limb, mirrored, ring, trim},
    hair,
    mesher::{self, Mesh},
    paint::{Brush, Canvas, DARK_FUR, FUR, INK, NAVY, PINK, RED, WHITE, YELLOW, rgb},
    skeleton::{Binding, TAIL},
};
use crate::model::Bounds;
use glam::{Mat3, Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;

/// A mesh with a material of its own.
pub struct Piece {
    pub name: &'static str,
    pub mesh: Mesh,
    pub look: Look,
    pub binding: Binding,
}

#[derive(Clone, Copy)]
pub enum Look {
    /// An sRGB-encoded colour.
    Plain(Vec3),
    Painted(&'static Canvas),
    /// A picture whose alpha cuts the shape out, seen from both sides.
    Masked(fn() -> image::RgbaImage),
}

enum Shape {
    /// A field, the corners of a box around it, and the length of its triangles' edges.
    Solid(Field, [f32; 3], [f32; 3], f32),
    Patch(fn() -> Mesh),
}

pub fn pieces() -> Vec<Piece> {
    use {Look::*, Shape::*};
    let torso = &["hips", "spine", "chest", "Shoulder", "UpperArm"];
    let plan: [(_, _, _, &[&str]); _] = [
        (
            "face",
            Solid(face::head, [-0.52, 0.77, -0.42], [0.52, 1.76, 0.44], 0.029),
            Painted(&face::MARKINGS),
            &["head", "Ear"],
        ),
        ("eyes", Patch(face::eyes), Painted(&face::FEATURES), &["head"]),
        ("lashes", Patch(face::lashes), Plain(INK), &["head"]),
        ("mouth", Patch(face::mouth), Painted(&face::FEATURES), &["head"]),
        ("cap", Solid(cap, [-0.24, 1.42, -0.25], [0.33, 1.76, 0.31], 0.022), Painted(&CAP), &["cap"]),
        ("pompom", Solid(pompom, [0.0, 1.64, -0.06], [0.17, 1.81, 0.11], 0.016), Plain(RED), &["cap"]),
        ("shirt", Solid(shirt, [-0.38, 0.4, -0.24], [0.38, 0.88, 0.26], 0.026), Painted(&STRIPES), torso),
        (
            "scarf",
            Solid(scarf, [-0.26, 0.54, -0.28], [0.26, 0.87, 0.33], 0.021),
            Plain(RED),
            &["chest", "neck", "scarf"],
        ),
        ("paws", Solid(paws, [-0.65, 0.6, -0.11], [0.65, 0.8, 0.11], 0.021), Painted(&PADS), &["Arm", "Hand"]),
        (
            "shorts",
            Solid(shorts, [-0.26, 0.23, -0.21], [0.26, 0.56, 0.22], 0.029),
            Plain(NAVY),
            &["hips", "spine", "UpperLeg"],
        ),
        ("legs", Solid(legs, [-0.2, 0.08, -0.09], [0.2, 0.4, 0.09], 0.029), Plain(FUR), &["Leg"]),
        ("boots", Solid(boots, [-0.24, -0.02, -0.12], [0.24, 0.21, 0.2], 0.021), Plain(YELLOW), &["LowerLeg", "Foot"]),
        ("tail", Solid(tail, [-0.08, 0.25, -0.54], [0.78, 1.02, -0.06], 0.021), Painted(&BRISTLES), &["tail"]),
    ];
    let build = |(name, shape, look, bones)| {
        let mut mesh = match shape {
            Patch(mesh) => mesh(),
            Solid(field, min, max, cell) => {
                let mesh = mesher::surface(field, Bounds { min: min.into(), max: max.into() }, cell);
                if let Painted(canvas) = look { Canvas::wrap(canvas, &mesh) } else { mesh }
            }
        };
        if <[_]>::contains(bones, &"head") {
            mesh.normals.iter_mut().for_each(|normal| *normal = face::flatten(*normal));
        }
        Piece { name, mesh, look, binding: Binding::to(bones) }
    };
    plan.into_par_iter().map(build).collect()
}

pub fn wig() -> Piece {
    Piece { name: "hair", mesh: hair::cards(), look: Look::Masked(hair::strands), binding: Binding::to(&["head"]) }
}

/// The cap sits at a tilt.
fn cap_space(p: Vec3) -> Vec3 {
    const TILT: Mat3 = Mat3::from_cols(vec3(0.98, 0.2, 0.0), vec3(-0.2, 0.98, 0.0), Vec3::Z);
    TILT * (p - vec3(0.04, 1.53, 0.025))
}

fn cap(p: Vec3) -> f32 {
    let p = cap_space(p);
    let band = trim(p.with_y(0.0).length() - 0.175, (p.y - 0.02).abs() - 0.07, 0.03);
    blend(band, ellipsoid(p, vec3(0.0, 0.105, 0.0), vec3(0.235, 0.062, 0.235)), 0.03)
}

fn pompom(p: Vec3) -> f32 {
    cap_space(p).distance(vec3(0.0, 0.2, 0.0)) - 0.052
}

const CAP: Canvas = Canvas {
    min: vec2(0.0, -0.08),
    max: vec2(0.25, 0.2),
    width: 96,
    project: cap_space,
    paint: |brush| {
        brush.wash(1.0, WHITE);
        brush.fill(brush.at.y - 0.062, NAVY);
        if !brush.behind {
            brush.fill(brush.oval(vec2(0.0, 0.026), Vec2::splat(0.021)), YELLOW);
        }
    },
};

fn shirt(p: Vec3) -> f32 {
    let torso = limb(p * vec3(1.0, 1.0, 1.08), (vec3(0.0, 0.5, 0.01), 0.235), (vec3(0.0, 0.69, 0.0), 0.17));
    let sleeve = limb(mirrored(p), (vec3(0.14, 0.7, 0.0), 0.08), (vec3(0.36, 0.7, 0.0), 0.086));
    trim(blend(trim(torso, (p.y - 0.625).abs() - 0.19, 0.05), sleeve, 0.06), p.x.abs() - 0.35, 0.05)
}

const STRIPES: Canvas = Canvas {
    min: vec2(0.0, 0.4),
    max: vec2(0.38, 0.88),
    width: 192,
    project: |p| p,
    paint: |brush| {
        brush.wash(1.0, WHITE);
        for height in [0.478, 0.538, 0.598] {
            brush.fill((brush.at.y - height).abs() - 0.013, NAVY);
        }
        brush.fill((brush.at.x - 0.305).abs() - 0.013, NAVY);
    },
};

fn scarf(p: Vec3) -> f32 {
    // The band dips toward the knot.
    let band = ring(vec3(p.x, p.y - 0.785 + 0.14 * p.z, p.z), 0.16, 0.05);
    let knot = ellipsoid(p, vec3(0.0, 0.735, 0.22), vec3(0.045, 0.042, 0.04));
    let end = leaf(mirrored(p), (vec3(0.02, 0.72, 0.215), 0.024), (vec3(0.085, 0.635, 0.24), 0.046), 1.7);
    let flap = leaf(p, (vec3(0.0, 0.75, -0.16), 0.11), (vec3(0.0, 0.6, -0.225), 0.035), 2.2);
    blend(blend(band, flap, 0.02), blend(knot, end, 0.012), 0.015)
}

fn paws(p: Vec3) -> f32 {
    let p = mirrored(p);
    let arm = limb(p, (vec3(0.3, 0.7, 0.0), 0.056), (vec3(0.5, 0.7, 0.0), 0.06));
    blend(arm, ellipsoid(p, vec3(0.54, 0.7, 0.0), vec3(0.088, 0.07, 0.082)), 0.04)
}

/// Seen from below, where the palms face.
const PADS: Canvas = Canvas {
    min: vec2(0.0, 0.42),
    max: vec2(0.1, 0.66),
    width: 48,
    project: |p| vec3(p.z, p.x.abs(), 0.7 - p.y),
    paint: |brush| {
        if !brush.behind {
            brush.fill(brush.oval(vec2(0.0, 0.53), vec2(0.036, 0.029)), PINK);
            brush.fill(brush.oval(vec2(0.0, 0.592), Vec2::splat(0.016)), PINK);
            brush.fill(brush.oval(vec2(0.042, 0.574), Vec2::splat(0.015)), PINK);
        }
    },
};

fn shorts(p: Vec3) -> f32 {
    let seat = ellipsoid(p, vec3(0.0, 0.43, 0.005), vec3(0.21, 0.125, 0.185));
    let leg = limb(mirrored(p), (vec3(0.1, 0.41, 0.0), 0.105), (vec3(0.122, 0.28, 0.0), 0.106));
    trim(blend(seat, leg, 0.05), 0.262 - p.y, 0.05)
}

fn legs(p: Vec3) -> f32 {
    limb(mirrored(p), (vec3(0.115, 0.31, 0.0), 0.068), (vec3(0.115, 0.16, 0.0), 0.062))
}

fn boots(p: Vec3) -> f32 {
    let p = mirrored(p) - vec3(0.118, 0.0, 0.0);
    let shaft = trim(p.with_y(0.0).length() - 0.078 - 0.06 * p.y, p.y - 0.18, 0.04);
    let toe = ellipsoid(p, vec3(0.004, 0.04, 0.06), vec3(0.09, 0.075, 0.12));
    trim(blend(shaft, toe, 0.05), -p.y, 0.04)
}

/// Across the brush in x, and along it from the ferrule in y.
fn brush_space(p: Vec3) -> Vec3 {
    let axis = (TAIL[5] - TAIL[4]).normalize();
    let across = axis.cross(Vec3::Z).normalize();
    Mat3::from_cols(across, axis, across.cross(axis)).transpose() * (p - TAIL[4])
}

fn tail(p: Vec3) -> f32 {
    // A quadratic spline rounds each corner of the bones.
    let link = |ends: &[Vec3]| {
        let at =
            |t: f32| ends[0].midpoint(ends[1]).lerp(ends[1], t).lerp(ends[1].lerp(ends[1].midpoint(ends[2]), t), t);
        [0.0, 0.25, 0.5, 0.75]
            .map(|t| p.distance(at(t).lerp(at(t + 0.25), super::field::along(p, at(t), at(t + 0.25)))))
    };
    let curve = TAIL.windows(3).flat_map(link).fold(f32::MAX, f32::min);
    let root = limb(p, (TAIL[0], 0.048), (TAIL[0].midpoint(TAIL[1]), 0.048));
    let p = brush_space(p);
    let ferrule = trim(p.with_y(0.0).length() - 0.064, p.y.abs() - 0.04, 0.025);
    // The tip curls a little.
    let curled = p - Vec3::X * 1.6 * (p.y - 0.18).max(0.0).powi(2);
    let bristles = limb(curled, (vec3(0.0, 0.14, 0.0), 0.1), (vec3(0.0, 0.37, 0.0), 0.017));
    blend((curve - 0.048).min(root).min(ferrule), bristles, 0.02)
}

const BRISTLES: Canvas =
    Canvas { min: vec2(-0.7, -0.45), max: vec2(0.2, 0.45), width: 224, project: brush_space, paint: bristles };

fn bristles(brush: &mut Brush) {
    let Vec2 { x, y } = brush.at;
    brush.fill(y - 0.045, YELLOW);
    brush.fill((y + 0.043).min(x + 0.16), FUR);
    brush.fill(((x + 0.2).rem_euclid(0.13) - 0.065).abs().max(x + 0.2) - 0.022, DARK_FUR);
    brush.fill((0.19 + 0.022 * (75.0 * x).sin() - y) * 0.7, rgb(0x2c2a66));
}
