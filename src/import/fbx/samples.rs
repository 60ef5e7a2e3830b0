//! A value at each of a list of times.

use std::ops::Index;

/// One that never changes is kept once, so that whatever follows from it is worked out once.
#[derive(Clone)]
pub(super) struct Samples<T>(pub Vec<T>);

impl<T> Samples<T> {
    /// As many as the longest of its sources has.
    pub fn of<const N: usize>(sources: [usize; N], value: impl Fn(usize) -> T) -> Self {
        Self((0..sources.into_iter().fold(1, usize::max)).map(value).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }
}

impl<T> Index<usize> for Samples<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.0[index.min(self.0.len() - 1)]
    }
}
