//! Serves the panels' requests, and watches the files that make more.

use super::{App, Error, Job, Result, loading};
use crate::ui::{Origin, Purpose, Request};
use std::time::Duration;

impl App {
    /// Finishes the job that has ended, and takes up what has been asked for. Only a fatal error comes out.
    pub(super) fn serve(&mut self) -> Result<()> {
        if let Some(job) = self.job.take_if(|job| job.ends_within(Duration::ZERO)) {
            let essential = job.essential;
            match job.finish(self) {
                Err(error) if essential => return Err(error),
                outcome => self.report(outcome)?,
            }
        }
        for request in std::mem::take(&mut self.session.requests) {
            let outcome = self.take_up(request);
            self.report(outcome)?;
        }
        while self.job.is_none()
            && let Some(request) = self.waiting.pop_front()
        {
            self.job = self.job_for(request);
            self.pace.stir();
        }
        if self.job.is_none() && self.pace.is_stirred() {
            self.job = self.font_job();
        }
        self.session.notices.busy = self.job.as_ref().map(|job| job.label.clone()).or_else(|| self.calibration.label());
        self.watch();
        Ok(())
    }

    fn take_up(&mut self, request: Request) -> Result<()> {
        match request {
            Request::Interrupt if self.session.style_is_unsaved() => return Err(Error::Interrupted),
            Request::Quit | Request::Interrupt => self.quits = true,
            Request::Browse(purpose) => self.panels.browse(purpose, &self.session),
            Request::Chosen(Purpose::SaveStyle, path) => self.save_style(path)?,
            Request::Chosen(Purpose::SaveRamp, path) => self.save_ramp(&path)?,
            Request::Chosen(Purpose::SavePose, path) => self.save_pose(path)?,
            Request::Screenshot => self.screenshot()?,
            Request::CopyCommandLine => self.copy_command_line()?,
            slow => self.waiting.push_back(slow),
        }
        Ok(())
    }

    fn report(&mut self, outcome: Result<()>) -> Result<()> {
        self.pace.stir();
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
            Request::LoadModel(path) => Some(self.model(path)),
            Request::ReloadModels => Some(self.reload_models()),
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
        let style_file = if let Origin::File(path) = &session.edited.origin { Some(path.as_path()) } else { None };
        let of_style = session.edited.style.picture_files().chain(style_file);
        let included = session.shaders.as_ref().map(|folder| folder.join("lib"));
        self.watcher.watch(
            (of_models.map(|path| (path.as_path(), Request::ReloadModels)))
                .chain(of_style.map(|path| (path, Request::ReloadStyle)))
                .chain(
                    session.shaders.iter().chain(&included).map(|folder| (folder.as_path(), Request::ReloadShaders)),
                ),
        );
    }
}
