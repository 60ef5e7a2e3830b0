//! The lists that shaders/lib/material_morphs.glsl reads.

use crate::{
    model::{MaterialMorph, Model, MorphedProperty},
    render::abi::{self, Morphed, end},
};

fn has_any(model: &Model) -> bool {
    model.materials.iter().any(|material| !material.morphs.changes.is_empty())
}

/// The start of a model's tables, with room for where each list is.
pub fn room(model: &Model) -> Vec<u32> {
    vec![0; if has_any(model) { 2 * model.materials.len().max(model.parts.len()) } else { 0 }]
}

/// Adds the lists to `tables`, which start with that room.
pub fn add(model: &Model, morphs: &[abi::Morph], tables: &mut Vec<u32>) {
    if !has_any(model) {
        return;
    }
    for (index, material) in model.materials.iter().enumerate() {
        tables[2 * index] = end(tables);
        tables.push(end(&material.morphs.changes));
        tables.extend(material.morphs.edge_width.to_array().map(f32::to_bits));
        for &MaterialMorph { morph, property, adds, value } in &material.morphs.changes {
            let property = match property {
                MorphedProperty::Texture => Morphed::OfTexture,
                MorphedProperty::Sphere => Morphed::OfSphere,
                MorphedProperty::Toon => Morphed::OfToon,
                MorphedProperty::Specular => Morphed::OfSpecular,
                MorphedProperty::EdgeColor => Morphed::OfEdgeColor,
                MorphedProperty::EdgeWidth => Morphed::OfEdgeWidth,
            };
            tables.extend([morphs[morph].table, property as u32, adds.into()]);
            tables.extend(value.to_array().map(f32::to_bits));
        }
    }
    model.parts.iter().enumerate().for_each(|(index, part)| tables[2 * index + 1] = tables[2 * part.material]);
}
