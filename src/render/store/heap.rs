//! A table whose rows are handed out in runs of any length.

use super::table::Table;
use crate::gpu::{Error, Gpu, Result};
use bytemuck::Pod;
use range_alloc::RangeAllocator;
use std::{ops::Range, rc::Rc};

pub struct Heap<T> {
    pub table: Table<T>,
    free: RangeAllocator<u32>,
}

impl<T: Pod> Heap<T> {
    pub fn new(gpu: &Rc<Gpu>, name: &'static str) -> Result<Self> {
        let most = gpu.limits().max_storage_buffer_range / size_of::<T>() as u32;
        Ok(Self { table: Table::new(gpu, name)?, free: RangeAllocator::new(0..most) })
    }

    /// `rows` must not be empty.
    pub fn insert(&mut self, rows: &[T]) -> Result<Range<u32>> {
        let range = u32::try_from(rows.len()).ok().and_then(|count| self.free.allocate_range(count).ok());
        let range =
            range.ok_or_else(|| Error::Limit("a model's clips and poses are more than the device can bind".into()))?;
        self.table.resize(self.table.rows().len().max(range.end as usize));
        self.write(range.start, rows);
        Ok(range)
    }

    pub fn write(&mut self, first: u32, rows: &[T]) {
        rows.iter().zip(first..).for_each(|(&row, index)| self.table.set(index, row));
    }

    pub fn remove(&mut self, range: Range<u32>) {
        self.free.free_range(range);
    }
}
