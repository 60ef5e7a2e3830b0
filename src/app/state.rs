//! All that the window holds, and how its renderer follows its session.

use super::{
    Job, Result,
    calibration::Calibration,
    config::Config,
    input::Input,
    pace::Pace,
    shell::{Clipboard, Shell},
    watch::Watcher,
};
use crate::{
    document::{Cast, CrowdPlan, Document},
    gpu::{self, PresentMode},
    import,
    model::Controls,
    render::{Options, PreparedModel, Renderer},
    scene::Camera,
    style::Style,
    ui::{EditedStyle, Machine, Origin, Panels, Request, Session},
};
use std::{collections::VecDeque, path::Path, sync::Arc, time::Duration};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

/// A model that loads within this time is there in the first frame.
const FIRST_LOAD_WAIT: Duration = Duration::from_millis(400);

/// What the window starts with.
pub struct Launch {
    pub gpu: gpu::Options,
    pub document: Document,
    /// The document's style, loaded.
    pub style: Style,
    pub present_mode: PresentMode,
}

pub struct App {
    // The renderer goes before the shell, which holds the device's window.
    pub renderer: Renderer,
    pub shell: Shell,
    pub session: Session,
    pub panels: Panels,
    pub config: Config,
    /// The models and crowd that the renderer has, and the settings of the last frame that it could draw.
    pub staged: Option<Arc<Staged>>,
    pub drawn: Option<Drawn>,
    pub pace: Pace,
    pub input: Input,
    /// One job runs at a time, so that a pose which is dropped with its model finds it on stage.
    pub job: Option<Job<Self>>,
    pub waiting: VecDeque<Request>,
    pub watcher: Watcher,
    pub clipboard: Clipboard,
    pub calibration: Calibration,
    /// Whether the user has heard of a pipeline's fallback.
    pub told_of_fallback: bool,
    pub quits: bool,
}

/// The models and the crowd that the renderer has.
pub struct Staged {
    pub cast: Cast,
    pub crowd: CrowdPlan,
}

impl Staged {
    pub fn has_models_of(&self, cast: &Cast) -> bool {
        let models = |cast: &Cast| cast.members.iter().map(|member| Arc::as_ptr(&member.model)).collect::<Vec<_>>();
        models(&self.cast) == models(cast)
    }
}

/// Settings that the device has been able to draw.
pub struct Drawn {
    pub staged: Arc<Staged>,
    pub edited: EditedStyle,
    pub options: Options,
    pub resolution: f32,
    pub controls: Vec<Controls>,
    /// None on a tour.
    pub camera: Option<Camera>,
    pub present_mode: PresentMode,
}

impl Drawn {
    /// Whether the timings of one stand for the other too.
    pub fn is_work_of(&self, other: &Self) -> bool {
        let switches = |drawn: &Self| (drawn.options, drawn.camera, drawn.present_mode);
        Arc::ptr_eq(&self.staged, &other.staged)
            && (switches(self), &self.edited, &self.controls) == (switches(other), &other.edited, &other.controls)
    }
}

impl App {
    pub fn new(
        events: &ActiveEventLoop,
        launch: Launch,
        first: Job<Self>,
        proxy: EventLoopProxy<Request>,
    ) -> Result<Self> {
        let (Launch { gpu, document, style, present_mode }, config) = (launch, Config::load());
        let mut shell = Shell::new(events, &gpu, document.picture.size, &config)?;
        let renderer = Renderer::new(shell.swapchain.gpu())?;
        shell.load_fonts()?;

        let saved = Style::load(&document.style.name)?;
        let origin = match Style::built_in(&document.style.name) {
            Ok(style) => Origin::BuiltIn(style.base()),
            Err(_) => Origin::File(document.style.name.into()),
        };
        let machine = Machine {
            device: renderer.gpu().info().clone(),
            present_modes: shell.swapchain.modes().into(),
            validation: gpu.validation.map(|validation| validation.log),
            memory_bytes: 0,
            largest_crowd: 1,
        };
        // The built-in character keeps the user company during a long load.
        let stand_in = if first.ends_within(FIRST_LOAD_WAIT) { Default::default() } else { import::mascot() };
        let edited = EditedStyle { style, origin, ramp: document.style.ramp };
        let mut session = Session::new(Cast::of(stand_in), edited, saved, document.picture.options(), machine);
        (session.present_mode, session.shaders) = (present_mode, document.shaders);
        let waiting = session.shaders.iter().map(|_| Request::ReloadShaders).collect();
        Ok(Self {
            renderer,
            shell,
            session,
            panels: Panels::new(config.panels.clone()),
            config,
            staged: None,
            drawn: None,
            pace: Pace::default(),
            input: Input::default(),
            job: Some(first),
            waiting,
            watcher: Watcher::new(move |request| _ = proxy.send_event(request)),
            clipboard: Clipboard::default(),
            calibration: Calibration::Due,
            told_of_fallback: false,
            quits: false,
        })
    }

    /// Gives the renderer the session's cast and crowd, if it has others. On an error it keeps what it had.
    pub fn stage(&mut self, prepared: Vec<PreparedModel>) -> Result<()> {
        let session = &mut self.session;
        if !session.stage.update(&mut self.renderer, &session.cast, prepared, session.crowd)? {
            return Ok(());
        }
        session.bounds = session.stage.bounds(&session.cast.controls);
        session.machine.largest_crowd = self.renderer.largest_crowd(&session.stage.scene.models);
        if session.frames_itself() {
            session.frame_scene();
        }
        self.staged = Some(Arc::new(Staged { cast: session.cast.clone(), crowd: session.crowd }));
        Ok(())
    }

    /// Puts `cast` on stage, or leaves all as it was.
    pub fn recast(&mut self, cast: Cast, prepared: Vec<PreparedModel>) -> Result<()> {
        let earlier = std::mem::replace(&mut self.session.cast, cast);
        let staged = self.stage(prepared);
        let cast = std::mem::replace(&mut self.session.cast, earlier);
        staged.map(|()| self.session.set_cast(cast))
    }

    pub fn remember(&mut self, path: &Path) {
        self.panels.remembered.opened(std::path::absolute(path).unwrap_or(path.into()));
    }
}
