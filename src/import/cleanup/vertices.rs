//! Making each vertex sound.

use super::draft::{BATCH, Mesh};
use crate::{
    import::error::{Fault, Result},
    model::{ExtraWeights, MorphDelta, Skin, Vertex, limits},
};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

/// The eight largest weights that a file gives one vertex.
#[derive(Clone, Copy, Default)]
pub(in crate::import) struct Influences {
    /// Joints and weights, largest first. While there is no weight, the first holds the first joint named.
    largest: [(u32, f32); Skin::MOST],
    started: bool,
}

impl Influences {
    pub fn add(&mut self, joint: u32, mut weight: f32) {
        if !std::mem::replace(&mut self.started, true) {
            self.largest[0].0 = joint;
        }
        if !(weight > 0.0 && weight.is_finite()) {
            return;
        }
        // A joint that is named again gives up its earlier place.
        let earlier = self.largest.iter().position(|&(other, _)| other == joint);
        weight += earlier.map_or(0.0, |slot| self.largest[slot].1);
        let last = earlier.unwrap_or(Skin::MOST - 1);
        // Ties go by joint, so that the order in the file makes no difference.
        let beats = |&(other, less): &(u32, f32)| weight > less || (weight == less && joint < other);
        if let Some(slot) = self.largest[..=last].iter().position(beats) {
            self.largest.copy_within(slot..last, slot + 1);
            self.largest[slot] = (joint, weight);
        }
    }

    /// Binds `vertex`, with the file's joint numbers looked up in `joints`, which is not empty. A vertex
    /// with no weight follows its first joint, and a junk number with no weight is ordinary. Returns the
    /// weights that the vertex has no room for.
    pub fn bind(self, vertex: &mut Vertex, joints: &[u16]) -> Result<ExtraWeights> {
        let weights = self.largest.map(|(_, weight)| weight);
        let sum: f32 = weights.as_chunks().0.iter().map(|&four| Vec4::from_array(four).element_sum()).sum();
        let first = *joints.get(self.largest[0].0 as usize).unwrap_or(&joints[0]);
        let mut skin = Skin { joints: [first; Skin::MOST], weights: weights.map(|weight| weight / sum) };
        for (slot, (joint, weight)) in skin.joints.iter_mut().zip(self.largest) {
            if weight > 0.0 {
                let missing = || Fault(format!("joint {joint} does not exist, as there are {}", joints.len()));
                *slot = *joints.get(joint as usize).ok_or_else(missing)?;
            }
        }
        let (own, shares, extra) = skin.split();
        (vertex.joints, vertex.weights) = (own, if shares.x > 0.0 { shares } else { Vec4::X });
        Ok(extra)
    }
}

pub(super) fn count_when_repaired(mesh: &Mesh) -> usize {
    if mesh.flat { 3 * mesh.triangles.len() } else { mesh.vertices.len() }
}

/// Leaves only vertices that triangles use, with finite numbers, and normals of length 1 or 0.
pub(super) fn repair(mesh: &mut Mesh) -> Result<()> {
    let count = mesh.vertices.len();
    let mut uses = vec![0_u32; count];
    for (index, &corner) in mesh.triangles.as_flattened().iter().enumerate() {
        let beyond = || Fault(format!("triangle {} uses vertex {corner}, but there are {count}", index / 3));
        *uses.get_mut(corner as usize).ok_or_else(beyond)? += 1;
    }
    if let Some(index) = (0..count).find(|&i| uses[i] > 0 && !mesh.vertices[i].position.is_finite()) {
        return Err(Fault(format!("the position of vertex {index} is not a finite number")));
    }
    mesh.vertices.par_iter_mut().with_min_len(BATCH).for_each(|vertex| {
        vertex.normal = vertex.normal.normalize_or_zero();
        vertex.uv = vertex.uv.map(|uv| if uv.is_finite() { uv } else { Vec2::ZERO });
        vertex.color = Vec4::select(vertex.color.is_nan_mask(), Vec4::ONE, vertex.color.clamp(Vec4::ZERO, Vec4::ONE));
    });
    if mesh.flat {
        let deltas = mesh.morphs.iter().flat_map(|(_, deltas)| deltas);
        limits::MORPH_DELTAS.check_sum(deltas.map(|delta| uses[delta.vertex as usize] as usize))?;
        make_flat(mesh);
    } else if uses.contains(&0) {
        mesh.drop_unused();
    }
    Ok(())
}

/// Gives each triangle vertices of its own. Those that turn out equal are merged again later.
fn make_flat(mesh: &mut Mesh) {
    let triangles = std::mem::take(&mut mesh.triangles);
    mesh.select_vertices(triangles.as_flattened());
    mesh.triangles = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    mesh.vertices.par_chunks_exact_mut(3).with_min_len(BATCH).for_each(|corners| {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[corner].position);
        // Adding zero turns -0 into 0, so that equal normals have equal bits.
        let normal = (b - a).cross(c - a).normalize_or_zero() + Vec3::ZERO;
        corners.iter_mut().for_each(|vertex| vertex.normal = normal);
    });
    mesh.morphs.par_iter_mut().for_each(|(_, deltas)| {
        let by_triangle = deltas.chunk_by(|a, b| a.vertex / 3 == b.vertex / 3);
        *deltas = by_triangle.flat_map(|moved| with_flat_normal(&mesh.vertices, moved)).collect();
    });
}

/// The deltas of all corners of a triangle of which some are `moved`, with the turn of its normal.
fn with_flat_normal(vertices: &[Vertex], moved: &[MorphDelta]) -> impl Iterator<Item = MorphDelta> + use<> {
    let first = moved[0].vertex / 3 * 3;
    let mut offsets = [Vec3::ZERO; 3];
    moved.iter().for_each(|delta| offsets[(delta.vertex - first) as usize] = delta.position);
    let area_vector = |weight: f32| {
        let [a, b, c] = [0, 1, 2].map(|corner| vertices[first as usize + corner].position + weight * offsets[corner]);
        (b - a).cross(c - a)
    };
    let (before, after) = (area_vector(0.0), area_vector(1.0));
    // A normal that grows with the area is right between the weights 0 and 1 too, for a fold or a stretch.
    let turned = after.normalize_or_zero() * (after.length() / before.length()).clamp(0.25, 64.0);
    let turn = Some(turned - vertices[first as usize].normal).filter(|_| turned.length() > 0.0).unwrap_or_default();
    let normal = if turn.length() > 1e-4 { turn } else { Vec3::ZERO };
    let deltas = (first..).zip(offsets).map(move |(vertex, position)| MorphDelta { vertex, position, normal });
    deltas.filter(|delta| delta.position != Vec3::ZERO || delta.normal != Vec3::ZERO)
}
