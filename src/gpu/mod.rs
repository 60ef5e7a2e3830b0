//! A thin layer over Vulkan 1.3, and the only home of `unsafe`. It knows nothing of characters.
//!
//! Every object is named when it is made, and destroyed once the GPU has finished with it, so callers
//! may drop anything at any time. What the commands say (barriers, bindings, ranges) is the business
//! of `render`, and the validation layer checks it in every test; so those parts stay inside the crate.
#![allow(unsafe_code, reason = "this module makes the Vulkan calls for all the others")]

mod adapter;
mod barrier;
mod buffer;
mod commands;
mod descriptors;
mod device;
mod downloads;
mod drawing;
mod features;
mod host;
mod image;
mod instance;
mod owned;
mod pipeline;
mod present_mode;
mod queries;
mod queue;
mod replay;
mod swapchain;
mod transfer;
mod validation;

pub use adapter::{DeviceInfo, devices};
pub use device::{Gpu, Options};
pub use features::Features;
pub use host::{HostQueue, HostTarget};
pub use present_mode::PresentMode;
pub use swapchain::Swapchain;
pub use validation::{Check, Fault, Log, Message, Validation};
pub(crate) use {
    barrier::Use,
    buffer::{Buffer, Memory},
    commands::{Commands, Recording},
    descriptors::{Binding, Layout},
    downloads::{Download, Downloads, Loan},
    drawing::{Attachments, DrawState},
    image::{Image, ImageDesc, Sampler},
    pipeline::{Compiling, GraphicsDesc, Pipeline, PipelineDesc},
    queries::Measurements,
    transfer::Staged,
};

use ash::vk;

/// Why the GPU could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There is no Vulkan loader, or no driver behind it.
    #[error("no Vulkan driver was found ({0}). {advice}", advice = instance::driver_advice())]
    NoDriver(String),
    /// Validation was asked for, and its layer is missing.
    #[error(
        "the validation layer is not installed. Install the package vulkan-validationlayers or the \
         Vulkan SDK"
    )]
    NoValidationLayer,
    /// The layer would not make a check that was asked for.
    #[error("{0}")]
    Unchecked(String),
    /// The fault that is to be made needs this check.
    #[doc(hidden)]
    #[error("the check that catches this fault is off")]
    Uncaught(Check),
    /// No device is both wanted and able.
    #[error("{0}")]
    NoDevice(String),
    /// Something is larger than the device allows.
    #[error("{0}")]
    Limit(String),
    /// The device has too little memory.
    #[error("the GPU has no room for {name} ({mib} MiB). Try a smaller crowd, picture or model")]
    OutOfMemory {
        /// What was being made.
        name: String,
        /// Its size.
        mib: u64,
    },
    /// The driver has given the device up.
    #[error("the GPU stopped responding and its driver reset it. Try a smaller crowd or picture")]
    DeviceLost,
    /// Any other failed call.
    #[error("Vulkan failed: {0}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for Error {
    fn from(result: vk::Result) -> Self {
        if result == vk::Result::ERROR_DEVICE_LOST { Self::DeviceLost } else { Self::Vulkan(result) }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;
