//! `inkhull compare`.

use super::{Failure, print};
use crate::{
    files,
    report::{self, Comparison, Comparisons, Report, Verdict},
};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

#[derive(clap::Args)]
#[command(
    after_help = "The exit status is 4 if the frame has become slower, and 0 if not or if the noise is too great to tell."
)]
pub struct Args {
    /// A report from `inkhull bench --json`
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// A later one, of the same workload
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
}

const REGRESSION: u8 = 4;
const MAX_BYTES: u64 = 256 << 20;

fn read(path: &Path) -> Result<Report, Failure> {
    let parse = || -> Result<Report, Failure> { Ok(Report::from_json(&files::text(&files::read(path, MAX_BYTES)?))?) };
    parse().map_err(|cause| format!("{}: {cause}", path.display()).into())
}

pub fn run(Args { old, new }: &Args) -> Result<ExitCode, Failure> {
    let Comparisons { pairs: comparisons, unpaired } = report::compare(&read(old)?, &read(new)?)
        .map_err(|cause| format!("{} and {}: {cause}", old.display(), new.display()))?;
    let regressed = comparisons.iter().any(Comparison::is_regression);
    let frames_say = |verdict| comparisons.iter().any(|comparison| comparison.changes[0].verdict == verdict);
    let conclusion = if regressed {
        "Regression: the frame is slower."
    } else if frames_say(Verdict::CannotTell) {
        "Cannot tell: the noise could hide a change. Use more frames and --repeats, on a quiet machine."
    } else if frames_say(Verdict::Faster) {
        "The frame is faster."
    } else {
        "No change."
    };
    let tables: String = comparisons.iter().map(|comparison| comparison.to_text() + "\n").collect();
    let left_out = ["old", "new"].iter().zip(unpaired).flat_map(|(report, labels)| {
        labels.into_iter().map(move |label| format!("Only in the {report} report: {label}\n"))
    });
    let tables = tables + &left_out.collect::<String>();
    // The status is the answer, even where nobody reads the table.
    _ = print(&format!("{tables}{conclusion}\n"));
    Ok(if regressed { ExitCode::from(REGRESSION) } else { ExitCode::SUCCESS })
}
