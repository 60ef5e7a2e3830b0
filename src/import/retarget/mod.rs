//! Moving one humanoid as another moves. Both rest in a T-pose facing +Z, with any bone axes and sizes.

mod face;
mod source;

pub(super) use source::Motion;

use super::error::{Result, ensure};
use crate::model::{Avatar, Clip, Expression, Model, Node, Pose, Target, rotation_of};
use glam::Affine3A;
use source::{Source, lineage};
use std::{borrow::Cow, collections::BTreeMap};

impl Motion {
    /// One of the built-in character's clips.
    pub fn of_mascot(nodes: &[Node], clip: Clip) -> Self {
        let expressions = vec![("blink".into(), Target::Morph(0)), ("happy".into(), Target::Morph(1))];
        Self { nodes: nodes.to_vec(), clip, humanoid: by_name(nodes), expressions, gaze: None }
    }

    pub fn retarget(&self, model: &Model, warnings: &mut Vec<String>) -> Result<Clip> {
        let avatar = model.avatar.as_ref().map_or_else(|| Cow::Owned(avatar_by_names(model)), Cow::Borrowed);
        ensure!(avatar.humanoid.contains_key("hips"), "it needs a VRM humanoid, and {:?} is none", model.name);
        let lacked: Vec<_> = ["leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg"]
            .into_iter()
            .filter(|bone| !avatar.humanoid.contains_key(*bone))
            .collect();
        if !lacked.is_empty() && model.avatar.is_none() {
            warnings
                .push(format!("no bone is named {}, so the animation leaves those limbs still", lacked.join(" or ")));
        }
        let mut source = Source::new(self);
        let rest = model.node_matrices(None, 0.0, &Pose::new());
        // The source's node for each of the model's nodes that both have.
        let pairs = avatar.humanoid.iter().filter_map(|(bone, &node)| Some((node, *self.humanoid.get(bone)?)));
        let pairs: BTreeMap<usize, usize> = pairs.collect();
        let mut tracks = Vec::new();
        for (&node, &bone) in &pairs {
            // A bone also takes the turns of those above it that the model lacks.
            let above = lineage(&model.nodes, node).skip(1).find_map(|ancestor| pairs.get(&ancestor));
            let chain: Vec<_> = lineage(&self.nodes, bone).take_while(|link| Some(link) != above).collect();
            tracks.extend(source.rotation(&chain, node, model.nodes[node].rest.rotation, rotation_of(&rest[node]))?);
        }
        if let Some(&bone) = self.humanoid.get("hips") {
            let hips = avatar.humanoid["hips"];
            let parent = model.nodes[hips].parent.map_or(Affine3A::IDENTITY, |parent| rest[parent]);
            tracks.extend(source.hips(bone, hips, rest[hips].translation.into(), parent.inverse())?);
        }
        tracks.extend(face::tracks(&mut source, model, &avatar, warnings)?);
        Ok(Clip { name: self.clip.name.clone(), duration: self.clip.duration, tracks })
    }
}

fn by_name(nodes: &[Node]) -> BTreeMap<String, usize> {
    nodes.iter().enumerate().rev().map(|(index, node)| (node.name.clone(), index)).collect()
}

/// A model such as the built-in character, whose bones and morphs carry VRM's names.
fn avatar_by_names(model: &Model) -> Avatar {
    let mut morphs: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    model
        .morphs
        .iter()
        .enumerate()
        .for_each(|(index, morph)| morphs.entry(&morph.name).or_default().push((index, 1.0)));
    let expression = |(name, morphs): (&str, _)| Expression { name: name.into(), morphs, ..Expression::default() };
    Avatar {
        humanoid: by_name(&model.nodes),
        expressions: morphs.into_iter().map(expression).collect(),
        ..Avatar::default()
    }
}
