//! What a user sets on a model by name, and what that comes to.

use super::{Avatar, Model, Pose};
use crate::open::Open;
use glam::Vec2;
use std::collections::BTreeMap;

/// Morphs, expressions, items and bones, as the user has set them. Unknown names do nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Controls {
    /// Morph weights by name, which replace the clip's.
    pub morphs: BTreeMap<String, f32>,
    /// An avatar's expression weights by name. One that is named, even at 0, takes its morphs from the clip.
    pub expressions: BTreeMap<String, f32>,
    /// Where an avatar looks: degrees to its left, and degrees up.
    pub look_at: Vec2,
    /// Items switched on or off, by any of their [names](super::Item::names).
    pub items: BTreeMap<String, bool>,
    /// Replaces the pose that is stored in the model.
    pub pose: Option<Pose>,
    #[doc(hidden)]
    pub _open: Open,
}

impl Controls {
    /// What is wrong with its numbers, if anything.
    pub(crate) fn fault(&self) -> Option<String> {
        if let Some((name, _)) = self.morphs.iter().chain(&self.expressions).find(|(_, weight)| !weight.is_finite()) {
            return Some(format!("the weight of {name:?} must be a finite number"));
        } else if !self.look_at.is_finite() {
            return Some("the angles to look at must be finite numbers".into());
        }
        let (node, _) = self.pose.iter().flatten().find(|(_, offset)| !offset.is_sound())?;
        Some(format!("the pose of joint {node} needs finite numbers and a unit quaternion"))
    }
}

/// A model under some [`Controls`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Appearance {
    /// For each morph, the weight that replaces the clip's.
    pub morphs: Vec<Option<f32>>,
    /// For each part, whether it is drawn.
    pub shown: Vec<bool>,
    /// The bones' offsets, with those of the eyes and of the bones that follow others.
    pub pose: Pose,
}

impl Model {
    /// Applies `controls`.
    pub fn appearance(&self, controls: &Controls) -> Appearance {
        let item_shown = |index: usize| {
            let item = &self.items[index];
            item.names().find_map(|name| controls.items.get(name)).copied().unwrap_or(item.shown)
        };
        let mut appearance = Appearance {
            morphs: vec![None; self.morphs.len()],
            shown: self.parts.iter().map(|part| part.item.is_none_or(item_shown)).collect(),
            pose: controls.pose.as_ref().or(self.pose.as_ref()).cloned().unwrap_or_default(),
        };
        if let Some(avatar) = &self.avatar {
            self.show_face(avatar, controls, &mut appearance);
        }
        for (weight, morph) in appearance.morphs.iter_mut().zip(&self.morphs) {
            *weight = controls.morphs.get(&morph.name).copied().or(*weight);
        }
        for (morph, between) in self.in_betweens() {
            let follows = appearance.morphs[between.of].map(|weight| between.weight(weight));
            appearance.morphs[morph] = follows.or(appearance.morphs[morph]);
        }
        self.linkage.iter().for_each(|linkage| self.carry_dependents(linkage, &mut appearance));
        appearance
    }

    fn show_face(&self, avatar: &Avatar, controls: &Controls, appearance: &mut Appearance) {
        let asked = avatar.by_expression(controls.expressions.iter().map(|(name, &weight)| (name, weight)));
        let weights = avatar.expression_weights(asked, controls.look_at);
        for (expression, weight) in avatar.expressions.iter().zip(weights) {
            let Some(weight) = weight else { continue };
            for &(morph, share) in &expression.morphs {
                *appearance.morphs[morph].get_or_insert(0.0) += weight * share;
            }
        }
        if controls.look_at != Vec2::ZERO {
            for eye in self.eyes() {
                appearance.pose.entry(eye.node).or_default().rotation *= eye.turn(controls.look_at);
            }
        }
    }
}
