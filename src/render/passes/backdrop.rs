//! Finishes the pixels in which nothing has been drawn, so that binning and resolving take only the tiles that are left.

use super::resolve::Picture;
use crate::render::{
    abi::TILE_SIDE,
    encoder::Encoder,
    error::Result,
    inputs::{Inputs, Visibility},
    plan::Band,
};

pub fn record(
    encoder: &mut Encoder,
    inputs: &Inputs,
    visibility: &Visibility,
    band: Band,
    picture: &Picture,
) -> Result<()> {
    encoder.pass("backdrop", |encoder| {
        picture.bind(encoder, inputs, ("backdrop.comp", &visibility.bindings), band)?;
        encoder.dispatch(inputs.tiles(band.drawn, TILE_SIDE));
        encoder.compute_barrier();
        Ok(())
    })
}
