//! The window, its swapchain, and imgui's connection to both.

use super::{Result, config::Config, no_display};
use crate::{
    gpu::{self, Swapchain},
    present::Font,
    ui::theme,
};
use imgui_winit_support::{HiDpiMode, WinitPlatform};
use std::{collections::BTreeSet, sync::Arc};
use winit::{
    dpi::{LogicalSize, PhysicalSize, Size},
    event::{Event, MouseScrollDelta, TouchPhase, WindowEvent},
    event_loop::ActiveEventLoop,
    keyboard::NamedKey,
    window::Window,
};

pub struct Shell {
    pub swapchain: Swapchain,
    pub window: Arc<Window>,
    pub imgui: imgui::Context,
    pub platform: WinitPlatform,
    /// On the GPU, from the first frame on.
    pub font: Option<Font>,
    pub fonts_are_stale: bool,
    /// The letters that the built-in font lacks, and the font that they are taken from.
    pub letters: BTreeSet<char>,
    pub borrowed_font: Option<theme::Borrowed>,
    title: String,
}

impl Shell {
    /// A `size` in pixels takes the place of the remembered one.
    pub fn new(events: &ActiveEventLoop, gpu: &gpu::Options, size: Option<[u32; 2]>, config: &Config) -> Result<Self> {
        let mut remembered = LogicalSize::<u32>::from(config.window_size);
        if let Some(monitor) = events.primary_monitor().filter(|monitor| monitor.size().width > 0) {
            let screen = monitor.size().to_logical::<u32>(monitor.scale_factor());
            remembered = LogicalSize::new(remembered.width.min(screen.width), remembered.height.min(screen.height));
        }
        let inner_size = size.map_or(Size::from(remembered), |size| PhysicalSize::<u32>::from(size).into());
        let attributes = Window::default_attributes()
            .with_title("inkhull")
            .with_inner_size(inner_size)
            .with_maximized(config.maximized && size.is_none());
        let window = Arc::new(events.create_window(attributes).map_err(no_display)?);
        let swapchain = Swapchain::new(gpu, window.clone())?;

        let mut imgui = imgui::Context::create();
        imgui.set_ini_filename(None);
        imgui.set_clipboard_backend(Clipboard(None));
        // The overlay pass takes vertex offsets, so one list may pass 65,536 vertices.
        imgui.io_mut().backend_flags.insert(imgui::BackendFlags::RENDERER_HAS_VTX_OFFSET);
        imgui.io_mut().hover_delay_normal = 0.5;
        // Slow frames make two clicks of a double click.
        imgui.io_mut().config_drag_click_to_input_text = true;
        // `input` spreads events over frames.
        imgui.io_mut().config_input_trickle_event_queue = false;
        theme::apply(imgui.style_mut());
        let mut platform = WinitPlatform::new(&mut imgui);
        platform.attach_window(imgui.io_mut(), &window, HiDpiMode::Default);
        Ok(Self {
            swapchain,
            window,
            imgui,
            platform,
            font: None,
            fonts_are_stale: true,
            letters: BTreeSet::new(),
            borrowed_font: None,

            title: String::new(),
        })
    }

    /// Rasterises the font for the window's display, if that has changed.
    pub fn load_fonts(&mut self) -> Result<()> {
        if std::mem::take(&mut self.fonts_are_stale) {
            theme::set_fonts(&mut self.imgui, self.window.scale_factor() as f32, self.borrowed_font.as_ref());
            self.font = Some(Font::new(self.swapchain.gpu(), &self.imgui.fonts().build_rgba32_texture())?);
        }
        Ok(())
    }

    pub fn pass_on(&mut self, event: WindowEvent) {
        if let WindowEvent::KeyboardInput { event: key, .. } = &event {
            // Escape closes a menu or a list only under keyboard navigation, which would otherwise take Space too.
            let is_escape = key.state.is_pressed() && key.logical_key == NamedKey::Escape;
            self.imgui.io_mut().config_flags.set(imgui::ConfigFlags::NAV_ENABLE_KEYBOARD, is_escape);
        }
        let event = in_notches(event, self.window.scale_factor());
        let event = Event::<()>::WindowEvent { window_id: self.window.id(), event };
        self.platform.handle_event(self.imgui.io_mut(), &self.window, &event);
    }

    pub fn set_title(&mut self, title: String) {
        if title != self.title {
            self.window.set_title(&title.replace(char::is_control, " "));
            self.title = title;
        }
    }

    /// Whether there is nowhere to draw.
    pub fn is_minimized(&self) -> bool {
        let size = self.window.inner_size();
        size.width == 0 || size.height == 0 || !self.window.has_focus() && self.window.is_minimized() == Some(true)
    }
}

/// Makes a touchpad's scrolling or pinching a turn of the wheel. imgui's back end would take each of its many small
/// steps for a whole notch.
fn in_notches(event: WindowEvent, scale: f64) -> WindowEvent {
    const POINTS_PER_NOTCH: f64 = 50.0;
    /// So that the picture grows about as the fingers spread.
    const NOTCHES_PER_PINCH: f64 = 8.0;
    let (device_id, [x, y]) = match event {
        WindowEvent::MouseWheel { device_id, delta: MouseScrollDelta::PixelDelta(by), .. } => {
            (device_id, [by.x, by.y].map(|pixels| pixels / scale / POINTS_PER_NOTCH))
        }
        WindowEvent::PinchGesture { device_id, delta, .. } if delta.is_finite() => {
            (device_id, [0.0, delta * NOTCHES_PER_PINCH])
        }
        other => return other,
    };
    let delta = MouseScrollDelta::LineDelta(x as f32, y as f32);
    WindowEvent::MouseWheel { device_id, delta, phase: TouchPhase::Moved }
}

/// The system's clipboard, which is opened on first use. On X11 what was copied lasts only as long as this.
#[derive(Default)]
pub struct Clipboard(Option<arboard::Clipboard>);

impl Clipboard {
    fn open(&mut self) -> Result<&mut arboard::Clipboard, arboard::Error> {
        let clipboard = self.0.take().map_or_else(arboard::Clipboard::new, Ok)?;
        Ok(self.0.insert(clipboard))
    }

    pub fn copy(&mut self, text: &str) -> Result<(), arboard::Error> {
        self.open()?.set_text(text)
    }
}

/// A text field has no way to show an error.
impl imgui::ClipboardBackend for Clipboard {
    fn get(&mut self) -> Option<String> {
        self.open().ok()?.get_text().ok().filter(|text| !text.contains('\0'))
    }

    fn set(&mut self, text: &str) {
        _ = self.copy(text);
    }
}

#[test]
fn a_touchpad_zooms_by_how_far_the_fingers_go() {
    let wheel =
        |delta| WindowEvent::MouseWheel { device_id: winit::event::DeviceId::dummy(), delta, phase: TouchPhase::Moved };
    let (step, notch) = (MouseScrollDelta::PixelDelta((0.0, 10.0).into()), MouseScrollDelta::LineDelta(0.0, 1.0));
    assert_eq!(in_notches(wheel(step), 2.0), wheel(MouseScrollDelta::LineDelta(0.0, 0.1)));
    assert_eq!(in_notches(wheel(notch), 2.0), wheel(notch));
}
