//! A file's bones, as nodes and their linkage.

use super::file::{self, Bone};
use crate::{
    import::{error::Result, hierarchy::Hierarchy},
    model::{Append, Ik, Limits, Link, Linkage, Model, Node, Rule, limits::Limit},
};
use glam::Vec3;

const MOST_LOOPS: u32 = 256;
const IK_STEPS: Limit = Limit { max: 1 << 20, what: "steps of IK in one pose" };

/// Fills in the nodes, and a joint for each bone in the file's order. A number that names no bone counts as none.
pub(super) fn read(bones: &[Bone], model: &mut Model) -> Result<Linkage> {
    let node = |(index, bone): (usize, &Bone)| {
        let parent = bone.parent.filter(|&parent| parent != index && parent < bones.len());
        Node { name: bone.name.clone(), parent, ..Node::default() }
    };
    let positions = Vec::from_iter(bones.iter().map(|bone| bone.position));
    let hierarchy = Hierarchy::append_bones(model, bones.iter().enumerate().map(node).collect(), &positions)?;
    let nodes = hierarchy.nodes();

    let (mut linkage, mut steps) = (Linkage::default(), 0);
    let mut order = Vec::from_iter(bones.iter().zip(nodes.iter().copied()));
    order.sort_by_key(|(bone, _)| bone.rank);
    for (bone, node) in order {
        linkage.fixed_axes.extend(bone.fixed_axis.map(|axis| (node, axis)));
        if let Some(file::Append { source, ratio, turns, shifts, in_model }) = bone.append
            && let Some(&source) = nodes.get(source).filter(|&&source| source != node)
        {
            linkage.rules.push(Rule::Append(Append { node, source, ratio, turns, shifts, in_model }));
        }
        for ik in bone.iks.iter().filter_map(|ik| chain(ik, node, nodes, model)) {
            steps += ik.steps();
            IK_STEPS.check(steps)?;
            linkage.rules.push(Rule::Ik(ik));
        }
    }
    linkage.counts[0] = model.nodes.len();
    Ok(linkage)
}

/// Links that cannot move the chain's end are left out.
fn chain(ik: &file::Ik, goal: usize, nodes: &[usize], model: &Model) -> Option<Ik> {
    let mut path = Vec::from_iter(model.lineage(*nodes.get(ik.end)?));
    let link = |(index, &(bone, limits)): (usize, &(usize, Option<[Vec3; 2]>))| {
        let height = path.iter().position(|node| Some(node) == nodes.get(bone)).filter(|&height| height > 0)?;
        let limits = limits.map(|[a, b]| Limits::new(a, b));
        let link = Link { place: height, step: ik.step.max(0.0) * (index + 1) as f32, limits };
        limits.is_none_or(|limits| !limits.is_locked()).then_some(link)
    };
    let mut links = Vec::from_iter(ik.links.iter().enumerate().filter_map(link));
    let top = links.iter().map(|link| link.place).max()?;
    links.iter_mut().for_each(|link| link.place = top - link.place);
    path.truncate(top + 1);
    path.reverse();
    Some(Ik { goal, path, links, loops: ik.loops.min(MOST_LOOPS) })
}
