//! The measures of a pair of legs, by which steps are scaled.

use crate::{
    import::humanoid::{ByBone, Stance},
    model::{Bone, Side},
};
use glam::{Quat, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Legs {
    /// From a hip joint through the knee to the ankle.
    pub length: f32,
    /// Between the hip joints.
    pub width: f32,
    /// From the sole up to the ankle.
    pub ankle: f32,
    /// From below the ankle forward to the ball of the foot.
    pub foot: f32,
}

impl Legs {
    /// `from_rest` turns each bone from `rest` to the T-pose. `sole` is how far below the ankle a skin reaches.
    pub fn measure(rest: &Stance, from_rest: &ByBone<Quat>, sole: Option<f32>) -> Option<Self> {
        let span = |from, to| Some(rest.at(from)?.distance(rest.at(to)?));
        let length = |side| {
            Some(span(Bone::UpperLeg(side), Bone::LowerLeg(side))? + span(Bone::LowerLeg(side), Bone::Foot(side))?)
        };
        let length = Some(length(Side::Left)?.midpoint(length(Side::Right)?)).filter(|length| length.is_normal())?;
        let foot = Bone::Foot(Side::Left);
        let toes = rest.at(Bone::Toes(Side::Left)).map(|toes| from_rest[foot] * (toes - rest.places[foot].at));
        let standing =
            Some(rest.places[foot].at.y).filter(|height| rest.is_neutral() && (0.0..0.5 * length).contains(height));
        let ankle = sole.or(toes.map(|toes| -toes.y)).or(standing).unwrap_or(0.08 * length).clamp(0.0, length);
        let width = span(Bone::UpperLeg(Side::Left), Bone::UpperLeg(Side::Right))?;
        Some(Self { length, width, ankle, foot: toes.map_or(1.4 * ankle, |toes| toes.z.max(0.0)) })
    }

    /// How high the hip joints are in the T-pose.
    pub fn height(&self) -> f32 {
        self.length + self.ankle
    }

    /// The heel and the ball of a foot, in a frame whose rotations are turns from the T-pose.
    pub fn sole(&self, frame: &Stance, side: Side) -> [Vec3; 2] {
        let foot = frame.places[Bone::Foot(side)];
        [0.0, self.foot].map(|ahead| foot.at + foot.rotation * Vec3::new(0.0, -self.ankle, ahead))
    }

    /// The height of the lowest point of a foot.
    pub fn clearance(&self, frame: &Stance, side: Side) -> f32 {
        let [heel, ball] = self.sole(frame, side);
        heel.y.min(ball.y)
    }
}
