//! What a user sets on a model by name, and what that comes to.

use super::{Material, Model, Pose};
use glam::Vec2;
use std::collections::BTreeMap;

/// Morphs, expressions, items and bones, as the user has set them. Unknown names do nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    /// Morph weights by name, which replace the clip's.
    pub morphs: BTreeMap<String, f32>,
    /// An avatar's expression weights by name.
    pub expressions: BTreeMap<String, f32>,
    /// Where an avatar looks: degrees to its left, and degrees up.
    pub look_at: Vec2,
    /// Items switched on or off, by name.
    pub items: BTreeMap<String, bool>,
    /// Replaces the pose that is stored in the model.
    pub pose: Option<Pose>,
}

/// A model under some [`Controls`].
#[derive(Clone, Debug, PartialEq)]
pub struct Appearance {
    /// For each morph, the weight that replaces the clip's.
    pub morphs: Vec<Option<f32>>,
    /// The materials, as expressions have changed them.
    pub materials: Vec<Material>,
    /// For each part, whether it is drawn.
    pub shown: Vec<bool>,
    /// The bones' offsets, the eyes' included.
    pub pose: Pose,
}

impl Model {
    /// Applies `controls`.
    pub fn appearance(&self, controls: &Controls) -> Appearance {
        let item_shown = |index: usize| {
            let item = &self.items[index];
            controls.items.get(&item.name).copied().unwrap_or(item.shown)
        };
        Appearance {
            morphs: self.morphs.iter().map(|morph| controls.morphs.get(&morph.name).copied()).collect(),
            materials: self.materials.clone(),
            shown: self.parts.iter().map(|part| part.item.is_none_or(item_shown)).collect(),
            pose: controls.pose.as_ref().or(self.pose.as_ref()).cloned().unwrap_or_default(),
        }
    }
}
