//! Serves the panels' requests, and watches the files that make more.

use super::{App, Error, Job, Result, loading};
use crate::{
    style::Style,
    ui::{Origin, Purpose, Request, Stake, file_name},
};
use std::time::Duration;

impl App {
    /// Finishes the job that has ended, and takes up what has been asked for. Only a fatal error comes out.
    pub(super) fn serve(&mut self) -> Result<()> {
        self.finish(|app| &mut app.job)?;
        self.finish(|app| &mut app.staging.job)?;
        self.finish(|app| &mut app.calibration.job)?;
        self.look_at_export().map_or(Ok(()), |outcome| self.report(outcome))?;
        for request in std::mem::take(&mut self.session.requests) {
            // Nothing is drawn beside the measurement, and quitting must not lose a picture that waits for it.
            let waits = match request {
                Request::Screenshot => true,
                Request::Quit => self.session.requests.iter().any(|held| matches!(held, Request::Screenshot)),
                _ => false,
            };
            if waits && self.calibration.job.is_some() {
                self.session.requests.push(request);
                continue;
            }
            let outcome = self.take_up(request);
            self.report(outcome)?;
        }
        while self.running_job().is_none()
            && self.held.is_none()
            && let Some(request) = self.waiting.pop_front()
        {
            self.job = self.job_for(request);
            self.pace.stir();
        }
        if self.job.is_none() && self.pace.is_stirred() {
            self.job = self.font_job();
        }
        self.calibrate().or_else(|error| self.report(Err(error)))?;
        self.session.notices.busy = self.running_job().map(|job| job.label.clone()).or_else(|| self.staging.label());
        self.watch();
        Ok(())
    }

    /// The one that the window tells of.
    pub(super) fn running_job(&self) -> Option<&Job<Self>> {
        self.job.as_ref().or(self.staging.job.as_ref()).or(self.calibration.job.as_ref())
    }

    /// Takes the last step of the job in this `slot`, if it has ended, and puts what it brings on stage.
    fn finish(&mut self, slot: fn(&mut Self) -> &mut Option<Job<Self>>) -> Result<()> {
        let Some(job) = slot(self).take_if(|job| job.ends_within(Duration::ZERO)) else { return Ok(()) };
        let essential = job.essential;
        match job.finish(self).and_then(|()| self.stage().or_else(|error| self.go_back(error))) {
            Err(error) if essential => Err(error),
            outcome => self.report(outcome),
        }
    }

    fn take_up(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Interrupt if self.session.has_unsaved_work() => return Err(Error::Interrupted),
            Request::Quit if self.session.is_exporting() => self.panels.export.asks_to_stop = true,
            Request::Quit | Request::Interrupt => self.once_safe(Stake::All, |app| {
                app.quits = true;
                Ok(())
            })?,
            Request::Answer(true) => self.held.take().map_or(Ok(()), |deed| deed(self))?,
            Request::Answer(false) => {
                self.held = None;
                // What was dropped with a file was meant for that.
                self.waiting.retain(|request| !matches!(request, Request::Chosen(..)));
            }
            Request::ChooseStyle(name) => self.once_safe(Stake::Style, move |app| {
                app.session.set_style(Origin::BuiltIn(name), Style::built_in(name)?);
                Ok(())
            })?,
            Request::ChooseRamp(setting, name) => self.once_safe(Stake::Ramp, move |app| {
                app.session.put(None, setting, name);
                Ok(())
            })?,
            Request::PutOffRecovery => drop(self.take_orphan(None)),
            Request::DiscardRecovery => self.take_orphan(None).map_or(Ok(()), |slot| slot.discard())?,
            Request::Complain(error) => self.session.notices.error(error),
            Request::Chosen(Purpose::SaveScene, path) => self.save_scene(path)?,
            Request::Browse(purpose) => self.panels.browse(purpose, &self.session),
            Request::Chosen(Purpose::SaveStyle, path) => self.save_style(path)?,
            Request::Chosen(Purpose::SaveRamp, path) => self.save_ramp(&path)?,
            Request::Chosen(Purpose::SavePose, path) => self.save_pose(path)?,
            Request::Chosen(Purpose::Export(format, _), path) => self.start_export(format, path)?,
            Request::Chosen(Purpose::Sound, path) => self.session.export.sound = Some(path),
            Request::Screenshot => self.screenshot()?,
            Request::CopyCommandLine => self.copy_command_line()?,
            slow => self.waiting.push_back(slow),
        }
        Ok(())
    }

    fn report(&mut self, outcome: Result<()>) -> Result<()> {
        self.pace.stir();
        // A window that is minimised draws no frame, which would do this.
        self.review();
        match outcome {
            Err(error) if !error.is_fatal() => self.session.notices.error(error),
            outcome => outcome?,
        }
        Ok(())
    }

    fn job_for(&mut self, request: Request) -> Option<Job<Self>> {
        match request {
            Request::Chosen(Purpose::Picture(pattern, setting), path) => Some(loading::picture(pattern, setting, path)),
            Request::Chosen(Purpose::Open, path) => self.open(path),
            Request::Chosen(Purpose::Motion, path) => Some(self.motion(path)),
            Request::Chosen(Purpose::Add, path) => Some(self.add(path)),
            Request::Chosen(Purpose::Background, path) => Some(loading::background(path)),
            Request::NewScene => Some(self.model(None)),
            Request::ReopenLast => Some(Self::last_scene()),
            Request::Recover => self.recover(),
            Request::ReloadModels => Some(self.reload_models()),
            Request::ReloadScene => {
                let path = self.session.scene_file()?;
                self.session.notices.inform(format!("Another program has changed {}", file_name(&path)));
                self.open(path)
            }
            Request::ReloadStyle => Some(self.reload_style()),
            Request::ReloadShaders => self.session.shaders.clone().map(loading::shaders),
            Request::RecordBenchmark => Some(self.record_benchmark()),
            _ => None,
        }
    }

    fn watch(&mut self) {
        let session = &self.session;
        let of_models =
            session.cast.members.iter().flat_map(|member| member.model.sources.iter().chain(member.repertoire.files()));
        let of_style = session.edited.style.picture_files().chain(session.edited.origin.file());
        let included = session.shaders.as_ref().map(|folder| folder.join("lib"));
        let scene_file = session.scene_file();
        self.watcher.watch(
            (of_models.map(|path| (path.as_path(), Request::ReloadModels)))
                .chain(scene_file.as_deref().map(|path| (path, Request::ReloadScene)))
                .chain(of_style.map(|path| (path, Request::ReloadStyle)))
                .chain(
                    session.shaders.iter().chain(&included).map(|folder| (folder.as_path(), Request::ReloadShaders)),
                ),
        );
    }
}
