//! Nodes that clips hide and show.

use super::{Clip, InvalidModel, Item, Model, Morph, Part, Target, limits};
use std::{collections::BTreeMap, ops::Range};

impl Morph {
    /// One that only shows the node of this name.
    pub(crate) fn showing(node: &str) -> Self {
        Self { name: format!("{node:.200} (visible)"), weight: 1.0, ..Self::default() }
    }
}

impl Model {
    /// Whether a part's item is on until it is switched.
    pub(crate) fn starts_shown(&self, part: &Part) -> bool {
        part.item.is_none_or(|item| self.items[item].shown)
    }

    /// The vertices that give the model its size: those of the parts that are `on`, without what stays hidden through
    /// `clip`. `set` has the weights that replace the clip's. If no part is on, all count.
    pub(crate) fn shown_vertices(&self, clip: Option<&Clip>, on: &[bool], set: &[Option<f32>]) -> Vec<Range<u32>> {
        let mut most = Vec::from_iter(self.morphs.iter().map(|morph| morph.weight));
        for track in clip.iter().filter(|_| self.morphs_switch_items()).flat_map(|clip| &clip.tracks) {
            if let Target::Morph(morph) = track.target {
                most[morph] = track.key_values().fold(0.0, |most, value| value.x.max(most));
            }
        }
        let shows = |&morph: &usize| set.get(morph).copied().flatten().unwrap_or(most[morph]) >= 0.5;
        let any_on = on.contains(&true);
        let parts = self.parts.iter().zip(on).filter(|(_, on)| **on || !any_on).map(|(part, _)| part);
        let (mut shown, hidden): (Vec<_>, Vec<_>) =
            parts.partition(|part| part.item.iter().flat_map(|&item| &self.items[item].shown_by).all(shows));
        // Where most of it is hidden, it is the figure itself that comes and goes.
        let triangles = |parts: &[&Part]| {
            let all = parts.iter().flat_map(|part| part.triangles.clone());
            all.filter(|&triangle| !self.is_scenery(self.triangles[triangle as usize][0])).count()
        };
        if !hidden.is_empty() && triangles(&hidden) > 3 * triangles(&shown) {
            shown.extend(hidden);
        }
        shown.into_iter().map(|part| part.vertices.clone()).collect()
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
