//! The timings of the last frames, and their summary.

use crate::{render::Timing, report::Summary};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

pub const KEPT_FRAMES: usize = 150;
/// The series that are no pass.
pub const WHOLE_FRAME: [&str; 3] = ["Frame", "GPU", "CPU"];
/// Numbers that change faster than this cannot be read.
const REFRESH: Duration = Duration::from_millis(300);
/// Until it has this many frames, the digest takes each at once, as the app may soon rest.
const FEW: usize = 3;
/// The digest's means cover about this long.
const RECENT: Duration = Duration::from_secs(1);

pub struct Sample {
    pub timing: Timing,
    /// Since the frame before; `None` after a rest.
    pub frame_ms: Option<f64>,
}

impl Sample {
    fn pass_ms(&self, name: &str) -> Option<f64> {
        self.timing.passes.iter().find(|pass| pass.0 == name).map(|pass| pass.1)
    }
}

#[derive(Default)]
pub struct Stats {
    pub samples: VecDeque<Sample>,
    pub digest: Digest,
    /// What laying out the panels took in the last frames.
    ui_ms: VecDeque<f64>,
    /// When the app last woke from a rest.
    woke: Option<Instant>,
    /// When the work last changed.
    restarted: Option<Instant>,
    summarised: Option<Instant>,
}

#[derive(Default)]
pub struct Digest {
    /// The mean frame time of the last second.
    pub frame_ms: Option<f64>,
    /// Each pass's mean over the last second.
    pub passes: Vec<(&'static str, f64)>,
    /// What all but the slowest of the kept frames stay under.
    pub slow_ms: f64,
    /// How many of the kept frames came after the last restart. The rest is of those alone.
    pub frames: usize,
    pub series: Vec<(&'static str, Option<Summary>)>,
    /// Of the whole frame, and then of each pass.
    pub medians: Vec<(&'static str, f64)>,
}

fn push<T>(kept: &mut VecDeque<T>, item: T) {
    kept.drain(..(kept.len() + 1).saturating_sub(KEPT_FRAMES));
    kept.push_back(item);
}

impl Stats {
    /// Keeps the wait before the next frame from counting as its time.
    pub fn wake(&mut self) {
        self.woke = Some(Instant::now());
    }

    /// Leaves all frames that have been started out of the percentiles, as they are of other work.
    pub fn restart(&mut self) {
        (self.restarted, self.summarised) = (Some(Instant::now()), None);
    }

    pub fn add(&mut self, timings: Vec<Timing>, ui_time: Duration) {
        push(&mut self.ui_ms, ui_time.as_secs_f64() * 1e3);
        for timing in timings {
            // `auto` can take another pipeline with nothing else changed.
            if self.samples.back().is_some_and(|last| last.timing.pipeline != timing.pipeline) {
                (self.restarted, self.summarised) = (self.restarted.max(Some(timing.started)), None);
            }
            let before =
                self.samples.back().map(|last| last.timing.started).filter(|&before| Some(before) >= self.woke);
            let frame_ms = before.map(|before| (timing.started - before).as_secs_f64() * 1e3);
            push(&mut self.samples, Sample { timing, frame_ms });
        }
        if self.summarised.is_none_or(|then| then.elapsed() > REFRESH) || self.digest.frames < FEW {
            (self.digest, self.summarised) = (self.summarise(), Some(Instant::now()));
        }
    }

    fn summarise(&self) -> Digest {
        let Some(last) = self.samples.back().map(|last| &last.timing) else { return Digest::default() };
        let mean = |value: &dyn Fn(&Sample) -> Option<f64>| {
            let recent = self.samples.iter().rev().take_while(|sample| last.started - sample.timing.started < RECENT);
            let values: Vec<f64> = recent.filter_map(value).collect();
            (!values.is_empty()).then(|| values.iter().sum::<f64>() / values.len() as f64)
        };
        let pass_mean = |&(name, ms): &(&'static str, f64)| (name, mean(&|sample| sample.pass_ms(name)).unwrap_or(ms));
        let since = Vec::from_iter(self.samples.iter().filter(|sample| Some(sample.timing.started) > self.restarted));
        let all = |skip: usize, value: &dyn Fn(&Sample) -> Option<f64>| {
            summary(since.iter().skip(skip).filter_map(|sample| value(sample)))
        };
        let whole = [
            // The first is timed from the frame that made the change, and its pipelines.
            all(1, &|sample| sample.frame_ms),
            all(0, &|sample| sample.timing.gpu_ms()),
            all(0, &|sample| Some(sample.timing.cpu_ms)),
        ];
        let whole = WHOLE_FRAME.into_iter().zip(whole);
        let passes = last.passes.iter().map(|&(name, _)| (name, all(0, &|sample| sample.pass_ms(name))));
        let longest = |sample: &Sample| sample.frame_ms.unwrap_or(0.0).max(sample.timing.gpu_ms().unwrap_or(0.0));
        Digest {
            frame_ms: mean(&|sample| sample.frame_ms),
            passes: last.passes.iter().map(pass_mean).collect(),
            slow_ms: Summary::of(self.samples.iter().map(longest)).p95,
            frames: since.len(),
            series: whole.clone().chain([("Panels", summary(self.ui_ms.iter().copied()))]).collect(),
            medians: whole.chain(passes).filter_map(|(name, times)| Some((name, times?.median))).collect(),
        }
    }
}

fn summary(values: impl Iterator<Item = f64>) -> Option<Summary> {
    let mut values = values.peekable();
    values.peek().is_some().then(|| Summary::of(values))
}

#[test]
fn a_restart_leaves_out_earlier_frames_even_those_still_in_flight() {
    let frame = |started: Instant, ms: f64| Timing {
        started,
        finished: started,
        gpu_clock_ms: 0.0,
        cpu_ms: ms,
        passes: vec![("toon", ms)],
        pipeline: crate::render::Pipeline::Compute,
        fallback: None,
        triangles_in: 0,
        triangles_drawn: 0,
        vertices_skinned: 0,
        statistics: Vec::new(),
    };
    let (mut stats, before) = (Stats::default(), Instant::now());
    stats.add(vec![frame(before, 9.0); 20], Duration::ZERO);
    assert_eq!(stats.digest.medians.last(), Some(&("toon", 9.0)));
    stats.restart();
    stats.add(vec![frame(before, 9.0)], Duration::ZERO);
    assert!(stats.digest.frames == 0 && stats.digest.medians.is_empty());
    let after = Instant::now() + RECENT;
    stats.add(vec![frame(after, 2.0), frame(after + RECENT / 4, 2.0)], Duration::ZERO);
    assert_eq!(stats.digest.medians, [("Frame", 250.0), ("GPU", 2.0), ("CPU", 2.0), ("toon", 2.0)]);
    assert_eq!(stats.digest.series[1].1.map(|times| times.p99), Some(2.0));
}
