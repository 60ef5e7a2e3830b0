//! Serves the panels' requests. Whatever reads a file runs on another thread.

use super::{App, Error, Result, Staging};
use crate::{
    files::has_extension,
    import,
    model::{Controls, Model, Pose},
    render::Shaders,
    style::{Setting, Style, Value},
    ui::{self, Cast, Member, Origin, Purpose, Request, file_name},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

/// What a job leaves for the main thread to do.
type Finish = Box<dyn FnOnce(&mut App) -> Result<()> + Send>;

pub struct Job {
    /// What it does, and since when.
    label: (String, Instant),
    thread: JoinHandle<Result<Finish>>,
    /// Whether its failure ends the app.
    essential: bool,
    pub needs_the_gpu: bool,
}

impl Job {
    pub fn new<F>(label: String, work: impl FnOnce() -> Result<F> + Send + 'static) -> Self
    where
        F: FnOnce(&mut App) -> Result<()> + Send + 'static,
    {
        let thread = thread::spawn(|| Ok(Box::new(work()?) as Finish));
        Self { label: (label, Instant::now()), thread, essential: false, needs_the_gpu: false }
    }

    /// Waits until it is done, or until it has run for `time`.
    pub fn ends_within(&self, time: Duration) -> bool {
        while !self.thread.is_finished() && self.label.1.elapsed() < time {
            thread::sleep(Duration::from_millis(2));
        }
        self.thread.is_finished()
    }
}

pub fn first_job(load: impl FnOnce() -> Result<Cast> + Send + 'static, staging: Staging) -> Job {
    let work = move || {
        let cast = load()?;
        Ok(move |app: &mut App| {
            cast.members.iter().flat_map(|member| member.model.sources.first()).for_each(|path| app.remember(path));
            let Staging { crowd, time, eye, target, fov } = staging;
            (app.session.crowd, app.session.time, app.session.camera.fov) = (crowd, time, fov);
            app.session.framing = true;
            app.recast(cast)?;
            let camera = &mut app.session.camera;
            let target = target.unwrap_or(camera.target);
            (camera.eye, camera.target) = (eye.unwrap_or(camera.eye - camera.target + target), target);
            app.session.framing = eye.or(staging.target).is_none();
            Ok(())
        })
    };
    Job { essential: true, ..Job::new("Loading".into(), work) }
}

impl App {
    /// Finishes the job that has ended, and takes up what has been asked for. Only a fatal error comes out.
    pub(super) fn serve(&mut self) -> Result<()> {
        if let Some(job) = self.job.take_if(|job| job.thread.is_finished()) {
            let crashed = |_| Err(Error::Other(format!("{} failed, through a fault in inkhull", job.label.0)));
            match job.thread.join().unwrap_or_else(crashed).and_then(|finish| finish(self)) {
                Err(error) if job.essential => return Err(error),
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
        self.session.notices.busy = self.job.as_ref().map(|job| job.label.clone());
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

    fn job_for(&mut self, request: Request) -> Option<Job> {
        match request {
            Request::Chosen(Purpose::Picture(pattern, setting), path) => Some(picture(pattern, setting, path)),
            Request::Chosen(Purpose::Open, path) => self.open(path),
            Request::LoadModel(path) => Some(model(path)),
            Request::ReloadModels => Some(self.reload_models()),
            Request::ReloadStyle => Some(self.reload_style()),
            Request::ReloadShaders => self.shaders.clone().map(shaders),
            Request::RecordBenchmark => Some(self.record_benchmark()),
            _ => None,
        }
    }

    /// Tells from its name what a file is.
    fn open(&mut self, path: PathBuf) -> Option<Job> {
        let holds = |extensions: &[&str]| {
            path.read_dir().into_iter().flatten().flatten().any(|entry| has_extension(&entry.path(), extensions))
        };
        if has_extension(&path, &ui::STYLE_EXTENSIONS) {
            Some(style(path))
        } else if has_extension(&path, &ui::PICTURE_EXTENSIONS) {
            Some(picture(None, Setting::find("ramp.image").ok()?, path))
        } else if has_extension(&path, &["pose"]) {
            Some(self.pose(path))
        } else if has_extension(&path, &["vrma"]) || holds(&["pose"]) && !holds(&import::MODEL_EXTENSIONS) {
            Some(self.motion(path))
        } else if self.session.unsaved_pose().is_some() {
            self.panels.ask_before(Request::LoadModel(Some(path)));
            None
        } else {
            Some(model(Some(path)))
        }
    }

    /// Puts `cast` on stage, or leaves all as it was.
    fn recast(&mut self, cast: Cast) -> Result<()> {
        let earlier = std::mem::replace(&mut self.session.cast, cast);
        let staged = self.stage();
        let cast = std::mem::replace(&mut self.session.cast, earlier);
        staged.map(|()| self.session.set_cast(cast))
    }

    pub(super) fn remember(&mut self, path: &Path) {
        self.panels.remembered.opened(std::path::absolute(path).unwrap_or(path.into()));
    }

    fn opened(&mut self, path: &Path) {
        self.remember(path);
        self.session.notices.inform(format!("Opened {}", file_name(path)));
    }

    fn pose(&self, path: PathBuf) -> Job {
        let (member, model) = (self.session.selected, self.session.member().model.clone());
        Job::new(loading(&path), move || {
            let (pose, warnings) = import::load_pose_and_warnings(&path, &model)?;
            Ok(move |app: &mut App| {
                app.opened(&path);
                warnings.iter().for_each(|warning| app.session.notices.inform(warning));
                let Cast { members, controls } = &mut app.session.cast;
                controls[member].pose = Some(pose.clone());
                // A pose is meant to be seen as it was saved, not on top of a clip.
                (members[member].clip, members[member].pose_file) = (None, Some((path, pose)));
                Ok(())
            })
        })
    }

    fn motion(&self, path: PathBuf) -> Job {
        let (index, mut member) = (self.session.selected, self.session.member().clone());
        Job::new(loading(&path), move || {
            member.clip = Some(import::load_motion(&path, Arc::make_mut(&mut member.model))?);
            member.motions.push(path.clone());
            Ok(move |app: &mut App| {
                let mut cast = app.session.cast.clone();
                cast.members[index] = member;
                app.recast(cast)?;
                (app.session.time, app.session.playing) = (0.0, true);
                app.opened(&path);
                Ok(())
            })
        })
    }

    fn reload_models(&self) -> Job {
        let members = self.session.cast.members.clone();
        Job::new("Reloading the model".into(), move || {
            let reload = |member: &Member| {
                let mut model = read_model(member.model.sources.first())?;
                member.motions.iter().try_for_each(|path| import::load_motion(path, &mut model).map(drop))?;
                Ok(model)
            };
            let models: Vec<Model> = members.iter().map(reload).collect::<Result<_>>()?;
            Ok(move |app: &mut App| {
                let mut cast = app.session.cast.clone();
                for ((member, controls), model) in cast.members.iter_mut().zip(&mut cast.controls).zip(models) {
                    renew(member, controls, model);
                }
                // The camera stays where it is.
                let framing = std::mem::take(&mut app.session.framing);
                let outcome = app.recast(cast);
                app.session.framing = framing;
                outcome.map(|()| app.session.notices.inform("Reloaded the model"))
            })
        })
    }

    fn reload_style(&self) -> Job {
        let origin = self.session.document.origin.clone();
        Job::new("Reloading the style".into(), move || {
            let new = if let Origin::File(path) = &origin { Some(Style::open(path)?) } else { None };
            Ok(move |app: &mut App| {
                let session = &mut app.session;
                if let Some(new) = new.filter(|_| session.document.origin == origin)
                    && let Some(old) = session.saved.insert(origin, new.clone())
                {
                    session.document.merge(&old, &new);
                }
                session.document.style.reload_pictures()?;
                session.notices.inform("Reloaded the style");
                Ok(())
            })
        })
    }

    fn watch(&mut self) {
        let session = &self.session;
        let of_models =
            session.cast.members.iter().flat_map(|member| member.model.sources.iter().chain(&member.motions));
        let style_file = if let Origin::File(path) = &session.document.origin { Some(path.as_path()) } else { None };
        let of_style = session.document.style.picture_files().chain(style_file);
        self.watcher.watch(
            (of_models.map(|path| (path.as_path(), Request::ReloadModels)))
                .chain(of_style.map(|path| (path, Request::ReloadStyle)))
                .chain(self.shaders.as_deref().map(|folder| (folder, Request::ReloadShaders))),
        );
    }
}

fn loading(path: &Path) -> String {
    format!("Loading {}", file_name(path))
}

fn read_model(path: Option<&PathBuf>) -> Result<Model> {
    Ok(path.map_or_else(|| Ok(import::mascot()), |path| import::load(path))?)
}

/// Gives a member a new version of its model. Its clip and its pose carry over by name.
fn renew(member: &mut Member, controls: &mut Controls, model: Model) {
    /// The same index if it has the same name, as names may repeat.
    fn find<T>(old: &[T], index: usize, new: &[T], name: fn(&T) -> &str) -> Option<usize> {
        let same = |item: &T| name(item) == name(&old[index]);
        new.get(index).is_some_and(same).then_some(index).or_else(|| new.iter().position(same))
    }
    let old = std::mem::replace(&mut member.model, Arc::new(model));
    member.clip = member.clip.and_then(|clip| find(&old.clips, clip, &member.model.clips, |clip| &clip.name));
    for pose in controls.pose.iter_mut().chain(member.pose_file.as_mut().map(|(_, pose)| pose)) {
        let moved = |(&node, &offset)| Some((find(&old.nodes, node, &member.model.nodes, |node| &node.name)?, offset));
        *pose = pose.iter().filter_map(moved).collect::<Pose>();
    }
}

fn model(path: Option<PathBuf>) -> Job {
    Job::new(loading(path.as_deref().unwrap_or("the built-in character".as_ref())), move || {
        let model = read_model(path.as_ref())?;
        Ok(move |app: &mut App| {
            let news = match model.warnings.as_slice() {
                [] => format!("Opened {}", model.name),
                [first, ..] => format!(
                    "Opened {} with {} warning(s), listed under Character: {first}",
                    model.name,
                    model.warnings.len()
                ),
            };
            let (crowd, session) = (app.session.crowd, &mut app.session);
            // Another model needs another spacing.
            session.crowd.spacing = None;
            app.recast(Cast::of(model)).inspect_err(|_| app.session.crowd = crowd)?;
            path.iter().for_each(|path| app.remember(path));
            app.session.frame_scene();
            (app.session.time, app.session.options.cull_camera, app.session.search) = (0.0, None, None);
            app.session.notices.inform(news);
            Ok(())
        })
    })
}

fn style(path: PathBuf) -> Job {
    Job::new(loading(&path), move || {
        let style = Style::open(&path)?;
        Ok(move |app: &mut App| {
            app.opened(&path);
            app.session.set_style(Origin::File(path), style);
            Ok(())
        })
    })
}

fn picture(pattern: Option<String>, setting: &'static Setting, path: PathBuf) -> Job {
    Job::new(loading(&path), move || {
        let name = Value::Text(path.to_string_lossy().into());
        // A file that is no picture fails here, before anything has changed.
        Style::default().put(None, setting, name.clone())?;
        Ok(move |app: &mut App| {
            app.opened(&path);
            app.session.put(pattern.as_deref(), setting, name);
            if pattern.is_none() && setting.group() == "ramp" {
                app.session.use_ramp_model();
            }
            Ok(())
        })
    })
}

fn shaders(folder: PathBuf) -> Job {
    Job::new("Compiling the shaders".into(), move || {
        let shaders = Shaders::compile(&folder)?;
        Ok(move |app: &mut App| {
            app.renderer.set_shaders(shaders);
            // The overlay's pipeline is made with the font.
            app.shell.fonts_are_stale = true;
            app.session.notices.inform("Compiled the shaders");
            Ok(())
        })
    })
}
