//! One frame of the window, and when the next is due.

use super::{App, Error, Result};
use crate::{
    gpu,
    render::{self, Frame, History, Options},
    scene::Crowd,
    ui::{Cast, Document},
};
use glam::{UVec2, Vec2};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};

/// Long enough after the pointer has stopped for a tooltip to appear.
const AWAKE_FOR: Duration = Duration::from_millis(700);
const SETTLING_FRAMES: u32 = 4;
const JOB_POLL: Duration = Duration::from_millis(30);

/// The models and the crowd that the renderer has.
pub struct Staged {
    cast: Cast,
    crowd: Crowd,
}

impl Staged {
    fn has_models_of(&self, cast: &Cast) -> bool {
        let models = |cast: &Cast| cast.members.iter().map(|member| Arc::as_ptr(&member.model)).collect::<Vec<_>>();
        models(&self.cast) == models(cast)
    }

    fn is(&self, cast: &Cast, crowd: Crowd) -> bool {
        let same_clips = self.cast.members.iter().zip(&cast.members).all(|(a, b)| a.clip == b.clip);
        self.has_models_of(cast) && same_clips && self.crowd == crowd
    }
}

/// Settings that the device has been able to draw.
pub struct Drawn {
    staged: Arc<Staged>,
    document: Document,
    options: Options,
    resolution: f32,
}

/// Keeps frames coming while something can change, and no longer.
pub struct Pace {
    last_frame: Instant,
    awake_until: Instant,
    /// imgui needs a few frames to settle its layout, however slow they are.
    frames_owed: u32,
    rests: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { last_frame: Instant::now(), awake_until: Instant::now(), frames_owed: SETTLING_FRAMES, rests: true }
    }
}

impl Pace {
    /// Whether something other than the clock has lately changed.
    pub fn is_stirred(&self) -> bool {
        self.frames_owed > 0
    }

    /// Takes note that the picture may have changed.
    pub fn stir(&mut self) {
        self.awake_until = Instant::now() + AWAKE_FOR;
        self.frames_owed = SETTLING_FRAMES;
    }
}

impl App {
    /// Asks for a frame if one is due. Otherwise gives the time at which to look again, if there is one.
    pub(super) fn schedule(&mut self, now: Instant) -> Option<Instant> {
        let (pace, news_passes) = (&mut self.pace, self.session.notices.deadline());
        let stirred = pace.is_stirred() || now < pace.awake_until || news_passes.is_some_and(|end| end <= now);
        // A benchmark gets the GPU to itself.
        let runs = self.job.as_ref().map_or(self.session.is_moving(), |job| !job.needs_the_gpu);
        if (stirred || runs) && !self.shell.is_minimized() {
            self.shell.window.request_redraw();
        } else {
            pace.rests = true;
        }
        self.job.as_ref().map(|_| now + JOB_POLL).or(news_passes.filter(|&end| end > now))
    }

    pub(super) fn frame(&mut self) -> Result<()> {
        if self.shell.is_minimized() {
            return Ok(());
        }
        let elapsed = std::mem::replace(&mut self.pace.last_frame, Instant::now()).elapsed();
        self.pace.frames_owed = self.pace.frames_owed.saturating_sub(1);
        if std::mem::take(&mut self.pace.rests) {
            self.session.stats.wake();
        } else if self.session.playing {
            self.session.time += elapsed.as_secs_f64() * f64::from(self.session.speed);
        }
        self.take_input();
        self.session.search_crowd();
        match self.stage().and_then(|()| self.draw(elapsed)) {
            Ok(()) => self.keep_as_drawn(),
            Err(error) => self.go_back(error)?,
        }
        Ok(())
    }

    /// Gives the renderer the session's cast and crowd, if it has others. On an error it keeps what it had.
    pub(super) fn stage(&mut self) -> Result<()> {
        let session = &mut self.session;
        if self.staged.as_ref().is_some_and(|staged| staged.is(&session.cast, session.crowd)) {
            return Ok(());
        }
        let members: Vec<_> = session.cast.members.iter().map(|member| (member.model.clone(), member.clip)).collect();
        let models: Vec<_> = members.iter().map(|(model, _)| model.clone()).collect();
        let (count, fits) = (session.crowd.count, self.renderer.largest_crowd(&models));
        if count > fits {
            return Err(render::Error::CrowdTooLarge { count, fits }.into());
        }
        let scene = session.crowd.scene(&members);
        self.renderer.set_scene(&scene)?;
        (session.bounds, session.machine.largest_crowd) = (scene.bounds(&session.cast.controls), fits);
        session.scene = scene;
        if session.framing {
            session.frame_scene();
        }
        self.staged = Some(Arc::new(Staged { cast: session.cast.clone(), crowd: session.crowd }));
        Ok(())
    }

    fn draw(&mut self, elapsed: Duration) -> Result<()> {
        self.shell.load_fonts()?;
        let Self { shell, session, panels, renderer, .. } = self;
        let started = Instant::now();
        shell.imgui.io_mut().update_delta_time(elapsed);
        let ui = shell.imgui.new_frame();
        let corner = panels.draw(ui, session);
        shell.platform.prepare_render(ui, &shell.window);
        let overlay = shell.imgui.render();
        let ui_time = started.elapsed();

        let corner = (corner * shell.window.scale_factor() as f32).as_uvec2();
        let view = UVec2::from(<[u32; 2]>::from(shell.window.inner_size())).saturating_sub(corner).as_vec2();
        let scale = session.resolution.min(Options::MAX_SIDE as f32 / view.max_element());
        session.options.size = (view * scale).round().max(Vec2::ONE).as_uvec2().into();
        let style = session.document.shown();
        let frame = Frame {
            time: session.time,
            history: History::Live,
            controls: &session.cast.controls,
            options: session.options,
            ..Frame::new(&style, session.camera)
        };
        shell.swapchain.mode = session.present_mode;
        crate::present::show(
            renderer,
            &frame,
            &mut shell.swapchain,
            corner.into(),
            shell.font.as_ref().zip(Some(overlay)),
        )?;
        session.stats.add(renderer.take_timings(), ui_time);
        session.machine.memory_bytes = renderer.gpu().reserved_bytes();

        let models: Vec<&str> = session.cast.members.iter().map(|member| member.model.name.as_str()).collect();
        let unsaved = if session.has_unsaved_work() { "*" } else { "" };
        shell.set_title(format!("{} | {}{unsaved} - inkhull", models.join(", "), session.document.origin.name()));
        Ok(())
    }

    fn keep_as_drawn(&mut self) {
        let session = &self.session;
        self.drawn = self.staged.clone().map(|staged| Drawn {
            staged,
            document: session.document.clone(),
            options: session.options,
            resolution: session.resolution,
        });
    }

    /// Returns to the last settings that could be drawn, and says why. A second failure ends the app.
    fn go_back(&mut self, error: Error) -> Result<()> {
        let Some(drawn) = self.drawn.take().filter(|_| !error.is_fatal()) else { return Err(error) };
        let session = &mut self.session;
        if !drawn.staged.has_models_of(&session.cast) {
            session.set_cast(drawn.staged.cast.clone());
        }
        (session.crowd, session.options, session.resolution) = (drawn.staged.crowd, drawn.options, drawn.resolution);
        (session.document, session.search) = (drawn.document, None);
        session.notices.error(error);
        self.pace.stir();
        Ok(())
    }
}

impl Error {
    /// Whether the app cannot go on.
    pub(super) fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::Interrupted
                | Self::Gpu(gpu::Error::DeviceLost)
                | Self::Render(render::Error::Gpu(gpu::Error::DeviceLost))
        )
    }
}
