//! How each bone of a skeleton would be turned in a T-pose that faces +Z: arms level, palms down, legs upright,
//! elbows bending forward and knees back. Two skeletons in that pose look alike, whatever their bones' axes.

use crate::{
    import::humanoid::{ByBone, Stance, nearest_axis},
    model::{Bone, Finger, Hinge, Model, Side, aim, facing, spin},
};
use glam::{Mat3, Quat, Vec3};
use std::{collections::BTreeMap, f32::consts::FRAC_1_SQRT_2};

/// Each bone's rotation at rest, for a skeleton that is known to rest in a T-pose.
pub(super) fn as_it_rests(rest: &Stance, forward: Vec3) -> ByBone<Quat> {
    let mut rotations = ByBone::splat(Quat::IDENTITY);
    Bone::all().for_each(|bone| rotations[bone] = facing(forward).inverse() * rest.places[bone].rotation);
    rotations
}

/// Each bone's rotation in the T-pose. `frames` are of a motion, with +Y up; a character has none.
pub(super) fn measure(model: &Model, bones: &BTreeMap<Bone, usize>, rest: &Stance, frames: &[Stance]) -> ByBone<Quat> {
    let bound = Stance::as_bound(model, bones);
    let neutral = bound.iter().chain([rest]).find(|stance| stance.is_neutral());
    // With no pose to start from, the frame that stands straightest must do.
    let strained = frames.iter().step_by(1 + frames.len() / 512).map(|frame| (frame.strain().element_sum(), frame));
    let straightest = || strained.min_by(|a, b| a.0.total_cmp(&b.0)).map_or(rest, |(_, frame)| frame);
    Straightening::new(neutral.unwrap_or_else(straightest), neutral.is_some(), frames).finish()
}

/// Brings one pose to the T-pose, from the hips outward.
struct Straightening<'a> {
    pose: &'a Stance,
    /// Whether its back, head and feet are as its maker means them to be when it stands.
    is_neutral: bool,
    frames: &'a [Stance],
    /// Takes the whole pose to upright.
    upright: Quat,
    /// Takes each bone from the pose to the T-pose.
    turns: ByBone<Quat>,
}

impl<'a> Straightening<'a> {
    fn new(pose: &'a Stance, is_neutral: bool, frames: &'a [Stance]) -> Self {
        let upright = pose.orientation().inverse();
        Self { pose, is_neutral, frames, upright, turns: ByBone::splat(upright) }
    }

    fn finish(mut self) -> ByBone<Quat> {
        for bone in Bone::all().filter(|&bone| self.pose.has(bone)) {
            self.turns[bone] =
                self.straighten(bone, self.pose.parent(bone).map_or(self.upright, |parent| self.turns[parent]));
        }
        // A rest pose does not say which way a straight limb bends, but the motion does. Hands and feet are right already.
        for hinge in Side::BOTH.into_iter().flat_map(Hinge::both).filter(|_| self.is_neutral) {
            let roll = self.roll(hinge, self.turns[hinge.upper], self.frames);
            [hinge.upper, hinge.lower].into_iter().for_each(|bone| self.turns[bone] = roll * self.turns[bone]);
        }
        Bone::all()
            .for_each(|bone| self.turns[bone] = (self.turns[bone] * self.pose.places[bone].rotation).normalize());
        self.turns
    }

    /// `turn` is the parent's.
    fn straighten(&self, bone: Bone, turn: Quat) -> Quat {
        let aimed = |next: Bone, axis: Vec3| aim(turn, self.pose.direction(bone, next), axis);
        let upper = |hinge: Hinge| {
            let turn = aimed(hinge.lower, hinge.along);
            let frames =
                if self.is_neutral || self.frames.is_empty() { std::slice::from_ref(self.pose) } else { self.frames };
            self.roll(hinge, turn, frames) * turn
        };
        match bone {
            Bone::Hips | Bone::Spine | Bone::Chest | Bone::UpperChest | Bone::Neck | Bone::Head if !self.is_neutral => {
                let own = self.pose.places[bone].rotation;
                squared(turn * own) * own.inverse()
            }
            Bone::UpperArm(side) => upper(Hinge::elbow(side)),
            Bone::UpperLeg(side) => upper(Hinge::knee(side)),
            Bone::LowerArm(side) => aimed(Bone::Hand(side), side.outward()),
            Bone::LowerLeg(side) => aimed(Bone::Foot(side), Vec3::NEG_Y),
            Bone::Hand(side) => self.hand(side, turn),
            Bone::Foot(side) => self.foot(side, turn),
            Bone::Finger(side, finger, link @ 0..2) => {
                let axis =
                    if finger == Finger::Thumb { (side.outward() + Vec3::Z) * FRAC_1_SQRT_2 } else { side.outward() };
                aimed(Bone::Finger(side, finger, link + 1), axis)
            }
            _ => turn,
        }
    }

