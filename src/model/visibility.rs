//! Nodes that clips hide and show.

use super::{InvalidModel, Item, Model, Morph, limits};
use std::collections::BTreeMap;

impl Morph {
    /// One that only shows the node of this name.
    pub(crate) fn showing(node: &str) -> Self {
        Self { name: format!("{node:.200} (visible)"), weight: 1.0, ..Self::default() }
    }
}

impl Model {
    pub(crate) fn morphs_switch_items(&self) -> bool {
        self.items.iter().any(|item| !item.shown_by.is_empty())
    }

    /// Adds an item for each node in `switches`, which has the morph that shows it. Returns the item of what hangs from
    /// each of the model's nodes.
    pub(crate) fn add_switched_items(
        &mut self,
        switches: &BTreeMap<usize, usize>,
    ) -> Result<Vec<Option<usize>>, InvalidModel> {
        let (mut items, mut total) = (Vec::<Option<usize>>::with_capacity(self.nodes.len()), 0);
        for (index, node) in self.nodes.iter().enumerate() {
            let mut item = node.parent.and_then(|parent| items[parent]);
            if let Some(&morph) = switches.get(&index) {
                let above = item.map_or(&[][..], |item| &self.items[item].shown_by);
                let shown_by = [above, &[morph]].concat();
                total += shown_by.len();
                limits::PAINTS.check(total)?;
                item = Some(self.items.len());
                self.items.push(Item { name: node.name.clone(), shown: true, shown_by });
            }
            items.push(item);
        }
        Ok(items)
    }
}
