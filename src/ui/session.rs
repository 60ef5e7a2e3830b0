//! Everything that the panels show and edit.

use super::{
    EditedStyle, Origin, Request, Snapshot, baseline::Baseline, crowd_search::CrowdSearch, history::History,
    notices::Notices, selection::Selection, snapshot::Home, stats::Stats,
};
use crate::{
    document::{CameraMotion, Cast, CrowdPlan, Export, Filming, Member, Stage},
    film::Progress,
    gpu::{DeviceInfo, Log, PresentMode},
    model::{Bounds, Controls, Pose},
    render::Options,
    scene::Camera,
    style::{Picture, Setting, Style, Value},
};
use std::{cell::RefCell, collections::HashMap, path::PathBuf, rc::Rc, sync::Arc};

/// What the app tells the panels about the device.
pub struct Machine {
    pub device: DeviceInfo,
    pub present_modes: Vec<PresentMode>,
    pub validation: Option<Log>,
    pub memory_bytes: u64,
    pub largest_crowd: usize,
}

pub struct Session {
    pub cast: Cast,
    /// Index of the member that the panels edit.
    pub selected: usize,
    pub selection: Selection,
    /// How often the cast's files have been read again.
    pub reloads: u32,
    /// What those members fill who have no place of their own.
    pub crowd: CrowdPlan,
    /// The cast as the renderer has it, and the box around it.
    pub stage: Stage,
    pub bounds: Bounds,

    pub camera: Camera,
    /// Whether the camera keeps the whole scene in view, as it does until the user moves it.
    pub framing: bool,
    /// Where it last was to do so, and the angle of view that it was asked for. A drag of a handle ends the framing, and
    /// leaves it there.
    pub(super) framed: Option<(Camera, f32)>,
    /// Whether it is on its tour, which it leaves when the user moves it or frames the scene.
    pub touring: bool,
    /// What it does on its tour.
    pub filming: Filming,
    pub roll: f32,
    pub orthographic: bool,
    pub(super) aspect: f32,

    pub time: f64,
    pub playing: bool,
    pub speed: f32,

    pub edited: EditedStyle,
    /// Each style as its origin holds it.
    pub saved: HashMap<Origin, Style>,
    pub(super) home: Rc<RefCell<Home>>,
    pub(super) history: History<Snapshot>,

    /// The file of the picture behind the scene, and that picture if it could be read.
    pub background_file: Option<PathBuf>,
    pub background: Option<Arc<Picture>>,
    /// With none, a saved scene has the size of the view, and the export dialog offers its own.
    pub output_size: Option<[u32; 2]>,
    pub export: Export,
    /// That of the export that is running.
    pub exporting: Option<Progress>,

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
            history: History::default(),
            cast,
            selected: 0,
            selection: Selection::default(),
            reloads: 0,
            crowd: CrowdPlan::default(),
            stage: Stage::default(),
            bounds,
            camera: Camera::framing(bounds, 1.0, Camera::DEFAULT_FOV),
            framing: true,
            framed: None,
            touring: false,
            filming: Filming::default(),
            roll: 0.0,
            orthographic: false,
            aspect: 1.0,
            time: 0.0,
            playing: true,
            speed: 1.0,
            saved: HashMap::from([(edited.origin.clone(), saved)]),
            home: Rc::new(RefCell::new(Home { file: None, document: None, look: edited.clone() })),
            background_file: None,
            background: None,
            output_size: None,
            export: Export::default(),
            exporting: None,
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

    /// Whether the stage has caught up with who is in the cast, so that it can say where they are.
    pub fn is_staged(&self) -> bool {
        let files = |cast: &Cast| Vec::from_iter(cast.members.iter().map(|member| member.actor.model.clone()));
        self.stage.cast().is_some_and(|staged| files(staged) == files(&self.cast))
    }

    /// The crowd that the selected member is in.
    pub fn own_crowd(&mut self) -> &mut CrowdPlan {
        self.cast.crowd_mut(self.selected, &mut self.crowd)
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
        let of_actors = self.cast.members.iter().flat_map(|member| member.lacks.iter().chain(&member.actor.name));
        let sound = self.export.sound.iter().filter_map(|path| path.to_str());
        of_models.chain(of_actors).chain(self.notices.texts()).map(String::as_str).chain(sound)
    }

    /// Whether frames differ from one another without the user's doing.
    pub fn is_moving(&self) -> bool {
        self.search.is_some() || self.playing && self.depends_on_time()
    }

    /// Whether a baseline has too few frames to be compared with, so that the window must not rest yet.
    pub fn awaits_timings(&self) -> bool {
        self.baseline.is_some() && self.stats.digest.frames < 5
    }

    pub(super) fn depends_on_time(&self) -> bool {
        let scrolls = |member: &Member| {
            let mut looks = member.model.materials.iter().flat_map(|material| &material.mtoon);
            looks.any(|look| look.uv_scroll != glam::Vec2::ZERO || look.uv_rotation != 0.0)
        };
        self.touring
            || self.stage.wanders()
            || self.cast.members.iter().any(|member| member.clip.is_some() || scrolls(member))
    }

    pub(super) fn start_crowd_search(&mut self) {
        self.search = Some(CrowdSearch::new(self.machine.largest_crowd));
        (self.own_crowd().count, self.framing) = (1, true);
    }

    /// Moves the search on, if there is one.
    pub fn search_crowd(&mut self) {
        let Some(search) = &mut self.search else { return };
        let crowd = self.cast.crowd_mut(self.selected, &mut self.crowd);
        if let Some(result) = search.go_on(&mut crowd.count, &self.stats, self.options.size) {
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
        (self.roll, self.orthographic) = (0.0, false);
        if self.touring {
            // Other motions give the camera its angle, and playing them must not change the scene.
            if self.filming.viewpoint.motion == CameraMotion::Tour {
                self.filming.viewpoint.fov = self.camera.fov;
            }
            let angle = self.filming.camera(&self.stage, self.time, self.aspect);
            (self.camera, self.roll, self.orthographic) = (angle.camera, angle.roll, angle.orthographic);
            self.framing = false;
        }
    }

    /// Shows the whole scene from the front, clear of the bar along the bottom.
    pub fn frame_scene(&mut self) {
        let fov = self.chosen_fov();
        self.camera = self.stage.framing(self.aspect, fov);
        self.camera.zoom(1.04);
        self.camera.pan(glam::vec2(0.0, -0.035));
        (self.framing, self.touring, self.framed) = (true, false, Some((self.camera, fov)));
    }

    /// The camera's angle of view, without what framing has added to get past a wall.
    pub fn chosen_fov(&self) -> f32 {
        self.framed.filter(|(framed, _)| framed.fov == self.camera.fov).map_or(self.camera.fov, |(_, asked)| asked)
    }

    /// A view that the user has not chosen is framed again, or it would cut someone off in another shape.
    pub(super) fn set_output_size(&mut self, size: [u32; 2]) {
        let is_framed = !self.touring && self.framed.is_some_and(|(framed, _)| framed == self.camera);
        if is_framed && size != self.size_of_output() {
            self.frame_scene();
        }
        self.output_size = Some(size);
    }

    /// Changes a setting, or says why not.
    pub fn put(&mut self, pattern: Option<&str>, setting: &'static Setting, value: Value) {
        self.edited.put(pattern, setting, value).unwrap_or_else(|error| self.notices.error(error));
    }

    /// Starts editing another style.
    pub fn set_style(&mut self, origin: Origin, style: Style) {
        self.saved.insert(origin.clone(), style.clone());
        self.edited = EditedStyle::new(style, origin);
    }
}
