//! `inkhull compare`.

use super::{Failure, print_beside};
use crate::{
    files::{self, Gate},
    report::{Finding, Report, Rules},
};
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

#[derive(clap::Args)]
#[command(after_help = "The exit status is 4 for a regression, and 5 for anything else that fails under --strict.")]
pub struct Args {
    /// A report from `inkhull bench --json`
    #[arg(value_name = "OLD.json")]
    old: PathBuf,
    /// A later one, of the same workload
    #[arg(value_name = "NEW.json")]
    new: PathBuf,
    /// A smaller change does not count
    #[arg(long, value_name = "PERCENT", default_value_t = Rules::default().threshold_percent, value_parser = percent)]
    threshold: f64,
    /// Fails also where noise could hide a regression, a run is missing or the pictures differ
    #[arg(long)]
    strict: bool,
    /// The verdicts, for programs; - is standard output
    #[arg(long, value_name = "OUT.json")]
    json: Option<PathBuf>,
    /// A page that shows both runs together
    #[arg(long, value_name = "OUT.html")]
    html: Option<PathBuf>,
}

const REGRESSION: u8 = 4;
const IN_DOUBT: u8 = 5;
const MAX_BYTES: u64 = 256 << 20;

fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.trim_end_matches('%').trim().parse().ok();
    number.filter(|number| (0.0..=1000.0).contains(number)).ok_or("expected a percentage from 0 to 1000, such as 5")
}

fn read(path: &Path) -> Result<Report, Failure> {
    let parse = || -> Result<Report, Failure> { Ok(Report::from_json(&files::text(&files::read(path, MAX_BYTES)?))?) };
    parse().map_err(|cause| format!("{}: {cause}", path.display()).into())
}

pub fn run(Args { old, new, threshold, strict, json, html }: &Args, gate: &Gate) -> Result<ExitCode, Failure> {
    gate.protect([old, new])?;
    json.iter().try_for_each(|path| gate.admit(path, &["json"]))?;
    html.iter().try_for_each(|path| gate.admit(path, &["html", "htm"]))?;
    let reports = [read(old)?, read(new)?];
    let found = Rules { threshold_percent: *threshold, strict: *strict }
        .compare(&reports[0], &reports[1])
        .map_err(|cause| format!("{} and {}: {cause}", old.display(), new.display()))?;
    // The status is the answer, even where nobody reads the table.
    _ = print_beside(gate, &found.to_text());
    json.iter().try_for_each(|path| gate.save(path, |file| Ok(found.write_json(file)?)))?;
    html.iter().try_for_each(|path| gate.save(path, |file| Ok(found.write_html(file)?)))?;
    Ok(match found.failure() {
        None => ExitCode::SUCCESS,
        Some(Finding::Regression) => REGRESSION.into(),
        Some(_) => IN_DOUBT.into(),
    })
}
