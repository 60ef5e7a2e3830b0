//! The Vulkan instance, with the validation layer if it is wanted.

use super::{Check, Error, Log, Result, Validation};
use ash::{ext, vk};
use std::{
    ffi::{CStr, c_char},
    path::PathBuf,
};

const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(super) struct Instance {
    pub entry: ash::Entry,
    pub raw: ash::Instance,
    /// Whether objects can be named and passes labelled.
    pub debug_utils: bool,
    /// Whether it and its device are a host's.
    pub is_borrowed: bool,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
    /// Boxed, because the messenger holds its address.
    _log: Box<Log>,
}

impl Instance {
    /// `extensions` are those that a window needs.
    pub fn new(validation: Option<&Validation>, extensions: &[*const c_char]) -> Result<Self> {
        let entry = loader().map_err(|error| Error::NoDriver(error.to_string()))?;
        let offers = |layer: Option<&CStr>, wanted: &CStr| {
            // SAFETY: takes no handles.
            let offered = unsafe { entry.enumerate_instance_extension_properties(layer) };
            offered.unwrap_or_default().iter().any(|offer| offer.extension_name_as_c_str() == Ok(wanted))
        };
        let mut extensions = extensions.to_vec();
        let debug_utils = validation.is_some() || offers(None, ext::debug_utils::NAME);
        extensions.extend(debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));
        let mut flags = vk::InstanceCreateFlags::empty();
        if cfg!(target_vendor = "apple") {
            // The loader hides MoltenVK from programs that do not ask for it.
            extensions.push(ash::khr::portability_enumeration::NAME.as_ptr());
            flags = vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default().application_name(c"inkhull").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().flags(flags).application_info(&application);
        let log = Box::new(validation.map(|validation| validation.log.clone()).unwrap_or_default());
        let checks = validation.map_or(&[][..], |validation| &validation.checks);
        let (enabled, disabled) = layer_features(checks);
        let mut features = vk::ValidationFeaturesEXT::default()
            .enabled_validation_features(&enabled)
            .disabled_validation_features(&disabled);
        let (on, off) = (vk::TRUE.to_ne_bytes(), vk::FALSE.to_ne_bytes());
        let switch = |(name, value)| {
            let setting =
                vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name).ty(vk::LayerSettingTypeEXT::BOOL32);
            vk::LayerSettingEXT { value_count: 1, ..setting.values(value) }
        };
        // Without the first, newer layers ignore what shaders read and write, and so miss the skinning
        // barrier. Without the second they stop after ten of a kind; the log does its own grouping.
        let settings = [(c"syncval_shader_accesses_heuristic", &on[..]), (c"enable_message_limit", &off)].map(switch);
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let mut teardown_messenger = log.messenger(checks);
        let layers = [LAYER.as_ptr()];
        if let Some(validation) = validation {
            // SAFETY: takes no handles.
            let installed = unsafe { entry.enumerate_instance_layer_properties() }?;
            let layer = installed.iter().find(|layer| layer.layer_name_as_c_str() == Ok(LAYER));
            validation.check(layer.ok_or(Error::NoValidationLayer)?.spec_version)?;
            info = info.enabled_layer_names(&layers).push_next(&mut features).push_next(&mut teardown_messenger);
            // The extension goes unnamed, because older loaders refuse it.
            if offers(Some(LAYER), ext::layer_settings::NAME) {
                info = info.push_next(&mut settings);
            }
        }

        // SAFETY: all that `info` points to lives until the call returns, and `log` as long as the instance.
        let raw = unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) };
        let raw = raw.map_err(|result| match result {
            vk::Result::ERROR_LAYER_NOT_PRESENT => Error::NoValidationLayer,
            other => Error::NoDriver(format!("{other:?}")),
        })?;
        let messenger_info = log.messenger(checks);
        let mut instance = Self { entry, raw, debug_utils, is_borrowed: false, messenger: None, _log: log };
        if validation.is_some() {
            // SAFETY: the extension is on, and `drop` destroys the messenger before the log.
            instance.messenger = Some(unsafe { instance.debug().create_debug_utils_messenger(&messenger_info, None) }?);
        }
        Ok(instance)
    }

    pub fn borrowed(entry: &ash::Entry, raw: &ash::Instance) -> Self {
        let (entry, raw) = (entry.clone(), raw.clone());
        Self { entry, raw, debug_utils: false, is_borrowed: true, messenger: None, _log: Box::default() }
    }

    fn debug(&self) -> ext::debug_utils::Instance {
        ext::debug_utils::Instance::new(&self.entry, &self.raw)
    }
}

