//! What packing a model's clips and poses needs to know of the model.

use super::leverage::Leverage;
use crate::model::{Bounds, Clip, Model, Morph};
use rustc_hash::FxHashMap;
use std::sync::Arc;

pub struct Skeleton {
    pub model: Arc<Model>,
    /// The model's nodes as the GPU has them: sorted by depth, so that each comes after all that it waits for.
    pub order: Vec<usize>,
    /// Each node's place in that order.
    pub places: Vec<u32>,
    /// Where each depth ends in it.
    pub depth_ends: Vec<u32>,
    /// In bind space, around the vertices that each joint pulls on.
    pub joint_bounds: Vec<Bounds>,
    /// Whether a morph moves any of those.
    pub joint_morphs: Vec<bool>,
    /// In bind space, around the vertices that two joints share, the first being their heaviest.
    pub shared_bounds: FxHashMap<[usize; 2], Bounds>,
    /// Each morph's longest delta.
    pub morph_reaches: Vec<f32>,
    /// Around the figure, without its scenery.
    pub rest_bounds: Bounds,
    pub rest_leverage: Leverage,
}

impl Skeleton {
    pub fn of(model: Arc<Model>) -> Self {
        let depths = model.node_levels();
        let mut order: Vec<usize> = (0..model.nodes.len()).collect();
        order.sort_by_key(|&node| depths[node]);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&node, place)| places[node] = place);
        let depth_ends = order
            .chunk_by(|&a, &b| depths[a] == depths[b])
            .map(|nodes| places[nodes[0]] + nodes.len() as u32)
            .collect();

        let mut joint_bounds = vec![Bounds::EMPTY; model.joints.len()];
        let mut shared_bounds = FxHashMap::default();
        for (index, vertex) in model.vertices.iter().enumerate() {
            let (point, heaviest) = (Bounds { min: vertex.position, max: vertex.position }, vertex.joints[0].into());
            for (joint, _) in model.skin(index).influences() {
                joint_bounds[joint] = joint_bounds[joint].union(point);
                if joint != heaviest {
                    let shared = shared_bounds.entry([heaviest, joint]).or_insert(point);
                    *shared = point.union(*shared);
                }
            }
        }
        let mut joint_morphs = vec![false; model.joints.len()];
        for delta in model.morphs.iter().flat_map(|morph| &morph.deltas) {
            model.skin(delta.vertex as usize).influences().for_each(|(joint, _)| joint_morphs[joint] = true);
        }
        let morph_reaches = model.morphs.iter().map(Morph::reach).collect();
        // A model that rests at scale 0, and grows in its clip, is measured as it was bound.
        let as_bound = || joint_bounds.iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let rest_bounds =
            Some(model.figure_bounds()).filter(|bounds| bounds.size().max_element() > 0.0).unwrap_or_else(as_bound);
        let rest_leverage = Leverage::of(&model, &joint_bounds, &Clip::default());
        Self {
            model,
            rest_leverage,
            order,
            places,
            depth_ends,
            joint_bounds,
            joint_morphs,
            shared_bounds,
            morph_reaches,
            rest_bounds,
        }
    }

    /// How many times its size at rest `clip` makes anything, at most.
    pub fn stretch_through(&self, clip: &Clip) -> f32 {
        Leverage::of(&self.model, &self.joint_bounds, clip).over(&self.rest_leverage)
    }

    /// The figure's largest extent at rest.
    pub fn extent(&self) -> f32 {
        self.rest_bounds.size().max_element()
    }
}
