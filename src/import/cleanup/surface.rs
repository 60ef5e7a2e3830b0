//! The shape of the welded surface: at each point, and of each connected patch.

use super::{draft::Mesh, sets::Sets, weld::Welds};
use crate::model::Shell;
use glam::Vec3A;
use rustc_hash::FxHashMap;
use std::f32::consts::PI;

/// Where normals add up to less than this share of their lengths, faces lie back to back.
const CANCELLED: f32 = 0.02;
/// A patch faces inward if its volume is this far below 0, for its area. A ball's is 0.2.
const INSIDE_OUT: f32 = 1e-3;
/// An open patch whose area vectors add up to more than this share of its area is a sheet.
const FLAT: f32 = 0.8;

/// What the triangles around one point add up to.
#[derive(Clone, Copy, Default)]
pub(super) struct Fan {
    /// Their normals, each weighted by its angle here (Thürmer and Wüthrich, 1998).
    normals: Vec3A,
    angle: f32,
    /// A checksum of the edges that leave, less those that arrive: 0 unless the point is on a boundary.
    unpaired: u64,
}

impl Fan {
    pub fn normal(&self) -> Option<Vec3A> {
        self.normals.try_normalize()
    }

    fn is_cancelled(&self) -> bool {
        self.normals.length() < CANCELLED * self.angle
    }
}

/// A triangle's unit normal and its angles.
pub(super) struct Face {
    pub normal: Vec3A,
    pub angles: [f32; 3],
}

impl Face {
    /// `None` for a triangle with no area, or with two corners welded, whose normal would be noise.
    pub fn new(mesh: &Mesh, triangle: [u32; 3], points: &[u32]) -> Option<Self> {
        let [a, b, c] = triangle.map(|corner| points[corner as usize]);
        let [a, b, c] = (a != b && b != c && c != a).then(|| mesh.corners(triangle))?;
        let edges = [(b - a).try_normalize()?, (c - b).try_normalize()?, (a - c).try_normalize()?];
        let normal = Some(edges[2].cross(edges[0])).filter(|cross| cross.length_squared() > 1e-12)?.normalize();
        let (first, second) = (edges[0].angle_between(-edges[2]), edges[1].angle_between(-edges[0]));
        Some(Self { normal, angles: [first, second, (PI - first - second).max(0.0)] })
    }
}

/// Triangles that hang together.
#[derive(Clone, Copy, Default)]
pub(super) struct Patch {
    area_vector: Vec3A,
    area: f32,
    /// A corner of its first triangle, and six times the signed volume as seen from there.
    origin: Option<Vec3A>,
    volume: f32,
    has_boundary: bool,
    /// Negative where the file's normals mostly point against the winding.
    agreement: f32,
}

impl Patch {
    pub fn shell(&self) -> Shell {
        match self.has_boundary {
            true if self.area_vector.length() >= FLAT * self.area => Shell::Sheet,
            _ if self.volume < -INSIDE_OUT * self.area.powf(1.5) => Shell::InsideOut,
            false => Shell::Closed,
            true => Shell::Open,
        }
    }

    /// Artists bend normals far on purpose, so only a whole patch can be plainly wrong.
    pub fn has_reversed_normals(&self) -> bool {
        self.agreement < 0.0
    }
}

pub(super) struct Surface {
    /// By point.
    pub fans: Vec<Fan>,
    pub patch_of: Vec<u32>,
    pub patches: Vec<Patch>,
}

impl Surface {
    /// Also parts the two sides of doubled faces, which adds points and may add vertices.
    pub fn measure(meshes: &mut [Mesh], welds: &mut Welds) -> Self {
        let (mut fans, (mut patch_of, mut count)) = rayon::join(|| fans(meshes, welds), || connect(meshes, welds));
        if fans.iter().any(Fan::is_cancelled) {
            part_sides(meshes, welds, &fans);
            (fans, (patch_of, count)) = rayon::join(|| self::fans(meshes, welds), || connect(meshes, welds));
        }
        let mut patches = vec![Patch::default(); count];
        for (mesh, points) in meshes.iter().zip(&welds.points) {
            for &triangle in &mesh.triangles {
                let [a, b, c] = mesh.corners(triangle);
                let patch = &mut patches[patch_of[points[triangle[0] as usize] as usize] as usize];
                let area_vector = (b - a).cross(c - a);
                patch.area_vector += area_vector;
                patch.area += area_vector.length();
                patch.volume += area_vector.dot(a - *patch.origin.get_or_insert(a));
            }
            for (vertex, &point) in mesh.vertices.iter().zip(points) {
                let (fan, patch) = (&fans[point as usize], &mut patches[patch_of[point as usize] as usize]);
                patch.has_boundary |= fan.unpaired != 0;
                // The bias spares patches whose normals only lean away a little.
                patch.agreement += fan.normal().unwrap_or_default().dot(vertex.normal.into()) + 0.4;
            }
        }
        Self { fans, patch_of, patches }
    }