fn loader() -> std::result::Result<ash::Entry, ash::LoadingError> {
    // macOS searches none of the folders that the SDK and Homebrew put the loader in.
    let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from).filter(|sdk| sdk.is_absolute());
    let prefixes = sdk.into_iter().chain(["/usr/local", "/opt/homebrew"].map(PathBuf::from));
    let mut files = prefixes.filter(|_| cfg!(target_os = "macos")).map(|prefix| prefix.join("lib/libvulkan.1.dylib"));
    // SAFETY: loading the system's Vulkan loader runs its initialisers, which we have to trust.
    unsafe { ash::Entry::load().or_else(|error| files.find_map(|file| ash::Entry::load_from(file).ok()).ok_or(error)) }
}

/// How to get a driver on this machine.
pub(super) fn driver_advice() -> &'static str {
    advice_for(&crate::system::names())
}

fn advice_for(system: &[String]) -> &'static str {
    let is_like = |family: &str| system.iter().any(|name| name == family);
    match system.last().map_or("", String::as_str) {
        "windows" => "Install the newest driver from the maker of your graphics card",
        "macos" => "Install the Vulkan SDK, or run `brew install molten-vk vulkan-loader`",
        _ if is_like("debian") || is_like("ubuntu") => {
            "Install your graphics card's driver or, to draw on the CPU, the packages libvulkan1 and mesa-vulkan-drivers"
        }
        _ if is_like("fedora") => {
            "Install your graphics card's driver or, to draw on the CPU, the packages vulkan-loader and mesa-vulkan-drivers"
        }
        _ if is_like("arch") => {
            "Install your graphics card's driver or, to draw on the CPU, the packages vulkan-icd-loader and vulkan-swrast"
        }
        _ => "Install the Vulkan loader, and your graphics card's driver or Mesa's",
    }
}

fn layer_features(checks: &[Check]) -> (Vec<vk::ValidationFeatureEnableEXT>, Vec<vk::ValidationFeatureDisableEXT>) {
    let enabled = checks.iter().filter_map(|check| match check {
        Check::Core => None,
        Check::Sync => Some(vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION),
        Check::Gpu => Some(vk::ValidationFeatureEnableEXT::GPU_ASSISTED),
        Check::Best => Some(vk::ValidationFeatureEnableEXT::BEST_PRACTICES),
        Check::Printf => Some(vk::ValidationFeatureEnableEXT::DEBUG_PRINTF),
    });
    let core_off = (!checks.contains(&Check::Core)).then_some(vk::ValidationFeatureDisableEXT::CORE_CHECKS);
    (enabled.collect(), core_off.into_iter().collect())
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.is_borrowed {
            return;
        }
        // SAFETY: the device and the surface, which own a share of this instance, are gone.
        unsafe {
            if let Some(messenger) = self.messenger {
                self.debug().destroy_debug_utils_messenger(messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

#[test]
fn the_advice_on_drivers_suits_the_system() {
    for (system, release, words) in [
        ("windows", "", "maker"),
        ("macos", "", "molten-vk"),
        ("linux", "ID=pop\nID_LIKE=\"ubuntu debian\"", "libvulkan1"),
        ("linux", "ID=fedora", "vulkan-loader and"),
        ("linux", "ID=steamos\nID_LIKE=arch", "vulkan-swrast"),
        ("linux", "VARIANT_ID=arch\nID=nixos", "the Vulkan loader"),
    ] {
        assert!(advice_for(&crate::system::names_in(system, release)).contains(words), "{system} {release}");
    }
}
