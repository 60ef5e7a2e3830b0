//! The clips, each a function from its phase to a pose.

use super::skeleton::{self, BONES};
use crate::model::{Clip, Target, Track, from_degrees};
use glam::{Quat, Vec3, Vec4, vec3};
use std::f32::consts::TAU;

const KEYS_PER_SECOND: f32 = 30.0;
/// Each side's name, and the sign of its x.
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

pub fn all() -> Vec<Clip> {
    vec![bake("idle", 4.0, idle), bake("walk", 0.8, walk), bake("wave", 2.0, wave)]
}

/// Sways from foot to foot, looks about, and blinks.
fn idle(f: &mut Frame) {
    let (sway, breath) = (f.wave(1.0, 0.0), f.wave(2.0, 0.1));
    f.hips = vec3(0.014 * sway, -0.005 + 0.003 * breath, 0.0);
    f.turn("hips", 0.0, 3.0 * sway, 1.5 * sway);
    f.turn("spine", 1.0 * breath, 0.0, -2.5 * f.wave(1.0, 0.05));
    f.turn("chest", -1.5 * breath, 0.0, -1.5 * f.wave(1.0, 0.1));
    f.turn("head", -2.0 + 2.0 * f.wave(2.0, 0.25), 9.0 * f.wave(1.0, 0.0), -5.0 * f.wave(1.0, 0.2));
    for (side, sign) in SIDES {
        f.arm(side, sign, -61.0 + 3.0 * f.wave(2.0, 0.2), 8.0 + 4.0 * sign * sway, 18.0 + 5.0 * f.wave(2.0, 0.3));
        f.plant(side, Vec3::ZERO, 0.0, 9.0 * sign);
    }
    f.follow_through(2.0, 0.6);
    f.turn("leftEar", 0.0, 0.0, -22.0 * (f.pulse(0.56, 0.03) + f.pulse(0.62, 0.03)));
    f.morphs[0] = (1.8 * f.pulse(0.85, 0.028)).min(1.0);
}

/// Marches on the spot.
fn walk(f: &mut Frame) {
    let stride = f.wave(1.0, -0.25);
    f.hips = vec3(0.012 * f.wave(1.0, 0.0), -0.014 + 0.011 * f.wave(2.0, 0.125), 0.0);
    f.turn("hips", 2.0, -7.0 * stride, 2.0 * f.wave(1.0, 0.0));
    f.turn("spine", 1.0, 6.0 * stride, -2.0 * f.wave(1.0, 0.0));
    f.turn("chest", -2.0, 7.0 * stride, 0.0);
    f.turn("head", -3.0 + 2.0 * f.wave(2.0, 0.4), -5.0 * stride, -3.5 * f.wave(1.0, 0.12));
    for (side, sign) in SIDES {
        let (forward, lift) = (sign * stride, (-sign * f.wave(1.0, 0.0)).max(0.0));
        let pitch = -22.0 * forward * forward.abs();
        // Heel or toe stays on the floor as the foot rolls.
        let roll = 0.0022 * pitch.max(-0.5 * pitch);
        f.plant(side, vec3(0.0, 0.06 * lift * lift + roll, 0.11 * forward), pitch, 5.0 * sign);
        f.arm(side, sign, -62.0, -36.0 * forward, 30.0 - 18.0 * sign * f.wave(1.0, -0.17));
    }
    f.follow_through(1.0, 1.0);
}

/// Bounces, beams, and waves the right paw.
fn wave(f: &mut Frame) {
    let (bounce, swing) = (f.wave(2.0, 0.0), f.wave(4.0, 0.0));
    f.hips = vec3(0.012, -0.01 + 0.007 * bounce, 0.0);
    f.turn("hips", 0.0, 4.0, -1.0);
    f.turn("spine", 0.0, 0.0, -3.0 - 1.0 * bounce);
    f.turn("chest", -2.0, 3.0, -4.0 + 0.8 * swing);
    f.turn("head", -4.0, -7.0, -6.0 - 2.5 * f.wave(2.0, 0.15));
    f.turn("rightUpperArm", 0.0, 14.0, 2.0 - 4.0 * swing);
    // The forearm rises, and rolls the palm to the front.
    let raise = Quat::from_rotation_z((-33.0 - 19.0 * f.wave(4.0, 0.08)).to_radians());
    f.rotations[skeleton::index("rightLowerArm")] = raise * Quat::from_rotation_x(-0.7);
    f.turn("rightHand", -45.0, -14.0 * f.wave(4.0, 0.2), 0.0);
    f.arm("left", 1.0, -52.0 + 4.0 * bounce, -6.0, 22.0);
    for (side, sign) in SIDES {
        f.plant(side, vec3(0.012 * sign, 0.0, 0.0), 0.0, 12.0 * sign);
    }
    // The tail leans out of the way of the tilted head.
    f.turn("tail2", 0.0, 0.0, -8.0);
    f.turn("tail4", 0.0, 0.0, -10.0);
    f.follow_through(2.0, 1.0);
    f.morphs[1] = (8.0 * f.pulse(0.55, 0.3) - 1.5).clamp(0.0, 1.0);
}

