//! Builds the depth pyramid from what the waves so far have drawn.

use crate::render::{
    abi::{PYRAMID_TILE, Variant},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::Program,
};
use glam::IVec2;

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility, rows: IVec2) -> Result<()> {
    encoder.pass("cull", |encoder| {
        let program =
            Program::compute("pyramid.comp").with(Variant { msaa: inputs.plan.variant.msaa, ..Variant::default() });
        encoder.bind(program, &[&visibility.bindings, &inputs.of_view], &())?;
        encoder.dispatch(inputs.tiles(rows, PYRAMID_TILE));
        encoder.compute_barrier();
        Ok(())
    })
}
