//! A camera that moves by itself.

use super::{CameraMotion, Error, Stage};
use crate::{
    import::{CameraPath, Shot},
    render::Frame,
    scene::{Camera, Town},
};
use std::path::PathBuf;

/// A [`CameraMotion`] other than standing still, loaded.
#[derive(Clone)]
pub enum Filming {
    Tour,
    Path(PathBuf, CameraPath),
}

impl Filming {
    pub fn load(motion: &CameraMotion) -> Result<Option<Self>, Error> {
        Ok(match motion {
            CameraMotion::Still => None,
            CameraMotion::Tour => Some(Self::Tour),
            CameraMotion::File(path) => Some(Self::Path(path.clone(), CameraPath::open(path)?)),
        })
    }

    #[cfg(feature = "app")]
    pub fn motion(&self) -> CameraMotion {
        match self {
            Self::Tour => CameraMotion::Tour,
            Self::Path(path, _) => CameraMotion::File(path.clone()),
        }
    }

    /// How long it takes, where the longest clip takes `clip`.
    pub fn seconds(&self, clip: f32) -> f32 {
        match self {
            Self::Tour => Town::TOUR_SECONDS as f32,
            Self::Path(_, path) => path.duration().max(clip),
        }
    }

    /// The camera at `time`, and its roll. A file brings its own `fov`.
    pub fn camera(&self, stage: &Stage, time: f64, fov: f32) -> (Camera, f32) {
        let Self::Path(_, path) = self else { return (stage.tour(time, fov), 0.0) };
        let first = stage.scene.instances.first().copied().unwrap_or_default();
        let model = stage.scene.models.get(first.model);
        // The two seldom end in the same frame, and would drift apart if each looped alone.
        let dance = model.zip(first.clip).map(|(model, clip)| &model.clips[clip]);
        let dance = dance.filter(|clip| clip.is_take_of(path.duration()));
        let Shot { eye, target, up, fov } = path.shot(dance.map_or(time, |clip| clip.wrap(time).into()));
        let turn = model.map(|model| model.facing()).unwrap_or_default();
        let camera = Camera { eye: turn * eye * first.scale, target: turn * target * first.scale, fov };
        let ([right, level_up, _], up) = (camera.axes(), turn * up);
        (camera, up.dot(right).atan2(up.dot(level_up)))
    }

    /// `frame`, as it sees it.
    pub fn film<'a>(&self, stage: &Stage, frame: Frame<'a>) -> Frame<'a> {
        let (camera, roll) = self.camera(stage, frame.time, frame.camera.fov);
        Frame { camera, roll, ..frame }
    }
}
