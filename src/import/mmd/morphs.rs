//! Morphs of vertices and bones. A group becomes one morph that does all that its members do.

use super::{
    file::{self, File},
    meshes::Meshes,
};
use crate::{
    import::error::Result,
    model::{BoneMorph, Linkage, Model, Morph, MorphDelta, limits},
};
use glam::Vec3;
use std::collections::BTreeMap;

const BONE_MORPHS: limits::Limit = limits::Limit { max: 1 << 16, what: "bones moved by morphs" };

pub(super) fn read(file: &File, meshes: &mut Meshes, model: &mut Model, linkage: &mut Linkage) -> Result<()> {
    let parts = |index| file.parts_of(index);
    let size =
        |morph: &file::Morph| 1 + morph.vertices.iter().map(|&(at, _)| 1.max(meshes.copies(at).len())).sum::<usize>();
    let mut total = 0;
    for (part, _) in (0..file.morphs.len()).flat_map(parts) {
        total += size(part) + part.bones.len() + part.uvs.len() + part.materials.len();
        limits::MORPH_DELTAS.check(total)?;
    }
    for (index, morph) in file.morphs.iter().enumerate() {
        let mut by_mesh: BTreeMap<usize, Vec<MorphDelta>> = BTreeMap::new();
        for (part, weight) in parts(index) {
            for &(vertex, offset) in part.vertices.iter().filter(|(_, offset)| offset.is_finite()) {
                for &(mesh, vertex) in meshes.copies(vertex).iter().filter(|_| offset != Vec3::ZERO) {
                    let delta = MorphDelta { vertex, position: offset * weight, normal: Vec3::ZERO };
                    by_mesh.entry(mesh).or_default().push(delta);
                }
            }
            for &(bone, offset) in part.bones.iter().filter(|(bone, _)| *bone < file.bones.len()) {
                let (node, offset) = (model.joints[bone].node, offset.scaled(weight));
                linkage.bone_morphs.push(BoneMorph { morph: index, node, offset });
            }
            BONE_MORPHS.check(linkage.bone_morphs.len())?;
        }
        for (mesh, deltas) in by_mesh {
            meshes.meshes[mesh].morphs.push((index, MorphDelta::summed(deltas)));
        }
        model.morphs.push(Morph { name: morph.name.clone(), ..Morph::default() });
    }
    linkage.counts[1] = model.morphs.len();
    Ok(())
}
