//! A table on the GPU with a copy on the CPU, of which a frame uploads only the rows that have changed.

use crate::gpu::{Buffer, Gpu, Memory, Result};
use bytemuck::Pod;
use glam::UVec4;
use std::rc::Rc;

/// Each row is a whole number of 16-byte words.
pub struct Table<T> {
    name: &'static str,
    rows: Vec<T>,
    /// The rows that the GPU lacks, each once. With `all_changed` they do not matter.
    changed: Vec<u32>,
    is_changed: Vec<bool>,
    all_changed: bool,
    buffer: Buffer,
}

/// What a frame has to upload of a table.
pub enum Changes<'a> {
    None,
    All(&'a [u8]),
    /// Rows, as words, and their places.
    Some(Vec<UVec4>, &'a [u32]),
}

impl<T: Pod> Table<T> {
    pub fn new(gpu: &Rc<Gpu>, name: &'static str) -> Result<Self> {
        let buffer = Buffer::new(gpu, name, 0, Memory::Device)?;
        Ok(Self { name, rows: Vec::new(), changed: Vec::new(), is_changed: Vec::new(), all_changed: false, buffer })
    }

    pub fn rows(&self) -> &[T] {
        &self.rows
    }

    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// New rows hold anything until they are set.
    pub fn resize(&mut self, count: usize) {
        self.rows.resize(count, T::zeroed());
        // A row that has gone may still be listed as changed.
        self.is_changed.resize(count.max(self.is_changed.len()), false);
    }

    #[inline]
    pub fn set(&mut self, index: u32, row: T) {
        self.rows[index as usize] = row;
        if !std::mem::replace(&mut self.is_changed[index as usize], true) {
            self.changed.push(index);
        }
    }

    /// All rows, to be changed at once.
    pub fn rows_mut(&mut self) -> &mut [T] {
        self.all_changed = true;
        &mut self.rows
    }

    /// The rows that have been set since the last upload, unless all have. Some may have gone since.
    pub fn changed(&self) -> Option<&[u32]> {
        (!self.all_changed).then_some(&self.changed)
    }

    /// Gives it a buffer that suits its rows, with some room to grow.
    pub fn fit(&mut self, gpu: &Rc<Gpu>) -> Result<()> {
        let bytes = size_of_val(&self.rows[..]) as u64;
        if !self.buffer.suits(bytes) {
            let roomy = (bytes + bytes / 4).min(gpu.limits().max_storage_buffer_range.into());
            self.buffer = Buffer::new(gpu, self.name, roomy.max(bytes), Memory::Device)?;
            self.all_changed = true;
        }
        let (count, is_changed) = (self.rows.len(), &mut self.is_changed);
        if is_changed.len() > count {
            self.changed.retain(|&index| (index as usize) < count);
            is_changed.truncate(count);
        }
        Ok(())
    }

    /// Its buffer and what that lacks, once the table has been fitted. Past half the rows, one plain copy is quicker.
    pub fn changes(&self) -> (&Buffer, Changes<'_>) {
        let changes = if self.rows.is_empty() || self.changed.is_empty() && !self.all_changed {
            Changes::None
        } else if self.all_changed || 2 * self.changed.len() > self.rows.len() {
            Changes::All(bytemuck::cast_slice(&self.rows))
        } else {
            let words =
                |&index: &u32| bytemuck::cast_slice::<T, UVec4>(std::slice::from_ref(&self.rows[index as usize]));
            Changes::Some(self.changed.iter().flat_map(words).copied().collect(), &self.changed)
        };
        (&self.buffer, changes)
    }

    /// Notes that a frame with its changes has been submitted.
    pub fn mark_uploaded(&mut self) {
        self.changed.drain(..).for_each(|index| self.is_changed[index as usize] = false);
        self.all_changed = false;
    }
}
