//! The square grid that the command line and the app stand characters on.

use super::{
    Instance, Scene,
    bounds::{figure_motion_bounds, motion_bounds},
};
use crate::model::{Controls, Model};
use glam::{Quat, Vec3};
use std::sync::Arc;

/// A square of characters, each at its own point in its clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crowd {
    /// How many there are; at least one of each model.
    pub count: usize,
    /// The distance between neighbours. By default they just stay clear of one another.
    pub spacing: Option<f32>,
    /// Their size.
    pub scale: f32,
}

impl Default for Crowd {
    fn default() -> Self {
        Self { count: 1, spacing: None, scale: 1.0 }
    }
}

/// Models that differ in size by more than this are taken to be in different units.
const SAME_UNITS: f32 = 8.0;

impl Crowd {
    /// Fills the grid with the models of `cast` in turn, each playing the clip given with it. A model in
    /// other units than the first is brought to the first one's size, and all face as the first does.
    ///
    /// # Panics
    /// If a model was changed by hand so that it fails [`Model::check`].
    pub fn scene(&self, cast: &[(Arc<Model>, Option<usize>)]) -> Scene {
        self.scene_and_spacing(cast).0
    }

    /// Turns `model` to face as the `first` does.
    pub(crate) fn rotation(first: &Model, model: &Model) -> Quat {
        if first.facing() == model.facing() { Quat::IDENTITY } else { first.facing() * model.facing().inverse() }
    }

    /// What brings a model of this `size` to the units of the `first`.
    pub(crate) fn to_units(first: f32, size: f32) -> f32 {
        let ratio = first / size;
        if ratio.is_normal() && ratio.max(ratio.recip()) > SAME_UNITS { ratio } else { 1.0 }
    }

    pub(crate) fn scene_and_spacing(&self, cast: &[(Arc<Model>, Option<usize>)]) -> (Scene, f32) {
        let clip_of = |index: usize| cast[index].1.and_then(|clip| cast[index].0.clips.get(clip));
        let size_of = |index: usize| motion_bounds(&cast[index].0, clip_of(index), &Controls::default()).size();
        let sizes: Vec<Vec3> = (0..cast.len()).map(size_of).collect();
        let figure_of = |index: usize| match &cast[index].0 {
            model if model.scenery.is_empty() => sizes[index],
            model => figure_motion_bounds(model, clip_of(index), &Controls::default()).size(),
        };
        let scale_of = |index| self.scale * Self::to_units(figure_of(0).max_element(), figure_of(index).max_element());
        let scales: Vec<f32> = (0..cast.len()).map(scale_of).collect();
        let widest = sizes.iter().zip(&scales).map(|(size, scale)| size.x.max(size.z) * scale).fold(0.0, f32::max);
        let spacing = self.spacing.unwrap_or(1.1 * widest);

        let count = self.count.max(cast.len());
        let instance = |(index, model): (usize, usize)| {
            let (translation, phase) = grid_cell(index, count, spacing);
            let time_offset = phase * clip_of(model).map_or(0.0, |clip| clip.duration);
            Instance {
                model,
                clip: cast[model].1,
                time_offset,
                translation,
                rotation: Self::rotation(&cast[0].0, &cast[model].0),
                scale: scales[model],
            }
        };
        let models = cast.iter().map(|(model, _)| model.clone()).collect();
        (Scene { models, instances: (0..count).zip((0..cast.len()).cycle()).map(instance).collect() }, spacing)
    }
}

/// Where one of `count` stands, and the share of its clip that it is ahead.
pub(crate) fn grid_cell(index: usize, count: usize, spacing: f32) -> (Vec3, f32) {
    let side = (count as f64).sqrt().ceil() as usize;
    let place = |cell: usize| (cell as f32 - (side - 1) as f32 / 2.0) * spacing;
    (Vec3::new(place(index % side), 0.0, place(index / side)), (index as f64 * 0.618034).fract() as f32)
}