    /// The roll after `turn` that makes a limb bend the right way, if `frames` agree on how it bends.
    fn roll(&self, hinge: Hinge, turn: Quat, frames: &[Stance]) -> Quat {
        let to_t_pose = turn * self.pose.places[hinge.upper].rotation;
        let bend = |frame: &Stance| {
            let lower = frame.places[hinge.upper].rotation.inverse() * frame.direction(hinge.lower, hinge.end)?;
            Some((to_t_pose * lower).reject_from_normalized(hinge.along)).filter(|bend| bend.length() > Hinge::BENT)
        };
        let (sum, total) = frames
            .iter()
            .filter_map(bend)
            .fold((Vec3::ZERO, 0.0), |(sum, total), bend| (sum + bend, total + bend.length()));
        if sum.length() > 0.7 * total { spin(hinge.along, sum, hinge.bends) } else { Quat::IDENTITY }
    }

    /// The knuckles show where a hand points, and which way its palm faces.
    fn hand(&self, side: Side, turn: Quat) -> Quat {
        let knuckles: Vec<Vec3> =
            Finger::ALL[1..].iter().filter_map(|&finger| self.pose.at(Bone::Finger(side, finger, 0))).collect();
        let [first, .., last] = knuckles[..] else { return turn };
        let pointing = first.midpoint(last) - self.pose.places[Bone::Hand(side)].at;
        let turn = aim(turn, pointing.try_normalize(), side.outward());
        spin(side.outward(), turn * (first - last), Vec3::Z) * turn
    }

    fn foot(&self, side: Side, turn: Quat) -> Quat {
        let toes = self.pose.direction(Bone::Foot(side), Bone::Toes(side));
        let flat = if self.is_neutral {
            // Characters are modelled with flat feet, but a capture's skeleton spreads its legs, feet and all.
            let leg = self.pose.direction(Bone::UpperLeg(side), Bone::Foot(side)).unwrap_or_default();
            if !self.frames.is_empty() && (self.upright * leg).x.abs() > 0.2 { turn } else { self.upright }
        } else {
            let planted = aim(turn, self.up_when_planted(Bone::Foot(side)), Vec3::Y);
            let is_likely =
                toes.map_or(planted.angle_between(turn) < 0.8, |toes| (-0.85..0.1).contains(&(planted * toes).y));
            if is_likely { planted } else { aim(turn, toes, Vec3::new(0.0, -0.45, 1.0).normalize()) }
        };
        let ahead = toes.map(|toes| flat * toes).filter(|toes| toes.z > 0.3);
        ahead.map_or(flat, |toes| spin(Vec3::Y, toes, Vec3::Z) * flat)
    }

    /// The direction in the pose that points up while a foot is at its lowest.
    fn up_when_planted(&self, foot: Bone) -> Option<Vec3> {
        let mut places: Vec<_> = self.frames.iter().chain([self.pose]).map(|frame| frame.places[foot]).collect();
        places.sort_by(|a, b| a.at.y.total_cmp(&b.at.y));
        let ups = places[..places.len().div_ceil(4)].iter().map(|place| place.rotation.inverse() * Vec3::Y);
        (self.pose.places[foot].rotation * ups.sum::<Vec3>()).try_normalize()
    }
}

/// A bone's own axes nearly always run along and across it. So a rotation that is close to leaving them on the
/// body's axes is taken to be off only by the pose.
fn squared(rotation: Quat) -> Quat {
    let [x, y] = [Vec3::X, Vec3::Y].map(|axis| nearest_axis(rotation * axis, 35.0));
    let is_square = x.abs().max_element() == 1.0 && y.abs().max_element() == 1.0 && x.dot(y) == 0.0;
    if is_square { Quat::from_mat3(&Mat3::from_cols(x, y, x.cross(y))) } else { rotation }
}
