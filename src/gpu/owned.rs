//! Ownership of Vulkan objects, which are destroyed only when the GPU has finished with them.

use super::{Gpu, Result};
use ash::{prelude::VkResult, vk};
use gpu_allocator::vulkan::Allocation;
use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

type Destroy<H> = unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks>);

/// A named object, with its memory if it has any.
pub(super) struct Owned<H: Copy + 'static> {
    pub gpu: Rc<Gpu>,
    pub handle: H,
    pub memory: Option<Allocation>,
    /// Whether commands that are replayed can refer to it.
    pub is_replayable: bool,
    destroy: Destroy<H>,
}

impl<H: vk::Handle + Copy> Owned<H> {
    /// Takes the result of a `create_*` call, and the `destroy_*` function that goes with it.
    pub fn new(gpu: &Rc<Gpu>, name: &str, created: VkResult<H>, destroy: Destroy<H>) -> Result<Self> {
        let handle = created?;
        gpu.name(handle, name);
        Ok(Self { gpu: gpu.clone(), handle, memory: None, is_replayable: true, destroy })
    }
}

impl<H: Copy> Drop for Owned<H> {
    fn drop(&mut self) {
        let (handle, destroy, memory) = (self.handle, self.destroy, self.memory.take());
        let delete = move |gpu: &Gpu| {
            // SAFETY: the deletion queue runs this once, after all submissions that could use the object.
            unsafe { destroy(&gpu.device, handle, None) };
            memory.into_iter().for_each(|memory| gpu.free(memory));
        };
        self.gpu.deletions.dropped.update(|count| count + u64::from(self.is_replayable));
        self.gpu.deletions.add(&self.gpu, Box::new(delete));
    }
}

type Deletion = Box<dyn FnOnce(&Gpu)>;

/// Stands for a submission that has no number yet, because it is still being recorded.
const UNSUBMITTED: u64 = u64::MAX;

/// Dropped objects, each with the last submission that may use it.
#[derive(Default)]
pub(super) struct DeletionQueue {
    waiting: RefCell<Vec<(u64, Deletion)>>,
    open_recordings: Cell<u32>,
    dropped: Cell<u64>,
}

impl DeletionQueue {
    fn add(&self, gpu: &Gpu, deletion: Deletion) {
        let last_use = if self.open_recordings.get() > 0 { UNSUBMITTED } else { gpu.queue.submitted.get() };
        self.waiting.borrow_mut().push((last_use, deletion));
    }

    /// Of the objects that replays can refer to.
    pub fn dropped_so_far(&self) -> u64 {
        self.dropped.get()
    }

    pub fn recording_began(&self) {
        self.open_recordings.update(|count| count + 1);
    }

    pub fn recording_ended(&self, gpu: &Gpu) {
        self.open_recordings.update(|count| count - 1);
        if self.open_recordings.get() == 0 {
            for (last_use, _) in self.waiting.borrow_mut().iter_mut() {
                *last_use = gpu.queue.submitted.get().min(*last_use);
            }
        }
    }

    /// Destroys what nothing after submission `done` uses.
    pub fn collect(&self, gpu: &Gpu, done: u64) {
        for (_, deletion) in self.waiting.borrow_mut().extract_if(.., |(last_use, _)| *last_use <= done) {
            deletion(gpu);
        }
    }
}
