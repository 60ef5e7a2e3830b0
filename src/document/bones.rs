//! Poses by the names of bones, which outlast changes to a model.

use super::spelling;
use crate::model::{Model, Pose, Transform};
use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

pub type Bones = BTreeMap<String, Offset>;

/// How far a bone is from its rest, or from its clip.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Offset {
    #[serde(deserialize_with = "spelling::rotation")]
    pub rotation: Quat,
    pub translation: Vec3,
    pub scale: Vec3,
}

impl Default for Offset {
    fn default() -> Self {
        Self::of(Transform::IDENTITY)
    }
}

impl Offset {
    fn of(Transform { translation, rotation, scale }: Transform) -> Self {
        Self { rotation, translation, scale }
    }
}

/// What each of a model's nodes is called.
pub struct BoneNames {
    /// By node. Where names repeat, the later ones have a number.
    pub own: Vec<String>,
    /// Those, and a humanoid's VRM names.
    nodes: HashMap<String, usize>,
}

impl BoneNames {
    pub fn of(model: &Model) -> Self {
        let (mut own, mut nodes, mut repeats) = (Vec::new(), HashMap::new(), HashMap::new());
        for (index, node) in model.nodes.iter().enumerate() {
            let mut name = node.name.clone();
            while nodes.contains_key(&name) {
                let number = repeats.entry(&node.name).and_modify(|count| *count += 1).or_insert(2);
                name = format!("{} #{number}", node.name);
            }
            nodes.insert(name.clone(), index);
            own.push(name);
        }
        for (bone, &node) in model.humanoid.iter().flat_map(|humanoid| &humanoid.bones) {
            nodes.entry(bone.to_string()).or_insert(node);
        }
        Self { own, nodes }
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.nodes.get(name).copied()
    }

    pub fn all(&self) -> impl Iterator<Item = &str> {
        self.nodes.keys().map(String::as_str)
    }

    /// Those of `bones` that the model has.
    pub fn pose(&self, bones: &Bones) -> Pose {
        let known = |(name, &Offset { rotation, translation, scale }): (&String, _)| {
            Some((self.find(name)?, Transform { translation, rotation, scale }))
        };
        bones.iter().filter_map(known).collect()
    }

    /// `pose`, under the names that it had `earlier`, and with those earlier bones that the model lacks.
    pub fn bones(&self, pose: &Pose, earlier: Option<&Bones>) -> Bones {
        let earlier = || earlier.into_iter().flatten();
        let called: HashMap<_, _> = earlier().filter_map(|(name, _)| Some((self.find(name)?, name))).collect();
        let name = |node: &usize| called.get(node).copied().or(self.own.get(*node)).cloned();
        let lost =
            earlier().filter(|(name, _)| self.find(name).is_none()).map(|(name, &offset)| (name.clone(), offset));
        pose.iter().filter_map(|(node, &offset)| Some((name(node)?, Offset::of(offset)))).chain(lost).collect()
    }
}
