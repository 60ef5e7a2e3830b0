//! The buffers and images that passes work in. They are kept from one frame to the next for as long as some
//! pass asks for them. Frames in flight share them, as each starts with a barrier against the one before.

use crate::gpu::{Buffer, Gpu, Image, ImageDesc, Memory, Result, Sampler};
use ash::vk::Filter;
use rustc_hash::FxHashMap;
use std::{collections::hash_map::Entry, rc::Rc};

/// A buffer's name, and which copy it is.
type Key = (&'static str, usize);

#[derive(Default)]
pub struct Transients {
    /// Each with the most bytes that this frame has asked of it.
    buffers: FxHashMap<Key, (Rc<Buffer>, Option<u64>)>,
    /// Each with whether this frame has asked for it.
    images: FxHashMap<&'static str, (Rc<Image>, bool)>,
    samplers: FxHashMap<Filter, Sampler>,
}

impl Transients {
    pub fn buffer(&mut self, gpu: &Rc<Gpu>, name: &'static str, copy: usize, bytes: u64) -> Result<Rc<Buffer>> {
        let (buffer, asked) = match self.buffers.remove(&(name, copy)).filter(|(buffer, _)| buffer.size >= bytes) {
            Some(kept) => kept,
            None => (Rc::new(Buffer::new(gpu, name, bytes, Memory::Device)?), None),
        };
        self.buffers.insert((name, copy), (buffer.clone(), asked.max(Some(bytes))));
        Ok(buffer)
    }

    pub fn image(&mut self, gpu: &Rc<Gpu>, name: &'static str, desc: ImageDesc) -> Result<Rc<Image>> {
        let image = match self.images.remove(name).filter(|(image, _)| image.desc == desc) {
            Some((image, _)) => image,
            None => Rc::new(Image::new(gpu, name, desc)?),
        };
        self.images.insert(name, (image.clone(), true));
        Ok(image)
    }

    pub fn sampler(&mut self, gpu: &Rc<Gpu>, filter: Filter) -> Result<&Sampler> {
        Ok(match self.samplers.entry(filter) {
            Entry::Occupied(made) => made.into_mut(),
            Entry::Vacant(place) => place.insert(Sampler::clamped(gpu, filter)?),
        })
    }

    /// Drops what the frame has not asked for, and what is far larger than it asked.
    pub fn end_frame(&mut self) {
        self.buffers.retain(|_, (buffer, asked)| asked.take().is_some_and(|bytes| buffer.suits(bytes)));
        self.images.retain(|_, (_, asked)| std::mem::take(asked));
    }
}
