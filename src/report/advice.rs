//! Which pipeline to use.

use super::{Mark, Report, Run};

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
    rivals.sort_by(|a, b| a.frame_ms.median.total_cmp(&b.frame_ms.median));
    let best = rivals[0];
    let next = rivals.iter().find(|run| run.pipeline != best.pipeline)?;
    let ratio = next.frame_ms.median / best.frame_ms.median;
    let noise = if best.marks.contains(&Mark::Software) { 1.25 } else { 1.05 };
    let case = [vec![best.describe()], best.swept_besides(&["pipeline", "count", "size", "msaa"])].concat().join(", ");
    let (best, next) = (&best.pipeline, &next.pipeline);
    Some(match ratio < noise {
        true => format!("{case}: {best} and {next} are level"),
        false => format!("{case}: use {best}, which is {ratio:.2} times as fast as {next}"),
    })
}
