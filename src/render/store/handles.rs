//! The handles by which a renderer's models, clips and instances are known. One whose thing has been removed
//! is never taken for another's.

use crate::open::Open;
use glam::{Affine3A, Quat, Vec3};
use slotmap::Key;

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
    /// The bits of its seconds.
    pub(super) duration: u32,
}

/// A clip in 32 bits, for layers: its slot, and above that a hash by which another model's clip is all but surely
/// told from it, and one that has been removed from its slot always, for 65,535 removals.
#[inline]
pub fn stamped(model: ModelId, slot: u32, generation: u32) -> u32 {
    slot | stamp_of(model).wrapping_add(generation << 16)
}

/// A hash of a model, in the upper 16 bits.
#[inline]
pub fn stamp_of(model: ModelId) -> u32 {
    ((model.data().as_ffi().wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 48) as u32) << 16
}

impl ClipId {
    /// The clip's seconds.
    #[inline]
    pub fn duration(self) -> f32 {
        f32::from_bits(self.duration)
    }

    #[inline]
    pub(super) fn stamped(self) -> u32 {
        stamped(self.model, self.slot, self.generation)
    }
}

/// Weights for the joints of one of a renderer's models, which keep a [`Layer`](super::Layer) to a part of the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaskId {
    pub(super) model: ModelId,
    /// Where it is in the model's records.
    pub(super) record: u32,
}

/// One character on a renderer's stage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId {
    pub(super) model: ModelId,
    pub(in crate::render) row: u32,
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
    /// A clip of its model. With none, and no layers, turns or joints, it stands in the rest pose, without physics.
    pub clip: Option<ClipId>,
    /// Seconds that it is ahead of the frame's time.
    pub time_offset: f32,
    /// Where it stands.
    pub translation: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its size, above 0.
    pub scale: f32,
    #[doc(hidden)]
    pub _open: Open,
}

impl Default for InstanceState {
    fn default() -> Self {
        Self {
            clip: None,
            time_offset: 0.0,
            translation: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            scale: 1.0,
            _open: Open,
        }
    }
}

impl InstanceState {
    /// Its place as a matrix.
    pub fn world_from_model(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.translation)
    }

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
