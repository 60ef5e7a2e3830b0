//! Gives a coarse level its colours back.
//!
//! A triangle that has grown over many others still has its own texels, which may be those of a button or an eye.
//! Such a triangle takes the paint of one that it covers, chosen so that its part's mean colour comes out right too.

use super::{
    mesh::{Mesh, Triangle},
    survey::Survey,
    view::Sample,
};
use crate::model::Model;
use glam::{Vec3, Vec4};
use rustc_hash::FxHashMap;

/// A triangle keeps its own paint, with its detail and its neighbours' seams, unless it gains this much in colour.
const LEAST_GAIN: f32 = 0.15;
/// How much a part's mean colour counts against each triangle's own. More makes figures motley.
const MEAN_WEIGHT: f32 = 6.0;

/// What one of the level's triangles shows. Colours are sums, with the area in `w`.
#[derive(Clone, Default)]
struct Tally {
    shown: Vec4,
    /// What the same part of the whole model shows in the same pixels, and with which triangles.
    wanted: Vec4,
    covered: Vec<u32>,
}

fn mean(sum: Vec4) -> Vec3 {
    sum.truncate() / sum.w
}

pub fn repaint(survey: &Survey, mesh: &mut Mesh) {
    let (model, full) = (survey.model, survey.mesh);
    let mut tallies = vec![Tally::default(); mesh.triangles.len()];
    // By part, what the whole model and the level show.
    let mut parts = vec![[Vec4::ZERO; 2]; model.parts.len()];
    for (view, picture) in survey.views.iter().zip(survey.draw(mesh)) {
        let color =
            |mesh, sample: &Sample| color(model, sample.triangle(mesh), sample.barycentrics) * view.pixel.powi(2);
        for (before, after) in view.picture.samples.iter().zip(picture.samples) {
            let wanted = before.map(|sample| (sample.triangle, sample.triangle(full).part, color(full, &sample)));
            wanted.inspect(|&(_, part, color)| parts[part as usize][0] += color);
            let Some(sample) = after else { continue };
            let (tally, part, shown) =
                (&mut tallies[sample.triangle as usize], sample.triangle(mesh).part, color(mesh, &sample));
            parts[part as usize][1] += shown;
            tally.shown += shown;
            if let Some((triangle, _, color)) = wanted.filter(|wanted| wanted.1 == part) {
                tally.wanted += color;
                tally.covered.push(triangle);
            }
        }
    }

    let mut paints = FxHashMap::default();
    let mut paint = |index: u32| {
        let triangle = &full.triangles[index as usize];
        let spots = || Vec3::AXES.map(|corner| color(model, triangle, (corner * 3.0 + 1.0) / 6.0));
        *paints.entry(index).or_insert_with(|| survey.is_solid(triangle).then(|| mean(spots().iter().sum())))
    };
    // Repainting a cut-out, or with one, would change the cover.
    let mut order: Vec<_> =
        mesh.triangles.iter_mut().zip(tallies).filter(|(triangle, _)| survey.is_solid(triangle)).collect();
    order.sort_by(|a, b| b.1.shown.w.total_cmp(&a.1.shown.w));
    for (triangle, Tally { shown, wanted, covered }) in order {
        let [part_wanted, part_shown] = &mut parts[triangle.part as usize];
        let change = |color: Vec3| color.extend(1.0) * shown.w - shown;
        let cost = |color: Vec3| {
            let of_part = mean(*part_shown + change(color)).distance_squared(mean(*part_wanted));
            color.distance_squared(mean(wanted)) + MEAN_WEIGHT * of_part * part_shown.w / shown.w
        };
        let choices = covered.into_iter().filter_map(|index| paint(index).map(|color| (cost(color), color, index)));
        let best = choices.min_by(|a, b| a.0.total_cmp(&b.0));
        if let Some((_, color, index)) = best.filter(|best| best.0 + LEAST_GAIN.powi(2) < cost(mean(shown))) {
            *part_shown += change(color);
            let corners = triangle.corners.iter_mut().zip(full.triangles[index as usize].corners);
            corners.for_each(|(corner, from)| corner.paint = from.paint);
        }
    }
}

fn color(model: &Model, triangle: &Triangle, barycentrics: Vec3) -> Vec4 {
    triangle.albedo(model, barycentrics).with_w(1.0)
}
