//! Recording and submitting commands.

use super::{
    Buffer, Gpu, HostTarget, Measurements, Result, descriptors::Sets, device::c_text, owned::Owned, queries::Queries,
    replay::Replay,
};
use ash::vk;
use std::rc::Rc;

/// All that one frame in flight records into: command buffers, descriptor sets, staging memory and queries.
pub(crate) struct Commands {
    gpu: Rc<Gpu>,
    pub(super) sets: Sets,
    pub(super) queries: Queries,
    pub(super) replays: Vec<Replay>,
    pool: Owned<vk::CommandPool>,
    /// Secondary command buffers are not submitted, but run from a primary one, and more than once.
    is_secondary: bool,
    buffers: Vec<vk::CommandBuffer>,
    buffers_used: usize,
    /// Those of the last recording, which the next is likely to need again in the same order.
    staging: Vec<Buffer>,
    last_submission: u64,
}

/// What the command buffer last had set. Setting it again would make the driver work it all out again.
#[derive(Default)]
pub(super) struct Bound {
    pub pipeline: Option<vk::Pipeline>,
    pub set: Option<vk::DescriptorSet>,
    pub state: Option<super::DrawState>,
    pub indices: Option<vk::Buffer>,
}

/// A command buffer that is recording. Dropping it gives up what has not been submitted.
pub(crate) struct Recording<'a> {
    pub gpu: Rc<Gpu>,
    pub(super) commands: &'a mut Commands,
    pub(super) raw: vk::CommandBuffer,
    /// Whether that is a host's, which the host ends and submits.
    is_borrowed: bool,
    pub(super) bound: Bound,
    /// A semaphore that the next submission waits for, and one that it signals.
    pub(super) swapchain_semaphores: Option<[vk::Semaphore; 2]>,
    /// That of the pass that is being recorded.
    pub(super) label: Option<&'static str>,
    pub(super) replays_used: usize,
    staging_used: usize,
    /// How many of the command buffers have been submitted.
    submitted: usize,
}

impl Commands {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let info = vk::CommandPoolCreateInfo::default().queue_family_index(gpu.adapter.queue_family);
        // SAFETY: the device has a queue of that family.
        let pool = unsafe { gpu.device.create_command_pool(&info, None) };
        Ok(Self {
            pool: Owned::new(gpu, "frame commands", pool, ash::Device::destroy_command_pool)?,
            gpu: gpu.clone(),
            sets: Sets::default(),
            queries: Queries::default(),
            replays: Vec::new(),
            is_secondary: false,
            buffers: Vec::new(),
            buffers_used: 0,
            staging: Vec::new(),
            last_submission: 0,
        })
    }

    pub(super) fn secondary(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { is_secondary: true, ..Self::new(gpu)? })
    }

    /// The command buffers of the last recording.
    pub(super) fn recorded(&self) -> &[vk::CommandBuffer] {
        &self.buffers[..self.buffers_used]
    }

    /// Records with `record` and submits, without waiting for the GPU.
    pub fn once<T>(gpu: &Rc<Gpu>, name: &'static str, record: impl FnOnce(&mut Recording) -> Result<T>) -> Result<T> {
        let mut commands = Self::new(gpu)?;
        let mut recording = commands.begin()?;
        recording.begin_pass(name);
        let result = record(&mut recording)?;
        recording.end_pass(None)?;
        recording.submit()?;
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
        let replays = self.replays.iter().map(|replay| replay.commands.measurements());
        self.queries.read(&self.gpu, &replays.collect::<Result<Vec<_>>>()?)
    }

    /// Starts afresh, once the GPU is done with the last recording.
    pub fn begin(&mut self) -> Result<Recording<'_>> {
        self.begin_in(None)
    }

    /// Like [`Self::begin`], in a host's command buffer if there is one.
    pub fn begin_in(&mut self, host: Option<&HostTarget>) -> Result<Recording<'_>> {
        self.wait()?;
        // SAFETY: the wait has shown that the GPU no longer uses the pool.
        unsafe { self.gpu.device.reset_command_pool(self.pool.handle, vk::CommandPoolResetFlags::empty()) }?;
        self.sets.reset()?;
        self.queries.reset();
        self.buffers_used = 0;
        let raw = host.map_or_else(|| self.begin_buffer(), |host| Ok(host.commands))?;
        self.gpu.deletions.recording_began();
        Ok(Recording {
            gpu: self.gpu.clone(),
            commands: self,
            raw,
            is_borrowed: host.is_some(),
            bound: Bound::default(),
            swapchain_semaphores: None,
            label: None,
            replays_used: 0,
            staging_used: 0,
            submitted: 0,
        })
    }

    fn begin_buffer(&mut self) -> Result<vk::CommandBuffer> {
        let index = self.buffers_used;
        let (level, usage) = match self.is_secondary {
            true => (vk::CommandBufferLevel::SECONDARY, vk::CommandBufferUsageFlags::empty()),
            false => (vk::CommandBufferLevel::PRIMARY, vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT),
        };
        if index == self.buffers.len() {
            let info = vk::CommandBufferAllocateInfo::default().command_pool(self.pool.handle).command_buffer_count(1);
            // SAFETY: the pool is alive, and frees the buffer when it goes.
            self.buffers.extend(unsafe { self.gpu.device.allocate_command_buffers(&info.level(level)) }?);
            self.gpu.name(self.buffers[index], "frame commands");
        }
        let inherited = vk::CommandBufferInheritanceInfo::default();
        let info = vk::CommandBufferBeginInfo::default().flags(usage).inheritance_info(&inherited);
        // SAFETY: the buffer is new, or was reset with its pool.
        unsafe { self.gpu.device.begin_command_buffer(self.buffers[index], &info) }?;
        self.queries.begin_counting(&self.gpu, self.buffers[index])?;
        self.buffers_used += 1;
        Ok(self.buffers[index])
    }
}

