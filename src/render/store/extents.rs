//! The space that one model's instances take up, kept in a tree so that moving one costs little.

use crate::model::Bounds;

/// How many rows, or nodes, a node of the tree covers.
const FAN_OUT: usize = 16;

#[derive(Clone, Copy)]
pub struct Extent {
    pub bounds: Bounds,
    /// The height of the ground that the lowest figure stands on.
    pub floor: f32,
}

impl Extent {
    pub const EMPTY: Self = Self { bounds: Bounds::EMPTY, floor: f32::INFINITY };

    pub fn union(self, other: Self) -> Self {
        Self { bounds: self.bounds.union(other.bounds), floor: self.floor.min(other.floor) }
    }
}

/// Its levels, from the leaves up to the root.
#[derive(Default)]
pub struct Extents(Vec<Vec<Extent>>);

impl Extents {
    pub fn whole(&self) -> Extent {
        self.0.last().map_or(Extent::EMPTY, |root| root[0])
    }

    /// Brings it up to date with a table of `count` rows, of which these have `changed`, or all.
    pub fn update(&mut self, count: usize, changed: Option<&[u32]>, mut of_row: impl FnMut(usize) -> Extent) {
        let leaves = count.div_ceil(FAN_OUT).max(1).next_power_of_two();
        let mut stale: Vec<usize> =
            if let Some(changed) = changed.filter(|_| self.0.first().is_some_and(|level| level.len() == leaves)) {
                changed.iter().map(|&row| row as usize / FAN_OUT).filter(|&leaf| leaf < leaves).collect()
            } else {
                let sizes = std::iter::successors(Some(leaves), |&size| (size > 1).then(|| size.div_ceil(FAN_OUT)));
                self.0 = sizes.map(|size| vec![Extent::EMPTY; size]).collect();
                (0..leaves).collect()
            };
        for level in 0..self.0.len() {
            stale.dedup();
            stale.sort_unstable();
            stale.dedup();
            for node in &mut stale {
                let children = *node * FAN_OUT..(*node + 1) * FAN_OUT;
                self.0[level][*node] = match level.checked_sub(1) {
                    None => children.filter(|&row| row < count).map(&mut of_row).fold(Extent::EMPTY, Extent::union),
                    Some(below) => children
                        .filter_map(|child| self.0[below].get(child).copied())
                        .fold(Extent::EMPTY, Extent::union),
                };
                *node /= FAN_OUT;
            }
        }
    }
}
