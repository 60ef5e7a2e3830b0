//! Sorts the visibility buffer's triangles by material, so that shading needs no descriptor indexing.

use super::scan::{self, Bins};
use crate::render::{
    abi::{Bin, BinConstants, TileCounts, Variant, end},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::{Named, Program},
};
use std::mem::offset_of;

/// What is to be shaded.
pub struct Binned {
    pub bins: Bins,
    pub numbering: Named,
}

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility) -> Result<Binned> {
    let (plan, bands, msaa) = (visibility.plan, &inputs.plan.bands, inputs.plan.variant.msaa);
    encoder.pass("bin", |encoder| {
        let numbering = ("numbering", encoder.buffer_with("the meshlets' numbering", &plan.numbering)?.binding());
        let bins = [Bins {
            bins: encoder.buffer::<Bin>("the materials' bins", end(&plan.bins))?,
            binned: encoder
                .buffer::<u32>("the binned pixels", bands.pixels * if msaa { 4 } else { 1 } + bands.layer_capacity)?,
            count: end(&plan.bins),
        }];
        let layers = bands.is_layered().then_some((true, offset_of!(TileCounts, layer_groups)));
        scan::record(encoder, &bins, |encoder, _, places| {
            for (layered, size) in [(false, offset_of!(TileCounts, groups))].into_iter().chain(layers) {
                let program = Program::compute("bin.comp").with(Variant { msaa, layered, ..Variant::default() });
                let resources = [&[numbering][..], &bins[0].bindings(), &visibility.bindings, &inputs.of_view];
                encoder.bind(program, &resources, &BinConstants { numbered_count: end(&plan.numbering), places })?;
                encoder.dispatch_indirect(&visibility.tiles, size);
            }
            Ok(())
        })?;
        let [bins] = bins;
        Ok(Binned { bins, numbering })
    })
}
