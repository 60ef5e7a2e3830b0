//! How shaders find their buffers and textures.
//!
//! Everything is bound through descriptors, never by device address, because the synchronization
//! checks can follow only descriptors.

use super::{Buffer, Commands, Gpu, Image, Result, Sampler, Use, owned::Owned};
use ash::vk::{self, DescriptorType};
use bytemuck::Pod;
use std::rc::Rc;

/// The most push constant bytes that every device has.
const PUSH_BYTES: u32 = 128;
const STAGES: vk::ShaderStageFlags = vk::ShaderStageFlags::ALL;

/// What one binding of a set points at.
#[derive(Clone, Copy)]
pub(crate) enum Binding<'a> {
    Storage(&'a Buffer),
    /// A buffer, an offset and a size.
    Uniform(&'a Buffer, u64, u64),
    Texture(&'a Image, &'a Sampler),
    StorageImage(&'a Image),
}

enum Info {
    Buffer(DescriptorType, [vk::DescriptorBufferInfo; 1]),
    Image(DescriptorType, [vk::DescriptorImageInfo; 1]),
}

impl Binding<'_> {
    fn info(&self) -> Info {
        let range =
            |buffer: &Buffer, offset, range| [vk::DescriptorBufferInfo { buffer: buffer.raw.handle, offset, range }];
        let view = |image: &Image, sampler, usage: Use| {
            [vk::DescriptorImageInfo { sampler, image_view: image.view.handle, image_layout: usage.layout }]
        };
        match *self {
            Self::Uniform(buffer, offset, size) => Info::Buffer(KINDS[0], range(buffer, offset, size)),
            Self::Storage(buffer) => Info::Buffer(KINDS[1], range(buffer, 0, buffer.size)),
            Self::Texture(image, sampler) => Info::Image(KINDS[2], view(image, sampler.0.handle, Use::SAMPLED)),
            Self::StorageImage(image) => Info::Image(KINDS[3], view(image, vk::Sampler::null(), Use::COMPUTE)),
        }
    }
}

/// The descriptor sets and push constants that some pipelines share.
pub(crate) struct Layout {
    pub(super) raw: Owned<vk::PipelineLayout>,
    sets: Vec<Owned<vk::DescriptorSetLayout>>,
    name: &'static str,
}

impl Layout {
    /// Each set has its uniform buffers first, then its storage buffers, its textures and its storage
    /// images; `sets` says how many of each.
    pub fn new(gpu: &Rc<Gpu>, name: &'static str, sets: &[[usize; 4]]) -> Result<Self> {
        let set_layout = |counts: &[usize; 4]| {
            let kinds = KINDS.into_iter().zip(counts).flat_map(|(kind, &count)| std::iter::repeat_n(kind, count));
            let binding = |(kind, number)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(kind)
                    .descriptor_count(1)
                    .stage_flags(STAGES)
            };
            let bindings: Vec<_> = kinds.zip(0..).map(binding).collect();
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            // SAFETY: takes no handles.
            let created = unsafe { gpu.device.create_descriptor_set_layout(&info, None) };
            Owned::new(gpu, name, created, ash::Device::destroy_descriptor_set_layout)
        };
        let sets: Vec<_> = sets.iter().map(set_layout).collect::<Result<_>>()?;
        let handles: Vec<_> = sets.iter().map(|set| set.handle).collect();
        let push = [vk::PushConstantRange::default().stage_flags(STAGES).size(PUSH_BYTES)];
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&handles).push_constant_ranges(&push);
        // SAFETY: the set layouts are alive.
        let created = unsafe { gpu.device.create_pipeline_layout(&info, None) };
        Ok(Self { raw: Owned::new(gpu, name, created, ash::Device::destroy_pipeline_layout)?, sets, name })
    }
}

const KINDS: [DescriptorType; 4] = [
    DescriptorType::UNIFORM_BUFFER,
    DescriptorType::STORAGE_BUFFER,
    DescriptorType::COMBINED_IMAGE_SAMPLER,
    DescriptorType::STORAGE_IMAGE,
];
const SETS_PER_POOL: u32 = 64;
const MAX_BINDINGS_OF_A_KIND: u32 = 16;

