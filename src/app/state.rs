//! All that the window holds.

use super::{
    Job, Result,
    config::{self, Config},
    exporter::Exporter,
    input::Input,
    look::Look,
    pace::Pace,
    recovery::{Copy, Keeper, Slot},
    shell::{Clipboard, Shell},
    watch::Watcher,
};
use crate::{
    document::{Cast, Document},
    gpu::{self, PresentMode},
    import,
    model::{Controls, Model},
    render::{InstanceId, Options, PreparedModel, Renderer},
    scene::Camera,
    ui::{EditedStyle, Machine, Panels, Request, Session, Snapshot},
};
use std::{
    collections::{HashSet, VecDeque},
    path::Path,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};

/// A model that loads within this time is there in the first frame.
const FIRST_LOAD_WAIT: Duration = Duration::from_millis(400);

/// What the window starts with.
pub struct Launch {
    pub gpu: gpu::Options,
    pub document: Document,
    pub present_mode: PresentMode,
}

pub struct App {
    // The renderer goes before the shell, which holds the device's window.
    pub renderer: Renderer,
    pub shell: Shell,
    pub session: Session,
    pub panels: Panels,
    pub config: Config,
    pub staging: Staging,
    /// The settings of the last frame that it could draw.
    pub drawn: Option<Drawn>,
    pub pace: Pace,
    pub input: Input,
    /// One job runs at a time, so that a pose which is dropped with its model finds it on stage.
    pub job: Option<Job<Self>>,
    pub waiting: VecDeque<Request>,
    /// What waits for the answer to a question about unsaved work. No job starts meanwhile.
    pub held: Option<Held>,
    pub has_unsaved_work: bool,
    pub keeper: Keeper,
    /// The recovery copies that are on offer.
    pub orphans: Vec<Slot>,
    pub exporter: Exporter<Self>,
    pub watcher: Watcher,
    pub clipboard: Clipboard,
    pub calibration: Calibration,
    /// The reasons for a pipeline's fallback that the user has heard.
    pub fallbacks_told: HashSet<&'static str>,
    pub quits: bool,
}

/// What waits for the user's word.
pub type Held = Box<dyn FnOnce(&mut App) -> Result<()>>;

/// Models, each ready for the renderer.
pub type Prepared = Vec<(Arc<Model>, PreparedModel)>;

/// What the renderer is yet to get, and what it has been given.
#[derive(Default)]
pub struct Staging {
    pub prepared: Prepared,
    pub job: Option<Job<App>>,
    /// Since when frames have waited for shaders, textures or levels of detail.
    pub unready_since: Option<Instant>,
    /// Counts the changes to what the renderer has.
    pub version: u64,
    /// The instance that was last clicked, and the materials that are highlighted.
    pub clicked: Option<InstanceId>,
    pub tinted: Vec<(InstanceId, usize)>,
}

impl Staging {
    /// As a job's label. A short wait has none, which would only flicker.
    pub fn label(&self) -> Option<(String, Instant)> {
        let since = self.unready_since.filter(|since| since.elapsed().as_millis() > 250)?;
        Some(("Preparing the picture".into(), since))
    }
}

/// How far the measurement of the device for `auto` has come.
#[derive(Default)]
pub struct Calibration {
    /// How many frames in a row have had nothing else to do.
    pub quiet_frames: u32,
    /// Whether the cache has been asked.
    pub has_looked: bool,
    pub has_begun: bool,
    pub job: Option<Job<App>>,
    /// Locked during the measurement, so that an export can wait for its end.
    pub measuring: Arc<Mutex<()>>,
}

impl Drop for Calibration {
    /// A driver cannot be unloaded under a thread that is in it.
    fn drop(&mut self) {
        self.job.iter().for_each(|job| _ = job.ends_within(Duration::MAX));
    }
}

/// Settings that the device has been able to draw.
pub struct Drawn {
    pub snapshot: Snapshot,
    pub resolution: f32,
    pub workload: Workload,
}

/// All that the timings depend on.
#[derive(PartialEq)]
pub struct Workload {
    pub stage: u64,
    pub edited: EditedStyle,
    pub options: Options,
    pub controls: Vec<Controls>,
    /// None on a tour.
    pub camera: Option<Camera>,
    pub present_mode: PresentMode,
}

impl App {
    pub fn new(
        events: &ActiveEventLoop,
        launch: Launch,
        (look, first): (Look, Job<Self>),
        proxy: EventLoopProxy<Request>,
    ) -> Result<Self> {
        let (Launch { gpu, document, present_mode }, config) = (launch, Config::load());
        // A scene file has the size of its output.
        let size = document.picture.size.filter(|_| document.file.is_none());
        let mut shell = Shell::new(events, &gpu, size, &config)?;
        let mut renderer = Renderer::new(shell.swapchain.gpu())?;
        renderer.set_blocking(false);
        shell.load_fonts()?;

        let exporter = Exporter::new(&gpu, renderer.gpu().info().index);
        let machine = Machine {
            device: renderer.gpu().info().clone(),
            present_modes: shell.swapchain.modes().into(),
            validation: gpu.validation.map(|validation| validation.log),
            memory_bytes: 0,
            largest_crowd: 1,
        };
        // The built-in character keeps the user company during a long load.
        let stand_in = if first.ends_within(FIRST_LOAD_WAIT) { Default::default() } else { import::mascot() };
        let mut session =
            Session::new(Cast::of(stand_in), look.edited, look.saved, document.picture.options(), machine);
        let is_bare = document.file.is_none() && document.actors.iter().all(|actor| actor.model.is_none());
        session.notices.offers.last_scene = Copy::last().label().filter(|_| is_bare).map(|(title, _)| title);
        (session.present_mode, session.shaders) = (present_mode, document.shaders);
        session.settle(&Default::default());
        let (recovery, complaints) = (config::folder().join("recovery"), proxy.clone());
        let complain =
            move |error| _ = complaints.send_event(Request::Complain(format!("There is no recovery copy: {error}")));
        let waiting = session.shaders.iter().map(|_| Request::ReloadShaders).collect();
        let mut app = Self {
            renderer,
            shell,
            session,
            panels: Panels::new(config.panels.clone()),
            config,
            staging: Staging::default(),
            drawn: None,
            pace: Pace::default(),
            input: Input::default(),
            job: Some(first),
            waiting,
            held: None,
            has_unsaved_work: false,
            orphans: Slot::orphans(&recovery),
            keeper: Keeper::new(recovery, complain),
            exporter,
            watcher: Watcher::new(move |request| _ = proxy.send_event(request)),
            clipboard: Clipboard::default(),
            calibration: Calibration::default(),
            fallbacks_told: HashSet::new(),
            quits: false,
        };
        app.offer_orphans();
        Ok(app)
    }

    pub fn remember(&mut self, path: &Path) {
        self.panels.remembered.opened(std::path::absolute(path).unwrap_or(path.into()));
    }
}
