//! A crowd that walks about, as a function of time alone.
//!
//! Each walker meanders along a straight line of its own, in arcs to the left and to the right. Where it walks out
//! of the area, another comes in at the opposite edge. So the area is a torus, and stays evenly filled for ever.
//! Those who have a clip to stand still with pause now and then.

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
    pauses: Pauses,
}

/// In each round a walker slows to a halt, stands, and walks on.
#[derive(Clone, Copy, Debug, Default)]
struct Pauses {
    /// Rounds a second, and the share of one that is done at time 0. With a rate of 0 it never pauses.
    rate: f32,
    phase: f32,
    /// The share of a round from when it slows to when it speeds up.
    length: f32,
    /// The rounds that it has lost by time 0.
    lost: f32,
}

impl Pauses {
    /// The round at `time`, and the share of it that is done.
    #[inline]
    fn round(&self, time: f64) -> (f64, f32) {
        let rounds = f64::from(self.phase) + f64::from(self.rate) * time;
        let share = split(rounds - 0.5).1 + 0.5;
        (whole(rounds - 0.5), share)
    }

    /// For how long it has walked by `time`, and its [`Step::stage`].
    #[inline]
    fn walked(&self, time: f64) -> (f64, u32) {
        if self.rate == 0.0 {
            return (time, 0);
        }
        let ((round, share), fade) = (self.round(time), Pause::FADE * self.rate);
        let lost = round * f64::from(self.length) + f64::from(self.lost_within(share) - self.lost);
        let stage = u32::from(share >= self.length) + u32::from(share >= self.length + fade);
        (time - lost / f64::from(self.rate), (round as i64 as u32) << 2 | stage)
    }

    /// The share of a round that it has lost by `share` of it. Its speed changes evenly.
    #[inline]
    fn lost_within(&self, share: f32) -> f32 {
        let fade = Pause::FADE * self.rate;
        let ramp = |since: f32| {
            let eased = since.max(0.0).min(fade);
            0.5 * eased * eased / fade + (since - fade).max(0.0)
        };
        ramp(share) - ramp(share - self.length)
    }
}

/// A time for which a walker stands still.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pause {
    /// When it began to slow down.
    pub start: f64,
    /// When it began to speed up again, if it has.
    pub end: Option<f64>,
}

impl Pause {
    /// The seconds that it takes to slow down, and to speed up.
    pub const FADE: f32 = 0.5;
}

/// Where the walker on a path is at some time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    place: Vec2,
    heading: Vec2,
    /// Changes when the walker leaves and another arrives.
    pub walker: u32,
    /// Changes when its [`Wander::pause`] does.
    pub stage: u32,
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
        Self::paced(scene, spacing, |_| 1.0)
    }

    /// The same, where each model plays its clip at this many times its own speed.
    pub(crate) fn paced(scene: &Scene, spacing: f32, pace: impl Fn(usize) -> f32) -> Self {
        let mut by_clip = HashMap::new();
        let speed = |&Instance { model, clip, scale, .. }: &Instance| {
            scale * *by_clip.entry((model, clip)).or_insert_with(|| gait::speed(&scene.models[model], clip))
        };
        let speeds: Vec<f32> = scene.instances.iter().map(speed).collect();
        let stands: Bounds = scene.instances.iter().map(|instance| instance.translation).collect();
        // Even a crowd with no room has a second's walk.
        let least = speeds.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
        let (center, size) = (stands.center().xz(), (stands.size().xz() + spacing).max(Vec2::splat(least)));
        let mut idles = HashMap::new();
        let path = |((instance, speed), index): ((&Instance, f32), u64)| {
            let [angle, haste, rate, phase, veer] = std::array::from_fn(|draw| random(5 * index + draw as u64));
            let (angle, speed) = (TAU * angle, speed * (0.9 + 0.15 * haste) * pace(instance.model));
            let (rate, veer) = (1.0 / (7.0 + 7.0 * rate), 0.2 + 0.5 * veer);
            let forward = Vec2::from_angle(angle).yx();
            let sway = -forward.perp() * speed * veer / (2.0 * rate) / size;
            let start = (instance.translation.xz() - center) / size - sway * meander(phase.into()).0;
            let heading = Vec2::from_angle(angle / 2.0);
            let mut pauses = Pauses::default();
            if *idles
                .entry((instance.model, instance.clip))
                .or_insert_with(|| gait::idle_clip(&scene.models[instance.model], instance.clip).is_some())
            {
                let [round, phase, length] = std::array::from_fn(|draw| random(!(3 * index + draw as u64 + 1)));
                let rate = 1.0 / (14.0 + 16.0 * round);
                pauses = Pauses { rate, phase, length: (1.5 + 3.0 * length) * rate, lost: 0.0 };
                pauses.lost = pauses.lost_within(phase);
            }
            Path { start, velocity: forward * speed / size, sway, rate, phase, veer, heading, pauses }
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
        let (time, stage) = path.pauses.walked(time);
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
            stage,
        }
    }

    /// The pause that a walker is in, or is just coming out of.
    pub fn pause(&self, index: usize, time: f64) -> Option<Pause> {
        let pauses = &self.paths[index].pauses;
        let (stage, round) = (pauses.walked(time).1 % 4, pauses.round(time).0);
        let at = |share: f32| (round + f64::from(share) - f64::from(pauses.phase)) / f64::from(pauses.rate);
        (pauses.rate > 0.0 && stage < 2).then(|| Pause { start: at(0.0), end: (stage == 1).then(|| at(pauses.length)) })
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
    ((number + SHIFT).to_bits() as u32, (number - whole(number)) as f32)
}

#[inline]
fn whole(number: f64) -> f64 {
    number + SHIFT - SHIFT
}

/// A sum this large has no bits left for a fraction.
const SHIFT: f64 = (3_u64 << 51) as f64;

/// From 0 to 1, by SplitMix64 (Steele, Lea and Flood 2014). It must never change, or benchmarks would.
pub(crate) fn random(index: u64) -> f32 {
    let mix = |bits: u64, shift: u32, factor: u64| (bits ^ (bits >> shift)).wrapping_mul(factor);
    let state = (index + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(mix(state, 30, 0xBF58_476D_1CE4_E5B9), 27, 0x94D0_49BB_1331_11EB) >> 40) as f32 / (1 << 24) as f32
}
