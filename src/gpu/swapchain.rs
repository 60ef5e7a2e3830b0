//! A window's surface and swapchain.

use super::{
    Error, Gpu, Image, ImageDesc, Options, PresentMode, Recording, Result, Sampler, adapter::Adapter,
    instance::Instance, owned::Owned,
};
use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use std::{any::Any, rc::Rc};

impl PresentMode {
    fn raw(self) -> vk::PresentModeKHR {
        match self {
            Self::Fifo => vk::PresentModeKHR::FIFO,
            Self::Mailbox => vk::PresentModeKHR::MAILBOX,
            Self::Immediate => vk::PresentModeKHR::IMMEDIATE,
        }
    }
}

struct Surface {
    api: khr::surface::Instance,
    raw: vk::SurfaceKHR,
    _instance: Rc<Instance>,
    _window: Box<dyn Any>,
}

impl Drop for Surface {
    fn drop(&mut self) {
        // SAFETY: its swapchain is gone, and its instance and window are not.
        unsafe { self.api.destroy_surface(self.raw, None) };
    }
}

/// The images that a window shows, for [`Renderer::present`](crate::Renderer::present).
pub struct Swapchain {
    /// The mode to use from the next frame on. One that the window lacks falls back to `Fifo`.
    pub mode: PresentMode,
    /// For stretching a picture over the window.
    pub(crate) sampler: Sampler,
    modes: Vec<PresentMode>,
    api: khr::swapchain::Device,
    raw: vk::SwapchainKHR,
    format: vk::SurfaceFormatKHR,
    /// The window's size and the mode that the swapchain was made for; `None` when it is out of date.
    made_for: Option<([u32; 2], PresentMode)>,
    /// Whether it has been made anew for being suboptimal, and no frame has been optimal since.
    stays_suboptimal: bool,
    /// Each with the semaphore that its presentation waits for.
    images: Vec<(Image, Owned<vk::Semaphore>)>,
    /// Used in turn, each with the submission that last waited for it.
    acquired: Vec<(Owned<vk::Semaphore>, u64)>,
    surface: Surface,
    gpu: Rc<Gpu>,
}

fn semaphore(gpu: &Rc<Gpu>, name: &str) -> Result<Owned<vk::Semaphore>> {
    // SAFETY: takes no handles.
    let created = unsafe { gpu.device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) };
    Owned::new(gpu, name, created, ash::Device::destroy_semaphore)
}

impl Swapchain {
    /// Opens a device that can present to `window`, which it keeps. That can be an `Arc` of winit's window, or
    /// anything else that has raw handles.
    pub fn new(options: &Options, window: impl HasDisplayHandle + HasWindowHandle + 'static) -> Result<Self> {
        let window = Box::new(window);
        let no_handle = |error| Error::NoDevice(format!("the window cannot be drawn to ({error})"));
        let display = window.display_handle().map_err(no_handle)?.as_raw();
        let handle = window.window_handle().map_err(no_handle)?.as_raw();
        let instance =
            Rc::new(Instance::new(options.validation.as_ref(), ash_window::enumerate_required_extensions(display)?)?);
        // SAFETY: `Surface` keeps the window and the instance alive.
        let raw = unsafe { ash_window::create_surface(&instance.entry, &instance.raw, display, handle, None) }?;
        let api = khr::surface::Instance::new(&instance.entry, &instance.raw);
        let surface = Surface { api, raw, _instance: instance.clone(), _window: window };

        let mut adapters = Adapter::all(&instance)?;
        for adapter in &mut adapters {
            // SAFETY: the adapter and the surface are this instance's.
            if unsafe { surface.api.get_physical_device_surface_support(adapter.raw, adapter.queue_family, raw) }
                != Ok(true)
            {
                adapter.info.lacks.push("a way to present to this display");
            }
        }
        let adapter = Adapter::choose(adapters, options.device.as_deref())?;
        // SAFETY: as above.
        let (formats, modes) = unsafe {
            let api = &surface.api;
            (
                api.get_physical_device_surface_formats(adapter.raw, raw)?,
                api.get_physical_device_surface_present_modes(adapter.raw, raw)?,
            )
        };
        // Pictures and imgui's colours are sRGB-encoded already.
        let plain = [
            vk::Format::B8G8R8A8_UNORM,
            vk::Format::R8G8B8A8_UNORM,
            // X11 at a depth of 30 bits offers only these.
            vk::Format::A2R10G10B10_UNORM_PACK32,
            vk::Format::A2B10G10R10_UNORM_PACK32,
        ];
        let plain = plain.map(|format| vk::SurfaceFormatKHR { format, color_space: vk::ColorSpaceKHR::SRGB_NONLINEAR });
        let format = plain.into_iter().find(|format| formats.contains(format));
        let format = format.ok_or_else(|| Error::NoDevice("the display has no 8-bit or 10-bit sRGB format".into()))?;
        let gpu = Gpu::open(instance, adapter, options, &[khr::swapchain::NAME.as_ptr()])?;
        let all_modes = [PresentMode::Fifo, PresentMode::Mailbox, PresentMode::Immediate].into_iter();
        Ok(Self {
            mode: PresentMode::default(),
            sampler: Sampler::clamped(&gpu, vk::Filter::LINEAR)?,
            modes: all_modes.filter(|mode| modes.contains(&mode.raw())).collect(),
            api: khr::swapchain::Device::new(&gpu.instance.raw, &gpu.device),
            raw: vk::SwapchainKHR::null(),
            format,
            made_for: None,
            stays_suboptimal: false,
            images: Vec::new(),
            acquired: (0..3).map(|_| Ok((semaphore(&gpu, "image acquired")?, 0))).collect::<Result<_>>()?,
            surface,
            gpu,
        })
    }

