//! The camera's view and the light's, as shaders/lib/view.glsl reads them.

use crate::{
    model::Bounds,
    render::{
        abi::{self, View},
        options::Options,
    },
    scene::Camera,
};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

const SUBPIXELS: f32 = abi::SUBPIXELS as f32;

/// The plane through `point` whose value rises by `normal` for each unit.
fn plane(normal: Vec3, point: Vec3) -> Vec4 {
    normal.extend(-normal.dot(point))
}

fn with_size(size: [u32; 2], view: View) -> View {
    let size = UVec2::from(size).as_ivec2();
    View { center: size.as_vec2() * SUBPIXELS / 2.0, size, rows: IVec2::new(0, size.y), ..view }
}

/// Depth is reversed and has no far end, so `near` can be small at no cost in precision.
pub fn of_camera(camera: &Camera, options: &Options, near: f32) -> View {
    let [right, up, forward] = camera.axes();
    let (eye, down, pixel_size) = (camera.eye, -up, camera.view_height() / options.size[1] as f32);
    let row = |axis: Vec3, jitter: f32| plane((axis / pixel_size + forward * jitter) * SUBPIXELS, eye);
    let view = View {
        clip_from_world: [row(right, options.jitter.x), row(down, options.jitter.y), plane(forward, eye)],
        eye,
        near,
        right,
        pixel_size,
        down,
        forward,
        ..View::default()
    };
    with_size(options.size, view)
}

/// An orthographic view from the light, of what can shadow the part of `receivers` that `camera` sees.
/// Gives `camera` the way into the shadow map.
pub fn of_light(camera: &mut View, to_light: Vec3, casters: Bounds, receivers: Bounds, resolution: u32) -> View {
    let [right, up, forward] = Camera { eye: to_light, target: Vec3::ZERO, fov: 0.0 }.axes();
    let down = -up;
    let in_light = |point: Vec3| Vec3::new(point.dot(right), point.dot(down), point.dot(to_light));
    let all: Bounds = casters.corners().into_iter().map(in_light).collect();
    let seen: Bounds = seen_corners(camera, receivers).into_iter().map(in_light).collect();
    let (mut min, mut max) = (all.min.max(seen.min).truncate(), all.max.min(seen.max).truncate());
    if !min.cmplt(max).all() {
        (min, max) = (all.min.truncate(), all.max.truncate());
    }
    let (middle, size) = ((min + max) / 2.0, ((max - min) * 1.02).max(Vec2::splat(1e-4 * all.size().length())));
    let center = right * middle.x + down * middle.y + to_light * all.center().z;
    // Casters take the middle half of the depth range; what lies beyond is clamped to its end.
    let depth = plane(to_light / (2.0 * all.size().length()), center) + 0.5 * Vec4::W;
    let across = [plane(right / size.x, center), plane(down / size.y, center)];

    camera.shadow_from_world = [across[0] + 0.5 * Vec4::W, across[1] + 0.5 * Vec4::W, depth];
    camera.shadow_texel = size.max_element() / resolution as f32;
    let subpixels = resolution as f32 * SUBPIXELS;
    let view = View {
        clip_from_world: [across[0] * subpixels, across[1] * subpixels, depth],
        eye: center,
        forward,
        ..*camera
    };
    with_size([resolution; 2], view)
}

/// The corners of the part of `bounds` that is in the camera's frustum.
fn seen_corners(camera: &View, bounds: Bounds) -> Vec<Vec3> {
    let corners = bounds.corners();
    let box_edges = (0..8).flat_map(|from| [1, 2, 4].map(|axis| (corners[from], corners[from | axis])));
    let faces = Vec3::AXES.map(|axis| [plane(axis, bounds.min), plane(-axis, bounds.max)]);
    let far = camera.eye.distance(bounds.center()) + bounds.size().length();
    let frustum_edges = [IVec2::ONE, -IVec2::ONE, IVec2::new(1, -1), IVec2::new(-1, 1)].map(|corner| {
        let across = (corner * camera.size).as_vec2() / 2.0 * camera.pixel_size;
        (camera.eye, camera.eye + far * (camera.forward + across.x * camera.right + across.y * camera.down))
    });
    let reach = (camera.size.as_vec2() / 2.0 + 1.0) * camera.pixel_size;
    let side = |(outward, slope): (Vec3, f32)| plane(camera.forward * slope - outward, camera.eye);
    let sides =
        [(camera.right, reach.x), (-camera.right, reach.x), (camera.down, reach.y), (-camera.down, reach.y)].map(side);
    let of_box = box_edges.filter_map(|edge| clip(edge, &sides));
    of_box.chain(frustum_edges.into_iter().filter_map(|edge| clip(edge, faces.as_flattened()))).flatten().collect()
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
