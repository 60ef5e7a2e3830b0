//! Working inside another Vulkan renderer, the host: on its device, in its command buffers and into its images.

use super::{Error, Features, Gpu, Image, ImageDesc, Result, adapter::Adapter, instance::Instance};
use ash::vk;
use std::rc::Rc;

/// One of a host's queues.
#[derive(Clone, Copy, Debug, Default)]
pub struct HostQueue {
    /// The physical device of the queue's device.
    pub physical_device: vk::PhysicalDevice,
    /// The index of its family, which must do both graphics and compute.
    pub family: u32,
    /// The queue.
    pub queue: vk::Queue,
}

impl Gpu {
    /// Works on a device of the caller's, which was made with at least the features that are `enabled`. See
    /// [`Features::wanted`]. inkhull takes memory from the device, and submits uploads and fences to the queue.
    ///
    /// # Safety
    /// - `device` is one of `instance`, which `entry` made for Vulkan 1.3 or later, and `queue` is one of `device`.
    /// - `device` was made from `queue.physical_device`, with every feature in `enabled`, and `queue.family` is the
    ///   family that the queue was taken from. Vulkan has no way to ask, so none of this is checked.
    /// - The entry, the instance and the device outlive this `Gpu`, and so all renderers that are made with it.
    /// - No other thread uses the queue during a call to this `Gpu` or one of its renderers, or while they are dropped.
    pub unsafe fn borrow(
        entry: &ash::Entry,
        instance: &ash::Instance,
        device: &ash::Device,
        queue: HostQueue,
        enabled: &Features,
    ) -> Result<Rc<Self>> {
        let mut adapter = Adapter::describe(instance, 0, queue.physical_device).if_able()?;
        enabled.restrict(&mut adapter)?;
        // SAFETY: as the caller promises.
        let families = unsafe { instance.get_physical_device_queue_family_properties(queue.physical_device) };
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.get(queue.family as usize).filter(|family| family.queue_flags.contains(both));
        let family = family.ok_or_else(|| Error::NoDevice("the queue does not do both graphics and compute".into()))?;
        (adapter.queue_family, adapter.timestamp_bits) = (queue.family, family.timestamp_valid_bits);
        adapter.info.timestamps = adapter.timestamp_bits > 0;
        Self::around(Rc::new(Instance::borrowed(entry, instance)), adapter, (device.clone(), queue.queue), None)
    }
}

/// A host's command buffer and images, for one call of [`Renderer::record`](crate::Renderer::record).
#[derive(Debug)]
pub struct HostTarget {
    pub(super) commands: vk::CommandBuffer,
    color: (vk::Image, vk::Format),
    depth: (vk::Image, vk::Format),
    pub(crate) size: [u32; 2],
    pub(crate) is_linear: bool,
}

impl HostTarget {
    /// Each image comes with its format. Colour in an sRGB or a float format is taken to be linear light, and any
    /// other to be sRGB-encoded.
    ///
    /// # Safety
    /// - All three are of the device that the renderer has borrowed, and the images live until `commands` has run.
    /// - `commands` is a primary command buffer that is recording, outside any render pass and query. The caller
    ///   submits it once, to the borrowed queue, before it next calls or drops the `Gpu` or any of its renderers.
    ///   If `record` fails, the caller resets it and does not submit it.
    /// - Both images are 2D, of this `size`, with one sample. Their first level and layer are drawn to.
    /// - `color` has the usage `COLOR_ATTACHMENT`, can be blended to, and is in `COLOR_ATTACHMENT_OPTIMAL`.
    /// - `depth` has the usages `DEPTH_STENCIL_ATTACHMENT` and `SAMPLED`, and is in `DEPTH_STENCIL_ATTACHMENT_OPTIMAL`.
    pub unsafe fn new(
        commands: vk::CommandBuffer,
        color: (vk::Image, vk::Format),
        depth: (vk::Image, vk::Format),
        size: [u32; 2],
    ) -> Self {
        use vk::Format as F;
        let srgb = [F::R8G8B8A8_SRGB, F::B8G8R8A8_SRGB, F::A8B8G8R8_SRGB_PACK32];
        let floats = [F::R16G16B16A16_SFLOAT, F::R32G32B32A32_SFLOAT, F::B10G11R11_UFLOAT_PACK32];
        Self { commands, color, depth, size, is_linear: srgb.contains(&color.1) || floats.contains(&color.1) }
    }

    /// Says whether shaders write linear light to its colour image, where the format would suggest otherwise.
    #[must_use]
    pub fn linear(self, is_linear: bool) -> Self {
        Self { is_linear, ..self }
    }

    /// Its colour and its depth.
    pub(crate) fn images(&self, gpu: &Rc<Gpu>) -> Result<[Image; 2]> {
        let desc = |format| ImageDesc::new(self.size, format, vk::ImageUsageFlags::empty());
        if desc(self.color.1).is_depth() || !desc(self.depth.1).is_depth() {
            return Err(Error::Limit(format!(
                "{:?} and {:?} are not a colour and a depth format",
                self.color.1, self.depth.1
            )));
        }
        let image = |name, (image, format)| -> Result<Image> {
            let mut image = Image::borrowed(gpu, name, image, desc(format))?;
            // Its view lasts one frame.
            image.view.is_replayable = false;
            Ok(image)
        };
        Ok([image("the host's colour", self.color)?, image("the host's depth", self.depth)?])
    }
}
