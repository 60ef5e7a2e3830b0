//! The node hierarchy.

use super::document::Document;
use crate::{
    import::{
        error::{At, Result, ensure, lookup},
        hierarchy::Hierarchy,
    },
    model::{Model, Node, Transform, unit_rotation},
};
use glam::{Mat3, Mat4, Quat, Vec3};
use gltf::json;

/// Fills in the model's nodes, under a half turn if it `faces_away`.
pub(super) fn read(document: &Document, faces_away: bool, model: &mut Model) -> Result<Hierarchy> {
    let node = |(index, json): (usize, &json::Node)| {
        let rest = transform(json).at(format_args!("node {index}"))?;
        Ok(Node { name: name_or(&json.name, "node", index), rest, ..Node::default() })
    };
    let mut nodes: Vec<Node> = document.nodes.iter().enumerate().map(node).collect::<Result<_>>()?;
    for (parent, json) in document.nodes.iter().enumerate() {
        for child in json.children.iter().flatten().map(|child| child.value()) {
            lookup(&nodes, "its child", child).at(format_args!("node {parent}"))?;
            let other = *nodes[child].parent.get_or_insert(parent);
            ensure!(other == parent, "node {child} is a child of both node {other} and node {parent}");
        }
    }
    if faces_away {
        let rest = Transform { rotation: Quat::from_xyzw(0.0, 1.0, 0.0, 0.0), ..Transform::IDENTITY };
        model.nodes.push(Node { name: "half turn".into(), parent: None, rest, hidden: true });
    }
    Hierarchy::append(model, nodes, faces_away.then_some(0), "node")
}

pub(super) fn name_or(name: &Option<String>, what: &str, index: usize) -> String {
    name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| format!("{what} {index}"))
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
    let rotation = unit_rotation(Quat::from_mat3(&Mat3::from_cols(x, y, z)));
    Transform { translation: matrix.w_axis.truncate(), rotation, scale }
}
