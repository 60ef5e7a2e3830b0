//! Images and samplers.

use super::{Error, Gpu, Result, owned::Owned};
use ash::vk;
use gpu_allocator::MemoryLocation;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ImageDesc {
    pub size: [u32; 2],
    pub format: vk::Format,
    pub usage: vk::ImageUsageFlags,
    pub samples: u32,
    pub mip_levels: u32,
    pub one_dimensional: bool,
}

impl ImageDesc {
    /// Of one that is uploaded, at four bytes a texel, and then sampled.
    pub fn texture(size: [u32; 2], format: vk::Format) -> Self {
        use vk::ImageUsageFlags as Usage;
        Self::new(size, format, Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST)
    }

    /// A 2D image with one sample and one level.
    pub fn new(size: [u32; 2], format: vk::Format, usage: vk::ImageUsageFlags) -> Self {
        Self { size, format, usage, samples: 1, mip_levels: 1, one_dimensional: false }
    }

    fn aspects(&self) -> vk::ImageAspectFlags {
        use vk::{Format as F, ImageAspectFlags as Aspects};
        match self.format {
            F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspects::DEPTH,
            F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => Aspects::DEPTH | Aspects::STENCIL,
            _ => Aspects::COLOR,
        }
    }

    pub(super) fn is_depth(&self) -> bool {
        self.aspects().contains(vk::ImageAspectFlags::DEPTH)
    }

    pub(super) fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default().aspect_mask(self.aspects()).level_count(self.mip_levels).layer_count(1)
    }
}

/// An image with a view of all of it.
pub(crate) struct Image {
    pub desc: ImageDesc,
    pub(super) view: Owned<vk::ImageView>,
    pub(super) handle: vk::Image,
    /// A swapchain or a host keeps its images to itself.
    _owned: Option<Owned<vk::Image>>,
}

impl Image {
    pub fn new(gpu: &Rc<Gpu>, name: &str, desc: ImageDesc) -> Result<Self> {
        let [width, height] = desc.size;
        let (kind, limit) = match desc.one_dimensional {
            true => (vk::ImageType::TYPE_1D, gpu.limits().max_image_dimension1_d),
            false => (vk::ImageType::TYPE_2D, gpu.limits().max_image_dimension2_d),
        };
        if width.max(height) > limit || width.min(height) == 0 {
            let device = &gpu.info().name;
            return Err(Error::Limit(format!("{name} is {width}x{height}, and {device} takes 1 to {limit} a side")));
        }
        let info = vk::ImageCreateInfo::default()
            .image_type(kind)
            .format(desc.format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(desc.mip_levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::from_raw(desc.samples))
            .usage(desc.usage);
        // SAFETY: the memory is allocated to this image's requirements, and lives as long as it does.
        let owned = unsafe {
            let mut owned = Owned::new(gpu, name, gpu.device.create_image(&info, None), ash::Device::destroy_image)?;
            let requirements = gpu.device.get_image_memory_requirements(owned.handle);
            let memory = owned.memory.insert(gpu.allocate(name, requirements, MemoryLocation::GpuOnly, false)?);
            gpu.device.bind_image_memory(owned.handle, memory.memory(), memory.offset())?;
            owned
        };
        let borrowed = Self::borrowed(gpu, name, owned.handle, desc)?;
        Ok(Self { _owned: Some(owned), ..borrowed })
    }

    pub(super) fn borrowed(gpu: &Rc<Gpu>, name: &str, handle: vk::Image, desc: ImageDesc) -> Result<Self> {
        let info = vk::ImageViewCreateInfo::default()
            .image(handle)
            .view_type(if desc.one_dimensional { vk::ImageViewType::TYPE_1D } else { vk::ImageViewType::TYPE_2D })
            .format(desc.format)
            .subresource_range(desc.whole().aspect_mask(desc.aspects() & !vk::ImageAspectFlags::STENCIL));
        // SAFETY: `desc` is what the image was made with.
        let view = Owned::new(
            gpu,
            name,
            unsafe { gpu.device.create_image_view(&info, None) },
            ash::Device::destroy_image_view,
        )?;
        Ok(Self { desc, view, handle, _owned: None })
    }
}

pub(crate) struct Sampler(pub(super) Owned<vk::Sampler>);

impl Sampler {
    pub fn new(gpu: &Rc<Gpu>, name: &str, info: &vk::SamplerCreateInfo) -> Result<Self> {
        // SAFETY: takes no handles.
        Owned::new(gpu, name, unsafe { gpu.device.create_sampler(info, None) }, ash::Device::destroy_sampler).map(Self)
    }

    /// One that repeats an image's edge beyond it.
    pub fn clamped(gpu: &Rc<Gpu>, filter: vk::Filter) -> Result<Self> {
        Self::new(gpu, "clamped", &Self::info(filter, [vk::SamplerAddressMode::CLAMP_TO_EDGE; 2]))
    }

    pub fn info(filter: vk::Filter, [u, v]: [vk::SamplerAddressMode; 2]) -> vk::SamplerCreateInfo<'static> {
        let info = vk::SamplerCreateInfo::default().mag_filter(filter).min_filter(filter).max_lod(vk::LOD_CLAMP_NONE);
        info.address_mode_u(u).address_mode_v(v).address_mode_w(v)
    }
}
