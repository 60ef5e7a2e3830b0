//! The jobs that read files into the present scene.

use super::{App, Error, Job, Result, job::loading, opening};
use crate::{
    document::{Cast, Choice, Document, Member},
    files::{self, has_extension},
    import,
    render::Shaders,
    style::{Kind, Picture, Setting, Style, Value},
    ui::{self, Origin, Purpose, Request, Stake, file_name},
};
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

impl App {
    /// Tells from its name what a file is.
    pub(super) fn open(&mut self, path: PathBuf) -> Option<Job<Self>> {
        let holds = |extensions| files::in_folder(&path, extensions).next().is_some();
        if Document::is_scene_file(&path) {
            Some(Self::scene(path))
        } else if has_extension(&path, &ui::STYLE_EXTENSIONS) {
            Some(style(path))
        } else if has_extension(&path, &ui::PICTURE_EXTENSIONS) {
            Some(picture(None, Setting::find("ramp.image").ok()?, path))
        } else if has_extension(&path, &import::POSE_EXTENSIONS) {
            Some(self.pose(path))
        } else if has_extension(&path, &import::MOTION_EXTENSIONS)
            || holds(&["pose"]) && !holds(&import::MODEL_EXTENSIONS)
        {
            Some(self.motion(path))
        } else {
            Some(self.model(Some(path)))
        }
    }

    fn opened(&mut self, path: &Path) {
        self.remember(path);
        self.session.notices.inform(format!("Opened {}", file_name(path)));
    }

    /// Stands a model on stage with the others.
    pub(super) fn add(&self, path: PathBuf) -> Job<Self> {
        Job::new(loading(&path), move || {
            let cast = opening::lone_cast(Some(path.clone()), Default::default())?;
            Ok(move |app: &mut App| {
                let Some(cast) = cast else {
                    app.waiting.push_back(Request::Chosen(Purpose::Motion, path));
                    return Ok(());
                };
                app.remember(&path);
                app.session.notices.inform(opening::news("Added", &cast));
                app.session.add(cast);
                app.panels.show_scene();
                Ok(())
            })
        })
    }

    /// Finds the selected member again after a load, during which others may have come and gone.
    fn finder(&self) -> impl Fn(&Cast) -> Result<usize> + use<> {
        let (index, model) = (self.session.selected, self.session.member().model.clone());
        move |cast| {
            let is_it =
                |&index: &usize| cast.members.get(index).is_some_and(|member| Arc::ptr_eq(&member.model, &model));
            let found = [index].into_iter().chain(0..cast.members.len()).find(is_it);
            found
                .ok_or_else(|| Error::Other(format!("{} has changed in the meantime; open the file again", model.name)))
        }
    }

    fn pose(&self, path: PathBuf) -> Job<Self> {
        let (find, model) = (self.finder(), self.session.member().model.clone());
        Job::new(loading(&path), move || {
            let import::PoseFile { pose, morphs, warnings } = import::PoseFile::open(&path, &model)?;
            Ok(move |app: &mut App| {
                let member = find(&app.session.cast)?;
                app.once_safe(Stake::Pose(member), move |app| {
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
        })
    }

    pub(super) fn motion(&self, path: PathBuf) -> Job<Self> {
        let (find, mut member) = (self.finder(), self.session.member().clone());
        Job::new(loading(&path), move || {
            let known = member.model.warnings.len();
            // Dances and cameras have one format, and a file may hold both.
            let camera = has_extension(&path, &["vmd"]).then(|| import::CameraPath::open(&path).ok()).flatten();
            let motion =
                import::Motion::open(&path).map(Some).or_else(|error| camera.as_ref().map(|_| None).ok_or(error));
            motion?.iter().try_for_each(|motion| member.play(motion))?;
            let warnings = member.model.warnings[known..].to_vec();
            Ok(move |app: &mut App| {
                let index = find(&app.session.cast)?;
                let own = &mut app.session.cast.members[index];
                let was_still = own.clip.is_none();
                (own.model, own.clip, own.repertoire) = (member.model, member.clip, member.repertoire);
                if was_still {
                    app.session.yield_to_clip(index);
                }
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
        let members = self.session.cast.members.clone();
        Job::new("Reloading the model".into(), move || {
            let reloaded = members.iter().map(Member::reload).collect::<Result<Vec<_>, _>>()?;
            Ok(move |app: &mut App| {
                let session = &mut app.session;
                for (index, (old, new)) in members.iter().zip(reloaded).enumerate() {
                    if session.cast.members.get(index).is_some_and(|now| Arc::ptr_eq(&now.model, &old.model)) {
                        session.cast.renew(index, new);
                    }
                }
                // The camera stays where it is.
                (session.reloads, session.framing) = (session.reloads + 1, false);
                session.notices.inform("Reloaded the model");
                let lacks = Vec::from_iter(session.cast.members.iter().flat_map(|member| member.lacks.clone()));
                if !lacks.is_empty() {
                    session.notices.error(lacks.join("\n"));
                }
                Ok(())
            })
        })
    }

    pub(super) fn reload_style(&self) -> Job<Self> {
        let origin = self.session.edited.origin.clone();
        Job::new("Reloading the style".into(), move || {
            let new = origin.file().map(Style::open).transpose()?;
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

fn style(path: PathBuf) -> Job<App> {
    Job::new(loading(&path), move || {
        let style = Style::open(&path)?;
        Ok(move |app: &mut App| {
            app.once_safe(Stake::Style, |app| {
                app.opened(&path);
                app.session.set_style(Origin::File(path), style);
                Ok(())
            })
        })
    })
}

pub fn picture(pattern: Option<String>, setting: &'static Setting, path: PathBuf) -> Job<App> {
    Job::new(loading(&path), move || {
        let name = Value::Text(path.to_string_lossy().into());
        // A file that is no picture fails here, before anything has changed.
        Style::default().put(None, setting, name.clone())?;
        let is_the_ramp = pattern.is_none() && setting.kind() == Kind::Ramp;
        let put = move |app: &mut App| {
            app.opened(&path);
            app.session.put(pattern.as_deref(), setting, name);
            if is_the_ramp {
                app.session.use_ramp_model();
            }
            Ok(())
        };
        Ok(move |app: &mut App| if is_the_ramp { app.once_safe(Stake::Ramp, put) } else { put(app) })
    })
}

pub fn background(path: PathBuf) -> Job<App> {
    Job::new(loading(&path), move || {
        let picture = Arc::new(Picture::open(&path)?);
        Ok(move |app: &mut App| {
            app.session.notices.inform(format!("Opened {}", file_name(&path)));
            (app.session.background_file, app.session.background) = (Some(path), Some(picture));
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
            app.session.notices.inform("Compiled the shaders");
            Ok(())
        })
    })
}
