//! The session as a scene document, and how much of that is in no file.

use super::{EditedStyle, Origin, Request, Session, file_name, snapshot::Home};
use crate::{
    document::{Actor, CameraMotion, Cast, CrowdPlan, Document, Filming, StyleChoice, Viewpoint},
    render::Options,
    scene::Camera,
    style::{Picture, Style},
};
use std::{cell::RefCell, path::PathBuf, rc::Rc, sync::Arc};

/// A window's scene, for another window to take up.
#[derive(Clone, PartialEq)]
pub struct Work {
    /// Its style needs no file, as that may be what is broken.
    pub document: Document,
    pub style_file: Option<PathBuf>,
    pub scene_is_saved: bool,
    pub plays: bool,
    pub title: String,
}

/// A document, and all that it names.
pub struct Opened {
    pub document: Document,
    pub cast: Cast,
    pub filming: Filming,
    pub background: Option<Arc<Picture>>,
    /// The style, and that style as its origin holds it. With none the present one stays.
    pub look: Option<(EditedStyle, Style)>,
}

/// The same without the choices that take a moment to make again, and that nobody wants to be asked about.
fn essence(document: &Document, has_file: bool) -> Document {
    let mut document = Document { file: None, shaders: None, ..document.clone() };
    let (picture, plain) = (&mut document.picture, Options::default());
    (picture.pipeline, picture.debug_view, picture.msaa, picture.lod) = (plain.pipeline, plain.debug_view, 1, 1.0);
    if has_file {
        return document;
    }
    document.picture.size = None;
    // Styles and poses have files of their own.
    let bare = |actor| Actor { clips: vec![], motions: vec![], in_place: false, pose: None, bones: None, ..actor };
    Document {
        actors: document.actors.into_iter().map(bare).collect(),
        camera: Viewpoint { keys: document.camera.keys, follow: document.camera.follow, ..Viewpoint::default() },
        crowd: CrowdPlan::default(),
        style: StyleChoice::default(),
        export: Default::default(),
        ..document
    }
}

impl Session {
    /// What the window shows.
    pub fn document(&self) -> Document {
        let (Camera { eye, target, fov }, path) = (self.camera, self.filming.viewpoint.clone());
        let mut document = Document {
            file: self.scene_file(),
            time: if self.depends_on_time() { self.time } else { 0.0 },
            camera: match self.touring {
                true => path,
                false => Viewpoint { eye: Some(eye), target: Some(target), fov, motion: CameraMotion::Still, ..path },
            },
            style: self.edited.choice(self.saved_style()),
            picture: self.options.into(),
            export: self.export.clone(),
            crowd: self.crowd,
            actors: self.cast.actors(),
            shaders: self.shaders.clone(),
        };
        document.picture.size = self.output_size.or(document.picture.size);
        document.picture.background_image.clone_from(&self.background_file);
        document
    }

    /// The document without what changes by itself: the time, the window's size, and a camera that frames the scene.
    pub(super) fn steady_document(&self) -> Document {
        let mut document = Document { time: 0.0, ..self.document() };
        document.picture.size = self.output_size;
        if self.frames_itself() {
            document.camera = Viewpoint { eye: None, target: None, fov: self.chosen_fov(), ..document.camera };
        }
        document
    }

    /// Takes the plain settings of a document, which is the reverse of [`Self::document`] for all that names no file.
    pub(super) fn adopt(&mut self, document: &Document) {
        let (Options { size, cull_camera, .. }, picture) = (self.options, &document.picture);
        self.options = Options { size, cull_camera, ..picture.options() };
        (self.crowd, self.export, self.output_size) = (document.crowd, document.export.clone(), picture.size);
        self.background_file.clone_from(&picture.background_image);
        self.touring = document.camera.motion != CameraMotion::Still;
        (self.selected, self.search) = (self.selected.min(document.actors.len() - 1), None);
    }

    /// Puts the camera where a document has it. What that leaves open frames the scene.
    pub(super) fn look_from(&mut self, viewpoint: &Viewpoint) {
        let touring = self.touring;
        (self.camera.fov, self.framed) = (viewpoint.fov, None);
        self.frame_scene();
        (self.framing, self.touring) = (viewpoint.eye.or(viewpoint.target).is_none(), touring);
        // Or else rounding would make a framed camera look as if the user had moved it.
        if !self.framing {
            self.camera = viewpoint.or(|| self.camera);
        }
    }

    /// Starts on another scene. Once the stage shows it, [`Self::settle`] has to follow.
    pub fn open(&mut self, Opened { document, cast, filming, background, look }: Opened) {
        let mut given = self.home.borrow().look.clone();
        if let Some((edited, saved)) = look {
            self.saved.insert(edited.origin.clone(), saved);
            (given, self.edited) = (edited.clone(), edited);
        }
        self.selected = cast.members.iter().position(|member| member.is_figure()).unwrap_or(0);
        (self.cast, self.filming, self.background, self.time) = (cast, filming, background, document.time);
        self.adopt(&document);
        if document.shaders.is_some() && document.shaders != self.shaders {
            self.shaders = document.shaders;
            self.requests.push(Request::ReloadShaders);
        }
        (self.options.cull_camera, self.selection) = (None, Default::default());
        self.home = Rc::new(RefCell::new(Home { file: document.file, document: None, look: given }));
    }

