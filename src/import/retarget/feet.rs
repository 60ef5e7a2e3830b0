//! Keeping feet on the floor, and still where the performer's are.
//!
//! Turning the legs alike would do that only for a body of the performer's proportions. Wider hips swing the feet
//! about, and longer feet dig in. The hips take up as much of the difference as they can, since a leg that is nearly
//! straight bends visibly for a very small change of length.

use super::{legs::Legs, performance::Performance};
use crate::{
    import::humanoid::Stance,
    model::{Bone, Hinge, Side, aim, fold},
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
/// How far below its floor a performer's foot may be by a fault of the capture, and not by stepping down.
const DIP: f32 = 0.15;

/// The most that a thigh or a shin is turned from the performer's, in radians. Past that the pose matters more than the foot.
const MOST_TURN: f32 = 0.23;

/// `assemble` puts each bone of a pose's legs back on its parent.
pub(super) fn plant(
    poses: &mut [Stance],
    own: &Legs,
    performance: &Performance,
    theirs: &Legs,
    assemble: impl Fn(&mut Stance) + Sync,
) {
    let scale = own.length / theirs.length;
    let height = |frame: &Stance, side: Side| {
        let height = theirs.clearance(frame, side) / theirs.length;
        height.max((2.0 * (height + DIP)).min(0.0))
    };
    let rocking = (theirs.foot_size() * scale / own.foot_size()).min(1.0);
    poses.par_iter_mut().zip(&performance.frames).for_each(|(pose, frame)| {
        Side::BOTH.into_iter().for_each(|side| flatten(pose, side, rocking, contact(height(frame, side))));
        assemble(pose);
    });
    let holds = Side::BOTH.map(|side| holds(poses, own, performance, theirs, side));
    // Hips that are no wider than the performer's may tilt just as far.
    let levelling = (1.0 - theirs.width * scale / own.width).max(0.0);
    poses.par_iter_mut().zip(&performance.frames).enumerate().for_each(|(index, (pose, frame))| {
        let step = |side: Side| {
            let height = height(frame, side);
            let (ankle, floor) = (pose.places[Bone::Foot(side)].at, -own.clearance(pose, side));
            let goal = ankle + holds[side as usize][index].with_y(floor + height * own.length);
            Step { side, contact: contact(height), goal, lowest: ankle.y + floor + height.min(0.0) * own.length }
        };
        let steps = Side::BOTH.map(step);
        settle_hips(pose, steps, levelling / own.width, &assemble);
        for Step { side, contact, goal, lowest } in steps {
            let goal = pose.places[Bone::Foot(side)].at.lerp(goal, contact);
            reach(pose, Hinge::knee(side), goal.with_y(goal.y.max(lowest)));
        }
        assemble(pose);
        let [left, right] = Side::BOTH.map(|side| {
            let floor = height(frame, side).min(0.0) * own.length;
            tip_out(pose, own, side, floor, &assemble);
            floor - own.clearance(pose, side)
        });
        pose.places[Bone::Hips].at.y += left.max(right).max(0.0);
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
    /// Below this height its foot would be in the floor.
    lowest: f32,
}

fn contact(height: f32) -> f32 {
    1.0 - smoothstep(CONTACT, height)
}

/// Takes a capture's wobble out of a foot on the floor. A large foot keeps only the share `rocking` of the rest of its
/// tilt, which lifts its ankle as far as the performer's.
fn flatten(pose: &mut Stance, side: Side, rocking: f32, contact: f32) {
    for bone in [Bone::Foot(side), Bone::Toes(side)] {
        let rotation = &mut pose.places[bone].rotation;
        let level = aim(Quat::IDENTITY, Some(*rotation * Vec3::Y), Vec3::Y).to_scaled_axis();
        let kept = rocking * smoothstep([0.0, 0.25], level.length());
        // A foot that is on end belongs to one who kneels or lies.
        let share = contact * (1.0 - kept) * (1.0 - smoothstep([0.8, 1.5], level.length()));
        *rotation = Quat::from_scaled_axis(level * share) * *rotation;
    }
}

/// Levels a foot that its leg could not lift above `floor`, as a short leg cannot with a long foot on tiptoe.
fn tip_out(pose: &mut Stance, legs: &Legs, side: Side, floor: f32, assemble: impl Fn(&mut Stance)) {
    const ROUNDS: usize = 4;
    let turn = |pose: &mut Stance, by: Vec3| {
        for bone in [Bone::Foot(side), Bone::Toes(side)] {
            pose.places[bone].rotation = Quat::from_scaled_axis(by) * pose.places[bone].rotation;
        }
        assemble(pose);
    };
    for _ in 0..ROUNDS {
        let height = legs.clearance(pose, side);
        if height > floor - 1e-4 * legs.length {
            return;
        }
        let up = pose.places[Bone::Foot(side)].rotation * Vec3::Y;
        let step = aim(Quat::IDENTITY, Some(up), Vec3::Y).to_scaled_axis().clamp_length_max(MOST_TURN);
        turn(pose, step);
        // Back by as much as was not needed, or did not help.
        let gain = (legs.clearance(pose, side) - height).max(0.0);
        let needed = ((floor - height) / gain).min(1.0).min(gain / (0.01 * legs.length));
        turn(pose, step * (needed - 1.0));
    }
}

/// For each frame, the level shift that makes a foot travel as the performer's does. It builds up while the foot
/// stands, and wears off as it moves, so no frame needs to be judged planted or not.
fn holds(poses: &[Stance], own: &Legs, performance: &Performance, theirs: &Legs, side: Side) -> Vec<Vec3> {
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

/// Moves and turns the hips so that the feet on the floor get near their goals with the legs as they are.
fn settle_hips(pose: &mut Stance, steps: [Step; 2], turn_per_distance: f32, assemble: impl Fn(&mut Stance)) {
    let place = |pose: &Stance, bone: fn(Side) -> Bone, step: Step| pose.places[bone(step.side)].at;
    let lacks = |pose: &Stance| steps.map(|step| step.goal - place(pose, Bone::Foot, step));
    let [left, right] = steps.map(|step| step.contact);

    let [left_lack, right_lack] = lacks(pose);
    let across = pose.direction(Bone::UpperLeg(Side::Right), Bone::UpperLeg(Side::Left)).unwrap_or_default();
    let turn = left * right * turn_per_distance * across.cross(left_lack - right_lack);
    if turn.is_finite() {
        let (pelvis, turn) =
            (pose.between(Bone::UpperLeg).unwrap_or_default(), Quat::from_scaled_axis(turn.clamp_length_max(0.35)));
        let hips = &mut pose.places[Bone::Hips];
        (hips.at, hips.rotation) = (pelvis + turn * (hips.at - pelvis), turn * hips.rotation);
        assemble(pose);
    }
    let mean = |[a, b]: [Vec3; 2]| (left * a + right * b) / (left + right).max(1.0);
    let lack = mean(lacks(pose));
    pose.places[Bone::Hips].at += lack;
    assemble(pose);

    // What is left swings the legs, and the hips rise or fall so that the knees need not bend for it.
    let rise = |pose: &Stance, step: Step, length: f32| {
        let (direction, distance) = (place(pose, Bone::UpperLeg, step) - step.goal).normalize_and_length();
        // Height does little for a leg that lies level.
        (length - distance) * direction.y / (direction.y * direction.y).max(0.25)
    };
    let bent = |step: Step| place(pose, Bone::UpperLeg, step).distance(place(pose, Bone::Foot, step));
    let mut shift = mean(steps.map(|step| Vec3::Y * rise(pose, step, bent(step)))).y;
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
    let [to_knee, to_ankle] = fold([upper, lower], new, goal.distance(hip), pole);
    let turn = |from: Vec3, to: Vec3| aim(Quat::IDENTITY, Some(from), to.normalize_or(from)).to_scaled_axis();
    let turns = [turn(thigh, to_knee), turn(shin, to_ankle)];
    let share = (MOST_TURN / turns[0].length().max(turns[1].length())).min(1.0);
    for (bone, turn) in [leg.upper, leg.lower].into_iter().zip(turns) {
        pose.places[bone].rotation = Quat::from_scaled_axis(turn * share) * pose.places[bone].rotation;
    }
}

fn smoothstep([low, high]: [f32; 2], value: f32) -> f32 {
    let share = ((value - low) / (high - low)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
