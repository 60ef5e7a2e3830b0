//! VRM's extensions to glTF. Version 0.x is first rewritten as 1.0, so each part has one reader.
//! A part that is malformed is left out with a warning.

mod avatar;
mod constraints;
mod reader;
mod springs;
mod upgrade;

pub(super) use upgrade::upgrade;

use super::{document::Document, scene::MorphsOfNodes, value::Lenient};
use crate::{
    import::{
        error::{Result, ensure},
        hierarchy::Hierarchy,
        retarget::Motion,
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

/// The first animation of a `.vrma` file, whose nodes and clips are in `rig`.
pub(super) fn motion(document: &Document, hierarchy: &Hierarchy, mut rig: Model) -> Result<Motion> {
    let json = &document.extensions["VRMC_vrm_animation"];
    ensure!(json.is_object(), "it is not a VRM animation, as it lacks the extension VRMC_vrm_animation");
    ensure!(!rig.clips.is_empty(), "it holds no animation");
    limits::EXPRESSIONS.check(named_expressions(json).count())?;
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
