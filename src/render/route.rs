//! Which pipeline draws a view. The choice follows from the scene and the device, never from timings
//! or the camera, so it does not change from one frame or run to the next.

use super::{
    DebugView, Error, Limits, Options, Pipeline, agreement,
    buffers::Sizes,
    cull::Culling,
    layout::{Run, View},
    pipelines::Pipelines,
    plan::{Piece, Plan},
    skin::Batches,
};
use crate::gpu::Gpu;
use std::{collections::HashMap, rc::Rc};

/// How one view's triangles get to the rasteriser.
pub enum Route {
    Culled(Box<Culling>),
    Whole(Batches),
}

/// One view's draws.
pub struct Job<'a> {
    pub plan: &'a Plan,
    pub view: &'a View,
    pub samples: u32,
    /// The scene's triangles, at full detail.
    pub triangles_in: u64,
}

pub struct Router {
    pub gpu: Rc<Gpu>,
    pub pipelines: Rc<Pipelines>,
    pub limits: Limits,
    /// By sample count, whether the device's rasteriser has agreed with the cull pass.
    pub agreement: HashMap<u32, bool>,
}

impl Router {
    /// Adds the route's runs to `runs`, and the buffers that it needs to `sizes`.
    pub fn route(
        &mut self,
        options: &Options,
        job: &Job,
        runs: &mut Vec<Run>,
        sizes: &mut Sizes,
    ) -> Result<Route, Error> {
        let culls = match options.pipeline {
            Pipeline::Vertex => return Ok(Route::Whole(Batches::in_vertex_shaders(job.plan, runs))),
            Pipeline::Compute => false,
            _ if options.cull_camera.is_some() => true,
            // A triangle that covers no sample still has edges to show.
            _ if options.debug_view == DebugView::Wireframe => false,
            Pipeline::Culled => true,
            Pipeline::Auto => self.culling_pays(job),
        };
        Ok(match culls && self.can_cull(job)? {
            true => Route::Culled(Box::new(Culling::new(&self.gpu, job, &self.limits, runs, sizes))),
            false => Route::Whole(Batches::new(job.plan, &self.limits, runs, sizes)),
        })
    }

    /// Culling has a cost that grows with the samples, and saves one that grows with the triangles.
    fn culling_pays(&self, job: &Job) -> bool {
        let pixels = job.view.size.element_product() as u64;
        if self.gpu.info().is_software() {
            // There it pays only if the triangles are tiny, and if most of them hide what is behind them.
            let total = |occludes| {
                job.plan
                    .pieces
                    .iter()
                    .filter(|piece| piece.occludes == occludes)
                    .map(Piece::triangle_total)
                    .sum::<u64>()
            };
            job.triangles_in > pixels / 2 && total(true) >= 2 * total(false)
        } else {
            job.triangles_in > 75_000 + pixels * u64::from(job.samples) / 100
        }
    }

    fn can_cull(&mut self, &Job { plan, samples, .. }: &Job) -> Result<bool, Error> {
        let largest_buffer = self.gpu.limits().max_storage_buffer_range.into();
        let able = self.gpu.info().lacks_for_culling.is_empty() && Culling::can_take(plan, largest_buffer);
        if able && !self.agreement.contains_key(&samples) {
            self.agreement.insert(samples, agreement::holds(self, samples)?);
        }
        Ok(able && self.agreement[&samples])
    }
}
