//! Gives a simplified mesh its visible area back.
//!
//! A part that shows less in some view than it did in the whole model is under pressure, which moves its edges
//! there outward: against the background, and against parts that show too much.

use super::{
    mesh::Mesh,
    survey::Survey,
    view::{Picture, Sample, View},
};
use crate::model::{Model, Shell};
use glam::Vec3A;
use rayon::prelude::*;

/// The share of the area that may be in the wrong view or part.
const TOLERANCE: f32 = 0.01;
/// After this many rounds the parts are about as right as they get, and only a wrong total is worth more.
const ROUNDS: usize = 8;
const MOST_ROUNDS: usize = 24;
/// The most triangles that one level's rounds may draw in each view, unless it takes only two.
const MOST_TRIANGLES: usize = 1 << 19;
/// Steps are lengthened, as pixels overstate the length of an edge and points do not move straight across it.
const GAIN: f32 = 1.8;

/// What a part, or the whole, shows in one view and what it should, in pixels.
#[derive(Clone, Copy)]
struct Balance {
    area: f32,
    wanted: f32,
    perimeter: f32,
}

impl Balance {
    fn lack(self) -> f32 {
        self.wanted - self.area
    }

    /// How far its edges must move.
    fn pressure(self) -> f32 {
        self.lack() / self.perimeter
    }
}

/// Moves the points of `mesh`, a level that strays by about `error`.
pub fn inflate(survey: &Survey, mesh: &mut Mesh, error: f32) {
    // A simpler silhouette is shorter, so its hull adds less. This splits that loss between the looks with and
    // without a hull: 2% at the last level.
    let spare = 1.0 + 0.06 * error.sqrt();
    let mut left = vec![0.0; survey.model.parts.len()];
    mesh.triangles.iter().for_each(|triangle| left[triangle.part as usize] = 1.0);
    // The parts that are left make up for those that have gone.
    let before = || survey.views.iter().flat_map(|view| view.picture.areas.iter().zip(&left));
    let growth = before().map(|(area, _)| area).sum::<f32>() / before().map(|(area, left)| area * left).sum::<f32>();
    if !growth.is_finite() {
        return;
    }

    for round in 0..(MOST_TRIANGLES / mesh.triangles.len()).clamp(2, MOST_ROUNDS) {
        let pictures = survey.draw(mesh);
        let balance = |(view, picture): (&View, &Picture)| {
            let (before, now) = (&view.picture.areas, &picture.areas);
            let part =
                |part| Balance { area: now[part], wanted: spare * growth * left[part] * before[part], perimeter: 0.0 };
            let whole = Balance { area: now.iter().sum(), wanted: spare * before.iter().sum::<f32>(), perimeter: 0.0 };
            (whole, (0..left.len()).map(part).collect::<Vec<_>>())
        };
        let balances: Vec<_> = survey.views.iter().zip(&pictures).map(balance).collect();
        let misfit = match round < ROUNDS {
            true => balances.iter().flat_map(|(_, parts)| parts).map(|part| part.lack().abs()).sum(),
            false => balances.iter().map(|(whole, _)| whole.lack()).sum::<f32>().abs(),
        };
        if misfit <= TOLERANCE * balances.iter().map(|(whole, _)| whole.wanted).sum::<f32>() {
            return;
        }

        let edges =
            pictures.par_iter().zip(balances).map(|(picture, (whole, parts))| edges(mesh, picture, whole, parts));
        let mut pushes = vec![(0.0, 0.0); mesh.points.len()];
        for (view, edges) in survey.views.iter().zip(edges.collect::<Vec<_>>()) {
            for (sample, pixels) in edges {
                for (point, share) in sample.shares(mesh) {
                    pushes[point].0 += share * pixels * view.pixel;
                    pushes[point].1 += share;
                }
            }
        }
        let ways_out = ways_out(survey.model, mesh);
        for ((point, (push, weight)), (way, room)) in mesh.points.iter_mut().zip(pushes).zip(ways_out) {
            if weight > 0.0 {
                let most = room.min(error / 2.0);
                point.position += way * (GAIN * push / weight).clamp(-most / 2.0, most);
            }
        }
    }
}

/// The pixels where a part ends in front of another or of the background, and how far it should move there.
fn edges(mesh: &Mesh, picture: &Picture, mut whole: Balance, mut parts: Vec<Balance>) -> Vec<(Sample, f32)> {
    let part = |sample: &Option<Sample>| sample.map(|sample| sample.triangle(mesh).part as usize);
    let depth = |sample: &Option<Sample>| sample.map(|sample| sample.depth);
    let neighbours = |stride| picture.samples.iter().zip(picture.samples.iter().skip(stride));
    let mut edges = Vec::new();
    for (a, b) in neighbours(1).chain(neighbours(picture.width)).filter(|(a, b)| part(a) != part(b)) {
        let (front, behind) = if depth(a) > depth(b) { (a, b) } else { (b, a) };
        for side in [front, behind] {
            part(side).map_or(&mut whole, |part| &mut parts[part]).perimeter += 1.0;
        }
        edges.extend(front.map(|front| (front, part(behind))));
    }
    let push = |(front, behind): (Sample, Option<usize>)| {
        let against = behind.map_or(-whole.pressure(), |part| parts[part].pressure());
        (front, (parts[front.triangle(mesh).part as usize].pressure() - against) / 2.0)
    };
    edges.into_iter().map(push).collect()
}

/// For each point, the direction that enlarges the surface, and how far it can go in one step without folding it.
fn ways_out(model: &Model, mesh: &Mesh) -> Vec<(Vec3A, f32)> {
    #[derive(Clone, Copy, Default)]
    struct Fan {
        volume_gradient: Vec3A,
        area_gradient: Vec3A,
        /// The far edges, which add up to nothing unless the point is on a boundary.
        gap: Vec3A,
        rim: f32,
        area: f32,
    }
    let mut fans = vec![Fan::default(); mesh.points.len()];
    for triangle in &mesh.triangles {
        let ([a, b, c], area) = (mesh.positions(triangle), mesh.area_vector(triangle));
        let inward = model.parts[triangle.part as usize].shell == Shell::InsideOut;
        for (point, far_edge) in triangle.points().into_iter().zip([c - b, a - c, b - a]) {
            let fan = &mut fans[point];
            fan.volume_gradient += if inward { -area } else { area };
            fan.area_gradient += area.normalize_or_zero().cross(far_edge);
            fan.gap += far_edge;
            fan.rim += far_edge.length();
            fan.area += area.length();
        }
    }
    let way_out = |fan: Fan| {
        let way = if fan.gap.length() > 1e-3 * fan.rim { fan.area_gradient } else { fan.volume_gradient };
        (way.normalize_or_zero(), (0.6 * fan.area / fan.rim).max(0.0))
    };
    fans.into_iter().map(way_out).collect()
}
