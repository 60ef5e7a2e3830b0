//! A crowd in a window of its own. Click a character, and the others turn to look at it. The wheel zooms.
//!
//! `cargo run --release --example game`. With `-- --check [OUT.png]` it runs a few frames under the validation layer,
//! clicks by itself, and fails if anything is amiss.

mod world;

use inkhull::{
    Camera, Frame, Renderer, Style, Swapchain,
    glam::{Vec2, Vec3, vec3},
    gpu::{self, Validation},
    render::History,
};
use std::{error::Error, sync::Arc, time::Instant};
use winit::{
    application::ApplicationHandler,
    dpi::PhysicalSize,
    event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent},
    event_loop::{ActiveEventLoop, EventLoop},
    window::{Window, WindowId},
};
use world::World;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A check takes this many frames, each so long that walkers stop, start, leave and arrive.
const CHECKED_FRAMES: u32 = 6;
const CHECKED_STEP: f64 = 0.4;

struct Game {
    renderer: Renderer,
    swapchain: Swapchain,
    window: Arc<Window>,
    world: World,
    style: Style,
    camera: Camera,
    cursor: [u32; 2],
    started: Instant,
    frames: u32,
}

impl Game {
    fn new(events: &ActiveEventLoop, validation: Option<Validation>) -> Result<Self> {
        let size = if validation.is_some() { PhysicalSize::new(640, 360) } else { PhysicalSize::new(1280, 720) };
        let window =
            Arc::new(events.create_window(Window::default_attributes().with_title("game").with_inner_size(size))?);
        let swapchain = Swapchain::new(&gpu::Options { validation, ..Default::default() }, window.clone())?;
        let mut renderer = Renderer::new(swapchain.gpu())?;
        let world = World::new(&mut renderer)?;
        let mut style = Style::default();
        // Shadows draw the crowd several times more, which takes a CPU too long.
        style.set(&format!("cast_shadows.enabled={}", !swapchain.gpu().info().is_software()))?;
        let camera = Camera { eye: vec3(0.0, 6.0, 15.0), target: Vec3::Y, fov: 35.0 };
        Ok(Self {
            renderer,
            swapchain,
            window,
            world,
            style,
            camera,
            cursor: [0, 0],
            started: Instant::now(),
            frames: 0,
        })
    }

    fn draw(&mut self, time: f64) -> Result<()> {
        for hit in self.renderer.take_picks().into_iter().filter_map(|pick| pick.hit) {
            self.world.click(&mut self.renderer, hit.instance)?;
        }
        self.world.update(&mut self.renderer, time)?;
        let mut frame = Frame { time, history: History::Live, ..Frame::new(&self.style, self.camera) };
        frame.options.size = self.window.inner_size().into();
        self.frames += 1;
        Ok(self.renderer.present(&frame, &mut self.swapchain)?)
    }

    /// Draws one frame of a check. Returns whether that is over.
    fn check(&mut self) -> Result<bool> {
        if self.frames == 1 {
            let size = Vec2::from(<[f32; 2]>::from(self.window.inner_size()));
            let head = self.world.head_nearest(&self.renderer, self.camera.target + Vec3::Z * 4.0)?;
            self.renderer.pick(self.camera.project(head, size).ok_or("nobody is in view")?.as_uvec2().into())?;
        }
        self.draw(f64::from(self.frames) * CHECKED_STEP)?;
        if self.frames < CHECKED_FRAMES {
            return Ok(false);
        } else if !self.world.has_star() {
            return Err("the click has found nobody".into());
        }
        if let Some(path) = std::env::args().nth(2) {
            self.renderer.pixels()?.save(path)?;
        }
        Ok(true)
    }
}

struct App {
    validation: Option<Validation>,
    game: Option<Game>,
    outcome: Result<()>,
}

impl App {
    /// Returns whether the game is over.
    fn handle(&mut self, event: WindowEvent) -> Result<bool> {
        let Some(game) = &mut self.game else { return Ok(false) };
        match event {
            WindowEvent::CloseRequested => return Ok(true),
            WindowEvent::CursorMoved { position, .. } => game.cursor = position.into(),
            WindowEvent::MouseInput { state: ElementState::Pressed, button: MouseButton::Left, .. } => {
                game.renderer.pick(game.cursor)?;
            }
            WindowEvent::MouseWheel { delta: MouseScrollDelta::LineDelta(_, lines), .. } => {
                game.camera.zoom(0.9_f32.powf(lines))
            }
            WindowEvent::RedrawRequested => {
                game.window.request_redraw();
                if self.validation.is_some() {
                    return game.check();
                }
                game.draw(game.started.elapsed().as_secs_f64())?;
            }
            _ => {}
        }
        Ok(false)
    }

    fn end(&mut self, events: &ActiveEventLoop, outcome: Result<()>) {
        // The window's surface must go while the display is still connected.
        (self.game, self.outcome) = (None, outcome);
        events.exit();
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        match Game::new(events, self.validation.clone()) {
            Ok(game) => self.game.insert(game).window.request_redraw(),
            Err(error) => self.end(events, Err(error)),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        match self.handle(event) {
            Ok(false) => {}
            outcome => self.end(events, outcome.map(drop)),
        }
    }
}

fn main() -> Result<()> {
    let validation = (std::env::args().nth(1).as_deref() == Some("--check")).then(Validation::default);
    let mut app = App { validation, game: None, outcome: Ok(()) };
    EventLoop::new()?.run_app(&mut app)?;
    if app.validation.is_some_and(|validation| !validation.log.messages().is_empty()) {
        return Err("the validation layer has complained".into());
    }
    app.outcome
}
