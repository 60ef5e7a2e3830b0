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
use crate::model::{Bone, Humanoid, Model, Pose, Side};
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
    let tree = Tree::new(model, &model.node_matrices(None, 0.0, &Pose::new()));
    let body = |limbs: Limbs| {
        let bones = assemble(&tree, limbs)?;
        let rest = Stance::at_rest(model, &bones);
        // An animal's legs can have a human's names. A motion may rest in any pose, or in none.
        let stands = rest.is_biped() || Stance::as_bound(model, &bones).is_some_and(|bound| bound.is_biped());
        if rest.has_sides_swapped() {
            assemble(&tree, limbs.swapped())
        } else {
            (stands || tree.is_motion).then_some(bones)
        }
    };
    match limbs::by_names(&tree) {
        Some(limbs) => body(limbs),
        None => shape::limbs(&tree).and_then(body),
    }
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
