//! How far a film has come, and the way to stop it.

use super::error::{Error, Result};
use indicatif::ProgressBar;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};

/// Clones share their state, so another thread can watch and cancel.
#[derive(Clone)]
pub struct Progress {
    /// It counts frames, or a still's exposures.
    pub bar: ProgressBar,
    cancelled: Arc<AtomicBool>,
}

impl Progress {
    pub fn new(bar: ProgressBar) -> Self {
        Self { bar, cancelled: Arc::default() }
    }

    #[cfg(feature = "app")]
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    pub(super) fn go_on(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }
}
