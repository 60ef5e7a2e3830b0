//! Hands, and closing them.

use super::Poser;
use crate::model::{Bone, Finger, Model, Side, Transform, rotation_of};
use glam::{Quat, Vec3};

/// In degrees, the bend of each joint of a finger and of a thumb that close round a handle.
const FINGER: [f32; 3] = [65.0, 85.0, 50.0];
const THUMB: [f32; 3] = [15.0, 30.0, 40.0];

/// A hand at rest, in its model's axes.
pub(crate) struct Hand {
    /// From the wrist to the knuckles.
    pub reach: Vec3,
    /// The unit directions out of the thumb's side, and out of the palm.
    pub up: Vec3,
    pub palm: Vec3,
}

impl Model {
    pub(crate) fn hand(&self, side: Side) -> Option<Hand> {
        let (humanoid, rest) = (self.humanoid.as_ref()?, self.rest_matrices());
        let at = |bone| Some(Vec3::from(rest[*humanoid.bones.get(&bone)?].translation));
        let (wrist, knuckle) = (at(Bone::Hand(side))?, |finger| at(Bone::Finger(side, finger, 0)));
        let reach = knuckle(Finger::Middle).map_or((wrist - at(Bone::LowerArm(side))?) * 0.3, |middle| middle - wrist);
        let ends = knuckle(Finger::Index).zip(knuckle(Finger::Little).or(knuckle(Finger::Ring)));
        let up = ends.map_or(humanoid.forward, |(index, last)| index - last).reject_from(reach).try_normalize()?;
        Some(Hand { reach, up, palm: reach.try_normalize()?.cross(up) * side.outward().x })
    }
}

impl Poser<'_> {
    /// Closes a humanoid's hand as round a handle, or lets a closed one go back to rest.
    pub fn toggle_fist(&mut self, side: Side) {
        let fist = self.fist(side);
        let is_closed = fist.iter().all(|&(node, turn)| self.offset(node).rotation.angle_between(turn) < 0.01);
        for (node, turn) in fist {
            self.put(node, Transform { rotation: if is_closed { Quat::IDENTITY } else { turn }, ..self.offset(node) });
        }
        self.settle();
    }

    /// The turn from rest of each finger's bones.
    fn fist(&self, side: Side) -> Vec<(usize, Quat)> {
        let (Some(humanoid), Some(hand)) = (&self.model.humanoid, self.model.hand(side)) else { return Vec::new() };
        let (rest, mut turns) = (self.model.rest_matrices(), Vec::new());
        for finger in Finger::ALL {
            let links = [0, 1, 2].map(|link| humanoid.bones.get(&Bone::Finger(side, finger, link)).copied());
            let place = |link: usize| Some(Vec3::from(rest[(*links.get(link)?)?].translation));
            let way = |link: usize| (place(link + 1)? - place(link)?).try_normalize();
            let (bends, axis, mut before) = match (finger, way(0).or(way(1))) {
                (Finger::Thumb, Some(own)) => (THUMB, own.cross(hand.palm - hand.up * 0.7), own),
                (Finger::Thumb, None) => continue,
                _ => (FINGER, hand.reach.cross(hand.palm), hand.reach),
            };
            let Some(axis) = axis.try_normalize() else { continue };
            for (link, node) in links.into_iter().enumerate().filter_map(|(link, node)| Some((link, node?))) {
                // Many hands rest half closed.
                let own = way(link).unwrap_or(before);
                let bent = before.cross(own).dot(axis).atan2(before.dot(own));
                let own_axis = (rotation_of(&rest[node]).inverse() * axis).normalize();
                turns.push((node, Quat::from_axis_angle(own_axis, bends[link].to_radians() - bent)));
                before = own;
            }
        }
        turns
    }
}
