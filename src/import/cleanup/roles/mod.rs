//! Working out each material's [`Role`], and where the head is. Names decide where they can. On a humanoid with a
//! face, the rest goes by bones, place and colour, and a material that covers several roles is split.

mod body;
mod colors;
mod face;
mod features;
mod islands;
mod names;
mod search;
mod split;

use super::parts::Origins;
use crate::{
    import::{folder::last_name, humanoid::nearest_axis},
    model::{Bone, Head, Material, Model, Role},
};
use body::{Body, Facet};
use face::Skull;
use glam::{Affine3A, Mat3, Vec3};
use names::Hint;

/// A model of more meshes is a town, and reading their names would only take time.
const MOST_NAMES: usize = 4096;

/// `rest` has each vertex's position in the rest pose, and `joints` each joint's matrix.
pub(super) fn assign(model: &mut Model, origins: &Origins, rest: &[Vec3], joints: &[Affine3A]) {
    let facets = facets(model, origins);
    let by_name = |facet: &Facet| if let Some(Hint::Is(role)) = facet.hint { role } else { Role::Cloth };
    let mut roles = Vec::from_iter(facets.iter().map(by_name));
    let head_node = model.node_of(Bone::Head);
    if let Some(joint) = head_joint(model, &roles, head_node) {
        let (matrix, axes) = (joints[joint], head_axes(model, joints, joint));
        let origin = matrix.transform_point3(model.joints[joint].node_from_bind.inverse().translation.into());
        let origin = if origin.is_finite() { origin } else { Vec3::ZERO };
        let body = Body::new(model, rest, &facets, axes, origin);
        if let Some(face) = head_node.and_then(|_| face::find(&body)) {
            search::fill_in(&body, origins, &face, &mut roles);
        }
        let skull = Skull::behind(&body, &outer_skin(&body, origins, &roles));
        let into_bind = matrix.inverse();
        let direction = |axis: Vec3| into_bind.transform_vector3(axis).normalize_or_zero();
        let head = skull.map(|Skull { center, radius }| Head {
            joint,
            center: into_bind.transform_point3(origin + axes * center),
            radius: radius / matrix.matrix3.determinant().abs().cbrt(),
            forward: direction(axes.z_axis),
            up: direction(axes.y_axis),
        });
        model.head = head.filter(Head::is_valid);
    }
    if model.head.is_none() {
        // The names of meshes count only where a material's all agree.
        let mut agreed: Vec<Option<Role>> = vec![None; model.materials.len()];
        for facet in &facets {
            let role = agreed[facet.material as usize].get_or_insert(by_name(facet));
            *role = if *role == by_name(facet) { *role } else { Role::Cloth };
        }
        roles = facets.iter().map(|facet| agreed[facet.material as usize].unwrap_or_default()).collect();
    }
    split::by_role(model, &roles);
}

fn facets(model: &Model, origins: &Origins) -> Vec<Facet> {
    let prefix = names::shared_prefix(model.materials.iter().map(|material| material.name.as_str()));
    let mut users = vec![0; model.images.len()];
    model.materials.iter().flat_map(|material| material.base_texture).for_each(|texture| users[texture.image] += 1);
    let hint_of = |material: &Material| {
        // A texture that is shared is named after only some of what it shows.
        let texture = material.base_texture.filter(|texture| users[texture.image] == 1);
        let file = texture.map(|texture| last_name(&model.images[texture.image].name));
        let stated = (material.role != Role::Cloth).then_some(Hint::Is(material.role));
        let named = names::hint(&material.name[prefix..]).or_else(|| names::hint(file?));
        stated.or(if model.materials.len() == 1 && model.humanoid.is_some() {
            named.map(Hint::of_whole)
        } else {
            named
        })
    };
    let hints = Vec::from_iter(model.materials.iter().map(hint_of));
    let mut facets = Vec::with_capacity(model.triangles.len());
    let mut meshes = origins.meshes.iter().peekable();
    for part in &model.parts {
        let (of_material, is_shown) = (hints[part.material], model.starts_shown(part));
        while let Some((name, end)) = meshes.next_if(|(_, end)| *end <= part.triangles.end) {
            let hint = of_material.or_else(|| {
                names::hint(Some(name).filter(|_| origins.meshes.len() <= MOST_NAMES)?).map(Hint::of_whole)
            });
            let is_hint_of_material = of_material.is_some();
            facets.resize(*end as usize, Facet { material: part.material as u32, hint, is_hint_of_material, is_shown });
        }
    }
    facets
}

/// The joint that carries most of the face. With no face yet, or among several, the head's bone or what hangs nearest it.
fn head_joint(model: &Model, roles: &[Role], head_node: Option<usize>) -> Option<usize> {
    let mut votes = vec![[0_usize; 2]; model.joints.len()];
    for (triangle, &role) in model.triangles.iter().zip(roles) {
        let votes = &mut votes[usize::from(model.vertices[triangle[0] as usize].joints[0])];
        *votes = [votes[0] + usize::from(role == Role::Face), votes[1] + 1];
    }
    let depth = |joint: usize| model.lineage(model.joints[joint].node).position(|node| Some(node) == head_node);
    let candidates =
        (0..votes.len()).filter(|&joint| votes[joint][0] > 0 || votes[joint][1] > 0 && depth(joint).is_some());
    candidates.max_by_key(|&joint| (votes[joint][0] > 0, depth(joint).map(std::cmp::Reverse), votes[joint]))
}

/// Its left, up and forward at rest.
fn head_axes(model: &Model, joints: &[Affine3A], head: usize) -> Mat3 {
    let level = Mat3::from_quat(model.facing());
    let hips = model.node_of(Bone::Hips);
    let of_hips = model.joints.iter().position(|joint| Some(joint.node) == hips);
    if of_hips.is_none_or(|hips| joints[hips].matrix3.abs_diff_eq(joints[head].matrix3, 1e-4)) {
        return level;
    }
    // The rest pose turns the head, which was modelled square to the axes.
    let squared = |axis: Vec3| {
        let nearest = nearest_axis(joints[head].inverse().transform_vector3(axis).normalize_or_zero(), 40.0);
        joints[head].transform_vector3(nearest).normalize_or_zero()
    };
    let (up, forward) = (squared(level.y_axis), squared(level.z_axis));
    if up.cross(forward).is_normalized() { Mat3::from_cols(up.cross(forward), up, forward) } else { level }
}

/// The face without its small, loose parts, such as teeth.
fn outer_skin(body: &Body, origins: &Origins, roles: &[Role]) -> Vec<usize> {
    let mut skin = Vec::from_iter((0..roles.len()).filter(|&t| roles[t] == Role::Face && body.facets[t].is_shown));
    if skin.iter().any(|&triangle| body.is_on_head(triangle)) {
        skin.retain(|&triangle| body.is_on_head(triangle));
    }
    let patch_of = |triangle: usize| origins.patch_of(body.model.triangles[triangle][0]);
    let mut areas = rustc_hash::FxHashMap::<u32, f32>::default();
    skin.iter()
        .for_each(|&triangle| *areas.entry(patch_of(triangle)).or_default() += body.area_vector(triangle).length());
    let largest = areas.values().copied().fold(0.0, f32::max);
    skin.retain(|&triangle| areas[&patch_of(triangle)] > 0.3 * largest);
    skin
}
