//! Everything that the panels show and edit.

use super::{
    EditedStyle, Origin, Request, baseline::Baseline, crowd_search::CrowdSearch, history::History, notices::Notices,
    stats::Stats,
};
use crate::{
    document::{CameraMotion, Cast, CrowdKind, CrowdPlan, Document, Filming, Member, Stage, StyleChoice, Viewpoint},
    gpu::{DeviceInfo, Log, PresentMode},
    model::{Bounds, Controls, Pose},
    render::Options,
    scene::Camera,
    style::{Setting, Style, Value},
};
use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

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
    edited: EditedStyle,
    poses: Vec<Option<Pose>>,
}

fn poses(cast: &Cast) -> Vec<Option<Pose>> {
    cast.controls.iter().map(|controls| controls.pose.clone()).collect()
}

pub struct Session {
    pub cast: Cast,
    /// Index of the member that the panels edit.
    pub selected: usize,
    pub crowd: CrowdPlan,
    /// The cast as the renderer has it, and the box around it.
    pub stage: Stage,
    pub bounds: Bounds,

    pub camera: Camera,
    /// Whether the camera keeps the whole scene in view, as it does until the user moves it.
    pub framing: bool,
    /// Whether it is on its tour, which it leaves when the user moves it or frames the scene.
    pub touring: bool,
    /// What it does on its tour.
    pub filming: Filming,
    pub roll: f32,
    aspect: f32,

    pub time: f64,
    pub playing: bool,
    pub speed: f32,

    pub edited: EditedStyle,
    /// Each style as its origin holds it.
    pub saved: HashMap<Origin, Style>,
    /// The style that the command line gave, which needs no saving.
    given: Style,
    history: History<Snapshot>,

    /// The app sets the size, from the window's and from `resolution`.
    pub options: Options,
    pub resolution: f32,
    /// A folder of GLSL to draw with, and to watch.
    pub shaders: Option<PathBuf>,
    pub present_mode: PresentMode,
    pub shows_skeleton: bool,

    pub machine: Machine,
    pub stats: Stats,
    pub(super) baseline: Option<Baseline>,
    pub search: Option<CrowdSearch>,
    pub notices: Notices,
    pub requests: Vec<Request>,
}

impl Session {
    /// `saved` is the edited style as its origin holds it.
    pub fn new(cast: Cast, edited: EditedStyle, saved: Style, options: Options, machine: Machine) -> Self {
        let bounds = Bounds { min: glam::Vec3::ZERO, max: glam::Vec3::ONE };
        Self {
            history: History::new(Snapshot { edited: edited.clone(), poses: poses(&cast) }),
            cast,
            selected: 0,
            crowd: CrowdPlan::default(),
            stage: Stage::default(),
            bounds,
            camera: Camera::framing(bounds, 1.0, Camera::DEFAULT_FOV),
            framing: true,
            touring: false,
            filming: Filming::new(Viewpoint { motion: CameraMotion::Tour, ..Viewpoint::default() }),
            roll: 0.0,
            aspect: 1.0,
            time: 0.0,
            playing: true,
            speed: 1.0,
            saved: HashMap::from([(edited.origin.clone(), saved)]),
            given: edited.style.clone(),
            edited,
            options,
            resolution: 1.0,
            shaders: None,
            present_mode: PresentMode::default(),
            shows_skeleton: false,
            machine,
            stats: Stats::default(),
            baseline: None,
            search: None,
            notices: Notices::default(),
            requests: Vec::new(),
        }
    }

