//! Who stands where, and where the camera is.

mod bounds;
mod camera;
mod crowd;
mod flooring;
mod gait;
mod keys;
mod place;
mod root_motion;
mod town;
mod walls;
mod wander;

pub(crate) use bounds::{figure_motion_bounds, figure_poses, floor, motion_bounds};
pub use camera::Camera;
pub use crowd::Crowd;
pub(crate) use crowd::grid_cell;
pub(crate) use flooring::{Floor, room_breadth};
pub(crate) use gait::{idle_clip, walk_clip};
pub(crate) use keys::CameraKey;
pub(crate) use place::Place;
pub(crate) use root_motion::RootMotion;
pub(crate) use town::Town;
pub(crate) use walls::Walls;
pub(crate) use wander::random;
pub use wander::{Pause, Step, Wander};

use crate::model::Model;
use glam::{Affine3A, Quat, Vec3};
use std::sync::Arc;

/// Models, and any number of instances of each.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    /// What the instances are of. A renderer keeps the models that it has on the GPU for as long as
    /// each new scene has the same ones.
    pub models: Vec<Arc<Model>>,
    /// The characters on stage.
    pub instances: Vec<Instance>,
}

/// One character on stage. Each is posed and skinned on its own, in every frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Instance {
    /// Index of its model.
    pub model: usize,
    /// Index of its clip. With none it stands in the rest pose, without physics.
    pub clip: Option<usize>,
    /// Seconds that it is ahead of the frame's time.
    pub time_offset: f32,
    /// Where it stands.
    pub translation: Vec3,
    /// How it is turned.
    pub rotation: Quat,
    /// Its size, above 0.
    pub scale: f32,
}

impl Default for Instance {
    fn default() -> Self {
        Self { model: 0, clip: None, time_offset: 0.0, translation: Vec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 }
    }
}

impl Instance {
    /// Its place as a matrix.
    pub fn world_from_model(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.translation)
    }
}

impl Scene {
    /// One instance of `model`, playing its first clip.
    pub fn of(model: impl Into<Arc<Model>>) -> Self {
        let model = model.into();
        let clip = (!model.clips.is_empty()).then_some(0);
        Self { models: vec![model], instances: vec![Instance { clip, ..Instance::default() }] }
    }
}
