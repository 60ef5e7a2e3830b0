//! Whether a change in time is real, and large enough to matter.
//!
//! Two processes differ for reasons that neither can see, and that no number of repeats shows. The least changes
//! here cover that.

use super::{
    Run,
    noise::{Range, Statistic, Times},
};
use serde::Serialize;

/// Clocks and memory placement alone move a time by this many milliseconds.
const LEAST_MS: f64 = 0.005;

/// What a change comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Faster by more than noise explains.
    Faster,
    /// It takes less time, but does not draw the same.
    FasterButDifferent,
    /// Slower by more than noise explains.
    Slower,
    /// Any change is too small to matter.
    Same,
    /// The same or faster.
    NoSlower,
    /// The noise could hide a slowdown that matters.
    CannotTell,
}

/// How one time has changed.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Change {
    /// `frame`, `cpu`, `gpu` or a pass.
    pub name: String,
    /// Which of its numbers this is about.
    pub statistic: Statistic,
    /// The old and the new time; none where a run lacks the pass.
    pub ms: [Option<f64>; 2],
    /// The least and the most that the change can be, given the noise.
    pub range_ms: [f64; 2],
    /// A smaller change does not count.
    pub threshold_ms: f64,
    /// What it comes to.
    pub verdict: Verdict,
}

impl Change {
    /// Whether it is of the frame as a whole. Time that only moves between passes decides nothing.
    pub fn decides(&self) -> bool {
        ["frame", "cpu", "gpu"].contains(&self.name.as_str())
    }

    pub(super) fn label(&self) -> String {
        format!("{} {}", self.name, format!("{:?}", self.statistic).to_lowercase())
    }
}

/// Judges all that either run has timed. `threshold` is a share of the old time.
pub(super) fn changes(runs: [&Run; 2], threshold: f64) -> Vec<Change> {
    use Statistic::*;
    let [old_names, mut names] =
        runs.map(|run| Vec::from_iter(run.samples.series().into_iter().map(|series| series.0)));
    let only_old: Vec<&str> = old_names.into_iter().filter(|name| !names.contains(name)).collect();
    names.extend(only_old);
    let mut changes = Vec::new();
    for name in names {
        let times = Times::new(runs, name);
        let statistics: &[Statistic] = match name {
            "frame" | "gpu" => &[Median, Mean, P95, P99],
            "cpu" => &[Median, Mean],
            _ => &[Median],
        };
        changes.extend(statistics.iter().map(|&statistic| {
            let (ms, range_ms) = (times.values(statistic), times.change(statistic));
            let [old, new] = ms.map(Option::unwrap_or_default);
            let least = match statistic {
                _ if name == "cpu" => least_of_cpu(old),
                Median | Mean => LEAST_MS,
                P95 => 0.1 + 0.1 * old,
                P99 => 0.25 + 0.25 * old,
            };
            let inherited = if name == "frame" { inherited_from_cpu(runs) } else { 0.0 };
            let threshold_ms = least.max(threshold * old) + inherited;
            let verdict = judge(new - old, range_ms, threshold_ms);
            Change { name: name.into(), statistic, ms, range_ms, threshold_ms, verdict }
        }));
    }
    changes
}

/// Recording a frame is brief, so its time depends much on the core and the caches that a process happens to get.
fn least_of_cpu(ms: f64) -> f64 {
    (0.15 + 0.5 * ms).min(0.4).max(0.2 * ms)
}

/// Where the CPU sets the pace, the frame changes with it, also by what is too little to count there.
fn inherited_from_cpu(runs: [&Run; 2]) -> f64 {
    let [old, new] = runs.map(|run| run.cpu_ms.median);
    let sets_pace = runs.iter().any(|run| run.cpu_ms.median > run.frame_ms.median / 2.0);
    if sets_pace { (new - old).abs().min(least_of_cpu(old)) } else { 0.0 }
}

fn judge(change: f64, [low, high]: Range, threshold: f64) -> Verdict {
    let stays_within = |change: f64, bound: f64| change <= threshold && bound <= 2.0 * threshold;
    if low > threshold {
        Verdict::Slower
    } else if high < -threshold {
        Verdict::Faster
    } else if !stays_within(change, high) {
        Verdict::CannotTell
    } else if stays_within(-change, -low) {
        Verdict::Same
    } else {
        Verdict::NoSlower
    }
}
