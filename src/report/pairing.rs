//! Which runs of two reports are of the same work.

use super::{Error, Report, Run};
use glam::DVec3;
use serde::Deserialize;
use serde_json::Value;

/// Versions of inkhull measure a scene this differently, as a share of the camera's distance or of the spacing.
const FRAMING: f64 = 0.002;

pub(super) struct Pairing<'a> {
    pub twins: Vec<[&'a Run; 2]>,
    /// The labels of the runs that only the old report has, and of those that only the new one has.
    pub unpaired: [Vec<String>; 2],
}

/// Pairs runs of the same workload. Where a report has several such runs, as in a sweep over pipelines,
/// they must also have the same swept values or, failing that, the same pipeline.
pub(super) fn pair<'a>(old: &'a Report, new: &'a Report) -> Result<Pairing<'a>, Error> {
    let (mut twins, mut only_new, mut only_old) = (Vec::new(), Vec::new(), old.runs.iter().collect::<Vec<_>>());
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
            Some(twin) => twins.push([only_old.remove(twin), run]),
            None => only_new.push(run.label()),
        }
    }
    if twins.is_empty() {
        let all = old.runs.iter().flat_map(|old| new.runs.iter().map(move |new| differences(old, new)));
        let fewest = all.min_by_key(Vec::len).filter(|unlike| !unlike.is_empty());
        return Err(Error::Unlike(
            fewest.map_or("no run has a twin".into(), |unlike| unlike[..unlike.len().min(4)].join("; ")),
        ));
    }
    Ok(Pairing { twins, unpaired: [only_old.into_iter().map(Run::label).collect(), only_new] })
}

fn differences(old: &Run, new: &Run) -> Vec<String> {
    fn walk(path: &str, old: &Value, new: &Value, found: &mut Vec<String>) {
        match (old, new) {
            // A model is known by its hash, under any name.
            _ if path.starts_with(".models") && path.ends_with(".name") => {}
            // Like the pipeline, it is a way of doing the work, which people want to weigh against the other.
            _ if path == ".style.settings.skinning.method" => {}
            _ if path == ".camera" && is_same_view(old, new) == Some(true) => {}
            (Value::Number(old), Value::Number(new))
                if [".spacing", ".crowd.grid", ".crowd.wander"].contains(&path)
                    && old.as_f64().zip(new.as_f64()).is_some_and(|(old, new)| (new - old).abs() <= FRAMING * old) => {}
            // What only one of two versions of inkhull records cannot be compared.
            (Value::Object(old), Value::Object(new))
                if ["", ".models"].contains(&path)
                    || path.starts_with(".style.settings")
                    || old.keys().eq(new.keys()) =>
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

/// None unless both are cameras.
fn is_same_view(old: &Value, new: &Value) -> Option<bool> {
    let points =
        |name: &str| Some([DVec3::deserialize(old.get(name)?).ok()?, DVec3::deserialize(new.get(name)?).ok()?]);
    let (eyes, targets) = (points("eye")?, points("target")?);
    let is_near = |[old, new]: [DVec3; 2]| old.distance(new) <= FRAMING * eyes[0].distance(targets[0]);
    let mut others = old.as_object()?.iter().filter(|(name, _)| !["eye", "target"].contains(&name.as_str()));
    Some(is_near(eyes) && is_near(targets) && others.all(|(name, old)| new.get(name) == Some(old)))
}
