//! The camera's view, as shaders/lib/view.glsl reads it.

use crate::{
    render::{
        abi::{self, View},
        options::Options,
    },
    scene::Camera,
};
use glam::{IVec2, UVec2, Vec3, Vec4};

pub const SUBPIXELS: f32 = abi::SUBPIXELS as f32;

/// The plane through `point` whose value rises by `normal` for each unit.
pub fn plane(normal: Vec3, point: Vec3) -> Vec4 {
    normal.extend(-normal.dot(point))
}

pub fn with_size(size: [u32; 2], view: View) -> View {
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
