//! Commands that are recorded once, and submitted in frame after frame for as long as they would come out the same.

use super::{Buffer, Commands, Error, Image, Recording};
use std::hash::{DefaultHasher, Hash, Hasher};

/// A stretch of a frame, with command buffers, descriptor sets and queries of its own.
pub(super) struct Replay {
    pub commands: Commands,
    /// The hash of all that decided them; none unless they are whole.
    recorded_for: Option<u64>,
}

impl Recording<'_> {
    /// Submits what has been recorded, and then what `record` records and submits. `record` is not called if it was
    /// given the same `key` at this place in the last recording. The recording must be one that can be cut, and
    /// `record` may use only buffers on the device.
    pub fn replay<E: From<Error>>(
        &mut self,
        key: impl Hash,
        record: impl FnOnce(Recording) -> Result<(), E>,
    ) -> Result<(), E> {
        self.flush()?;
        let (index, measured) = (self.replays_used, self.commands.queries.measured());
        if index == self.commands.replays.len() {
            self.commands.replays.push(Replay { commands: Commands::reusable(&self.gpu)?, recorded_for: None });
        }
        self.replays_used += 1;
        // A handle can outlive its object, and then be another's.
        let mut hasher = DefaultHasher::new();
        (key, measured, self.label, self.gpu.deletions.dropped_so_far()).hash(&mut hasher);

        let Replay { commands, recorded_for } = &mut self.commands.replays[index];
        if recorded_for.take() == Some(hasher.finish()) {
            commands.submit_again()?;
        } else {
            let mut recording = commands.begin()?;
            measured.into_iter().try_for_each(|statistics| recording.measure(statistics))?;
            self.label.into_iter().for_each(|label| recording.begin_pass(label));
            record(recording)?;
        }
        *recorded_for = Some(hasher.finish());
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
