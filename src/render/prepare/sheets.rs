//! The hull of a flat sheet. One that moved along the normal would show nowhere, so its edge spreads in the sheet's plane.

use crate::{
    model::{Alpha, Model, Shell, Vertex},
    render::abi::INNER_LENGTH,
};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// `vertices`, with outline normals that point out of the edges of opaque sheets. `parts` are the model's triangles.
pub fn spread<'a>(model: &Model, vertices: &'a [Vertex], parts: &[&[[u32; 3]]]) -> Cow<'a, [Vertex]> {
    let mut spread = Cow::Borrowed(vertices);
    for (part, triangles) in model.parts.iter().zip(parts) {
        if part.shell != Shell::Sheet || model.materials[part.material].alpha != Alpha::Opaque {
            continue;
        }
        let point = |index: u32| {
            let Vertex { position, outline_normal, .. } = vertices[index as usize];
            bytemuck::cast::<_, [u32; 6]>([position, outline_normal])
        };
        // An edge between two triangles cancels out.
        let mut outward = FxHashMap::<_, Vec3>::default();
        for &[a, b, c] in *triangles {
            let at = |index: u32| vertices[index as usize].position;
            let normal = (at(b) - at(a)).cross(at(c) - at(a));
            for ends in [[a, b], [b, c], [c, a]] {
                let away = (at(ends[1]) - at(ends[0])).cross(normal).normalize_or_zero();
                ends.into_iter().for_each(|end| *outward.entry(point(end)).or_default() += away);
            }
        }
        for &index in triangles.as_flattened() {
            let (normal, away) = (vertices[index as usize].outline_normal, outward[&point(index)]);
            let in_plane = away.reject_from_normalized(normal);
            spread.to_mut()[index as usize].outline_normal =
                if in_plane.length() > 1e-2 { in_plane.normalize() } else { INNER_LENGTH * normal };
        }
    }
    spread
}
