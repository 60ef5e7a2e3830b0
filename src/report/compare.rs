//! Whether a change in time is real.
//!
//! Frames that follow one another are not independent, so each run is cut into blocks, and the noise is
//! judged from how the blocks' medians differ. What two processes differ by, for reasons that neither
//! can see, is covered by a least change that counts.

use super::{Error, Mark, Report, Run, Series, Summary};
use serde_json::Value;

/// A smaller change is not worth an alarm, and can come from clocks and memory placement alone.
const LEAST_CHANGE: f64 = 0.02;
/// Nor is one of less time than this, in milliseconds.
const LEAST_MS: f64 = 0.005;
/// A device that shares the CPU with all else can be this much slower for the whole of a run.
const SOFTWARE_NOISE: f64 = 0.25;
const BLOCKS: usize = 10;
/// With fewer frames than this, the noise cannot be judged.
const LEAST_FRAMES: usize = 5;
/// Standard errors in the margin: 99% confidence, for ten blocks.
const CONFIDENCE: f64 = 3.25;

/// What a change comes to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// Faster by more than noise explains.
    Faster,
    /// Slower by more than noise explains.
    Slower,
    /// Any change is too small to matter.
    Same,
    /// The noise could hide a change that matters.
    CannotTell,
}

/// How one time has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    /// `frame`, `cpu`, `gpu` or a pass.
    pub name: String,
    /// The old and the new median; none where a run lacks the pass.
    pub medians: [Option<f64>; 2],
    /// How far noise could move the change, in milliseconds.
    pub noise_ms: f64,
    /// What it comes to.
    pub verdict: Verdict,
}

/// How one run has changed.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The workload, and what the old and the new run were made with.
    pub heading: [String; 3],
    /// The whole frame first.
    pub changes: Vec<Change>,
}

impl Comparison {
    /// Whether the frame as a whole is slower, by the wall clock or on the GPU. Work that only moves from
    /// one pass to another is no regression.
    pub fn is_regression(&self) -> bool {
        self.changes
            .iter()
            .any(|change| change.verdict == Verdict::Slower && ["frame", "gpu"].contains(&change.name.as_str()))
    }
}

/// What two reports have in common, and what they have not.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparisons {
    /// One for each run that both have.
    pub pairs: Vec<Comparison>,
    /// The labels of the runs that only the old report has, and of those that only the new one has.
    pub unpaired: [Vec<String>; 2],
}

/// Pairs runs of the same workload. Where a report has several such runs, as in a sweep over pipelines,
/// they must also have the same swept values or, failing that, the same pipeline.
pub fn compare(old: &Report, new: &Report) -> Result<Comparisons, Error> {
    let (mut pairs, mut only_new, mut only_old) = (Vec::new(), Vec::new(), old.runs.iter().collect::<Vec<_>>());
    let alike =
        |report: &Report, run: &Run| report.runs.iter().filter(|other| differences(other, run).is_empty()).count();
    let has_namesake = |report: &Report, run: &Run| report.runs.iter().any(|other| other.swept == run.swept);
    for run in &new.runs {
        let no_choice = alike(old, run) == 1 && alike(new, run) == 1;
        let is_twin = |twin: &&Run| {
            let by_pipeline = twin.pipeline == run.pipeline && !has_namesake(old, run) && !has_namesake(new, twin);
            differences(twin, run).is_empty() && (no_choice || twin.swept == run.swept || by_pipeline)
        };
        match only_old.iter().position(is_twin) {
            Some(twin) => pairs.push(compare_runs(only_old.remove(twin), run)),
            None => only_new.push(run.label()),
        }
    }
    if pairs.is_empty() {
        let all = old.runs.iter().flat_map(|old| new.runs.iter().map(move |new| differences(old, new)));
        let fewest = all.min_by_key(Vec::len).filter(|unlike| !unlike.is_empty());
        return Err(Error::Unlike(
            fewest.map_or("no run has a twin".into(), |unlike| unlike[..unlike.len().min(4)].join("; ")),
        ));
    }
    Ok(Comparisons { pairs, unpaired: [only_old.into_iter().map(Run::label).collect(), only_new] })
}

