//! Opens whole scenes: the one that the window starts with, scene files, lone models, and recovered work.

use super::{
    App, Job, Result,
    job::loading,
    look::{Look, or_lacking},
    recovery::Copy,
    staging,
    state::Prepared,
    watch::stamp,
};
use crate::{
    document::{self, Actor, Cast, CrowdPlan, Document, Filming, Member, Viewpoint},
    files::Gate,
    import,
    style::Style,
    ui::{Opened, Origin, Purpose, Request, Stake, Work, file_name},
};
use std::path::PathBuf;

/// A scene that is ready to be shown.
struct Ready {
    opened: Opened,
    prepared: Prepared,
    /// What it is shown without, which its document still has.
    lacks: Vec<String>,
}

impl Ready {
    fn load(document: Document, Look { edited, saved, mut lacks }: Look, gate: &Gate) -> Result<Self> {
        let cast = document.open_cast(gate)?;
        let mut filming = Filming::new(document.camera.clone());
        or_lacking(filming.load(), &document, &mut lacks)?;
        let background = or_lacking(document.picture.load_background(gate), &document, &mut lacks)?.flatten();
        lacks.extend(cast.members.iter().flat_map(|member| member.lacks.clone()));
        let prepared = staging::prepare(cast.models(), &edited.style, &document.picture.options())?;
        let opened = Opened { document, cast, filming, background, look: Some((edited, saved)) };
        Ok(Self { opened, prepared, lacks })
    }

    fn of_file(path: &std::path::Path) -> Result<Self> {
        let (document, gate) = (Document::open(path)?, Gate::default());
        let look = Look::load(&document, &gate)?;
        Self::load(document, look, &gate)
    }

    fn of_work(Work { document, style_file, .. }: Work, copy: &Copy) -> Result<Self> {
        let (file, gate) = (document.file.clone(), Gate::default());
        let document = Document { file: Some(copy.scene()), ..document };
        let mut look = Look::load(&document, &gate)?;
        if let Some(path) = style_file {
            (look.saved, look.edited.origin) = (Style::open(&path).unwrap_or(look.saved), Origin::File(path));
        }
        let mut ready = Self::load(document, look, &gate)?;
        ready.opened.document.file = file;
        Ok(ready)
    }
}

/// Puts the document that the window starts with on stage.
pub fn first_job(document: Document, look: Look, gate: Gate) -> Job<App> {
    let mut job = Job::new("Loading".into(), move || {
        let mut ready = Ready::load(document, look, &gate)?;
        Ok(move |app: &mut App| {
            let Opened { document, cast, look, .. } = &mut ready.opened;
            // The sliders have been at work during the load.
            *look = None;
            if document.file.is_none() {
                // The flag sizes the window.
                document.picture.size = None;
                cast.members.iter().flat_map(Member::file).for_each(|path| app.remember(path));
            }
            cast.warnings().for_each(|warning| app.session.notices.inform(warning));
            app.show(ready, None).map(|()| app.session.forget_history())
        })
    });
    job.essential = true;
    job
}

/// What to say of a model that has been opened or added.
pub fn news(verb: &str, cast: &Cast) -> String {
    let model = &cast.members[0].model;
    match model.warnings.as_slice() {
        [] => format!("{verb} {}", model.name),
        all @ [first, ..] => {
            format!("{verb} {} with {} warning(s), listed under Character: {first}", model.name, all.len())
        }
    }
}

/// The cast of one model, or none if the file holds only clips.
pub fn lone_cast(path: Option<PathBuf>, crowd: CrowdPlan) -> Result<Option<Cast>> {
    let actors = [Actor::of(path)];
    match Cast::load(&actors, crowd.kind) {
        Err(document::Error::Import(import::Error::OnlyMotion { .. })) => Ok(None),
        cast => Ok(Some(cast?.enliven(&actors))),
    }
}

impl App {
    /// Puts a scene on stage, or leaves all as it was.
    fn show(&mut self, Ready { opened, prepared, lacks }: Ready, news: Option<String>) -> Result<()> {
        let (before, camera) = (self.session.snapshot(), opened.document.camera.clone());
        let (file, time) = (opened.document.file.clone(), opened.document.time);
        self.session.checkpoint(before.clone());
        self.session.open(opened);
        self.staging.prepared = prepared;
        self.stage().inspect_err(|_| self.session.restore(before))?;
        self.session.settle(&camera);
        self.session.notices.offers.last_scene.take_if(|_| news.is_some());
        news.into_iter().for_each(|news| self.session.notices.inform(news));
        if let Some(file) = file {
            // It shows the moment that was saved.
            self.session.playing = time == 0.0;
            self.remember(&file);
            self.keep_as_last();
        }
        if !lacks.is_empty() {
            self.session.notices.error(lacks.join("\n"));
        }
        Ok(())
    }

