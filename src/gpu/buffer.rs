//! Buffers.

use super::{Error, Gpu, Result, owned::Owned};
use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use rayon::prelude::*;
use std::rc::Rc;

/// Where a buffer lives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Memory {
    /// On the device.
    Device,
    /// Where the CPU writes and the GPU reads.
    Upload,
    /// Where the GPU writes and the CPU reads.
    Readback,
}

pub(crate) struct Buffer {
    pub(super) raw: Owned<vk::Buffer>,
    pub size: u64,
}

/// A buffer cannot be empty, and a bound one must hold one element of any type.
const MIN_SIZE: u64 = 1024;
const BYTES_PER_TASK: usize = 1 << 19;

impl Buffer {
    /// A buffer for any use: on desktop devices the usage flags cost nothing.
    pub fn new(gpu: &Rc<Gpu>, name: &str, size: u64, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        let limit = u64::from(gpu.limits().max_storage_buffer_range);
        if memory == Memory::Device && size > limit {
            let (device, mib) = (&gpu.info().name, size.div_ceil(1 << 20));
            return Err(Error::Limit(format!(
                "{name} would take {mib} MiB, and {device} binds at most {} MiB",
                limit >> 20
            )));
        }
        let size = size.max(MIN_SIZE);
        let shaders = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER;
        let usage = shaders | Usage::INDEX_BUFFER | Usage::INDIRECT_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let location = match memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Upload => MemoryLocation::CpuToGpu,
            Memory::Readback => MemoryLocation::GpuToCpu,
        };
        // SAFETY: the memory is allocated to this buffer's requirements, and lives as long as it does.
        unsafe {
            let created = gpu.device.create_buffer(&vk::BufferCreateInfo::default().size(size).usage(usage), None);
            let mut raw = Owned::new(gpu, name, created, ash::Device::destroy_buffer)?;
            // The others come and go with every upload and picture.
            raw.is_replayable = memory == Memory::Device;
            let requirements = gpu.device.get_buffer_memory_requirements(raw.handle);
            let memory = raw.memory.insert(gpu.allocate(name, requirements, location, true)?);
            gpu.device.bind_buffer_memory(raw.handle, memory.memory(), memory.offset())?;
            Ok(Self { raw, size })
        }
    }

    /// An upload buffer that holds `data`.
    pub fn staged<T: Pod>(gpu: &Rc<Gpu>, name: &str, data: &[T]) -> Result<Self> {
        let mut buffer = Self::new(gpu, name, size_of_val(data) as u64, Memory::Upload)?;
        buffer.write(data);
        Ok(buffer)
    }

    /// Writes to the start of an upload buffer that the GPU is not reading.
    pub(super) fn write<T: Pod>(&mut self, data: &[T]) {
        let mapped = self.raw.memory.as_mut().and_then(|memory| memory.mapped_slice_mut());
        let mapped = &mut mapped.expect("upload memory is mapped")[..size_of_val(data)];
        // One core cannot fill the bus.
        let chunks = mapped.par_chunks_mut(BYTES_PER_TASK).zip(bytemuck::cast_slice(data).par_chunks(BYTES_PER_TASK));
        chunks.for_each(|(to, from)| to.copy_from_slice(from));
    }

    /// Whether it holds `size` bytes without wasting much.
    pub fn suits(&self, size: u64) -> bool {
        (size..=2 * size + (1 << 20)).contains(&self.size)
    }

    /// The first `count` values in a readback buffer, whose writer the caller has waited for.
    pub fn contents<T: Pod>(&self, count: usize) -> &[T] {
        let mapped = self.raw.memory.as_ref().and_then(|memory| memory.mapped_slice());
        bytemuck::cast_slice(&mapped.expect("readback memory is mapped")[..count * size_of::<T>()])
    }

    /// Makes a buffer that nothing will destroy, for [`super::Fault::LeakedBuffer`].
    pub fn leak(gpu: &Gpu) -> Result<()> {
        let info = vk::BufferCreateInfo::default().size(MIN_SIZE).usage(vk::BufferUsageFlags::STORAGE_BUFFER);
        // SAFETY: the buffer is never used.
        gpu.name(unsafe { gpu.device.create_buffer(&info, None) }?, "leaked on purpose");
        Ok(())
    }
}
