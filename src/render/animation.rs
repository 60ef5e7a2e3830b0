//! What single instances play, carry and look like. Joints are indices into [`Model::nodes`](crate::Model::nodes),
//! and times are those of [`Frame::time`](super::Frame::time).

use super::{
    error::{Result, invalid},
    renderer::Renderer,
    store::{ClipId, InstanceId, InstanceState, Layer, MaskId, ModelId, Turn, cross_faded},
};
use crate::model::Transform;
use glam::{Affine3A, Quat, Vec3};

fn check_time(time: f64) -> Result<f64> {
    match time.abs() < 1e9 {
        true => Ok(time),
        false => Err(invalid(format!("the time is {time}, and must be a number of seconds under a billion"))),
    }
}

impl Renderer {
    /// Fades an instance from what it plays to `layer`, from `now` on. Layers that are masked or additive stay on
    /// top, a fade that is under way goes on below, and layers that no longer show are dropped. A masked
    /// layer replaces those with its mask, and additive ones add up. Past [`Layer::MAX`], the oldest gives way.
    pub fn cross_fade(&mut self, instance: InstanceId, layer: Layer, now: f64, seconds: f32) -> Result<()> {
        let layers = cross_faded(self.layers(instance)?, layer, now, seconds);
        self.set_layers(instance, &layers)
    }

    /// Replaces the layers that lie on an instance's clip. There can be up to [`Layer::MAX`], from the bottom up.
    #[inline]
    pub fn set_layers(&mut self, instance: InstanceId, layers: &[Layer]) -> Result<()> {
        self.scene.model_of_mut(instance)?.set_layers(instance.row, layers)
    }

    /// An instance's layers, from the bottom up.
    #[inline]
    pub fn layers(&self, instance: InstanceId) -> Result<&[Layer]> {
        Ok(self.scene.model_of(instance)?.mixes.layers_of(instance.row))
    }

    /// Lets `change` at the layers of every instance of a model that has any, on all cores. An instance that it gives
    /// a faulty layer stays as it was, and is an error.
    pub fn update_layers(&mut self, model: ModelId, change: impl Fn(InstanceId, &mut [Layer]) + Sync) -> Result<()> {
        self.scene.model_mut(model)?.update_layers(change)
    }

    /// A mask for a model's layers, from joints with weights from 0 to 1. Each joint that is not named has its
    /// parent's weight, and a root has 0. The mask lives as long as the model.
    pub fn add_mask(&mut self, model: ModelId, joints: &[(usize, f32)]) -> Result<MaskId> {
        self.scene.model_mut(model)?.add_mask(joints)
    }

    /// Replaces the turns of an instance's joints. There can be up to [`Turn::MAX`]. Each joint turns after its parent.
    pub fn set_turns(&mut self, instance: InstanceId, turns: &[Turn]) -> Result<()> {
        self.scene.model_of_mut(instance)?.set_turns(instance.row, turns)
    }

    /// Gives an instance a pose from the caller's own animation system, in place of its clip: each joint's transform
    /// in its parent. Layers, turns and springs still apply. With none it plays its clip again.
    pub fn set_joints(&mut self, instance: InstanceId, joints: Option<&[Transform]>) -> Result<()> {
        self.scene.model_of_mut(instance)?.set_joints(instance.row, joints)
    }

    /// Adds a copy of `clip` that stays on the spot and keeps its heading. [`Renderer::root_motion`] hands out the
    /// travel and the turning that it had.
    pub fn take_root_motion(&mut self, clip: ClipId) -> Result<ClipId> {
        self.scene.take_root_motion(clip)
    }

    /// An instance's state, moved by the root motion of all that it plays from one time to another. The clips'
    /// shares follow their layers' weights. Nothing changes until the state is set, so collisions can come between.
    pub fn root_motion(&self, instance: InstanceId, from: f64, to: f64) -> Result<InstanceState> {
        let state = self.instance(instance)?;
        let (travel, turn) =
            self.scene.model_of(instance)?.root_motion(instance.row, check_time(from)?, check_time(to)?);
        Ok(InstanceState {
            translation: state.world_from_model().transform_point3(travel),
            rotation: (state.rotation * Quat::from_rotation_y(turn)).normalize(),
            ..state
        })
    }

    /// Stands `instance` on a joint of `parent`, which the GPU has it follow within each frame. Its translation and
    /// rotation are from then on in the joint's axes, and its size goes with the parent's but not with the joint's own
    /// scale. It is removed with its parent.
    pub fn attach(&mut self, instance: InstanceId, parent: InstanceId, joint: usize) -> Result<()> {
        self.scene.attach(instance, parent, joint)
    }

    /// Leaves an attached instance in the world, where it is at `time`.
    pub fn detach(&mut self, instance: InstanceId, time: f64) -> Result<()> {
        self.scene.detach(instance, check_time(time)?)
    }

    /// Where an instance's joint is in the world at `time`. The CPU works it out at once, from the clip, the layers,
    /// the turns and what carries the instance. It leaves out springs and constraints.
    pub fn joint(&self, instance: InstanceId, joint: usize, time: f64) -> Result<Affine3A> {
        Ok(self.scene.joints(instance, Some(joint), check_time(time)?)?[joint])
    }

    /// [`Renderer::joint`] for all of an instance's joints.
    pub fn joints(&self, instance: InstanceId, time: f64) -> Result<Vec<Affine3A>> {
        self.scene.joints(instance, None, check_time(time)?)
    }

    /// Multiplies an instance's colours by `color`, which is in linear light. White is no tint.
    #[inline]
    pub fn set_tint(&mut self, instance: InstanceId, color: Vec3) -> Result<()> {
        self.scene.model_of_mut(instance)?.set_tint(instance.row, None, color)
    }

    /// Tints one of [`Model::materials`](crate::Model::materials) on one instance, as well as that instance's own tint does.
    pub fn set_material_tint(&mut self, instance: InstanceId, material: usize, color: Vec3) -> Result<()> {
        self.scene.model_of_mut(instance)?.set_tint(instance.row, Some(material), color)
    }

    /// Lets `change` at the tint of every instance of a model, on all cores. An instance that it gives a faulty tint
    /// stays as it was, and is an error.
    pub fn update_tints(&mut self, model: ModelId, change: impl Fn(InstanceId, &mut Vec3) + Sync) -> Result<()> {
        self.scene.model_mut(model)?.update_tints(change)
    }
}
