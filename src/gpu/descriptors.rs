//! How shaders find their buffers and textures.
//!
//! Everything is bound through descriptors, never by device address, because the synchronization
//! checks can follow only descriptors.

use super::{Buffer, Gpu, Image, Recording, Result, Sampler, Use, owned::Owned};
use ash::vk::{self, DescriptorType};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The most push constant bytes that every device has.
const PUSH_BYTES: usize = 128;
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

/// What one binding points at. It is good for the recording that it was made in: nothing that is dropped
/// during a recording is destroyed before the GPU has run it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Binding {
    Buffer(vk::Buffer, u64),
    Image(vk::ImageView, vk::Sampler, vk::ImageLayout),
}

impl Buffer {
    pub fn binding(&self) -> Binding {
        Binding::Buffer(self.raw.handle, self.size)
    }

    /// For shaders that go by its length: just `count` of `T`, or one.
    pub fn first<T>(&self, count: u64) -> Binding {
        Binding::Buffer(self.raw.handle, size_of::<T>() as u64 * count.max(1))
    }
}

impl Image {
    /// For shaders that read it through `sampler`.
    pub fn sampled(&self, sampler: &Sampler) -> Binding {
        Binding::Image(self.view.handle, sampler.0.handle, Use::SAMPLED.layout)
    }

    /// For compute shaders that write it.
    pub fn stored(&self) -> Binding {
        Binding::Image(self.view.handle, vk::Sampler::null(), Use::COMPUTE.layout)
    }
}

/// The one descriptor set of a pipeline, and its push constants.
pub(crate) struct Layout {
    pub(super) raw: Owned<vk::PipelineLayout>,
    set: Owned<vk::DescriptorSetLayout>,
    /// Each binding's number and type.
    slots: Vec<(u32, DescriptorType)>,
}

impl Layout {
    pub fn new(gpu: &Rc<Gpu>, name: &str, slots: Vec<(u32, DescriptorType)>) -> Result<Self> {
        let binding = |&(number, kind)| {
            vk::DescriptorSetLayoutBinding::default()
                .binding(number)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(STAGES)
        };
        let bindings: Vec<_> = slots.iter().map(binding).collect();
        let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        // SAFETY: takes no handles.
        let created = unsafe { gpu.device.create_descriptor_set_layout(&info, None) };
        let set = Owned::new(gpu, name, created, ash::Device::destroy_descriptor_set_layout)?;
        let (sets, push) =
            ([set.handle], [vk::PushConstantRange::default().stage_flags(STAGES).size(PUSH_BYTES as u32)]);
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&sets).push_constant_ranges(&push);
        // SAFETY: the set layout is alive.
        let created = unsafe { gpu.device.create_pipeline_layout(&info, None) };
        Ok(Self { raw: Owned::new(gpu, name, created, ash::Device::destroy_pipeline_layout)?, set, slots })
    }
}

const SETS_PER_POOL: usize = 64;
/// The most of each type in one set.
const MOST_BINDINGS: [(DescriptorType, u32); 4] = [
    (DescriptorType::UNIFORM_BUFFER, 4),
    (DescriptorType::STORAGE_BUFFER, 32),
    (DescriptorType::COMBINED_IMAGE_SAMPLER, 16),
    (DescriptorType::STORAGE_IMAGE, 4),
];

/// The descriptor sets of one recording.
#[derive(Default)]
pub(super) struct Sets {
    pools: Vec<Owned<vk::DescriptorPool>>,
    /// Most are bound many times in a frame.
    made: FxHashMap<(vk::DescriptorSetLayout, Vec<Binding>), vk::DescriptorSet>,
}

impl Sets {
    pub fn reset(&mut self) -> Result<()> {
        self.made.clear();
        for pool in &self.pools {
            // SAFETY: the caller has waited for the commands that used these sets.
            unsafe { pool.gpu.device.reset_descriptor_pool(pool.handle, vk::DescriptorPoolResetFlags::empty()) }?;
        }
        Ok(())
    }

    fn get(&mut self, gpu: &Rc<Gpu>, layout: &Layout, bindings: &[Binding]) -> Result<vk::DescriptorSet> {
        let key = (layout.set.handle, bindings.to_vec());
        if let Some(&set) = self.made.get(&key) {
            return Ok(set);
        }
        let set = self.allocate(gpu, layout.set.handle)?;
        let info = |binding: &Binding| match *binding {
            Binding::Buffer(buffer, range) => (Some(vk::DescriptorBufferInfo { buffer, offset: 0, range }), None),
            Binding::Image(image_view, sampler, image_layout) => {
                (None, Some(vk::DescriptorImageInfo { sampler, image_view, image_layout }))
            }
        };
        let infos: Vec<_> = bindings.iter().map(info).collect();
        let writes: Vec<_> = (layout.slots.iter().zip(&infos))
            .map(|(&(number, kind), (buffer, image))| {
                let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number).descriptor_type(kind);
                if buffer.is_some() { write.buffer_info(buffer.as_slice()) } else { write.image_info(image.as_slice()) }
            })
            .collect();
        // SAFETY: the set is new, and the resources outlive the submission.
        unsafe { gpu.device.update_descriptor_sets(&writes, &[]) };
        self.made.insert(key, set);
        Ok(set)
    }

    fn allocate(&mut self, gpu: &Rc<Gpu>, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let pool = self.made.len() / SETS_PER_POOL;
        if pool == self.pools.len() {
            let sizes = MOST_BINDINGS
                .map(|(ty, most)| vk::DescriptorPoolSize { ty, descriptor_count: SETS_PER_POOL as u32 * most });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL as u32).pool_sizes(&sizes);
            // SAFETY: takes no handles.
            let created = unsafe { gpu.device.create_descriptor_pool(&info, None) };
            self.pools.push(Owned::new(gpu, "frame descriptors", created, ash::Device::destroy_descriptor_pool)?);
        }
        let layouts = [layout];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool].handle).set_layouts(&layouts);
        // SAFETY: the pool and the layout are alive.
        Ok(unsafe { gpu.device.allocate_descriptor_sets(&info) }?[0])
    }
}

impl Recording<'_> {
    /// `bindings` are in the order of the layout's slots.
    pub(super) fn bind_set(
        &mut self,
        point: vk::PipelineBindPoint,
        layout: &Layout,
        bindings: &[Binding],
    ) -> Result<()> {
        let set = self.commands.sets.get(&self.gpu, layout, bindings)?;
        if self.bound.set.replace(set) != Some(set) {
            // SAFETY: the set lives until these commands begin again.
            unsafe { self.gpu.device.cmd_bind_descriptor_sets(self.raw, point, layout.raw.handle, 0, &[set], &[]) };
        }
        Ok(())
    }

    pub(super) fn push(&mut self, layout: &Layout, constants: &[u8]) {
        // The whole range is set, as the layer's best practices ask.
        let mut bytes = [0; PUSH_BYTES];
        bytes[..constants.len()].copy_from_slice(constants);
        // SAFETY: every layout has this range.
        unsafe { self.gpu.device.cmd_push_constants(self.raw, layout.raw.handle, STAGES, 0, &bytes) };
    }
}
