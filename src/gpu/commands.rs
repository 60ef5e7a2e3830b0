//! Recording and submitting one frame's commands.

use super::{Gpu, Measurements, Result, descriptors::Pools, device::c_text, owned::Owned, queries::Queries};
use ash::vk;
use std::rc::Rc;

/// What the command buffer last had set. Setting it again would make the driver work it all out again.
#[derive(Default)]
pub(super) struct Bound {
    pub pipeline: Option<vk::Pipeline>,
    pub sets: [Option<(vk::PipelineBindPoint, super::Set)>; 2],
    pub state: Option<super::DrawState>,
    pub indices: Option<vk::Buffer>,
}

/// All that one frame in flight records into: command buffers, descriptor sets and queries.
pub(crate) struct Commands {
    pub gpu: Rc<Gpu>,
    /// The command buffer that is being recorded.
    pub(super) raw: vk::CommandBuffer,
    pub(super) bound: Bound,
    pub(super) descriptors: Pools,
    /// A semaphore that the next submission waits for, and one that it signals.
    pub(super) swapchain_semaphores: Option<[vk::Semaphore; 2]>,
    queries: Queries,
    pool: Owned<vk::CommandPool>,
    buffers: Vec<vk::CommandBuffer>,
    buffers_used: usize,
    recording: bool,
    last_submission: u64,
}

impl Commands {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter.queue_family);
        // SAFETY: the device has a queue of that family.
        let pool = unsafe { gpu.device.create_command_pool(&info, None) };
        Ok(Self {
            pool: Owned::new(gpu, "frame commands", pool, ash::Device::destroy_command_pool)?,
            gpu: gpu.clone(),
            raw: vk::CommandBuffer::null(),
            bound: Bound::default(),
            descriptors: Pools::default(),
            swapchain_semaphores: None,
            queries: Queries::default(),
            buffers: Vec::new(),
            buffers_used: 0,
            recording: false,
            last_submission: 0,
        })
    }

    /// Records with `record`, submits, and waits for the result.
    pub fn run<T, E: From<super::Error>>(
        gpu: &Rc<Gpu>,
        name: &str,
        record: impl FnOnce(&mut Self) -> std::result::Result<T, E>,
    ) -> std::result::Result<T, E> {
        let mut commands = Self::new(gpu)?;
        commands.begin()?;
        let result = commands.labelled(name, record)?;
        commands.submit()?;
        commands.wait()?;
        Ok(result)
    }

    /// Waits until the GPU has done what was last submitted from here.
    pub fn wait(&self) -> Result<()> {
        self.gpu.wait(self.last_submission)
    }

    /// When the last submission, which the caller has waited for, was first seen to be done.
    pub fn finished_at(&self) -> std::time::Instant {
        self.gpu.finished_at(self.last_submission)
    }

    /// Reads the queries of the last submission, which the caller has waited for.
    pub fn measurements(&self) -> Result<Measurements> {
        self.queries.read(&self.gpu)
    }

    /// Gives up a recording that an error has cut short.
    pub fn abandon(&mut self) {
        self.set_recording(false);
    }

    /// Starts afresh.
    pub fn begin(&mut self) -> Result<()> {
        self.wait()?;
        // SAFETY: the wait has shown that the GPU no longer uses the pool.
        unsafe { self.gpu.device.reset_command_pool(self.pool.handle, vk::CommandPoolResetFlags::empty()) }?;
        self.descriptors.reset()?;
        self.queries.reset();
        self.buffers_used = 0;
        self.set_recording(true);
        self.begin_buffer()
    }

    /// Starts the clock that [`Self::pass`] reads and, if asked, the pipeline statistics.
    pub fn measure(&mut self, statistics: bool) -> Result<()> {
        self.queries.start(&self.gpu, self.raw, statistics)
    }

    /// Records a pass. Its name is its debug label, and its column in the timings.
    pub fn pass<T>(&mut self, name: &'static str, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let result = self.labelled(name, record)?;
        self.queries.end_pass(&self.gpu, self.raw, Some(name))?;
        Ok(result)
    }

    /// Leaves the time since the last pass out of the timings.
    #[cfg(feature = "app")]
    pub fn skip_time(&mut self) -> Result<()> {
        self.queries.end_pass(&self.gpu, self.raw, None)
    }

    fn labelled<T>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> T) -> T {
        if let Some(debug) = &self.gpu.debug {
            let name = c_text(name);
            // SAFETY: the command buffer is recording.
            unsafe {
                debug.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(&name))
            };
        }
        self.gpu.note_pass(Some(name));
        let result = record(self);
        self.gpu.note_pass(None);
        if let Some(debug) = &self.gpu.debug {
            // SAFETY: ends the label that was begun above.
            unsafe { debug.cmd_end_debug_utils_label(self.raw) };
        }
        result
    }

    /// Submits what has been recorded and goes on recording, with nothing bound. Returns the number to
    /// give [`Gpu::wait`].
    pub fn flush(&mut self) -> Result<u64> {
        self.submit_buffer()?;
        self.begin_buffer()?;
        Ok(self.last_submission)
    }

    /// Submits what has been recorded.
    pub fn submit(&mut self) -> Result<()> {
        self.submit_buffer()?;
        self.set_recording(false);
        Ok(())
    }

    fn begin_buffer(&mut self) -> Result<()> {
        if self.buffers_used == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool.handle).command_buffer_count(1);
            // SAFETY: the pool is alive, and frees the buffer when it goes.
            self.buffers.extend(unsafe { self.gpu.device.allocate_command_buffers(&info) }?);
            self.gpu.name(self.buffers[self.buffers_used], "frame commands");
        }
        self.raw = self.buffers[self.buffers_used];
        self.buffers_used += 1;
        self.bound = Bound::default();
        let info = vk::CommandBufferBeginInfo::default().flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is new, or was reset with its pool.
        unsafe { self.gpu.device.begin_command_buffer(self.raw, &info) }?;
        self.queries.begin_counting(&self.gpu, self.raw)
    }

    fn submit_buffer(&mut self) -> Result<()> {
        self.queries.end_counting(&self.gpu, self.raw);
        // SAFETY: the command buffer is recording.
        unsafe { self.gpu.device.end_command_buffer(self.raw) }?;
        self.last_submission = self.gpu.submit(self.raw, self.swapchain_semaphores.take())?;
        Ok(())
    }

    fn set_recording(&mut self, recording: bool) {
        match (std::mem::replace(&mut self.recording, recording), recording) {
            (false, true) => self.gpu.graveyard.recording_began(),
            (true, false) => self.gpu.graveyard.recording_ended(&self.gpu),
            _ => {}
        }
    }
}

impl Drop for Commands {
    fn drop(&mut self) {
        self.abandon();
    }
}
