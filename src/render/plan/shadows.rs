//! The light's views. Each is a cascade: a shadow map for one slice of what the camera sees (Zhang et al.,
//! "Parallel-split shadow maps", 2006). They lie two by two in one picture.

use super::view::{SUBPIXELS, plane, with_size};
use crate::{
    model::Bounds,
    render::abi::{Cascade, View},
    scene::Camera,
    style::CastShadows,
};
use glam::{IVec2, Vec2, Vec3, Vec4};

/// Each cascade reaches this many times as far as the one before, if there are enough of them.
const GROWTH: f32 = 3.0;
/// The texels at a map's edge that only the filter reads.
const BORDER: f32 = 5.0;
/// Keeps the picture of several within what every device takes.
const LARGEST_OF_SEVERAL: u32 = 4096;

/// The boxes around all that casts shadows, and all that they fall on.
#[derive(Clone, Copy)]
pub struct Shadowed {
    pub casters: Bounds,
    pub receivers: Bounds,
}

/// Each cascade's orthographic view, with its corner in the picture. Gives `camera` the way into them.
/// `focus` is the distance of what it looks at.
pub fn cascades(
    camera: &mut View,
    focus: f32,
    to_light: Vec3,
    Shadowed { casters, receivers }: Shadowed,
    settings: &CastShadows,
) -> Vec<(View, IVec2)> {
    let [right, up, forward] = Camera { eye: to_light, target: Vec3::ZERO, fov: 0.0 }.axes();
    let in_light = |point: Vec3| Vec3::new(point.dot(right), -point.dot(up), point.dot(to_light));
    let all: Bounds = casters.corners().into_iter().map(in_light).collect();
    // Casters take the middle half of the depth range; what lies beyond is clamped to its end.
    let depth = plane(to_light / (2.0 * all.size().length()), casters.center()) + 0.5 * Vec4::W;
    camera.shadow_from_world = [right.extend(0.0), -up.extend(0.0), depth];

    let seen_box = |slice: &[f32]| {
        let seen: Bounds = seen_corners(camera, [slice[0], slice[1]], receivers).into_iter().map(in_light).collect();
        Some([all.min.max(seen.min), all.max.min(seen.max)].map(Vec3::truncate))
            .filter(|[min, max]| min.cmplt(*max).all())
    };
    let boxes: Vec<_> = splits(camera, focus, receivers, settings.cascades).windows(2).filter_map(seen_box).collect();
    let side = if boxes.len() > 1 { settings.resolution.min(LARGEST_OF_SEVERAL) } else { settings.resolution };
    let reach = side as f32 / 2.0 - BORDER;

    let mut views = Vec::new();
    for (index, [min, max]) in boxes.into_iter().enumerate() {
        // Texels keep their size and place while the view changes a little, so that edges do not crawl.
        let least = ((max - min) / (2.0 * reach - 2.0)).max(Vec2::splat(1e-7 * all.size().length()));
        let texel = least.map(|size| ((8.0 * size.log2()).ceil() / 8.0).exp2());
        let center = ((min + max) / 2.0 / texel).round() * texel;
        let corner = IVec2::new(index as i32 % 2, index as i32 / 2) * side as i32;
        camera.cascades[index] = Cascade {
            center,
            texels_per_unit: 1.0 / texel,
            middle: corner.as_vec2() + side as f32 / 2.0,
            reach,
            texel: texel.max_element(),
        };
        let eye = right * center.x - up * center.y + to_light * all.center().z;
        let clip_from_world = [plane(right / texel.x, eye) * SUBPIXELS, plane(-up / texel.y, eye) * SUBPIXELS, depth];
        views.push((with_size([side; 2], View { clip_from_world, eye, forward, ..*camera }), corner));
    }
    views
}

/// The distances at which the slices begin and end. The first ends just past the nearest figures.
fn splits(camera: &View, focus: f32, receivers: Bounds, most: u32) -> Vec<f32> {
    let beyond = camera.eye.distance(receivers.center()) + receivers.size().length();
    // Without perspective, nothing is far.
    let most = if camera.far > 0.0 { 1 } else { most };
    let distances =
        seen_corners(camera, [0.0, beyond], receivers).into_iter().map(|at| (at - camera.eye).dot(camera.forward));
    let far = distances.clone().fold(0.0, f32::max);
    let first = (2.0 * distances.fold(far, f32::min)).max((2.0 * focus).min(4.0 * camera.smallest_figure));
    let more = ((far / first).log(GROWTH).round().max(0.0) as u32).min(most - 1);
    let ends = (0..more).map(|index| first * (far / first).powf(index as f32 / more as f32));
    [0.0].into_iter().chain(ends).chain([beyond]).collect()
}

/// The corners of the part of `bounds` that is in the camera's frustum, between two distances.
fn seen_corners(camera: &View, [near, far]: [f32; 2], bounds: Bounds) -> Vec<Vec3> {
    let [before, after] =
        [camera.principal, camera.size.as_vec2() - camera.principal].map(|reach| (reach + 1.0) * camera.pixel_span);
    let ahead = plane(camera.forward, camera.eye);
    // What the view's width goes with.
    let w = if camera.far > 0.0 { Vec4::W } else { ahead };
    let slice = Bounds { min: (-before).extend(near), max: after.extend(far) }.corners().map(|at| {
        let middle = camera.eye + at.z * camera.forward;
        middle + w.dot(middle.extend(1.0)) * (at.x * camera.right + at.y * camera.down)
    });
    let side = |outward: Vec3, reach: f32| w * reach - plane(outward, camera.eye);
    let slice_faces = [
        side(camera.right, after.x),
        side(-camera.right, before.x),
        side(camera.down, after.y),
        side(-camera.down, before.y),
        ahead - near * Vec4::W,
        far * Vec4::W - ahead,
    ];
    let box_faces = Vec3::AXES.map(|axis| [plane(axis, bounds.min), plane(-axis, bounds.max)]);
    let edges =
        |corners: [Vec3; 8]| (0..8).flat_map(move |from| [1, 2, 4].map(|axis| (corners[from], corners[from | axis])));
    let of_box = edges(bounds.corners()).filter_map(|edge| clip(edge, &slice_faces));
    of_box.chain(edges(slice).filter_map(|edge| clip(edge, box_faces.as_flattened()))).flatten().collect()
}

/// The part of a line segment that is on the inner side of all `planes`.
fn clip((mut from, mut to): (Vec3, Vec3), planes: &[Vec4]) -> Option<[Vec3; 2]> {
    for plane in planes {
        let [a, b] = [from, to].map(|point| plane.dot(point.extend(1.0)));
        match (a < 0.0, b < 0.0) {
            (true, true) => return None,
            (true, false) => from = from.lerp(to, a / (a - b)),
            (false, true) => to = from.lerp(to, a / (a - b)),
            (false, false) => {}
        }
    }
    Some([from, to])
}
