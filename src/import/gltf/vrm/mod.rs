//! VRM's extensions to glTF. Version 0.x is first rewritten as 1.0, so each part has one reader.
//! A part that is malformed is left out with a warning.

mod avatar;
mod constraints;
mod reader;
mod springs;
mod upgrade;

pub(super) use upgrade::{culls_front, upgrade};

use super::{document::Document, scene::MorphsOfNodes, value::Lenient};
use crate::{
    import::{
        error::Result,
        hierarchy::Hierarchy,
        humanoid,
        retarget::{Convention, Source},
    },
    model::{Model, Target, limits},
};
use reader::{Reader, named_expressions};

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

/// The motion whose nodes and clips are in `rig`, with what a `.vrma` file says about them.
pub(super) fn motion(document: &Document, hierarchy: &Hierarchy, mut rig: Model) -> Result<Source> {
    let json = &document.extensions["VRMC_vrm_animation"];
    if !json.is_object() {
        return Ok(Source { rig, ..Source::default() });
    }
    limits::EXPRESSIONS.check(named_expressions(json).count())?;
    let mut reader = Reader { document, hierarchy, model: &mut rig };
    let bones = humanoid::declared(&reader.nodes_by_name(json["humanoid"]["humanBones"].members(), "bone"));
    let expressions = reader.nodes_by_name(named_expressions(json), "expression");
    let gaze = reader.node(&json["lookAt"]["node"]).ok().map(Target::Rotation);
    rig.humanoid = Some(humanoid::facing(&rig, bones));
    let expressions = expressions.into_iter().map(|(name, node)| (name, Target::Translation(node))).collect();
    Ok(Source { rig, convention: Convention::Vrm, expressions, gaze })
}
