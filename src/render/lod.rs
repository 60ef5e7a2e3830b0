//! Levels of detail: simpler versions of a model, and the choice among them.

use super::layout::View;
use crate::model::Model;
use glam::Vec3;
use meshopt::SimplifyOptions;

/// How far each level may stray from the model, as a share of its size. Level 0 is the model itself.
pub const ERRORS: [f32; 9] =
    [0.0, 1.0 / 1024.0, 1.0 / 512.0, 1.0 / 256.0, 1.0 / 128.0, 1.0 / 64.0, 1.0 / 32.0, 1.0 / 16.0, 1.0 / 8.0];

/// The triangles of `part` at `level`. `positions` are those of the rest pose, and `size` their extent.
pub fn simplify(model: &Model, part: usize, level: usize, positions: &[Vec3], size: f32) -> Vec<[u32; 3]> {
    let range = &model.parts[part].triangles;
    let triangles = &model.triangles[range.start as usize..range.end as usize];
    if level == 0 {
        return triangles.to_vec();
    }
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0);
    let positions = positions.expect("the stride is that of the data");
    // Even triangles bend better with the joints; seams may go, and so may specks.
    let options = SimplifyOptions::ErrorAbsolute
        | SimplifyOptions::Sparse
        | SimplifyOptions::RegularizeLight
        | SimplifyOptions::Permissive
        | SimplifyOptions::Prune;
    let indices = meshopt::simplify(triangles.as_flattened(), &positions, 0, ERRORS[level] * size, options, None);
    indices.as_chunks().0.to_vec()
}

/// The simplest level that strays by at most `pixels`, for an instance of `size` at `center`.
pub fn choose(view: &View, pixels: f32, center: Vec3, size: f32) -> usize {
    let offset = center - view.eye;
    // Those beside and behind the camera still cast shadows into view.
    let distance = offset.dot(view.forward).max(0.5 * offset.length()) - size;
    let allowed = pixels * view.pixel_size * distance / size;
    ERRORS.iter().rposition(|&error| error <= allowed).unwrap_or(0)
}
