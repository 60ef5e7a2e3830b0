//! Dragging a humanoid by its hands, feet, elbows, knees and hips.

use super::Poser;
use crate::model::{Bone, Hinge, Side, Transform, aim, fold, spin};
use glam::{Mat3, Quat, Vec3};

/// The farthest that an elbow or a knee is bent.
const MOST_BEND: f32 = 160_f32.to_radians();
/// The farthest that an ankle is turned from its rest to keep a dragged foot level.
const MOST_ANKLE: f32 = 35_f32.to_radians();
/// The share of an arm's twist that its elbow takes off its shoulder, and the most that it takes.
const ELBOW_TWIST: f32 = 2.0 / 3.0;
const MOST_ELBOW_TWIST: f32 = 60_f32.to_radians();
/// Where the left elbow of a figure that faces +Z points at ease: with the hand low, and with it overhead.
const EASY_ELBOW: [Vec3; 2] = [Vec3::new(0.9, -1.5, -0.6), Vec3::new(1.2, -1.0, 1.0)];

/// An arm or a leg of one model.
#[derive(Clone, Copy)]
pub(super) struct Limb {
    pub hinge: Hinge,
    /// Its upper bone, its lower bone and its end.
    pub nodes: [usize; 3],
    /// What it bends about, in its upper bone's own axes.
    pub axis: Vec3,
    /// The same in its lower bone's.
    lower_axis: Vec3,
    /// Its end's rotation on its lower bone at rest.
    end_at_rest: Quat,
}

/// The turn that lays one unit direction on another, and the unit axis across the first on that across the second.
pub(super) fn alignment([from, across_from]: [Vec3; 2], [to, across_to]: [Vec3; 2]) -> Quat {
    let frame = |along: Vec3, across: Vec3| {
        let across = across.reject_from_normalized(along).normalize_or(along.any_orthonormal_vector());
        Mat3::from_cols(along, across, along.cross(across))
    };
    Quat::from_mat3(&(frame(to, across_to) * frame(from, across_from).transpose())).normalize()
}

