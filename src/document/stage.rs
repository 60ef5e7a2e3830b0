//! Stands a cast in a renderer.

use super::{Cast, CrowdKind, CrowdPlan, Scenery, house::HOUSE, walking::Walking};
use crate::{
    model::{Bounds, Controls, Model},
    render::{Error, Needs, Options, PreparedModel, Renderer},
    scene::{Camera, Instance, Scene, Town},
    style::Style,
};
use glam::Vec3;
use rayon::prelude::*;
use std::{borrow::Cow, cell::OnceCell, sync::Arc};

/// A crowd that a renderer has.
#[derive(Default)]
pub struct Stage {
    /// The grid, from which a crowd that wanders starts.
    pub scene: Scene,
    pub spacing: f32,
    walking: Option<Walking>,
    /// What stands among the crowd.
    pub scenery: Scene,
    /// Laid out when scenery or a tour needs it.
    town: OnceCell<Town>,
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
        let mut stage = Self { scene, spacing, ..Self::default() };
        if crowd.scenery == Scenery::Town {
            stage.scenery = Scene { models: vec![HOUSE.clone()], instances: stage.town().houses().collect() };
        }
        let earlier = renderer.models().len();
        let added = prepared.into_iter().try_for_each(|model| renderer.add_model(model).map(drop));
        if let Err(error) = added.and_then(|()| renderer.set_scene(&stage.whole())) {
            while let Some(&model) = renderer.models().get(earlier) {
                renderer.remove_model(model)?;
            }
            return Err(error);
        }
        stage.walking =
            (crowd.kind == CrowdKind::Wander).then(|| Walking::new(renderer, &stage.scene, spacing)).transpose()?;
        Ok(stage)
    }

    /// The crowd, and then the scenery.
    fn whole(&self) -> Cow<'_, Scene> {
        let mut whole = Cow::Borrowed(&self.scene);
        if !self.scenery.instances.is_empty() {
            let Scene { models, instances } = whole.to_mut();
            let placed = |instance: &Instance| Instance { model: models.len() + instance.model, ..*instance };
            instances.extend(self.scenery.instances.iter().map(placed));
            models.extend_from_slice(&self.scenery.models);
        }
        whole
    }

    fn town(&self) -> Town {
        *self.town.get_or_init(|| Town::around(&self.scene))
    }

    /// Where a camera that tours the crowd is at `time`.
    pub fn tour(&self, time: f64, fov: f32) -> Camera {
        self.town().tour(time, fov)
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

    /// The box that the crowd and the scenery stay in. `controls` go by model.
    pub fn bounds(&self, controls: &[Controls]) -> Bounds {
        self.crowd_bounds(controls).union(self.scenery.bounds(&[]))
    }

    fn crowd_bounds(&self, controls: &[Controls]) -> Bounds {
        let bodies = self.scene.bounds(controls);
        let Some(area) = self.walking.as_ref().map(|walking| walking.wander.area()) else { return bodies };
        // A body can turn its farthest reach to any side.
        let stands: Bounds = self.scene.instances.iter().map(|instance| instance.translation).collect();
        let reach = Vec3::splat((bodies.max - stands.max).max(stands.min - bodies.min).with_y(0.0).max_element());
        Bounds { min: (area.min - reach).with_y(bodies.min.y), max: (area.max + reach).with_y(bodies.max.y) }
    }
}
