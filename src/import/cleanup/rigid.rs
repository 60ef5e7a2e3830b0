//! Joints for the meshes that have no skin.

use super::draft::Mesh;
use crate::{
    import::error::{At, Result},
    model::{Joint, Model, Node, limits},
};
use glam::{Affine3A, Mat3, Vec3};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

/// Gives each a joint of its own, so that a pose can move it. If those are too many, still ones share.
pub(super) fn bind(model: &mut Model, meshes: &mut [Mesh]) -> Result<()> {
    let key = |joint: &Joint| (joint.node, joint.node_from_bind.to_cols_array().map(f32::to_bits));
    let wanted: FxHashSet<_> = model.joints.iter().chain(meshes.iter().flat_map(|mesh| &mesh.rigid)).map(key).collect();
    if wanted.len() > limits::JOINTS.max {
        share_joints(model, meshes);
    }
    let mut numbers: FxHashMap<_, _> = model.joints.iter().map(key).zip(0..).collect();
    for mesh in meshes {
        let Some(joint) = mesh.rigid else { continue };
        let number = *numbers.entry(key(&joint)).or_insert_with(|| {
            model.joints.push(joint);
            model.joints.len() - 1
        });
        mesh.vertices.iter_mut().for_each(|vertex| vertex.joints = [number as u16; 4]);
    }
    limits::JOINTS.check(model.joints.len()).at("each bone, and each mesh that moves on its own, takes a joint")
}

/// Hangs each mesh from the nearest node that can move, with the transforms between them applied to its vertices.
fn share_joints(model: &mut Model, meshes: &mut [Mesh]) {
    let mut moves = model.moved_nodes();
    let humanoid = model.avatar.iter().flat_map(|avatar| avatar.humanoid.values().copied());
    model.joints.iter().map(|joint| joint.node).chain(humanoid).for_each(|bone| moves[bone] = true);

    // For each node, the one that it moves with, and where it is in that.
    let mut anchors: Vec<(usize, Affine3A)> = Vec::with_capacity(model.nodes.len());
    let origin = model.nodes.len();
    for (index, node) in model.nodes.iter().enumerate() {
        let (anchor, above) = node.parent.map_or((origin, Affine3A::IDENTITY), |parent| anchors[parent]);
        anchors.push(if moves[index] { (index, Affine3A::IDENTITY) } else { (anchor, above * node.rest.matrix()) });
    }
    model.nodes.push(Node { name: "origin".into(), hidden: true, ..Node::default() });

    meshes.par_iter_mut().for_each(|mesh| {
        let Some(Joint { node, node_from_bind }) = mesh.rigid else { return };
        let (anchor, anchor_from_node) = anchors[node];
        transform(mesh, anchor_from_node * node_from_bind);
        mesh.rigid = Some(Joint { node: anchor, node_from_bind: Affine3A::IDENTITY });
    });
}

fn transform(mesh: &mut Mesh, matrix: Affine3A) {
    let for_normals = Mat3::from(matrix.matrix3).inverse().transpose();
    for delta in mesh.morphs.iter_mut().flat_map(|(_, deltas)| deltas) {
        // It keeps its size beside the normal, which gets a length of 1.
        let normal = for_normals * delta.normal / (for_normals * mesh.vertices[delta.vertex as usize].normal).length();
        delta.normal = if normal.is_finite() { normal } else { Vec3::ZERO };
        delta.position = matrix.transform_vector3(delta.position);
    }
    for vertex in &mut mesh.vertices {
        (vertex.position, vertex.normal) = (matrix.transform_point3(vertex.position), for_normals * vertex.normal);
    }
    if matrix.matrix3.determinant() < 0.0 {
        mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
}
