//! Arms and legs where names say nothing: two pairs of long, mirrored chains, on a figure that stands.

use super::{
    limbs::{Limb, Limbs},
    names::Part,
    tree::{Tree, most},
};
use crate::model::Side;
use glam::Vec3;

pub(super) fn limbs(tree: &Tree) -> Option<Limbs> {
    let pairs = pairs(tree);
    [Vec3::Y, Vec3::Z].into_iter().find_map(|up| standing(tree, &pairs, up))
}

/// Two limbs that start at one node and are equally long.
#[derive(Clone, Copy)]
struct Pair {
    fork: usize,
    limbs: [Limb; 2],
    length: f32,
}

fn pairs(tree: &Tree) -> Vec<Pair> {
    /// Bounds the work on a scene that is no figure at all.
    const MOST_CHAINS: usize = 512;
    let forks = tree.all().filter(|&node| tree.branches(node).nth(1).is_some());
    let starts = forks.flat_map(|fork| tree.branches(fork).map(move |start| (fork, start)));
    let limbs: Vec<_> =
        starts.filter_map(|(fork, start)| Some((fork, limb(tree, fork, start)?))).take(MOST_CHAINS).collect();
    let lengths = |limb: Limb| [limb.upper, limb.end.unwrap_or(limb.lower)].map(|node| tree.distance(node, limb.lower));
    let mut pairs = Vec::new();
    for (index, &(fork, a)) in limbs.iter().enumerate() {
        for &(_, b) in limbs[..index].iter().filter(|other| other.0 == fork) {
            let ([a1, a2], [b1, b2]) = (lengths(a), lengths(b));
            let length = a1 + a2;
            let is_pair =
                (a1 - b1).abs() + (a2 - b2).abs() < 0.1 * length && tree.distance(a.upper, b.upper) > 0.05 * length;
            pairs.extend(is_pair.then_some(Pair { fork, limbs: [a, b], length }));
        }
    }
    pairs
}

/// The two longest bones in a row, in the chain from `start`.
fn limb(tree: &Tree, fork: usize, start: usize) -> Option<Limb> {
    let mut joints = tree.chain(start);
    joints.retain(|&node| !tree.is(node, Part::Helper) || tree.model.nodes[node].hidden);
    joints.retain(|&node| tree.distance(fork, node) > 1e-6);
    joints.dedup_by(|a, b| tree.distance(*a, *b) < 1e-6);
    let best = most(joints.windows(3), |three| tree.distance(three[0], three[1]) * tree.distance(three[1], three[2]))?;
    Some(Limb { upper: best[0], lower: best[1], end: Some(best[2]) })
}

fn standing(tree: &Tree, pairs: &[Pair], up: Vec3) -> Option<Limbs> {
    let tops = |pair: &Pair| pair.limbs.map(|limb| tree.at[limb.upper]);
    let ends = |pair: &Pair| pair.limbs.map(|limb| tree.at[limb.end.unwrap_or(limb.lower)]);
    let middle = |[a, b]: [Vec3; 2]| a.midpoint(b);
    let skin = |pair: &Pair| pair.limbs.iter().map(|limb| tree.carried[limb.upper]).fold(f32::INFINITY, f32::min);

    // Legs reach lower than a skirt does.
    let hangs = |pair: &&Pair| (middle(tops(pair)) - middle(ends(pair))).dot(up) > 0.8 * pair.length;
    let legs =
        most(pairs.iter().filter(hangs), |pair| pair.length - 2.0 * ends(pair)[0].dot(up).max(ends(pair)[1].dot(up)))?;
    let across = (tops(legs)[0] - tops(legs)[1]).reject_from(up).try_normalize()?;
    let is_arms = |pair: &&Pair| {
        let (rise, span) = (middle(tops(pair)) - middle(tops(legs)), tops(pair)[0] - tops(pair)[1]);
        let is_above = rise.dot(up) > (0.2 * legs.length).max(0.8 * rise.length());
        let is_across = span.dot(across).abs() > 0.9 * span.length();
        is_above && is_across && (0.35..2.5).contains(&(pair.length / legs.length)) && pair.fork != legs.fork
    };
    // Pigtails start further up the spine than arms do, and wings or a cape have less skin.
    let first_fork = pairs.iter().filter(is_arms).map(|pair| pair.fork).min()?;
    let arms = most(pairs.iter().filter(is_arms).filter(|pair| pair.fork == first_fork), skin)?;

    // Toes show the front, which the caller checks. Until then, names or the usual direction do.
    let usual = if across.x.abs() > across.z.abs().max(across.y.abs()) { across.x } else { across.cross(up).x } > 0.0;
    let first_is_left = tree.labels[legs.limbs[0].upper].side.map_or(usual, |side| side == Side::Left);
    let left = if first_is_left { across } else { -across };
    let ordered = |pair: &Pair| {
        let [a, b] = pair.limbs;
        if (tops(pair)[0] - tops(pair)[1]).dot(left) > 0.0 { [a, b] } else { [b, a] }
    };
    Some(Limbs { arms: ordered(arms), legs: ordered(legs) })
}
