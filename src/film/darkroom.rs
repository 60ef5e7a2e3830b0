//! The threads that make exposures into pictures, encode those side by side, and write them in order.
//!
//! They are not rayon's, as they wait for disks and pipes, and the drawing thread needs rayon's for crowds.

use super::error::Result;
use crate::{gpu::Loan, render::Mean};
use std::{
    ops::Range,
    sync::{
        Arc, Mutex,
        mpsc::{Receiver, Sender, channel},
    },
    thread,
};

pub struct Darkroom {
    pub threads: usize,
    /// Of each frame.
    pub exposures: u32,
    pub numbers: Range<u32>,
}

/// What one thread at a time takes its next frame from.
struct Intake<W> {
    exposures: Receiver<Loan>,
    numbers: Range<u32>,
    mean: Mean,
    /// The writer is handed from each frame to the next, which keeps their order. A failure drops it.
    next_turn: Receiver<W>,
}

impl Darkroom {
    /// Runs `draw` on this thread, which sends all exposures in order. Sending fails once a frame has failed.
    ///
    /// Each picture goes to `encode` with its number, and with what that thread has made of its last, for the
    /// sake of its memory. What it makes goes to `write`.
    pub fn run<T: Default, W: FnMut(&T) -> Result<()> + Send>(
        &self,
        draw: impl FnOnce(Sender<Loan>) -> Result<()>,
        encode: impl Fn(u32, &mut [[u8; 4]], &mut T) -> Result<()> + Sync,
        write: W,
    ) -> Result<()> {
        let ((hatch, exposures), (first_turn, next_turn)) = (channel(), channel());
        _ = first_turn.send(write);
        let intake = Intake { exposures, numbers: self.numbers.clone(), mean: Mean::default(), next_turn };
        thread::scope(|scope| {
            // Only the threads hold the intake, so the last to end gives back all that still waits there.
            let workers: Vec<_> = std::iter::repeat_n(Arc::new(Mutex::new(intake)), self.threads)
                .map(|intake| (intake, &encode))
                .map(|(intake, encode)| scope.spawn(move || self.work(&intake, encode)))
                .collect();
            let drawn = draw(hatch);
            let joined = workers.into_iter().map(|worker| worker.join());
            joined
                .map(|outcome| outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .fold(drawn, Result::and)
        })
    }

    /// Ends quietly where another thread has failed.
    fn work<T: Default, W: FnMut(&T) -> Result<()>>(
        &self,
        intake: &Mutex<Intake<W>>,
        encode: impl Fn(u32, &mut [[u8; 4]], &mut T) -> Result<()>,
    ) -> Result<()> {
        let mut encoded = T::default();
        while let Some((number, mut picture, turn, next)) = self.develop(intake) {
            encode(number, &mut picture, &mut encoded)?;
            drop(picture);
            let Ok(mut write) = turn.recv() else { break };
            write(&encoded)?;
            _ = next.send(write);
        }
        Ok(())
    }

    /// The next frame's number and picture, where its writer will come from, and where that then goes.
    fn develop<W>(&self, intake: &Mutex<Intake<W>>) -> Option<(u32, Loan, Receiver<W>, Sender<W>)> {
        let mut intake = intake.lock().ok()?;
        let (number, mut picture) = (intake.numbers.next()?, intake.exposures.recv().ok()?);
        for _ in 1..self.exposures {
            intake.mean.add(&picture);
            drop(picture);
            picture = intake.exposures.recv().ok()?;
        }
        let (next, next_turn) = channel();
        let turn = std::mem::replace(&mut intake.next_turn, next_turn);
        if self.exposures > 1 {
            intake.mean.finish(&mut picture);
        } else {
            // It needs no sums, so other threads need not wait.
            drop(intake);
            Mean::default().finish(&mut picture);
        }
        Some((number, picture, turn, next))
    }
}
