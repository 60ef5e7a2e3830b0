//! The hips, back, neck, head and shoulders, which the limbs lead to.

use super::{
    limbs::Limbs,
    names::Part,
    tree::{Tree, most},
};
use crate::model::{Bone, Side};
use std::collections::BTreeMap;

pub(super) fn find(tree: &Tree, limbs: &Limbs) -> Option<BTreeMap<Bone, usize>> {
    let (arms, legs) = (limbs.arms.map(|arm| arm.upper), limbs.legs.map(|leg| leg.upper));
    let (chest, pelvis) = (tree.fork(arms[0], arms[1])?, tree.fork(legs[0], legs[1])?);
    let hips_above = |node| tree.named(tree.model.lineage(node), None, Part::Hips).next();
    // A Biped's legs hang from its spine.
    let waist = tree.fork(chest, pelvis)?;
    let root =
        hips_above(waist).filter(|_| tree.is(waist, Part::Spine) || tree.is(waist, Part::Helper)).unwrap_or(waist);
    // A character's hips must carry all of it. In a motion, it is the pelvis that shows how they turn.
    let hips = hips_above(pelvis).filter(|&hips| tree.is_motion && tree.path(root, hips).len() == 1).unwrap_or(root);
    let mut bones = BTreeMap::from([(Bone::Hips, hips)]);

    let head = head(tree, chest, limbs);
    let mut column = tree.path(root, head.unwrap_or(chest));
    column.retain(|&node| !tree.is(node, Part::Helper) && Some(node) != head && node != hips);
    // Where the arms do not hang from the spine, their height says where it ends.
    let to_chest = tree.path(root, chest);
    let (low, high) = (tree.at[legs[0]].midpoint(tree.at[legs[1]]), tree.at[arms[0]].midpoint(tree.at[arms[1]]));
    let is_back = |node: usize| match to_chest[..] {
        [] => (tree.at[node] - high).dot(high - low) < 0.0,
        _ => to_chest.contains(&node),
    };
    let (back, neck) =
        column.split_at(column.iter().take_while(|&&node| is_back(node) && !tree.is(node, Part::Neck)).count());
    let spread = if back.len() > 3 { vec![back[0], back[back.len() / 2], back[back.len() - 1]] } else { back.to_vec() };
    bones.extend(Bone::BACK.into_iter().zip(spread));
    bones.extend(neck.iter().find(|&&node| tree.is(node, Part::Neck)).or(neck.first()).map(|&neck| (Bone::Neck, neck)));
    bones.extend(head.map(|head| (Bone::Head, head)));

    for (side, arm) in Side::BOTH.into_iter().zip(arms) {
        let between = || tree.path(chest, arm).into_iter().filter(|&node| node != arm && !tree.is(node, Part::Helper));
        let named = tree.likeliest(between().filter(|&node| tree.is(node, Part::Shoulder)));
        let elsewhere = tree.named(tree.all(), tree.labels[arm].side, Part::Shoulder).filter(|&node| node != arm);
        let apart = || tree.likeliest(elsewhere).filter(|_| to_chest.is_empty() && tree.labels[arm].side.is_some());
        bones.extend(named.or_else(|| between().next()).or_else(apart).map(|node| (Bone::Shoulder(side), node)));
    }
    Some(bones)
}

fn head(tree: &Tree, chest: usize, limbs: &Limbs) -> Option<usize> {
    let is_head = |node: usize| tree.is(node, Part::Head) || tree.is(node, Part::HeadOrNeck);
    let named = tree.below(chest).into_iter().filter(|&node| is_head(node) && tree.labels[node].side.is_none());
    // XPS calls its jaw `head jaw`, and that hangs from the head.
    let is_first = |&node: &usize| !tree.above(node).any(|above| above > chest && is_head(above));
    // `head neck 1` is only the neck if `head neck 2` or `head` follows.
    let is_plain = |node: usize| is_head(node) && tree.labels[node].extras == 0;
    let next = |&node: &usize| {
        let is_neck = is_plain(node) && tree.is(node, Part::HeadOrNeck);
        tree.branches(node).find(|&child| is_neck && is_plain(child))
    };
    std::iter::successors(tree.likeliest(named.take(64).filter(is_first)), next).last().or_else(|| {
        let (arms, legs) = (limbs.arms.map(|arm| arm.upper), limbs.legs.map(|leg| leg.upper));
        let to_limbs = tree.model.carrying(arms.into_iter().chain(legs));
        let up = tree.at[arms[0]] + tree.at[arms[1]] - tree.at[legs[0]] - tree.at[legs[1]];
        let next = |&node: &usize| {
            let rises = |&child: &usize| tree.is(child, Part::Spine) || (tree.at[child] - tree.at[node]).dot(up) >= 0.0;
            let central = tree.branches(node).filter(|&child| !to_limbs[child] && tree.labels[child].side.is_none());
            most(central.filter(rises), |child| tree.carried[child])
        };
        let chain: Vec<usize> = std::iter::successors(next(&chest), next).collect();
        // Rigify numbers its spine up to the head.
        let last_named = chain.iter().rposition(|&node| tree.is(node, Part::Spine) || tree.is(node, Part::Neck));
        most(chain.into_iter().skip(last_named.unwrap_or(0)).take(3), |node| tree.weight[node])
    })
}
