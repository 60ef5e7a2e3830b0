//! The node hierarchy, put in order with parents first.

use super::document::Document;
use crate::{
    import::error::{At, Fault, Result, ensure, lookup},
    model::{Model, Node, Transform},
};
use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::json;

/// How the file's numbers for nodes relate to the model's.
pub(super) struct Hierarchy {
    /// The file's index for each of the model's nodes.
    pub file_order: Vec<usize>,
    model_index: Vec<usize>,
}

impl Hierarchy {
    /// Fills in the model's nodes.
    pub fn read(document: &Document, model: &mut Model) -> Result<Self> {
        let nodes = &document.nodes;
        let children = |node: usize| nodes[node].children.iter().flatten().map(|child| child.value());
        let mut parents = vec![None; nodes.len()];
        for (parent, child) in
            (0..nodes.len()).flat_map(|node| children(node).map(move |child| (node, child)))
        {
            let other =
                lookup(&parents, "its child", child).at(format_args!("node {parent}"))?.unwrap_or(parent);
            ensure!(other == parent, "node {child} is a child of both node {other} and node {parent}");
            parents[child] = Some(parent);
        }
        let mut hierarchy = Self { file_order: Vec::new(), model_index: vec![usize::MAX; nodes.len()] };
        let mut pending: Vec<usize> =
            (0..nodes.len()).rev().filter(|&node| parents[node].is_none()).collect();
        while let Some(index) = pending.pop() {
            if hierarchy.model_index[index] != usize::MAX {
                continue;
            }
            hierarchy.model_index[index] = hierarchy.file_order.len();
            hierarchy.file_order.push(index);
            model.nodes.push(Node {
                name: name_or(&nodes[index].name, "node", index),
                parent: parents[index].map(|parent| hierarchy.model_index[parent]),
                rest: transform(&nodes[index]).at(format_args!("node {index}"))?,
                hidden: false,
            });
            pending.extend(children(index).rev());
        }
        if let Some(lost) = hierarchy.model_index.iter().position(|&index| index == usize::MAX) {
            let in_cycle = std::iter::successors(Some(lost), |&node| parents[node]).nth(nodes.len());
            return Err(Fault(format!("node {} is its own ancestor, in a cycle", in_cycle.unwrap_or(lost))));
        }
        model.check_skeleton()?;
        Ok(hierarchy)
    }

    /// The model's index for one of the file's nodes.
    pub fn node(&self, file_index: usize) -> Result<usize> {
        lookup(&self.model_index, "node", file_index).copied()
    }
}

pub(super) fn name_or(name: &Option<String>, what: &str, index: usize) -> String {
    name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{what} {index}"))
}

pub(super) fn unit_rotation(xyzw: [f32; 4]) -> Quat {
    Quat::from_vec4(Vec4::from(xyzw).normalize_or(Vec4::W))
}

fn transform(node: &json::Node) -> Result<Transform> {
    // Some exporters write an identity matrix beside the three parts.
    let transform = match node.matrix.map(|m| Mat4::from_cols_array(&m)).filter(|&m| m != Mat4::IDENTITY) {
        Some(matrix) => decompose(matrix),
        None => Transform {
            translation: node.translation.unwrap_or_default().into(),
            rotation: node.rotation.map_or(Quat::IDENTITY, |rotation| unit_rotation(rotation.0)),
            scale: node.scale.map_or(Vec3::ONE, Vec3::from),
        },
    };
    ensure!(transform.matrix().is_finite(), "its transform is not finite");
    Ok(transform)
}

/// Unlike glam's, this survives an axis of no length.
fn decompose(matrix: Mat4) -> Transform {
    let linear = Mat3::from_mat4(matrix);
    let mut scale = Vec3::from([0, 1, 2].map(|axis| linear.col(axis).length()));
    if linear.determinant() < 0.0 {
        scale.x = -scale.x;
    }
    let unit = |axis: usize| (linear.col(axis % 3) * scale[axis % 3].signum()).normalize_or_zero();
    let [x, y, z] = [0, 1, 2].map(|axis| unit(axis).normalize_or(unit(axis + 1).cross(unit(axis + 2))));
    let rotation = unit_rotation(Quat::from_mat3(&Mat3::from_cols(x, y, z)).into());
    Transform { translation: matrix.w_axis.truncate(), rotation, scale }
}
