//! The window: the event loop, and all that the panels in `ui` ask to have done. docs/app.md describes it.

mod bench_window;
mod command_line;
mod config;
mod fonts;
mod frame;
mod input;
mod loading;
mod saving;
mod shell;
mod watch;

pub use bench_window::BenchWindow;

use crate::{
    gpu::{self, PresentMode},
    import,
    render::{self, Options, Renderer},
    scene::Crowd,
    style::{Style, StyleError},
    ui::{Cast, Document, Machine, Origin, Panels, Purpose, Request, Session},
};
use config::Config;
use glam::Vec3;
use loading::Job;
use shell::Shell;
use std::{
    collections::VecDeque,
    io,
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};
use watch::Watcher;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

/// Why the window could not open or go on, or why it could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no window can be opened ({0}). `inkhull render` and `inkhull bench` need no display")]
    NoDisplay(String),
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error(transparent)]
    Import(#[from] import::Error),
    #[error(transparent)]
    Style(#[from] StyleError),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("interrupted")]
    Interrupted,
    #[error("{0}")]
    Other(String),
}

type Result<T, E = Error> = std::result::Result<T, E>;

/// What the window starts with.
pub struct Launch {
    pub gpu: gpu::Options,
    /// Where the style comes from: a built-in name or a file.
    pub style_name: String,
    /// That style, with any changes.
    pub style: Style,
    pub staging: Staging,
    pub options: Options,
    /// The window's size in pixels, in place of the remembered one.
    pub size: Option<[u32; 2]>,
    pub present_mode: PresentMode,
    /// A folder of GLSL to draw with, and to watch.
    pub shaders: Option<PathBuf>,
}

/// How the first models are shown. What is left open is chosen to frame them.
#[derive(Clone, Copy)]
pub struct Staging {
    pub crowd: Crowd,
    pub time: f64,
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov: f32,
}

/// A model that loads within this time is there in the first frame.
const FIRST_LOAD_WAIT: Duration = Duration::from_millis(400);

/// Opens the window, and returns when it closes. `load` gives the first models, on another thread.
pub fn run(launch: Launch, load: impl FnOnce() -> Result<Cast> + Send + 'static) -> Result<()> {
    let events = match EventLoop::with_user_event().build() {
        Ok(events) => events,
        // A wrong file is the first thing to mend.
        Err(error) => return load().and(Err(no_display(error))),
    };
    let proxy = events.create_proxy();
    // Ctrl-C in the terminal keeps an unsaved style.
    crate::cli::signals::on_ctrl_c(move || proxy.send_event(Request::Interrupt).is_ok());
    let first = loading::first_job(load, launch.staging);
    let mut handler =
        Handler { start: Some((launch, first)), app: None, proxy: events.create_proxy(), outcome: Ok(()) };
    let ran = events.run_app(&mut handler);
    handler.outcome.and(ran.map_err(no_display))
}

fn no_display(error: impl ToString) -> Error {
    // winit's messages begin with a place in its own source.
    Error::NoDisplay(error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').into())
}

struct App {
    // The renderer goes before the shell, which holds the device's window.
    renderer: Renderer,
    shell: Shell,
    session: Session,
    panels: Panels,
    config: Config,
    /// The models and crowd that the renderer has, and the settings of the last frame that it could draw.
    staged: Option<Arc<frame::Staged>>,
    drawn: Option<frame::Drawn>,
    pace: frame::Pace,
    input: input::Input,
    /// One job runs at a time, so that a pose which is dropped with its model finds it on stage.
    job: Option<Job>,
    waiting: VecDeque<Request>,
    watcher: Watcher,
    shaders: Option<PathBuf>,
    clipboard: shell::Clipboard,
    quits: bool,
}

impl App {
    fn new(events: &ActiveEventLoop, launch: Launch, first: Job, proxy: EventLoopProxy<Request>) -> Result<Self> {
        let config = Config::load();
        let mut shell = Shell::new(events, &launch, &config)?;
        let renderer = Renderer::new(shell.swapchain.gpu())?;
        shell.load_fonts()?;

        let saved = Style::load(&launch.style_name)?;
        let origin = match Style::built_in(&launch.style_name) {
            Ok(style) => Origin::BuiltIn(style.base()),
            Err(_) => Origin::File(launch.style_name.into()),
        };
        let machine = Machine {
            device: renderer.gpu().info().clone(),
            present_modes: shell.swapchain.modes().into(),
            validation: launch.gpu.validation.map(|validation| validation.log),
            memory_bytes: 0,
            largest_crowd: 1,
        };
        // The built-in character keeps the user company during a long load.
        let stand_in = if first.ends_within(FIRST_LOAD_WAIT) { Default::default() } else { import::mascot() };
        let document = Document { style: launch.style, origin, ramp: None };
        let mut session = Session::new(Cast::of(stand_in), document, saved, launch.options, machine);
        session.present_mode = launch.present_mode;
        let mut app = Self {
            renderer,
            shell,
            session,
            panels: Panels::new(config.panels.clone()),
            config,
            staged: None,
            drawn: None,
            pace: frame::Pace::default(),
            input: input::Input::default(),
            job: Some(first),
            waiting: launch.shaders.iter().map(|_| Request::ReloadShaders).collect(),
            watcher: Watcher::new(move |request| _ = proxy.send_event(request)),
            shaders: launch.shaders,
            clipboard: shell::Clipboard::default(),
            quits: false,
        };
        app.serve()?;
        Ok(app)
    }

    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested => {
                // The question must be seen, even if the window was closed from the task bar.
                self.shell.window.set_minimized(false);
                self.quits = !self.session.has_unsaved_work();
                self.panels.ask_before(Request::Quit);
            }
            WindowEvent::DroppedFile(path) => {
                let requests = &mut self.session.requests;
                // A model opens before what was dropped with it.
                let place =
                    if crate::files::has_extension(path, &import::MODEL_EXTENSIONS) { 0 } else { requests.len() };
                requests.insert(place, Request::Chosen(Purpose::Open, path.clone()));
            }
            WindowEvent::ScaleFactorChanged { .. } => self.shell.fonts_are_stale = true,
            _ => {}
        }
        self.pace.stir();
        match event {
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.shell.pass_on(event),
            _ => self.input.queue.push_back(event),
        }
        Ok(())
    }

    /// Remembers the window, and after a failure keeps the unsaved style.
    fn close(mut self, outcome: Result<()>) -> Result<()> {
        self.config.remember(&self.shell.window, self.panels.remembered.clone());
        if let Err(error) = self.config.save() {
            self.session.notices.error(error);
        }
        match outcome {
            Err(error) if self.session.style_is_unsaved() => {
                let kept = config::folder().and_then(|folder| saving::rescue(&self.session.document.style, &folder));
                Err(Error::Other(match kept {
                    Ok(path) => format!("{error}\nYour unsaved style is in {}", path.display()),
                    Err(cause) => format!(
                        "{error}\nYour style could not be saved ({cause}):\n{}",
                        self.session.document.style.to_toml()
                    ),
                }))
            }
            outcome => outcome,
        }
    }
}

struct Handler {
    start: Option<(Launch, Job)>,
    app: Option<App>,
    proxy: EventLoopProxy<Request>,
    outcome: Result<()>,
}

impl Handler {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = match self.app.take() {
            Some(app) => app.close(Err(error)),
            None => Err(error),
        };
        events.exit();
    }
}

impl ApplicationHandler<Request> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((launch, first)) = self.start.take() else { return };
        match App::new(events, launch, first, self.proxy.clone()) {
            Ok(app) => self.app = Some(app),
            Err(error) => self.fail(events, error),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.app.as_mut().map(|app| app.handle(event)) {
            self.fail(events, error);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, request: Request) {
        if let Some(app) = &mut self.app {
            app.session.requests.push(request);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        if let Err(error) = app.serve() {
            return self.fail(events, error);
        } else if app.quits {
            return events.exit();
        }
        let alarm = app.schedule(Instant::now());
        events.set_control_flow(alarm.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        if let Some(app) = self.app.take() {
            let cut_off = || Error::Other("the connection to the display was lost".into());
            let outcome = if app.quits { Ok(()) } else { Err(cut_off()) };
            self.outcome = app.close(outcome);
        }
    }
}
