//! Who stands where, and where the camera is.

mod bounds;
mod camera;
mod crowd;

pub use camera::Camera;
pub use crowd::Crowd;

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

    /// What is wrong with its instances, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        let fault_of = |instance: &Instance| match self.models.get(instance.model) {
            None => Some("names a model that the scene lacks"),
            Some(model) if instance.clip.is_some_and(|clip| clip >= model.clips.len()) => {
                Some("names a clip that its model lacks")
            }
            _ if !instance.rotation.is_normalized() => Some("has a rotation that is not a unit quaternion"),
            _ if !(instance.scale > 0.0 && instance.scale.is_finite()) => Some("needs a scale above 0"),
            _ if !(instance.translation.is_finite() && instance.time_offset.is_finite()) => {
                Some("has a place or time that is not a number")
            }
            _ => None,
        };
        let first = self
            .instances
            .iter()
            .zip(0..)
            .find_map(|(instance, index)| Some(format!("instance {index} {}", fault_of(instance)?)));
        first.or_else(|| self.instances.is_empty().then(|| "it has no instances".into()))
    }
}
