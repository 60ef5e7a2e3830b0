//! The skeleton that dances a VMD for a character that has no IK of its own. A VMD has none, and counts on a figure
//! about 20 units tall with the standard bones.

use super::{
    bones, bytes,
    file::{Append, Bone, Ik, KNEE},
    humanoid::{self, DIGITS, FINGERS},
};
use crate::{
    import::error::Result,
    model::{self, Model, Side},
};
use glam::Vec3;
use std::sync::Arc;

/// Names, parents and places in MMD's space.
const MIDDLE: [(&str, &str, [f32; 3]); 10] = [
    ("全ての親", "", [0.0; 3]),
    ("センター", "全ての親", [0.0, 8.0, 0.0]),
    ("グルーブ", "センター", [0.0, 8.2, 0.0]),
    ("腰", "グルーブ", [0.0, 11.6, 0.2]),
    ("下半身", "腰", [0.0, 12.3, -0.3]),
    ("上半身", "腰", [0.0, 12.3, -0.3]),
    ("上半身2", "上半身", [0.0, 13.5, -0.3]),
    ("首", "上半身2", [0.0, 16.1, 0.0]),
    ("頭", "首", [0.0, 17.0, 0.0]),
    ("両目", "頭", [0.0, 19.5, -0.6]),
];
/// The same for the left side. The arm slopes by 37 degrees.
const PAIRED: [(&str, &str, [f32; 3]); 17] = [
    ("肩P", "上半身2", [0.25, 15.7, 0.0]),
    ("肩", "肩P", [0.25, 15.7, 0.0]),
    ("肩C", "肩", [1.2, 15.5, 0.0]),
    ("腕", "肩C", [1.2, 15.5, 0.0]),
    ("腕捩", "腕", [2.4, 14.6, 0.0]),
    ("ひじ", "腕捩", [3.4, 13.85, 0.0]),
    ("手捩", "ひじ", [4.6, 12.95, 0.0]),
    ("手首", "手捩", [5.4, 12.35, 0.0]),
    ("腰キャンセル", "下半身", [0.9, 10.8, -0.2]),
    ("足", "腰キャンセル", [0.9, 10.8, -0.2]),
    ("ひざ", "足", [0.9, 6.1, -0.2]),
    ("足首", "ひざ", [0.9, 1.3, 0.3]),
    ("つま先", "足首", [0.9, 0.0, -1.7]),
    ("足先EX", "足首", [0.9, 0.0, -1.0]),
    ("足IK親", "全ての親", [0.9, 0.0, 0.3]),
    ("足ＩＫ", "足IK親", [0.9, 1.3, 0.3]),
    ("つま先ＩＫ", "足ＩＫ", [0.9, 0.0, -1.7]),
];
/// Along the left arm.
const ALONG: Vec3 = Vec3::new(0.8, -0.6, 0.0);

pub(super) fn rig() -> Result<Model> {
    let mut bones: Vec<Bone> = Vec::new();
    let find = |bones: &[Bone], name: &str| bones.iter().position(|bone| bone.name == name);
    for (name, parent, at) in MIDDLE {
        let parent = find(&bones, parent);
        bones.push(Bone { name: name.into(), parent, position: bytes::point(at), ..Bone::default() });
    }
    for side in Side::BOTH {
        let sided = |name: &str| format!("{}{name}", humanoid::side_name(side));
        let mirrored = |at: Vec3| at.with_x(at.x * side.outward().x);
        let find = |bones: &[Bone], name: &str| find(bones, &sided(name)).or(find(bones, name)).unwrap_or_default();
        let paired = PAIRED.map(|(name, parent, at)| (name.into(), parent.into(), bytes::point(at)));
        for (name, parent, at) in paired.into_iter().chain(fingers()) {
            let bone = |name| find(&bones, name);
            let ik = |end, loops, step, links| vec![Ik { end: bone(end), loops, step, links }];
            bones.push(Bone {
                name: sided(&name),
                position: mirrored(at),
                parent: Some(bone(&parent)),
                rank: (false, 0),
                append: match &*name {
                    "肩C" => Some(Append::rotation(bone("肩P"), -1.0)),
                    "腰キャンセル" => Some(Append::rotation(bone("腰"), -1.0)),
                    _ => None,
                },
                fixed_axis: name.ends_with('捩').then(|| mirrored(ALONG)),
                iks: match &*name {
                    "足ＩＫ" => ik("足首", 40, 2.0, vec![(bone("ひざ"), Some(KNEE)), (bone("足"), None)]),
                    "つま先ＩＫ" => ik("つま先", 3, 4.0, vec![(bone("足首"), None)]),
                    _ => Vec::new(),
                },
            });
        }
    }
    let mut rig = Model::default();
    rig.linkage = Some(Arc::new(bones::read(&bones, &mut rig)?));
    rig.humanoid = humanoid::find(&rig);
    // In a motion, it is the pelvis that shows how the hips turn.
    let pelvis = rig.nodes.iter().position(|node| node.name == "下半身");
    rig.humanoid.iter_mut().zip(pelvis).for_each(|(body, pelvis)| _ = body.bones.insert(model::Bone::Hips, pelvis));
    Ok(rig)
}

/// Those of the left hand, whose palm faces down and in.
fn fingers() -> impl Iterator<Item = (String, String, Vec3)> {
    let wrist = bytes::point(PAIRED[7].2);
    FINGERS.into_iter().enumerate().flat_map(move |(finger, name)| {
        let digits = &DIGITS[usize::from(finger > 0)..];
        let (start, step) = match finger {
            0 => (0.2 * ALONG + 0.2 * Vec3::Z, 0.3 * ALONG + Vec3::new(-0.06, -0.08, 0.22)),
            _ => (0.95 * ALONG + (0.5 - 0.2 * finger as f32) * Vec3::Z, 0.32 * ALONG),
        };
        (0..3).map(move |link| {
            let parent = if link == 0 { "手首".into() } else { format!("{name}{}", digits[link - 1]) };
            (format!("{name}{}", digits[link]), parent, wrist + (start + step * link as f32) * bytes::UNIT)
        })
    })
}
