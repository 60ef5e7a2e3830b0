//! Finds the largest crowd that draws at 60 frames a second, by doubling and then halving the gap.

use super::{
    stats::{Sample, Stats},
    widgets,
};
use crate::report::Summary;
use std::time::Instant;

const BUDGET_MS: f64 = 1000.0 / 60.0;
/// The first frames with a new crowd make buffers and pipelines.
const WARM_UP: usize = 2;
const FRAMES: usize = 9;

pub struct CrowdSearch {
    /// The largest count that is known to be fast enough, and the smallest that is known not to be.
    fast: usize,
    slow: usize,
    /// When the count that is being tried was set.
    since: Instant,
}

impl CrowdSearch {
    pub fn new(most: usize) -> Self {
        Self { fast: 0, slow: most.saturating_add(1), since: Instant::now() }
    }

    /// Judges `count` once its frames are in, and sets the next. In the end that is the largest, and it says so.
    pub fn go_on(&mut self, count: &mut usize, stats: &Stats, [width, height]: [u32; 2]) -> Option<String> {
        // The GPU's own time does not wait for the display, so the present mode plays no part.
        let cost = |sample: &Sample| Some(sample.timing.gpu_ms().or(sample.frame_ms)?.max(sample.timing.cpu_ms));
        let frames = stats.samples.iter().filter(|sample| sample.timing.started > self.since);
        let costs: Vec<f64> = frames.skip(WARM_UP).filter_map(cost).collect();
        let median = (costs.len() >= FRAMES).then(|| Summary::of(costs).median)?;
        let next = self.next(*count, median <= BUDGET_MS);
        *count = next.unwrap_or(self.fast.max(1));
        next.is_none().then(|| match self.fast {
            0 => format!(
                "Even one character takes {median:.1} ms at {width}x{height}, which is under 60 frames a second"
            ),
            most => format!(
                "The largest crowd at 60 frames a second and {width}x{height} is {}",
                widgets::grouped(most as u64)
            ),
        })
    }

    /// Takes the verdict on `count`, and gives the next count to try, until the gap is within 2%.
    fn next(&mut self, count: usize, fast_enough: bool) -> Option<usize> {
        *if fast_enough { &mut self.fast } else { &mut self.slow } = count;
        self.since = Instant::now();
        (self.slow > self.fast + 1 + self.fast / 50).then(|| (2 * self.fast).min(self.fast.midpoint(self.slow)))
    }
}

#[test]
fn it_ends_just_under_the_limit() {
    for (limit, most) in [(0, 50), (1, 50), (7, 50), (900, 50), (23_456, 1_000_000), (5, 1)] {
        let (mut search, mut count, mut steps) = (CrowdSearch::new(most), 1, 0);
        while let Some(next) = search.next(count, count <= limit) {
            (count, steps) = (next, steps + 1);
        }
        let best = limit.min(most);
        assert!((best - best / 50..=best).contains(&search.fast) && steps < 25, "{} for {limit}", search.fast);
    }
}
