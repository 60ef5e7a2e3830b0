//! Work that can fail, on several threads.

use super::error::Result;
use rayon::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Maps in parallel, and on failure reports the first item that failed, whichever thread was faster.
pub(super) fn try_map<T: Sync, U: Send>(items: &[T], map: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    let failed = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item)| {
        (index < failed.load(Relaxed)).then(|| map(index, item).inspect_err(|_| _ = failed.fetch_min(index, Relaxed)))
    };
    let results: Vec<_> = items.par_iter().enumerate().map(attempt).collect();
    results.into_iter().flatten().collect()
}
