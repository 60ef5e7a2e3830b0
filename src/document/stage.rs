//! Stands a cast in a renderer, and keeps the renderer up with it.

use super::{Actor, Cast, CrowdPlan, house::HOUSE, props::Props, troupe::Troupe};
use crate::{
    model::{Bounds, Controls, Model},
    render::{Error, InstanceId, ModelId, Needs, Options, PreparedModel, Renderer},
    scene::{Instance, Scene},
    style::Style,
};
use rayon::prelude::*;
use std::{borrow::Cow, cell::RefCell, collections::HashMap, sync::Arc};

/// A cast that a renderer has.
#[derive(Default)]
pub struct Stage {
    /// All that is shown, but for props and scenery. Its models go by member. A crowd that wanders starts from here.
    pub scene: Scene,
    /// That of the largest crowd.
    pub spacing: f32,
    /// What stands among the crowds.
    pub scenery: Scene,
    /// None until the renderer has all of one.
    pub(super) cast: Option<Cast>,
    crowd: CrowdPlan,
    pub(super) troupes: Vec<Troupe>,
    /// By member: the one and the node that carry it.
    pub(super) sockets: Vec<Option<(usize, usize)>>,
    props: Props,
    /// By member.
    models: Vec<ModelId>,
    /// By member: some controls, and under those the box around each pose of its clip, in its own axes.
    pub(super) reaches: RefCell<HashMap<usize, (Controls, Vec<Bounds>)>>,
}

impl Stage {
    /// Does the CPU's share of adding `models` to a renderer, on any thread.
    pub fn prepare(models: &[Arc<Model>], style: &Style, options: &Options) -> Result<Vec<PreparedModel>, Error> {
        models.par_iter().map(|model| PreparedModel::new(model.clone(), Needs::of(model, style, options))).collect()
    }

    /// Replaces the renderer's scene, as [`Self::update`] does for a new stage.
    pub fn set(
        renderer: &mut Renderer,
        cast: &Cast,
        prepared: Vec<PreparedModel>,
        crowd: CrowdPlan,
    ) -> Result<Self, Error> {
        let mut stage = Self::default();
        stage.update(renderer, cast, prepared, crowd).map(|_| stage)
    }

    /// Has the renderer show `cast`, and says whether that has taken more than its controls. A move costs only the
    /// instances that move, and the renderer keeps the models that it has. One that it lacks should be among the
    /// `prepared`, or is prepared here. After an error, the earlier cast can be shown again.
    pub fn update(
        &mut self,
        renderer: &mut Renderer,
        cast: &Cast,
        prepared: Vec<PreparedModel>,
        crowd: CrowdPlan,
    ) -> Result<bool, Error> {
        let staged = self.cast.as_mut().filter(|_| self.crowd == crowd);
        if let Some(staged) = staged.filter(|staged| staged.members == cast.members) {
            if staged.controls != cast.controls {
                staged.controls.clone_from(&cast.controls);
            }
            return Ok(false);
        }
        match self.moved(cast).filter(|_| self.crowd == crowd) {
            Some(moved) => self.shift(renderer, cast, &moved)?,
            None => self.lay_out(renderer, cast, prepared, crowd)?,
        }
        (self.cast, self.crowd) = (Some(cast.clone()), crowd);
        Ok(true)
    }

    /// The cast that it shows.
    pub fn cast(&self) -> Option<&Cast> {
        self.cast.as_ref()
    }

    /// The members who have another place in `cast`, if nothing else has changed that the renderer knows of.
    fn moved(&self, cast: &Cast) -> Option<Vec<usize>> {
        let staged = self.cast.as_ref().filter(|staged| staged.members.len() == cast.members.len())?;
        let mut moved = Vec::new();
        for (index, (old, new)) in staged.members.iter().zip(&cast.members).enumerate() {
            let (Actor { position, rotation, scale, .. }, name) = (&old.actor, old.actor.name.clone());
            let unmoved = Actor { position: *position, rotation: *rotation, scale: *scale, name, ..new.actor.clone() };
            if unmoved != old.actor || !old.plays_as(new) {
                return None;
            }
            if (new.actor.position, new.actor.rotation, new.actor.scale) != (*position, *rotation, *scale) {
                moved.push(index);
            }
        }
        let has_shared = self.troupes.iter().any(|troupe| troupe.owner.is_none());
        let is_free = |&index: &usize| {
            let (actor, own) =
                (&cast.members[index].actor, self.troupe_of(index).filter(|troupe| troupe.owner.is_some()));
            // The document's crowd finds its place on a stage.
            actor.attach.is_some()
                || own.is_some_and(Troupe::is_rigid) && !actor.fills_crowd() && !(actor.is_stage() && has_shared)
        };
        moved.iter().all(is_free).then_some(moved)
    }

