//! Sorts the visibility buffer's triangles by material, so that shading needs no descriptor indexing.

use super::scan::{self, Bins};
use crate::render::{
    abi::{BIN_THREADS, BIN_TILE, Bin, BinConstants, Variant, end},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::{Named, Program},
};
use glam::IVec2;

/// What is to be shaded.
pub struct Binned {
    pub bins: Bins,
    pub numbering: Named,
}

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility, rows: IVec2) -> Result<Binned> {
    let (plan, bands, msaa) = (visibility.plan, &inputs.plan.bands, inputs.plan.variant.msaa);
    encoder.pass("bin", |encoder| {
        let numbering = ("numbering", encoder.buffer_with("the meshlets' numbering", &plan.numbering)?.binding());
        let bins = [Bins {
            bins: encoder.buffer::<Bin>("the materials' bins", end(&plan.bins))?,
            binned: encoder
                .buffer::<u32>("the binned pixels", bands.pixels * if msaa { 4 } else { 1 } + bands.layer_capacity)?,
            count: end(&plan.bins),
        }];
        let program =
            Program::compute("bin.comp").with(Variant { msaa, layered: bands.is_layered(), ..Variant::default() });
        scan::record(encoder, &bins, |encoder, _, places| {
            let constants =
                BinConstants { numbered_count: end(&plan.numbering), tile_count: inputs.tiles(rows, BIN_TILE), places };
            encoder.bind(
                program,
                &[&[numbering], &bins[0].bindings(), &visibility.bindings, &inputs.of_view],
                &constants,
            )?;
            encoder.dispatch(constants.tile_count + (bands.layer_capacity as u32).div_ceil(BIN_THREADS));
            Ok(())
        })?;
        let [bins] = bins;
        Ok(Binned { bins, numbering })
    })
}
