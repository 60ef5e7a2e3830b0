//! `Model::check` refuses whatever would take a shader out of bounds.

use super::{builder::*, *};
use glam::{Quat, Vec4};
use inkhull::model::*;
use serde_json::json;

fn constraint(node: usize, source: usize, kind: ConstraintKind) -> Constraint {
    Constraint { node, source, kind, weight: 1.0 }
}

/// It has one of everything. Nodes 1 and 2 hang from node 0.
fn sound() -> Model {
    let mut file = Gltf::default();
    file.place(&Shape::cube().and(Shape::quad()), json!({"children": [1, 2]}));
    (0..2).for_each(|_| _ = file.add("nodes", json!({})));
    file.primitive()["targets"] = json!([{"POSITION": file.floats(&[[1.0; 3]; 28])}]);
    let texture = file.texture(&png(1, &[[1; 4]]));
    file.material(json!({"pbrMetallicRoughness": {"baseColorTexture": texture}}));
    file.animate(0, "translation", &[0.0, 1.0], &[[0.0; 3]; 2]);
    let joint = SpringJoint { node: 1, ..SpringJoint::default() };
    Model {
        constraints: vec![constraint(1, 2, ConstraintKind::Rotation)],
        springs: vec![Spring { joints: vec![joint], colliders: vec![0], center: Some(0) }],
        colliders: vec![Collider { node: 2, shape: ColliderShape::Plane { point: Vec3::ZERO, normal: Vec3::Y } }],
        avatar: Some(Avatar { expressions: vec![Expression::default()], ..Avatar::default() }),
        ..file.load()
    }
}

#[test]
fn each_broken_rule_is_found() {
    type Damage = fn(&mut Model);
    let damages: &[(Damage, &str)] = &[
        (|m| m.parts.clear(), "no triangles"),
        (|m| _ = m.vertices.pop(), "cover"),
        (|m| m.parts[1].triangles.start += 1, "part 1"),
        (|m| m.parts[0].triangles.end = 999, "part 0"),
        (|m| m.parts[0].material = 1, "material"),
        (|m| m.parts[0].item = Some(0), "item"),
        (|m| m.triangles[0][0] = 27, "outside itself"),
        (|m| m.vertices[3].joints[3] = 1, "vertex 3"),
        (|m| m.vertices[3].weights = Vec4::Y, "weights"),
        (|m| m.vertices[3].weights = Vec4::NAN, "weights"),
        (|m| m.vertices[3].position.x = f32::NAN, "finite"),
        (|m| m.vertices[3].outline_normal = Vec3::ZERO, "unit"),
        (|m| m.vertices[3].outline_width = 2.0, "outline width"),
        (|m| m.line_size = Some(f32::NAN), "line size"),
        (|m| m.images.clear(), "image"),
        (|m| m.images[0].width = 2, "size"),
        (|m| m.materials[0].base_texture.as_mut().unwrap().uv_set = 2, "coordinates"),
        (|m| m.materials[0].mtoon = Some(MToon { shift: f32::NAN, ..MToon::default() }), "finite"),
        (|m| m.nodes[1].parent = Some(1), "parent"),
        (|m| m.nodes[1].rest.rotation = Quat::from_array([0.0; 4]), "quaternion"),
        (|m| m.joints[0].node = 3, "joint 0"),
        (|m| m.joints = vec![m.joints[0]; 65_537], "65536"),
        (|m| m.pose = Some(Pose::from([(3, Transform::IDENTITY)])), "pose"),
        (|m| m.morphs[0].deltas.swap(0, 1), "rising"),
        (|m| m.morphs[0].deltas[27].vertex = 28, "morph 0"),
        (|m| m.clips[0].duration = f32::NAN, "duration"),
        (|m| m.clips[0].tracks[0].target = Target::Scale(3), "target"),
        (|m| m.clips[0].tracks[0].interpolation = Interpolation::Cubic, "values"),
        (|m| m.clips[0].tracks[0].times.reverse(), "fall"),
        (|m| m.constraints[0].source = 3, "constraint 0"),
        (|m| m.constraints.push(m.constraints[0]), "another"),
        (|m| m.constraints.push(constraint(2, 1, ConstraintKind::Rotation)), "itself"),
        (|m| m.constraints.push(constraint(0, 2, ConstraintKind::Aim(Vec3::X))), "itself"),
        (|m| m.springs.push(m.springs[0].clone()), "twice"),
        (|m| m.springs[0].center = Some(1), "centre"),
        (|m| m.springs[0].joints[0].tail = Vec3::ZERO, "tail"),
        (|m| m.springs[0].colliders[0] = 1, "collider"),
        (|m| (m.colliders[0].node, m.constraints) = (1, Vec::new()), "swings"),
        (|m| m.items.push(Item { shown_by: vec![1], ..Item::default() }), "item 0"),
        (|m| m.morphs[0].in_between = Some(InBetween { of: 1, weights: [0.0, 0.5, 1.0] }), "between"),
        (|m| m.avatar.as_mut().unwrap().expressions[0].morphs.push((1, 1.0)), "expression 0"),
    ];
    let sound = sound();
    assert_eq!(sound.check(), Ok(()));
    for (damage, word) in damages {
        let mut model = sound.clone();
        damage(&mut model);
        assert_refused(model.check(), &[word]);
    }
}