impl Recording<'_> {
    /// Starts the clock that [`Self::end_pass`] reads and, if asked, the pipeline statistics.
    pub fn measure(&mut self, statistics: bool) -> Result<()> {
        self.commands.queries.start(&self.gpu, self.raw, statistics)
    }

    /// Labels what follows, for the validation layer and for debuggers.
    pub fn begin_pass(&mut self, name: &'static str) {
        self.label = Some(name);
        self.gpu.note_pass(Some(name));
        if let Some(debug) = &self.gpu.debug {
            let name = c_text(name);
            // SAFETY: takes no other handles.
            unsafe {
                debug.cmd_begin_debug_utils_label(self.raw, &vk::DebugUtilsLabelEXT::default().label_name(&name))
            };
        }
    }

    /// Ends the label. The time since the last pass ended goes to `column` of the timings, or to none.
    pub fn end_pass(&mut self, column: Option<&'static str>) -> Result<()> {
        self.end_label();
        self.commands.queries.end_pass(&self.gpu, self.raw, column)
    }

    fn end_label(&mut self) -> Option<&'static str> {
        let label = self.label.take()?;
        self.gpu.note_pass(None);
        if let Some(debug) = &self.gpu.debug {
            // SAFETY: takes no other handles.
            unsafe { debug.cmd_end_debug_utils_label(self.raw) };
        }
        Some(label)
    }

    /// Whether a pass has begun and not ended.
    pub fn is_in_pass(&self) -> bool {
        self.label.is_some()
    }

    /// Puts `data` where the GPU can read it, until these commands begin again.
    pub fn stage<T: bytemuck::Pod>(&mut self, data: &[T]) -> Result<super::Staged> {
        let (staging, index) = (&mut self.commands.staging, self.staging_used);
        match staging.get_mut(index).filter(|buffer| buffer.suits(size_of_val(data) as u64)) {
            Some(buffer) => buffer.write(data),
            None => {
                staging.truncate(index);
                // With room to grow, as the next frame's data is seldom just the same size.
                staging.push(Buffer::new(
                    &self.gpu,
                    "staging",
                    size_of_val(data) as u64 * 9 / 8,
                    super::Memory::Upload,
                )?);
                staging[index].write(data);
            }
        }
        self.staging_used += 1;
        Ok(super::Staged { buffer: staging[index].raw.handle, size: size_of_val(data) as u64 })
    }

    /// Goes on recording, with nothing bound, for a submission of its own. A host's commands cannot be cut.
    pub fn cut(&mut self) -> Result<()> {
        if self.is_borrowed {
            return Ok(());
        }
        // Mesa 22.3 crashes on a label that ends in another command buffer.
        let label = self.end_buffer()?;
        self.raw = self.commands.begin_buffer()?;
        self.bound = Bound::default();
        label.into_iter().for_each(|label| self.begin_pass(label));
        Ok(())
    }

    /// Submits what has been recorded, and goes on as after a [cut](Self::cut).
    pub fn flush(&mut self) -> Result<()> {
        let ended = self.commands.buffers_used;
        self.cut()?;
        self.submit_up_to(ended)
    }

    /// Submits what has been recorded.
    pub fn submit(mut self) -> Result<()> {
        self.commands.staging.truncate(self.staging_used);
        self.commands.replays.truncate(self.replays_used);
        self.end_buffer()?;
        if self.is_borrowed {
            self.commands.last_submission = self.gpu.expect_submission();
        }
        self.submit_up_to(if self.commands.is_secondary { 0 } else { self.commands.buffers_used })
    }

    /// Returns the label that it has ended.
    fn end_buffer(&mut self) -> Result<Option<&'static str>> {
        let label = self.end_label();
        self.commands.queries.end_counting(&self.gpu, self.raw);
        if !self.is_borrowed {
            // SAFETY: takes no other handles.
            unsafe { self.gpu.device.end_command_buffer(self.raw) }?;
        }
        Ok(label)
    }

    fn submit_up_to(&mut self, end: usize) -> Result<()> {
        for &buffer in &self.commands.buffers[std::mem::replace(&mut self.submitted, end)..end] {
            self.commands.last_submission = self.gpu.submit(buffer, self.swapchain_semaphores.take())?;
        }
        Ok(())
    }
}

impl Drop for Recording<'_> {
    fn drop(&mut self) {
        self.gpu.deletions.recording_ended(&self.gpu);
    }
}
