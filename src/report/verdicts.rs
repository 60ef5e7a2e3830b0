//! A comparison, in words and tables.

use super::{
    Change, Comparison, Comparisons, Finding, Likeness, Run, Verdict,
    table::{Table, aligned, ms, row},
};
use std::collections::HashSet;

impl Change {
    fn row(&self) -> Vec<String> {
        let [old, new] = self.ms;
        let percent = |ms: f64| Some(100.0 * ms / old.filter(|_| new.is_some())?).filter(|share| share.is_finite());
        let [low, high] = self.range_ms.map(percent);
        let numbers = [
            old.zip(new).and_then(|(old, new)| percent(new - old)).map(|change| format!("{change:+.1}%")),
            low.zip(high).map(|(low, high)| format!("{low:+.1} to {high:+.1}%")),
            percent(self.threshold_ms).map(|threshold| format!("{threshold:.0}%")),
        ];
        let verdict = match self.verdict {
            _ if old.is_none() => "only in new",
            _ if new.is_none() => "only in old",
            Verdict::Faster => "faster",
            Verdict::FasterButDifferent => "other picture",
            Verdict::Slower => "slower",
            Verdict::Same => "same",
            Verdict::NoSlower => "no slower",
            Verdict::CannotTell => "cannot tell",
        };
        let name = if self.decides() { self.label() } else { format!("  {}", self.name) };
        let numbers = numbers.map(|number| number.unwrap_or("-".into()));
        [name, ms(old), ms(new)].into_iter().chain(numbers).chain([verdict.into()]).collect()
    }
}

fn made_with(run: &Run) -> String {
    let shaders = run.shaders().map(|shaders| format!(", {shaders}")).unwrap_or_default();
    let marks: String = run.marks.iter().map(|mark| format!(" [{mark:?}]").to_lowercase()).collect();
    let Run { pipeline, device, build, .. } = run;
    format!("{pipeline} on {}, {}, inkhull {}{shaders}{marks}", device.name, device.driver, build.version)
}

impl Comparison<'_> {
    pub(super) fn title(&self) -> String {
        let new = self.runs[1];
        if new.swept.is_empty() { new.describe() } else { format!("{} ({})", new.describe(), new.label()) }
    }

    pub(super) fn sides(&self) -> [String; 2] {
        [format!("old: {}", made_with(self.runs[0])), format!("new: {}", made_with(self.runs[1]))]
    }

    pub(super) fn table(&self) -> Table {
        let heading = row(["ms", "old", "new", "change", "with noise", "threshold", "verdict"]);
        [heading].into_iter().chain(self.changes.iter().map(Change::row)).collect()
    }

    /// What the table does not show.
    pub(super) fn notes(&self) -> Vec<String> {
        let [old, new] = self.runs;
        let shaders = old.shaders_sha256.as_ref().zip(new.shaders_sha256.as_ref()).filter(|(old, new)| old != new);
        let pictures = match self.pictures {
            Likeness::Alike => shaders.map(|_| "The pictures are alike."),
            Likeness::Different => Some("The pictures differ."),
            Likeness::Blank => Some("The new picture is blank: nothing was drawn."),
            Likeness::Unknown => Some("A report has no picture, so what was drawn is not compared."),
        };
        let was_cut = self.runs.iter().flat_map(|run| run.samples.repeats()).any(|repeat| repeat.len() > self.frames);
        let is_linear = |run: &Run| {
            let method = run.workload.get("style").and_then(|style| style.pointer("/settings/skinning.method"));
            method.is_none_or(|method| method == "linear")
        };
        let (old_max, new_max) = (old.frame_ms.max, new.frame_ms.max);
        let notes = [
            shaders.map(|_| "The shaders differ.".into()),
            (is_linear(old) != is_linear(new)).then(|| "The skinning methods differ.".into()),
            pictures.map(Into::into),
            was_cut.then(|| format!("The first {} frames of each repeat are compared.", self.frames)),
            (new_max > 2.0 * old_max && !self.is_regression()).then(|| {
                format!(
                    "The slowest frame went from {old_max:.3} to {new_max:.3} ms. A stray one counts only if \
                     several repeats all have it."
                )
            }),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The comparison for a terminal.
    pub fn to_text(&self) -> String {
        let [old, new] = self.sides();
        let notes: String = self.notes().into_iter().map(|note| note + "\n").collect();
        format!("{}\n{old}\n{new}\n\n{}{notes}", self.title(), aligned(&self.table()))
    }
}

impl Comparisons<'_> {
    /// A line for each finding.
    pub(super) fn conclusions(&self) -> Vec<String> {
        let which = |verdict| {
            let mut labels: Vec<_> = self.pairs.iter().flat_map(|pair| pair.with(verdict)).map(Change::label).collect();
            let mut seen = HashSet::new();
            labels.retain(|label| seen.insert(label.clone()));
            labels.join(", ")
        };
        let unseen = self.pairs.iter().any(|pair| pair.pictures == Likeness::Unknown);
        let caveat = if unseen { ", if it still draws the same" } else { "" };
        let missing = |(report, labels): (&str, &Vec<String>)| {
            Vec::from_iter(labels.iter().map(|label| format!("Only in the {report} report: {label}")))
        };
        let say = |finding: &Finding| match finding {
            Finding::Regression => vec![format!("Regression: the frame is slower ({}).", which(Verdict::Slower))],
            Finding::PicturesDiffer => vec!["The pictures differ or are blank, so less time is no gain.".into()],
            Finding::CannotTell if self.pairs.iter().any(Comparison::is_unsound) => {
                vec!["Cannot tell: a run was interrupted, or the two differ in warm-up, validation or build.".into()]
            }
            Finding::CannotTell => {
                vec![
                    "Cannot tell: the noise could hide a change. Use more frames and --repeats, on a quiet machine."
                        .into(),
                ]
            }
            Finding::MissingRuns => ["old", "new"].into_iter().zip(&self.unpaired).flat_map(missing).collect(),
            Finding::Faster => vec![format!("The frame is faster ({}){caveat}.", which(Verdict::Faster))],
        };
        let findings = self.findings();
        let unchanged = findings.iter().all(|&finding| finding == Finding::MissingRuns);
        let in_doubt = self.failure().is_some_and(|failure| failure != Finding::Regression);
        let last = if in_doubt { Some("That fails in strict mode.") } else { unchanged.then_some("No change.") };
        findings.iter().flat_map(say).chain(last.map(Into::into)).collect()
    }

    /// All of it for a terminal.
    pub fn to_text(&self) -> String {
        self.pairs.iter().map(Comparison::to_text).chain(self.conclusions()).map(|part| part + "\n").collect()
    }
}