    fn shift(&mut self, renderer: &mut Renderer, cast: &Cast, moved: &[usize]) -> Result<(), Error> {
        self.cast = None;
        for &index in moved {
            let place = cast.members[index].stance();
            let Some(own) = self.troupes.iter().position(|troupe| troupe.owner == Some(index)) else {
                self.props.set_place(renderer, self.models[index], place)?;
                continue;
            };
            self.troupes[own].set_place(renderer, place)?;
            let first: usize = self.troupes[..own].iter().map(|troupe| troupe.grid.instances.len()).sum();
            let rows = self.scene.instances[first..].iter_mut();
            rows.zip(self.troupes[own].instances()).for_each(|(row, instance)| *row = instance);
        }
        Ok(())
    }

    fn lay_out(
        &mut self,
        renderer: &mut Renderer,
        cast: &Cast,
        prepared: Vec<PreparedModel>,
        crowd: CrowdPlan,
    ) -> Result<(), Error> {
        let models = cast.models();
        let (count, fits) = (cast.head_count(crowd), renderer.largest_crowd(&models));
        if count > fits {
            return Err(Error::CrowdTooLarge { count, fits });
        }
        let mut troupes = Troupe::all_of(cast, &models, crowd);
        if let Some(shared) = troupes.first_mut().filter(|troupe| troupe.owner.is_none()) {
            shared.settle(cast);
        }
        let houses = Vec::from_iter(troupes.iter().flat_map(Troupe::houses));
        let stage = Self {
            scene: Scene { models, instances: troupes.iter().flat_map(Troupe::instances).collect() },
            spacing: troupes.iter().rev().max_by_key(|troupe| troupe.plan.count).map_or(0.0, |troupe| troupe.spacing),
            scenery: Scene { models: Vec::from_iter(houses.first().map(|_| HOUSE.clone())), instances: houses },
            sockets: cast.sockets(),
            troupes,
            ..Self::default()
        };
        let earlier = renderer.models().len();
        let added = prepared.into_iter().try_for_each(|model| renderer.add_model(model).map(drop));
        if let Err(error) = added.and_then(|()| renderer.set_scene(&stage.whole())) {
            while let Some(&model) = renderer.models().get(earlier) {
                renderer.remove_model(model)?;
            }
            return Err(error);
        }
        let (models, props) =
            (renderer.models()[..cast.members.len()].into(), Props::new(renderer, cast, &stage.sockets));
        *self = Self { models, props, ..stage };
        let mut ids = &renderer.scene_instances().to_vec()[..];
        for troupe in &mut self.troupes {
            let own = ids.split_off(..troupe.grid.instances.len()).unwrap_or_default();
            troupe.start(renderer, own, cast, &self.props)?;
        }
        Ok(())
    }

    /// The scene, and then the scenery.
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

    pub(super) fn troupe_of(&self, member: usize) -> Option<&Troupe> {
        self.troupes.iter().find(|troupe| troupe.firsts.iter().any(|first| first.model == member))
    }

    /// The member that a picked instance is a copy of.
    pub fn member_of(&self, instance: InstanceId) -> Option<usize> {
        self.models.iter().position(|&model| model == instance.model())
    }

    pub fn has_row(&self) -> bool {
        self.troupes.iter().any(|troupe| troupe.is_row)
    }

    pub fn wanders(&self) -> bool {
        self.troupes.iter().any(Troupe::wanders)
    }

    /// Puts everyone where they are at `time`. It comes before each frame.
    pub fn move_to(&mut self, renderer: &mut Renderer, time: f64) -> Result<(), Error> {
        self.troupes.iter_mut().try_for_each(|troupe| troupe.move_to(renderer, &self.props, time))
    }
}
