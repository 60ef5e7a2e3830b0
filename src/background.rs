//! Work that must not hold up a window.

use std::{
    panic::resume_unwind,
    sync::{Mutex, MutexGuard, PoisonError},
    thread,
};

/// A thread that has panicked must not take the user's work with it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Work on other threads. Its parallel parts have a pool of their own, so that a frame's never wait behind them.
pub struct Task<T>(thread::JoinHandle<T>);

impl<T: Send + 'static> Task<T> {
    /// It takes all cores, up to `most_threads`.
    pub fn start(most_threads: usize, work: impl FnOnce() -> T + Send + 'static) -> Self {
        let threads = rayon::current_num_threads().min(most_threads);
        let pool =
            move || rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started");
        Self(thread::spawn(move || pool().install(work)))
    }

    pub fn is_finished(&self) -> bool {
        self.0.is_finished()
    }

    /// Waits for it. If it has panicked, so does this.
    pub fn join(self) -> T {
        self.0.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}
