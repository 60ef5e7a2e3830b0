//! A crowd that walks about, as a function of time alone.
//!
//! Each walker meanders along a straight line of its own, in arcs to the left and to the right. Where it walks out
//! of the area, another comes in at the opposite edge. So the area is a torus, and stays evenly filled for ever.

use super::{Instance, Scene, gait};
use crate::model::Bounds;
use glam::{DVec2, Quat, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles};
use std::{collections::HashMap, f32::consts::TAU};

/// The paths of a scene's instances.
#[derive(Clone, Debug)]
pub struct Wander {
    center: Vec2,
    size: Vec2,
    paths: Vec<Path>,
}

/// Places are in X and Z, as shares of the area from its centre.
#[derive(Clone, Copy, Debug)]
struct Path {
    start: Vec2,
    velocity: Vec2,
    /// Across the line, in the measure of [`meander`].
    sway: Vec2,
    /// Meanders a second, and the share of one that is done at time 0.
    rate: f32,
    phase: f32,
    /// The tangent of the widest angle between path and line.
    veer: f32,
    /// The cosine and sine of half the line's angle about +Y.
    heading: Vec2,
}

/// Where the walker on a path is at some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    place: Vec2,
    heading: Vec2,
    /// Changes when the walker leaves and another arrives.
    pub walker: u32,
}

impl Step {
    /// Where it stands.
    pub fn translation(&self) -> Vec3 {
        Vec3::new(self.place.x, 0.0, self.place.y)
    }

    /// Turns +Z to where it is going.
    pub fn rotation(&self) -> Quat {
        Quat::from_xyzw(0.0, self.heading.y, 0.0, self.heading.x)
    }
}

impl Wander {
    /// Paths that start where the instances stand, `spacing` apart on the ground, and stay within their cells' area.
    ///
    /// # Panics
    /// If an instance names a model or a clip that is not there, or a model fails [`Model::check`](crate::Model::check).
    pub fn new(scene: &Scene, spacing: f32) -> Self {
        let mut by_clip = HashMap::new();
        let speed = |&Instance { model, clip, scale, .. }: &Instance| {
            scale * *by_clip.entry((model, clip)).or_insert_with(|| gait::speed(&scene.models[model], clip))
        };
        let speeds: Vec<f32> = scene.instances.iter().map(speed).collect();
        let stands: Bounds = scene.instances.iter().map(|instance| instance.translation).collect();
        // Even a crowd with no room has a second's walk.
        let least = speeds.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let (center, size) = (stands.center().xz(), (stands.size().xz() + spacing).max(Vec2::splat(least)));
        let path = |((instance, speed), index): ((&Instance, f32), u64)| {
            let [angle, haste, rate, phase, veer] = std::array::from_fn(|draw| random(5 * index + draw as u64));
            let (angle, speed) = (TAU * angle, speed * (0.9 + 0.15 * haste));
            let (rate, veer) = (1.0 / (7.0 + 7.0 * rate), 0.2 + 0.5 * veer);
            let forward = Vec2::from_angle(angle).yx();
            let sway = -forward.perp() * speed * veer / (2.0 * rate) / size;
            let start = (instance.translation.xz() - center) / size - sway * meander(phase.into()).0;
            let heading = Vec2::from_angle(angle / 2.0);
            Path { start, velocity: forward * speed / size, sway, rate, phase, veer, heading }
        };
        Self { center, size, paths: scene.instances.iter().zip(speeds).zip(0..).map(path).collect() }
    }

    /// How many paths there are.
    pub fn count(&self) -> usize {
        self.paths.len()
    }

    /// The ground that they walk on.
    pub fn area(&self) -> Bounds {
        let corner = |side: f32| (self.center + self.size * side).extend(0.0).xzy();
        Bounds { min: corner(-0.5), max: corner(0.5) }
    }

    /// Where the walker is who stands for one instance.
    #[inline(always)]
    pub fn step(&self, index: usize, time: f64) -> Step {
        let path = &self.paths[index];
        let (aside, slope) = meander(f64::from(path.phase) + f64::from(path.rate) * time);
        let DVec2 { x, y } = (path.start + path.sway * aside).as_dvec2() + path.velocity.as_dvec2() * time;
        let ((laps_x, x), (laps_z, z)) = (split(x), split(y));
        // Half of an angle, from its tangent.
        let tangent = path.veer * slope;
        let turn = Vec2::new(1.0 + (1.0 + tangent * tangent).sqrt(), tangent).normalize();
        Step {
            place: self.center + self.size * Vec2::new(x, z),
            heading: path.heading.rotate(turn),
            walker: laps_x.wrapping_add(laps_z << 16),
        }
    }
}

/// A wave of parabolas, which costs far less than a sine; and its slope, which is 1 at most, for half a cycle.
#[inline]
fn meander(cycles: f64) -> (f32, f32) {
    let x = 2.0 * split(cycles).1;
    (x * (1.0 - x.abs()), 1.0 - 2.0 * x.abs())
}

/// The low bits of the nearest whole number, and what is left. `round` would be a call on plain x86-64.
#[inline]
fn split(number: f64) -> (u32, f32) {
    /// A sum this large has no bits left for a fraction.
    const SHIFT: f64 = (3_u64 << 51) as f64;
    let sum = number + SHIFT;
    (sum.to_bits() as u32, (number - (sum - SHIFT)) as f32)
}

/// From 0 to 1, by SplitMix64 (Steele, Lea and Flood 2014). It must never change, or benchmarks would.
fn random(index: u64) -> f32 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    let state = (index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(mix(state, 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB) >> 40) as f32 / (1 << 24) as f32
}
