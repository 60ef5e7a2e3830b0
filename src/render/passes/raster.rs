//! The software rasteriser: culls one wave's meshlets, and draws the rest into the visibility buffer.

use super::schedule::Jobs;
use crate::render::{
    abi::{AlphaMode, Job, Probe, QueueEnd, RasterConstants, Variant},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::Program,
    plan::{RasterJob, Wave},
};

/// Which triangles are drawn.
#[derive(Clone, Copy, PartialEq)]
pub enum Drawn {
    Visible,
    /// Only those that a frozen cull camera has seen.
    Frozen,
    /// Those of the meshlets that are hidden, which only mark the samples that they cover.
    Occluded,
}

pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    visibility: &Visibility,
    jobs: &Jobs,
    wave: &Wave,
    drawn: Drawn,
) -> Result<()> {
    let shaders = [
        ("raster.comp", &jobs.table, size_of::<Job>()),
        ("raster_large.comp", &jobs.queue_ends, size_of::<QueueEnd>()),
    ];
    let on_cpu = encoder.gpu.info().is_software();
    let program = |file, job: &RasterJob| {
        let variant = Variant { on_cpu, ..job.variant };
        Program::compute(file).with(match drawn {
            Drawn::Occluded => Variant {
                probe: Probe::ShowOccluded,
                alpha: AlphaMode::Opaque,
                layered: false,
                under_hair: false,
                ..variant
            },
            _ => Variant { probe: Probe::Unprobed, frozen: drawn == Drawn::Frozen, ..variant },
        })
    };
    if wave.index == 0 {
        encoder.prepare(shaders.iter().flat_map(|shader| jobs.all.iter().map(|job| program(shader.0, job))))?;
    }
    encoder.pass("visibility", |encoder| {
        // See-through triangles come last, so that few fragments are kept of those that are hidden.
        for layered in [false, true] {
            let in_turn = jobs
                .all
                .iter()
                .enumerate()
                .filter(|(_, job)| job.variant.layered == layered && !wave.ranks[job.model].is_empty());
            for (file, sizes, stride) in shaders.into_iter().filter(|_| in_turn.clone().count() > 0) {
                for (index, job) in in_turn.clone() {
                    let constants = RasterConstants {
                        sliders: inputs.frame.sliders,
                        lists: inputs.lists(wave.index, job.model),
                        job: index as u32,
                        material_number: job.material as u32,
                        cutoffs: job.cutoffs,
                        occluders: wave.index,
                        ..RasterConstants::default()
                    };
                    let textures = inputs.frame.models[job.model].materials.textures(job.material);
                    let resources = [
                        &jobs.bindings[..],
                        &visibility.bindings,
                        &inputs.of_view,
                        &inputs.of_models[job.model],
                        textures,
                    ];
                    encoder.bind(program(file, job), &resources, &constants)?;
                    encoder.dispatch_indirect(sizes, index * stride);
                }
                encoder.compute_barrier();
            }
        }
        Ok(())
    })
}
