//! The lists that shaders/lib/material_morphs.glsl reads.

use crate::{
    model::{MaterialMorph, Model},
    render::abi::{self, Morphed, end},
};

fn has_any(model: &Model) -> bool {
    model.materials.iter().any(|material| !material.morphs.changes.is_empty()) || model.morphs_switch_items()
}

/// The start of a model's tables, with room for where each list is.
pub fn room(model: &Model) -> Vec<u32> {
    vec![0; if has_any(model) { 3 * model.materials.len().max(model.parts.len()) } else { 0 }]
}

/// Adds the lists to `tables`, which start with that room.
pub fn add(model: &Model, morphs: &[abi::Morph], tables: &mut Vec<u32>) {
    if !has_any(model) {
        return;
    }
    for (index, material) in model.materials.iter().enumerate() {
        tables[3 * index] = end(tables);
        tables.push(end(&material.morphs.changes));
        tables.extend(material.morphs.edge_width.to_array().map(f32::to_bits));
        for &MaterialMorph { morph, property, adds, value } in &material.morphs.changes {
            tables.extend([morphs[morph].table, Morphed::from(property) as u32, adds.into()]);
            tables.extend(value.to_array().map(f32::to_bits));
        }
    }
    let mut add_switches = |shown_by: &[usize]| {
        let list = end(tables);
        tables.extend([end(shown_by)].into_iter().chain(shown_by.iter().map(|&morph| morphs[morph].table)));
        list
    };
    let (none, of_items) =
        (add_switches(&[]), Vec::from_iter(model.items.iter().map(|item| add_switches(&item.shown_by))));
    for (index, part) in model.parts.iter().enumerate() {
        tables[3 * index + 1] = tables[3 * part.material];
        tables[3 * index + 2] = part.item.map_or(none, |item| of_items[item]);
    }
}
