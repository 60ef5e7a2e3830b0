//! Finding the humanoid in a skeleton: from a VRM map, else from its bones' names, else from its shape.

mod corrections;
mod fingers;
mod limbs;
mod names;
mod shape;
mod stance;
mod tree;
mod trunk;

pub(super) use names::without_namespace;
pub(super) use stance::{ByBone, Place, Stance, nearest_axis};

use super::{error::Result, folder::Folder};
use crate::model::{Bone, Humanoid, Model, Pose, Rule, Side};
use glam::Vec3;
use limbs::{Limb, Limbs};
use std::{collections::BTreeMap, path::Path};
use tree::Tree;

pub(super) type Bones = BTreeMap<Bone, usize>;

/// The humanoid in a character, or in the skeleton of a motion.
pub(super) fn find(model: &Model) -> Option<Humanoid> {
    let declared = model.avatar.as_ref().map(|avatar| declared(&avatar.humanoid));
    let declared = declared.filter(|bones| bones.contains_key(&Bone::Hips));
    Some(facing(model, declared.or_else(|| whole_body(model)).or_else(|| by_vrm_names(model))?))
}

/// For each node, whether it is a helper, which is seldom posed by hand: its name says that it twists, adjusts or
/// steers another bone, it follows other bones or a spring, or no skin hangs from it. A humanoid's bone is never one.
pub fn helper_bones(model: &Model) -> Vec<bool> {
    let tree = Tree::new(model);
    let is_helper = |node| tree.is(node, names::Part::Helper) || tree.carried[node] == 0.0;
    let mut helpers = Vec::from_iter((0..model.nodes.len()).map(is_helper));
    let rules = model.linkage.iter().flat_map(|linkage| &linkage.rules);
    let appended = rules.filter(|rule| matches!(rule, Rule::Append(_))).flat_map(Rule::moved);
    model.spring_nodes().chain(appended).for_each(|node| helpers[node] = true);
    model.humanoid_nodes().for_each(|node| helpers[node] = false);
    helpers
}

/// Applies the user's corrections, from the file beside `path`.
pub(super) fn correct(model: &mut Model, folder: &Folder, path: &Path) -> Result<()> {
    let file_name = &path.file_name().unwrap_or_default().to_string_lossy();
    let found = model.humanoid.as_ref().map(|humanoid| &humanoid.bones);
    if let Some(bones) = corrections::apply(model, found, folder, file_name)? {
        model.humanoid = (!bones.is_empty()).then(|| facing(model, bones));
    }
    Ok(())
}

/// The bones of a VRM map. Names that the specification lacks are passed over.
pub(super) fn declared(names: &BTreeMap<String, usize>) -> Bones {
    Bone::all().filter_map(|bone| Some((bone, *names.get(&bone.to_string())?))).collect()
}

/// Adds the direction that the bones face.
pub(super) fn facing(model: &Model, bones: Bones) -> Humanoid {
    Humanoid { forward: Stance::at_rest(model, &bones).forward(), bones }
}

/// VRM's own names are trusted even on a part of a body.
fn by_vrm_names(model: &Model) -> Option<Bones> {
    let bones =
        declared(&model.nodes.iter().enumerate().rev().map(|(index, node)| (node.name.clone(), index)).collect());
    let has_limb = bones.keys().any(|bone| matches!(bone, Bone::UpperArm(_) | Bone::UpperLeg(_)));
    (has_limb && bones.contains_key(&Bone::Hips)).then_some(bones)
}

fn whole_body(model: &Model) -> Option<Bones> {
    // The hips, and two bones for each limb.
    const FEWEST_BONES: usize = 9;
    if model.nodes.len() < FEWEST_BONES {
        return None;
    }
    let tree = Tree::new(model);
    let body = |limbs: Limbs| {
        let bones = assemble(&tree, limbs)?;
        let rest = Stance::at_rest(model, &bones);
        // An animal's legs can have a human's names. A motion may rest in any pose, or in none.
        let stands = rest.is_biped() || Stance::as_bound(model, &bones).is_some_and(|bound| bound.is_biped());
        let bones = if feet_point_backward(model, &bones, &rest) { assemble(&tree, limbs.swapped())? } else { bones };
        (stands || tree.is_motion).then_some(bones)
    };
    match limbs::by_names(&tree) {
        Some(limbs) => body(limbs),
        None => shape::limbs(&tree).and_then(body),
    }
}

/// If they do, what is called the left is the right. Without bones for the toes, the feet's skin tells.
fn feet_point_backward(model: &Model, bones: &Bones, rest: &Stance) -> bool {
    if !rest.is_neutral() {
        return false;
    }
    let (forward, up) = (rest.orientation() * Vec3::Z, rest.orientation() * Vec3::Y);
    let toes = Side::BOTH.map(|side| rest.direction(Bone::Foot(side), Bone::Toes(side)).map(|toes| toes.dot(forward)));
    if let [Some(left), Some(right)] = toes {
        return left.max(right) < -0.3;
    }
    let Some((ankles, knees)) = rest.between(Bone::Foot).zip(rest.between(Bone::LowerLeg)) else { return false };
    let of_shins = model
        .hanging([Bone::LowerLeg, Bone::Foot].into_iter().flat_map(|bone| Side::BOTH.map(|side| bones[&bone(side)])));
    let places = model.posed_positions(None, 0.0, &Pose::new()).into_iter().zip(&model.vertices);
    let of_legs = places.filter(|(_, vertex)| of_shins[model.main_node(vertex)]).map(|(at, _)| at - ankles);
    let of_feet = of_legs.filter(|at| at.dot(up) < 0.25 * knees.distance(ankles)).map(|at| at.dot(forward));
    let (heel, toe) = of_feet.fold((0.0_f32, 0.0_f32), |(heel, toe), ahead| (heel.max(-ahead), toe.max(ahead)));
    heel > 1.3 * toe
}

fn assemble(tree: &Tree, limbs: Limbs) -> Option<Bones> {
    let mut bones = trunk::find(tree, &limbs)?;
    for ((side, arm), leg) in Side::BOTH.into_iter().zip(limbs.arms).zip(limbs.legs) {
        let links = |Limb { upper, lower, end }| [Some(upper), Some(lower), end];
        let named =
            [Bone::UpperArm, Bone::LowerArm, Bone::Hand, Bone::UpperLeg, Bone::LowerLeg, Bone::Foot, Bone::Toes];
        let nodes = links(arm).into_iter().chain(links(leg)).chain([limbs::toes(tree, leg)]);
        bones.extend(named.into_iter().zip(nodes).filter_map(|(bone, node)| Some((bone(side), node?))));
        bones.extend(arm.end.into_iter().flat_map(|hand| fingers::find(tree, side, hand)));
    }
    let mut nodes = Vec::from_iter(bones.values());
    nodes.sort_unstable();
    nodes.is_sorted_by(|a, b| a < b).then_some(bones)
}
