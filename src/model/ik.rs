//! Inverse kinematics by cyclic coordinate descent. Dances are made against this very method, and any other would
//! place a knee centimetres away.

use super::linkage::{Posing, Rigid};
use glam::{EulerRot, Quat, Vec3, Vec3A};
use std::f32::consts::FRAC_PI_2;

/// A chain that turns to bring its end to another node.
#[derive(Clone, Debug)]
pub(crate) struct Ik {
    pub goal: usize,
    /// The nodes from its highest link down to its end.
    pub path: Vec<usize>,
    /// In the order in which they are turned.
    pub links: Vec<Link>,
    pub loops: u32,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Link {
    /// In the path.
    pub place: usize,
    /// The most that it turns in one loop, in radians.
    pub step: f32,
    pub limits: Option<Limits>,
}

/// The least and the greatest angles about X, Y and Z.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    min: Vec3,
    max: Vec3,
    /// The one axis that it may turn about, as a knee does.
    hinge: Option<usize>,
    /// The axes of the Euler angles, outermost first.
    order: (EulerRot, [usize; 3]),
}

impl Ik {
    /// A measure of the most work that solving it takes.
    pub fn steps(&self) -> usize {
        self.path.len() + self.loops as usize * self.links.len() * (1 + self.path.len() / 8)
    }

    pub(super) fn solve(&self, posing: &mut Posing) {
        /// In metres.
        const NEAR: f32 = 8e-6;
        let goal = posing.in_model(self.goal).shift;
        // One more than the path has, as the first link's parent comes first.
        let top = posing.above(self.path[0]);
        posing.places.clear();
        posing.places.resize(self.path.len() + 1, top);
        let place_from = |posing: &mut Posing, first: usize| {
            for (place, &node) in self.path.iter().enumerate().skip(first) {
                posing.places[place + 1] = posing.places[place] * posing.in_parent(node);
            }
        };
        place_from(posing, 0);
        let (mut round, half, mut earlier) = (0, self.loops / 2, [Vec3A::NAN; 2]);
        while round < self.loops {
            let end = |posing: &Posing| posing.places[self.path.len()].shift;
            if end(posing).distance_squared(goal) < NEAR * NEAR {
                break;
            }
            // A goal out of reach leaves it standing still, or swinging between two poses, until its half is over.
            if end(posing).distance_squared(earlier[0]) < 1e-4 * NEAR * NEAR {
                let over = if round <= half { half } else { self.loops };
                round += (over - round) & !1;
            }
            earlier = if round == half { [Vec3A::NAN; 2] } else { [earlier[1], end(posing)] };
            for link in self.links.iter().take_while(|_| round < self.loops) {
                let (parent, at) = (posing.places[link.place], posing.places[link.place + 1].shift);
                let own = &mut posing.offsets[self.path[link.place]].turn;
                let end = posing.places[self.path.len()].shift;
                if let Some(turned) = link.turned(*own, parent, [end - at, goal - at], round < half) {
                    *own = turned;
                    place_from(posing, link.place);
                }
            }
            round += 1;
        }
    }
}

impl Link {
    /// Its rotation after one step that takes the first direction toward the second.
    fn turned(&self, own: Quat, parent: Rigid, directions: [Vec3A; 2], is_early: bool) -> Option<Quat> {
        let [from, to] = directions.map(Vec3A::normalize_or_zero);
        let across = from.cross(to);
        let sine = Some(across.length()).filter(|&sine| sine >= 1e-4)?;
        let mut axis = Vec3::from(parent.turn.inverse() * across / sine);
        if let Some(hinge) = self.limits.and_then(|limits| limits.hinge).filter(|_| is_early) {
            axis = Vec3::AXES[hinge] * axis[hinge].signum();
        }
        let turned = Quat::from_axis_angle(axis, sine.atan2(from.dot(to)).min(self.step)) * own;
        Some(self.limits.map_or_else(|| turned.normalize(), |limits| limits.clamp(turned, is_early)))
    }
}

impl Limits {
    pub fn new(a: Vec3, b: Vec3) -> Self {
        let (min, max) = (a.min(b), a.max(b));
        let free = Vec::from_iter((0..3).filter(|&axis| min[axis] != 0.0 || max[axis] != 0.0));
        // The middle angle cannot pass a quarter turn.
        let is_narrow = |axis: usize| -FRAC_PI_2 < min[axis] && max[axis] < FRAC_PI_2;
        let order = match [0, 1].map(is_narrow) {
            [true, _] => (EulerRot::YXZ, [1, 0, 2]),
            [_, true] => (EulerRot::ZYX, [2, 1, 0]),
            _ => (EulerRot::XZY, [0, 2, 1]),
        };
        Self { min, max, hinge: if let [only] = free[..] { Some(only) } else { None }, order }
    }

    pub fn is_locked(&self) -> bool {
        self.min == Vec3::ZERO && self.max == Vec3::ZERO
    }

    /// An overshoot that `bounces` back from its limit is what starts a straight knee bending.
    fn clamp(&self, rotation: Quat, bounces: bool) -> Quat {
        const STEEPEST: f32 = 88.0_f32.to_radians();
        let (euler, axes) = self.order;
        let limited = |axis: usize, angle: f32| {
            let angle = if axis == axes[1] { angle.clamp(-STEEPEST, STEEPEST) } else { angle };
            let range = self.min[axis]..=self.max[axis];
            let clamped = angle.min(*range.end()).max(*range.start());
            Some(2.0 * clamped - angle).filter(|bounced| bounces && range.contains(bounced)).unwrap_or(clamped)
        };
        // Knees take most of a dance's time, and need only one of the three angles.
        if self.hinge == Some(0) && euler == EulerRot::ZYX {
            let [x, y, z, w] = rotation.to_array();
            return Quat::from_rotation_x(limited(0, (2.0 * (w * x + y * z)).atan2(1.0 - 2.0 * (x * x + y * y))));
        }
        let (a, b, c) = rotation.normalize().to_euler(euler);
        Quat::from_euler(euler, limited(axes[0], a), limited(axes[1], b), limited(axes[2], c))
    }
}
