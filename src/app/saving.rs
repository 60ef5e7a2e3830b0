//! Scenes, styles, ramps, poses, screenshots and benchmark reports.

use super::{App, Error, Job, Result};
use crate::{
    document::Document,
    files::Gate,
    import,
    style::{Kind, Setting, Value},
    ui::file_name,
};
use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

impl App {
    pub(super) fn save_scene(&mut self, path: PathBuf) -> Result<()> {
        self.admit(&path, &["toml"])?;
        self.session.document().save(&path)?;
        self.saved(&path, "");
        self.session.mark_as_saved(path);
        self.keep_as_last();
        Ok(())
    }

    pub(super) fn save_style(&mut self, path: PathBuf) -> Result<()> {
        if Document::is_scene_file(&path) {
            return Err(Error::Other(format!("{} is the name of a scene, not of a style", file_name(&path))));
        }
        // A style that was opened under another kind of name is still saved to its own file.
        if self.session.edited.origin.saved_to() != Some(&path) {
            self.admit(&path, &["toml"])?;
        }
        let edited = &self.session.edited;
        edited.style.save_as(edited.origin.saved_to().unwrap_or(&path), &path)?;
        let without = if edited.ramp.is_some() { ", without the edited ramp, which is in no file yet" } else { "" };
        self.saved(&path, without);
        self.session.mark_style_as_saved(path);
        Ok(())
    }

    pub(super) fn save_ramp(&mut self, path: &Path) -> Result<()> {
        let Some(ramp) = &self.session.edited.ramp else { return Ok(()) };
        self.admit(path, &["png"])?;
        ramp.picture().save(path)?;
        self.saved(path, "");
        self.session.put(None, Setting::find("ramp.image")?, Value::Text(path.to_string_lossy().into()));
        Ok(())
    }

    pub(super) fn save_pose(&mut self, path: PathBuf) -> Result<()> {
        self.admit(&path, &["pose"])?;
        let pose = self.session.pose();
        import::save_pose(&path, &self.session.member().model, &pose)?;
        self.saved(&path, "");
        self.session.mark_pose_as_saved(path, pose);
        Ok(())
    }

    /// A scene, a style, a ramp or a pose may replace its own file, and no other that the scene is made of.
    fn admit(&self, path: &Path, extensions: &'static [&'static str]) -> Result<()> {
        let (gate, members) = (Gate::default(), &self.session.cast.members);
        let of_models = members.iter().flat_map(|member| member.model.files());
        let maps = self.session.edited.style.picture_files_of(Kind::Map);
        (gate.protect(of_models).and(gate.protect(maps)).and(gate.protect(&self.session.background_file)))
            .and_then(|()| gate.admit(path, extensions))
            .map_err(|refusal| Error::Other(refusal.to_string()))
    }

    fn saved(&mut self, path: &Path, remark: &str) {
        self.watcher.accept(path);
        self.remember(path);
        self.session.notices.inform(format!("Saved {}{remark}", file_name(path)));
    }

    /// Saves the picture, without the panels.
    pub(super) fn screenshot(&mut self) -> Result<()> {
        // What is shown may be highlighted, or an earlier picture that stands in for one that is not ready.
        self.session.selection.end_highlight();
        self.renderer.set_blocking(true);
        let drawn = (|| {
            self.frame()?;
            while !self.renderer.finish_whole()? && !self.shell.is_minimized() {
                self.frame()?;
            }
            Ok::<_, Error>(())
        })();
        self.renderer.set_blocking(false);
        drawn?;
        let pixels = self.renderer.pixels()?;
        let save = |path: &Path| pixels.save(path).map_err(|cause| Error::File { path: path.into(), cause });
        let [path] = into_new_files(Path::new("."), "inkhull", ["png"], |[path]| save(path))?;
        self.session.notices.inform(format!("Saved {}", path.display()));
        Ok(())
    }

    pub(super) fn copy_command_line(&mut self) -> Result<()> {
        let words = arguments(&self.session.document())?;
        let words = ["inkhull"].into_iter().chain(words.iter().map(String::as_str));
        let line = super::quoting::command_line(words).map_err(|cause| Error::Other(cause.to_string()))?;
        let done = self.clipboard.copy(&line).map_or("There is no clipboard, so here it is", |()| "Copied");
        self.session.notices.inform(format!("{done}:\n{line}"));
        Ok(())
    }

    /// Runs `inkhull bench` on the present scene, so the report is just what that command line gives.
    pub(super) fn record_benchmark(&self) -> Job<Self> {
        // It starts where the clips do, so that two recordings of one scene are of the same frames.
        let (document, device) = (Document { time: 0.0, ..self.session.document() }, self.session.machine.device.index);
        let bench = move |[json, html]: &[PathBuf; 2]| {
            let arguments = [arguments(&document)?, vec![format!("--device={device}")]].concat();
            let run = |program| {
                let mut command = Command::new(program);
                command.arg("bench").args(&arguments).arg("--json").arg(json).arg("--html").arg(html);
                command.stdout(Stdio::inherit()).output()
            };
            let output =
                std::env::current_exe().and_then(run).map_err(|cause| Error::File { path: "inkhull".into(), cause })?;
            let failure = || Error::Other(format!("the benchmark failed: {}", String::from_utf8_lossy(&output.stderr)));
            output.status.success().then_some(()).ok_or_else(failure)
        };
        let mut job = Job::new("Recording a benchmark".into(), move || {
            let [json, html] = into_new_files(Path::new("."), "inkhull-bench", ["json", "html"], bench)?;
            Ok(move |app: &mut App| {
                app.session.notices.inform(format!("Saved {} and {}", json.display(), file_name(&html)));
                Ok(())
            })
        });
        job.needs_the_gpu = true;
        job
    }
}

/// The flags that make `document`. Where flags cannot say it all, it is saved as a new scene file, which they name.
fn arguments(document: &Document) -> Result<Vec<String>> {
    let saved = || into_new_files(Path::new("."), "inkhull", [Document::EXTENSION], |[path]| Ok(document.save(path)?));
    document.arguments().map_or_else(|| saved().map(|[path]| vec![path.to_string_lossy().into()]), Ok)
}

/// Has `fill` write `NAME-001.EXTENSION` for each extension, with the first number that no file has.
pub fn into_new_files<const N: usize>(
    folder: &Path,
    name: &str,
    extensions: [&str; N],
    fill: impl FnOnce(&[PathBuf; N]) -> Result<()>,
) -> Result<[PathBuf; N]> {
    let in_folder = |cause| Error::File { path: folder.into(), cause };
    let absolute = std::path::absolute(folder).map_err(in_folder)?;
    for number in 1_u32.. {
        let paths = extensions.map(|extension| absolute.join(format!("{name}-{number:03}.{extension}")));
        if paths.iter().any(|path| path.symlink_metadata().is_ok()) {
            continue;
        }
        // Making the first file takes the number, even from another inkhull that is counting too.
        match File::create_new(&paths[0]) {
            Err(cause) if cause.kind() == io::ErrorKind::AlreadyExists => continue,
            taken => drop(taken.map_err(in_folder)?),
        }
        return fill(&paths).inspect_err(|_| _ = fs::remove_file(&paths[0])).map(|()| paths);
    }
    unreachable!("no folder holds that many files")
}
