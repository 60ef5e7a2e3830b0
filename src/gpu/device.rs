//! The logical device, and its memory.

use super::{
    Check, DeviceInfo, Error, Fault, Features, Result, Validation, adapter::Adapter, instance::Instance,
    owned::DeletionQueue, queue::Queue,
};
use crate::open::Open;
use ash::{ext, vk};
use gpu_allocator::{AllocationSizes, MemoryLocation, vulkan as memory};
use std::{
    cell::{Cell, RefCell},
    ffi::{CString, c_char},
    rc::Rc,
};

/// Which device to open, and how.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// An index, or part of a name. By default, the strongest kind of device.
    pub device: Option<String>,
    /// Turns the validation layer on.
    pub validation: Option<Validation>,
    #[doc(hidden)]
    pub _open: Open,
}

/// Larger resources get memory of their own, so little is reserved and left unused.
const MEMORY_BLOCK: u64 = 8 << 20;

/// An open device.
pub struct Gpu {
    pub(super) device: ash::Device,
    pub(super) queue: Queue,
    pub(super) adapter: Adapter,
    pub(super) debug: Option<ext::debug_utils::Device>,
    pub(super) deletions: DeletionQueue,
    /// `None` only while the device is being made or destroyed.
    allocator: RefCell<Option<memory::Allocator>>,
    allocations_until_failure: Cell<Option<u32>>,
    own_memory_is_full: Cell<bool>,
    validation: Option<Validation>,
    /// Whether the layer changes the shaders, to check them or to let them print.
    pub(crate) instrumented: bool,
    pub(super) instance: Rc<Instance>,
}

impl Gpu {
    /// Opens a device for drawing without a window.
    pub fn new(options: &Options) -> Result<Rc<Self>> {
        let instance = Rc::new(Instance::new(options.validation.as_ref(), &[])?);
        let adapter = Adapter::choose(Adapter::all(&instance)?, options.device.as_deref())?;
        Self::open(instance, adapter, options, &[])
    }

    pub(super) fn open(
        instance: Rc<Instance>,
        adapter: Adapter,
        options: &Options,
        extensions: &[*const c_char],
    ) -> Result<Rc<Self>> {
        let Features { core: mut features, mut vulkan12, mut vulkan13 } = Features::of(&adapter);
        if instruments(options.validation.as_ref()) {
            // The layer's instrumented shaders write their findings to a buffer.
            features.vertex_pipeline_stores_and_atomics = adapter.features.vertex_pipeline_stores_and_atomics;
        }
        let mut extensions = extensions.to_vec();
        let mut portability = adapter.portability(&instance.raw);
        extensions.extend(portability.map(|_| ash::khr::portability_subset::NAME.as_ptr()));
        let queues =
            [vk::DeviceQueueCreateInfo::default().queue_family_index(adapter.queue_family).queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut vulkan12)
            .push_next(&mut vulkan13);
        let info = portability.iter_mut().fold(info, vk::DeviceCreateInfo::push_next);
        // SAFETY: the adapter is this instance's, and offers the queue and all that is turned on.
        let (queue, device) = unsafe {
            let device = instance.raw.create_device(adapter.raw, &info, None)?;
            (device.get_device_queue(adapter.queue_family, 0), device)
        };
        Self::around(instance, adapter, (device, queue), options.validation.clone())
    }

    /// It owns the device, unless the instance is borrowed.
    pub(super) fn around(
        instance: Rc<Instance>,
        adapter: Adapter,
        (device, queue): (ash::Device, vk::Queue),
        validation: Option<Validation>,
    ) -> Result<Rc<Self>> {
        let gpu = Self {
            debug: instance.debug_utils.then(|| ext::debug_utils::Device::new(&instance.raw, &device)),
            deletions: DeletionQueue::default(),
            allocator: RefCell::new(None),
            allocations_until_failure: Cell::new(None),
            own_memory_is_full: Cell::new(false),
            instrumented: instruments(validation.as_ref()),
            validation,
            device,
            queue: Queue::new(queue),
            adapter,
            instance,
        };
        let allocator = memory::Allocator::new(&memory::AllocatorCreateDesc {
            instance: gpu.instance.raw.clone(),
            device: gpu.device.clone(),
            physical_device: gpu.adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: false,
            allocation_sizes: AllocationSizes::new(MEMORY_BLOCK, MEMORY_BLOCK),
        });
        gpu.allocator.replace(Some(allocator.map_err(|error| Error::NoDevice(error.to_string()))?));
        gpu.name(gpu.device.handle(), "inkhull");
        gpu.name(gpu.queue.raw, "queue");
        Ok(Rc::new(gpu))
    }

