//! The camera at any time.

use super::{CameraMotion, Error, Stage, Viewpoint};
use crate::{
    import::{CameraPath, Shot},
    render::Frame,
    scene::{Camera, CameraKey, Town},
};
use std::{path::PathBuf, sync::Arc};

/// A camera, and what only one that moves can add to it.
#[derive(Clone, Copy)]
pub struct Angle {
    pub camera: Camera,
    pub roll: f32,
    pub orthographic: bool,
}

impl From<Camera> for Angle {
    fn from(camera: Camera) -> Self {
        Self { camera, roll: 0.0, orthographic: false }
    }
}

impl Angle {
    /// `frame`, as it sees it.
    pub fn film(self, frame: Frame<'_>) -> Frame<'_> {
        let Self { camera, roll, orthographic } = self;
        Frame { camera, roll, orthographic, ..frame }
    }
}

/// A [`Viewpoint`], loaded.
#[derive(Clone, Default)]
pub struct Filming {
    pub viewpoint: Viewpoint,
    /// The last file that was read.
    path: Option<(PathBuf, Arc<CameraPath>)>,
}

impl PartialEq for Filming {
    fn eq(&self, other: &Self) -> bool {
        self.viewpoint == other.viewpoint
    }
}

impl Filming {
    /// One that is to follow a file stands still until it is [loaded](Self::load).
    pub fn new(viewpoint: Viewpoint) -> Self {
        Self { viewpoint, path: None }
    }

    /// Reads the file that it is to follow, if there is one.
    pub fn load(&mut self) -> Result<(), Error> {
        if let Some(file) = self.viewpoint.motion.file() {
            self.path = Some((file.clone(), Arc::new(CameraPath::open(file)?)));
        }
        Ok(())
    }

    /// Has it follow a file that has been read.
    pub fn set_path(&mut self, file: PathBuf, path: CameraPath) {
        (self.viewpoint.motion, self.path) = (CameraMotion::File(file.clone()), Some((file, Arc::new(path))));
    }

    /// Has it go along with the actor of this name, so that at `time` it is `camera`.
    pub fn follow(&mut self, name: String, camera: Camera, stage: &Stage, time: f64) {
        (self.viewpoint.motion, self.viewpoint.follow) = (CameraMotion::Follow, Some(name));
        let way = self.followed(stage).and_then(|member| Some(stage.track(member, time)? - stage.track(member, 0.0)?));
        let (viewpoint, way) = (&mut self.viewpoint, way.unwrap_or_default());
        (viewpoint.eye, viewpoint.target, viewpoint.fov) =
            (Some(camera.eye - way), Some(camera.target - way), camera.fov);
    }

    fn followed(&self, stage: &Stage) -> Option<usize> {
        stage.cast()?.names().iter().position(|name| Some(name) == self.viewpoint.follow.as_ref())
    }

    fn path(&self) -> Option<&CameraPath> {
        self.path.as_ref().filter(|(file, _)| Some(file) == self.viewpoint.motion.file()).map(|(_, path)| &**path)
    }

    pub fn moves(&self) -> bool {
        self.viewpoint.motion != CameraMotion::Still
    }

    /// How long it takes, where the longest clip takes `clip`.
    pub fn seconds(&self, clip: f32) -> f32 {
        match self.viewpoint.motion {
            CameraMotion::Tour => Town::TOUR_SECONDS as f32,
            CameraMotion::Keys => self.viewpoint.keys.last().map_or(clip, |last| clip.max(last.time as f32)),
            _ => self.path().map_or(clip, |path| path.duration().max(clip)),
        }
    }

    /// The camera at `time` for a picture of this `aspect`. Keys and files bring their own `fov`.
    pub fn camera(&self, stage: &Stage, time: f64, aspect: f32) -> Angle {
        let fov = self.viewpoint.fov;
        let moving = match self.viewpoint.motion {
            CameraMotion::Still => None,
            CameraMotion::Tour => stage.tour(time, fov).map(Angle::from),
            CameraMotion::Keys => CameraKey::at(&self.viewpoint.keys, time)
                .map(|key| Angle { roll: key.roll.to_radians(), ..key.camera().into() }),
            CameraMotion::Follow => self.following(stage, time, aspect).map(Angle::from),
            CameraMotion::File(_) => self.path().map(|path| shot(path, stage, time)),
        };
        moving.unwrap_or_else(|| self.viewpoint.or(|| stage.framing(aspect, fov)).into())
    }

    fn following(&self, stage: &Stage, time: f64, aspect: f32) -> Option<Camera> {
        let member = self.followed(stage)?;
        let (start, fov) = (stage.track(member, 0.0)?, self.viewpoint.fov);
        let (way, body) = (stage.track(member, time)? - start, stage.usual_bounds(member, start)?);
        let first = self.viewpoint.or(|| Camera::framing_from(stage.front(), body, aspect, fov));
        Some(Camera { eye: first.eye + way, target: first.target + way, ..first })
    }

    /// `frame`, as it sees it. One that stands still leaves the frame's camera alone.
    pub fn film<'a>(&self, stage: &Stage, frame: Frame<'a>) -> Frame<'a> {
        if self.moves() { self.camera(stage, frame.time, frame.options.aspect()).film(frame) } else { frame }
    }
}

/// A file's camera is meant for the first character, at the origin or where the document's crowd has found room.
fn shot(path: &CameraPath, stage: &Stage, time: f64) -> Angle {
    let first = stage.instance(stage.lead(), time).unwrap_or_default();
    let model = stage.scene.models.get(first.model);
    // The two seldom end in the same frame, and would drift apart if each looped alone.
    let dance = model.zip(first.clip).filter(|(model, clip)| model.clips[*clip].is_take_of(path.duration()));
    let Shot { eye, target, up, fov, orthographic } =
        path.shot(dance.map_or(time, |_| stage.clip_time(&first, time).into()));
    let shared = stage.troupe_of(first.model).filter(|troupe| troupe.owner.is_none());
    let facing = model.map(|model| model.facing()).unwrap_or_default();
    let turn = shared.map_or_else(|| crate::model::facing(stage.front()), |troupe| troupe.place.rotation * facing);
    let point = |point| shared.map(|troupe| troupe.place.position).unwrap_or_default() + turn * point * first.scale;
    let camera = Camera { eye: point(eye), target: point(target), fov };
    let ([right, level_up, _], up) = (camera.axes(), turn * up);
    Angle { camera, roll: up.dot(right).atan2(up.dot(level_up)), orthographic }
}
