//! The clips that one model has on the GPU. Slot 0 holds the rest pose, and the model's own clips follow.

use super::{
    handles::{ClipId, ModelId},
    heap::Heap,
};
use crate::{
    gpu::{Error, Result},
    model::{Clip, Model},
    render::{
        abi::{CLIP_MIN, Clock, REST_CLIP, end},
        prepare::PreparedClip,
    },
    scene::RootMotion,
};
use glam::UVec4;
use std::ops::Range;

/// Layers name a slot with 16 bits.
const MAX_SLOTS: usize = 1 << 16;

struct Slot {
    /// How often the slot has been given up.
    generation: u32,
    /// In the model's records; none while the slot is free.
    record: Option<Range<u32>>,
    /// The clip, unless it is one of the model's own.
    added: Option<Clip>,
    /// The bits of its seconds.
    duration: u32,
    /// What has been taken out of it.
    root_motion: Option<RootMotion>,
    /// The instances that have it as their clip.
    players: u32,
}

#[derive(Default)]
pub struct Clips {
    slots: Vec<Slot>,
}

impl Clips {
    /// Returns its slot.
    pub fn insert(&mut self, records: &mut Heap<UVec4>, clip: PreparedClip) -> Result<u32> {
        if self.slots.len() == MAX_SLOTS && self.slots.iter().all(|slot| slot.record.is_some()) {
            return Err(Error::Limit(format!("a model can have at most {} clips", MAX_SLOTS - 1)));
        }
        let (record, duration) = (Some(records.insert(&clip.record)?), clip.record[CLIP_MIN as usize].w);
        let slot = Slot { generation: 0, record, added: clip.added, duration, root_motion: None, players: 0 };
        let Some((free, index)) = self.slots.iter_mut().zip(0..).find(|(slot, _)| slot.record.is_none()) else {
            self.slots.push(slot);
            return Ok(end(&self.slots) - 1);
        };
        *free = Slot { generation: free.generation, ..slot };
        Ok(index)
    }

    pub fn remove(&mut self, records: &mut Heap<UVec4>, index: u32) {
        let slot = &mut self.slots[index as usize];
        slot.record.take().into_iter().for_each(|record| records.remove(record));
        (slot.generation, slot.added, slot.root_motion) = (slot.generation + 1, None, None);
    }

    #[inline]
    pub fn has(&self, index: u32, generation: u32) -> bool {
        self.slots.get(index as usize).is_some_and(|slot| slot.generation == generation)
    }

    /// Of a slot that is in use.
    #[inline]
    pub fn generation(&self, index: u32) -> Option<u32> {
        self.slots.get(index as usize).filter(|slot| slot.record.is_some()).map(|slot| slot.generation)
    }

    /// The handle of the clip in a slot that is in use; none for the rest pose.
    #[inline]
    pub fn id(&self, model: ModelId, slot: u32) -> Option<ClipId> {
        let Slot { generation, duration, .. } = self.slots[slot as usize];
        (slot != REST_CLIP).then_some(ClipId { model, slot, generation, duration })
    }

    pub fn root_motion(&self, index: u32) -> Option<&RootMotion> {
        self.slots[index as usize].root_motion.as_ref()
    }

    pub fn set_root_motion(&mut self, index: u32, motion: RootMotion) {
        self.slots[index as usize].root_motion = Some(motion);
    }

    /// The slots that some instance has as its clip.
    pub fn played(&self) -> impl Iterator<Item = u32> {
        (0..end(&self.slots)).filter(|&index| self.players(index) > 0)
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
            second: time.floor() as i32,
            fraction: (time - time.floor()) as f32,
        };
        self.slots.iter().zip(0..).map(clock).collect()
    }
}
