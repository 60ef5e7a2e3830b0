//! The timings of the last frames, and their summary.

use crate::{render::Timing, report::Summary};
use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

pub const KEPT_FRAMES: usize = 150;
/// Numbers that change faster than this cannot be read.
const REFRESH: Duration = Duration::from_millis(300);
/// The digest's means cover about this long.
const RECENT: Duration = Duration::from_secs(1);

pub struct Sample {
    pub timing: Timing,
    /// Since the frame before; `None` after a rest.
    pub frame_ms: Option<f64>,
}

#[derive(Default)]
pub struct Stats {
    pub samples: VecDeque<Sample>,
    pub digest: Digest,
    /// What laying out the panels took in the last frames.
    ui_ms: VecDeque<f64>,
    /// When the app last woke from a rest.
    woke: Option<Instant>,
    summarised: Option<Instant>,
}

#[derive(Default)]
pub struct Digest {
    /// The mean frame time of the last second.
    pub frame_ms: Option<f64>,
    /// Each pass's mean over the last second.
    pub passes: Vec<(&'static str, f64)>,
    /// Over all kept frames.
    pub series: Vec<(&'static str, Summary)>,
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

    pub fn add(&mut self, timings: Vec<Timing>, ui_time: Duration) {
        push(&mut self.ui_ms, ui_time.as_secs_f64() * 1e3);
        for timing in timings {
            let before =
                self.samples.back().map(|last| last.timing.started).filter(|&before| Some(before) >= self.woke);
            let frame_ms = before.map(|before| (timing.started - before).as_secs_f64() * 1e3);
            push(&mut self.samples, Sample { timing, frame_ms });
        }
        if self.summarised.is_none_or(|then| then.elapsed() > REFRESH) || self.digest.passes.is_empty() {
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
        let pass_mean = |&(name, ms): &(&'static str, f64)| {
            let of = |sample: &Sample| sample.timing.passes.iter().find(|pass| pass.0 == name).map(|pass| pass.1);
            (name, mean(&of).unwrap_or(ms))
        };
        let all = |value: fn(&Sample) -> Option<f64>| self.samples.iter().filter_map(value).collect();
        let series: [(_, Vec<f64>); 4] = [
            ("Frame", all(|sample| sample.frame_ms)),
            ("GPU", all(|sample| sample.timing.gpu_ms())),
            ("CPU", all(|sample| Some(sample.timing.cpu_ms))),
            ("Panels", self.ui_ms.iter().copied().collect()),
        ];
        Digest {
            frame_ms: mean(&|sample| sample.frame_ms),
            passes: last.passes.iter().map(pass_mean).collect(),
            series: series
                .into_iter()
                .filter(|(_, values)| !values.is_empty())
                .map(|(name, values)| (name, Summary::of(values)))
                .collect(),
        }
    }
}