    /// The device that draws to the window.
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    /// The present modes that the window has.
    pub fn modes(&self) -> &[PresentMode] {
        &self.modes
    }

    pub(crate) fn format(&self) -> vk::Format {
        self.format.format
    }

    /// Takes the next image, or none while the window is minimised or changing. It has this `size`, unless the
    /// display knows better.
    pub(crate) fn acquire(&mut self, size: [u32; 2]) -> Result<Option<u32>> {
        let wanted = (size, self.mode);
        if self.made_for != Some(wanted) && !self.rebuild(wanted)? {
            return Ok(None);
        }
        self.acquired.rotate_left(1);
        let (semaphore, last_wait) = &self.acquired[0];
        self.gpu.wait(*last_wait)?;
        // SAFETY: the wait has shown that the semaphore is free.
        match self.gpu.blocking(|| unsafe {
            self.api.acquire_next_image(self.raw, u64::MAX, semaphore.handle, vk::Fence::null())
        }) {
            Ok((index, _suboptimal)) => Ok(Some(index)),
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => {
                self.made_for = None;
                Ok(None)
            }
            Err(other) => Err(other.into()),
        }
    }

    pub(crate) fn image(&self, index: u32) -> &Image {
        &self.images[index as usize].0
    }

    /// Submits `commands`, which drew the acquired image, and shows it. `notify` comes just before that, if frames are
    /// to wait for the display: on Wayland it holds the next one back until the compositor has shown this.
    pub(crate) fn present(&mut self, mut commands: Recording, index: u32, notify: impl FnOnce()) -> Result<()> {
        let drawn = [self.images[index as usize].1.handle];
        commands.swapchain_semaphores = Some([self.acquired[0].0.handle, drawn[0]]);
        commands.submit()?;
        self.acquired[0].1 = self.gpu.queue.submitted.get();
        let (swapchains, indices) = ([self.raw], [index]);
        let info =
            vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&swapchains).image_indices(&indices);
        if self.offered(self.mode) == PresentMode::Fifo {
            notify();
        }
        // SAFETY: the image was acquired, and the submission above signals the semaphore.
        match self.gpu.blocking(|| unsafe { self.api.queue_present(self.gpu.queue.raw, &info) }) {
            // MoltenVK stays suboptimal on a display of another scale, however often the swapchain is made anew.
            Ok(is_suboptimal) => {
                self.made_for.take_if(|_| is_suboptimal && !self.stays_suboptimal);
                self.stays_suboptimal = is_suboptimal;
            }
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(other) => return Err(other.into()),
        }
        Ok(())
    }

    fn offered(&self, mode: PresentMode) -> PresentMode {
        if self.modes.contains(&mode) { mode } else { PresentMode::Fifo }
    }

    /// Returns false if the window has no area.
    fn rebuild(&mut self, (window_size, mode): ([u32; 2], PresentMode)) -> Result<bool> {
        self.release()?;
        // SAFETY: the surface is alive.
        let offer = unsafe {
            self.surface.api.get_physical_device_surface_capabilities(self.gpu.adapter.raw, self.surface.raw)
        }?;
        let (least, most) = (offer.min_image_extent, offer.max_image_extent);
        let size = [window_size[0].max(least.width).min(most.width), window_size[1].max(least.height).min(most.height)];
        if size.contains(&0) || window_size.contains(&0) {
            return Ok(false);
        }
        let desc = ImageDesc::new(size, self.format.format, vk::ImageUsageFlags::COLOR_ATTACHMENT);
        // Opaque, wherever that is offered.
        let first_alpha_mode = 1 << offer.supported_composite_alpha.as_raw().trailing_zeros();
        let most_images = if offer.max_image_count == 0 { u32::MAX } else { offer.max_image_count };
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface.raw)
            .min_image_count(offer.min_image_count.max(3).min(most_images))
            .image_format(desc.format)
            .image_color_space(self.format.color_space)
            .image_extent(vk::Extent2D { width: size[0], height: size[1] })
            .image_array_layers(1)
            .image_usage(desc.usage)
            .pre_transform(offer.current_transform)
            .composite_alpha(vk::CompositeAlphaFlagsKHR::from_raw(first_alpha_mode))
            .present_mode(self.offered(mode).raw())
            .clipped(true);
        // SAFETY: the settings are within what the surface offers, and it has no other swapchain.
        let images = unsafe {
            self.raw = self.api.create_swapchain(&info, None)?;
            self.api.get_swapchain_images(self.raw)?
        };
        self.gpu.name(self.raw, "window");
        for image in images {
            self.gpu.name(image, "window");
            self.images
                .push((Image::borrowed(&self.gpu, "window", image, desc)?, semaphore(&self.gpu, "image drawn")?));
        }
        self.made_for = Some((window_size, mode));
        Ok(true)
    }

    fn release(&mut self) -> Result<()> {
        // SAFETY: takes only the device. No fence covers presentation, so this waits for all.
        let idle = unsafe { self.gpu.device.device_wait_idle() };
        self.made_for = None;
        self.images.clear();
        // SAFETY: the device is idle or lost.
        unsafe { self.api.destroy_swapchain(std::mem::take(&mut self.raw), None) };
        Ok(idle?)
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        // A lost device has been reported by the frame that met it.
        _ = self.release();
    }
}
