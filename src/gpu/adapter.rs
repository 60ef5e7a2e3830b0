//! The machine's physical devices: what each can do, and which to use.

use super::{Error, Result, instance::Instance};
use ash::vk;
use std::ffi::CStr;

/// A Vulkan device as users know it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// Its number, for [`Options::device`](super::Options::device).
    pub index: usize,
    /// Its name.
    pub name: String,
    /// `discrete`, `integrated`, `virtual`, `software` or `other`.
    pub kind: &'static str,
    /// Its driver's name and version.
    pub driver: String,
    /// The Vulkan version that it offers.
    pub vulkan: String,
    /// The size of its own memory or, for an integrated GPU, of the host's memory that it may use, if that is more.
    pub memory_mib: u64,
    /// How many threads run in step.
    pub subgroup_size: u32,
    /// What it lacks to run inkhull at all.
    pub lacks: Vec<&'static str>,
    /// What it lacks for the `culled` pipeline.
    pub lacks_for_culling: Vec<&'static str>,
    /// Whether it can time passes.
    pub timestamps: bool,
}

impl DeviceInfo {
    /// Whether it draws on the CPU.
    pub fn is_software(&self) -> bool {
        self.kind == "software"
    }
}

/// Lists the machine's Vulkan devices.
pub fn devices() -> Result<Vec<DeviceInfo>> {
    Ok(Adapter::all(&Instance::new(None, &[])?)?.into_iter().map(|adapter| adapter.info).collect())
}

/// Kinds of device, best first.
const KINDS: [(vk::PhysicalDeviceType, &str); 4] = [
    (vk::PhysicalDeviceType::DISCRETE_GPU, "discrete"),
    (vk::PhysicalDeviceType::INTEGRATED_GPU, "integrated"),
    (vk::PhysicalDeviceType::VIRTUAL_GPU, "virtual"),
    (vk::PhysicalDeviceType::CPU, "software"),
];

/// The renderer binds this many storage buffers at once. Vulkan promises only four.
const STORAGE_BUFFERS: u32 = 16;
const SUBGROUP_OPERATIONS: vk::SubgroupFeatureFlags = vk::SubgroupFeatureFlags::from_raw(
    vk::SubgroupFeatureFlags::ARITHMETIC.as_raw() | vk::SubgroupFeatureFlags::BALLOT.as_raw(),
);

pub(super) struct Adapter {
    pub raw: vk::PhysicalDevice,
    pub info: DeviceInfo,
    pub limits: vk::PhysicalDeviceLimits,
    pub features: vk::PhysicalDeviceFeatures,
    /// A bit for each type of memory that is not the device's own.
    pub host_memory_types: u32,
    pub queue_family: u32,
    pub timestamp_bits: u32,
    rank: usize,
}

impl Adapter {
    pub fn all(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: the instance is alive.
        let found = unsafe { instance.raw.enumerate_physical_devices() };
        let found = found.map_err(|result| Error::NoDriver(format!("{result:?}")))?;
        if found.is_empty() {
            return Err(Error::NoDriver("no device is listed".into()));
        }
        Ok(found.into_iter().enumerate().map(|(index, raw)| Self::describe(&instance.raw, index, raw)).collect())
    }

    /// The best of the able devices whose index is `wanted` or whose name holds it.
    pub fn choose(mut adapters: Vec<Self>, wanted: Option<&str>) -> Result<Self> {
        if let Some(wanted) = wanted {
            let index = wanted.parse().ok().filter(|&index| index < adapters.len());
            let named = |info: &DeviceInfo| info.name.to_lowercase().contains(&wanted.to_lowercase());
            // A single digit is always an index, though most names hold digits.
            let by_name = index.is_none() && wanted.parse::<u8>().map_or(true, |number| number > 9);
            adapters.retain(|adapter| Some(adapter.info.index) == index || by_name && named(&adapter.info));
        }
        let best = adapters.into_iter().min_by_key(|adapter| (adapter.info.lacks.len(), adapter.rank));
        best.ok_or_else(|| Error::NoDevice(format!("no device matches {:?}", wanted.unwrap_or(""))))?.if_able()
    }

    pub fn if_able(self) -> Result<Self> {
        if self.info.lacks.is_empty() {
            Ok(self)
        } else {
            Err(Error::NoDevice(format!("{} lacks {}", self.info.name, self.info.lacks.join(" and "))))
        }
    }

