//! Those who are laid out together and share a place: one actor, its own crowd, or the document's.

use super::{
    Cast, CrowdKind, CrowdPlan, Scenery,
    props::{Props, placed, set_speed},
    walking::Walking,
};
use crate::{
    model::{Bounds, Model},
    render::{Error, InstanceId, Renderer},
    scene::{Instance, Place, Scene, Town},
};
use glam::Vec3;
use std::{cell::OnceCell, ops::RangeInclusive, sync::Arc};

/// So many characters who are not a crowd stand side by side, as on the grid those in front would hide the others.
const IN_A_ROW: RangeInclusive<usize> = 3..=8;

pub struct Troupe {
    /// The member whose place it has; none for the document's crowd.
    pub owner: Option<usize>,
    pub plan: CrowdPlan,
    pub place: Place,
    /// Those who are shown, in the troupe's own axes. A crowd that wanders starts from here. Its models are the cast's.
    pub grid: Scene,
    /// The first copy of each member, hidden or not.
    pub firsts: Vec<Instance>,
    pub spacing: f32,
    /// Whether they stand side by side, in place of on the square.
    pub is_row: bool,
    ids: Vec<InstanceId>,
    walking: Option<Walking>,
    /// Laid out when scenery or a tour needs it.
    town: OnceCell<Town>,
}

impl Troupe {
    /// The document's crowd comes first, and stages last. `models` are the cast's, as they are drawn.
    pub fn all_of(cast: &Cast, models: &[Arc<Model>], crowd: CrowdPlan) -> Vec<Self> {
        let standing =
            cast.members.iter().enumerate().filter(|(_, member)| member.actor.attach.is_none() && !member.is_missing());
        let (sharing, mut placed): (Vec<_>, Vec<_>) =
            standing.map(|(index, _)| index).partition(|&index| cast.members[index].actor.fills_crowd());
        placed.sort_by_key(|&index| cast.members[index].is_stage());
        let shared = (!sharing.is_empty()).then(|| Self::new(cast, models, &sharing, None, crowd));
        let own = |index: usize| Self::new(cast, models, &[index], Some(index), cast.members[index].actor.crowd);
        shared.into_iter().chain(placed.into_iter().map(own)).collect()
    }

    fn new(cast: &Cast, models: &[Arc<Model>], members: &[usize], owner: Option<usize>, plan: CrowdPlan) -> Self {
        let playing = Vec::from_iter(members.iter().map(|&index| (models[index].clone(), cast.members[index].clip)));
        let (Scene { mut instances, .. }, spacing) = match &playing[..] {
            // One who stands alone need not be measured.
            [(_, clip)] if owner.is_some() && plan == CrowdPlan::default() => {
                (Scene { models: Vec::new(), instances: vec![Instance { clip: *clip, ..Instance::default() }] }, 0.0)
            }
            _ => plan.grid().scene_and_spacing(&playing),
        };
        let is_row = plan.kind == CrowdKind::Grid && plan.count < members.len() && IN_A_ROW.contains(&members.len());
        if is_row {
            let right = playing[0].0.facing() * Vec3::X;
            let places = (0..).map(|place| (place as f32 - 0.5 * (members.len() - 1) as f32) * spacing);
            instances.iter_mut().zip(places).for_each(|(instance, x)| instance.translation = x * right);
        }
        let turns = Vec::from_iter(members.iter().map(|&index| cast.members[index].stance()));
        for instance in &mut instances {
            if owner.is_none() {
                instance.rotation = turns[instance.model].rotation * instance.rotation;
                instance.scale *= turns[instance.model].scale;
            }
            instance.model = members[instance.model];
            let phase = if plan.in_step { 0.0 } else { instance.time_offset };
            instance.time_offset = phase + cast.members[instance.model].actor.start;
        }
        let firsts = instances[..members.len()].to_vec();
        instances.retain(|instance| !cast.members[instance.model].actor.hidden);
        Self {
            owner,
            plan,
            place: owner.map_or(Place::default(), |_| turns[0]),
            grid: Scene { models: models.into(), instances },
            firsts,
            spacing,
            is_row,
            ids: Vec::new(),
            walking: None,
            town: OnceCell::new(),
        }
    }

