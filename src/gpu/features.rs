//! The device features that inkhull uses.

use super::{Error, Result, adapter::Adapter};
use ash::vk;

/// Device features, in the structs that `vkCreateDevice` takes.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Features {
    /// Those of Vulkan 1.0.
    pub core: vk::PhysicalDeviceFeatures,
    /// Those of Vulkan 1.2.
    pub vulkan12: vk::PhysicalDeviceVulkan12Features<'static>,
    /// Those of Vulkan 1.3.
    pub vulkan13: vk::PhysicalDeviceVulkan13Features<'static>,
}

impl Features {
    /// Those without which inkhull cannot draw. It needs no extension.
    pub fn required() -> Self {
        let mut required = Self::default();
        required.of_required().into_iter().for_each(|(feature, _)| *feature = vk::TRUE);
        required
    }

    /// The required ones, and those that `physical_device` has for the `culled` pipeline, wireframes and pipeline
    /// statistics. Fails if inkhull cannot run on it.
    ///
    /// # Safety
    /// `physical_device` must be one of `instance`, which was made for Vulkan 1.3 or later.
    pub unsafe fn wanted(instance: &ash::Instance, physical_device: vk::PhysicalDevice) -> Result<Self> {
        Ok(Self::of(&Adapter::describe(instance, 0, physical_device).if_able()?))
    }

    pub(super) fn of(adapter: &Adapter) -> Self {
        let (mut features, culls) = (Self::required(), adapter.info.lacks_for_culling.is_empty().into());
        (features.core.shader_int64, features.vulkan12.shader_buffer_int64_atomics) = (culls, culls);
        features.core.fill_mode_non_solid = adapter.features.fill_mode_non_solid;
        features.core.pipeline_statistics_query = adapter.features.pipeline_statistics_query;
        features
    }

    /// Leaves `adapter` with no more than these. Fails if a required one is off.
    pub(super) fn restrict(mut self, adapter: &mut Adapter) -> Result<()> {
        let off: Vec<_> =
            self.of_required().into_iter().filter(|(is_on, _)| **is_on == 0).map(|(_, name)| name).collect();
        if !off.is_empty() {
            return Err(Error::NoDevice(format!("the device was made without {}", off.join(" and "))));
        }
        if self.core.shader_int64 & self.vulkan12.shader_buffer_int64_atomics == 0 {
            adapter.info.lacks_for_culling.push("the features shaderInt64 and shaderBufferInt64Atomics");
        }
        adapter.features = self.core;
        Ok(())
    }

    fn of_required(&mut self) -> [(&mut vk::Bool32, &'static str); 5] {
        [
            (&mut self.core.fragment_stores_and_atomics, "fragmentStoresAndAtomics"),
            (&mut self.core.shader_storage_image_write_without_format, "shaderStorageImageWriteWithoutFormat"),
            (&mut self.vulkan12.host_query_reset, "hostQueryReset"),
            (&mut self.vulkan13.dynamic_rendering, "dynamicRendering"),
            (&mut self.vulkan13.synchronization2, "synchronization2"),
        ]
    }
}
