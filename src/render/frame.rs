//! One frame, from start to end: every pass by name, in order. Each is a file in `passes`, and has the shader of
//! its name in `shaders`.

use super::{
    abi::{Probe, View},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    passes::{composite::Host, draw_counts::DrawCounts, raster::Drawn, resolve::Picture, skin::Skin, toon::Toon, *},
    plan::{Band, Batches, Culling, FramePlan, GeometryPath, ViewPlan},
    store::GpuScene,
    targets::Targets,
};
use crate::gpu::{Binding, Buffer, Image};
use std::rc::Rc;

/// Records the frame, and returns its picture, ready to be copied. `earlier` is that of the last frame.
pub fn record(
    encoder: &mut Encoder,
    scene: &GpuScene,
    plan: &FramePlan,
    host: Option<&Host>,
    earlier: Option<&Image>,
) -> Result<Rc<Image>> {
    simulate(encoder, plan)?;
    let mut shadows = scene.textures.blank();
    if let Some(map) = Picture::of_light(encoder, plan)? {
        for cascade in &plan.cascades {
            encoder.pass("shadow", |encoder| draw(encoder, (plan, cascade), shadows, &map))?;
        }
        shadows = map.into_shadow_map(encoder)?;
    }
    let mut picture = Picture::of_camera(encoder, plan, host.map(|host| host.bindings))?;
    draw(encoder, (plan, &plan.camera), shadows, &picture)?;
    background::record(encoder, plan, scene.textures.background().filter(|_| host.is_none()), &picture)?;
    bloom::record(encoder, plan, &picture)?;
    hold::record(encoder, plan, earlier, &mut picture)?;
    let picture = picture.finish(encoder);
    host.iter().try_for_each(|host| composite::record(encoder, host, &picture))?;
    Ok(picture)
}

/// Comes after the picture, for the `view` of each pixel that is asked about. Returns where the answer will be.
pub fn pick(encoder: &mut Encoder, scene: &GpuScene, plan: &FramePlan, view: View) -> Result<Buffer> {
    encoder.pass("pick", |encoder| {
        let inputs = Inputs::new(encoder, (plan, &plan.camera), &plan.camera.list.ranges(), 1, scene.textures.blank())?;
        pick::record(encoder, &inputs, view)
    })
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

/// Draws the camera's picture, or one cascade of the shadow map.
fn draw<'a>(
    encoder: &mut Encoder,
    plans: (&'a FramePlan<'a>, &'a ViewPlan<'a>),
    shadows: Binding,
    picture: &Picture,
) -> Result<()> {
    match &plans.1.path {
        GeometryPath::Whole(batches) => {
            let inputs = Inputs::new(encoder, plans, &plans.1.list.ranges(), 1, shadows)?;
            draw_whole(encoder, &inputs, batches, picture)
        }
        GeometryPath::Culled(culling) => {
            let inputs = Inputs::new(encoder, plans, &culling.ranges, culling.waves.len(), shadows)?;
            draw_culled(encoder, &inputs, culling, picture)
        }
    }
}

/// The `compute` and `vertex` pipelines.
fn draw_whole(encoder: &mut Encoder, inputs: &Inputs, batches: &Batches, picture: &Picture) -> Result<()> {
    list::record(encoder, inputs)?;
    pose::record(encoder, inputs, None)?;
    let counts = DrawCounts::new(encoder, inputs)?;
    let skin = Skin::new(encoder, inputs, &counts, batches.capacity())?;
    let targets = Targets::new(encoder, inputs, picture.is_hosted())?;
    let toon = Toon::new(encoder, inputs, (&counts, &skin), &targets)?;
    let draw = |encoder: &mut Encoder, band: Option<Band>| {
        encoder.replay(batches.are_many(band.is_some()), &(batches, band, &counts, &skin, &toon), draw_batches)
    };
    draw(encoder, None)?;
    for &band in &inputs.plan.bands.all {
        inputs.start_band(encoder, View { rows: band.drawn, ..inputs.plan.view });
        draw(encoder, Some(band))?;
        targets.read(encoder, |encoder, samples| resolve::record(encoder, inputs, samples, (band, None), picture))?;
    }
    Ok(())
}

/// All that is opaque, or one band of all that is see-through.
fn draw_batches(
    encoder: &mut Encoder,
    &(batches, band, counts, skin, toon): &(&Batches, Option<Band>, &DrawCounts, &Skin, &Toon),
) -> Result<()> {
    for batch in batches.cut(band.is_some()) {
        encoder.spend(batch.triangles)?;
        counts.record(encoder, &batch)?;
        skin.record(encoder, &batch)?;
        toon.record(encoder, &batch, band)?;
    }
    Ok(())
}

/// The `culled` pipeline.
fn draw_culled(encoder: &mut Encoder, inputs: &Inputs, culling: &Culling, picture: &Picture) -> Result<()> {
    let (visibility, bands) = (Visibility::new(encoder, inputs, culling)?, &inputs.plan.bands.all);
    let frozen = inputs.frame.cull_camera.filter(|_| !inputs.plan.variant.from_light);
    for (view, rows) in frozen.iter().flat_map(|view| bands.iter().map(move |band| (view, band.drawn))) {
        find_visible(encoder, inputs, &visibility, View { rows, ..*view }, Drawn::Visible)?;
        freeze::record(encoder, inputs, &visibility, rows)?;
    }
    let drawn = frozen.map_or(Drawn::Visible, |_| Drawn::Frozen);
    for &band in bands {
        find_visible(encoder, inputs, &visibility, View { rows: band.drawn, ..inputs.plan.view }, drawn)?;
        let listed = (!inputs.plan.variant.from_light).then_some(&*visibility.tiles);
        if listed.is_some() {
            backdrop::record(encoder, inputs, &visibility, band, picture)?;
            let bins = bin::record(encoder, inputs, &visibility)?;
            shade::record(encoder, inputs, &visibility, &bins)?;
        }
        resolve::record(encoder, inputs, ("resolve.comp", &visibility.bindings), (band, listed), picture)?;
    }
    Ok(())
}

/// Fills the visibility buffer for one band of a view, in waves from near to far.
fn find_visible(
    encoder: &mut Encoder,
    inputs: &Inputs,
    visibility: &Visibility,
    view: View,
    drawn: Drawn,
) -> Result<()> {
    encoder.spend(inputs.plan.bands.pixels)?;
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
