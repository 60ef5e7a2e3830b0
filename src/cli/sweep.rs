//! Sweeps over flags and settings.

use super::{Failure, usage};

/// A flag or a setting, and the values that it takes in turn.
#[derive(Clone)]
pub struct Axis {
    name: String,
    values: Vec<String>,
}

/// A name and a value from each axis.
pub type Case = Vec<(String, String)>;

/// These hold for the whole process, or are no part of a run.
const FIXED: [&str; 13] = [
    "device",
    "validate",
    "validation-json",
    "inject",
    "sweep",
    "suite",
    "json",
    "csv",
    "trace",
    "html",
    "screenshot",
    "window",
    "present-mode",
];
const MAX_CASES: usize = 10_000;

impl Axis {
    /// Commas inside brackets belong to a value: `eye=[0,1,5],[0,1,9]`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('=').ok_or("expected a name and values, such as count=1,100")?;
        let name = name.trim().trim_start_matches("--");
        if FIXED.contains(&name) {
            return Err(format!("--{name} cannot be swept; run once for each value, and use `inkhull compare`"));
        }
        let mut depth = 0;
        let between_values = |c: char| {
            depth += i32::from(c == '[') - i32::from(c == ']');
            c == ',' && depth == 0
        };
        Ok(Self { name: name.into(), values: list.split(between_values).map(|value| value.trim().into()).collect() })
    }
}

/// Every combination, the last axis changing fastest. With no axes there is one, empty case.
pub fn cases(axes: &[Axis]) -> Result<Vec<Case>, Failure> {
    axes.iter().try_fold(vec![Case::new()], |cases, axis| {
        if cases[0].iter().any(|(name, _)| *name == axis.name) {
            return Err(usage(format!("{} is swept twice", axis.name)));
        } else if cases.len() * axis.values.len() > MAX_CASES {
            return Err(usage(format!("a sweep has {MAX_CASES} runs at most")));
        }
        let extended =
            |case: &Case, value: &String| case.iter().cloned().chain([(axis.name.clone(), value.clone())]).collect();
        Ok(cases.iter().flat_map(|case| axis.values.iter().map(|value| extended(case, value))).collect())
    })
}

/// Settings have a dot in their names, and flags have none.
pub fn as_flag((name, value): &(String, String)) -> String {
    if name.contains('.') {
        format!("--set={name}={value}")
    } else {
        format!("--{name}={}", value.trim_matches(['[', ']']))
    }
}
