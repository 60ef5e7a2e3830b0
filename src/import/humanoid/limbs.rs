//! Arms and legs, by their names. Elbows and knees are named most alike, so the search starts there.

use super::{
    names::Part,
    tree::{Tree, most},
};
use crate::model::Side;

/// The nodes of an arm or a leg.
#[derive(Clone, Copy)]
pub(super) struct Limb {
    pub upper: usize,
    pub lower: usize,
    /// The hand or the foot.
    pub end: Option<usize>,
}

/// Left, then right.
#[derive(Clone, Copy)]
pub(super) struct Limbs {
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

impl Limbs {
    pub fn swapped(self) -> Self {
        Self { arms: [self.arms[1], self.arms[0]], legs: [self.legs[1], self.legs[0]] }
    }
}

/// The names in a limb, from the trunk outward.
struct Kind {
    girdle: Part,
    upper: Part,
    any: Part,
    lower: Part,
    end: Part,
}

const ARM: Kind =
    Kind { girdle: Part::Shoulder, upper: Part::UpperArm, any: Part::Arm, lower: Part::LowerArm, end: Part::Hand };
const LEG: Kind =
    Kind { girdle: Part::Hips, upper: Part::UpperLeg, any: Part::Leg, lower: Part::LowerLeg, end: Part::Foot };

pub(super) fn by_names(tree: &Tree) -> Option<Limbs> {
    let pair = |kind| Some([limb(tree, Side::Left, kind)?, limb(tree, Side::Right, kind)?]);
    Some(Limbs { arms: pair(&ARM)?, legs: pair(&LEG)? })
}

fn limb(tree: &Tree, side: Side, kind: &Kind) -> Option<Limb> {
    /// Bounds the work on a skeleton that repeats one name.
    const MOST_CANDIDATES: usize = 64;
    let side = Some(side);
    let named = |part| tree.named(tree.all(), side, part).take(MOST_CANDIDATES);
    // Mixamo's `LeftLeg` is the shin, which its place below the thigh shows.
    let is_second = |&node: &usize| {
        [kind.upper, kind.any].iter().any(|&part| tree.named(tree.above(node), side, part).next().is_some())
    };
    let middles: Vec<usize> = named(kind.lower).chain(named(kind.any).filter(is_second)).collect();
    // Knee pads and the like have no foot below them.
    let leading = tree.model.carrying(named(kind.end));
    let rank = |node: usize| (tree.carried[node] > 0.0, leading[node], tree.is(node, kind.lower));
    let best = middles.iter().map(|&node| rank(node)).max()?;
    let lower = tree.likeliest(middles.into_iter().filter(|&node| rank(node) == best))?;

    let end = tree.likeliest(tree.named(tree.below(lower), side, kind.end));
    let above = |part| tree.named(tree.above(lower), side, part);
    // Of XPS's `shoulder 1` and `shoulder 2`, the upper arm is about as long as the forearm.
    let fit = |node| -(tree.distance(node, lower) - end.map_or(0.0, |end| 1.1 * tree.distance(lower, end))).abs();
    let upper = (tree.likeliest(above(kind.upper)))
        .or_else(|| most(above(kind.any), fit))
        .or_else(|| most(above(kind.girdle), fit))
        .or_else(|| tree.likeliest(named(kind.upper)))?;

    let length = tree.distance(upper, lower);
    // Of XPS's `wrist 1` and `wrist 2`, the first only twists. A forearm is nearly as long as its upper arm.
    let next = |&node: &usize| {
        let is_alike = |&child: &usize| tree.labels[child].extras == tree.labels[node].extras;
        tree.named(tree.branches(node), side, Part::Hand).find(is_alike)
    };
    let end = most(std::iter::successors(end, next), |end| -(tree.distance(lower, end) - 0.9 * length).abs());
    let is_in_reach = |&node: &usize| (0.4 * length..2.5 * length).contains(&tree.distance(lower, node));
    // A foot that an animator places hangs from the root, and not from the leg.
    let apart = || tree.likeliest(named(kind.end).filter(|&node| tree.carried[node] > 0.0).filter(is_in_reach));
    let unnamed = || only(tree.branches(lower).filter(is_in_reach).filter(|&node| !tree.is(node, Part::Helper)));
    (length > 0.0).then(|| Limb { upper, lower, end: end.or_else(apart).or_else(unnamed) })
}

/// A foot with a bone for each toe has none for them all.
pub(super) fn toes(tree: &Tree, leg: Limb) -> Option<usize> {
    let foot = leg.end?;
    let is_first =
        |&node: &usize| tree.is(node, Part::Toes) && !tree.above(node).any(|above| tree.is(above, Part::Toes));
    let named: Vec<usize> = tree.below(foot).into_iter().take(64).filter(is_first).collect();
    let toes = match named[..] {
        // Below a foot with no skin of its own hangs its mesh.
        [] if tree.weight[foot] == 0.0 => None,
        [] => only(tree.branches(foot).filter(|&node| !tree.is(node, Part::Helper))),
        [toes] => Some(toes),
        _ => only(named.into_iter().filter(|&node| tree.carried[node] > 0.0)),
    };
    toes.filter(|&toes| tree.distance(foot, toes) > 0.05 * tree.distance(leg.upper, leg.lower))
}

fn only(mut nodes: impl Iterator<Item = usize>) -> Option<usize> {
    nodes.next().filter(|_| nodes.next().is_none())
}
