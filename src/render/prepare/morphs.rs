//! What each morph does to the hull, which no file says: it turns the outline normals, and takes the line away from
//! what it shrinks to nothing.

use crate::model::{Model, Morph, MorphDelta, Vertex};
use glam::{Quat, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::BuildHasher;

/// A surface that shrinks to this share of its size is being hidden, and so was one that grows this many times.
const SHRUNK: f32 = 0.15;
const GROWN: f32 = 30.0;
/// An outline normal that changes by less does not make its vertex a morphed one.
const NOTICEABLE: f32 = 0.03;

/// What `morph` in shaders/lib/skinning.glsl adds to a vertex.
#[derive(Clone, Copy)]
pub struct Delta {
    pub body: MorphDelta,
    /// Half of what is added to the outline normal, and what is added to its size, in 16 bits each.
    pub hull: [i16; 4],
}

#[derive(Default)]
pub struct Morphs {
    /// By morph, in the order of their vertices.
    pub deltas: Vec<Vec<Delta>>,
    /// By vertex, whether its surface has no size until a morph gives it one. Empty without morphs.
    pub start_hidden: Vec<bool>,
}

impl Morphs {
    /// `hull` are the model's vertices, with the outline normals that are drawn.
    pub fn of(model: &Model, hull: &[Vertex]) -> Self {
        if model.morphs.iter().all(|morph| morph.deltas.is_empty()) {
            return Self { deltas: vec![Vec::new(); model.morphs.len()], ..Self::default() };
        }
        let surface = Surface::of(model);
        let scratch = || {
            (vec![Vec3::ZERO; model.vertices.len()], vec![None; surface.fans.len()], vec![false; model.triangles.len()])
        };
        let deltas: Vec<_> =
            model.morphs.par_iter().map_init(scratch, |scratch, morph| surface.under(morph, hull, scratch)).collect();
        let mut start_hidden = vec![false; model.vertices.len()];
        deltas.iter().flatten().for_each(|delta| start_hidden[delta.body.vertex as usize] |= delta.hull[3] > 0);
        Self { deltas, start_hidden }
    }
}

/// By vertex its offset, by point its fan, and by triangle whether it has been seen. All are blank between morphs.
type Scratch = (Vec<Vec3>, Vec<Option<Vec4>>, Vec<bool>);

/// The model, welded as it was for its outline normals.
struct Surface<'a> {
    model: &'a Model,
    /// By vertex.
    points: Vec<u32>,
    /// By point.
    vertices: Lists,
    triangles: Lists,
    /// By point, its triangles' normals by their angles there, and then their area.
    fans: Vec<Vec4>,
    /// By triangle.
    angles: Vec<Vec3>,
}

impl<'a> Surface<'a> {
    fn of(model: &'a Model) -> Self {
        // What is all in one place has +Z for a normal, and is one point only if it stays together.
        let mut motions = vec![0; model.vertices.len()];
        for delta in model.morphs.iter().flat_map(|morph| &morph.deltas) {
            let motion = &mut motions[delta.vertex as usize];
            if model.vertices[delta.vertex as usize].outline_normal == Vec3::Z {
                *motion = FxBuildHasher.hash_one((*motion, delta.position.to_array().map(f32::to_bits)));
            }
        }
        let size = model.vertices.iter().map(|vertex| vertex.position.abs().max_element()).fold(0.0, f32::max);
        let mut numbers = FxHashMap::with_capacity_and_hasher(model.vertices.len(), FxBuildHasher);
        let points = Vec::from_iter(model.vertices.iter().zip(motions).map(|(vertex, motion)| {
            let (place, next) = ((vertex.position / size * 1e5).round().as_ivec3(), numbers.len() as u32);
            *numbers.entry((place, vertex.outline_normal.to_array().map(f32::to_bits), motion)).or_insert(next)
        }));
        let corners =
            |triangle: &[u32; 3]| triangle.map(|vertex| Vec3A::from(model.vertices[vertex as usize].position));
        let angles: Vec<Vec3> =
            model.triangles.par_iter().with_min_len(4096).map(|triangle| angles(corners(triangle))).collect();
        let mut fans = vec![Vec4::ZERO; numbers.len()];
        for (triangle, angles) in model.triangles.iter().zip(&angles) {
            let face = face(corners(triangle));
            (0..3).for_each(|at| {
                fans[points[triangle[at] as usize] as usize] += face * Vec3::splat(angles[at]).extend(1.0)
            });
        }
        let of_corners =
            model.triangles.as_flattened().iter().zip(0..).map(|(&vertex, at)| (points[vertex as usize], at / 3));
        let (vertices, triangles) =
            (Lists::new(fans.len(), points.iter().copied().zip(0..)), Lists::new(fans.len(), of_corners));
        Self { model, points, vertices, triangles, fans, angles }
    }

