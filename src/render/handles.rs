//! Changing a renderer's scene: all at once, or a model, a clip or an instance at a time. The next frame
//! uploads only what has changed. Nothing here waits for the GPU, but for over 128 MiB of textures at once.

use super::{
    error::Result,
    prepare::{PreparedClip, PreparedModel},
    renderer::Renderer,
    store::{self, ClipId, InstanceId, InstanceState, ModelId},
};
use crate::{
    model::{Controls, Model},
    scene::Scene,
};
use std::sync::Arc;

impl Renderer {
    /// Replaces all models and instances, with their layers, tints and attachments. Models that it already has stay on
    /// the GPU, with their clips, and in a running [live](super::History::Live) scene their instances keep their
    /// springs' state. Others are prepared here, for what the last frame [needed](super::Needs). On an error the
    /// earlier scene stays.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<()> {
        self.tuning.forget_scene();
        self.spring_clocks.scene_was_set = true;
        self.scene.replace(scene)
    }

    /// The instances of the last [`Renderer::set_scene`], in that scene's order.
    pub fn scene_instances(&self) -> &[InstanceId] {
        self.scene.placed()
    }

    /// Its models: those of the last scene in that scene's order, and then those added since.
    pub fn models(&self) -> &[ModelId] {
        self.scene.order()
    }

    /// The most instances that the device can hold, of `models` in equal shares.
    pub fn largest_crowd(&self, models: &[Arc<Model>]) -> usize {
        store::largest_crowd(self.gpu(), models.iter().map(Arc::as_ref))
    }

    /// Uploads a model, with its clips and its textures.
    pub fn add_model(&mut self, model: PreparedModel) -> Result<ModelId> {
        self.scene.add_model(model)
    }

    /// Removes a model, with its clips, its instances and all that is attached to those.
    pub fn remove_model(&mut self, model: ModelId) -> Result<()> {
        self.scene.remove_model(model)
    }

    /// The clip with this index in [`Model::clips`].
    pub fn clip(&self, model: ModelId, index: usize) -> Option<ClipId> {
        self.scene.own_clip(model, index)
    }

    /// Gives a model another clip, which was prepared for it.
    pub fn add_clip(&mut self, model: ModelId, clip: PreparedClip) -> Result<ClipId> {
        self.scene.add_clip(model, clip)
    }

    /// Removes a clip that no instance plays.
    pub fn remove_clip(&mut self, clip: ClipId) -> Result<()> {
        self.scene.remove_clip(clip)
    }

    /// Stands another character on stage. Its springs start at rest.
    pub fn add_instance(&mut self, model: ModelId, state: &InstanceState) -> Result<InstanceId> {
        self.scene.add_instance(model, state)
    }

    /// Where an instance stands, and its clip.
    pub fn instance(&self, instance: InstanceId) -> Result<InstanceState> {
        self.scene.state(instance)
    }

    /// Moves an instance, or changes what it plays. Its springs feel the move, unless it is faster than anyone
    /// runs; with another clip they start at rest.
    #[inline]
    pub fn set_instance(&mut self, instance: InstanceId, state: &InstanceState) -> Result<()> {
        self.scene.set_instance(instance, state)
    }

    /// Lets `change` move every instance of a model, on all cores. For a large crowd that is several times as fast
    /// as [`Renderer::set_instance`]. An instance that it gives a faulty state stays as it was, and is an error.
    pub fn update_instances(
        &mut self,
        model: ModelId,
        change: impl Fn(InstanceId, &mut InstanceState) + Sync,
    ) -> Result<()> {
        self.scene.update_instances(model, change)
    }

    /// Keeps an instance's springs from feeling how it is moved before the next frame, however little.
    pub fn teleport(&mut self, instance: InstanceId) -> Result<()> {
        self.scene.teleport(instance)
    }

    /// Gives an instance a pose, morphs, expressions and items of its own. With none it has those that
    /// [`Frame::controls`](super::Frame::controls) gives its model.
    pub fn set_controls(&mut self, instance: InstanceId, controls: Option<&Controls>) -> Result<()> {
        self.scene.set_controls(instance, controls)
    }

    /// Takes an instance off stage, with all that is attached to it.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<()> {
        self.scene.remove_instance(instance)
    }
}