    pub(super) fn scene(path: PathBuf) -> Job<Self> {
        Job::new(loading(&path), move || {
            let (version, ready) = (stamp(&path), Ready::of_file(&path)?);
            let show = move |app: &mut App| {
                // The answer to the question may have been to save over this very file.
                if stamp(&path) != version {
                    app.waiting.push_back(Request::Chosen(Purpose::Open, path));
                    return Ok(());
                }
                app.show(ready, Some(format!("Opened {}", file_name(&path))))
            };
            Ok(move |app: &mut App| app.once_safe(Stake::All, show))
        })
    }

    /// Starts a new scene with one model, in the present style and crowd.
    pub(super) fn model(&self, path: Option<PathBuf>) -> Job<Self> {
        let (style, options) = (self.session.edited.style.clone(), self.session.options);
        // Another model needs another spacing.
        let crowd = CrowdPlan { spacing: None, ..self.session.crowd };
        Job::new(loading(path.as_deref().unwrap_or("the built-in character".as_ref())), move || {
            let cast = lone_cast(path.clone(), crowd)?;
            let prepared = staging::prepare(cast.as_ref().map(Cast::models).unwrap_or_default(), &style, &options)?;
            Ok(move |app: &mut App| {
                let Some(cast) = cast else {
                    // It waits for any model that was dropped with it, of which the first opens in its place.
                    if let Some(Request::Chosen(purpose @ Purpose::Add, _)) = app.waiting.front_mut() {
                        *purpose = Purpose::Open;
                    }
                    app.waiting.extend(path.map(|path| Request::Chosen(Purpose::Motion, path)));
                    return Ok(());
                };
                app.once_safe(Stake::Scene, move |app| {
                    let camera = Viewpoint { fov: app.session.chosen_fov(), ..Viewpoint::default() };
                    let mut document =
                        Document { crowd, camera, picture: app.session.options.into(), ..Document::default() };
                    document.picture.size = None;
                    let (news, filming) = (news("Opened", &cast), Filming::default());
                    let opened = Opened { document, cast, filming, background: None, look: None };
                    app.show(Ready { opened, prepared, lacks: Vec::new() }, Some(news))?;
                    path.iter().for_each(|path| app.remember(path));
                    Ok(())
                })
            })
        })
    }

    /// Opens the last scene's file, or the copy of one that had none.
    pub(super) fn last_scene() -> Job<Self> {
        Job::new("Loading the last scene".into(), || {
            let copy = Copy::last();
            let work = copy.read()?;
            let (plays, news) = (work.plays, format!("Opened {}", work.title));
            let ready =
                work.document.file.clone().map_or_else(|| Ready::of_work(work, &copy), |path| Ready::of_file(&path))?;
            Ok(move |app: &mut App| {
                app.once_safe(Stake::All, move |app| {
                    app.session.playing = plays;
                    app.show(ready, Some(news))
                })
            })
        })
    }

    /// Takes up the work that is on offer. Its copy goes only once this window has one of its own.
    pub(super) fn recover(&self) -> Option<Job<Self>> {
        let copy = self.orphans.last()?.copy.clone();
        Some(Job::new("Recovering".into(), move || {
            let work = copy.read()?;
            let (Work { scene_is_saved, plays, .. }, news) = (work.clone(), format!("Recovered {}", work.title));
            let ready = Ready::of_work(work, &copy)?;
            Ok(move |app: &mut App| {
                app.once_safe(Stake::All, move |app| {
                    app.show(ready, Some(news))?;
                    app.session.mark_as_recovered(scene_is_saved);
                    app.session.playing = plays;
                    // A way back to the scene before, by undo or after a failed frame, would drop the only copy.
                    app.session.forget_history();
                    app.drawn = None;
                    app.review();
                    app.keeper.flush()?;
                    app.take_orphan(Some(&copy)).map_or(Ok(()), |slot| slot.discard())
                })
            })
        }))
    }
}
