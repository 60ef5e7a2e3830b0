//! How much two runs' times differ, for all that noise could have done to them.
//!
//! Repeats are the best witnesses, so the range of theirs is taken as it is. A lone repeat is cut into blocks
//! instead, because frames that follow one another are not independent.

use super::{Mark, Run, Sample, Series, Summary};
use serde::Serialize;

/// The slowest frames of a repeat that can be the system's doing.
const STRAYS: usize = 2;
const BLOCKS: usize = 10;
/// Slow frames come seldom, so they are looked for in fewer, longer blocks.
const LONG_BLOCKS: usize = 3;
/// With fewer frames than this, the noise cannot be judged.
const LEAST_FRAMES: usize = 5;
/// Then a frame is taken to vary by this factor.
const UNJUDGED_FACTOR: f64 = 10.0;
/// A device that shares the CPU with all else can be this much slower for the whole of a run.
const SOFTWARE_NOISE: f64 = 0.35;

/// One number that stands for a series of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Statistic {
    /// The usual frame.
    Median,
    /// All frames.
    Mean,
    /// The slowest frame in twenty.
    P95,
    /// The slowest frame in a hundred.
    P99,
}

impl Statistic {
    fn of(self, times: &[f64]) -> f64 {
        let Summary { median, mean, p95, p99, .. } = Summary::of(times.iter().copied());
        match self {
            Self::Median => median,
            Self::Mean => mean,
            Self::P95 => p95,
            Self::P99 => p99,
        }
    }
}

/// The least and the most that something can be.
pub(super) type Range = [f64; 2];

/// The repeats of two runs, all cut to the frames that each of them drew: later frames show other pictures.
pub(super) fn common_frames(runs: [&Run; 2]) -> [Vec<&[Sample]>; 2] {
    let whole = runs.map(|run| {
        let mut repeats: Vec<_> = run.samples.repeats().collect();
        if run.marks.contains(&Mark::Interrupted) && repeats.len() > 1 {
            repeats.pop();
        }
        repeats
    });
    let length = whole.iter().flatten().map(|repeat| repeat.len()).min().unwrap_or(0);
    whole.map(|repeats| repeats.into_iter().map(|repeat| &repeat[..length]).collect())
}

/// One series of the old and the new run, repeat by repeat.
pub(super) struct Times {
    runs: [Vec<Vec<f64>>; 2],
    software: bool,
}

impl Times {
    /// A run that lacks the series has no repeats.
    pub fn new(runs: [&Run; 2], name: &str) -> Self {
        let frames = common_frames(runs);
        let mut times = [0, 1].map(|side| {
            let of = |series: Series| {
                frames[side].iter().map(|repeat| repeat.iter().map(|frame| series.of(frame)).collect()).collect()
            };
            runs[side].samples.series().iter().find(|series| series.0 == name).map_or(Vec::new(), |series| of(series.1))
        });
        let recurring = times.each_ref().map(|repeats| slowest_in_every(repeats));
        for (side, repeats) in times.iter_mut().enumerate() {
            // A lone repeat keeps those that recur in the other run, or that run would seem the slower.
            let recurring = recurring[side].or(recurring[1 - side]).unwrap_or_default();
            repeats.iter_mut().for_each(|repeat| forgive_strays(repeat, recurring));
        }
        Self { runs: times, software: runs.iter().any(|run| run.marks.contains(&Mark::Software)) }
    }

    /// The old and the new value.
    pub fn values(&self, statistic: Statistic) -> [Option<f64>; 2] {
        self.runs.each_ref().map(|repeats| (!repeats.is_empty()).then(|| statistic.of(&repeats.concat())))
    }

