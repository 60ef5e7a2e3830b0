//! What two reports come to, and whether the new one passes.

use super::{
    Change, Error, Likeness, Mark, Report, Run, Verdict, change, noise,
    pairing::{Pairing, pair},
};
use serde::Serialize;
use serde_json::json;

/// The version of the JSON that [`Comparisons::write_json`] writes.
const FORMAT_VERSION: u32 = 1;

/// How two reports are judged.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rules {
    /// A change of less than this many percent does not count.
    pub threshold_percent: f64,
    /// Whether doubt fails too: noise, missing runs and pictures that differ.
    pub strict: bool,
}

impl Default for Rules {
    fn default() -> Self {
        Self { threshold_percent: 2.0, strict: false }
    }
}

/// How one run has changed.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison<'a> {
    /// The old and the new run.
    pub runs: [&'a Run; 2],
    /// How many frames of each repeat were judged: those that all repeats drew.
    pub frames: usize,
    /// Whether they drew the same.
    pub pictures: Likeness,
    /// The whole frame first.
    pub changes: Vec<Change>,
}

/// What two reports have in common, and what they have not.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparisons<'a> {
    /// What they were judged by.
    pub rules: Rules,
    /// One for each run that both have.
    pub pairs: Vec<Comparison<'a>>,
    /// The labels of the runs that only the old report has, and of those that only the new one has.
    pub unpaired: [Vec<String>; 2],
}

/// Something that a comparison has found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// A frame is slower, by the wall clock, on the CPU or on the GPU.
    Regression,
    /// A new run draws something else, or nothing.
    PicturesDiffer,
    /// Noise, or the way that the runs were made, could hide a regression.
    CannotTell,
    /// A run is in one report only.
    MissingRuns,
    /// A frame is faster, and none is slower or draws something else.
    Faster,
}

/// Compares two reports by the default [`Rules`].
pub fn compare<'a>(old: &'a Report, new: &'a Report) -> Result<Comparisons<'a>, Error> {
    Rules::default().compare(old, new)
}

impl Rules {
    /// Judges each run of `new` against the run of `old` that has its workload. It is an error if there are none.
    pub fn compare<'a>(self, old: &'a Report, new: &'a Report) -> Result<Comparisons<'a>, Error> {
        let Pairing { twins, unpaired } = pair(old, new)?;
        Ok(Comparisons {
            rules: self,
            pairs: twins.into_iter().map(|runs| self.compare_runs(runs)).collect(),
            unpaired,
        })
    }

    fn compare_runs(self, runs: [&Run; 2]) -> Comparison<'_> {
        let pictures = Likeness::of(runs.map(|run| run.picture.as_ref()));
        let mut changes = change::changes(runs, self.threshold_percent / 100.0);
        for change in changes.iter_mut().filter(|change| pictures.is_wrong() && change.verdict == Verdict::Faster) {
            change.verdict = Verdict::FasterButDifferent;
        }
        let frames = noise::common_frames(runs)[0].first().map_or(0, |repeat| repeat.len());
        Comparison { runs, frames, pictures, changes }
    }
}

impl Comparison<'_> {
    /// Whether the frame as a whole is slower in any way.
    pub fn is_regression(&self) -> bool {
        self.with(Verdict::Slower).next().is_some()
    }

    /// Whether one run was cut short, or the two were timed in unlike ways.
    pub(super) fn is_unsound(&self) -> bool {
        let [old, new] = self.runs;
        let differs = |mark| old.marks.contains(mark) != new.marks.contains(mark);
        self.runs.iter().any(|run| run.marks.contains(&Mark::Interrupted))
            || old.warmup != new.warmup
            || [Mark::Validation, Mark::DebugBuild].iter().any(differs)
    }

    /// The deciding changes that came to `verdict`.
    pub(super) fn with(&self, verdict: Verdict) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(move |change| change.decides() && change.verdict == verdict)
    }
}

impl Comparisons<'_> {
    /// All that was found, the gravest first; nothing if there is no change.
    pub fn findings(&self) -> Vec<Finding> {
        let any = |verdict| self.pairs.iter().any(|pair| pair.with(verdict).next().is_some());
        let (slower, wrong) = (any(Verdict::Slower), self.pairs.iter().any(|pair| pair.pictures.is_wrong()));
        let findings = [
            (slower, Finding::Regression),
            (wrong, Finding::PicturesDiffer),
            (
                (any(Verdict::CannotTell) || self.pairs.iter().any(Comparison::is_unsound)) && !slower,
                Finding::CannotTell,
            ),
            (self.unpaired.iter().any(|labels| !labels.is_empty()), Finding::MissingRuns),
            (any(Verdict::Faster) && !slower && !wrong, Finding::Faster),
        ];
        findings.into_iter().filter_map(|(holds, finding)| holds.then_some(finding)).collect()
    }

    /// The gravest finding that the rules do not let pass.
    pub fn failure(&self) -> Option<Finding> {
        let fails =
            |&finding: &Finding| finding == Finding::Regression || self.rules.strict && finding != Finding::Faster;
        self.findings().into_iter().find(fails)
    }

    /// Writes it as JSON.
    pub fn write_json(&self, writer: impl std::io::Write) -> std::io::Result<()> {
        let side = |Run { swept, pipeline, device, build, marks, shaders_sha256, .. }: &Run| {
            json!({
                "swept": swept, "pipeline": pipeline, "device": device, "build": build, "marks": marks,
                "shaders_sha256": shaders_sha256,
            })
        };
        let pair = |pair @ Comparison { runs: [old, new], .. }: &Comparison| {
            json!({
                "workload": new.describe(), "old": side(old), "new": side(new), "frames": pair.frames,
                "pictures": pair.pictures, "regression": pair.is_regression(), "changes": pair.changes,
            })
        };
        let all = json!({
            "format_version": FORMAT_VERSION,
            "threshold_percent": self.rules.threshold_percent,
            "strict": self.rules.strict,
            "passed": self.failure().is_none(),
            "findings": self.findings(),
            "pairs": self.pairs.iter().map(pair).collect::<Vec<_>>(),
            "only_in_old": self.unpaired[0],
            "only_in_new": self.unpaired[1],
        });
        Ok(serde_json::to_writer_pretty(writer, &all)?)
    }
}
