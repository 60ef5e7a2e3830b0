//! Whether a device's rasteriser does what the cull pass expects.
//!
//! Vulkan promises neither the top-left rule nor how positions and depths are rounded. So this draws many
//! tiny triangles, with corners on and beside the samples, both with and without culling.

use super::{DebugView, Error, Frame, Limits, Options, Pipeline, Renderer, route::Router};
use crate::{
    model::{Joint, Material, Model, Node, Part, Shell, Vertex},
    scene::{Camera, Scene},
    style::Style,
};
use glam::{Affine3A, UVec2, Vec3};

/// Wide, because rounding is coarser far from the middle.
const SIZE: UVec2 = UVec2::new(1536, 6);
const CELL: u32 = 3;
const CAMERA: Camera = Camera { eye: Vec3::ZERO, target: Vec3::NEG_Z, fov: 0.5 };

pub fn holds(router: &Router, samples: u32) -> Result<bool, Error> {
    let mut renderer = Renderer::sharing(&router.gpu, router.pipelines.clone())?;
    renderer.set_limits(Limits { sample_error: router.limits.sample_error, ..Limits::default() });
    renderer.router.agreement.insert(samples, true);
    renderer.set_scene(&Scene::of(confetti()))?;
    let style = Style::default();
    let mut draw = |pipeline| {
        let options = Options {
            size: SIZE.into(),
            msaa: samples,
            pipeline,
            debug_view: DebugView::Normals,
            ..Options::default()
        };
        renderer.render(&Frame { options, ..Frame::new(&style, CAMERA) })
    };
    Ok(draw(Pipeline::Culled)? == draw(Pipeline::Compute)?)
}

/// In each cell of a grid that fills the view, two triangles of about a pixel at all but the same depth.
fn confetti() -> Model {
    let grid = SIZE / CELL;
    let triangles = 2 * grid.element_product();
    let scatter = |number: u32| number.wrapping_mul(0x9E37_79B9).wrapping_mul(number | 1) >> 8;
    let vertex = |index: u32| {
        let (cell, layer, corner) = (index / 6, index / 3 % 2, scatter(index / 6 * 3 + index % 3));
        // Halves and eighths of a pixel put edges exactly through samples; 256ths put them just beside.
        let pitch = [2, 8, 256][cell as usize % 3];
        let offset = (UVec2::new(corner, corner >> 12) % (2 * pitch)).as_vec2() / pitch as f32;
        let pixel = (UVec2::new(cell % grid.x, cell / grid.x) * CELL).as_vec2() + offset - SIZE.as_vec2() / 2.0;
        let distance =
            (1.0 + (scatter(cell) % 1000) as f32 / 77.0) * (1.0 + (layer * (cell % 4)) as f32 * f32::EPSILON);
        let position = (pixel * CAMERA.view_height() / SIZE.y as f32).extend(-1.0) * distance;
        Vertex { position, normal: Vec3::AXES[layer as usize], ..Vertex::default() }
    };
    Model {
        vertices: (0..3 * triangles).map(vertex).collect(),
        triangles: (0..triangles).map(|triangle| [0, 1, 2].map(|corner| 3 * triangle + corner)).collect(),
        parts: vec![Part {
            vertices: 0..3 * triangles,
            triangles: 0..triangles,
            material: 0,
            item: None,
            shell: Shell::Sheet,
        }],
        materials: vec![Material::default()],
        nodes: vec![Node::default()],
        joints: vec![Joint { node: 0, node_from_bind: Affine3A::IDENTITY }],
        ..Model::default()
    }
}
