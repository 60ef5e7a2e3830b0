//! The hierarchy, and the morphs' names.

use super::{
    convert::{matrix, rotation, vector},
    layers::{own_value, turn},
};
use crate::{
    import::{error::Result, hierarchy::Hierarchy},
    model::{Joint, Model, Morph, Node, Pose, Transform, limits},
};
use glam::Quat;

/// Fills in the nodes, and a morph for each of the scene's blend channels.
pub(super) fn read(scene: &ufbx::Scene, model: &mut Model) -> Result<Hierarchy> {
    limits::NODES.check(scene.nodes.len())?;
    limits::MORPHS.check(scene.blend_channels.len())?;
    model.morphs = (&scene.blend_channels).into_iter().map(morph).collect();
    Hierarchy::append(model, (&scene.nodes).into_iter().map(node).collect(), None, "node")
}

fn node(node: &ufbx::Node) -> Node {
    let local = node.local_transform;
    let name = match &node.parent {
        None => "units and axes".into(),
        Some(parent) if node.is_scale_helper => format!("{} scale", parent.element.name),
        Some(_) => node.element.name.to_string(),
    };
    Node {
        name,
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        rest: Transform {
            translation: vector(local.translation),
            rotation: rotation(local.rotation),
            scale: vector(local.scale),
        },
        hidden: node.is_root || node.is_scale_helper,
    }
}

fn morph(channel: &ufbx::BlendChannel) -> Morph {
    // Maya puts the deformer's name first, as in `blendShape1.smile`.
    let name = &*channel.element.name;
    let own = name.split_once('.').map(|(_, own)| own);
    let own = own.filter(|&own| channel.target_shape.as_ref().is_some_and(|shape| shape.element.name == own));
    Morph { name: own.unwrap_or(name).into(), weight: channel.weight as f32, ..Morph::default() }
}

/// The pose that a motion's skeleton was built in, as joints. Its nodes' own values may be any frame of the motion.
pub(super) fn bind_pose(scene: &ufbx::Scene, hierarchy: &Hierarchy, rig: &Model) -> Vec<Joint> {
    let index = |node: &ufbx::Node| hierarchy.nodes()[node.element.typed_id as usize];
    let skinned = scene
        .skin_clusters
        .iter()
        .filter_map(|cluster| Some((index(cluster.bone_node.as_ref()?), matrix(&cluster.bind_to_world))));
    let stored = scene.poses.iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| pose.bone_poses.iter());
    let mut places: Vec<_> =
        skinned.chain(stored.map(|bone| (index(&bone.bone_node), matrix(&bone.bone_to_world)))).collect();
    if places.is_empty() {
        // Maya and Mixamo keep it in the joints' fixed rotations, so it is where they are with no other.
        let unposed = |node: &ufbx::Node| {
            let degrees = |name| Some(own_value(&node.element, name)).filter(|degrees| degrees.is_finite());
            let fixed = |name| turn(degrees(name).unwrap_or_default(), ufbx::RotationOrder::Xyz);
            let own: Quat = rig.nodes[index(node)].rest.rotation;
            (
                index(node),
                Transform {
                    rotation: own.inverse() * fixed("PreRotation") * fixed("PostRotation").inverse(),
                    ..Transform::IDENTITY
                },
            )
        };
        let pose: Pose = (&scene.nodes).into_iter().filter(|node| node.bone.is_some()).map(unposed).collect();
        places = rig.node_matrices(None, 0.0, &pose).into_iter().enumerate().collect();
    }
    let joints = places.into_iter().map(|(node, place)| Joint { node, node_from_bind: place.inverse() });
    joints.filter(|joint| joint.node_from_bind.is_finite()).collect()
}
