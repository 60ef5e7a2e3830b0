//! Finding the face, by looking at the head from the front; and the skull behind it.

use super::{body::Body, colors::Color, names::Hint};
use crate::model::Role;
use glam::{Vec2, Vec3, Vec3Swizzles};

/// The rays across and down.
const RAYS: usize = 12;

pub(super) struct Face {
    /// The colour of its skin.
    pub tone: Color,
    /// A triangle of its skin for each ray that met that.
    pub seen: Vec<usize>,
}

pub(super) fn find(body: &Body) -> Option<Face> {
    let hint = |triangle: usize| body.facets[triangle].hint;
    let can_be_face = |hint| matches!(hint, None | Some(Hint::Head | Hint::Body | Hint::Is(Role::Face | Role::Skin)));
    let mut head = Vec::from_iter(
        (0..body.facets.len()).filter(|&t| body.facets[t].is_shown && can_be_face(hint(t)) && body.is_on_head(t)),
    );
    // Of the names that the head has, the plainest says where to look.
    let of_material = |hint| move |&t: &usize| body.facets[t].hint == Some(hint) && body.facets[t].is_hint_of_material;
    let is_named = head.iter().any(|&triangle| hint(triangle) == Some(Hint::Is(Role::Face)));
    let is_called_head = head.iter().any(of_material(Hint::Head));
    if is_named || is_called_head {
        head.retain(|&triangle| hint(triangle).is_some());
    }

    let hits = cast(body, &head)?;
    let alike = |tone: Color| hits.iter().filter(move |(_, color)| color.is_shade_of(tone));
    // A fringe may hide more of a face than it leaves.
    let tone = hits
        .iter()
        .map(|hit| hit.1)
        .max_by_key(|&tone| alike(tone).count() * (1 + 2 * usize::from(tone.is_human())))?;
    let seen = Vec::from_iter(alike(tone).map(|hit| hit.0));
    let tone = Color(alike(tone).map(|hit| hit.1.0).sum::<Vec3>() / seen.len() as f32);
    // A wooden dummy has the colour of skin, but no eyes.
    let has_features = || {
        let in_front = head.iter().filter(|&&t| body.area_vector(t).z > 0.0 && body.middle(t).yz().min_element() > 0.0);
        let colors = in_front.filter_map(|&triangle| body.color(triangle, Vec3::splat(1.0 / 3.0)));
        colors.chain(hits.iter().map(|hit| hit.1)).any(|color| !color.is_shade_of(tone))
            || body.facets.iter().any(|facet| facet.hint == Some(Hint::Is(Role::Eyes)))
    };
    let is_face =
        is_named || is_called_head && tone.is_blank() || tone.is_human() && (is_called_head || has_features());
    is_face.then_some(Face { tone, seen })
}

/// What rays from the front meet first, from the head's bone up to about the brows.
fn cast(body: &Body, head: &[usize]) -> Option<Vec<(usize, Color)>> {
    let half_width = quantile(body, head, 0.9, |at| at.x.abs())?;
    let (corner, step) = (Vec2::new(-0.6 * half_width, 0.0), Vec2::new(1.2, 1.1) * half_width / (RAYS - 1) as f32);
    let mut nearest: [[Option<(f32, usize, Color)>; RAYS]; RAYS] = Default::default();
    for &triangle in head {
        let corners = body.corners(triangle);
        let [a, b, c] = corners.map(|at| (at.xy() - corner) / step);
        let first = a.min(b).min(c).ceil().as_usizevec2();
        let end = (a.max(b).max(c) + 1.0).min(Vec2::splat(RAYS as f32)).as_usizevec2();
        for (x, y) in (first.y..end.y).flat_map(|y| (first.x..end.x).map(move |x| (x, y))) {
            let [a, b, c] = [a, b, c].map(|at| at - Vec2::new(x as f32, y as f32));
            let shares = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
            let shares = shares / shares.element_sum();
            let depth = shares.dot(corners.map(|at| at.z).into());
            if shares.cmpge(Vec3::ZERO).all() && nearest[y][x].is_none_or(|(nearest, ..)| depth > nearest) {
                nearest[y][x] = body.color(triangle, shares).map(|color| (depth, triangle, color)).or(nearest[y][x]);
            }
        }
    }
    Some(nearest.into_iter().flatten().flatten().map(|(_, triangle, color)| (triangle, color)).collect())
}

/// A ball about as large as the head without its hair.
#[derive(Clone, Copy)]
pub(super) struct Skull {
    pub center: Vec3,
    pub radius: f32,
}

impl Skull {
    /// The one behind some triangles of skin, which may be only a mask. Ears and noses are too small to count.
    pub fn behind(body: &Body, skin: &[usize]) -> Option<Self> {
        let span = |axis: usize, margin: f32| {
            Some([quantile(body, skin, margin, |at| at[axis])?, quantile(body, skin, 1.0 - margin, |at| at[axis])?])
        };
        let ([left, right], [chin, top], [back, front]) = (span(0, 0.06)?, span(1, 0.02)?, span(2, 0.04)?);
        let radius = (2.0 * (right - left) + top - chin) / 6.0 * 1.06;
        let depth = ((front - back) / 2.0).clamp(0.9 * radius, 1.2 * radius);
        let center = Vec3::new(left.midpoint(right), chin.midpoint(top), front - depth);
        (radius.is_normal() && center.is_finite()).then_some(Self { center, radius })
    }
}

/// The value that `share` of the triangles' area lies below.
fn quantile(body: &Body, triangles: &[usize], share: f32, value: impl Fn(Vec3) -> f32) -> Option<f32> {
    const MOST: usize = 8192;
    let some = triangles.iter().step_by(triangles.len().div_ceil(MOST).max(1));
    let corners = some.flat_map(|&t| body.corners(t).map(|at| (value(at), body.area_vector(t).length())));
    let mut values = Vec::from_iter(corners);
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut left = share * values.iter().map(|value| value.1).sum::<f32>();
    let reached = values.into_iter().find(|(_, area)| {
        left -= area;
        left <= 0.0
    });
    reached.map(|(value, _)| value).filter(|value| value.is_finite())
}