    /// In the world.
    pub fn instances(&self) -> impl Iterator<Item = Instance> {
        self.grid.instances.iter().map(|&instance| self.place.stand(instance))
    }

    /// In the world, and of model 0.
    pub fn houses(&self) -> impl Iterator<Item = Instance> {
        let town = (self.plan.scenery == Scenery::Town).then(|| self.town()).flatten();
        town.into_iter().flat_map(Town::houses).map(|house| self.place.stand(house))
    }

    /// In its own axes; none if nobody is shown.
    pub fn town(&self) -> Option<Town> {
        (!self.grid.instances.is_empty()).then(|| *self.town.get_or_init(|| Town::around(&self.grid)))
    }

    pub fn wanders(&self) -> bool {
        self.walking.is_some()
    }

    /// Takes over the handles of its instances, and gives those their props and their pace.
    pub fn start(
        &mut self,
        renderer: &mut Renderer,
        ids: &[InstanceId],
        cast: &Cast,
        props: &Props,
    ) -> Result<(), Error> {
        ids.iter().try_for_each(|&id| props.hand_to(renderer, id))?;
        let speed = |member: usize| cast.members[member].actor.speed;
        if self.plan.kind == CrowdKind::Wander && !ids.is_empty() {
            self.walking = Some(Walking::new(renderer, &self.grid, ids, self.spacing, speed)?);
            return Ok(());
        }
        self.ids = ids.into();
        let mut all = self.grid.instances.iter().zip(ids);
        all.try_for_each(|(instance, &id)| set_speed(renderer, id, speed(instance.model)))
    }

    /// Whether [`Self::set_place`] moves all of it.
    pub fn is_rigid(&self) -> bool {
        !self.wanders() && self.plan.scenery == Scenery::None
    }

    pub fn set_place(&mut self, renderer: &mut Renderer, place: Place) -> Result<(), Error> {
        self.place = place;
        for (instance, &id) in self.instances().zip(&self.ids) {
            renderer.set_instance(id, &placed(renderer.instance(id)?, Place::of(&instance)))?;
        }
        Ok(())
    }

    pub fn move_to(&mut self, renderer: &mut Renderer, props: &Props, time: f64) -> Result<(), Error> {
        self.walking.iter_mut().try_for_each(|walking| walking.move_to(renderer, self.place, props, time))
    }

    /// A member's first copy, where it is in the world at `time`.
    pub fn instance(&self, member: usize, time: f64) -> Option<Instance> {
        let index = self.grid.instances.iter().take(self.firsts.len()).position(|instance| instance.model == member)?;
        let (on_grid, step) =
            (self.grid.instances[index], self.walking.as_ref().map(|walking| walking.wander.step(index, time)));
        Some(self.place.stand(step.map_or(on_grid, |step| Instance {
            translation: step.translation(),
            rotation: step.rotation() * self.grid.models[member].facing().inverse(),
            ..on_grid
        })))
    }

    /// The box that it stays in, given the one that each member stays in by its own axes.
    pub fn bounds(&self, of_member: impl Fn(usize) -> Bounds) -> Bounds {
        let own = Vec::from_iter(self.firsts.iter().map(|first| (first.model, of_member(first.model))));
        let body = |instance: Instance| {
            let own = own.iter().find(|(member, _)| *member == instance.model);
            own.map_or(Bounds::EMPTY, |(_, own)| own.transformed(instance.world_from_model()))
        };
        let Some(area) = self.walking.as_ref().map(|walking| walking.wander.area()) else {
            return self.instances().map(body).fold(Bounds::EMPTY, Bounds::union);
        };
        // A body can turn its farthest reach to any side.
        let bodies = self.grid.instances.iter().copied().map(body).fold(Bounds::EMPTY, Bounds::union);
        let stands: Bounds = self.grid.instances.iter().map(|instance| instance.translation).collect();
        let reach = Vec3::splat((bodies.max - stands.max).max(stands.min - bodies.min).with_y(0.0).max_element());
        let whole =
            Bounds { min: (area.min - reach).with_y(bodies.min.y), max: (area.max + reach).with_y(bodies.max.y) };
        whole.transformed(self.place.matrix())
    }
}
