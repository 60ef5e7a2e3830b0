//! Feeds a wandering crowd to a renderer, through the calls that any program has for its instances.

use crate::{
    render::{Error, InstanceState, ModelId, Renderer},
    scene::{Scene, Wander},
};
use glam::Quat;
use std::sync::{Mutex, PoisonError};

pub struct Walking {
    pub wander: Wander,
    groups: Vec<Group>,
}

/// The walkers of one model.
struct Group {
    model: ModelId,
    /// How the model is turned to face +Z.
    to_front: Quat,
    /// By [`InstanceId::index`](crate::render::InstanceId::index).
    walkers: Vec<Walker>,
}

#[derive(Clone, Copy, Default)]
struct Walker {
    path: u32,
    /// Its [`Step::walker`](crate::scene::Step::walker).
    number: u32,
}

impl Group {
    fn set(&mut self, index: usize, walker: Walker) {
        self.walkers.resize(self.walkers.len().max(index + 1), Walker::default());
        self.walkers[index] = walker;
    }
}

impl Walking {
    /// Takes over the instances of `grid`, with which the renderer's scene starts.
    pub fn new(renderer: &Renderer, grid: &Scene, spacing: f32) -> Self {
        let mut groups: Vec<_> = (renderer.models().iter().zip(&grid.models))
            .map(|(&model, data)| Group { model, to_front: data.facing().inverse(), walkers: Vec::new() })
            .collect();
        for ((id, instance), path) in renderer.scene_instances().iter().zip(&grid.instances).zip(0..) {
            groups[instance.model].set(id.index(), Walker { path, number: 0 });
        }
        Self { wander: Wander::new(grid, spacing), groups }
    }

    pub fn move_to(&mut self, renderer: &mut Renderer, time: f64) -> Result<(), Error> {
        for group in &mut self.groups {
            let leaving = Mutex::new(Vec::new());
            renderer.update_instances(group.model, |id, state| {
                let walker = group.walkers[id.index()];
                let step = self.wander.step(walker.path as usize, time);
                *state = InstanceState {
                    translation: step.translation(),
                    rotation: step.rotation() * group.to_front,
                    ..*state
                };
                if step.walker != walker.number {
                    let arriving = Walker { number: step.walker, ..walker };
                    leaving.lock().unwrap_or_else(PoisonError::into_inner).push((id, arriving, *state));
                }
            })?;
            for (id, arriving, state) in leaving.into_inner().unwrap_or_else(PoisonError::into_inner) {
                renderer.remove_instance(id)?;
                group.set(renderer.add_instance(group.model, &state)?.index(), arriving);
            }
        }
        Ok(())
    }
}
