//! The buffers and images that a frame works in. Frames in flight share them: each starts with a
//! barrier against the one before.

use super::pipelines::{COLOR_FORMAT, DEPTH_FORMAT};
use crate::gpu::{Buffer, Gpu, Image, ImageDesc, Memory, Result};
use ash::vk::ImageUsageFlags as Usage;
use std::rc::Rc;

/// A buffer of the frame. From `Runs` to `Commands` they are in the order of their bindings.
#[derive(Clone, Copy)]
pub enum Slot {
    Runs,
    Skinned,
    SurvivorIndices,
    Masks,
    Visibility,
    MaskOffsets,
    BlockOffsets,
    Commands,
    Views,
    Looks,
}

const NAMES: [&str; 10] = [
    "the runs",
    "the shared vertex buffer",
    "the survivors' indices",
    "the cull masks",
    "the visibility buffer",
    "the mask offsets",
    "the block offsets",
    "the indirect commands",
    "the views",
    "the looks",
];

/// The bytes that a frame needs in each buffer.
#[derive(Default)]
pub struct Sizes([u64; NAMES.len()]);

impl Sizes {
    pub fn need(&mut self, slot: Slot, bytes: u64) {
        self.0[slot as usize] = self.0[slot as usize].max(bytes);
    }
}

#[derive(Default)]
pub(crate) struct Buffers([Option<Buffer>; NAMES.len()]);

impl Buffers {
    /// Replaces the buffers that are too small, or far too large.
    pub fn fit(&mut self, gpu: &Rc<Gpu>, sizes: &Sizes) -> Result<()> {
        for ((buffer, &size), name) in self.0.iter_mut().zip(&sizes.0).zip(NAMES) {
            if buffer.as_ref().is_none_or(|buffer| buffer.size < size || buffer.size > 2 * size + (1 << 20)) {
                *buffer = None;
                *buffer = Some(Buffer::new(gpu, name, size, Memory::Device)?);
            }
        }
        Ok(())
    }

    /// Those that shaders/geometry.glsl binds after the scene's own.
    pub fn storage(&self) -> impl Iterator<Item = &Buffer> {
        self.0[..=Slot::Commands as usize].iter().flatten()
    }
}

impl std::ops::Index<Slot> for Buffers {
    type Output = Buffer;

    fn index(&self, slot: Slot) -> &Buffer {
        self.0[slot as usize].as_ref().expect("a frame fits its buffers first")
    }
}

pub struct Targets {
    pub picture: Image,
    /// Drawn to in place of the picture, under MSAA.
    pub multisampled: Option<Image>,
    pub depth: Image,
    pub shadow_map: Option<Image>,
}

impl Targets {
    /// Makes `targets` fit the picture, and a shadow map with this side.
    pub fn fit<'a>(
        targets: &'a mut Option<Self>,
        gpu: &Rc<Gpu>,
        &super::Options { size, msaa: samples, .. }: &super::Options,
        shadow_side: Option<u32>,
        clear_in_compute: bool,
    ) -> Result<&'a Self> {
        let storage = if clear_in_compute { Usage::STORAGE } else { Usage::empty() };
        let color = ImageDesc::new(size, COLOR_FORMAT, Usage::COLOR_ATTACHMENT | storage);
        let picture = ImageDesc { usage: color.usage | Usage::TRANSFER_SRC, ..color };
        let depth = ImageDesc { samples, ..ImageDesc::new(size, DEPTH_FORMAT, Usage::DEPTH_STENCIL_ATTACHMENT) };
        let shadow = shadow_side.map(|side| ImageDesc::new([side; 2], DEPTH_FORMAT, depth.usage | Usage::SAMPLED));
        let fits = |old: &Self| {
            old.picture.desc == picture
                && old.depth.desc == depth
                && old.shadow_map.as_ref().map(|map| map.desc) == shadow
        };
        let fitted = match targets.take().filter(fits) {
            Some(old) => old,
            None => Self {
                picture: Image::new(gpu, "the picture", picture)?,
                multisampled: (samples > 1)
                    .then(|| Image::new(gpu, "the picture's samples", ImageDesc { samples, ..color }))
                    .transpose()?,
                depth: Image::new(gpu, "the depth buffer", depth)?,
                shadow_map: shadow.map(|desc| Image::new(gpu, "the shadow map", desc)).transpose()?,
            },
        };
        Ok(targets.insert(fitted))
    }
}
