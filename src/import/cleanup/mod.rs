//! From what a file says to what the renderer needs. Every format passes through [`finish`].

mod collapsed;
mod draft;
mod materials;
mod normals;
mod parts;
mod rigid;
mod roles;
mod scenery;
mod sets;
mod surface;
mod thinness;
mod vertices;
mod weld;

pub(super) use draft::{Draft, Mesh};
pub(super) use vertices::Influences;

use super::error::{At, Result, ensure};
use crate::model::{Model, Pose, limits};
use rayon::prelude::*;
use surface::Surface;

/// Repairs, welds, sorts into parts and checks. Then, once `find_body` has filled in the humanoid, works out what is
/// scenery, how thin each part is, and the materials' roles.
pub(super) fn finish(draft: Draft, find_body: impl FnOnce(&mut Model) -> Result<()>) -> Result<Model> {
    let Draft { mut model, mut meshes, images, outline_masks } = draft;
    meshes.retain(|mesh| !mesh.triangles.is_empty());
    ensure!(!meshes.is_empty(), "it has no triangles");
    model.check_skeleton()?;
    rigid::bind(&mut model, &mut meshes)?;
    collapsed::drop_triangles(&mut meshes);
    limits::VERTICES.check_sum(meshes.iter().map(vertices::count_when_repaired))?;
    let repaired: Vec<_> = meshes.par_iter_mut().map(|mesh| vertices::repair(mesh).at(&mesh.place)).collect();
    repaired.into_iter().collect::<Result<()>>()?;
    materials::bake_outline_masks(&mut meshes, &outline_masks, &images);
    materials::tidy(&mut model, &mut meshes, images);

    let mut welds = weld::by_position(&model, &meshes);
    let surface = Surface::measure(&mut meshes, &mut welds);
    let nodes = model.rest_matrices();
    let rest: Vec<_> = model.joints.iter().map(|joint| nodes[joint.node] * joint.node_from_bind).collect();
    ensure!(rest.iter().all(|matrix| matrix.is_finite()), "its nodes' transforms are too large to multiply");
    let pieces = meshes.into_par_iter().zip(&welds.points).flat_map_iter(|(mut mesh, points)| {
        normals::fill_in(&mut mesh, points, &surface);
        parts::turn_mirrored(&mut mesh, &rest);
        parts::cut(mesh, points, &surface)
    });
    let origins = parts::assemble(&mut model, pieces.collect(), surface);
    model.check()?;

    find_body(&mut model)?;
    let positions = model.posed_positions(None, 0.0, &Pose::new());
    model.scenery = scenery::find(&model, &origins, &positions);
    let size = model.figure_among(&positions).size().max_element();
    thinness::fill_in(&mut model, &origins, &rest, size);
    roles::assign(&mut model, &origins, &positions, &rest);
    Ok(model)
}