    fn under(&self, morph: &Morph, hull: &[Vertex], (offsets, fans, is_seen): &mut Scratch) -> Vec<Delta> {
        let (model, mut triangles, mut points) = (self.model, Vec::new(), Vec::new());
        for delta in &morph.deltas {
            offsets[delta.vertex as usize] = delta.position;
            let around =
                self.triangles.of(self.points[delta.vertex as usize]).iter().map(|&triangle| triangle as usize);
            triangles.extend(around.filter(|&triangle| !std::mem::replace(&mut is_seen[triangle], true)));
        }
        for triangle in triangles {
            is_seen[triangle] = false;
            let corners = model.triangles[triangle].map(|vertex| vertex as usize);
            let before = corners.map(|vertex| Vec3A::from(model.vertices[vertex].position));
            let change = face([0, 1, 2].map(|at| before[at] + Vec3A::from(offsets[corners[at]]))) - face(before);
            for (at, point) in corners.map(|vertex| self.points[vertex]).into_iter().enumerate() {
                let fan = fans[point as usize].get_or_insert_with(|| {
                    points.push(point);
                    self.fans[point as usize]
                });
                *fan += change * Vec3::splat(self.angles[triangle][at]).extend(1.0);
            }
        }

        let mut hulls = Vec::new();
        for point in points {
            let (vertices, after) = (self.vertices.of(point), fans[point as usize].take().unwrap_or_default());
            for &vertex in vertices {
                let change = hull_change(hull[vertex as usize].outline_normal, self.fans[point as usize], after);
                if change.length() > NOTICEABLE {
                    let hull = (change * Vec4::new(0.5, 0.5, 0.5, 1.0) * f32::from(i16::MAX)).round().as_i16vec4();
                    let body = MorphDelta { vertex, position: Vec3::ZERO, normal: Vec3::ZERO };
                    hulls.push(Delta { body, hull: hull.to_array() });
                }
            }
        }
        morph.deltas.iter().for_each(|delta| offsets[delta.vertex as usize] = Vec3::ZERO);
        let mut all = Vec::from_iter(morph.deltas.iter().map(|&body| Delta { body, hull: [0; 4] }).chain(hulls));
        all.sort_by_key(|delta| delta.body.vertex);
        all.dedup_by(|of_hull, kept| {
            let is_same = of_hull.body.vertex == kept.body.vertex;
            kept.hull = if is_same { of_hull.hull } else { kept.hull };
            is_same
        });
        all
    }
}

/// What is added to an outline `normal`, and to the size, where a fan changes so.
fn hull_change(normal: Vec3, before: Vec4, after: Vec4) -> Vec4 {
    let direction = |fan: Vec4| (fan.truncate().length() > 1e-2).then(|| fan.truncate().normalize());
    let from = direction(before).unwrap_or(normal.normalize_or(Vec3::Z));
    let turn = direction(after).map_or(Vec3::ZERO, |to| Quat::from_rotation_arc(from, to) * normal - normal);
    match (after.w.max(0.0) / before.w).sqrt() {
        size if size < SHRUNK => Vec3::ZERO.extend(size - 1.0),
        size if size > GROWN => turn.extend(1.0),
        _ => turn.extend(0.0),
    }
}

/// A triangle's unit normal, and twice its area.
fn face([a, b, c]: [Vec3A; 3]) -> Vec4 {
    let (normal, area) = (b - a).cross(c - a).normalize_and_length();
    if area > 0.0 { normal.extend(area) } else { Vec4::ZERO }
}

/// Those of a triangle with no size are equal.
fn angles([a, b, c]: [Vec3A; 3]) -> Vec3 {
    let angles =
        Vec3::from([(b - a, c - a), (c - b, a - b), (a - c, b - c)].map(|(one, other)| one.angle_between(other)));
    if angles.is_finite() { angles } else { Vec3::ONE }
}

/// A list of numbers for each of some keys.
struct Lists {
    starts: Vec<u32>,
    numbers: Vec<u32>,
}

impl Lists {
    fn new(keys: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; keys + 1];
        pairs.clone().for_each(|(key, _)| starts[key as usize] += 1);
        (1..=keys).for_each(|key| starts[key] += starts[key - 1]);
        let mut numbers = vec![0; starts[keys] as usize];
        for (key, number) in pairs {
            starts[key as usize] -= 1;
            numbers[starts[key as usize] as usize] = number;
        }
        Self { starts, numbers }
    }

    fn of(&self, key: u32) -> &[u32] {
        &self.numbers[self.starts[key as usize] as usize..self.starts[key as usize + 1] as usize]
    }
}
