//! The jobs that read files.

use super::{App, Job};
use crate::{
    document::{self, Actor, Cast, Choice, Document, Filming, Member, Stage},
    files::{self, Gate, has_extension},
    import,
    model::Model,
    render::{self, PreparedModel, Shaders},
    style::{Setting, Style, Value},
    ui::{self, Origin, Purpose, Request, file_name},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// Puts the document that the window starts with on stage.
pub fn first_job(document: Document, style: Style, gate: Gate) -> Job<App> {
    let mut job = Job::new("Loading".into(), move || {
        let cast = document.open_cast(&gate)?;
        let mut filming = Filming::new(document.camera.clone());
        filming.load()?;
        let prepared = Stage::prepare(&cast.models(), &style, &document.picture.options())?;
        Ok(move |app: &mut App| {
            cast.members.iter().flat_map(Member::file).for_each(|path| app.remember(path));
            cast.warnings().for_each(|warning| app.session.notices.inform(warning));
            let Document { crowd, time, camera, .. } = document;
            (app.session.crowd, app.session.time, app.session.camera.fov) = (crowd, time, camera.fov);
            app.session.framing = true;
            app.recast(cast, prepared)?;
            app.session.camera = camera.or(|| app.session.camera);
            app.session.framing = camera.eye.or(camera.target).is_none();
            app.session.touring = filming.moves();
            if filming.moves() {
                app.session.filming = filming;
            }
            Ok(())
        })
    });
    job.essential = true;
    job
}

impl App {
    /// Tells from its name what a file is.
    pub(super) fn open(&mut self, path: PathBuf) -> Option<Job<Self>> {
        let holds = |extensions| files::in_folder(&path, extensions).next().is_some();
        if has_extension(&path, &ui::STYLE_EXTENSIONS) {
            Some(style(path))
        } else if has_extension(&path, &ui::PICTURE_EXTENSIONS) {
            Some(picture(None, Setting::find("ramp.image").ok()?, path))
        } else if has_extension(&path, &import::POSE_EXTENSIONS) {
            Some(self.pose(path))
        } else if has_extension(&path, &import::MOTION_EXTENSIONS)
            || holds(&["pose"]) && !holds(&import::MODEL_EXTENSIONS)
        {
            Some(self.motion(path))
        } else if self.session.unsaved_pose().is_some() {
            self.panels.ask_before(Request::LoadModel(Some(path)));
            None
        } else {
            Some(self.model(Some(path)))
        }
    }

    fn opened(&mut self, path: &Path) {
        self.remember(path);
        self.session.notices.inform(format!("Opened {}", file_name(path)));
    }

    /// Prepares models on a job's thread, for the look that the window has now.
    fn preparer(&self) -> impl Fn(&[Arc<Model>]) -> Result<Vec<PreparedModel>, render::Error> + use<> {
        let (style, options) = (self.session.edited.style.clone(), self.session.options);
        move |models| Stage::prepare(models, &style, &options)
    }

    pub(super) fn model(&self, path: Option<PathBuf>) -> Job<Self> {
        let (kind, prepare) = (self.session.crowd.kind, self.preparer());
        Job::new(loading(path.as_deref().unwrap_or("the built-in character".as_ref())), move || {
            let actors = [Actor::of(path.clone())];
            let cast = match Cast::load(&actors, kind) {
                Err(document::Error::Import(import::Error::OnlyMotion { .. })) => None,
                cast => Some(cast?.enliven(&actors)),
            };
            let prepared = prepare(&cast.as_ref().map(Cast::models).unwrap_or_default())?;
            Ok(move |app: &mut App| {
                let Some(cast) = cast else {
                    // It waits for any model that was dropped with it.
                    app.waiting.extend(path.map(|path| Request::Chosen(Purpose::Motion, path)));
                    return Ok(());
                };
                let model = &cast.members[0].model;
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
                app.recast(cast, prepared).inspect_err(|_| app.session.crowd = crowd)?;
                path.iter().for_each(|path| app.remember(path));
                app.session.frame_scene();
                (app.session.time, app.session.options.cull_camera, app.session.search) = (0.0, None, None);
                app.session.notices.inform(news);
                Ok(())
            })
        })
    }

    fn pose(&self, path: PathBuf) -> Job<Self> {
        let (member, model) = (self.session.selected, self.session.member().model.clone());
        Job::new(loading(&path), move || {
            let import::PoseFile { pose, morphs, warnings } = import::PoseFile::open(&path, &model)?;
            Ok(move |app: &mut App| {
                app.opened(&path);
                warnings.iter().for_each(|warning| app.session.notices.inform(warning));
                let Cast { members, controls } = &mut app.session.cast;
                controls[member].pose = Some(pose.clone());
                controls[member].morphs.extend(morphs);
                // A pose is meant to be seen as it was saved, not on top of a clip.
                members[member].choose(Choice::default());
                members[member].pose_file = Some((path, pose));
                Ok(())
            })
        })
    }

    pub(super) fn motion(&self, path: PathBuf) -> Job<Self> {
        let (index, mut member) = (self.session.selected, self.session.member().clone());
        let prepare = self.preparer();
        Job::new(loading(&path), move || {
            let known = member.model.warnings.len();
            // Dances and cameras have one format, and a file may hold both.
            let camera = has_extension(&path, &["vmd"]).then(|| import::CameraPath::open(&path).ok()).flatten();
            let motion =
                import::Motion::open(&path).map(Some).or_else(|error| camera.as_ref().map(|_| None).ok_or(error));
            motion?.iter().try_for_each(|motion| member.play(motion))?;
            let warnings = member.model.warnings[known..].to_vec();
            let prepared = prepare(std::slice::from_ref(&member.model))?;
            Ok(move |app: &mut App| {
                let mut cast = app.session.cast.clone();
                cast.members[index] = member;
                app.recast(cast, prepared)?;
                (app.session.time, app.session.playing) = (0.0, true);
                if let Some(camera) = camera {
                    app.session.filming.set_path(path.clone(), camera);
                    app.session.touring = true;
                }
                app.opened(&path);
                warnings.iter().for_each(|warning| app.session.notices.inform(warning));
                Ok(())
            })
        })
    }

    pub(super) fn reload_models(&self) -> Job<Self> {
        let (members, prepare) = (self.session.cast.members.clone(), self.preparer());
        Job::new("Reloading the model".into(), move || {
            let reloaded = members.iter().map(Member::reload).collect::<Result<Vec<_>, _>>()?;
            let prepared = prepare(&Vec::from_iter(reloaded.iter().map(|member| member.model.clone())))?;
            Ok(move |app: &mut App| {
                let mut cast = app.session.cast.clone();
                (0..).zip(reloaded).for_each(|(index, member)| cast.renew(index, member));
                // The camera stays where it is.
                let framing = std::mem::take(&mut app.session.framing);
                let outcome = app.recast(cast, prepared);
                app.session.framing = framing;
                outcome.map(|()| app.session.notices.inform("Reloaded the model"))
            })
        })
    }

    pub(super) fn reload_style(&self) -> Job<Self> {
        let origin = self.session.edited.origin.clone();
        Job::new("Reloading the style".into(), move || {
            let new = if let Origin::File(path) = &origin { Some(Style::open(path)?) } else { None };
            Ok(move |app: &mut App| {
                let session = &mut app.session;
                if let Some(new) = new.filter(|_| session.edited.origin == origin)
                    && let Some(old) = session.saved.insert(origin, new.clone())
                {
                    session.edited.merge(&old, &new);
                }
                session.edited.style.reload_pictures()?;
                session.notices.inform("Reloaded the style");
                Ok(())
            })
        })
    }
}

fn loading(path: &Path) -> String {
    format!("Loading {}", file_name(path))
}

fn style(path: PathBuf) -> Job<App> {
    Job::new(loading(&path), move || {
        let style = Style::open(&path)?;
        Ok(move |app: &mut App| {
            app.opened(&path);
            app.session.set_style(Origin::File(path), style);
            Ok(())
        })
    })
}

pub fn picture(pattern: Option<String>, setting: &'static Setting, path: PathBuf) -> Job<App> {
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

pub fn shaders(folder: PathBuf) -> Job<App> {
    Job::new("Compiling the shaders".into(), move || {
        let shaders = Shaders::compile(&folder)?;
        Ok(move |app: &mut App| {
            app.renderer.set_shaders(shaders);
            app.session.stats.restart();
            // The overlay's pipeline is made with the font.
            app.shell.fonts_are_stale = true;
            app.session.notices.inform("Compiled the shaders");
            Ok(())
        })
    })
}
