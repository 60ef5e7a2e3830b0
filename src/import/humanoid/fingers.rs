//! The fingers of a hand: by name, by number, or by their places.

use super::{
    names::Part,
    tree::{Tree, most},
};
use crate::model::{Bone, Finger, Side};

pub(super) fn find(tree: &Tree, side: Side, hand: usize) -> Vec<(Bone, usize)> {
    let below: Vec<usize> = tree.below(hand).into_iter().take(256).collect();
    let mut fingers = by_names(tree, &below);
    if fingers.is_empty() {
        fingers = by_shape(tree, hand);
    }
    let mut bones = Vec::new();
    for (finger, mut chain) in fingers {
        // Of four, either the first lies in the palm, and starts near the wrist, or the last only marks the tip.
        let has_four = chain.get(3).is_some_and(|&last| tree.weight[last] > 0.0);
        let is_palm = has_four && tree.distance(hand, chain[0]) < 0.55 * tree.distance(hand, chain[1]);
        chain.drain(..usize::from(is_palm && finger != Finger::Thumb));
        // A lone bone is mostly a marker in motion capture.
        chain.truncate(if chain.len() > 1 { 3 } else { 0 });
        bones.extend((0..).zip(chain).map(|(link, node)| (Bone::Finger(side, finger, link), node)));
    }
    bones
}

fn by_names(tree: &Tree, below: &[usize]) -> Vec<(Finger, Vec<usize>)> {
    let number = |node: usize| tree.labels[node].digit.filter(|_| tree.is(node, Part::Digit));
    // A Biped counts from a thumb of 0, and XPS from a thumb of 1.
    let has_thumb = below.iter().any(|&node| tree.is(node, Part::Finger(Finger::Thumb)));
    let lowest = below.iter().filter_map(|&node| number(node)).min().unwrap_or(0);
    let thumb = if has_thumb { lowest.saturating_sub(1) } else { lowest.min(1) };
    let finger_of = |node: usize| match tree.labels[node].part? {
        Part::Finger(finger) => Some(finger),
        _ => Finger::ALL.get((number(node)? - thumb) as usize).copied(),
    };
    let chain = |finger| {
        let own =
            |nodes: &[usize]| tree.likeliest(nodes.iter().copied().filter(|&node| finger_of(node) == Some(finger)));
        let first = below
            .iter()
            .copied()
            .filter(|&node| !tree.above(node).any(|above| below.contains(&above) && finger_of(above) == Some(finger)));
        let chain: Vec<usize> =
            std::iter::successors(own(&Vec::from_iter(first)), |&node| own(&tree.children[node])).collect();
        (!chain.is_empty()).then_some((finger, chain))
    };
    Finger::ALL.into_iter().filter_map(chain).collect()
}

/// The thumb starts nearest to the wrist, and the others follow in a row.
fn by_shape(tree: &Tree, hand: usize) -> Vec<(Finger, Vec<usize>)> {
    let mut chains: Vec<Vec<usize>> = tree.branches(hand).map(|node| tree.chain(node)).collect();
    chains.retain(|chain| chain.len() > 1);
    let thumb = most(&chains, |chain| -tree.distance(hand, chain[chain.len().saturating_sub(3)]));
    let Some(thumb) = thumb.filter(|_| (3..=5).contains(&chains.len())).map(|chain| chain[1]) else {
        return Vec::new();
    };
    chains.sort_by(|a, b| tree.distance(thumb, a[1]).total_cmp(&tree.distance(thumb, b[1])));
    Finger::ALL.into_iter().zip(chains).collect()
}
