//! Shades bodies and hulls from the visibility buffer: once for each triangle in each pixel.

use super::bin::Binned;
use crate::render::{
    abi::{Bin, ShadeConstants},
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    pipelines::Program,
};

pub fn record(encoder: &mut Encoder, inputs: &Inputs, visibility: &Visibility, binned: &Binned) -> Result<()> {
    let program = |variant| Program::compute("shade.comp").with(variant);
    encoder.prepare(visibility.plan.bins.iter().map(|bin| program(bin.variant)))?;
    encoder.pass("shade", |encoder| {
        for (index, bin) in visibility.plan.bins.iter().enumerate() {
            let item = &inputs.plan.list.items[bin.item];
            let constants = ShadeConstants {
                sliders: item.sliders,
                blending: bin.blending,
                bin: index as u32,
                material_number: item.material as u32,
                first_numbered: bin.numbered.start,
                numbered_count: bin.numbered.len() as u32,
            };
            let textures = inputs.frame.models[item.model].materials.textures(item.material);
            let resources = [
                &[binned.numbering][..],
                &binned.bins.bindings(),
                &visibility.bindings,
                &inputs.of_view,
                &inputs.of_models[item.model],
                textures,
            ];
            encoder.bind(program(bin.variant), &resources, &constants)?;
            encoder.dispatch_indirect(&binned.bins.bins, index * size_of::<Bin>());
        }
        encoder.compute_barrier();
        Ok(())
    })
}
