//! The head: its shape, its markings, and the eyes and mouth that lie on it.

use super::{
    field::{blend, ellipsoid, gradient, leaf, mirrored},
    mesher::Mesh,
    paint::{Brush, CREAM, Canvas, DARK_FUR, FUR, INK, PINK, WHITE, rgb},
};
use glam::{Vec2, Vec3, vec2, vec3};
use std::f32::consts::PI;

pub const MORPHS: [&str; 3] = ["blink", "smile", "aa"];

const EYE: Vec2 = vec2(0.195, 1.135);
const EYE_RADII: Vec2 = vec2(0.092, 0.108);

pub fn head(p: Vec3) -> f32 {
    let side = mirrored(p);
    let skull = ellipsoid(p, vec3(0.0, 1.18, 0.0), vec3(0.455, 0.37, 0.39));
    let cheeks = ellipsoid(p, vec3(0.0, 1.04, 0.03), vec3(0.47, 0.23, 0.35));
    let ear = leaf(side, (vec3(0.255, 1.42, 0.0), 0.155), (vec3(0.41, 1.69, 0.0), 0.036), 1.45);
    blend(blend(skull, cheeks, 0.12), ear, 0.05)
}

/// Turns the normals of the face toward the front, so that no shadow's edge crosses the mouth.
pub fn flatten(normal: Vec3) -> Vec3 {
    (normal + Vec3::Z * 1.5 * normal.z.max(0.0).powi(2)).normalize()
}

pub const MARKINGS: Canvas =
    Canvas { min: vec2(0.0, 0.74), max: vec2(0.52, 1.78), width: 288, project: |p| p, paint: markings };

fn markings(brush: &mut Brush) {
    let Vec2 { x, y } = brush.at;
    if brush.behind {
        brush.fill(0.84 + 1.2 * x * x - y, FUR);
        for height in [1.08, 1.2, 1.32] {
            brush.fill(brush.stroke((vec2(0.0, height), 0.028), (vec2(0.2, height + 0.02), 0.004)), DARK_FUR);
        }
        return brush.fill(1.6 - y + 0.5 * (0.38 - x), DARK_FUR);
    }
    // A hood of fur, parted over the brow like curtains.
    let hem = 1.3 - 0.9 * x * x + 0.15 * (-x / 0.05).exp();
    brush.fill((hem - y) * 0.6, FUR);
    if y > 1.38 {
        brush.fill(1.6 - y + 0.5 * (0.38 - x), DARK_FUR);
        let inner_ear = brush.stroke((vec2(0.315, 1.49), 0.07), (vec2(0.39, 1.645), 0.014));
        return brush.fill(inner_ear.max(-brush.oval(vec2(0.0, 1.18), vec2(0.47, 0.395))), PINK);
    }
    if y > 1.1 {
        return brush.fill(brush.oval(vec2(0.17, 1.335), vec2(0.034, 0.019)), CREAM);
    }
    brush.wash(0.85 * (-brush.oval(vec2(0.305, 0.99), vec2(0.088, 0.052)) / 0.03).min(1.0), PINK);
    for (from, to) in [(vec2(0.375, 1.035), vec2(0.455, 1.06)), (vec2(0.385, 0.99), vec2(0.46, 0.985))] {
        brush.fill(brush.stroke((from, 0.003), (to, 0.006)), DARK_FUR);
    }
    let lip = (brush.at.distance(vec2(0.034, 1.03)) - 0.036).abs() - 0.0055;
    brush.fill(lip.max(y - 1.022), INK);
    brush.fill(brush.stroke((vec2(0.0, 1.02), 0.005), (vec2(0.0, 1.05), 0.005)), INK);
    brush.fill(
        brush
            .stroke((vec2(0.0, 1.051), 0.012), (vec2(0.018, 1.062), 0.009))
            .min(brush.oval(vec2(0.0, 1.061), vec2(0.022, 0.012))),
        rgb(0xf2778c),
    );
}

/// The eye on the near side, and the inside of the mouth on the far side, each in a unit circle.
pub const FEATURES: Canvas =
    Canvas { min: Vec2::splat(-1.1), max: Vec2::splat(1.1), width: 192, project: |p| p, paint: features };

fn features(brush: &mut Brush) {
    let y = brush.at.y;
    if brush.behind {
        brush.wash(1.0, rgb(0x9c2f4d));
        brush.fill(brush.oval(vec2(0.0, -0.75), vec2(0.8, 0.95)), rgb(0xff8c9c));
        return brush.fill((0.84 - brush.at.length()).max(y - 0.5), INK);
    }
    brush.wash(1.0, rgb(0x5a2c3c));
    brush.wash(0.55 - 1.1 * y, rgb(0xf09a28));
    brush.wash(0.9 * (-brush.oval(vec2(0.0, -0.72), vec2(0.68, 0.42)) / 0.2).min(1.0), rgb(0xffe680));
    brush.fill(brush.oval(vec2(0.0, 0.12), vec2(0.56, 0.6)), INK);
    brush.wash(1.6 * (y - 0.25), INK);
    brush.fill(0.9 - brush.at.length(), INK);
    brush.fill(brush.oval(vec2(-0.3, 0.38), vec2(0.32, 0.27)), WHITE);
    brush.fill(brush.oval(vec2(0.4, -0.3), vec2(0.15, 0.125)), WHITE);
}

