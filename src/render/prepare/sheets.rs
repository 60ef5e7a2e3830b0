//! The hull of a flat sheet. One that moved along the normal would show nowhere, so its edge spreads in the sheet's plane.

use crate::{
    model::{Alpha, Material, Model, Role, Shell, Vertex},
    render::abi::INNER_LENGTH,
};
use glam::Vec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::borrow::Cow;

/// Open hair counts as one, as its strands hang free.
pub fn is_sheet(shell: Shell, material: &Material) -> bool {
    material.alpha == Alpha::Opaque && (shell == Shell::Sheet || shell == Shell::Open && material.role == Role::Hair)
}

/// `vertices`, with outline normals that point out of the edges of sheets. `parts` are the model's triangles.
pub fn spread<'a>(model: &Model, vertices: &'a [Vertex], parts: &[&[[u32; 3]]]) -> Cow<'a, [Vertex]> {
    let mut spread = Cow::Borrowed(vertices);
    for (part, triangles) in model.parts.iter().zip(parts) {
        if !is_sheet(part.shell, &model.materials[part.material]) {
            continue;
        }
        let point = |index: u32| {
            let Vertex { position, outline_normal, .. } = vertices[index as usize];
            bytemuck::cast::<_, [u32; 6]>([position, outline_normal])
        };
        let edges = |&[a, b, c]: &[u32; 3]| [[a, b, c], [b, c, a], [c, a, b]];
        let known = FxHashSet::from_iter(triangles.iter().flat_map(edges).map(|[a, b, _]| [a, b].map(point)));
        let mut outward = FxHashMap::<_, Vec3>::default();
        for edge in triangles.iter().flat_map(edges).filter(|&[a, b, _]| !known.contains(&[b, a].map(point))) {
            let [a, b, c] = edge.map(|index| vertices[index as usize].position);
            let away = (a - c).reject_from(b - a).normalize_or_zero();
            edge[..2].iter().for_each(|&end| *outward.entry(point(end)).or_default() += away);
        }
        // A volume keeps its usual hull inside, and some of it at the edge.
        let (inner, lift) = if part.shell == Shell::Open { (1.0, 0.7) } else { (INNER_LENGTH, 0.0) };
        for &index in triangles.as_flattened() {
            let normal = vertices[index as usize].outline_normal;
            let away = outward.get(&point(index)).and_then(|away| away.reject_from_normalized(normal).try_normalize());
            spread.to_mut()[index as usize].outline_normal =
                away.map_or(inner * normal, |away| (away + lift * normal).normalize());
        }
    }
    spread
}
