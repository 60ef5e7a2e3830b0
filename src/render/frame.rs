//! One frame, from start to end: every pass by name, in order. Each is a file in `passes`, and has the shader of
//! its name in `shaders`.

use super::{
    abi::{Probe, View},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    passes::{raster::Drawn, *},
    plan::{Batches, Culling, FramePlan, GeometryPath, ViewPlan},
    store::GpuScene,
};
use crate::gpu::{Binding, Image};
use std::rc::Rc;

/// Records the frame, and returns its picture, ready to be copied.
pub fn record(encoder: &mut Encoder, scene: &GpuScene, plan: &FramePlan) -> Result<Rc<Image>> {
    simulate(encoder, plan)?;
    let no_shadows = scene.textures.shadow_map(None);
    let shadows =
        plan.light.as_ref().map(|light| encoder.pass("shadow", |encoder| draw(encoder, (plan, light), no_shadows)));
    draw(encoder, (plan, &plan.camera), scene.textures.shadow_map(shadows.transpose()?.as_deref()))
}

/// The part of the frame that later frames build on.
pub fn simulate(encoder: &mut Encoder, plan: &FramePlan) -> Result<()> {
    upload::record(encoder, plan)?;
    // What is carried must be in its place for its own springs, and must then follow those of its parent.
    if plan.springs.iter().any(|&(_, index, _)| plan.models[index].links.placed.is_some()) {
        attach::record(encoder, plan)?;
    }
    springs::record(encoder, plan)?;
    attach::record(encoder, plan)
}

/// Draws the camera's picture, or the light's shadow map.
fn draw<'a>(
    encoder: &mut Encoder,
    plans: (&'a FramePlan<'a>, &'a ViewPlan<'a>),
    shadows: Binding,
) -> Result<Rc<Image>> {
    match &plans.1.path {
        GeometryPath::Whole(batches) => {
            let inputs = Inputs::new(encoder, plans, &plans.1.list.ranges(), 1, shadows)?;
            draw_whole(encoder, &inputs, batches)
        }
        GeometryPath::Culled(culling) => {
            let inputs = Inputs::new(encoder, plans, &culling.ranges, culling.waves.len(), shadows)?;
            draw_culled(encoder, &inputs, culling)
        }
    }
}

/// The `compute` and `vertex` pipelines.
fn draw_whole(encoder: &mut Encoder, inputs: &Inputs, batches: &Batches) -> Result<Rc<Image>> {
    list::record(encoder, inputs)?;
    pose::record(encoder, inputs, None)?;
    let commands = draw_counts::record(encoder, inputs, batches)?;
    let vertices = skin::SharedVertices::new(encoder, batches)?;
    let targets = toon::Targets::new(encoder, inputs)?;
    for (index, batch) in batches.batches.iter().enumerate() {
        encoder.spend(batch.triangles)?;
        skin::record(encoder, inputs, &vertices, batch)?;
        toon::record(encoder, inputs, &targets, (batches, index), &commands, &vertices.bindings)?;
    }
    targets.resolve(encoder)
}

/// The `culled` pipeline.
fn draw_culled(encoder: &mut Encoder, inputs: &Inputs, culling: &Culling) -> Result<Rc<Image>> {
    let visibility = Visibility::new(encoder, inputs, culling)?;
    let frozen = inputs.frame.cull_camera.filter(|_| !inputs.plan.variant.from_light);
    for (view, &rows) in frozen.iter().flat_map(|view| culling.bands.iter().map(move |rows| (view, rows))) {
        find_visible(encoder, inputs, &visibility, View { rows, ..*view }, Drawn::Visible)?;
        freeze::record(encoder, inputs, &visibility, rows)?;
    }
    let picture = resolve::Picture::new(encoder, inputs)?;
    for &rows in &culling.bands {
        find_visible(
            encoder,
            inputs,
            &visibility,
            View { rows, ..inputs.plan.view },
            frozen.map_or(Drawn::Visible, |_| Drawn::Frozen),
        )?;
        if !inputs.plan.variant.from_light {
            let bins = bin::record(encoder, inputs, &visibility, rows)?;
            shade::record(encoder, inputs, &visibility, &bins)?;
        }
        resolve::record(encoder, inputs, &visibility, &picture)?;
    }
    Ok(picture.finish(encoder))
}

/// Fills the visibility buffer for one band of a view, in waves from near to far.
fn find_visible(
    encoder: &mut Encoder,
    inputs: &Inputs,
    visibility: &Visibility,
    view: View,
    drawn: Drawn,
) -> Result<()> {
    encoder.spend(visibility.plan.pixels)?;
    visibility.clear(encoder, inputs, view)?;
    let jobs = schedule::Jobs::new(encoder, visibility.plan)?;
    let sorted = sort::record(encoder, inputs)?;
    for wave in &visibility.plan.waves {
        encoder.spend(wave.triangles)?;
        if wave.index > 0 {
            pyramid::record(encoder, inputs, visibility, view.rows)?;
        }
        cull::record(encoder, inputs, visibility, wave, &sorted)?;
        schedule::record(encoder, inputs, &jobs, wave)?;
        pose::record(encoder, inputs, Some(wave))?;
        raster::record(encoder, inputs, visibility, &jobs, wave, drawn)?;
        if inputs.plan.variant.probe == Probe::ShowOccluded && wave.index > 0 {
            schedule::record(encoder, inputs, &jobs, wave)?;
            encoder.compute_barrier();
            raster::record(encoder, inputs, visibility, &jobs, wave, Drawn::Occluded)?;
        }
    }
    Ok(())
}