    /// Ends the opening of a scene, which has this camera, and of which nothing is unsaved yet.
    pub fn settle(&mut self, camera: &Viewpoint) {
        self.look_from(camera);
        self.home.borrow_mut().document = Some(self.steady_document());
        self.begin_history();
    }

    /// Takes the scene that has just been opened for one that was not saved, or of which only the style or poses were not.
    pub fn mark_as_recovered(&mut self, scene_is_saved: bool) {
        let mut home = self.home.borrow_mut();
        home.document.take_if(|_| !scene_is_saved || !self.edited.unmet.is_empty());
        // Only the copy has held these, and it is about to go.
        home.document.iter_mut().flat_map(|kept| &mut kept.actors).for_each(|actor| actor.bones = None);
        home.look = EditedStyle { style: self.saved_style().clone(), ramp: None, ..self.edited.clone() };
    }

    /// Takes note that the file at `path` holds the scene as it is now.
    pub fn mark_as_saved(&mut self, path: PathBuf) {
        let home = Home { file: Some(path), document: Some(self.steady_document()), look: self.edited.clone() };
        self.home.replace(home);
    }

    /// Takes note that the file at `path` holds the style as it is now, and that the one at the start may be in no file.
    pub fn mark_style_as_saved(&mut self, path: PathBuf) {
        self.edited.origin = Origin::File(path);
        self.saved.insert(self.edited.origin.clone(), self.edited.style.clone());
        self.home.borrow_mut().look.style = self.edited.style.clone();
    }

    pub fn work(&self) -> Work {
        let (mut document, plays) = (self.document(), self.playing);
        document.style = self.edited.choice_without_file();
        document.picture.size = self.output_size;
        // Or else every frame would be a change.
        if plays {
            document.time = 0.0;
        }
        let style_file = self.edited.origin.file().map(PathBuf::from);
        Work { document, style_file, scene_is_saved: !self.scene_is_unsaved(), plays, title: self.title() }
    }

    pub fn scene_file(&self) -> Option<PathBuf> {
        self.home.borrow().file.clone()
    }

    /// The name of the scene's file, or else those of its models.
    pub fn title(&self) -> String {
        let models = || Vec::from_iter(self.cast.members.iter().map(|member| member.model.name.as_str())).join(", ");
        self.scene_file().as_deref().map_or_else(models, |path| file_name(path).into())
    }

    /// Whether there is more to it than a model in a style.
    pub fn is_scene(&self) -> bool {
        // A pose file has no place for a bone that the model lacks.
        let lacks = self.cast.members.iter().any(|member| !member.lacks.is_empty());
        self.scene_file().is_some() || self.cast.members.len() > 1 || lacks || self.scene_is_unsaved()
    }

    /// Whether it has changes that only a scene file can hold. Once there is one, it holds the style and the poses too.
    pub fn scene_is_unsaved(&self) -> bool {
        let Home { file, document, .. } = &*self.home.borrow();
        let essence = |document| essence(document, file.is_some());
        let now = self.steady_document();
        document.as_ref().is_none_or(|kept| essence(kept) != essence(&now))
    }

    /// The edited style as its origin holds it.
    pub fn saved_style(&self) -> &Style {
        &self.saved[&self.edited.origin]
    }

    pub fn style_is_unsaved(&self) -> bool {
        let same = |other: &Style| {
            other.settings() == self.edited.style.settings() && other.overrides() == self.edited.style.overrides()
        };
        !same(self.saved_style()) && !same(&self.home.borrow().look.style)
    }

    pub fn ramp_is_unsaved(&self) -> bool {
        self.edited.ramp.is_some() && self.edited.ramp != self.home.borrow().look.ramp
    }

    /// Whether a member's pose is neither in a pose file nor as the scene was opened or saved.
    pub fn pose_is_unsaved(&self, member: usize) -> bool {
        let is_posed = self.cast.controls[member].pose.as_ref().is_some_and(|pose| !pose.is_empty());
        if !is_posed && self.cast.members[member].actor.bones.is_none() {
            return false;
        }
        let Some(bones) = self.cast.actors().swap_remove(member).bones.filter(|bones| !bones.is_empty()) else {
            return false;
        };
        let home = self.home.borrow();
        !home.document.iter().flat_map(|kept| &kept.actors).any(|actor| actor.bones.as_ref() == Some(&bones))
    }

    pub fn has_unsaved_work(&self) -> bool {
        self.scene_is_unsaved()
            || self.style_is_unsaved()
            || self.ramp_is_unsaved()
            || (0..self.cast.members.len()).any(|member| self.pose_is_unsaved(member))
    }
}
