//! Keeping feet on the floor, and still where the performer's are.
//!
//! Turning the legs alike would do that only for a body of the performer's proportions. Wider hips swing the feet
//! about, and longer feet dig in. The hips take up as much of the difference as they can, since a leg that is nearly
//! straight bends visibly for a very small change of length.

use super::{
    legs::Legs,
    performance::Performance,
    t_pose::{Hinge, aim},
};
use crate::{
    import::humanoid::Stance,
    model::{Bone, Side},
};
use glam::{Quat, Vec3};
use rayon::prelude::*;

// All in lengths of a leg.
/// A foot counts as on the floor below the first height, and as free above the second.
const CONTACT: [f32; 2] = [0.04, 0.25];
/// A foot that is slower than this, a second, is standing still.
const STILL: f32 = 0.1;
/// A foot has let go of most of its hold when it has gone this far.
const RELEASE: f32 = 0.12;
/// The farthest that a foot is held from where its leg would put it.
const MOST_HOLD: f32 = 0.3;

/// `assemble` puts each bone of a pose back on its parent.
pub(super) fn plant(
    poses: &mut [Stance],
    own: Legs,
    performance: &Performance,
    theirs: Legs,
    assemble: impl Fn(&mut Stance) + Sync,
) {
    let scale = own.length / theirs.length;
    let holds = Side::BOTH.map(|side| holds(poses, own, performance, theirs, side));
    // Hips that are no wider than the performer's may tilt just as far.
    let levelling = (1.0 - theirs.width * scale / own.width).max(0.0);
    poses.par_iter_mut().zip(&performance.frames).enumerate().for_each(|(index, (pose, frame))| {
        let step = |side: Side| {
            let clearance = scale * theirs.clearance(frame, side);
            let ankle = pose.places[Bone::Foot(side)].at + holds[side as usize][index];
            let contact = 1.0 - smoothstep(CONTACT, clearance / own.length);
            Step { side, contact, goal: ankle + Vec3::Y * (clearance - own.clearance(pose, side)) }
        };
        let steps = Side::BOTH.map(step);
        settle_hips(pose, steps, levelling / own.width, &assemble);
        for Step { side, contact, goal } in steps {
            let free = pose.places[Bone::Foot(side)].at.y;
            reach(pose, Hinge::knee(side), goal.with_y(free + (goal.y - free) * contact));
        }
        assemble(pose);
    });
}

/// Where an ankle belongs in one frame.
#[derive(Clone, Copy)]
struct Step {
    side: Side,
    /// From 0 in the air to 1 on the floor.
    contact: f32,
    goal: Vec3,
}

/// For each frame, the level shift that makes a foot travel as the performer's does. It builds up while the foot
/// stands, and wears off as it moves, so no frame needs to be judged planted or not.
fn holds(poses: &[Stance], own: Legs, performance: &Performance, theirs: Legs, side: Side) -> Vec<Vec3> {
    let Performance { frames, times, .. } = performance;
    let scale = own.length / theirs.length;
    // How the foot falls behind from one frame to the next, and the share of its hold that it keeps.
    let change = |from: usize| {
        let [before, after] = [from, from + 1].map(|index| theirs.sole(&frames[index], side));
        let on_ball = smoothstep([-0.02, 0.02], (before[0].y + after[0].y - before[1].y - after[1].y) / theirs.length);
        let travel = |before: [Vec3; 2], after: [Vec3; 2]| (after[0] - before[0]).lerp(after[1] - before[1], on_ball);
        let (wanted, made) =
            (scale * travel(before, after), travel(own.sole(&poses[from], side), own.sole(&poses[from + 1], side)));
        let moved = (wanted.length() / own.length - STILL * (times[from + 1] - times[from])).max(0.0);
        ((wanted - made).with_y(0.0), (-moved / RELEASE).exp())
    };
    let changes: Vec<(Vec3, f32)> = (0..frames.len() - 1).map(change).collect();
    let offset = |frame: &Stance| frame.places[Bone::Foot(side)].at - frame.places[Bone::Hips].at;
    let loops = offset(&frames[0]).distance(offset(&frames[frames.len() - 1])) < 0.02 * theirs.length;
    let run = |changes: &[(Vec3, f32)], sign: f32| {
        let next = |hold: Vec3, &(lag, kept): &(Vec3, f32)| {
            ((hold + sign * lag) * kept).clamp_length_max(MOST_HOLD * own.length)
        };
        // A loop starts with the hold that it ends with.
        let mut holds = vec![if loops { changes.iter().fold(Vec3::ZERO, next) } else { Vec3::ZERO }];
        changes.iter().for_each(|change| holds.push(next(holds[holds.len() - 1], change)));
        holds
    };
    // Run backward, the hold is least where the foot leaves. The mean of both is half as large.
    let backward = run(&Vec::from_iter(changes.iter().rev().copied()), -1.0);
    run(&changes, 1.0).into_iter().zip(backward.into_iter().rev()).map(|(a, b)| a.midpoint(b)).collect()
}

