//! A bare window for `bench --window`.

use super::{Result, no_display};
use crate::{
    document::flag_value,
    gpu::{self, PresentMode, Swapchain},
    render::{self, Frame, Renderer},
};
use std::{sync::Arc, time::Duration};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    error::OsError,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    platform::pump_events::EventLoopExtPumpEvents,
    window::{Window, WindowId},
};

/// A window whose frames the caller drives.
pub struct BenchWindow {
    // The surface must go while the display is still connected.
    swapchain: Swapchain,
    window: Arc<Window>,
    listener: Listener,
    events: EventLoop<()>,
}

struct Listener {
    size: [u32; 2],
    window: Option<Result<Arc<Window>, OsError>>,
    closed: bool,
}

impl ApplicationHandler for Listener {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let size = PhysicalSize::<u32>::from(self.size);
        let attributes = Window::default_attributes().with_title("inkhull bench").with_inner_size(size);
        self.window = Some(events.create_window(attributes.with_resizable(false)).map(Arc::new));
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.closed |= event == WindowEvent::CloseRequested;
    }
}

impl BenchWindow {
    /// Opens the window and a renderer for it. A present mode that the window lacks is an error, as
    /// another would give other timings.
    pub fn open(options: &gpu::Options, size: [u32; 2], mode: PresentMode) -> Result<(Self, Renderer)> {
        let mut events = EventLoop::new().map_err(no_display)?;
        let mut listener = Listener { size, window: None, closed: false };
        events.pump_app_events(Some(Duration::ZERO), &mut listener);
        let window = listener.window.take().ok_or_else(|| no_display("the display did not answer"))?;
        let window = window.map_err(no_display)?;
        let mut swapchain = Swapchain::new(options, window.clone())?;
        if !swapchain.modes().contains(&mode) {
            let modes: Vec<_> = swapchain.modes().iter().map(flag_value).collect();
            let (wanted, modes) = (flag_value(&mode), modes.join(", "));
            return Err(super::Error::Other(format!("this display has no present mode {wanted}; it has {modes}")));
        }
        swapchain.mode = mode;
        let renderer = Renderer::new(swapchain.gpu())?;
        Ok((Self { swapchain, window, listener, events }, renderer))
    }
}

impl crate::bench::Output for BenchWindow {
    fn draw(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<(), render::Error> {
        self.events.pump_app_events(Some(Duration::ZERO), &mut self.listener);
        crate::present::show(
            renderer,
            (frame, false),
            (&mut self.swapchain, &self.window),
            [glam::UVec2::ZERO, glam::UVec2::MAX],
            None,
        )
    }

    fn interrupted(&self) -> bool {
        self.listener.closed
    }

    fn window(&self) -> Option<PresentMode> {
        Some(self.swapchain.mode)
    }
}
