//! Stands a cast in a renderer.

use super::{Cast, CrowdKind, CrowdPlan, walking::Walking};
use crate::{
    model::{Bounds, Controls, Model},
    render::{Error, Needs, Options, PreparedModel, Renderer},
    scene::{Instance, Scene},
    style::Style,
};
use glam::Vec3;
use rayon::prelude::*;
use std::sync::Arc;

/// A crowd that a renderer has.
#[derive(Default)]
pub struct Stage {
    /// The grid, from which a crowd that wanders starts.
    pub scene: Scene,
    pub spacing: f32,
    walking: Option<Walking>,
}

impl Stage {
    /// Does the CPU's share of adding `models` to a renderer, on any thread.
    pub fn prepare(models: &[Arc<Model>], style: &Style, options: &Options) -> Result<Vec<PreparedModel>, Error> {
        models.par_iter().map(|model| PreparedModel::new(model.clone(), Needs::of(model, style, options))).collect()
    }

    /// Replaces the renderer's scene. A model that it lacks should be among the `prepared`, or is prepared here.
    /// On an error it keeps the scene that it had.
    pub fn set(
        renderer: &mut Renderer,
        cast: &Cast,
        prepared: Vec<PreparedModel>,
        crowd: CrowdPlan,
    ) -> Result<Self, Error> {
        let (count, fits) = (crowd.count, renderer.largest_crowd(&cast.models()));
        if count > fits {
            return Err(Error::CrowdTooLarge { count, fits });
        }
        let members: Vec<_> = cast.members.iter().map(|member| (member.model.clone(), member.clip)).collect();
        let (scene, spacing) = crowd.grid().scene_and_spacing(&members);
        let earlier = renderer.models().len();
        let added = prepared.into_iter().try_for_each(|model| renderer.add_model(model).map(drop));
        if let Err(error) = added.and_then(|()| renderer.set_scene(&scene)) {
            while let Some(&model) = renderer.models().get(earlier) {
                renderer.remove_model(model)?;
            }
            return Err(error);
        }
        let walking = (crowd.kind == CrowdKind::Wander).then(|| Walking::new(renderer, &scene, spacing));
        Ok(Self { scene, spacing, walking })
    }

    pub fn wanders(&self) -> bool {
        self.walking.is_some()
    }

    /// Puts everyone where they are at `time`. It comes before each frame.
    pub fn move_to(&mut self, renderer: &mut Renderer, time: f64) -> Result<(), Error> {
        self.walking.iter_mut().try_for_each(|walking| walking.move_to(renderer, time))
    }

    /// One of the crowd, where it is at `time`.
    pub fn instance(&self, index: usize, time: f64) -> Option<Instance> {
        let on_grid = *self.scene.instances.get(index)?;
        let step = self.walking.as_ref().map(|walking| walking.wander.step(index, time));
        Some(step.map_or(on_grid, |step| Instance {
            translation: step.translation(),
            rotation: step.rotation() * self.scene.models[on_grid.model].facing().inverse(),
            ..on_grid
        }))
    }

    /// The box that the crowd stays in. `controls` go by model.
    pub fn bounds(&self, controls: &[Controls]) -> Bounds {
        let bodies = self.scene.bounds(controls);
        let Some(area) = self.walking.as_ref().map(|walking| walking.wander.area()) else { return bodies };
        // A body can turn its farthest reach to any side.
        let stands: Bounds = self.scene.instances.iter().map(|instance| instance.translation).collect();
        let reach = Vec3::splat((bodies.max - stands.max).max(stands.min - bodies.min).with_y(0.0).max_element());
        Bounds { min: (area.min - reach).with_y(bodies.min.y), max: (area.max + reach).with_y(bodies.max.y) }
    }
}
