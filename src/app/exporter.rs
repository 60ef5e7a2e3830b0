//! Keeps the export that is running, and says when the window is to show its progress.

use super::Job;
use crate::{film::Progress, gpu};
use std::time::{Duration, Instant};

/// Each look at the progress costs a frame of the window, which the export could have had.
const SHOWN_EVERY: Duration = Duration::from_millis(200);

/// Its outcome goes into a `T`.
pub struct Exporter<T: 'static> {
    pub gpu: gpu::Options,
    pub running: Option<(Job<T>, Progress)>,
    /// When the window is next to show the progress, and how far it had come when it last did.
    next_look: Instant,
    shown: u64,
}

impl<T> Exporter<T> {
    /// For the device with this index.
    pub fn new(gpu: &gpu::Options, device: usize) -> Self {
        let gpu = gpu::Options { device: Some(device.to_string()), ..gpu.clone() };
        Self { gpu, running: None, next_look: Instant::now(), shown: 0 }
    }

    /// When to look at it again, while it runs.
    pub fn alarm(&self) -> Option<Instant> {
        self.running.as_ref().map(|_| self.next_look)
    }

    /// Whether it is time for a look, and there is something new to see.
    pub fn has_news(&mut self) -> bool {
        let Some((_, progress)) = self.running.as_ref().filter(|_| self.next_look <= Instant::now()) else {
            return false;
        };
        let done = progress.bar.position();
        self.next_look = Instant::now() + SHOWN_EVERY;
        std::mem::replace(&mut self.shown, done) != done
    }
}

impl<T> Drop for Exporter<T> {
    /// The thread has to take its unfinished file away.
    fn drop(&mut self) {
        if let Some((job, progress)) = &self.running {
            progress.cancel();
            job.ends_within(Duration::MAX);
        }
    }
}
