//! One frame of the window, and when the next is due.

use super::{
    App, Error, Result,
    state::{Drawn, Workload},
};
use crate::{
    present,
    render::{self, Frame, History, Options},
    ui::Snapshot,
};
use glam::{UVec2, Vec2};
use std::time::{Duration, Instant};

const JOB_POLL: Duration = Duration::from_millis(30);
const READY_POLL: Duration = Duration::from_millis(5);

impl App {
    /// Asks for a frame if one is due. Otherwise gives the time at which to look again, if there is one.
    pub(super) fn schedule(&mut self, now: Instant) -> Option<Instant> {
        let (pace, news_passes) = (&self.pace, self.session.notices.deadline());
        let stirred = pace.is_stirred() || now < pace.awake_until || news_passes.is_some_and(|end| end <= now);
        let job = self.running_job();
        // A benchmark gets the GPU to itself.
        let runs = job.map_or(self.session.is_moving(), |job| !job.needs_the_gpu);
        let poll = job.map(|_| now + JOB_POLL);
        if (stirred || runs) && !self.shell.is_minimized() {
            self.shell.window.request_redraw();
        } else {
            self.pace.rests = true;
        }
        poll.or(self.exporter.alarm()).or(news_passes.filter(|&end| end > now))
    }

    pub(super) fn frame(&mut self) -> Result<()> {
        if self.shell.is_minimized() {
            return Ok(());
        }
        let elapsed = self.pace.begin_frame();
        if std::mem::take(&mut self.pace.rests) {
            self.session.stats.wake();
        } else if self.session.playing && self.session.is_moving() {
            self.session.time += elapsed.as_secs_f64() * f64::from(self.session.speed);
        }
        self.input.deliver(&mut self.shell, &mut self.panels, &mut self.session);
        if !self.input.queue.is_empty() {
            self.pace.stir();
        }
        self.session.search_crowd();
        self.draw(elapsed).or_else(|error| self.go_back(error))
    }

    fn draw(&mut self, elapsed: Duration) -> Result<()> {
        self.shell.load_fonts()?;
        self.session.keep_playing(self.panels.export.sets_up_a_film());
        self.session.follow_tour();
        let Self { shell, session, panels, .. } = self;
        let started = Instant::now();
        shell.imgui.io_mut().update_delta_time(elapsed);
        let ui = shell.imgui.new_frame();
        let area = panels.draw(ui, session);
        shell.platform.prepare_render(ui, &shell.window);
        // A whole drag is one step of undo.
        let is_settled = !ui.is_any_item_active() && !ui.is_any_mouse_down() && session.search.is_none();
        panels.awaits_tooltip.then(|| self.pace.await_tooltip());
        let ui_time = started.elapsed();
        let staged = self.stage();
        let snapshot = (self.pace.is_stirred() || self.session.search.is_some()).then(|| self.session.snapshot());
        if let Some(snapshot) = snapshot.as_ref().filter(|_| staged.is_ok()) {
            self.review();
            is_settled.then(|| self.session.checkpoint(snapshot.clone()));
        }
        self.highlight();
        let staged = staged.and_then(|()| self.pick());
        let Self { shell, session, renderer, .. } = self;
        // imgui's frame must end even after an error.
        let overlay = shell.imgui.render();
        staged?;

        let window = UVec2::from(<[u32; 2]>::from(shell.window.inner_size()));
        let corners = area.map(|corner| (corner * shell.window.scale_factor() as f32).round().as_uvec2().min(window));
        let view = (corners[1] - corners[0]).as_vec2();
        let scale = session.resolution.min(Options::MAX_SIDE as f32 / view.max_element());
        session.options.size = (view * scale).round().max(Vec2::ONE).as_uvec2().into();
        let started = Instant::now();
        session.stage.move_to(renderer, session.time)?;
        let moving_ms = started.elapsed().as_secs_f64() * 1e3;
        let style = session.edited.shown();
        let frame = Frame {
            roll: session.roll,
            orthographic: session.orthographic,
            time: session.time,
            history: History::Live,
            controls: &session.stage.cast().unwrap_or(&session.cast).controls,
            background: session.background.as_ref(),
            options: session.options,
            ..Frame::new(&style, session.camera)
        };
        shell.swapchain.mode = session.present_mode;
        // A frame beside the measurement would skew it, and it is kept for good.
        let is_measuring = self.calibration.job.is_some();
        let shown = present::show(
            renderer,
            (&frame, is_measuring),
            (&mut shell.swapchain, &shell.window),
            corners,
            shell.font.as_ref().zip(Some(overlay)),
        );
        if matches!(shown, Err(render::Error::NotReady)) {
            // The wait is no frame's time, and the clips do not jump by it.
            self.pace.rests = true;
            if !is_measuring {
                self.staging.unready_since.get_or_insert_with(Instant::now);
                self.pace.stir();
            }
            // Where nothing waits for the display, asking again at once would take a core from the work.
            std::thread::sleep(READY_POLL);
            return Ok(());
        }
        self.staging.unready_since = None;
        shown?;
        self.calibration.quiet_frames = self.calibration.quiet_frames.saturating_add(1);
        renderer.lacked_room().then(|| self.pace.stir());
        let mut timings = renderer.take_timings();
        timings.iter_mut().for_each(|timing| timing.cpu_ms += moving_ms);
        if let Some(reason) = timings.iter().find_map(|timing| timing.fallback)
            && self.fallbacks_told.insert(reason)
        {
            session.notices.inform(reason);
        }
        let rows = session.stats.digest.passes.len();
        session.stats.add(timings, ui_time);
        // The timings' card takes its height from the frame before.
        (session.stats.digest.passes.len() > rows).then(|| self.pace.stir());
        session.machine.memory_bytes = renderer.gpu().reserved_bytes();

        let unsaved = if self.has_unsaved_work { "*" } else { "" };
        shell.set_title(format!("{} | {}{unsaved} - inkhull", session.title(), session.edited.origin.name()));
        self.keep_as_drawn(snapshot);
        Ok(())
    }

    fn keep_as_drawn(&mut self, snapshot: Option<Snapshot>) {
        let (session, before) = (&self.session, self.drawn.take());
        let workload = Workload {
            stage: self.staging.version,
            edited: session.edited.clone(),
            options: session.options,
            controls: session.cast.controls.clone(),
            camera: (!session.touring).then_some(session.camera),
            present_mode: session.present_mode,
        };
        if before.as_ref().is_none_or(|before| before.workload != workload) {
            self.session.stats.restart();
        }
        // A cast that is still being prepared has not been drawn.
        let snapshot = snapshot.filter(|_| self.staging.job.is_none()).or(before.map(|before| before.snapshot));
        self.drawn = snapshot.map(|snapshot| Drawn { snapshot, resolution: self.session.resolution, workload });
        if self.session.awaits_timings() {
            self.pace.stir();
        }
    }

    /// Returns to the last settings that could be drawn, and says why. A second failure ends the app.
    pub(super) fn go_back(&mut self, error: Error) -> Result<()> {
        let Some(drawn) = self.drawn.take().filter(|_| !error.is_fatal()) else { return Err(error) };
        let session = &mut self.session;
        session.restore(drawn.snapshot.clone());
        session.resolution = drawn.resolution;
        session.notices.error(error);
        // During the measurement no frame is drawn that could take its place.
        self.drawn = self.calibration.job.is_some().then_some(drawn);
        self.pace.stir();
        Ok(())
    }
}
