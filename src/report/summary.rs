//! Statistics of a series of times.

use serde::{Deserialize, Serialize};

/// A series of times, in a few numbers. Percentiles go by nearest rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The least.
    pub min: f64,
    /// The middle one.
    pub median: f64,
    /// The mean.
    pub mean: f64,
    /// The 95th percentile.
    pub p95: f64,
    /// The 99th percentile.
    pub p99: f64,
    /// The greatest.
    pub max: f64,
    /// The standard deviation.
    pub spread: f64,
}

impl Summary {
    /// Sums `values` up; all zeros if there are none.
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let mut sorted: Vec<f64> = values.into_iter().collect();
        sorted.sort_by(f64::total_cmp);
        let (Some(&min), Some(&max)) = (sorted.first(), sorted.last()) else { return Self::default() };
        let count = sorted.len() as f64;
        let percentile = |percent: usize| sorted[(percent * sorted.len()).div_ceil(100) - 1];
        let mean = sorted.iter().sum::<f64>() / count;
        let spread = (sorted.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt();
        Self { min, median: percentile(50), mean, p95: percentile(95), p99: percentile(99), max, spread }
    }
}
