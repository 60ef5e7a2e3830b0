//! Which pipeline to use.

use super::{Mark, Report, Run, Summary};

impl Report {
    /// Where a sweep has tried several pipelines with all else the same, which was the fastest.
    pub fn advice(&self) -> Vec<String> {
        let mut contests: Vec<(Vec<String>, Vec<&Run>)> = Vec::new();
        for run in &self.runs {
            let own = run.swept_besides(&["pipeline"]);
            match contests.iter_mut().find(|(swept, rivals)| *swept == own && rivals[0].workload == run.workload) {
                Some((_, rivals)) => rivals.push(run),
                None => contests.push((own, vec![run])),
            }
        }
        contests.into_iter().filter_map(|(_, rivals)| advise(rivals)).collect()
    }
}

fn advise(mut rivals: Vec<&Run>) -> Option<String> {
    // A faster run gets further in its time, to moments that may cost more or less. Only those that all drew count.
    let common = rivals.iter().filter_map(|run| run.samples.repeats().map(<[_]>::len).max()).min()?;
    let median = |run: &Run| {
        Summary::of(run.samples.repeats().flat_map(|frames| frames.iter().take(common)).map(|frame| frame.frame_ms))
            .median
    };
    rivals.sort_by(|a, b| median(a).total_cmp(&median(b)));
    let best = rivals[0];
    let next = rivals.iter().find(|run| run.pipeline != best.pipeline)?;
    let ratio = median(next) / median(best);
    let noise = if best.marks.contains(&Mark::Software) { 1.25 } else { 1.05 };
    let case = [vec![best.describe()], best.swept_besides(&["pipeline", "count", "size", "msaa"])].concat().join(", ");
    let (best, next) = (&best.pipeline, &next.pipeline);
    Some(match ratio < noise {
        true => format!("{case}: {best} and {next} are level"),
        false => format!("{case}: use {best}, which is {ratio:.2} times as fast as {next}"),
    })
}
