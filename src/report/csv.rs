//! A row for each frame, for spreadsheets.

use super::{Report, pass_names};
use std::io;

/// A spreadsheet runs a cell that starts like a formula, unless an apostrophe comes first.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}

impl Report {
    /// Writes every frame of every run as CSV.
    pub fn write_csv(&self, writer: impl io::Write) -> io::Result<()> {
        let mut writer = csv::Writer::from_writer(writer);
        let passes = pass_names(&self.runs);
        let times = ["frame", "cpu", "gpu"].into_iter().chain(passes);
        let heading = ["run", "workload", "repeat", "frame", "triangles_drawn"].map(String::from);
        writer.write_record(heading.into_iter().chain(times.clone().map(|name| as_text(format!("{name}_ms")))))?;
        for run in &self.runs {
            let (own, names) = (run.samples.series(), [as_text(run.label()), as_text(run.describe())]);
            for repeat in run.samples.repeats() {
                for (frame, sample) in repeat.iter().enumerate() {
                    let time = |name| {
                        own.iter()
                            .find(|series| series.0 == name)
                            .map_or(String::new(), |series| format!("{:.6}", series.1.of(sample)))
                    };
                    let counts =
                        [sample.repeat.into(), frame as u64, sample.triangles_drawn].map(|count| count.to_string());
                    writer.write_record(names.iter().cloned().chain(counts).chain(times.clone().map(time)))?;
                }
            }
        }
        writer.flush()
    }
}
