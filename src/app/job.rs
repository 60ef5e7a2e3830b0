//! Work on another thread, which leaves its last step to the main one.

use super::{Error, Result};
use crate::{background::Task, ui::file_name};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::Path,
    thread,
    time::{Duration, Instant},
};

type Finish<T> = Box<dyn FnOnce(&mut T) -> Result<()> + Send>;

/// The label of a job that reads this file.
pub fn loading(path: &Path) -> String {
    format!("Loading {}", file_name(path))
}

/// Work whose result goes into a `T`.
pub struct Job<T> {
    /// What it does, and since when.
    pub label: (String, Instant),
    task: Task<Result<Finish<T>>>,
    /// Whether its failure ends the app.
    pub essential: bool,
    pub needs_the_gpu: bool,
}

impl<T: 'static> Job<T> {
    pub fn new<F>(label: String, work: impl FnOnce() -> Result<F> + Send + 'static) -> Self
    where
        F: FnOnce(&mut T) -> Result<()> + Send + 'static,
    {
        let task = Task::start(usize::MAX, || Ok(Box::new(work()?) as Finish<T>));
        Self { label: (label, Instant::now()), task, essential: false, needs_the_gpu: false }
    }

    /// Waits until it is done, or until it has run for `time`.
    pub fn ends_within(&self, time: Duration) -> bool {
        while !self.task.is_finished() && self.label.1.elapsed() < time {
            thread::sleep(Duration::from_millis(2));
        }
        self.task.is_finished()
    }

    /// Waits for the work, and takes its last step.
    pub fn finish(self, target: &mut T) -> Result<()> {
        let crashed = |_| Err(Error::Other(format!("{} failed, through a fault in inkhull", self.label.0)));
        catch_unwind(AssertUnwindSafe(|| self.task.join())).unwrap_or_else(crashed)?(target)
    }
}
