//! The small things that lie on a face, told apart by their place and their shape.

use super::{colors::Color, face::Skull, islands::Island};
use crate::model::{Bounds, Role};
use glam::{Vec3, Vec3Swizzles};

/// One connected surface, measured from the skull's centre in its radii.
pub(super) struct Feature {
    bounds: Bounds,
    /// The area that is seen from the front.
    frontal: f32,
    turns_with_eye: bool,
    /// Whether it is skin or blush, by its colour.
    is_flesh: bool,
}

impl Feature {
    /// `None` for what is too large for one, or elsewhere on the head. `tone` is the skin's, if that is known.
    pub fn of(islands: &[&Island], skull: Skull, tone: Option<Color>) -> Option<Self> {
        let sum = |value: fn(&Island) -> f32| islands.iter().map(|island| value(island)).sum::<f32>();
        let Bounds { min, max } = islands.iter().map(|island| island.bounds).fold(Bounds::EMPTY, Bounds::union);
        let bounds = Bounds { min: (min - skull.center) / skull.radius, max: (max - skull.center) / skull.radius };
        let (center, size, area) = (bounds.center(), bounds.size(), sum(|island| island.area));
        let color = Color(islands.iter().map(|island| island.color.0 * island.area).sum::<Vec3>() / area);
        let turns_with_eye = sum(|island| island.on_eye) > 0.5 * area;
        let is_on_face = center.z > 0.25 && center.x.abs() < 0.85 && bounds.max.y < 0.85 && bounds.min.y > -1.25;
        // A strand of the fringe is longer.
        let is_small = size.y < 0.9_f32.min(2.5 * size.x) && size.x < 1.9;
        (turns_with_eye || is_on_face && is_small).then(|| Self {
            bounds,
            frontal: sum(|island| island.frontal) / skull.radius.powi(2),
            turns_with_eye,
            is_flesh: tone.is_some_and(|tone| color.has_hue_of(tone) && color.0.x > 0.7 * tone.0.x),
        })
    }

    /// A nose, a mouth or teeth. Brows that meet are wider.
    fn is_central(&self) -> bool {
        self.bounds.center().x.abs() < 0.12 && self.bounds.size().x < 1.1
    }

    /// As a disc is, and an arc is not.
    fn is_round(&self) -> bool {
        let size = self.bounds.size();
        size.y > 0.5 * size.x && self.frontal > 0.45 * size.x * size.y
    }
}

pub(super) fn roles(features: &[Feature]) -> Vec<Role> {
    let can_be_eye = |it: &&Feature| it.turns_with_eye || it.is_round() && !it.is_central() && !it.is_flesh;
    let rank = |it: &Feature| it.frontal + 10.0 * f32::from(it.turns_with_eye);
    let eye = features.iter().filter(can_be_eye).max_by(|a, b| rank(a).total_cmp(&rank(b))).map(|eye| eye.bounds);
    let role = |feature: &Feature| {
        let center = feature.bounds.center();
        match eye {
            _ if feature.turns_with_eye => Role::Eyes,
            _ if feature.is_central() || feature.is_flesh => Role::Face,
            Some(eye) if feature.bounds.max.y < eye.min.y || center.y < eye.min.y - 0.1 => Role::Face,
            Some(eye)
                if feature.is_round()
                    && (center.abs() - eye.center().abs()).xy().abs().cmplt(eye.size().xy() / 2.0).all() =>
            {
                Role::Eyes
            }
            None if center.y < -0.4 => Role::Face,
            _ => Role::Brows,
        }
    };
    features.iter().map(role).collect()
}
