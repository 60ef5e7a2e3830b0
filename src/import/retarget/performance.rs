//! A clip, freed of its skeleton's axes, its rest pose and its stage.

use super::{
    legs::Legs,
    source::{Convention, Source},
    t_pose,
};
use crate::{
    import::humanoid::{ByBone, Stance, nearest_axis},
    model::{Bone, Clip, Hinge, Humanoid, Model, Pose, Side, aim, facing},
};
use glam::{Quat, Vec3};
use rayon::prelude::*;
use std::f32::consts::{FRAC_PI_2, PI};

/// A humanoid that faces +Z over the origin, on a floor at a height of 0, in its own units.
pub(super) struct Performance {
    pub times: Vec<f32>,
    /// Their rotations are turns from the T-pose.
    pub frames: Vec<Stance>,
    pub legs: Option<Legs>,
    /// Where the hips rest, by which a performer with no legs is measured.
    pub hips: Vec3,
}

impl Performance {
    pub fn new(source: &Source, humanoid: &Humanoid, clip: &Clip, times: Vec<f32>, as_it_rests: bool) -> Self {
        let rest = Stance::at_rest(&source.rig, &humanoid.bones);
        let mut frames = sample(&source.rig, humanoid, clip, &times);
        if has_z_up(source.convention, &rest, &frames) {
            frames.par_iter_mut().for_each(|frame| frame.transform(Quat::from_rotation_x(-FRAC_PI_2), Vec3::ZERO));
        }
        let is_vrm = source.convention == Convention::Vrm;
        let t_pose = match as_it_rests {
            true => t_pose::as_it_rests(&rest, Vec3::Z),
            false => t_pose::measure(&source.rig, &humanoid.bones, &rest, if is_vrm { &[] } else { &frames }),
        };
        let mut from_rest = ByBone::splat(Quat::IDENTITY);
        Bone::all().for_each(|bone| from_rest[bone] = t_pose[bone] * rest.places[bone].rotation.inverse());
        let bones = Vec::from_iter(humanoid.bones.keys().copied());
        frames.par_iter_mut().for_each(|frame| {
            bones.iter().for_each(|&bone| frame.places[bone].rotation *= t_pose[bone].inverse());
            Side::BOTH
                .into_iter()
                .flat_map(Hinge::both)
                .for_each(|hinge| follow_joints(frame, hinge, &rest, &from_rest));
            if !is_vrm {
                Side::BOTH.into_iter().for_each(|side| share_twist(frame, Hinge::elbow(side)));
            }
        });
        let legs = Legs::measure(&rest, &from_rest, Default::default());
        let mut performance = Self { times, frames, legs: None, hips: rest.places[Bone::Hips].at };
        if let Some(legs) = &legs {
            let mut rest = rest;
            Bone::all().for_each(|bone| rest.places[bone].rotation = from_rest[bone].inverse());
            performance.center(source.convention, &rest, legs);
        }
        Self { legs, ..performance }
    }

    /// Brings it to the origin, the floor and the front. `rest` is turned as the frames are.
    fn center(&mut self, convention: Convention, rest: &Stance, legs: &Legs) {
        let lowest = |frame: &Stance| legs.clearance(frame, Side::Left).min(legs.clearance(frame, Side::Right));
        let pelvis = |frame: &Stance| frame.between(Bone::UpperLeg).unwrap_or_default().with_y(0.0);
        let is_capture = convention == Convention::Capture;
        let stands = !is_capture && rest.stands();

        let mut heights: Vec<f32> = self.frames.iter().map(lowest).collect();
        heights.sort_by(f32::total_cmp);
        let usual = heights[heights.len() / 10];
        let floor = if stands && lowest(rest) > -0.15 * legs.length {
            // Its rest may be a frame in which it is in the air.
            lowest(rest).min(usual.max(0.0))
        } else {
            // A clip that never comes near its scene's floor is one of falling or swimming.
            if is_capture || usual < 0.25 * legs.length { usual } else { 0.0 }
        };
        let (home, start) = (if stands { pelvis(rest) } else { Vec3::ZERO }, pelvis(&self.frames[0]));
        let is_elsewhere = !convention.is_staged() && start.distance(home) > 0.5 * legs.length;
        let origin = if is_capture || is_elsewhere { start } else { home }.with_y(floor);

        let front = Some(rest.forward()).filter(|front| stands && front.abs().max_element() == 1.0);
        let turn = facing(front.unwrap_or_else(|| self.heading())).inverse();
        self.frames.par_iter_mut().for_each(|frame| frame.transform(turn, turn * -origin));
    }