/// One moment of a clip.
struct Frame {
    /// From 0 to 1 over the clip.
    phase: f32,
    rotations: Vec<Quat>,
    /// How far the hips are from rest.
    hips: Vec3,
    morphs: [f32; 3],
}

impl Frame {
    /// A sine that runs `cycles` times in the clip, `lag` cycles late.
    fn wave(&self, cycles: f32, lag: f32) -> f32 {
        (TAU * (cycles * self.phase - lag)).sin()
    }

    /// Rises smoothly to 1 at phase `at`, and is 0 further than `reach` from there.
    fn pulse(&self, at: f32, reach: f32) -> f32 {
        let nearness = (1.0 - (self.phase - at).abs() / reach).max(0.0);
        nearness * nearness * (3.0 - 2.0 * nearness)
    }

    fn turn(&mut self, bone: &str, x: f32, y: f32, z: f32) {
        self.rotations[skeleton::index(bone)] *= degrees(x, y, z);
    }

    /// Raises an arm from level, swings it forward, and bends its elbow.
    fn arm(&mut self, side: &str, sign: f32, raise: f32, swing: f32, bend: f32) {
        self.turn(&format!("{side}UpperArm"), -swing, 0.0, sign * raise);
        self.turn(&format!("{side}LowerArm"), 0.0, -sign * bend, 0.0);
        self.turn(&format!("{side}Hand"), 0.0, 0.0, sign * 8.0);
    }

    /// Bends a leg so that its ankle is `offset` from rest, wherever the hips are.
    fn plant(&mut self, side: &str, offset: Vec3, pitch: f32, yaw: f32) {
        let [thigh, shin, foot] =
            ["UpperLeg", "LowerLeg", "Foot"].map(|bone| skeleton::index(&format!("{side}{bone}")));
        let (hips, pelvis) = (self.rotations[0], BONES[0].from);
        let ankle = hips.inverse() * (BONES[foot].from + offset - pelvis - self.hips);
        let reach = ankle - (BONES[thigh].from - pelvis);
        // Thigh and shin are equally long.
        let bend = (reach.length() / BONES[thigh].from.distance(BONES[foot].from)).min(1.0).acos();
        self.rotations[thigh] = Quat::from_rotation_arc(Vec3::NEG_Y, reach.normalize()) * Quat::from_rotation_x(-bend);
        self.rotations[shin] = Quat::from_rotation_x(2.0 * bend);
        self.rotations[foot] =
            (hips * self.rotations[thigh] * self.rotations[shin]).inverse() * degrees(pitch, yaw, 0.0);
    }

    /// Lets tail, ears, cap and scarf trail behind the body.
    fn follow_through(&mut self, cycles: f32, strength: f32) {
        for link in 1..=5 {
            let lag = 0.1 * link as f32;
            let (wag, curl) = (self.wave(cycles, lag), self.wave(cycles, lag + 0.2));
            self.turn(&format!("tail{link}"), 0.0, 7.0 * strength * wag, link as f32 * (1.3 * strength * curl - 0.5));
        }
        let bob = strength * self.wave(2.0, 0.45);
        for (side, sign) in SIDES {
            self.turn(&format!("{side}Ear"), 3.0 * bob, 0.0, -6.0 * sign * bob);
        }
        self.turn("cap", 2.0 * bob, 0.0, 2.0 * strength * self.wave(cycles, 0.3));
        self.turn("scarf", -7.0 - 7.0 * bob, 0.0, 9.0 * strength * self.wave(cycles, 0.2));
    }
}

fn degrees(x: f32, y: f32, z: f32) -> Quat {
    from_degrees(vec3(x, y, z))
}

fn bake(name: &str, duration: f32, pose: fn(&mut Frame)) -> Clip {
    let keys = (duration * KEYS_PER_SECOND).round() as usize;
    let frame = |key: usize| {
        // The last key is the first again, so the loop has no seam.
        let phase = (key % keys) as f32 / keys as f32;
        let mut frame =
            Frame { phase, rotations: vec![Quat::IDENTITY; BONES.len()], hips: Vec3::ZERO, morphs: [0.0; 3] };
        pose(&mut frame);
        frame
    };
    let frames: Vec<Frame> = (0..=keys).map(frame).collect();
    let times = Vec::from_iter((0..=keys).map(|key| duration * (key as f32 / keys as f32)));
    let track = |target, value: &dyn Fn(&Frame) -> Vec4| Track::linear(target, &times, frames.iter().map(value));
    let mut tracks = vec![track(Target::Translation(0), &|frame| (BONES[0].from + frame.hips).extend(0.0))];
    let turning = (0..BONES.len()).filter(|&bone| frames.iter().any(|frame| frame.rotations[bone] != Quat::IDENTITY));
    tracks.extend(turning.map(|bone| track(Target::Rotation(bone), &|frame| frame.rotations[bone].normalize().into())));
    tracks.extend([0, 1, 2].map(|morph| track(Target::Morph(morph), &|frame| Vec4::splat(frame.morphs[morph]))));
    Clip { name: name.into(), duration, tracks }
}
