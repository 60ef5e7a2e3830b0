//! VRM's extensions to glTF. Version 0.x is first rewritten as 1.0, so each part has one reader.
//! A part that is malformed is left out with a warning.

mod avatar;
mod constraints;
pub(super) mod mtoon;
mod springs;
mod upgrade;

pub(super) use upgrade::upgrade;

use super::{document::Document, scene::MorphsOfNodes, value::Lenient};
use crate::{
    import::{
        error::{Fault, Result, ensure},
        hierarchy::Hierarchy,
        motion::Motion,
    },
    model::{Model, Target},
};
use serde_json::Value;
use std::{collections::BTreeMap, fmt::Display};

/// More warnings than this would only bury the first.
const MOST_WARNINGS: usize = 100;

struct Reader<'a> {
    document: &'a Document,
    hierarchy: &'a Hierarchy,
    model: &'a mut Model,
}

/// Adds the avatar, constraints and springs, where the file has them.
pub(super) fn read(
    document: &Document,
    hierarchy: &Hierarchy,
    morphs: &MorphsOfNodes,
    model: &mut Model,
) -> Result<()> {
    let mut reader = Reader { document, hierarchy, model };
    reader.avatar(morphs)?;
    // Whether a constraint is circular depends on the springs.
    reader.springs()?;
    reader.constraints()
}

/// The first animation of a `.vrma` file, whose nodes and clips are in `rig`.
pub(super) fn motion(document: &Document, hierarchy: &Hierarchy, mut rig: Model) -> Result<Motion> {
    let json = &document.extensions["VRMC_vrm_animation"];
    ensure!(json.is_object(), "it is not a VRM animation, as it lacks the extension VRMC_vrm_animation");
    ensure!(!rig.clips.is_empty(), "it holds no animation");
    let mut reader = Reader { document, hierarchy, model: &mut rig };
    let humanoid = reader.nodes_by_name(json["humanoid"]["humanBones"].members(), "bone");
    let expressions = reader.nodes_by_name(named_expressions(json), "expression");
    Ok(Motion {
        humanoid,
        expressions: expressions.into_iter().map(|(name, node)| (name, Target::Translation(node))).collect(),
        gaze: reader.node(&json["lookAt"]["node"]).ok().map(Target::Rotation),
        clip: rig.clips.swap_remove(0),
        nodes: rig.nodes,
    })
}

fn named_expressions(json: &Value) -> impl Iterator<Item = (&String, &Value)> {
    json["expressions"]["preset"].members().chain(json["expressions"]["custom"].members())
}

impl Reader<'_> {
    /// The model's index for a node that the file names.
    fn node(&self, json: &Value) -> Result<usize> {
        self.hierarchy.node(json.index().ok_or_else(|| Fault("it names no node".into()))?)
    }

    /// What was read, or else a warning.
    fn keep<T>(&mut self, what: impl Display, read: Result<T>) -> Option<T> {
        let warnings = &mut self.model.warnings;
        let warn =
            |fault| warnings.extend((warnings.len() < MOST_WARNINGS).then(|| format!("{what} is left out: {fault}")));
        read.map_err(warn).ok()
    }

    fn nodes_by_name<'v>(
        &mut self,
        members: impl Iterator<Item = (&'v String, &'v Value)>,
        what: &str,
    ) -> BTreeMap<String, usize> {
        let pair = |(name, json): (&String, &Value)| {
            Some((name.clone(), self.keep(format_args!("{what} {name:?}"), self.node(&json["node"]))?))
        };
        members.filter(|(_, json)| !json.is_null()).filter_map(pair).collect()
    }
}
