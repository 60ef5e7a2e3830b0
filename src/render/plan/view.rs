//! The camera's view, as shaders/lib/view.glsl reads it.

use crate::render::{
    abi::{self, View},
    options::Options,
    viewpoint::Viewpoint,
};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4};

pub const SUBPIXELS: f32 = abi::SUBPIXELS as f32;

/// The plane through `point` whose value rises by `normal` for each unit.
pub fn plane(normal: Vec3, point: Vec3) -> Vec4 {
    normal.extend(-normal.dot(point))
}

pub fn with_size(size: [u32; 2], view: View) -> View {
    let size = UVec2::from(size).as_ivec2();
    View { center: size.as_vec2() * SUBPIXELS / 2.0, size, rows: IVec2::new(0, size.y), ..view }
}

/// Depth is reversed. In perspective it has no far end, so `near` can be small at no cost in precision.
pub fn of_camera(viewpoint: &Viewpoint, options: &Options) -> View {
    let &Viewpoint { eye, axes: [right, up, forward], span, shift, near, far, depths } = viewpoint;
    let size = UVec2::from(options.size).as_vec2();
    let pixel_span = span / size;
    let view = View {
        eye,
        near,
        far: far.unwrap_or(0.0),
        right,
        down: -up,
        forward,
        pixel_size: pixel_span.y,
        pixel_span,
        focal: SUBPIXELS / pixel_span,
        principal: (0.5 + shift) * size,
        host_depths: depths,
        ..View::default()
    };
    aimed(with_size(options.size, view), options.jitter)
}

/// Fills in what follows from where its forward axis meets the picture.
fn aimed(view: View, jitter: Vec2) -> View {
    let shift = (view.principal - view.size.as_vec2() / 2.0 + jitter) * SUBPIXELS;
    let ahead = plane(view.forward, view.eye);
    let w = if view.far > 0.0 { Vec4::W } else { ahead };
    let row = |axis: Vec3, index: usize| plane(axis * view.focal[index], view.eye) + w * shift[index];
    View { clip_from_world: [row(view.right, 0), row(view.down, 1), ahead], off_center: shift.abs(), ..view }
}

/// The view of one of a camera's pixels. With it comes a point of the ray through the pixel's centre, and that ray's
/// step for each unit of distance along the view.
pub fn of_pixel(camera: &View, pixel: UVec2) -> (View, [Vec3; 2]) {
    let principal = camera.principal - pixel.as_vec2();
    let across = (0.5 - principal) * camera.pixel_span;
    let aside = across.x * camera.right + across.y * camera.down;
    let ray =
        if camera.far > 0.0 { [camera.eye + aside, camera.forward] } else { [camera.eye, camera.forward + aside] };
    (aimed(with_size([1, 1], View { principal, ..*camera }), Vec2::ZERO), ray)
}