    /// Which device this is.
    pub fn info(&self) -> &DeviceInfo {
        &self.adapter.info
    }

    /// Whether the validation layer is on.
    pub fn validates(&self) -> bool {
        self.validation.is_some()
    }

    /// The bytes of memory taken from the driver.
    pub fn reserved_bytes(&self) -> u64 {
        self.allocator.borrow().as_ref().map_or(0, memory::Allocator::capacity)
    }

    /// Lets `count` more allocations succeed and fails the next, to test how programs take it.
    #[doc(hidden)]
    pub fn fail_allocation_after(&self, count: u32) {
        self.allocations_until_failure.set(Some(count));
    }

    /// Makes allocations go as if the device's own memory were full, to test that the host's takes them.
    #[doc(hidden)]
    pub fn fill_own_memory(&self) {
        self.own_memory_is_full.set(true);
    }

    pub(crate) fn limits(&self) -> &vk::PhysicalDeviceLimits {
        &self.adapter.limits
    }

    pub(crate) fn injects(&self, fault: Fault) -> bool {
        self.validation.as_ref().is_some_and(|validation| validation.fault == Some(fault))
    }

    /// Tells the layer's log which pass is being recorded, which older layers do not say.
    pub(super) fn note_pass(&self, pass: Option<&str>) {
        self.validation.iter().for_each(|validation| validation.log.set_pass(pass));
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<memory::Allocation> {
        let countdown = self.allocations_until_failure.get();
        self.allocations_until_failure.set(countdown.and_then(|count| count.checked_sub(1)));
        let allocation_scheme = memory::AllocationScheme::GpuAllocatorManaged;
        let desc = memory::AllocationCreateDesc { name, requirements, location, linear, allocation_scheme };
        // The allocator never leaves a heap that is full. Slower memory is better than no picture.
        let memory_type_bits = requirements.memory_type_bits & self.adapter.host_memory_types;
        let on_host = memory::AllocationCreateDesc {
            requirements: vk::MemoryRequirements { memory_type_bits, ..requirements },
            location: if location == MemoryLocation::GpuOnly { MemoryLocation::Unknown } else { location },
            ..desc
        };
        let mut tries = [desc, on_host].into_iter().skip(self.own_memory_is_full.get().into());
        let mut allocator = self.allocator.borrow_mut();
        let allocator = allocator.as_mut().filter(|_| countdown != Some(0));
        let allocation = allocator.and_then(|allocator| tries.find_map(|desc| allocator.allocate(&desc).ok()));
        allocation.ok_or_else(|| Error::OutOfMemory { name: name.into(), mib: requirements.size.div_ceil(1 << 20) })
    }

    pub(super) fn free(&self, allocation: memory::Allocation) {
        if let Some(allocator) = self.allocator.borrow_mut().as_mut() {
            allocator.free(allocation).expect("each allocation is freed once, by the device that made it");
        }
    }

    /// Names an object for the validation layer and for debuggers.
    pub(super) fn name(&self, handle: impl vk::Handle, name: &str) {
        if let Some(debug) = &self.debug {
            let name = c_text(name);
            let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the handle is this device's. An object that could not be named works as well.
            _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
    }
}

fn instruments(validation: Option<&Validation>) -> bool {
    validation.iter().flat_map(|validation| &validation.checks).any(|check| matches!(check, Check::Gpu | Check::Printf))
}

/// Names can come from users' files, and so can hold a NUL.
pub(super) fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', " ")).unwrap_or_default()
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object holds a share of the `Gpu`, so all are in the deletion queue by now. A lost
        // device fails the wait, and counts as idle.
        unsafe {
            _ = self.device.queue_wait_idle(self.queue.raw);
            self.deletions.collect(self, u64::MAX);
            self.allocator.take();
            self.queue.destroy_fences(&self.device);
            if !self.instance.is_borrowed {
                self.device.destroy_device(None);
            }
        }
    }
}
