//! The bones that can hold a prop, and how a prop first lies on one.

use crate::model::{Bone, Model, Side, rotation_of};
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
    let in_hand = |side: Side| {
        model.humanoid.as_ref()?.bones.get(&Bone::Hand(side)).filter(|&&hand| hand == node)?;
        let hand = model.hand(side)?;
        let (along, up) = (hand.reach.normalize(), hand.up);
        let offset = hand.reach + hand.palm * 0.25 * hand.reach.length();
        Some((offset, Quat::from_mat3(&Mat3::from_cols(up.cross(along), up, along))))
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