/// A descriptor set, valid until its [`Commands`] begin again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Set {
    raw: vk::DescriptorSet,
    index: u32,
}

/// The pools that one frame's sets come from.
#[derive(Default)]
pub(super) struct Pools {
    pools: Vec<Owned<vk::DescriptorPool>>,
    sets_used: u32,
}

impl Pools {
    pub fn reset(&mut self) -> Result<()> {
        self.sets_used = 0;
        for pool in &self.pools {
            // SAFETY: the caller has waited for the commands that used these sets.
            unsafe { pool.gpu.device.reset_descriptor_pool(pool.handle, vk::DescriptorPoolResetFlags::empty()) }?;
        }
        Ok(())
    }

    fn allocate(&mut self, gpu: &Rc<Gpu>, layout: vk::DescriptorSetLayout) -> Result<vk::DescriptorSet> {
        let pool = (self.sets_used / SETS_PER_POOL) as usize;
        if pool == self.pools.len() {
            let sizes =
                KINDS.map(|ty| vk::DescriptorPoolSize { ty, descriptor_count: SETS_PER_POOL * MAX_BINDINGS_OF_A_KIND });
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(SETS_PER_POOL).pool_sizes(&sizes);
            // SAFETY: takes no handles.
            let created = unsafe { gpu.device.create_descriptor_pool(&info, None) };
            self.pools.push(Owned::new(gpu, "frame descriptors", created, ash::Device::destroy_descriptor_pool)?);
        }
        self.sets_used += 1;
        let layouts = [layout];
        let info =
            vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.pools[pool].handle).set_layouts(&layouts);
        // SAFETY: the pool and the layout are alive.
        Ok(unsafe { gpu.device.allocate_descriptor_sets(&info) }?[0])
    }
}

impl Commands {
    /// Makes set `index` of `layout` from its bindings, in order.
    pub fn set(&mut self, layout: &Layout, index: u32, bindings: &[Binding]) -> Result<Set> {
        let raw = self.descriptors.allocate(&self.gpu, layout.sets[index as usize].handle)?;
        self.gpu.name(raw, layout.name);
        let infos: Vec<Info> = bindings.iter().map(Binding::info).collect();
        let writes: Vec<_> = (infos.iter().zip(0..))
            .map(|(info, number)| {
                let write = vk::WriteDescriptorSet::default().dst_set(raw).dst_binding(number);
                match info {
                    Info::Buffer(kind, buffer) => write.descriptor_type(*kind).buffer_info(buffer),
                    Info::Image(kind, image) => write.descriptor_type(*kind).image_info(image),
                }
            })
            .collect();
        // SAFETY: the set is new, and the resources outlive the submission.
        unsafe { self.gpu.device.update_descriptor_sets(&writes, &[]) };
        Ok(Set { raw, index })
    }

    pub(super) fn bind_set_at(&mut self, point: vk::PipelineBindPoint, layout: &Layout, set: Set) {
        if self.bound.sets[set.index as usize].replace((point, set)) == Some((point, set)) {
            return;
        }
        // Set 0 may be another layout's, which unbinds those after it.
        self.bound.sets[set.index as usize + 1..].fill(None);
        // SAFETY: the command buffer is recording, and the set came from it.
        unsafe {
            self.gpu.device.cmd_bind_descriptor_sets(self.raw, point, layout.raw.handle, set.index, &[set.raw], &[])
        };
    }

    pub fn push<T: Pod>(&mut self, layout: &Layout, constants: &T) {
        // The whole range is set, as the layer's best practices ask.
        let mut bytes = [0; PUSH_BYTES as usize];
        bytes[..size_of::<T>()].copy_from_slice(bytemuck::bytes_of(constants));
        // SAFETY: the command buffer is recording, and every layout has this range.
        unsafe { self.gpu.device.cmd_push_constants(self.raw, layout.raw.handle, STAGES, 0, &bytes) };
    }
}
