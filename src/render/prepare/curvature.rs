//! Estimates curvature from the mesh, for the contour.
//!
//! A value at each vertex would blacken the whole face of a box, all of whose vertices are on edges. So
//! each triangle gets three ramps, each falling away from one of its edges, and the shader takes the highest.

use glam::Vec3;
use rustc_hash::FxHashMap;
use std::f32::consts::FRAC_PI_2;

/// How far a right-angled edge shows on each side, as a share of the model's size.
const REACH: f32 = 0.01;

/// The triangle on one side of an edge.
struct Side {
    normal: Vec3,
    altitude: f32,
}

pub struct Edges {
    /// By the edge's ends, in the order in which that triangle has them.
    sides: FxHashMap<[u32; 6], Side>,
    reach: f32,
}

fn key(from: Vec3, to: Vec3) -> [u32; 6] {
    // Adding 0 turns -0 into 0.
    bytemuck::cast([from + 0.0, to + 0.0])
}

/// Each edge's ends and the triangle's side of it, starting with the edge opposite the first corner.
fn edges_of([a, b, c]: [Vec3; 3]) -> [(Vec3, Vec3, Side); 3] {
    let area = (b - a).cross(c - a);
    [(b, c), (c, a), (a, b)].map(|(from, to)| {
        (
            from,
            to,
            Side {
                normal: area.normalize_or_zero(),
                altitude: area.length() / from.distance(to).max(f32::MIN_POSITIVE),
            },
        )
    })
}

impl Edges {
    /// `triangles` are those of a model at rest, whose extent is `size`.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>, size: f32) -> Self {
        let sides = triangles.flat_map(edges_of).map(|(from, to, side)| (key(from, to), side));
        Self { sides: sides.collect(), reach: (REACH * size).max(f32::MIN_POSITIVE) }
    }

    /// The values of the three ramps at each corner: 0.5 is flat, and 1 a convex right angle.
    pub fn ramps(&self, triangle: [Vec3; 3]) -> [Vec3; 3] {
        let edges = edges_of(triangle);
        let on_edge = |(from, to, own): &(Vec3, Vec3, Side)| {
            let Some(other) = self.sides.get(&key(*to, *from)) else { return 0.5 };
            let bend =
                own.normal.cross(other.normal).dot((to - from).normalize_or_zero()).atan2(own.normal.dot(other.normal));
            // A fine bevel bends little at each edge, but has many edges within reach.
            let edges_in_reach = (2.0 * self.reach / (own.altitude + other.altitude)).clamp(1.0, 16.0);
            0.5 + 0.5 * (bend * edges_in_reach / FRAC_PI_2).clamp(0.0, 1.0)
        };
        let peaks = Vec3::from(edges.each_ref().map(on_edge));
        [0, 1, 2].map(|corner| peaks - Vec3::AXES[corner] * 0.5 * edges[corner].2.altitude / self.reach)
    }
}
