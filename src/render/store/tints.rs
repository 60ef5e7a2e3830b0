//! The colours that one model's instances are multiplied by. See shaders/lib/tints.glsl.

use super::{heap::Heap, mixes::replace_record, table::Table};
use crate::{
    gpu::{Gpu, Result},
    render::abi::{Tint, end, word},
};
use glam::{UVec4, Vec3};
use rayon::prelude::*;
use std::rc::Rc;

const UNTINTED: Tint = Tint { color: Vec3::ONE, of_materials: 0 };
const ROWS_PER_TASK: usize = 8192;

/// Whether a colour can be a tint.
#[inline]
pub fn is_tint(color: Vec3) -> bool {
    color.cmpge(Vec3::ZERO).all() && color.cmple(Vec3::splat(1e4)).all()
}

pub struct Tints {
    /// Empty until an instance is tinted, and from then on as long as the instance table.
    pub table: Table<Tint>,
}

impl Tints {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        Ok(Self { table: Table::new(gpu, "the instances' tints")? })
    }

    pub fn any(&self) -> bool {
        !self.table.rows().is_empty()
    }

    /// Gives it this many rows at least.
    #[inline]
    pub fn cover(&mut self, rows: u32) {
        let first = end(self.table.rows());
        if first < rows {
            self.table.resize(rows as usize);
            (first..rows).for_each(|row| self.table.set(row, UNTINTED));
        }
    }

    #[inline]
    pub fn set(&mut self, row: u32, color: Vec3) {
        self.table.set(row, Tint { color, ..self.table.rows()[row as usize] });
    }

    /// Tints one of the model's `count` materials.
    pub fn set_material(
        &mut self,
        row: u32,
        records: &mut Heap<UVec4>,
        (material, count): (usize, usize),
        color: Vec3,
    ) -> Result<()> {
        let mut tint = self.table.rows()[row as usize];
        if tint.of_materials == 0 {
            tint.of_materials = replace_record(records, 0..0, &vec![word(Vec3::ONE.extend(0.0)); count])?;
            self.table.set(row, tint);
        }
        records.write(tint.of_materials + material as u32, &[word(color.extend(0.0))]);
        Ok(())
    }

    /// Shows `change` each row's tint, on all cores. Returns whether all that it gave could be taken.
    pub fn change_all(&mut self, change: impl Fn(u32, &mut Vec3) + Sync) -> bool {
        let of_chunk = |(chunk, tints): (usize, &mut [Tint])| {
            let mut are_sound = true;
            for (tint, row) in tints.iter_mut().zip((chunk * ROWS_PER_TASK) as u32..) {
                let mut color = tint.color;
                change(row, &mut color);
                if is_tint(color) { tint.color = color } else { are_sound = false }
            }
            are_sound
        };
        self.table.rows_mut().par_chunks_mut(ROWS_PER_TASK).enumerate().map(of_chunk).reduce(|| true, |a, b| a && b)
    }

    /// Takes all tints off a row, of a model with this many materials.
    pub fn clear(&mut self, row: u32, records: &mut Heap<UVec4>, materials: usize) {
        let Some(&Tint { of_materials, .. }) = self.table.rows().get(row as usize) else { return };
        if of_materials != 0 {
            records.remove(of_materials..of_materials + materials as u32);
        }
        self.table.set(row, UNTINTED);
    }
}