    /// What a driver that is not fully conformant, such as MoltenVK, has of the parts that it may lack.
    pub fn portability(
        &self,
        instance: &ash::Instance,
    ) -> Option<vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>> {
        let mut features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR::default();
        // SAFETY: the device is this instance's, and gets the struct only if it has the extension.
        unsafe {
            let offered = instance.enumerate_device_extension_properties(self.raw).ok()?;
            offered.iter().find(|offer| offer.extension_name_as_c_str() == Ok(ash::khr::portability_subset::NAME))?;
            instance.get_physical_device_features2(
                self.raw,
                &mut vk::PhysicalDeviceFeatures2::default().push_next(&mut features),
            );
        }
        Some(features)
    }

    pub fn describe(instance: &ash::Instance, index: usize, raw: vk::PhysicalDevice) -> Self {
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut vulkan12 = vk::PhysicalDeviceVulkan12Features::default();
        // SAFETY: `raw` came from this instance, and the chained structs go only to devices that know them.
        let (properties, features, memory, families) = unsafe {
            let properties = instance.get_physical_device_properties(raw);
            if properties.api_version >= vk::API_VERSION_1_2 {
                let mut chain =
                    vk::PhysicalDeviceProperties2::default().push_next(&mut driver).push_next(&mut subgroups);
                instance.get_physical_device_properties2(raw, &mut chain);
                let mut chain = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan12);
                instance.get_physical_device_features2(raw, &mut chain);
            }
            (
                properties,
                instance.get_physical_device_features(raw),
                instance.get_physical_device_memory_properties(raw),
                instance.get_physical_device_queue_family_properties(raw),
            )
        };
        let (limits, version) = (properties.limits, properties.api_version);
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|family| family.queue_flags.contains(both));
        let timestamp_bits = queue_family.map_or(0, |family| families[family].timestamp_valid_bits);
        let rank = KINDS.iter().position(|(kind, _)| *kind == properties.device_type);
        // An APU may call as little as 256 MiB its own, and is as fast in the rest.
        let is_integrated = properties.device_type == vk::PhysicalDeviceType::INTEGRATED_GPU;
        let is_own = |heap: &vk::MemoryHeap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL);
        let heaps = memory.memory_heaps_as_slice();
        let types = memory.memory_types_as_slice().iter().zip(0..);
        let of_host = types.filter(|(kind, _)| !is_own(&heaps[kind.heap_index as usize]));
        let host_memory_types = of_host.map(|(_, index)| 1_u32 << index).sum();
        let usable = heaps.iter().filter(|heap| is_integrated || is_own(heap));
        let text =
            |text: std::result::Result<&CStr, _>| text.map(CStr::to_string_lossy).unwrap_or_default().into_owned();
        let missing = |needs: &[(bool, &'static str)]| needs.iter().filter(|need| !need.0).map(|need| need.1).collect();
        let info = DeviceInfo {
            index,
            name: text(properties.device_name_as_c_str()),
            kind: rank.map_or("other", |rank| KINDS[rank].1),
            driver: format!("{} {}", text(driver.driver_name_as_c_str()), text(driver.driver_info_as_c_str())),
            vulkan: [vk::api_version_major, vk::api_version_minor, vk::api_version_patch]
                .map(|part| part(version).to_string())
                .join("."),
            memory_mib: usable.map(|heap| heap.size >> 20).max().unwrap_or(0),
            subgroup_size: subgroups.subgroup_size,
            lacks: missing(&[
                (version >= vk::API_VERSION_1_3, "Vulkan 1.3"),
                (queue_family.is_some(), "a queue for both graphics and compute"),
                (limits.max_per_stage_descriptor_storage_buffers >= STORAGE_BUFFERS, "16 storage buffers a stage"),
                (features.fragment_stores_and_atomics != 0, "atomics in fragment shaders"),
                (features.shader_storage_image_write_without_format != 0, "writing storage images without a format"),
            ]),
            lacks_for_culling: missing(&[
                (features.shader_int64 & vulkan12.shader_buffer_int64_atomics != 0, "64-bit atomics"),
                (subgroups.supported_operations.contains(SUBGROUP_OPERATIONS), "subgroup sums and ballots"),
                (limits.max_per_stage_descriptor_storage_buffers >= 24, "24 storage buffers a stage"),
            ]),
            timestamps: timestamp_bits > 0,
        };
        let (queue_family, rank) = (queue_family.unwrap_or(0) as u32, rank.unwrap_or(KINDS.len()));
        Self { raw, info, limits, features, host_memory_types, queue_family, timestamp_bits, rank }
    }
}
