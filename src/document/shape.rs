//! What is worked out from a member's mesh, once and only if it is needed.

use crate::{model::Model, scene::room_breadth};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

#[derive(Default)]
pub struct Shape {
    size: OnceLock<f32>,
    whole_size: OnceLock<f32>,
    room_breadth: OnceLock<Option<f32>>,
    stage: Mutex<Option<AsStage>>,
}

/// A model that was made a stage, the share of its lines' width that was left, and that stage.
type AsStage = (Arc<Model>, f32, Arc<Model>);

impl Shape {
    pub fn size(&self, model: &Model) -> f32 {
        *self.size.get_or_init(|| model.figure_bounds().size().max_element())
    }

    pub fn room_breadth(&self, model: &Model) -> Option<f32> {
        *self.room_breadth.get_or_init(|| room_breadth(model))
    }

    /// `model` as scenery, with the lines of a `figure` of this size in its units. A line's width goes with its model's
    /// size, which would make a room's far bolder than those of the people in it.
    pub fn as_stage(&self, model: &Arc<Model>, figure: f32) -> Arc<Model> {
        let size = *self.whole_size.get_or_init(|| model.rest_bounds().size().max_element());
        // In steps, as each share is another model to prepare.
        let share = ((2.0 * (figure / size).log2()).round() / 2.0).exp2().min(1.0);
        let last = &mut *self.stage.lock().unwrap_or_else(PoisonError::into_inner);
        last.take_if(|(source, its_share, _)| !Arc::ptr_eq(source, model) || *its_share != share);
        let made = || {
            let mut stage = Model { scenery: vec![true; model.vertices.len()], ..Model::clone(model) };
            stage.vertices.iter_mut().for_each(|vertex| vertex.outline_width *= share);
            (model.clone(), share, Arc::new(stage))
        };
        last.get_or_insert_with(made).2.clone()
    }
}
