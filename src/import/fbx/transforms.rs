//! A node's translation, rotation and scale, from the properties that FBX makes those of.

use super::{
    layers::{Keyed, Property, ROTATION, SCALING, TRANSLATION, turn},
    samples::Samples,
};
use glam::{Quat, Vec3};
use ufbx::{
    Node,
    RotationOrder::{Spheric, Xyz, Xzy, Yxz, Yzx, Zxy, Zyx},
};

/// A joint whose angles jump, and that turns by more radians than this meanwhile, is really swung.
const MOST_IN_A_JUMP: f32 = std::f32::consts::FRAC_PI_3;

pub(super) const PROPERTIES: [&str; 10] = [
    TRANSLATION,
    ROTATION,
    SCALING,
    "RotationOrder",
    "PreRotation",
    "PostRotation",
    "RotationPivot",
    "RotationOffset",
    "ScalingPivot",
    "ScalingOffset",
];

/// What one take does to a node.
pub(super) struct Moving<'a> {
    /// As in [`PROPERTIES`], and then the scales of its [`helpers`].
    pub properties: Vec<Property<'a>>,
    /// Whether its order of angles and its fixed rotations count.
    has_axes: bool,
    is_helper: bool,
    /// What undoes the constant scale of its parent, if it ignores that.
    compensation: f32,
}

/// Where a joint ignores a scale that changes, `ufbx` has moved that scale to a helper beside the joint. These are the
/// helpers that scale a node's place, or a helper itself.
pub(super) fn helpers(node: &Node) -> impl Iterator<Item = &Node> {
    std::iter::successors(node.parent.as_deref(), |node| node.inherit_scale_node.as_deref())
        .map_while(|node| node.scale_helper.as_deref())
}

impl<'a> Moving<'a> {
    pub fn new(node: &Node, keyed: &Keyed<'a>) -> Self {
        let own = PROPERTIES.into_iter().map(|name| keyed.property(&node.element, name));
        Self {
            properties: own.chain(helpers(node).map(|helper| keyed.property(&helper.element, SCALING))).collect(),
            has_axes: node.use_rotation_space,
            is_helper: node.is_scale_helper,
            compensation: node.adjust_post_scale as f32,
        }
    }

    fn turns(&self, times: &[f64]) -> Samples<Quat> {
        let [order, pre, post] = [3, 4, 5].map(|index| self.properties[index].vectors(times));
        let orders = Samples::of([order.len()], |at| {
            [Xyz, Xzy, Yzx, Yxz, Zxy, Zyx, Spheric].get(order[at].x as usize).copied().unwrap_or(Xyz)
        });
        let mut turns = self.properties[1].turns(times, &orders, self.has_axes);
        if self.has_axes {
            let [pre, post] = [pre, post].map(|angles| Samples::of([angles.len()], |at| turn(angles[at], Xyz)));
            turns = Samples::of([pre.len(), turns.len(), post.len()], |at| pre[at] * turns[at] * post[at].inverse());
        }
        turns
    }

    pub fn sample(&self, times: &[f64]) -> (Samples<Vec3>, Samples<Quat>, Samples<Vec3>) {
        let vectors = |index: usize| self.properties[index].vectors(times);
        let [shift, scale, turn_pivot, turn_offset, scale_pivot, scale_offset] = [0, 2, 6, 7, 8, 9].map(vectors);
        let (mut turns, jumps) = (self.turns(times), self.properties[1].jumps(times));
        if !jumps.is_empty() {
            // Halfway from 179 to -179 degrees is not 0, so the turn goes the short way between the jump's ends.
            let ends = self.turns(&Vec::from_iter(jumps.values().flatten().copied()));
            for (index, (at, [from, to])) in jumps.into_iter().enumerate() {
                let (start, end) = (ends[2 * index], ends[2 * index + 1]);
                if start.angle_between(end) < MOST_IN_A_JUMP {
                    turns.0[at] = start.slerp(end, ((times[at] - from) / (to - from)) as f32);
                }
            }
        }
        turns.0.iter_mut().filter(|turn| turn.w.is_nan()).for_each(|turn| *turn = Quat::IDENTITY);
        let times_each = |a: Samples<Vec3>, b: Samples<Vec3>| Samples::of([a.len(), b.len()], |at| a[at] * b[at]);
        let helpers = || (PROPERTIES.len()..self.properties.len()).map(vectors);
        let mut shift = helpers().fold(shift, times_each);
        let pivots = [&turn_pivot, &turn_offset, &scale_pivot, &scale_offset];
        if pivots.iter().any(|pivot| pivot.0 != [Vec3::ZERO]) {
            let longest = pivots.iter().map(|pivot| pivot.len()).fold(1, usize::max);
            shift = Samples::of([shift.len(), turns.len(), scale.len(), longest], |at| {
                let scaled = scale_offset[at] + scale_pivot[at] * (1.0 - scale[at]);
                shift[at] + turn_offset[at] + turn_pivot[at] + turns[at] * (scaled - turn_pivot[at])
            });
        }
        // A helper's own scale is the first of those.
        let mut scale = if self.is_helper { helpers().skip(1).fold(scale, times_each) } else { scale };
        scale.0.iter_mut().for_each(|scale| *scale *= self.compensation);
        (shift, turns, scale)
    }
}