    /// What the new value less the old one can be.
    pub fn change(&self, statistic: Statistic) -> Range {
        const UNKNOWN: Range = [f64::NEG_INFINITY, f64::INFINITY];
        let ([old, new], [Some(before), Some(after)]) = (&self.runs, self.values(statistic)) else { return UNKNOWN };
        if self.runs.iter().any(|repeats| repeats.len() * repeats[0].len() < LEAST_FRAMES) {
            let [old, new] = [old, new].map(|repeats| Summary::of(repeats.concat()));
            return if self.software { UNKNOWN } else { [new.min - UNJUDGED_FACTOR * old.max, f64::INFINITY] };
        }
        let [old_range, new_range] = [old, new].map(|repeats| match repeats.as_slice() {
            [lone] => by_blocks(statistic, lone.len(), |statistic, block| statistic.of(&lone[block])),
            _ => range_of(repeats.iter().map(|repeat| statistic.of(repeat))),
        });
        let [mut low, mut high] = [new_range[0] - old_range[1], new_range[1] - old_range[0]];
        if old.len() == 1 || new.len() == 1 {
            // Block against block, a scene that gets heavier as it goes is not mistaken for noise.
            let pairs = old.iter().flat_map(|old| new.iter().map(move |new| (old, new)));
            let paired = Summary::of(pairs.flat_map(|(old, new)| {
                by_blocks(statistic, old.len(), |statistic, block| {
                    statistic.of(&new[block.clone()]) - statistic.of(&old[block])
                })
            }));
            [low, high] = [low.max(paired.min), high.min(paired.max)];
            // A change in a part of a run looks like drift, but drift does not double a time.
            if !self.software && matches!(statistic, Statistic::Median | Statistic::Mean) {
                low = low.max(after - 2.0 * before);
            }
        }
        let of_device = if self.software { SOFTWARE_NOISE * before.min(after) } else { 0.0 };
        [(low.min(after - before) - of_device).max(-before), high.max(after - before) + of_device]
    }
}

/// Frame numbers, the slowest frame's first.
fn ranked(repeat: &[f64]) -> Vec<usize> {
    let mut frames: Vec<usize> = (0..repeat.len()).collect();
    frames.sort_by(|&a, &b| repeat[b].total_cmp(&repeat[a]));
    frames
}

/// The times that the slowest frames reach in every one of several repeats.
fn slowest_in_every(repeats: &[Vec<f64>]) -> Option<[f64; STRAYS]> {
    let mut least = [f64::INFINITY; STRAYS];
    for repeat in repeats {
        least.iter_mut().zip(ranked(repeat)).for_each(|(least, frame)| *least = least.min(repeat[frame]));
    }
    (repeats.len() > 1).then_some(least)
}

/// Counts the slowest frames as the next slowest, except as far as they recur.
fn forgive_strays(repeat: &mut [f64], recurring: [f64; STRAYS]) {
    let (ranked, strays) = (ranked(repeat), STRAYS.min(repeat.len() / LEAST_FRAMES));
    for (&frame, recurring) in ranked[..strays].iter().zip(recurring) {
        repeat[frame] = repeat[frame].min(recurring.max(repeat[ranked[strays]]));
    }
}

/// Leaves out an eighth at each end, so that many values are not spoilt by one.
fn range_of(values: impl Iterator<Item = f64>) -> Range {
    let mut sorted: Vec<f64> = values.collect();
    sorted.sort_by(f64::total_cmp);
    let outer = sorted.len() / 8;
    [sorted[outer], sorted[sorted.len() - 1 - outer]]
}

/// The range of the median over short blocks, plus that of what `statistic` adds to it over long ones. So drift
/// counts as noise, and hitches that keep coming do not.
fn by_blocks(statistic: Statistic, frames: usize, measure: impl Fn(Statistic, std::ops::Range<usize>) -> f64) -> Range {
    let blocks = |most: usize| {
        let count = most.min(frames);
        (0..count).map(move |block| block * frames / count..(block + 1) * frames / count)
    };
    let median = |block| measure(Statistic::Median, block);
    let usual = range_of(blocks(BLOCKS).map(median));
    let added = range_of(blocks(LONG_BLOCKS).map(|block| measure(statistic, block.clone()) - median(block)));
    [usual[0] + added[0], usual[1] + added[1]]
}