/// Raises and tilts the hips so that the feet on the floor get to their goals with the knees bent as they are.
fn settle_hips(pose: &mut Stance, steps: [Step; 2], tilt_per_height: f32, assemble: impl Fn(&mut Stance)) {
    let place = |pose: &Stance, bone: fn(Side) -> Bone, step: Step| pose.places[bone(step.side)].at;
    let rise = |pose: &Stance, step: Step, length: f32| {
        let (direction, distance) = (place(pose, Bone::UpperLeg, step) - step.goal).normalize_and_length();
        // Height does little for a leg that lies level.
        (length - distance) * direction.y / (direction.y * direction.y).max(0.25)
    };
    let rises = |pose: &Stance| {
        steps.map(|step| rise(pose, step, place(pose, Bone::UpperLeg, step).distance(place(pose, Bone::Foot, step))))
    };
    let [left, right] = steps.map(|step| step.contact);

    let [left_rise, right_rise] = rises(pose);
    let tilt = left * right * (left_rise - right_rise) * tilt_per_height;
    let across = pose.direction(Bone::UpperLeg(Side::Right), Bone::UpperLeg(Side::Left));
    if let Some(axis) = across.map(|across| across.cross(Vec3::Y)).filter(|_| tilt.is_finite()) {
        let (pelvis, tilt) =
            (pose.between(Bone::UpperLeg).unwrap_or_default(), Quat::from_scaled_axis(axis * tilt.clamp(-0.3, 0.3)));
        let hips = &mut pose.places[Bone::Hips];
        (hips.at, hips.rotation) = (pelvis + tilt * (hips.at - pelvis), tilt * hips.rotation);
        assemble(pose);
    }
    let [left_rise, right_rise] = rises(pose);
    let mut shift = (left * left_rise + right * right_rise) / (left + right).max(1.0);
    for step in steps {
        let [hip, knee, ankle] = [Bone::UpperLeg, Bone::LowerLeg, Bone::Foot].map(|bone| place(pose, bone, step));
        if hip.y - step.goal.y > 0.5 * hip.distance(step.goal) {
            shift += step.contact * (rise(pose, step, hip.distance(knee) + knee.distance(ankle)) - shift).min(0.0);
        }
    }
    pose.places[Bone::Hips].at.y += shift;
    assemble(pose);
}

/// Bends and swings a leg so that its ankle is at `goal`, with the knee pointing as it did, and never backward.
fn reach(pose: &mut Stance, leg: Hinge, goal: Vec3) {
    let [hip, knee, ankle] = [leg.upper, leg.lower, leg.end].map(|bone| pose.places[bone].at);
    let ((thigh, upper), (shin, lower)) = ((knee - hip).normalize_and_length(), (ankle - knee).normalize_and_length());
    let (Some(old), Some(new)) = ((ankle - hip).try_normalize(), (goal - hip).try_normalize()) else { return };
    if goal.distance(ankle) < 1e-5 * (upper + lower) {
        return;
    }
    let (front, bulge) =
        (old.cross(pose.places[leg.upper].rotation * Vec3::X).normalize_or_zero(), thigh.reject_from_normalized(old));
    let pole =
        aim(Quat::IDENTITY, Some(old), new) * (bulge + front * (0.03 - bulge.dot(front)).max(0.0)).normalize_or_zero();
    let distance = goal.distance(hip).min(upper + lower).max((upper - lower).abs());
    let along = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
    let to_knee = new * along + pole * (upper * upper - along * along).max(0.0).sqrt();
    for (bone, from, to) in [(leg.upper, thigh, to_knee), (leg.lower, shin, new * distance - to_knee)] {
        pose.places[bone].rotation =
            aim(Quat::IDENTITY, Some(from), to.normalize_or(from)) * pose.places[bone].rotation;
    }
}

fn smoothstep([low, high]: [f32; 2], value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
