//! The camera, and the ways that users move it.

use crate::model::Bounds;
use glam::{Quat, Vec2, Vec3};

/// A perspective camera with +Y up.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Camera {
    /// Where it is.
    pub eye: Vec3,
    /// What it looks at, and orbits.
    pub target: Vec3,
    /// Its vertical angle of view, in degrees.
    pub fov: f32,
}

/// Orbiting stops short of the poles, where "up" has no meaning.
const MAX_PITCH: f32 = 1.55;
/// How much more than the scene a framing shows.
const MARGIN: f32 = 1.08;

impl Camera {
    /// A long lens, which keeps faces in shape.
    pub const DEFAULT_FOV: f32 = 30.0;

    /// Sees all of `bounds` from +Z, in a picture `aspect` times as wide as it is high. A flat,
    /// wide scene such as a crowd is seen from higher up.
    pub fn framing(bounds: Bounds, aspect: f32, fov: f32) -> Self {
        Self::framing_from(Vec3::Z, bounds, aspect, fov)
    }

    /// The same from the level unit direction `front`, such as [`Scene::front`](super::Scene::front).
    pub fn framing_from(front: Vec3, bounds: Bounds, aspect: f32, fov: f32) -> Self {
        let depth = bounds.size().dot(front.abs());
        let flatness = depth / (depth + 3.0 * bounds.size().y).max(f32::MIN_POSITIVE);
        let pitch = 0.05 + 0.5 * flatness;
        let target = bounds.center();
        Self { eye: target + (front * pitch.cos()).with_y(pitch.sin()), target, fov }.fitted(bounds, aspect)
    }

    /// The same view, from just as far away as shows all of `bounds`.
    pub fn fitted(self, bounds: Bounds, aspect: f32) -> Self {
        let [right, up, forward] = self.axes();
        let slope = (self.fov.to_radians() / 2.0).tan() / MARGIN;
        let needed = |corner: Vec3| {
            let offset = corner - self.target;
            (offset.dot(right).abs() / aspect).max(offset.dot(up).abs()) / slope - offset.dot(forward)
        };
        let distance = bounds.corners().into_iter().map(needed).fold(0.1 * bounds.size().length(), f32::max);
        let least = 2e-6 * self.target.length();
        Self { eye: self.target - forward * if distance > 0.0 { distance.max(least) } else { 1.0 + least }, ..self }
    }

    /// The same direction of view, from as near as shows all `points`, and with those in the middle of the picture.
    pub(crate) fn filled_with(self, points: &[Vec3], aspect: f32) -> Self {
        let [right, up, forward] = self.axes();
        let slopes = Vec2::new(aspect, 1.0) * self.view_height() / (2.0 * MARGIN);
        // Each side of the frustum is pushed in until it touches a point.
        let (mut lows, mut highs, mut nearest) = (Vec2::INFINITY, Vec2::INFINITY, f32::INFINITY);
        for offset in points.iter().map(|point| point - self.target) {
            let (across, depth) = (Vec2::new(offset.dot(right), offset.dot(up)), offset.dot(forward));
            (lows, highs) = (lows.min(slopes * depth + across), highs.min(slopes * depth - across));
            nearest = nearest.min(depth);
        }
        let (shift, depth) = ((lows - highs) / 2.0, ((lows + highs) / (2.0 * slopes)).min_element());
        let target = self.target + right * shift.x + up * shift.y;
        let filled = Self { eye: target + forward * depth, target, ..self };
        if depth < nearest.min(0.0) && filled.is_valid() { filled } else { self }
    }

    /// Its right, up and forward directions.
    pub fn axes(&self) -> [Vec3; 3] {
        let forward = (self.target - self.eye).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(Vec3::Y).normalize_or(Vec3::X);
        [right, right.cross(forward), forward]
    }

    /// The same when its top leans to its right by `roll` radians.
    pub fn rolled_axes(&self, roll: f32) -> [Vec3; 3] {
        let ([right, up, forward], (sine, cosine)) = (self.axes(), roll.sin_cos());
        [right * cosine - up * sine, up * cosine + right * sine, forward]
    }

    /// How far the eye is from the target.
    pub fn distance(&self) -> f32 {
        self.eye.distance(self.target)
    }

    /// The height of what it sees at a distance of 1.
    pub fn view_height(&self) -> f32 {
        2.0 * (self.fov.to_radians() / 2.0).tan()
    }

    /// Moves the eye around the target, to its right and upward, by angles in radians.
    pub fn orbit(&mut self, angles: Vec2) {
        let [right, _, forward] = self.axes();
        let pitch = (-forward.y).clamp(-1.0, 1.0).asin();
        let rise = (pitch + angles.y).clamp(-MAX_PITCH, MAX_PITCH) - pitch;
        self.eye = self.target
            + Quat::from_rotation_y(angles.x) * Quat::from_axis_angle(right, -rise) * (self.eye - self.target);
    }

    /// Moves eye and target right and up, by shares of the picture's height.
    pub fn pan(&mut self, shares: Vec2) {
        let [right, up, _] = self.axes();
        let shift = (right * shares.x + up * shares.y) * self.view_height() * self.distance();
        (self.eye, self.target) = (self.eye + shift, self.target + shift);
    }

    /// Multiplies the distance to the target, unless that is more than numbers can hold.
    pub fn zoom(&mut self, factor: f32) {
        let zoomed = Self { eye: self.target + (self.eye - self.target) * factor, ..*self };
        if zoomed.distance() > 1e-5 * self.target.length().max(1e-6) && zoomed.distance() < 1e12 {
            *self = zoomed;
        }
    }

    /// Where `point` is in a picture of `size`, in pixels from the top left; `None` behind the eye.
    pub fn project(&self, point: Vec3, size: Vec2) -> Option<Vec2> {
        let [right, up, forward] = self.axes().map(|axis| axis.dot(point - self.eye));
        (forward > 0.0).then(|| size / 2.0 + Vec2::new(right, -up) * size.y / (forward * self.view_height()))
    }

    /// Whether `point` is in a picture of this `aspect`, and not right at its edge.
    pub(crate) fn sees(&self, point: Vec3, aspect: f32) -> bool {
        let size = Vec2::new(aspect, 1.0);
        self.project(point, size).is_some_and(|at| (at / size - 0.5).abs().cmplt(Vec2::new(0.4, 0.5)).all())
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.distance() > 0.0 && self.distance().is_finite() && self.fov > 0.0 && self.fov < 180.0
    }
}
