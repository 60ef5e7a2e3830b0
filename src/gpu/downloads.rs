//! Readback buffers that are used again and again, and lent to other threads in between.

use super::{Buffer, Gpu, Memory, Result};
use gpu_allocator::vulkan::Allocation;
use std::{
    ops::{Deref, DerefMut},
    rc::Rc,
    sync::mpsc::{Receiver, Sender, channel},
};

/// A buffer's place, and its memory.
type Lent = (usize, Allocation);

/// Buffers of one size. Dropping them waits for every [`Loan`], so the thread that owns them must keep none.
pub(crate) struct Downloads {
    gpu: Rc<Gpu>,
    bytes: usize,
    most: usize,
    buffers: Vec<Buffer>,
    free: Vec<usize>,
    returns: (Sender<Lent>, Receiver<Lent>),
}

/// One of the buffers, while the GPU has it.
pub(crate) struct Download(usize);

/// A buffer's bytes, which any thread can read and change in place. Dropping it frees the buffer.
pub(crate) struct Loan {
    lent: Lent,
    bytes: usize,
    home: Sender<Lent>,
}

impl Downloads {
    /// Up to `most` buffers, which are made as they are needed.
    pub fn new(gpu: &Rc<Gpu>, bytes: usize, most: usize) -> Self {
        Self { gpu: gpu.clone(), bytes, most, buffers: Vec::new(), free: Vec::new(), returns: channel() }
    }

    /// A free buffer. If all are in use, it waits for a loan to end.
    pub fn take(&mut self) -> Result<Download> {
        let is_spent = self.free.is_empty() && self.buffers.len() == self.most;
        let awaited = self.returns.1.iter().take(is_spent.into());
        for (index, memory) in awaited.chain(self.returns.1.try_iter()) {
            self.buffers[index].raw.memory = Some(memory);
            self.free.push(index);
        }
        if let Some(index) = self.free.pop() {
            return Ok(Download(index));
        }
        self.buffers.push(Buffer::new(&self.gpu, "picture readback", self.bytes as u64, Memory::Readback)?);
        Ok(Download(self.buffers.len() - 1))
    }

    pub fn buffer(&self, download: &Download) -> &Buffer {
        &self.buffers[download.0]
    }

    /// What the GPU has written, which the caller has waited for.
    pub fn lend(&mut self, Download(index): Download) -> Loan {
        let memory = self.buffers[index].raw.memory.take().expect("a buffer is lent once for each taking");
        Loan { lent: (index, memory), bytes: self.bytes, home: self.returns.0.clone() }
    }
}

impl Drop for Downloads {
    fn drop(&mut self) {
        // The memory is mapped only for as long as the device lives.
        let lent = self.buffers.iter().filter(|buffer| buffer.raw.memory.is_none()).count();
        for (index, memory) in self.returns.1.iter().take(lent) {
            self.buffers[index].raw.memory = Some(memory);
        }
    }
}

impl Deref for Loan {
    type Target = [[u8; 4]];

    fn deref(&self) -> &[[u8; 4]] {
        self.lent.1.mapped_slice().expect("readback memory is mapped")[..self.bytes].as_chunks().0
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut [[u8; 4]] {
        self.lent.1.mapped_slice_mut().expect("readback memory is mapped")[..self.bytes].as_chunks_mut().0
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        _ = self.home.send(std::mem::take(&mut self.lent));
    }
}