    /// What the window shows.
    pub fn document(&self) -> Document {
        let (Camera { eye, target, fov }, style) = (self.camera, &self.edited.style);
        let style = match &self.edited.origin {
            // `./` keeps it from being taken for a built-in style.
            Origin::File(path) if style == self.saved_style() => {
                StyleChoice { name: Path::new(".").join(path).to_string_lossy().into(), ..StyleChoice::default() }
            }
            _ => StyleChoice {
                name: style.base().into(),
                set: Style::built_in(style.base()).map_or(Vec::new(), |base| style.assignments_from(&base)),
                ramp: None,
            },
        };
        let (style, path) = (StyleChoice { ramp: self.edited.ramp.clone(), ..style }, self.filming.viewpoint.clone());
        Document {
            actors: self.cast.actors(),
            crowd: self.crowd,
            time: if self.depends_on_time() { self.time } else { 0.0 },
            camera: match self.touring {
                true => Viewpoint { fov, ..path },
                false => Viewpoint { eye: Some(eye), target: Some(target), fov, motion: CameraMotion::Still, ..path },
            },
            style,
            picture: self.options.into(),
            shaders: self.shaders.clone(),
            ..Document::default()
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
        self.history.rewrite(|snapshot| snapshot.poses = poses(&cast));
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
        self.search.is_some() || self.playing && self.depends_on_time()
    }

    /// Whether a baseline has too few frames to be compared with, so that the window must not rest yet.
    pub fn awaits_timings(&self) -> bool {
        self.baseline.is_some() && self.stats.digest.frames < 5
    }

    fn depends_on_time(&self) -> bool {
        let scrolls = |member: &Member| {
            let mut looks = member.model.materials.iter().flat_map(|material| &material.mtoon);
            looks.any(|look| look.uv_scroll != glam::Vec2::ZERO || look.uv_rotation != 0.0)
        };
        self.touring
            || self.crowd.kind == CrowdKind::Wander
            || self.cast.members.iter().any(|member| member.clip.is_some() || scrolls(member))
    }

    pub(super) fn start_crowd_search(&mut self) {
        self.search = Some(CrowdSearch::new(self.machine.largest_crowd));
        (self.crowd.count, self.framing) = (1, true);
    }

    /// Moves the search on, if there is one.
    pub fn search_crowd(&mut self) {
        let Some(search) = &mut self.search else { return };
        if let Some(result) = search.go_on(&mut self.crowd.count, &self.stats, self.options.size) {
            self.notices.inform(result);
            self.search = None;
        }
    }

    pub(super) fn set_aspect(&mut self, aspect: f32) {
        if std::mem::replace(&mut self.aspect, aspect) != aspect && self.frames_itself() {
            self.frame_scene();
        }
    }

    /// Whether the camera is to take in a scene that has changed.
    pub fn frames_itself(&self) -> bool {
        self.framing && !self.touring
    }

    /// Puts a camera that tours where it is now.
    pub fn follow_tour(&mut self) {
        self.roll = 0.0;
        if self.touring {
            self.filming.viewpoint.fov = self.camera.fov;
            (self.camera, self.roll) = self.filming.camera(&self.stage, self.time, self.aspect);
            self.framing = false;
        }
    }

    /// Shows the whole scene from the front, clear of the bar along the bottom.
    pub fn frame_scene(&mut self) {
        self.camera = Camera::framing_from(self.stage.front(), self.bounds, self.aspect, self.camera.fov);
        self.camera.zoom(1.04);
        self.camera.pan(glam::vec2(0.0, -0.035));
        (self.framing, self.touring) = (true, false);
    }

    /// Changes a setting, or says why not.
    pub fn put(&mut self, pattern: Option<&str>, setting: &'static Setting, value: Value) {
        match self.edited.style.put(pattern, setting, value) {
            Err(error) => self.notices.error(error),
            Ok(()) if pattern.is_none() && setting.key() == "ramp.image" => self.edited.ramp = None,
            Ok(()) => {}
        }
    }

    /// Starts editing another style.
    pub fn set_style(&mut self, origin: Origin, style: Style) {
        if self.style_is_unsaved() || self.edited.ramp.is_some() {
            self.notices.inform("Undo (Ctrl+Z) brings your unsaved style back");
        }
        self.saved.insert(origin.clone(), style.clone());
        self.edited = EditedStyle { style, origin, ramp: None };
    }

    /// The edited style as its origin holds it.
    pub fn saved_style(&self) -> &Style {
        &self.saved[&self.edited.origin]
    }

    pub fn style_is_unsaved(&self) -> bool {
        let same = |other: &Style| {
            other.settings() == self.edited.style.settings() && other.overrides() == self.edited.style.overrides()
        };
        !same(self.saved_style()) && !same(&self.given)
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.style_is_unsaved() || self.edited.ramp.is_some() || self.unsaved_pose().is_some()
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
        self.history.record(Snapshot { edited: self.edited.clone(), poses: poses(&self.cast) });
    }

    pub(super) fn can_step(&self, by: isize) -> bool {
        self.history.can_step(by)
    }

    /// Undoes for -1, and redoes for 1.
    pub(super) fn step(&mut self, by: isize) {
        self.checkpoint();
        if let Some(Snapshot { edited, poses }) = self.history.step(by).cloned() {
            self.edited = edited;
            self.cast.controls.iter_mut().zip(poses).for_each(|(controls, pose)| controls.pose = pose);
        }
    }
}
