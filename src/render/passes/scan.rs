//! A counting sort, for the passes that put things into bins: see shaders/lib/bins.glsl.

use crate::{
    gpu::{Buffer, Use},
    render::{
        abi::{Bin, ScanConstants},
        encoder::Encoder,
        error::Result,
        pipelines::{Named, Program},
    },
};
use std::rc::Rc;

pub struct Bins {
    /// Each starts with the size of a dispatch over it.
    pub bins: Rc<Buffer>,
    pub binned: Rc<Buffer>,
    pub count: u32,
}

impl Bins {
    pub fn bindings(&self) -> [Named; 2] {
        [("bins", self.bins.binding()), ("binned", self.binned.binding())]
    }
}

/// Fills several sets of bins side by side. `fill` records the dispatch for the set with an index: once with 0,
/// to count its items, and once with 1, to place them.
pub fn record(
    encoder: &mut Encoder,
    sets: &[Bins],
    mut fill: impl FnMut(&mut Encoder, usize, u32) -> Result<()>,
) -> Result<()> {
    encoder.barrier(Use::COMPUTE | Use::INDIRECT, Use::COPY_TO);
    sets.iter().for_each(|set| encoder.zero(&set.bins, size_of::<Bin>() as u64 * u64::from(set.count)));
    encoder.barrier(Use::COPY_TO, Use::COMPUTE);
    (0..sets.len()).try_for_each(|set| fill(encoder, set, 0))?;
    encoder.compute_barrier();
    for set in sets {
        encoder.bind(Program::compute("scan.comp"), &[&set.bindings()], &ScanConstants { bin_count: set.count })?;
        encoder.dispatch(1);
    }
    encoder.compute_barrier();
    (0..sets.len()).try_for_each(|set| fill(encoder, set, 1))?;
    encoder.compute_barrier();
    Ok(())
}
