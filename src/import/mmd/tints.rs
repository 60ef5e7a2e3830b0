//! Material morphs, sorted by the materials that they change.

use super::file::{File, Tint};
use crate::{import::error::Result, model::limits};

/// A morph's index, the weight that a tint has in it, and that tint.
pub(super) type Tinting<'a> = (usize, f32, &'a Tint);

pub(super) fn by_material(file: &File) -> Result<Vec<Vec<Tinting<'_>>>> {
    let (mut tints, mut total) = (vec![Vec::new(); file.materials.len()], 0);
    for morph in 0..file.morphs.len() {
        for (part, weight) in file.parts_of(morph) {
            for (material, tint) in &part.materials {
                let tinted = material.map_or(0..tints.len(), |only| only..tints.len().min(only + 1));
                total += tinted.len();
                limits::PAINTS.check(total)?;
                tinted.for_each(|index| tints[index].push((morph, weight, tint)));
            }
        }
    }
    Ok(tints)
}
