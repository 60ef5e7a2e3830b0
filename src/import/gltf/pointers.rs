//! `KHR_animation_pointer` to materials and to nodes' visibility. Each number that moves becomes a morph.

use super::{
    document::Document,
    materials::emissive_strength,
    value::{Lenient, extension},
};
use crate::{
    import::{error::Result, hierarchy::Hierarchy},
    model::{Model, Morph, MorphedProperty, limits},
};
use glam::Vec4;
use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
};

const TRANSFORM: &str = "/extensions/KHR_texture_transform/";
const STRENGTH: &str = "extensions/KHR_materials_emissive_strength/emissiveStrength";

/// The morphs that stand for one pointer's numbers.
pub(super) struct Pointed {
    pub morphs: Range<usize>,
    /// For each, the number that gives a weight of 0.
    pub zeros: Vec<f32>,
}

#[derive(Default)]
pub(super) struct Pointers<'a> {
    played: BTreeMap<&'a str, Pointed>,
    /// By the model's index of a node that clips hide, the morph that shows it.
    pub switches: BTreeMap<usize, usize>,
    /// The materials whose texture coordinates move.
    sliding: BTreeSet<usize>,
}

fn all(document: &Document) -> BTreeSet<&str> {
    document.pointers.iter().flatten().map(|(_, pointer)| pointer.as_str()).collect()
}

/// The index that follows `list` in a pointer, and the path from there.
fn within<'a>(pointer: &'a str, list: &str) -> Option<(usize, &'a str)> {
    let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
    Some((index.parse().ok()?, path))
}

impl<'a> Pointers<'a> {
    pub fn to_visibility(document: &'a Document, hierarchy: &Hierarchy, model: &mut Model) -> Result<Self> {
        let mut pointers = Self::default();
        for pointer in all(document) {
            let Some((index, "extensions/KHR_node_visibility/visible")) = within(pointer, "/nodes/") else { continue };
            let (Some(json), Ok(node)) = (document.nodes.get(index), hierarchy.node(index)) else { continue };
            let (morph, weight) =
                (model.morphs.len(), (extension!(json, "KHR_node_visibility")["visible"] != false).into());
            model.morphs.push(Morph { weight, ..Morph::showing(&model.nodes[node].name) });
            limits::MORPHS.check(model.morphs.len())?;
            pointers.switches.insert(node, morph);
            pointers.played.insert(pointer, Pointed { morphs: morph..morph + 1, zeros: vec![0.0] });
        }
        Ok(pointers)
    }

    /// The model's materials must be those of the file.
    pub fn add_materials(&mut self, document: &'a Document, model: &mut Model) -> Result<()> {
        for pointer in all(document) {
            let Some((index, path)) = within(pointer, "/materials/") else { continue };
            let Some(json) = document.materials.list().get(index) else { continue };
            let (material, strength) = (&mut model.materials[index], emissive_strength(json));
            let first = if material.base_texture.is_some() {
                "pbrMetallicRoughness/baseColorTexture"
            } else {
                "emissiveTexture"
            };
            // Which of the property's four numbers it has, and what a step of its own is in those.
            let (property, numbers, unit) = match (path, path.split_once(TRANSFORM)) {
                ("pbrMetallicRoughness/baseColorFactor", _) => (MorphedProperty::Color, 0..4, 1.0),
                ("emissiveFactor", _) if strength > 0.0 => (MorphedProperty::Emission, 0..3, strength),
                (STRENGTH, _) if strength > 0.0 => (MorphedProperty::Emission, 3..4, strength.recip()),
                (_, Some((texture, "scale"))) if texture == first => (MorphedProperty::Coordinates, 0..2, 1.0),
                (_, Some((texture, "offset"))) if texture == first => (MorphedProperty::Coordinates, 2..4, 1.0),
                _ => continue,
            };
            let Some(own) = material.own_value(property) else { continue };
            let (start, what) = (model.morphs.len(), path.rsplit('/').next().unwrap_or(path));
            for (number, place) in numbers.clone().zip(0..) {
                material.add_term(start + place, property, Vec4::AXES[number] * unit);
                model
                    .morphs
                    .push(Morph { name: format!("{:.200} ({what} {place})", material.name), ..Morph::default() });
            }
            limits::MORPHS.check(model.morphs.len())?;
            self.sliding.extend((property == MorphedProperty::Coordinates).then_some(index));
            let zeros = numbers.map(|number| own[number] / unit).collect();
            self.played.insert(pointer, Pointed { morphs: start..model.morphs.len(), zeros });
        }
        Ok(())
    }

    pub fn get(&self, pointer: &str) -> Option<&Pointed> {
        self.played.get(pointer)
    }

    /// Of those that do not play.
    pub fn warning(&self, document: &Document) -> Option<String> {
        // A material's other textures go along with its first.
        let goes_along = |pointer: &str| {
            let part = pointer.split_once(TRANSFORM).map(|(_, part)| part).filter(|&part| part != "rotation");
            part.and(within(pointer, "/materials/")).is_some_and(|(index, _)| self.sliding.contains(&index))
        };
        let mut left = all(document).into_iter().filter(|pointer| self.get(pointer).is_none() && !goes_along(pointer));
        let (first, more) = (left.next()?, if left.next().is_some() { " and others" } else { "" });
        Some(format!("the animation of {first:?}{more} is left out, as that property is not played"))
    }
}
