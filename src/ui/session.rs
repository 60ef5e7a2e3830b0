//! Everything that the panels show and edit.

use super::{Document, Origin, crowd_search::CrowdSearch, history::History, notices::Notices, stats::Stats};
use crate::{
    gpu::{DeviceInfo, Log, PresentMode},
    model::{Bounds, Controls, Model, Pose},
    render::Options,
    scene::{Camera, Crowd, Scene},
    style::{Setting, Style, Value},
};
use std::{collections::HashMap, path::PathBuf, sync::Arc};

/// One of the models on stage.
#[derive(Clone)]
pub struct Member {
    pub model: Arc<Model>,
    pub clip: Option<usize>,
    /// The files that its last clips came from, in order.
    pub motions: Vec<PathBuf>,
    /// The pose file that was last read or written, and the pose in it.
    pub pose_file: Option<(PathBuf, Pose)>,
}

/// The models on stage, of which there is at least one, and what the user has set on each.
#[derive(Clone)]
pub struct Cast {
    pub members: Vec<Member>,
    pub controls: Vec<Controls>,
}

impl Cast {
    /// One model, playing its first clip.
    pub fn of(model: Model) -> Self {
        let clip = (!model.clips.is_empty()).then_some(0);
        let member = Member { model: Arc::new(model), clip, motions: Vec::new(), pose_file: None };
        Self { members: vec![member], controls: vec![Controls::default()] }
    }

    fn poses(&self) -> Vec<Option<Pose>> {
        self.controls.iter().map(|controls| controls.pose.clone()).collect()
    }
}

/// What a file is being chosen for.
#[derive(Clone, Debug)]
pub enum Purpose {
    /// A model, style, ramp, pose or animation, as its name tells.
    Open,
    /// The picture of a setting, for the materials that match a pattern or for all.
    Picture(Option<String>, &'static Setting),
    SaveStyle,
    SaveRamp,
    SavePose,
}

/// What the panels ask of the app.
#[derive(Clone, Debug)]
pub enum Request {
    Browse(Purpose),
    Chosen(Purpose, PathBuf),
    /// Replaces the cast with a model, or with the built-in character, whatever is unsaved.
    LoadModel(Option<PathBuf>),
    /// Reads the cast's files again.
    ReloadModels,
    ReloadStyle,
    ReloadShaders,
    Screenshot,
    RecordBenchmark,
    CopyCommandLine,
    /// Ends the app, whatever is unsaved.
    Quit,
    /// Ends the app without a question, but keeps an unsaved style.
    Interrupt,
}

/// What the app tells the panels about the device.
pub struct Machine {
    pub device: DeviceInfo,
    pub present_modes: Vec<PresentMode>,
    pub validation: Option<Log>,
    pub memory_bytes: u64,
    pub largest_crowd: usize,
}

/// What undo brings back.
#[derive(Clone, PartialEq)]
struct Snapshot {
    document: Document,
    poses: Vec<Option<Pose>>,
}

pub struct Session {
    pub cast: Cast,
    /// Index of the member that the panels edit.
    pub selected: usize,
    pub crowd: Crowd,
    /// The cast as the renderer has it, and the box around it.
    pub scene: Scene,
    pub bounds: Bounds,

    pub camera: Camera,
    /// Whether the camera keeps the whole scene in view, as it does until the user moves it.
    pub framing: bool,
    aspect: f32,

    pub time: f64,
    pub playing: bool,
    pub speed: f32,

    pub document: Document,
    /// Each style as its origin holds it.
    pub saved: HashMap<Origin, Style>,
    /// The style that the command line gave, which needs no saving.
    given: Style,
    history: History<Snapshot>,

    /// The app sets the size, from the window's and from `resolution`.
    pub options: Options,
    pub resolution: f32,
    pub present_mode: PresentMode,
    pub shows_skeleton: bool,

    pub machine: Machine,
    pub stats: Stats,
    pub search: Option<CrowdSearch>,
    pub notices: Notices,
    pub requests: Vec<Request>,
}

impl Session {
    /// `saved` is the document's style as its origin holds it.
    pub fn new(cast: Cast, document: Document, saved: Style, options: Options, machine: Machine) -> Self {
        let bounds = Bounds { min: glam::Vec3::ZERO, max: glam::Vec3::ONE };
        Self {
            history: History::new(Snapshot { document: document.clone(), poses: cast.poses() }),
            cast,
            selected: 0,
            crowd: Crowd::default(),
            scene: Scene::default(),
            bounds,
            camera: Camera::framing(bounds, 1.0, Camera::DEFAULT_FOV),
            framing: true,
            aspect: 1.0,
            time: 0.0,
            playing: true,
            speed: 1.0,
            saved: HashMap::from([(document.origin.clone(), saved)]),
            given: document.style.clone(),
            document,
            options,
            resolution: 1.0,
            present_mode: PresentMode::default(),
            shows_skeleton: false,
            machine,
            stats: Stats::default(),
            search: None,
            notices: Notices::default(),
            requests: Vec::new(),
        }
    }

