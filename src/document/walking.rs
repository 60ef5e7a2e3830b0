//! Feeds a wandering crowd to a renderer, through the calls that any program has for its instances.

use crate::{
    render::{Error, InstanceId, InstanceState, ModelId, Renderer},
    scene::{Scene, Step, Wander},
};

pub struct Walking {
    pub wander: Wander,
    /// What all walkers of a model have in common. They are of the models in turn.
    models: Vec<(ModelId, InstanceState)>,
    walkers: Vec<Walker>,
    /// Kept for its memory.
    steps: Vec<Step>,
}

struct Walker {
    id: InstanceId,
    /// Its [`Step::walker`].
    number: u32,
    time_offset: f32,
}

impl Walking {
    /// Takes over the instances of `grid`, which is the renderer's scene.
    pub fn new(renderer: &Renderer, grid: &Scene, spacing: f32) -> Self {
        let models = renderer.models().iter().zip(&grid.instances).map(|(&model, first)| {
            let clip = first.clip.and_then(|clip| renderer.clip(model, clip));
            (
                model,
                InstanceState {
                    clip,
                    rotation: grid.models[first.model].facing().inverse(),
                    scale: first.scale,
                    ..InstanceState::default()
                },
            )
        });
        let on_grid = renderer.scene_instances().iter().zip(&grid.instances);
        let walkers = on_grid.map(|(&id, instance)| Walker { id, number: 0, time_offset: instance.time_offset });
        Self {
            wander: Wander::new(grid, spacing),
            models: models.collect(),
            walkers: walkers.collect(),
            steps: Vec::new(),
        }
    }

    pub fn move_to(&mut self, renderer: &mut Renderer, time: f64) -> Result<(), Error> {
        self.wander.steps(time, &mut self.steps);
        for ((walker, step), &(model, common)) in
            self.walkers.iter_mut().zip(&self.steps).zip(self.models.iter().cycle())
        {
            let (translation, rotation) = (step.translation(), step.rotation() * common.rotation);
            let state = InstanceState { time_offset: walker.time_offset, translation, rotation, ..common };
            if walker.number == step.walker {
                renderer.set_instance(walker.id, &state)?;
            } else {
                renderer.remove_instance(walker.id)?;
                (walker.id, walker.number) = (renderer.add_instance(model, &state)?, step.walker);
            }
        }
        Ok(())
    }
}
