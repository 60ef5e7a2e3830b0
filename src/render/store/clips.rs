//! The clips that one model has on the GPU. Slot 0 holds the rest pose, and the model's own clips follow.

use super::heap::Heap;
use crate::{
    gpu::Result,
    model::{Clip, Model},
    render::{
        abi::{Clock, REST_CLIP, end},
        prepare::PreparedClip,
    },
};
use glam::UVec4;
use std::ops::Range;

struct Slot {
    /// How often the slot has been given up.
    generation: u32,
    /// In the model's records; none while the slot is free.
    record: Option<Range<u32>>,
    /// The clip, unless it is one of the model's own.
    added: Option<Clip>,
    players: u32,
}

#[derive(Default)]
pub struct Clips {
    slots: Vec<Slot>,
}

impl Clips {
    /// Returns its slot and its generation.
    pub fn insert(&mut self, records: &mut Heap<UVec4>, clip: PreparedClip) -> Result<(u32, u32)> {
        let slot = Slot { generation: 0, record: Some(records.insert(&clip.record)?), added: clip.added, players: 0 };
        let Some((free, index)) = self.slots.iter_mut().zip(0..).find(|(slot, _)| slot.record.is_none()) else {
            self.slots.push(slot);
            return Ok((end(&self.slots) - 1, 0));
        };
        *free = Slot { generation: free.generation, ..slot };
        Ok((index, free.generation))
    }

    pub fn remove(&mut self, records: &mut Heap<UVec4>, index: u32) {
        let slot = &mut self.slots[index as usize];
        slot.record.take().into_iter().for_each(|record| records.remove(record));
        (slot.generation, slot.added) = (slot.generation + 1, None);
    }

    #[inline]
    pub fn has(&self, index: u32, generation: u32) -> bool {
        self.slots.get(index as usize).is_some_and(|slot| slot.generation == generation)
    }

    #[inline]
    pub fn generation(&self, index: u32) -> u32 {
        self.slots[index as usize].generation
    }

    /// How many instances play the clip in a slot.
    pub fn players(&self, index: u32) -> u32 {
        self.slots[index as usize].players
    }

    pub fn count_players(&mut self, index: u32, more: i32) {
        self.slots[index as usize].players = self.players(index).strict_add_signed(more);
    }

    /// The clip in a slot that is in use; none for the rest pose.
    pub fn clip<'a>(&'a self, index: u32, model: &'a Model) -> Option<&'a Clip> {
        let own = || model.clips.get(index.checked_sub(REST_CLIP + 1)? as usize);
        self.slots[index as usize].added.as_ref().or_else(own)
    }

    /// Where each clip is at `time`. The CPU wraps the time, as a float cannot hold a long one exactly.
    pub fn clocks(&self, model: &Model, time: f64) -> Vec<Clock> {
        let clock = |(slot, index): (&Slot, u32)| Clock {
            record: slot.record.as_ref().map_or(0, |record| record.start),
            time: self.clip(index, model).filter(|_| slot.players > 0).map_or(0.0, |clip| clip.wrap(time)),
        };
        self.slots.iter().zip(0..).map(clock).collect()
    }
}
