//! One model's instance table. An instance keeps its row for life, and its springs' state goes by that row.

use super::table::Table;
use crate::{
    gpu::{Gpu, Result},
    render::abi::{Instance, NONE, TELEPORT_BITS, end},
};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
};

/// Fewer rows than this are not worth waking a thread for.
const ROWS_PER_TASK: usize = 4096;

pub struct Instances {
    pub table: Table<Instance>,
    /// For each row there has been, how often it has been taken and given up: odd while it is in use.
    generations: Vec<u32>,
    free_rows: BTreeSet<u32>,
    /// How many have each scale, by its bits, which sort as positive floats do.
    scales: BTreeMap<u32, u32>,
}

impl Instances {
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        let table = Table::new(gpu, "the instance table")?;
        Ok(Self { table, generations: Vec::new(), free_rows: BTreeSet::new(), scales: BTreeMap::new() })
    }

    pub fn count(&self) -> u32 {
        self.row_count() - self.free_rows.len() as u32
    }

    /// With the free rows among those in use.
    pub fn row_count(&self) -> u32 {
        end(self.table.rows())
    }

    pub fn smallest_scale(&self) -> Option<f32> {
        self.scales.keys().next().copied().map(f32::from_bits)
    }

    pub fn largest_scale(&self) -> Option<f32> {
        self.scales.keys().next_back().copied().map(f32::from_bits)
    }

    /// By row.
    pub fn generations(&self) -> &[u32] {
        &self.generations
    }

    /// Sets or clears one of the flags in a row's epoch.
    #[inline]
    pub fn set_flag(&mut self, row: u32, flag: u32, is_set: bool) {
        let instance = self.table.rows()[row as usize];
        if (instance.epoch & flag != 0) != is_set {
            self.table.set(row, Instance { epoch: instance.epoch ^ flag, ..instance });
        }
    }

    /// The instance in `row`, if it is still of this generation.
    #[inline]
    pub fn get(&self, row: u32, generation: u32) -> Option<&Instance> {
        self.table.rows().get(row as usize).filter(|_| self.generations[row as usize] == generation)
    }

    /// Each instance's row and generation.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(self.generations.iter().copied()).filter(|(_, generation)| generation % 2 == 1)
    }

    /// Shows `change` every instance with its row and generation, on all cores, and collects what it returns. It
    /// must leave their scales alone.
    pub fn change_all<T: Send>(&mut self, change: impl Fn(&mut Instance, u32, u32) -> Option<T> + Sync) -> Vec<T> {
        let chunks =
            self.table.rows_mut().par_chunks_mut(ROWS_PER_TASK).zip(self.generations.par_chunks(ROWS_PER_TASK));
        let of_chunk = |(chunk, (rows, generations)): (usize, (&mut [Instance], &[u32]))| {
            let numbered = rows.iter_mut().zip(generations).zip((chunk * ROWS_PER_TASK) as u32..);
            let in_use = numbered.filter(|((instance, _), _)| instance.clip != NONE);
            in_use.filter_map(|((instance, &generation), row)| change(instance, row, generation)).collect::<Vec<_>>()
        };
        chunks.enumerate().flat_map_iter(of_chunk).collect()
    }

    /// Returns its row and its generation.
    pub fn insert(&mut self, instance: Instance) -> (u32, u32) {
        let row = self.free_rows.pop_first().unwrap_or_else(|| {
            self.table.resize(self.row_count() as usize + 1);
            self.row_count() - 1
        });
        self.generations.resize(self.generations.len().max(row as usize + 1), 0);
        let generation = self.next_generation(row);
        self.table.set(row, Instance { epoch: generation << TELEPORT_BITS, ..instance });
        *self.scales.entry(instance.scale.to_bits()).or_default() += 1;
        (row, generation)
    }

    #[inline]
    pub fn set(&mut self, row: u32, instance: Instance) {
        let scale = self.table.rows()[row as usize].scale;
        if scale != instance.scale {
            self.forget_scale(scale);
            *self.scales.entry(instance.scale.to_bits()).or_default() += 1;
        }
        self.table.set(row, instance);
    }

    pub fn remove(&mut self, row: u32) {
        let instance = self.table.rows()[row as usize];
        self.forget_scale(instance.scale);
        self.next_generation(row);
        self.table.set(row, Instance { clip: NONE, ..instance });
        self.free_rows.insert(row);
        while self.free_rows.last().is_some_and(|&last| last + 1 == self.row_count()) {
            self.free_rows.pop_last();
            self.table.resize(self.row_count() as usize - 1);
        }
    }

    fn next_generation(&mut self, row: u32) -> u32 {
        let generation = &mut self.generations[row as usize];
        *generation = generation.wrapping_add(1);
        *generation
    }

    fn forget_scale(&mut self, scale: f32) {
        if let Some(count @ 2..) = self.scales.remove(&scale.to_bits()) {
            self.scales.insert(scale.to_bits(), count - 1);
        }
    }
}
