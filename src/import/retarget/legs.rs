//! The measures of a pair of legs, by which steps are scaled and feet are kept out of the floor.

use crate::{
    import::humanoid::{ByBone, Stance},
    model::{Bone, Side},
};
use glam::{Quat, Vec3};

/// For each foot, its outermost points: each on a bone, in the T-pose.
pub(super) type Outlines = [Vec<(Bone, Vec3)>; 2];

pub(super) struct Legs {
    /// From a hip joint through the knee to the ankle.
    pub length: f32,
    /// Between the hip joints.
    pub width: f32,
    /// From the sole up to the ankle.
    pub ankle: f32,
    /// From below the ankle forward to the ball of the foot.
    foot: f32,
    outlines: Outlines,
}

impl Legs {
    /// `from_rest` turns each bone from `rest` to the T-pose. A skeleton with no skin has no `outlines`.
    pub fn measure(rest: &Stance, from_rest: &ByBone<Quat>, outlines: Outlines) -> Option<Self> {
        let span = |from, to| Some(rest.at(from)?.distance(rest.at(to)?));
        let length = |side| {
            Some(span(Bone::UpperLeg(side), Bone::LowerLeg(side))? + span(Bone::LowerLeg(side), Bone::Foot(side))?)
        };
        let length = Some(length(Side::Left)?.midpoint(length(Side::Right)?)).filter(|length| length.is_normal())?;
        let foot = Bone::Foot(Side::Left);
        let on_foot = |bone| rest.at(bone).map(|at| from_rest[foot] * (at - rest.places[foot].at));
        let toes = on_foot(Bone::Toes(Side::Left));
        let sole = outlines[0].iter().filter_map(|&(bone, point)| Some(-(on_foot(bone)? + point).y)).reduce(f32::max);
        let standing =
            Some(rest.places[foot].at.y).filter(|height| rest.is_neutral() && (0.0..0.5 * length).contains(height));
        let ankle = sole.or(toes.map(|toes| -toes.y)).or(standing).unwrap_or(0.08 * length).max(0.0);
        let width = span(Bone::UpperLeg(Side::Left), Bone::UpperLeg(Side::Right))?;
        Some(Self { length, width, ankle, foot: toes.map_or(1.4 * ankle, |toes| toes.z.max(0.0)), outlines })
    }

    /// How high the hip joints are in the T-pose.
    pub fn height(&self) -> f32 {
        self.length + self.ankle
    }

    /// From the ankle to the ball of the foot.
    pub fn foot_size(&self) -> f32 {
        self.foot.hypot(self.ankle)
    }

    /// The heel and the ball of a foot, in a frame whose rotations are turns from the T-pose.
    pub fn sole(&self, frame: &Stance, side: Side) -> [Vec3; 2] {
        let foot = frame.places[Bone::Foot(side)];
        [0.0, self.foot].map(|ahead| foot.at + foot.rotation * Vec3::new(0.0, -self.ankle, ahead))
    }

    /// The height of the lowest point of a foot.
    pub fn clearance(&self, frame: &Stance, side: Side) -> f32 {
        let height = |&(bone, point): &(Bone, Vec3)| (frame.places[bone].at + frame.places[bone].rotation * point).y;
        self.outlines[side as usize].iter().map(height).reduce(f32::min).unwrap_or_else(|| {
            let [heel, ball] = self.sole(frame, side);
            heel.y.min(ball.y)
        })
    }
}