    pub fn member(&self) -> &Member {
        &self.cast.members[self.selected]
    }

    pub fn member_mut(&mut self) -> &mut Member {
        &mut self.cast.members[self.selected]
    }

    pub fn controls(&mut self) -> &mut Controls {
        &mut self.cast.controls[self.selected]
    }

    /// The selected member's pose: the user's, or else the one in its file.
    pub fn pose(&self) -> Pose {
        let own = self.cast.controls[self.selected].pose.as_ref();
        own.or(self.member().model.pose.as_ref()).cloned().unwrap_or_default()
    }

    /// Puts other models on stage. Undo then leaves their poses alone, as the bones are others.
    pub fn set_cast(&mut self, cast: Cast) {
        self.history.rewrite(|snapshot| snapshot.poses = cast.poses());
        self.selected = self.selected.min(cast.members.len() - 1);
        self.cast = cast;
    }

    /// The text from users' files that the panels may show.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let of_models = self.cast.members.iter().map(|member| &*member.model).flat_map(|model| {
            let of_avatar = model.avatar.iter().flat_map(|avatar| {
                let faces = avatar.expressions.iter().map(|expression| &expression.name);
                faces.chain(&avatar.authors).chain([&avatar.title, &avatar.licence])
            });
            (model.nodes.iter().map(|node| &node.name))
                .chain(model.materials.iter().map(|material| &material.name))
                .chain(model.morphs.iter().map(|morph| &morph.name))
                .chain(model.clips.iter().map(|clip| &clip.name))
                .chain(model.items.iter().map(|item| &item.name))
                .chain(of_avatar.chain(&model.warnings).chain([&model.name]))
        });
        of_models.chain(self.notices.texts()).map(String::as_str)
    }

    /// Whether frames differ from one another without the user's doing.
    pub fn is_moving(&self) -> bool {
        let scrolls = |member: &Member| {
            let mut looks = member.model.materials.iter().flat_map(|material| &material.mtoon);
            looks.any(|look| look.uv_scroll != glam::Vec2::ZERO || look.uv_rotation != 0.0)
        };
        let moves = |member: &Member| member.clip.is_some() || scrolls(member);
        self.search.is_some() || self.playing && self.cast.members.iter().any(moves)
    }

    pub(super) fn set_aspect(&mut self, aspect: f32) {
        if std::mem::replace(&mut self.aspect, aspect) != aspect && self.framing {
            self.frame_scene();
        }
    }

    /// Shows the whole scene from the front, clear of the bar along the bottom.
    pub fn frame_scene(&mut self) {
        self.camera = Camera::framing(self.bounds, self.aspect, self.camera.fov);
        self.camera.zoom(1.04);
        self.camera.pan(glam::vec2(0.0, -0.035));
        self.framing = true;
    }

    /// Changes a setting, or says why not.
    pub fn put(&mut self, pattern: Option<&str>, setting: &'static Setting, value: Value) {
        match self.document.style.put(pattern, setting, value) {
            Err(error) => self.notices.error(error),
            Ok(()) if pattern.is_none() && setting.key() == "ramp.image" => self.document.ramp = None,
            Ok(()) => {}
        }
    }

    /// Starts editing another style.
    pub fn set_style(&mut self, origin: Origin, style: Style) {
        if self.style_is_unsaved() || self.document.ramp.is_some() {
            self.notices.inform("Undo (Ctrl+Z) brings your unsaved style back");
        }
        self.saved.insert(origin.clone(), style.clone());
        self.document = Document { style, origin, ramp: None };
    }

    /// The edited style as its origin holds it.
    pub fn saved_style(&self) -> &Style {
        &self.saved[&self.document.origin]
    }

    pub fn style_is_unsaved(&self) -> bool {
        let same = |other: &Style| {
            other.settings() == self.document.style.settings() && other.overrides() == self.document.style.overrides()
        };
        !same(self.saved_style()) && !same(&self.given)
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.style_is_unsaved() || self.document.ramp.is_some() || self.unsaved_pose().is_some()
    }

    /// Index of a member whose pose is in no file.
    pub fn unsaved_pose(&self) -> Option<usize> {
        self.cast.members.iter().zip(&self.cast.controls).position(|(member, controls)| {
            let in_file = member.pose_file.as_ref().map(|(_, pose)| pose);
            controls.pose.as_ref().is_some_and(|pose| !pose.is_empty() && Some(pose) != in_file)
        })
    }

    /// Makes the changes since the last call one step of undo.
    pub(super) fn checkpoint(&mut self) {
        self.history.record(Snapshot { document: self.document.clone(), poses: self.cast.poses() });
    }

    pub(super) fn can_step(&self, by: isize) -> bool {
        self.history.can_step(by)
    }

    /// Undoes for -1, and redoes for 1.
    pub(super) fn step(&mut self, by: isize) {
        self.checkpoint();
        if let Some(Snapshot { document, poses }) = self.history.step(by).cloned() {
            self.document = document;
            self.cast.controls.iter_mut().zip(poses).for_each(|(controls, pose)| controls.pose = pose);
        }
    }
}
