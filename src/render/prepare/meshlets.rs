//! Cuts triangles into meshlets: patches that are compact in space, so that they can be culled, and that
//! share their points, so that few are skinned.

use crate::render::abi::{MESHLET_POINTS, MESHLET_TRIANGLES, end};
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::hash::Hash;

/// Larger meshes are cut in pieces, side by side.
const TRIANGLES_PER_TASK: usize = 1 << 16;
/// meshoptimizer's time grows with the square of the triangles around one point, so a fan's hub is split.
const MOST_TRIANGLES_AT_A_POINT: u32 = 64;

#[derive(Default)]
pub struct Meshlet {
    /// The vertices of its triangles.
    pub triangles: Vec<[u32; 3]>,
    /// The same, as indices into `points`.
    pub corners: Vec<[u8; 3]>,
    /// One vertex for each set that always coincide.
    pub points: Vec<u32>,
}

/// `weld` gives a vertex's position, and a key that is equal for those that always coincide with it. Blended
/// triangles must `keep_order`.
pub fn build<K: Hash + Eq>(
    triangles: &[[u32; 3]],
    weld: impl Fn(u32) -> (Vec3, K) + Sync,
    keep_order: bool,
) -> Vec<Meshlet> {
    let cut = |triangles: &[[u32; 3]]| {
        let (welded, positions) = welded(triangles, &weld);
        let groups =
            if keep_order { vec![(0..triangles.len()).collect()] } else { compact_groups(&welded, &positions) };
        let mut meshlets = Vec::new();
        groups
            .iter()
            .for_each(|group| pack(group.iter().map(|&index| (triangles[index], welded[index])), &mut meshlets));
        meshlets
    };
    triangles.par_chunks(TRIANGLES_PER_TASK).flat_map_iter(cut).collect()
}

/// The triangles by point, across seams and hard edges, and each point's position.
fn welded<K: Hash + Eq>(triangles: &[[u32; 3]], weld: impl Fn(u32) -> (Vec3, K)) -> (Vec<[u32; 3]>, Vec<Vec3>) {
    let (mut points, mut positions) = (FxHashMap::default(), Vec::new());
    let mut point_of = |vertex: u32| {
        let (position, key) = weld(vertex);
        let (point, uses) = points.entry(key).or_insert((0, 0_u32));
        if uses.is_multiple_of(MOST_TRIANGLES_AT_A_POINT) {
            *point = end(&positions);
            positions.push(position);
        }
        *uses += 1;
        *point
    };
    (triangles.iter().map(|triangle| triangle.map(&mut point_of)).collect(), positions)
}

/// Indices into `welded`, a meshlet's worth at a time.
fn compact_groups(welded: &[[u32; 3]], positions: &[Vec3]) -> Vec<Vec<usize>> {
    let positions = meshopt::VertexDataAdapter::new(bytemuck::cast_slice(positions), size_of::<Vec3>(), 0);
    let positions = positions.expect("the stride is that of the data");
    let built = meshopt::build_meshlets(
        welded.as_flattened(),
        &positions,
        MESHLET_POINTS as usize,
        MESHLET_TRIANGLES as usize,
        0.0,
    );
    // meshoptimizer returns points, so the triangles are found again by those. Twins are chained.
    let sorted = |mut corners: [u32; 3]| {
        corners.sort_unstable();
        corners
    };
    let (mut firsts, mut twins) = (FxHashMap::default(), vec![0; welded.len()]);
    for (index, &corners) in welded.iter().enumerate().rev() {
        twins[index] = firsts.insert(sorted(corners), index).unwrap_or(index);
    }
    let group = |meshlet: meshopt::Meshlet| {
        let original = |corners: &[u8; 3]| {
            let points = sorted(corners.map(|corner| meshlet.vertices[usize::from(corner)]));
            let first = firsts.get_mut(&points).expect("meshlets keep each triangle's points");
            std::mem::replace(first, twins[*first])
        };
        meshlet.triangles.as_chunks().0.iter().map(original).collect()
    };
    built.iter().map(group).collect()
}

/// Fills new meshlets with `triangles` in order: each with its vertices and its points.
fn pack(triangles: impl Iterator<Item = ([u32; 3], [u32; 3])>, meshlets: &mut Vec<Meshlet>) {
    let (mut meshlet, mut known) = (Meshlet::default(), Vec::new());
    for (vertices, points) in triangles {
        let new_points = points.iter().filter(|point| !known.contains(*point)).count() as u32;
        if end(&meshlet.triangles) == MESHLET_TRIANGLES || end(&known) + new_points > MESHLET_POINTS {
            meshlets.push(std::mem::take(&mut meshlet));
            known.clear();
        }
        let corners = [0, 1, 2].map(|corner| {
            known.iter().position(|&point| point == points[corner]).unwrap_or_else(|| {
                known.push(points[corner]);
                meshlet.points.push(vertices[corner]);
                known.len() - 1
            }) as u8
        });
        meshlet.triangles.push(vertices);
        meshlet.corners.push(corners);
    }
    meshlets.push(meshlet);
}
