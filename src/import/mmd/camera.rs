//! A camera's motion, from a VMD file.

use super::{
    bytes::{UNIT, from_angles},
    vmd::{self, CameraKey, FRAMES_PER_SECOND, Keys},
};
use crate::import::{
    error::{Error, Fault},
    input::read,
};
use glam::{FloatExt, Vec3};
use std::path::Path;

/// A camera that moves and cuts, around a stage at the origin that faces +Z.
#[derive(Clone)]
pub struct CameraPath {
    keys: Keys<CameraKey>,
}

/// What a [`CameraPath`] sees at one time.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Shot {
    /// Where the camera is, in metres.
    pub eye: Vec3,
    /// A point straight ahead of it.
    pub target: Vec3,
    /// The unit direction to the top of the picture.
    pub up: Vec3,
    /// Its vertical angle of view, in degrees.
    pub fov: f32,
    /// Whether it has no perspective, so that everything is as large as it would be at the target.
    pub orthographic: bool,
}

impl CameraPath {
    /// Opens a VMD file that has keys of a camera.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let keys = vmd::read(&read(path)?).map_err(|fault| fault.in_file(path.display()))?.camera;
        if keys.is_empty() {
            return Err(Fault("it moves no camera".into()).in_file(path.display()));
        }
        Ok(Self { keys })
    }

    /// Seconds until its last key.
    pub fn duration(&self) -> f32 {
        self.keys[self.keys.len() - 1].0 as f32 / FRAMES_PER_SECOND
    }

    /// Before the first key and after the last, they hold.
    pub fn shot(&self, seconds: f64) -> Shot {
        // A time that is meant to fall on a cut may be a hair short of it.
        let frame = seconds * f64::from(FRAMES_PER_SECOND) + 1e-3;
        let index = self.keys.partition_point(|key| f64::from(key.0) <= frame).saturating_sub(1);
        let [(start, from), (end, to)] = [index, (index + 1).min(self.keys.len() - 1)].map(|index| self.keys[index]);
        // Keys in neighbouring frames are a cut.
        let elapsed = if end - start > 1 { (frame - f64::from(start)).max(0.0) / f64::from(end - start) } else { 0.0 };
        let [x, y, z, turned, moved, zoomed] = to.curves.map(|curve| curve.at(elapsed as f32));
        let rotation = from_angles(from.angles.lerp(to.angles, turned));
        let (forward, distance) = (rotation * Vec3::NEG_Z, from.distance.lerp(to.distance, moved));
        let eye = from.target + (to.target - from.target) * Vec3::new(x, y, z) + forward * distance;
        Shot {
            eye,
            // Many keys place the eye itself, with a distance of 0.
            target: eye + forward * distance.abs().max(10.0 * UNIT),
            up: rotation * Vec3::Y,
            fov: from.fov.lerp(to.fov, zoomed).clamp(1.0, 179.0),
            orthographic: from.orthographic,
        }
    }
}