fn differences(old: &Run, new: &Run) -> Vec<String> {
    fn walk(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
        match (old, new) {
            // A model is known by its hash, under any name.
            _ if path.starts_with(".models") && path.ends_with(".name") => {}
            // What only one of two versions of inkhull records cannot be compared.
            (Value::Object(old), Value::Object(new))
                if path.is_empty() || path.starts_with(".style.settings") || old.keys().eq(new.keys()) =>
            {
                old.iter()
                    .filter_map(|(key, old)| Some((key, old, new.get(key)?)))
                    .for_each(|(key, old, new)| walk(&format!("{path}.{key}"), old, new, found));
            }
            (Value::Array(old), Value::Array(new)) if path == ".models" && old.len() == new.len() => {
                old.iter().zip(new).for_each(|(old, new)| walk(path, old, new, found));
            }
            _ if old == new => {}
            _ => found.push(format!("{} was {old} and is {new}", &path[1..])),
        }
    }
    let [old, new] = [old, new].map(|run| Value::Object(run.workload.clone().into_iter().collect()));
    let mut found = Vec::new();
    walk("", &old, &new, &mut found);
    // The camera and the spacing follow from the rest, unless they are given, so the rest is the reason.
    let follows = |difference: &String| difference.starts_with("camera") || difference.starts_with("spacing");
    if !found.iter().all(follows) {
        found.retain(|difference| !follows(difference));
    }
    found
}

fn compare_runs(old: &Run, new: &Run) -> Comparison {
    let mut names: Vec<&str> = new.samples.series().into_iter().map(|series| series.0).collect();
    let only_old: Vec<&str> =
        old.samples.series().into_iter().map(|series| series.0).filter(|name| !names.contains(name)).collect();
    names.extend(only_old);
    let change = |name: &str| {
        let estimates = [old, new].map(|run| {
            run.samples.series().iter().find(|series| series.0 == name).map(|series| estimate(run, series.1))
        });
        let (noise_ms, verdict) =
            if let [Some(old), Some(new)] = estimates { judge(old, new) } else { (0.0, Verdict::CannotTell) };
        Change {
            name: name.into(),
            medians: estimates.map(|estimate| estimate.map(|estimate| estimate.median)),
            noise_ms,
            verdict,
        }
    };
    let made_with = |run: &Run| {
        let marks: String = run.marks.iter().map(|mark| format!(" [{mark:?}]").to_lowercase()).collect();
        format!("{} on {}, {}, inkhull {}{marks}", run.pipeline, run.device.name, run.device.driver, run.build.version)
    };
    Comparison {
        heading: [new.describe(), made_with(old), made_with(new)],
        changes: names.into_iter().map(change).collect(),
    }
}

#[derive(Clone, Copy)]
struct Estimate {
    median: f64,
    /// How far off it could be.
    margin: f64,
}

fn estimate(run: &Run, series: Series) -> Estimate {
    let frames = &run.samples.frames;
    let median_of = |frames: &[super::Sample]| Summary::of(frames.iter().map(|sample| series.of(sample))).median;
    let median = median_of(frames);
    let blocks: Vec<f64> = frames.chunks(frames.len().div_ceil(BLOCKS).max(1)).map(median_of).collect();
    let of_blocks = CONFIDENCE * Summary::of(blocks.iter().copied()).spread / (blocks.len() as f64).sqrt();
    let repeats = Summary::of(frames.chunk_by(|a, b| a.repeat == b.repeat).map(median_of));
    let of_device = if run.marks.contains(&Mark::Software) { SOFTWARE_NOISE * median } else { 0.0 };
    let margin = if frames.len() < LEAST_FRAMES {
        f64::INFINITY
    } else {
        of_blocks.max((repeats.max - repeats.min) / 2.0).max(of_device)
    };
    Estimate { median, margin }
}

fn judge(old: Estimate, new: Estimate) -> (f64, Verdict) {
    let (change, noise) = (new.median - old.median, old.margin.hypot(new.margin));
    let least = (LEAST_CHANGE * old.median).max(LEAST_MS);
    let verdict = match change.abs() {
        size if size - noise > least && change > 0.0 => Verdict::Slower,
        size if size - noise > least => Verdict::Faster,
        size if size + noise <= 2.0 * least => Verdict::Same,
        _ => Verdict::CannotTell,
    };
    (noise, verdict)
}
