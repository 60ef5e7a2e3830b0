//! Putting a file's nodes or bones in order, with parents first.

use super::error::{Fault, Result, lookup};
use crate::model::{Joint, Model, Node};
use glam::{Affine3A, Vec3};

/// How a file's numbers for nodes relate to the model's.
pub(super) struct Hierarchy {
    model_index: Vec<usize>,
}

impl Hierarchy {
    /// Appends `nodes`, whose parents are the file's numbers, depth first. Roots hang from `root`.
    pub fn append(model: &mut Model, mut nodes: Vec<Node>, root: Option<usize>, what: &str) -> Result<Self> {
        let mut children = vec![Vec::new(); nodes.len()];
        let mut pending = Vec::new();
        for (index, node) in nodes.iter().enumerate().rev() {
            let missing = |parent| Fault(format!("{what} {index}: its parent {parent} does not exist"));
            match node.parent {
                Some(parent) => children.get_mut(parent).ok_or_else(|| missing(parent))?.push(index),
                None => pending.push(index),
            }
        }
        let mut model_index = vec![usize::MAX; nodes.len()];
        while let Some(index) = pending.pop() {
            let node = std::mem::take(&mut nodes[index]);
            model_index[index] = model.nodes.len();
            model.nodes.push(Node { parent: node.parent.map(|parent| model_index[parent]).or(root), ..node });
            pending.extend(&children[index]);
        }
        if let Some(lost) = model_index.iter().position(|&index| index == usize::MAX) {
            let in_cycle = std::iter::successors(Some(lost), |&node| nodes[node].parent).nth(nodes.len());
            return Err(Fault(format!("{what} {} is its own ancestor, in a cycle", in_cycle.unwrap_or(lost))));
        }
        model.check_skeleton()?;
        Ok(Self { model_index })
    }

    /// Appends bones that rest unturned at `positions` in the model, and gives it a joint for each in the file's order.
    pub fn append_bones(model: &mut Model, mut bones: Vec<Node>, positions: &[Vec3]) -> Result<Self> {
        for (bone, position) in bones.iter_mut().zip(positions) {
            bone.rest.translation =
                position - bone.parent.and_then(|parent| positions.get(parent)).unwrap_or(&Vec3::ZERO);
        }
        let hierarchy = Self::append(model, bones, None, "bone")?;
        let joint =
            |(&node, &position): (_, &Vec3)| Joint { node, node_from_bind: Affine3A::from_translation(-position) };
        model.joints = hierarchy.nodes().iter().zip(positions).map(joint).collect();
        Ok(hierarchy)
    }

    /// The model's index for one of the file's nodes.
    pub fn node(&self, file_index: usize) -> Result<usize> {
        lookup(&self.model_index, "node", file_index).copied()
    }

    /// The model's index for each of the file's nodes.
    pub fn nodes(&self) -> &[usize] {
        &self.model_index
    }
}
