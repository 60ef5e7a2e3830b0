//! Which pipeline draws a view. The choice follows from the scene and the device, never from timings
//! or the camera, so it does not change from one frame or run to the next.

use super::{
    DebugView, Frame, Limits, Options, Pipeline, Renderer, cull::Culling, layout::View, pipelines::Pipelines,
    plan::Plan,
};
use crate::{
    gpu::Gpu,
    model::{Joint, Material, Model, Node, Part, Shell, Vertex},
    scene::{Camera, Scene},
    style::Style,
};
use glam::{Affine3A, Vec2, Vec3};
use std::{collections::HashMap, rc::Rc};

#[derive(Default)]
pub struct Chooser {
    /// By sample count, whether the device's rasteriser has agreed with the cull pass.
    pub agreement: HashMap<u32, bool>,
}

impl Chooser {
    /// Never gives `Auto`. A device that cannot cull this plan gets `Compute`.
    pub fn choose(
        &mut self,
        (gpu, pipelines, limits): (&Rc<Gpu>, &Rc<Pipelines>, &Limits),
        options: &Options,
        plan: &Plan,
        (view, samples): (&View, u32),
    ) -> Result<Pipeline, super::Error> {
        let wanted = match options.pipeline {
            Pipeline::Auto => options.cull_camera.is_some() || culling_pays(gpu, plan, view, samples),
            Pipeline::Culled => true,
            other => return Ok(other),
        };
        let able = gpu.info().lacks_for_culling.is_empty()
            && Culling::can_take(plan, gpu.limits().max_storage_buffer_range.into());
        if wanted && able && !self.agreement.contains_key(&samples) {
            self.agreement.insert(samples, rasteriser_agrees(gpu, pipelines, limits, samples)?);
        }
        Ok(if wanted && able && self.agreement[&samples] { Pipeline::Culled } else { Pipeline::Compute })
    }
}

/// Culling has a fixed cost that grows with the samples, and saves a cost that grows with the triangles.
fn culling_pays(gpu: &Gpu, plan: &Plan, view: &View, samples: u32) -> bool {
    let samples = view.size.element_product() as u64 * u64::from(samples);
    let triangles = plan.triangles_unculled();
    if gpu.info().is_software() { triangles > 4 * samples } else { triangles > 150_000 + samples / 50 }
}

const SIDE: u32 = 96;

/// Vulkan promises neither the top-left rule nor how vertices are rounded. So this draws many tiny
/// triangles, with corners on and near the samples, both with and without culling.
fn rasteriser_agrees(
    gpu: &Rc<Gpu>,
    pipelines: &Rc<Pipelines>,
    limits: &Limits,
    samples: u32,
) -> Result<bool, super::Error> {
    let camera = Camera { eye: Vec3::Z, target: Vec3::ZERO, fov: 90.0 };
    let mut renderer = Renderer::sharing(gpu, pipelines.clone())?;
    renderer.set_limits(Limits { sample_error: limits.sample_error, ..Limits::default() });
    renderer.chooser.agreement.insert(samples, true);
    renderer.set_scene(&Scene::of(confetti()))?;
    let style = Style::default();
    let mut draw = |pipeline| {
        let options = Options {
            size: [SIDE; 2],
            msaa: samples,
            pipeline,
            debug_view: DebugView::Normals,
            ..Options::default()
        };
        renderer.render(&Frame { options, ..Frame::new(&style, camera) })
    };
    Ok(draw(Pipeline::Culled)? == draw(Pipeline::Compute)?)
}

/// A triangle of about a pixel in each cell of a grid that fills the view.
fn confetti() -> Model {
    const CELL: u32 = 3;
    let cells = (SIDE / CELL).pow(2);
    let vertex = |index: u32| {
        let (cell, scatter) = (index / 3, index.wrapping_mul(0x9E37_79B9).wrapping_mul(index | 1) >> 8);
        let corner = Vec2::new((cell % (SIDE / CELL)) as f32, (cell / (SIDE / CELL)) as f32) * CELL as f32;
        // Halves and eighths of a pixel put edges exactly through samples; 256ths put them just beside.
        let pitch = [2, 8, 256][cell as usize % 3];
        let offset =
            Vec2::new((scatter % (2 * pitch)) as f32, ((scatter >> 12) % (2 * pitch)) as f32) / pitch as f32;
        Vertex { position: ((corner + offset) * 2.0 / SIDE as f32 - 1.0).extend(0.0), ..Vertex::default() }
    };
    Model {
        vertices: (0..3 * cells).map(vertex).collect(),
        triangles: (0..cells).map(|cell| [0, 1, 2].map(|corner| 3 * cell + corner)).collect(),
        parts: vec![Part {
            vertices: 0..3 * cells,
            triangles: 0..cells,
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
