//! The waves in which the `culled` pipeline draws a crowd: the nearest instances first, so that each wave can
//! be culled against the depth of those before it.

use std::ops::Range;

/// The first wave has this many triangles for each sample of the picture, as a wave's fixed cost grows with those.
const FIRST_TRIANGLES_PER_SAMPLE: u64 = 6;
/// Each wave is this many times the one before. Those in one wave do not hide one another.
const GROWTH: u64 = 3;

pub struct Wave {
    pub index: u32,
    /// For each model, the wave's instances among those sorted by distance.
    pub ranks: Vec<Range<u32>>,
    /// The most that it can draw.
    pub triangles: u64,
}

/// `crowds` are each model's instances and the triangles of each. A wave takes the same share of every model.
pub fn waves(crowds: &[(u32, u64)], samples: u64, most_triangles: u64) -> Vec<Wave> {
    let total: u64 = crowds.iter().map(|&(count, each)| u64::from(count) * each).sum();
    let rank_at = |done: u64, count: u32| (u128::from(done) * u128::from(count)).div_ceil(total.into()) as u32;
    let (mut waves, mut done, mut size) = (Vec::new(), 0, FIRST_TRIANGLES_PER_SAMPLE * samples);
    while done < total {
        // A small remainder does not earn a wave of its own.
        let triangles = if total - done < 2 * size { total - done } else { size }.min(most_triangles);
        let ranks: Vec<_> =
            crowds.iter().map(|&(count, _)| rank_at(done, count)..rank_at(done + triangles, count)).collect();
        if ranks.iter().any(|ranks| !ranks.is_empty()) {
            waves.push(Wave { index: waves.len() as u32, ranks, triangles });
        }
        (done, size) = (done + triangles, (GROWTH * size).min(total));
    }
    waves
}