    pub fn patch(&self, point: u32) -> &Patch {
        &self.patches[self.patch_of[point as usize] as usize]
    }
}

fn fans(meshes: &[Mesh], welds: &Welds) -> Vec<Fan> {
    let mut fans = vec![Fan::default(); welds.count];
    for (mesh, points) in meshes.iter().zip(&welds.points) {
        // An edge shared with another item is a boundary, as that item can be switched off.
        let item = mesh.item.map_or(0, |item| (item as u64 + 1) << 32);
        for &triangle in &mesh.triangles {
            let corners = triangle.map(|corner| points[corner as usize]);
            let marks = corners.map(|point| scramble(item | u64::from(point)));
            let face = Face::new(mesh, triangle, points);
            for (here, next, before) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
                let fan = &mut fans[corners[here] as usize];
                fan.unpaired = fan.unpaired.wrapping_add(marks[next]).wrapping_sub(marks[before]);
                if let Some(Face { normal, angles }) = &face {
                    fan.normals += angles[here] * *normal;
                    fan.angle += angles[here];
                }
            }
        }
    }
    fans
}

/// Mixes bits, so that different sets of numbers have different sums.
pub(super) fn scramble(number: u64) -> u64 {
    const ODD: u64 = 0x9e37_79b9_7f4a_7c15;
    let mixed = number.wrapping_add(1).wrapping_mul(ODD);
    let mixed = (mixed ^ (mixed >> 32)).wrapping_mul(ODD);
    mixed ^ (mixed >> 29)
}

/// Each point's patch, and the number of patches.
fn connect(meshes: &[Mesh], welds: &Welds) -> (Vec<u32>, usize) {
    let mut sets = Sets::new(welds.count);
    for (mesh, points) in meshes.iter().zip(&welds.points) {
        mesh.triangles.iter().for_each(|triangle| sets.join(triangle.map(|corner| points[corner as usize])));
    }
    sets.numbered()
}

/// Where faces lie back to back, moves those that face away from the first ones to a point of their own.
/// With one outline normal for both sides, one side's hull would lie in front of the other as solid ink.
fn part_sides(meshes: &mut [Mesh], welds: &mut Welds, fans: &[Fan]) {
    let mut fronts: FxHashMap<u32, Vec3A> = FxHashMap::default();
    let mut backs: FxHashMap<u32, u32> = FxHashMap::default();
    for (mesh, points) in meshes.iter_mut().zip(&mut welds.points) {
        let mut sources: Vec<u32> = (0..mesh.vertices.len() as u32).collect();
        let mut copies: FxHashMap<u32, u32> = FxHashMap::default();
        for index in 0..mesh.triangles.len() {
            let triangle = mesh.triangles[index];
            for (slot, vertex) in triangle.into_iter().enumerate() {
                let point = points[vertex as usize];
                let face = fans[point as usize].is_cancelled().then(|| Face::new(mesh, triangle, points));
                let Some(face) = face.flatten() else { continue };
                let front = fronts.entry(point).or_default();
                if front.dot(face.normal) >= -0.1 * front.length() {
                    *front += face.angles[slot] * face.normal;
                    continue;
                }
                let unused = (welds.count + backs.len()) as u32;
                let back = *backs.entry(point).or_insert(unused);
                mesh.triangles[index][slot] = *copies.entry(vertex).or_insert_with(|| {
                    sources.push(vertex);
                    points.push(back);
                    sources.len() as u32 - 1
                });
            }
        }
        if !copies.is_empty() {
            mesh.select_vertices(&sources);
        }
    }
    welds.count += backs.len();
}
