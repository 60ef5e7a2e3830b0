//! The one queue. Submissions are numbered, so that "done up to here" is a single number.

use super::{Gpu, Result};
use ash::vk;
use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    time::{Duration, Instant},
};

/// More submissions than two frames make.
const REMEMBERED: usize = 64;

/// It waits on fences, because a timeline semaphore hangs the GPU-assisted checks of older layers.
pub(super) struct Queue {
    pub raw: vk::Queue,
    /// The number of the last submission.
    pub submitted: Cell<u64>,
    /// Whether the last is a host's, which has no fence yet.
    is_unfenced: Cell<bool>,
    /// The submissions that have not been waited for, oldest first.
    pending: RefCell<VecDeque<(u64, vk::Fence)>>,
    /// When the latest submissions were first seen to be done.
    finished: RefCell<VecDeque<(u64, Instant)>>,
    spare_fences: RefCell<Vec<vk::Fence>>,
    time_blocked: Cell<Duration>,
    polls: Cell<bool>,
}

impl Queue {
    pub fn new(raw: vk::Queue) -> Self {
        Self {
            raw,
            submitted: Cell::new(0),
            is_unfenced: Cell::new(false),
            pending: RefCell::default(),
            finished: RefCell::default(),
            spare_fences: RefCell::default(),
            time_blocked: Cell::default(),
            polls: Cell::new(false),
        }
    }

    /// # Safety
    /// The device must be idle.
    pub unsafe fn destroy_fences(&self, device: &ash::Device) {
        for fence in self.pending.take().into_iter().map(|(_, fence)| fence).chain(self.spare_fences.take()) {
            // SAFETY: as the caller promises.
            unsafe { device.destroy_fence(fence, None) };
        }
    }
}

impl Gpu {
    /// Submits recorded commands, and returns the submission's number. `semaphores` are one to wait for
    /// and one to signal.
    pub(super) fn submit(&self, commands: vk::CommandBuffer, semaphores: Option<[vk::Semaphore; 2]>) -> Result<u64> {
        self.fence_hosts_submission()?;
        self.submit_as(self.queue.submitted.get() + 1, Some(commands), semaphores)?;
        Ok(self.queue.submitted.get())
    }

    /// Gives a number to commands that the host will have submitted by the time that it next calls.
    pub(super) fn expect_submission(&self) -> u64 {
        self.queue.is_unfenced.set(true);
        self.queue.submitted.update(|number| number + 1);
        self.queue.submitted.get()
    }

    /// A fence waits for all that came before it in the queue, so an empty submission stands for the host's.
    fn fence_hosts_submission(&self) -> Result<()> {
        if self.queue.is_unfenced.get() {
            self.submit_as(self.queue.submitted.get(), None, None)?;
            self.queue.is_unfenced.set(false);
        }
        Ok(())
    }

    fn submit_as(
        &self,
        number: u64,
        commands: Option<vk::CommandBuffer>,
        semaphores: Option<[vk::Semaphore; 2]>,
    ) -> Result<()> {
        let mut spare = self.queue.spare_fences.borrow_mut();
        if spare.is_empty() {
            // SAFETY: takes no handles; `Gpu::drop` destroys the fence.
            spare.push(unsafe { self.device.create_fence(&vk::FenceCreateInfo::default(), None) }?);
            self.name(spare[0], "submission done");
        }
        let [wait, signal] = [0, 1].map(|index| {
            let info = vk::SemaphoreSubmitInfo::default().stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS);
            semaphores.map(|semaphores| info.semaphore(semaphores[index]))
        });
        let commands = commands.map(|commands| vk::CommandBufferSubmitInfo::default().command_buffer(commands));
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(commands.as_slice())
            .signal_semaphore_infos(signal.as_slice());
        // SAFETY: `Gpu` is not `Sync`, so no other thread uses the queue; spare fences are unsignalled.
        unsafe { self.device.queue_submit2(self.queue.raw, &[info], spare[0]) }?;
        self.queue.submitted.set(number);
        self.queue.pending.borrow_mut().push_back((number, spare.swap_remove(0)));
        Ok(())
    }

    /// Blocks until the submission with this number is done, and all before it.
    pub(crate) fn wait(&self, submission: u64) -> Result<()> {
        self.fence_hosts_submission()?;
        let mut pending = self.queue.pending.borrow_mut();
        while let Some(&(number, fence)) = pending.front().filter(|(number, _)| *number <= submission) {
            // SAFETY: the fence is this device's, and is reset only once it has been signalled.
            unsafe {
                self.blocking(|| {
                    while self.queue.polls.get() && !self.device.get_fence_status(fence)? {
                        std::hint::spin_loop();
                    }
                    self.device.wait_for_fences(&[fence], true, u64::MAX)
                })?;
                self.device.reset_fences(&[fence])?;
            }
            pending.pop_front();
            self.queue.spare_fences.borrow_mut().push(fence);
            let mut finished = self.queue.finished.borrow_mut();
            finished.truncate(REMEMBERED);
            finished.push_front((number, Instant::now()));
        }
        let done = pending.front().map_or(self.queue.submitted.get(), |(oldest, _)| oldest - 1);
        // The GPU-assisted checks of layer 1.4.341 still look at a command buffer just after its fence,
        // and crash if it is gone.
        self.deletions.collect(self, done.saturating_sub(self.instrumented.into()));
        Ok(())
    }

    /// Blocks until all that has been submitted is done.
    pub(crate) fn wait_for_all(&self) -> Result<()> {
        self.wait(self.queue.submitted.get())
    }

    /// Runs `work` with waits that poll rather than sleep, unless the device needs the CPU itself. That
    /// keeps a core busy, but sees each frame end at once, and does not time a core that is waking up.
    pub(crate) fn polling<T>(&self, work: impl FnOnce() -> T) -> T {
        self.queue.polls.set(!self.info().is_software());
        let result = work();
        self.queue.polls.set(false);
        result
    }

    /// When a submission that has been waited for was first seen to be done.
    pub(super) fn finished_at(&self, submission: u64) -> Instant {
        self.queue
            .finished
            .borrow()
            .iter()
            .find(|(number, _)| *number == submission)
            .map_or_else(Instant::now, |found| found.1)
    }

    /// All the time spent waiting for the GPU or the display, which is not the CPU's own cost.
    pub(crate) fn time_blocked(&self) -> Duration {
        self.queue.time_blocked.get()
    }

    pub(super) fn blocking<T>(&self, wait: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = wait();
        self.queue.time_blocked.update(|sum| sum + start.elapsed());
        result
    }
}