    /// The axis that the hips mostly face, or face at first if they keep turning. A sidestep or a fighter's
    /// stance still counts as facing +Z.
    fn heading(&self) -> Vec3 {
        let forward = |frame: &Stance| (frame.places[Bone::Hips].rotation * Vec3::X).cross(Vec3::Y);
        let mean = self.frames.iter().map(forward).sum::<Vec3>() / self.frames.len() as f32;
        let heading = if mean.length() > 0.5 { mean } else { forward(&self.frames[0]) }.normalize_or(Vec3::Z);
        if heading.z > 0.35 { Vec3::Z } else { nearest_axis(heading, 45.0) }
    }
}

fn sample(rig: &Model, humanoid: &Humanoid, clip: &Clip, times: &[f32]) -> Vec<Stance> {
    let (rig, clip, nodes) = rig.pruned(&Vec::from_iter(humanoid.bones.values().copied()), clip);
    let frame = |&time: &f32| {
        let matrices = rig.node_matrices(Some(&clip), time, &Pose::new());
        Stance::new(humanoid.bones.keys().zip(&nodes).map(|(&bone, &node)| (bone, matrices[node])))
    };
    times.par_iter().map(frame).collect()
}

/// In a capture the rest pose decides, unless the performer clearly stands along the other axis, with its feet at 0
/// on it. A scene says that +Y is up, so only both together overrule it.
fn has_z_up(convention: Convention, rest: &Stance, frames: &[Stance]) -> bool {
    let stands_along = |up: Vec3| {
        let stands = |frame: &&Stance| {
            let (Some(hips), Some(feet)) = (frame.between(Bone::UpperLeg), frame.between(Bone::Foot)) else {
                return false;
            };
            let size = hips.distance(feet);
            (hips - feet).dot(up) > 0.7 * size && feet.dot(up).abs() < 0.4 * size
        };
        2 * frames.iter().filter(stands).count() > frames.len()
    };
    let trunk = if rest.is_neutral() { rest.trunk() } else { Some(frames.iter().filter_map(Stance::trunk).sum()) };
    let rests_along_z = trunk.is_some_and(|trunk| trunk.z > 2.0 * trunk.y.abs());
    match convention {
        Convention::Capture if rests_along_z => !stands_along(Vec3::Y),
        Convention::Capture => stands_along(Vec3::Z),
        Convention::Scene => rests_along_z && rest.is_neutral() && stands_along(Vec3::Z),
        Convention::Vrm | Convention::Dance => false,
    }
}

/// Points a limb's bones at their joints, which bones in between or keys of position can shift.
fn follow_joints(frame: &mut Stance, hinge: Hinge, rest: &Stance, from_rest: &ByBone<Quat>) {
    for (bone, next) in [(hinge.upper, hinge.lower), (hinge.lower, hinge.end)] {
        if let Some((along, now)) = rest.direction(bone, next).zip(frame.direction(bone, next)) {
            frame.places[bone].rotation = aim(frame.places[bone].rotation, Some(from_rest[bone] * along), now);
        }
    }
}

/// Rigs put a hand's twist in the forearm, in the wrist or in bones of its own. Half in each joint pinches any
/// skin least.
fn share_twist(frame: &mut Stance, hinge: Hinge) {
    if frame.has(hinge.upper) && frame.has(hinge.lower) && frame.has(hinge.end) {
        let [upper, lower, hand] = [hinge.upper, hinge.lower, hinge.end].map(|bone| frame.places[bone].rotation);
        let untwisted = aim(upper, Some(hinge.along), lower * hinge.along);
        let wrist = untwisted.inverse() * hand;
        let twist = 2.0 * (wrist.xyz().dot(hinge.along) * wrist.w.signum()).atan2(wrist.w.abs());
        // Near half a turn, either way round would do, so the forearm stays out of it and cannot flip.
        let share = (0.5 * twist.abs()).min(1.5 * (PI - twist.abs())).copysign(twist);
        frame.places[hinge.lower].rotation = untwisted * Quat::from_axis_angle(hinge.along, share);
    }
}
