//! For a frozen cull camera: notes the triangles that it sees, so that the real camera can draw just those.

use crate::{
    gpu::Use,
    render::{
        abi::{FREEZE_THREADS, Variant},
        encoder::Encoder,
        error::Result,
        inputs::{self, Inputs, Visibility},
        pipelines::Program,
    },
};
use glam::IVec2;

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility, rows: IVec2) -> Result<()> {
    encoder.pass("cull", |encoder| {
        if rows.x == 0 {
            let seen = inputs::seen(encoder, inputs)?;
            encoder.barrier(Use::COMPUTE, Use::COPY_TO);
            encoder.zero(&seen, seen.size);
            encoder.barrier(Use::COPY_TO, Use::COMPUTE);
        }
        let variant =
            Variant { msaa: inputs.plan.variant.msaa, layered: inputs.plan.bands.is_layered(), ..Variant::default() };
        encoder.bind(Program::compute("freeze.comp").with(variant), &[&visibility.bindings, &inputs.of_view], &())?;
        encoder.dispatch((inputs.plan.bands.pixels as u32).div_ceil(FREEZE_THREADS));
        Ok(())
    })
}
