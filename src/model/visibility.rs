//! Nodes that clips hide and show.

use super::{Appearance, Clip, InvalidModel, Item, Model, Morph, Part, Target, limits};
use std::collections::BTreeMap;

impl Morph {
    /// One that only shows the node of this name.
    pub(crate) fn showing(node: &str) -> Self {
        Self { name: format!("{node:.200} (visible)"), weight: 1.0, ..Self::default() }
    }
}

impl Model {
    /// Whether a part is drawn until an item is switched or a clip plays.
    pub(crate) fn starts_shown(&self, part: &Part) -> bool {
        part.item.is_none_or(|item| self.items[item].shown) && self.morphs_show(part, |morph| self.morphs[morph].weight)
    }

    /// For each part, whether it may be drawn at some time in `clip`.
    pub(crate) fn shown_in(&self, clip: Option<&Clip>, appearance: &Appearance) -> Vec<bool> {
        let mut most = Vec::from_iter(self.morphs.iter().map(|morph| morph.weight));
        for track in clip.iter().filter(|_| self.morphs_switch_items()).flat_map(|clip| &clip.tracks) {
            if let Target::Morph(morph) = track.target {
                most[morph] = track.key_values().fold(0.0, |most, value| value.x.max(most));
            }
        }
        let weight = |morph: usize| appearance.morphs[morph].unwrap_or(most[morph]);
        self.parts.iter().zip(&appearance.shown).map(|(part, &shown)| shown && self.morphs_show(part, weight)).collect()
    }

    fn morphs_show(&self, part: &Part, weight: impl Fn(usize) -> f32) -> bool {
        part.item.iter().flat_map(|&item| &self.items[item].shown_by).all(|&morph| weight(morph) >= 0.5)
    }

    pub(crate) fn morphs_switch_items(&self) -> bool {
        self.items.iter().any(|item| !item.shown_by.is_empty())
    }

    /// Adds an item for each node in `switches`, which has the morph that shows it. Returns the item of what hangs from
    /// each of the model's nodes.
    pub(crate) fn add_switched_items(
        &mut self,
        switches: &BTreeMap<usize, usize>,
    ) -> Result<Vec<Option<usize>>, InvalidModel> {
        let mut items = Vec::<Option<usize>>::with_capacity(self.nodes.len());
        for (index, node) in self.nodes.iter().enumerate() {
            let mut item = node.parent.and_then(|parent| items[parent]);
            if let Some(&morph) = switches.get(&index) {
                let above = item.map_or(&[][..], |item| &self.items[item].shown_by);
                let shown_by = [above, &[morph]].concat();
                limits::SWITCHES.check(shown_by.len())?;
                item = Some(self.items.len());
                self.items.push(Item { name: node.name.clone(), shown: true, shown_by });
            }
            items.push(item);
        }
        Ok(items)
    }
}