impl Poser<'_> {
    /// Whether [`Poser::drag`] takes a node: a humanoid's hand, foot, elbow, knee or hips.
    pub fn can_drag(&self, node: usize) -> bool {
        let mut limbs = Hinge::all().filter_map(|hinge| self.nodes_of(hinge));
        self.model.node_of(Bone::Hips) == Some(node) || limbs.any(|nodes| nodes[1..].contains(&node))
    }

    /// Brings a joint toward `goal`, in the model's space. A hand or a foot takes its limb along, an elbow or a knee
    /// swings between the ends of its limb, and the hips leave the feet where they are.
    pub fn drag(&mut self, node: usize, goal: Vec3) {
        let limbs = self.at_rest().limbs();
        if self.model.node_of(Bone::Hips) == Some(node) {
            let legs = Vec::from_iter(limbs.into_iter().filter(|limb| matches!(limb.hinge.end, Bone::Foot(_))));
            self.release(&Vec::from_iter(legs.iter().flat_map(|leg| leg.nodes)));
            let feet = Vec::from_iter(legs.iter().map(|leg| (self.at(leg.nodes[2]), self.rotation(leg.nodes[2]))));
            self.change(node, Transform { translation: goal - self.at(node), ..Transform::IDENTITY });
            for (leg, (at, rotation)) in legs.into_iter().zip(feet) {
                self.reach(leg, at);
                self.turn_end(leg, rotation);
            }
        } else if let Some(&limb) = limbs.iter().find(|limb| limb.nodes[1..].contains(&node)) {
            self.release(&limb.nodes);
            let ([_, lower, end], level) = (limb.nodes, self.rotation(limb.nodes[2]));
            if node == lower {
                self.swing(limb, goal);
            } else {
                self.reach(limb, goal);
            }
            if matches!(limb.hinge.end, Bone::Foot(_)) && self.rotation(end) != level {
                self.turn_end(limb, (self.rotation(lower) * limb.end_at_rest).rotate_towards(level, MOST_ANKLE));
            }
        }
    }

    fn nodes_of(&self, hinge: Hinge) -> Option<[usize; 3]> {
        Some([self.model.node_of(hinge.upper)?, self.model.node_of(hinge.lower)?, self.model.node_of(hinge.end)?])
    }

    /// The unit directions of a limb's two bones.
    pub(super) fn directions(&self, nodes: [usize; 3]) -> Option<[Vec3; 2]> {
        let [root, joint, end] = nodes.map(|node| self.at(node));
        Some([(joint - root).try_normalize()?, (end - joint).try_normalize()?])
    }

    /// The limbs of a model that is at rest. One that rests straight is taken to have been swung from the T-pose.
    pub(super) fn limbs(&self) -> Vec<Limb> {
        let limb = |hinge: Hinge| {
            let nodes = self.nodes_of(hinge)?;
            let ([upper, lower], body) = (self.directions(nodes)?, self.body_axes(hinge));
            let swung = aim(body, Some(hinge.along), upper) * hinge.along.cross(hinge.bends);
            let is_bent = upper.cross(lower).length() > Hinge::BENT;
            let axis = if is_bent { upper.cross(lower).normalize() } else { swung };
            let [upper, lower, end] = nodes.map(|node| self.rotation(node));
            let [axis, lower_axis] = [upper, lower].map(|bone| bone.inverse() * axis);
            Some(Limb { hinge, nodes, axis, lower_axis, end_at_rest: lower.inverse() * end })
        };
        Hinge::all().filter_map(limb).collect()
    }

    /// The turn from an upright figure that faces +Z to the part of the trunk that a limb hangs from.
    fn body_axes(&self, hinge: Hinge) -> Quat {
        let pair = |bone: fn(Side) -> Bone| {
            Some([self.at(self.model.node_of(bone(Side::Left))?), self.at(self.model.node_of(bone(Side::Right))?)])
        };
        let (shoulders, hips) = (pair(Bone::UpperArm), pair(Bone::UpperLeg));
        let up = shoulders.zip(hips).map_or(Vec3::Y, |([a, b], [c, d])| a + b - c - d);
        let girdle = if matches!(hinge.end, Bone::Hand(_)) { shoulders } else { hips };
        let left = girdle.and_then(|[left, right]| (left - right).try_normalize());
        left.map_or(self.model.facing(), |left| alignment([Vec3::X, Vec3::Y], [left, up]))
    }

    fn reach(&mut self, limb: Limb, goal: Vec3) {
        /// Under a bone that is stretched along one axis, lengths change as the limb turns.
        const ROUNDS: usize = 6;
        for _ in 0..ROUNDS {
            let before = self.at(limb.nodes[2]);
            let Some(turns) = self.turns_to(limb, goal) else { return };
            self.turn_limb(limb, turns);
            self.ease_shoulder(limb);
            if self.at(limb.nodes[2]).distance(before) < 1e-4 * goal.distance(self.at(limb.nodes[0])) {
                return;
            }
        }
    }

    /// What a limb whose bones have these directions bends about. One that is well bent stays in its plane, unless it
    /// is bent the wrong way.
    fn bend_axis(&self, limb: Limb, [upper, lower]: [Vec3; 2]) -> Vec3 {
        let (across, hinge) = (upper.cross(lower), self.rotation(limb.nodes[0]) * limb.axis);
        if upper.angle_between(lower) > Hinge::BENT.asin() && across.dot(hinge) > 0.0 {
            across.normalize()
        } else if matches!(limb.hinge.end, Bone::Hand(_)) {
            // The upper arm has only a part of the arm's twist.
            self.rotation(limb.nodes[1]) * limb.lower_axis
        } else {
            hinge
        }
    }

    /// The turns of a limb's two bones that bring its end to `goal`, and bend it about its hinge alone.
    fn turns_to(&self, limb: Limb, goal: Vec3) -> Option<[Quat; 2]> {
        let ([root, joint, end], [upper, lower]) = (limb.nodes.map(|node| self.at(node)), self.directions(limb.nodes)?);
        let ([a, b], bend) = ([root.distance(joint), joint.distance(end)], upper.angle_between(lower));
        let (old, new) = ((end - root).try_normalize()?, (goal - root).try_normalize()?);
        if goal.distance(end) < 1e-5 * (a + b) {
            return None;
        }
        let axis = self.bend_axis(limb, [upper, lower]);
        let distance = goal.distance(root).max((a * a + b * b + 2.0 * a * b * MOST_BEND.max(bend).cos()).sqrt());
        let mut pole = aim(Quat::IDENTITY, Some(old), new) * old.cross(axis).normalize_or_zero();
        // An elbow that is only now being bent or raised has no side of its own yet, and goes where one at ease does.
        if let Bone::Hand(side) = limb.hinge.end {
            let new_bend = ((distance * distance - a * a - b * b) / (2.0 * a * b)).clamp(-1.0, 1.0).acos();
            let body = self.body_axes(limb.hinge);
            let [was, height] = [old, new].map(|way| way.dot(body * Vec3::Y).max(0.0));
            let freedom = ((new_bend - bend) * (1.0 - bend).max(0.0)).max(height - was).clamp(0.0, 1.0);
            let ease = EASY_ELBOW[0].lerp(EASY_ELBOW[1], height);
            pole += body * ease.with_x(ease.x * side.outward().x) * 2.0 * freedom;
        }
        let pole = pole.reject_from_normalized(new).try_normalize()?;
        let [to_joint, to_end] = fold([a, b], new, distance, pole);
        let turn = |from, to: Vec3| Some(alignment([from, axis], [to.try_normalize()?, pole.cross(new)]));
        Some([turn(upper, to_joint)?, turn(lower, to_end)?])
    }

    /// Turns a limb about the line between its ends, so that its joint points toward `goal`.
    fn swing(&mut self, limb: Limb, goal: Vec3) {
        let [root, joint, end] = limb.nodes.map(|node| self.at(node));
        let Some((line, ways)) = (end - root).try_normalize().zip(self.directions(limb.nodes)) else { return };
        let bulge = (joint - root).reject_from_normalized(line);
        // A straight limb twists as if its joint stood out by this much.
        let least = 0.2 * root.distance(joint);
        let pole = line.cross(self.bend_axis(limb, ways));
        let from = (bulge + pole * (least - bulge.length()).max(0.0)).clamp_length_min(least);
        let turn = spin(line, from, (from + goal - joint).reject_from_normalized(line));
        self.turn_limb(limb, [turn; 2]);
        self.ease_shoulder(limb);
    }

    /// Takes most of the twist out of an upper arm, whose skin it would wring at the shoulder. The forearm stays as it is.
    fn ease_shoulder(&mut self, limb: Limb) {
        let (Bone::Hand(_), Some(ways @ [along, _])) = (limb.hinge.end, self.directions(limb.nodes)) else { return };
        let (now, own) = (self.rotation(limb.nodes[0]), self.offset(limb.nodes[0]).rotation);
        let untwisted = aim(now * own.inverse(), Some(now.inverse() * along), along);
        let twist_to = |from: Vec3, to: Vec3| spin(along, from, to.reject_from_normalized(along));
        let axis = self.bend_axis(limb, ways);
        let relief = twist_to(axis, untwisted * limb.axis);
        let relief = Quat::IDENTITY.rotate_towards(Quat::IDENTITY.slerp(relief, ELBOW_TWIST), MOST_ELBOW_TWIST);
        self.turn_limb(limb, [relief * twist_to(now * limb.axis, axis), Quat::IDENTITY]);
    }

    /// Turns a limb's two bones, with its end and all else that goes with them, wherever in the hierarchy that hangs.
    fn turn_limb(&mut self, limb: Limb, [upper, lower]: [Quat; 2]) {
        let Some(humanoid) = &self.model.humanoid else { return };
        let [root, joint, _] = limb.nodes.map(|node| self.at(node));
        let (before, originals) = (self.clone(), self.model.originals());
        let riders = self.model.riders(humanoid, &self.at_rest().matrices);
        for (&node, &bone) in &riders {
            let (turn, at) = match before.at(node) {
                at if bone == limb.hinge.upper => (upper, root + upper * (at - root)),
                at if bone == limb.hinge.lower || bone == limb.hinge.end => {
                    (lower, root + upper * (joint - root) + lower * (at - joint))
                }
                _ => continue,
            };
            let carrier = self.model.lineage(node).skip(1).find_map(|above| riders.get(&originals[above]));
            let is_attached =
                bone == limb.hinge.upper || limb.nodes.contains(&node) && carrier == bone.parent().as_ref();
            let shift = if is_attached { Vec3::ZERO } else { at - self.at(node) };
            // An end that hangs from its limb has been turned with it.
            if !(is_attached && bone == limb.hinge.end) {
                self.place(node, turn * before.rotation(node), shift);
            }
        }
    }

    fn turn_end(&mut self, limb: Limb, rotation: Quat) {
        self.place(limb.nodes[2], rotation, Vec3::ZERO);
    }

    /// Gives a node a rotation in the model, and shifts it there.
    fn place(&mut self, node: usize, rotation: Quat, shift: Vec3) {
        let offset = self.carried(node, rotation * self.rotation(node).inverse(), shift);
        self.put(node, self.tidied(node, offset));
        self.settle();
    }
}
