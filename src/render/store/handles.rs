//! The handles by which a renderer's models, clips and instances are known. One whose thing has been removed
//! is never taken for another's.

use glam::{Quat, Vec3};

slotmap::new_key_type! {
    /// A model that a renderer has.
    pub struct ModelId;
}

/// A clip of one of a renderer's models.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClipId {
    pub(super) model: ModelId,
    pub(super) slot: u32,
    pub(super) generation: u32,
}

/// One character on a renderer's stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(super) model: ModelId,
    pub(super) row: u32,
    pub(super) generation: u32,
}

impl InstanceId {
    /// What it is an instance of.
    pub fn model(self) -> ModelId {
        self.model
    }

    /// A small number that no other instance of its model has while it lives, for tables of the caller's own.
    pub fn index(self) -> usize {
        self.row as usize
    }
}

/// Where an instance stands, and what it plays.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct InstanceState {
    /// A clip of its model. With none it stands in the rest pose, without physics.
    pub clip: Option<ClipId>,
    /// Seconds that it is ahead of the frame's time.
    pub time_offset: f32,
    /// Where it stands.
    pub translation: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its size, above 0.
    pub scale: f32,
}

impl Default for InstanceState {
    fn default() -> Self {
        Self { clip: None, time_offset: 0.0, translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 }
    }
}

impl InstanceState {
    /// What is wrong with its numbers, if anything.
    #[inline]
    pub(super) fn fault(&self) -> Option<&'static str> {
        if !self.rotation.is_normalized() {
            Some("has a rotation that is not a unit quaternion")
        } else if !(self.scale > 0.0 && self.scale.is_finite()) {
            Some("needs a scale above 0")
        } else if !self.translation.extend(self.time_offset).is_finite() {
            Some("has a place or time that is not a number")
        } else {
            None
        }
    }
}
