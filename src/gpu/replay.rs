//! Commands that are recorded once, and run in frame after frame for as long as they would come out the same.

use super::{Buffer, Commands, Error, Image, Recording, commands::Bound};
use std::hash::{DefaultHasher, Hash, Hasher};

/// A stretch of a frame, with secondary command buffers, descriptor sets and queries of its own.
pub(super) struct Replay {
    pub commands: Commands,
    /// The hash of all that decided them; none unless they are whole.
    recorded_for: Option<u64>,
}

impl Recording<'_> {
    /// Runs what `record` records and submits, with each part between its cuts in a submission of its own.
    /// `record` is not called if it was given the same `key` at this place in the last recording. It may use only
    /// buffers on the device.
    pub fn replay<E: From<Error>>(
        &mut self,
        key: impl Hash,
        record: impl FnOnce(Recording) -> Result<(), E>,
    ) -> Result<(), E> {
        let (index, measured) = (self.replays_used, self.commands.queries.measured());
        if index == self.commands.replays.len() {
            self.commands.replays.push(Replay { commands: Commands::secondary(&self.gpu)?, recorded_for: None });
        }
        self.replays_used += 1;
        // A handle can outlive its object, and then be another's.
        let mut hasher = DefaultHasher::new();
        (key, measured, self.label, self.gpu.deletions.dropped_so_far()).hash(&mut hasher);

        let Replay { commands, recorded_for } = &mut self.commands.replays[index];
        if recorded_for.take() == Some(hasher.finish()) {
            commands.queries.forget_results();
        } else {
            let mut recording = commands.begin()?;
            measured.into_iter().try_for_each(|statistics| recording.measure(statistics))?;
            self.label.into_iter().for_each(|label| recording.begin_pass(label));
            record(recording)?;
        }
        *recorded_for = Some(hasher.finish());
        for part in commands.recorded().to_vec() {
            self.cut()?;
            // Not every device lets secondary command buffers run inside a query.
            self.commands.queries.end_counting(&self.gpu, self.raw);
            // SAFETY: `part` is whole, and only this frame slot runs it, whose last frame is done.
            unsafe { self.gpu.device.cmd_execute_commands(self.raw, &[part]) };
            self.commands.queries.begin_counting(&self.gpu, self.raw)?;
        }
        self.bound = Bound::default();
        self.gpu.note_pass(self.label);
        if !self.is_in_pass() {
            self.commands.queries.end_replay(&self.gpu, self.raw, index)?;
        }
        Ok(())
    }
}

impl Hash for Buffer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.binding().hash(state);
    }
}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.stored().hash(state);
    }
}
