//! Tables for people, as rows of text, and their form in a terminal.

use super::{Report, Run, Summary, pass_names};

/// The first row is the heading.
pub(super) type Table = Vec<Vec<String>>;

pub(super) fn row<T: ToString>(cells: impl IntoIterator<Item = T>) -> Vec<String> {
    cells.into_iter().map(|cell| cell.to_string()).collect()
}

pub(super) fn ms(time: Option<f64>) -> String {
    time.map_or("-".into(), |time| format!("{time:.3}"))
}

/// The first column stands left, the others right.
pub(super) fn aligned(table: &Table) -> String {
    let width = |column: usize| table.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let cell = |(column, text): (usize, &String)| {
        if column == 0 { format!("{text:<0$}", width(0)) } else { format!("  {text:>0$}", width(column)) }
    };
    table.iter().map(|row| row.iter().enumerate().map(cell).collect::<String>() + "\n").collect()
}

impl Run {
    pub(super) fn times(&self) -> Table {
        let line = |(name, series)| {
            let Summary { min, median, mean, p95, p99, spread, .. } = self.samples.summary(series);
            let indent = if matches!(series, super::Series::Pass(_)) { "  " } else { "" };
            row([format!("{indent}{name}")]
                .into_iter()
                .chain([min, median, mean, p95, p99, spread].map(|time| ms(Some(time)))))
        };
        let heading = row(["ms", "min", "median", "mean", "p95", "p99", "spread"]);
        [heading].into_iter().chain(self.samples.series().into_iter().map(line)).collect()
    }

    /// Enough of their hash to tell them from others.
    pub(super) fn shaders(&self) -> Option<String> {
        self.shaders_sha256.as_ref().map(|hash| format!("shaders {hash:.12}"))
    }

    pub(super) fn facts(&self) -> Vec<String> {
        let frames = self.samples.frames.len();
        let own = [
            format!(
                "{:.1} frames a second, over {frames} frames; the first came after {:.2} s",
                1e3 / self.frame_ms.mean,
                self.first_frame_s
            ),
            format!("{} triangles in, {} drawn (bodies and hulls)", self.triangles.source, self.triangles.drawn),
            format!(
                "{:.1} million vertices skinned a second; {:.0} MiB of GPU memory",
                self.vertices_skinned_per_s / 1e6,
                self.gpu_memory_mib
            ),
        ];
        let untimed = self.gpu_ms.is_none().then(|| "no GPU times: there were no timestamps".into());
        own.into_iter()
            .chain(untimed)
            .chain(self.shaders())
            .chain(self.statistics.iter().map(|(name, count)| format!("{name}: {count}")))
            .collect()
    }
}

impl Report {
    /// A row for each run, with its medians.
    pub(super) fn overview(&self) -> Table {
        let passes = pass_names(&self.runs);
        let line = |run: &Run| {
            let whole = [Some(run.frame_ms), Some(run.cpu_ms), run.gpu_ms];
            let times = whole.into_iter().chain(passes.iter().map(|&name| run.passes.get(name).copied()));
            let counts = [run.triangles.drawn.to_string(), format!("{:.0}", run.gpu_memory_mib)];
            row([run.label(), run.pipeline.clone()]
                .into_iter()
                .chain(times.map(|time| ms(time.map(|time| time.median))))
                .chain(counts))
        };
        let heading =
            row(["median ms", "drawn by", "frame", "cpu", "gpu"].iter().chain(&passes).chain(&["triangles", "MiB"]));
        [heading].into_iter().chain(self.runs.iter().map(line)).collect()
    }

    pub(super) fn device_line(&self) -> String {
        self.runs.first().map_or(String::new(), |run| {
            format!("{} ({}), inkhull {}", run.device.name, run.device.driver, run.build.version)
        })
    }

    /// The report for a terminal.
    pub fn to_text(&self) -> String {
        let (body, notes) = match self.runs.as_slice() {
            [run] => {
                (format!("{}, pipeline {}\n\n{}", run.describe(), run.pipeline, aligned(&run.times())), run.facts())
            }
            _ => (format!("\n{}", aligned(&self.overview())), self.advice()),
        };
        let marks = self.marks().into_iter().map(|mark| format!("note: {mark}"));
        format!(
            "{}\n{body}\n{}",
            self.device_line(),
            notes.into_iter().chain(marks).map(|line| line + "\n").collect::<String>()
        )
    }
}
