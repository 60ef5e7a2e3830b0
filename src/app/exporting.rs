//! The window's export. It films on a thread and a device of its own, just as `render` does, so the window stays
//! alive and can even go on to another scene.

use super::{App, Error, Job, Result};
use crate::{
    document::{Filming, Loaded},
    files::Gate,
    film::{self, Format, Progress, Take},
    gpu::Gpu,
    render::Renderer,
    ui::file_name,
};
use std::{path::PathBuf, time::Duration};

impl App {
    pub(super) fn start_export(&mut self, format: Format, path: PathBuf) -> Result<()> {
        let session = &mut self.session;
        session.output_size = Some(session.size_of_output());
        let (mut document, gate) = (session.document(), Gate::default());
        if format != Format::Still {
            document.time = 0.0;
        }
        let (output, style) = (session.output(path, format), session.edited.shown().into_owned());
        let (cast, filming, background) = (session.cast.clone(), session.filming.clone(), session.background.clone());
        let filming = if session.touring { filming } else { Filming::new(document.camera.clone()) };

        let of_models = cast.members.iter().flat_map(|member| member.model.files());
        (document.protect(&gate).and(gate.protect(of_models)))
            .and(gate.protect(style.picture_files().chain(session.background_file.as_deref())))
            .map_err(film::Error::from)?;
        output.admit(&gate, document.picture.background.is_none())?;

        let (gpu, progress) = (self.exporter.gpu.clone(), Progress::new(indicatif::ProgressBar::hidden()));
        let (watched, name) = (progress.clone(), file_name(&output.path).into_owned());
        let measuring = self.calibration.measuring.clone();
        let job = Job::new(format!("Exporting {name}"), move || {
            drop(measuring.lock());
            let run = || -> Result<_, film::Error> {
                let mut loaded = Loaded::new(cast, background, &document, &style)?;
                let mut renderer = Renderer::new(&Gpu::new(&gpu).map_err(crate::render::Error::from)?)?;
                let (stage, first) = loaded.stage(&mut renderer, &document, &style, &filming)?;
                film::film(Take::new(&output, &mut renderer, (stage, filming, first), false)?, &gate, &progress)
            };
            let outcome = run();
            Ok(move |app: &mut App| {
                let news = match outcome.map(|summary| (summary.frames, summary.rate())) {
                    Ok((frames, Some(rate))) => format!("Exported {name}: {frames} frames, {rate:.1} a second"),
                    Ok(_) => format!("Exported {name}"),
                    Err(film::Error::Cancelled) => format!("Cancelled the export of {name}"),
                    Err(error) => return Err(Error::Other(format!("{name} was not exported: {error}"))),
                };
                app.session.notices.inform(news);
                Ok(())
            })
        });
        (self.exporter.running, self.session.exporting) = (Some((job, watched.clone())), Some(watched));
        Ok(())
    }

    /// Has the window show how far the export has come. Gives the outcome of one that has ended.
    pub(super) fn look_at_export(&mut self) -> Option<Result<()>> {
        let exporter = &mut self.exporter;
        if let Some((job, _)) = exporter.running.take_if(|(job, _)| job.ends_within(Duration::ZERO)) {
            self.session.exporting = None;
            return Some(job.finish(self));
        }
        if exporter.has_news() {
            self.shell.window.request_redraw();
        }
        None
    }
}
