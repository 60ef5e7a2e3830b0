//! What is worked out from a member's model, once and only if it is needed.

use super::bones::BoneNames;
use crate::{model::Model, scene::room_breadth};
use std::sync::{Arc, OnceLock};

#[derive(Default)]
pub struct Shape {
    size: OnceLock<f32>,
    room_breadth: OnceLock<Option<f32>>,
    bones: OnceLock<BoneNames>,
    /// The scenery in its file.
    scenery: OnceLock<Vec<bool>>,
}

impl Shape {
    pub fn size(&self, model: &Model) -> f32 {
        *self.size.get_or_init(|| model.figure_bounds().size().max_element())
    }

    pub fn room_breadth(&self, model: &Model) -> Option<f32> {
        *self.room_breadth.get_or_init(|| room_breadth(model))
    }

    pub fn bones(&self, model: &Model) -> &BoneNames {
        self.bones.get_or_init(|| BoneNames::of(model))
    }

    /// Makes all of `model` scenery, or gives it back the scenery of its file.
    pub fn set_stage(&self, model: &mut Arc<Model>, is_stage: bool) {
        let own = self.scenery.get_or_init(|| model.scenery.clone());
        // This is asked in every frame, and one vertex of the figure tells.
        let figure = own.iter().take_while(|&&is_scenery| is_scenery).count();
        if is_stage != model.is_scenery(figure as u32) {
            // Its size is that of the figure in its file.
            self.size(model);
            Arc::make_mut(model).scenery = if is_stage { vec![true; model.vertices.len()] } else { own.clone() };
        }
    }
}
