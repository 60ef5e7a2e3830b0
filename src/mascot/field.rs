//! Signed distances to simple shapes: negative inside.

use glam::{Vec3, vec3};

/// A shape, as the distance from any point to its surface.
pub type Field = fn(Vec3) -> f32;

/// The point's twin on the character's left, so that one shape stands for a pair.
pub fn mirrored(p: Vec3) -> Vec3 {
    vec3(p.x.abs(), p.y, p.z)
}

/// Where on a segment, from 0 to 1, the nearest point to `p` lies.
pub fn along(p: Vec3, from: Vec3, to: Vec3) -> f32 {
    ((p - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)
}

pub fn ellipsoid(p: Vec3, center: Vec3, radii: Vec3) -> f32 {
    let unit = (p - center) / radii;
    let (length, slope) = (unit.length(), (unit / radii).length());
    if slope > 0.0 { length * (length - 1.0) / slope } else { -radii.min_element() }
}

/// The skin over two balls, each given as centre and radius.
pub fn limb(p: Vec3, (from, from_radius): (Vec3, f32), (to, to_radius): (Vec3, f32)) -> f32 {
    let length = from.distance(to);
    let axis = (to - from) / length;
    let sine = (to_radius - from_radius) / length;
    // The nearest ball lies toward the thick end, by the slope of the side.
    let lean = (p - from).reject_from_normalized(axis).length() * sine / (1.0 - sine * sine).sqrt();
    let t = along(p + axis * lean, from, to);
    p.distance(from.lerp(to, t)) - (from_radius + (to_radius - from_radius) * t)
}

/// A [`limb`] that is `flatness` times thinner in z.
pub fn leaf(p: Vec3, from: (Vec3, f32), to: (Vec3, f32), flatness: f32) -> f32 {
    let stretch = vec3(1.0, 1.0, flatness);
    limb(p * stretch, (from.0 * stretch, from.1), (to.0 * stretch, to.1)) / flatness
}

/// A ring around the y axis.
pub fn ring(p: Vec3, radius: f32, thickness: f32) -> f32 {
    glam::vec2(p.with_y(0.0).length() - radius, p.y).length() - thickness
}

/// Both shapes, with a fillet about `width` wide where they meet.
pub fn blend(a: f32, b: f32, width: f32) -> f32 {
    let overlap = (1.0 - (a - b).abs() / width).max(0.0);
    a.min(b) - overlap * overlap * overlap * width / 6.0
}

/// What lies in both shapes, with the edge rounded over about `width`.
pub fn trim(a: f32, b: f32, width: f32) -> f32 {
    -blend(-a, -b, width)
}

/// The direction in which the distance grows, at about unit length.
pub fn gradient(field: Field, p: Vec3) -> Vec3 {
    const STEP: f32 = 0.002;
    Vec3::from_array(Vec3::AXES.map(|axis| field(p + axis * STEP) - field(p - axis * STEP))) / (2.0 * STEP)
}
