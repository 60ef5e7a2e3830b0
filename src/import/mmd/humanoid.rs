//! The humanoid of a model that keeps to MMD's standard names, as all must that are to play its dances.

use crate::{
    import::humanoid::{self, Bones},
    model::{Bone, Finger, Humanoid, Model, Side},
};

pub(super) const FINGERS: [&str; 5] = ["親指", "人指", "中指", "薬指", "小指"];
pub(super) const DIGITS: [char; 4] = ['０', '１', '２', '３'];

pub(super) fn side_name(side: Side) -> char {
    if side == Side::Left { '左' } else { '右' }
}

/// It has the bones that dances move. Those that the skin is bound to may only follow them.
pub(super) fn find(model: &Model) -> Option<Humanoid> {
    let node = |name: &str| model.nodes.iter().position(|node| node.name == name);
    let (upper, lower) = (node("上半身")?, node("下半身")?);
    let hips = model.lineage(lower).find(|&above| model.lineage(upper).any(|other| other == above))?;
    let mut back = Vec::from_iter(["上半身", "上半身1", "上半身2", "上半身２", "上半身3"].into_iter().filter_map(node));
    back.sort_unstable();
    let mut bones = Bones::from_iter(Bone::BACK.into_iter().zip(back).chain([(Bone::Hips, hips)]));
    bones.extend(
        [(Bone::Neck, "首"), (Bone::Head, "頭")].into_iter().filter_map(|(bone, name)| Some((bone, node(name)?))),
    );
    for side in Side::BOTH {
        let node = |name: &str| node(&format!("{}{name}", side_name(side)));
        let limbs = [Bone::UpperArm, Bone::LowerArm, Bone::Hand, Bone::UpperLeg, Bone::LowerLeg, Bone::Foot];
        for (bone, name) in limbs.into_iter().zip(["腕", "ひじ", "手首", "足", "ひざ", "足首"]) {
            bones.insert(bone(side), node(name)?);
        }
        bones.extend(node("肩").map(|node| (Bone::Shoulder(side), node)));
        bones.extend(node("足先EX").map(|node| (Bone::Toes(side), node)));
        for (finger, name) in Finger::ALL.into_iter().zip(FINGERS) {
            let digits = &DIGITS[usize::from(finger != Finger::Thumb)..][..3];
            let link = |(link, digit)| Some((Bone::Finger(side, finger, link), node(&format!("{name}{digit}"))?));
            bones.extend((0..).zip(digits).filter_map(link));
        }
    }
    (hips != upper).then(|| humanoid::facing(model, bones))
}
