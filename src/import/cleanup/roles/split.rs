//! Making a copy of a material for each of its roles.

use crate::{
    import::cleanup::draft::Mesh,
    model::{Material, Model, Part, Role, limits},
};
use std::mem::take;

/// `roles` go by triangle. A material's copies follow each other, so the order of drawing stays.
pub(super) fn by_role(model: &mut Model, roles: &[Role]) {
    let mut counts = vec![[0_usize; Role::ALL.len()]; model.materials.len()];
    for part in &model.parts {
        part.triangles.clone().for_each(|triangle| counts[part.material][roles[triangle as usize] as usize] += 1);
    }
    let roles_of =
        |material: usize| Vec::from_iter(Role::ALL.into_iter().filter(|&role| counts[material][role as usize] > 0));
    let has_room = Role::ALL.len() * model.parts.len() <= limits::MATERIALS.max.min(limits::MESHES.max);
    if !has_room || (0..counts.len()).all(|material| roles_of(material).len() == 1) {
        for (material, counts) in model.materials.iter_mut().zip(&counts) {
            material.role = Role::ALL.into_iter().max_by_key(|&role| counts[role as usize]).unwrap_or_default();
        }
        return;
    }

    let mut copies = Vec::new();
    for (index, material) in take(&mut model.materials).into_iter().enumerate() {
        let first = model.materials.len();
        model.materials.extend(roles_of(index).into_iter().map(|role| Material { role, ..material.clone() }));
        copies.push(first..model.materials.len());
    }

    let mut parts =
        Vec::from_iter(model.parts.iter().flat_map(|part| copies[part.material].clone().map(move |copy| (copy, part))));
    parts.sort_by_key(|&(copy, _)| copy);
    let (mut sources, mut triangles, mut new_parts) = (Vec::new(), Vec::new(), Vec::new());
    for (material, part) in parts {
        let (first_vertex, first_triangle) = (sources.len() as u32, triangles.len() as u32);
        let mut numbers = vec![None; part.vertices.len()];
        for triangle in
            part.triangles.clone().filter(|&triangle| roles[triangle as usize] == model.materials[material].role)
        {
            triangles.push(model.triangles[triangle as usize].map(|vertex| {
                *numbers[(vertex - part.vertices.start) as usize].get_or_insert_with(|| {
                    sources.push(vertex);
                    sources.len() as u32 - 1
                })
            }));
        }
        let (vertices, triangles) = (first_vertex..sources.len() as u32, first_triangle..triangles.len() as u32);
        new_parts.extend((!triangles.is_empty()).then_some(Part { vertices, triangles, material, ..*part }));
    }
    (model.parts, model.triangles) = (new_parts, triangles);
    select_vertices(model, &sources);
}

fn select_vertices(model: &mut Model, sources: &[u32]) {
    let mut whole = Mesh {
        vertices: take(&mut model.vertices),
        extra_weights: take(&mut model.extra_weights),
        morphs: model.morphs.iter_mut().map(|morph| take(&mut morph.deltas)).enumerate().collect(),
        ..Mesh::default()
    };
    whole.select_vertices(sources);
    (model.vertices, model.extra_weights) = (whole.vertices, whole.extra_weights);
    whole.morphs.into_iter().for_each(|(morph, deltas)| model.morphs[morph].deltas = deltas);
    if !model.scenery.is_empty() {
        model.scenery = sources.iter().map(|&source| model.scenery[source as usize]).collect();
    }
}