/// The line that a closed eye makes, from -1 to 1 across it, in a blink and in a smile.
fn closed_lids(across: f32) -> [Vec2; 2] {
    let arch = 1.0 - across * across;
    [vec2(across, -0.05 - 0.3 * arch), vec2(across, -0.3 + 0.55 * arch)].map(|lid| lid * EYE_RADII)
}

/// A point of a unit disc, for a patch's coordinates: around, and outward.
fn disc(at: Vec2) -> Vec2 {
    Vec2::from_angle(-2.0 * PI * at.x) * at.y
}

pub fn eyes() -> Mesh {
    let mut mesh = Mesh::default();
    for side in [1.0, -1.0] {
        // Both eyes get the same picture, unmirrored, so that their highlights agree.
        patch(&mut mesh, [32, 4], 0.006, |at| {
            let (point, center) = (disc(at), EYE * vec2(side, 1.0));
            let (open, [blink, smile]) = (center + point * EYE_RADII, closed_lids(0.9 * point.x));
            (FEATURES.uv(point, false), open, [center + blink, center + smile, open])
        });
    }
    mesh
}

pub fn lashes() -> Mesh {
    let mut mesh = Mesh::default();
    for side in [1.0, -1.0] {
        // From the inner corner over the eye, with a flick at the outer one.
        patch(&mut mesh, [20, 1], 0.011, |at| {
            let t = if side > 0.0 { at.x } else { 1.0 - at.x };
            let outward = Vec2::from_angle(PI * (0.92 - 0.84 * t));
            let width = 0.004 + 0.022 * (PI * t.powf(1.6)).sin().max(0.0).sqrt();
            let flick = vec2(0.03, 0.012) * t.powi(10);
            let open = outward * (EYE_RADII - 0.008 + width * at.y) + flick;
            let thickness = (0.006 + 0.02 * (PI * t).sin().max(0.0).sqrt()) * (at.y - 0.5);
            let [blink, smile] = closed_lids(2.1 * t - 1.05).map(|lid| lid + Vec2::Y * thickness);
            let place = |point: Vec2| (EYE + point) * vec2(side, 1.0);
            (Vec2::ZERO, place(open), [blink, smile, open].map(place))
        });
    }
    Mesh { uvs: Vec::new(), ..mesh }
}

pub fn mouth() -> Mesh {
    let mut mesh = Mesh::default();
    patch(&mut mesh, [32, 3], 0.003, |at| {
        let point = disc(at);
        // Its top follows the painted lips, and the jaw drops from there.
        let opened = |half_width: f32, depth: f32| {
            let x = half_width * point.x;
            let lip = 1.03 - (0.04_f32.powi(2) - (x.abs() - 0.034).powi(2)).max(0.0).sqrt();
            let chord = (1.0 - point.x * point.x).max(1e-6).sqrt();
            let down = (chord - point.y) / (2.0 * chord);
            vec2(x, lip + (0.991 - depth * chord - lip) * down.clamp(0.0, 1.0))
        };
        (FEATURES.uv(point, true), opened(0.03, 0.03), [opened(0.03, 0.03), opened(0.048, 0.072), opened(0.042, 0.08)])
    });
    mesh
}

/// Adds a grid of quads that floats `lift` above the face. `shape` takes coordinates from 0 to 1 to a
/// texture coordinate, a place seen from the front, and that place under each morph.
fn patch(mesh: &mut Mesh, [columns, rows]: [u32; 2], lift: f32, shape: impl Fn(Vec2) -> (Vec2, Vec2, [Vec2; 3])) {
    let on_face = |at: Vec2| (0..12).fold(at.extend(0.45), |p, _| p - Vec3::Z * (head(p) - lift));
    mesh.morphs.resize(MORPHS.len(), Vec::new());
    for row in 0..=rows {
        for column in 0..=columns {
            let (uv, rest, morphed) = shape(vec2(column as f32 / columns as f32, row as f32 / rows as f32));
            let (position, vertex) = (on_face(rest), mesh.positions.len() as u32);
            mesh.positions.push(position);
            mesh.normals.push(gradient(head, position).normalize());
            mesh.uvs.push(uv);
            for (deltas, place) in mesh.morphs.iter_mut().zip(morphed) {
                deltas.push(on_face(place) - position);
            }
            if row > 0 && column > 0 {
                let below = vertex - columns - 1;
                let has_area = |[a, b, _]: &[u32; 3]| mesh.positions[*a as usize] != mesh.positions[*b as usize];
                let halves = [[below - 1, below, vertex], [vertex, vertex - 1, below - 1]];
                mesh.triangles.extend(halves.into_iter().filter(has_area));
            }
        }
    }
}
