//! Feeds a wandering crowd to a renderer, through the calls that any program has for its instances.

use super::props::{Props, paced};
use crate::{
    background::lock,
    model::{Material, Model, Role},
    render::{ClipId, Error, InstanceId, InstanceState, Layer, ModelId, Renderer},
    scene::{Pause, Place, Scene, Wander, idle_clip, random},
};
use glam::{Quat, Vec3};
use std::sync::Mutex;

/// What clothes are dyed, in linear light.
const DYES: [[f32; 3]; 10] = [
    [0.75, 0.10, 0.08],
    [0.90, 0.38, 0.06],
    [0.88, 0.68, 0.12],
    [0.16, 0.46, 0.14],
    [0.06, 0.45, 0.45],
    [0.10, 0.26, 0.72],
    [0.36, 0.16, 0.58],
    [0.88, 0.36, 0.48],
    [0.80, 0.78, 0.72],
    [0.12, 0.13, 0.17],
];
/// What hair is multiplied by.
const HAIRS: [[f32; 3]; 4] = [[1.0, 1.0, 1.0], [0.3, 0.28, 0.3], [0.9, 0.55, 0.35], [1.5, 1.3, 0.8]];
/// The most materials of one model that are tinted: those with the most triangles.
const MOST_TINTED: usize = 4;

pub struct Walking {
    pub wander: Wander,
    groups: Vec<Group>,
}

/// The walkers of one model.
struct Group {
    model: ModelId,
    /// How the model is turned to face +Z.
    to_front: Quat,
    speed: f32,
    idle: Option<ClipId>,
    /// The materials that are tinted, each with what its dye is multiplied by; none for hair.
    tinted: Vec<(usize, Option<Vec3>)>,
    /// By [`InstanceId::index`].
    walkers: Vec<Walker>,
}

#[derive(Clone, Copy, Default, PartialEq)]
struct Walker {
    path: u32,
    /// Its [`Step::walker`](crate::scene::Step::walker) and [`Step::stage`](crate::scene::Step::stage).
    number: u32,
    stage: u32,
}

/// The stage of a walker who has yet to be given one.
const NO_STAGE: u32 = u32::MAX;

/// Skin, eyes and scenery keep their colours.
fn tinted_materials(model: &Model) -> Vec<(usize, Option<Vec3>)> {
    let mut triangles = vec![0; model.materials.len()];
    model.parts.iter().for_each(|part| triangles[part.material] += part.triangles.len());
    let mut worn: Vec<_> = model
        .materials
        .iter()
        .enumerate()
        .filter(|(_, material)| matches!(material.role, Role::Cloth | Role::Hair))
        .collect();
    worn.sort_by_key(|&(index, _)| std::cmp::Reverse(triangles[index]));
    // A dye takes the place of a plain colour, as far as that has anything to multiply.
    // A texture is seldom white, and would come out dark.
    let gain = |material: &Material| {
        material.base_texture.map_or(1.0, |_| 1.4) / material.base_color.truncate().max(Vec3::splat(0.02))
    };
    let tinted = worn.into_iter().take(MOST_TINTED);
    tinted.map(|(index, material)| (index, (material.role == Role::Cloth).then(|| gain(material)))).collect()
}

impl Group {
    /// Gives a new walker its colours. The very first keeps the model's own.
    fn dress(&mut self, renderer: &mut Renderer, id: InstanceId, walker: Walker) -> Result<(), Error> {
        self.walkers.resize(self.walkers.len().max(id.index() + 1), Walker::default());
        self.walkers[id.index()] = walker;
        let seed = u64::from(walker.number) << 35 | u64::from(walker.path) << 3;
        for (&(material, gain), draw) in self.tinted.iter().zip(0..).take_while(|_| seed != 0) {
            let choose =
                |colors: &[[f32; 3]], draw| Vec3::from(colors[(random(seed + draw) * colors.len() as f32) as usize]);
            let tint = gain.map_or_else(|| choose(&HAIRS, MOST_TINTED as u64), |gain| gain * choose(&DYES, draw));
            renderer.set_material_tint(id, material, tint)?;
        }
        Ok(())
    }

    /// The idle clip, fading in or out over the walk.
    fn layer(&self, Pause { start, end }: Pause) -> Option<Layer> {
        let idle = Layer::new(self.idle?, start);
        Some(match end {
            None => idle.with_weight(0.0).fading_to(1.0, start, Pause::FADE),
            Some(end) => idle.fading_to(0.0, end, Pause::FADE),
        })
    }
}

impl Walking {
    /// Takes over the `instances` of `grid`, whose models are the renderer's. `speed` goes by model.
    pub fn new(
        renderer: &mut Renderer,
        grid: &Scene,
        instances: &[InstanceId],
        spacing: f32,
        speed: impl Fn(usize) -> f32,
    ) -> Result<Self, Error> {
        let mut groups = Vec::<Group>::new();
        for ((instance, &id), path) in grid.instances.iter().zip(instances).zip(0..) {
            let index = groups.iter().position(|group| group.model == id.model()).unwrap_or_else(|| {
                let (model, data) = (id.model(), &grid.models[instance.model]);
                let idle = idle_clip(data, instance.clip).and_then(|idle| renderer.clip(model, idle));
                let (to_front, tinted) = (data.facing().inverse(), tinted_materials(data));
                groups.push(Group { model, to_front, speed: speed(instance.model), idle, tinted, walkers: Vec::new() });
                groups.len() - 1
            });
            groups[index].dress(renderer, id, Walker { path, number: 0, stage: NO_STAGE })?;
        }
        Ok(Self { wander: Wander::paced(grid, spacing, speed), groups })
    }

    /// `place` is the whole crowd's. Those who arrive get their `props`.
    pub fn move_to(&mut self, renderer: &mut Renderer, place: Place, props: &Props, time: f64) -> Result<(), Error> {
        let place = Some(place).filter(|&place| place != Place::default());
        for group in &mut self.groups {
            let changing = Mutex::new(Vec::new());
            renderer.update_instances(group.model, |id, state| {
                let walker = group.walkers[id.index()];
                let step = self.wander.step(walker.path as usize, time);
                let (mut translation, mut rotation) = (step.translation(), step.rotation() * group.to_front);
                if let Some(place) = place {
                    (translation, rotation) = (place.point(translation), place.rotation * rotation);
                }
                *state = InstanceState { translation, rotation, ..*state };
                let now = Walker { number: step.walker, stage: step.stage, ..walker };
                if now != walker {
                    lock(&changing).push((id, now));
                }
            })?;
            for (mut id, walker) in lock(&changing).drain(..) {
                if walker.number != group.walkers[id.index()].number {
                    let state = renderer.instance(id)?;
                    renderer.remove_instance(id)?;
                    id = renderer.add_instance(group.model, &state)?;
                    group.dress(renderer, id, walker)?;
                    props.hand_to(renderer, id)?;
                }
                group.walkers[id.index()] = walker;
                let pause = self.wander.pause(walker.path as usize, time);
                match (paced(renderer, id, group.speed)?, pause.and_then(|pause| group.layer(pause))) {
                    (Some(walk), Some(idle)) => renderer.set_layers(id, &[walk, idle])?,
                    (walk, idle) => renderer.set_layers(id, walk.or(idle).as_slice())?,
                }
            }
        }
        Ok(())
    }
}
