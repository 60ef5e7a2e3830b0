//! The bones that can hold a prop, and how a prop first lies on one.

use crate::model::{Bone, Finger, Model, Side, rotation_of};
use glam::{Mat3, Quat, Vec3};

/// Each node with its label, the likeliest first.
pub fn all(model: &Model) -> Vec<(String, usize)> {
    let usual = [("Right hand", Bone::Hand(Side::Right)), ("Left hand", Bone::Hand(Side::Left)), ("Head", Bone::Head)];
    let node = |bone| model.humanoid.as_ref()?.bones.get(&bone).copied();
    let usual = usual.into_iter().filter_map(|(label, bone)| Some((label.into(), node(bone)?)));
    usual.chain(model.nodes.iter().map(|node| node.name.clone()).zip(0..)).collect()
}

/// A position and a rotation in a node's axes, which differ from rig to rig. A hand has the prop in its fist, with
/// the prop's +Y out of the thumb's side. On any other bone it stands upright at rest, and faces as the figure does.
pub fn grip(model: &Model, node: usize) -> (Vec3, Quat) {
    let rest = model.node_matrices(None, 0.0, &Default::default());
    let at = |bone| Some(Vec3::from(rest[*model.humanoid.as_ref()?.bones.get(&bone)?].translation));
    let forward = model.humanoid.as_ref().map_or(Vec3::Z, |humanoid| humanoid.forward);
    let in_hand = |side: Side| {
        model.humanoid.as_ref()?.bones.get(&Bone::Hand(side)).filter(|&&hand| hand == node)?;
        let (wrist, knuckle) = (at(Bone::Hand(side))?, |finger| at(Bone::Finger(side, finger, 0)));
        let reach = knuckle(Finger::Middle).map_or((wrist - at(Bone::LowerArm(side))?) * 0.3, |middle| middle - wrist);
        let across =
            knuckle(Finger::Index).zip(knuckle(Finger::Little)).map_or(forward, |(index, little)| index - little);
        let (along, up) = (reach.try_normalize()?, across.reject_from(reach).try_normalize()?);
        let palm = along.cross(up) * side.outward().x;
        Some((reach + palm * 0.25 * reach.length(), Quat::from_mat3(&Mat3::from_cols(up.cross(along), up, along))))
    };
    let upright = (Vec3::ZERO, model.facing());
    let (offset, rotation) = Side::BOTH.into_iter().find_map(in_hand).unwrap_or(upright);
    let to_node = rotation_of(&rest[node]).inverse();
    (to_node * offset, (to_node * rotation).normalize())
}

#[test]
fn a_sword_points_forward_from_either_fist_and_a_hat_stands_upright() {
    let model = crate::import::mascot();
    let rest = model.node_matrices(None, 0.0, &Default::default());
    for (&(_, node), (outward, up)) in all(&model).iter().zip([(-1.0, Vec3::Z), (1.0, Vec3::Z), (0.0, Vec3::Y)]) {
        let ((offset, rotation), turn) = (grip(&model, node), rotation_of(&rest[node]));
        assert!((turn * rotation * Vec3::Y).dot(up) > 0.95);
        let offset = turn * offset;
        assert!(
            if outward == 0.0 { offset == Vec3::ZERO } else { offset.x * outward > 0.0 && offset.y < 0.0 },
            "{offset}"
        );
    }
}
