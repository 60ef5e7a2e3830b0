//! The suite: a sweep that sizes itself to the device.

use super::sweep::Case;
use crate::{
    document::{BuiltIn, Document, flag_value},
    report::Report,
};
use clap::ValueEnum;

/// A run whose frames would take longer than this, in milliseconds, is left out.
const SLOWEST_FRAME: f64 = 1000.0;

pub struct Suite {
    pub cases: Vec<Case>,
    /// The picture's size, unless the user has chosen one.
    pub size: [u32; 2],
}

fn pair(name: &str, value: impl ToString) -> (String, String) {
    (name.into(), value.to_string())
}

fn value<'a>(case: &'a Case, name: &str) -> Option<&'a str> {
    case.iter().find(|pair| pair.0 == name).map(|pair| &*pair.1)
}

impl Suite {
    /// Growing grids, and then the built-in scenes, of the actors of `document`. A scene file is a scene already.
    pub fn new(document: &Document, software: bool) -> Self {
        let grids = [1, 10, 100, 1000, 10_000].map(|count| vec![pair("count", count)]);
        // Only the built-in character has the hair.
        let has_files = document.actors.iter().any(|actor| actor.model.is_some());
        let scenes = BuiltIn::value_variants().iter().filter(|&&scene| !has_files || scene != BuiltIn::Hair);
        let scenes = scenes.filter(|_| document.file.is_none());
        let scenes =
            scenes.map(|scene| vec![pair("scene", flag_value(scene)), pair("count", if software { 10 } else { 1000 })]);
        let in_each_pipeline = |case: Case| {
            ["vertex", "compute", "culled"].map(|pipeline| [case.clone(), vec![pair("pipeline", pipeline)]].concat())
        };
        Self {
            cases: grids.into_iter().chain(scenes).flat_map(in_each_pipeline).collect(),
            size: if software { [640, 360] } else { [1920, 1080] },
        }
    }
}

/// Whether `case` is too much, going by the largest grid that is no larger and has run in the same pipeline.
pub fn would_overrun(so_far: &Report, case: &Case, largest_crowd: usize) -> bool {
    let count = |case: &Case| value(case, "count").and_then(|count| count.parse().ok()).unwrap_or(f64::MAX);
    let grid = so_far.runs.iter().rfind(|run| {
        value(&run.swept, "scene").is_none()
            && value(&run.swept, "pipeline") == value(case, "pipeline")
            && count(&run.swept) <= count(case)
    });
    // The light's view draws everyone again.
    let views = if value(case, "scene") == Some(&flag_value(&BuiltIn::Shadows)) { 2.0 } else { 1.0 };
    count(case) > largest_crowd as f64
        || grid.is_some_and(|run| views * run.frame_ms.mean * count(case) / count(&run.swept) > SLOWEST_FRAME)
}

#[test]
fn what_is_too_slow_is_left_out() {
    use crate::report::{Run, Summary};
    let mut report = Report::default();
    for case in Suite::new(&Document::default(), false).cases {
        let each = [("vertex", 2.0), ("compute", 0.7), ("culled", 0.01)];
        let (_, each) = each.into_iter().find(|rate| Some(rate.0) == value(&case, "pipeline")).unwrap();
        if !would_overrun(&report, &case, 5000) {
            let frame_ms = Summary::of([each * value(&case, "count").unwrap().parse::<f64>().unwrap()]);
            report.runs.push(Run { swept: case, frame_ms, ..Run::default() });
        }
    }
    let runs = |pipeline| report.runs.iter().filter(|run| value(&run.swept, "pipeline") == Some(pipeline)).count();
    assert_eq!(["vertex", "compute", "culled"].map(runs), [3, 4 + 4, 4 + 5]);
}
