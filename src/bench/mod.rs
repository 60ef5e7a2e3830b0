//! Times frames, and describes them in a [`Run`].

mod calibrate;
pub(crate) mod workload;

pub use calibrate::calibrate;
#[cfg(feature = "app")]
pub(crate) use calibrate::{measure_speeds, recall};

use crate::{
    gpu::PresentMode,
    render::{Error, Frame, History, Measure, Options, Renderer, Timing},
    report::{Build, Device, Mark, Picture, Run, Sample, Samples, Triangles},
    scene::Scene,
};
use std::time::{Duration, Instant};

/// The clips advance this much in each frame, whatever the device, so that all draw the same frames.
const SECONDS_PER_FRAME: f64 = 1.0 / 60.0;

/// How much to measure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Schedule {
    /// Untimed frames before each repeat.
    pub warmup: u32,
    /// The length of each repeat.
    pub length: Length,
    /// How often the same frames are drawn.
    pub repeats: u32,
    /// Whether one more, untimed frame counts pipeline statistics.
    pub statistics: bool,
}

impl Default for Schedule {
    fn default() -> Self {
        Self { warmup: 20, length: Length::Time(Duration::from_secs(1)), repeats: 1, statistics: false }
    }
}

/// The length of a repeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Length {
    /// This many frames.
    Frames(u32),
    /// Frames until this time is up. The warm-up gets a quarter of it at most.
    Time(Duration),
}

/// Where a benchmark's frames go.
pub trait Output {
    /// Changes instances for the frame that comes next. The time that it takes counts as that frame's CPU time.
    fn prepare(&mut self, _renderer: &mut Renderer, _frame: &Frame) -> Result<(), Error> {
        Ok(())
    }

    /// Starts one frame.
    fn draw(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<(), Error> {
        renderer.draw(frame)
    }

    /// Hears a run's [`Timing::fallback`], if it has one.
    fn falls_back(&mut self, _reason: &'static str) {}

    /// Whether the user wants to stop. What has been measured is kept.
    fn interrupted(&self) -> bool {
        false
    }

    /// Whether frames wait for a display.
    fn vsync(&self) -> bool {
        self.window() == Some(PresentMode::Fifo)
    }

    /// How frames are shown, if they are.
    fn window(&self) -> Option<PresentMode> {
        None
    }
}

/// Draws to no window, and is never interrupted.
pub struct Headless;

impl Output for Headless {}

/// Times frames from `first` on, of `scene`, which `renderer` must have. `started` is what
/// [`Run::first_frame_s`] counts from. Gives none if it is interrupted before any frame is timed.
/// The renderer's picture is then the last timed frame.
pub fn run(
    renderer: &mut Renderer,
    output: &mut dyn Output,
    (scene, first): (&Scene, &Frame),
    schedule: &Schedule,
    started: Instant,
) -> Result<Option<Run>, Error> {
    let frame = |number: u32| Frame {
        time: first.time + f64::from(number) * SECONDS_PER_FRAME,
        history: History::Since(first.time),
        ..*first
    };
    // Pipelines and buffers are made by the first frame, which is never timed.
    let mut untimed = |measure| {
        loop {
            output.prepare(renderer, &frame(0))?;
            output.draw(renderer, &Frame { options: Options { measure, ..first.options }, ..frame(0) })?;
            if renderer.finish_whole()? || output.interrupted() {
                return Ok::<_, Error>(renderer.take_timings().pop());
            }
        }
    };
    untimed(first.options.measure)?;
    let first_frame_s = started.elapsed().as_secs_f64();
    let counted = if schedule.statistics { untimed(Measure::Statistics)? } else { None };
    let picture = renderer.pixels().map(|pixels| Picture::of(pixels.size, &pixels.rgba))?;

    let (run_start, mut repeats) = (Instant::now(), Vec::new());
    let (warmup_time, frames, time) = match schedule.length {
        Length::Frames(frames) => (Duration::MAX, frames, Duration::MAX),
        Length::Time(time) => (time / 4, u32::MAX - schedule.warmup, time),
    };
    while repeats.len() < schedule.repeats as usize && !output.interrupted() {
        let warmed = draw_frames(renderer, output, (0..schedule.warmup).map(frame), warmup_time)?.len();
        if warmed == 0 || warmed < schedule.warmup as usize {
            // Springs must not start or catch up in a timed frame.
            draw_frames(renderer, output, [frame(schedule.warmup.saturating_sub(1))].into_iter(), Duration::MAX)?;
        }
        let start = Instant::now();
        repeats.push((
            start,
            draw_frames(
                renderer,
                output,
                (0..frames).map(|number| frame(number.saturating_add(schedule.warmup))),
                time,
            )?,
        ));
    }

    let timings = || repeats.iter().flat_map(|repeat| &repeat.1);
    let Some(last) = timings().next_back() else { return Ok(None) };
    if let Some(reason) = timings().find_map(|timing| timing.fallback) {
        output.falls_back(reason);
    }
    let samples = samples(&repeats, run_start);
    let seconds = samples.frames.iter().map(|sample| sample.frame_ms).sum::<f64>() / 1e3;
    let (gpu, info) = (renderer.gpu(), renderer.gpu().info());
    let marks = [
        (info.is_software(), Mark::Software),
        (gpu.validates(), Mark::Validation),
        (output.vsync(), Mark::Vsync),
        (cfg!(debug_assertions), Mark::DebugBuild),
        (output.interrupted(), Mark::Interrupted),
    ];
    let run = Run {
        device: Device {
            name: info.name.clone(),
            kind: info.kind.into(),
            driver: info.driver.clone(),
            vulkan: info.vulkan.clone(),
        },
        build: Build {
            version: env!("CARGO_PKG_VERSION").into(),
            profile: if cfg!(debug_assertions) { "debug" } else { "release" }.into(),
            platform: format!("{}-{}", std::env::consts::ARCH, std::env::consts::OS),
        },
        shaders_sha256: Some(renderer.shaders_sha256()),
        picture,
        marks: marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect(),
        workload: workload::describe(scene, first, output.window()),
        pipeline: last.pipeline.to_string(),
        warmup: schedule.warmup,
        first_frame_s,
        gpu_memory_mib: gpu.reserved_bytes() as f64 / f64::from(1 << 20),
        triangles: Triangles { source: last.triangles_in, drawn: 0 },
        vertices_skinned_per_s: timings().map(|timing| timing.vertices_skinned as f64).sum::<f64>() / seconds,
        statistics: counted
            .iter()
            .flat_map(|timing| &timing.statistics)
            .map(|&(name, count)| (name.into(), count))
            .collect(),
        ..Run::default()
    };
    Ok(Some(run.with_samples(samples)))
}

/// Goes from an idle device to an idle device.
fn draw_frames<'a>(
    renderer: &mut Renderer,
    output: &mut dyn Output,
    frames: impl Iterator<Item = Frame<'a>>,
    limit: Duration,
) -> Result<Vec<Timing>, Error> {
    renderer.gpu().clone().polling(|| {
        let (start, mut timings, mut preparing) = (Instant::now(), Vec::new(), Vec::new());
        for (number, frame) in frames.enumerate() {
            if output.interrupted() || number > 0 && start.elapsed() >= limit {
                break;
            }
            let began = Instant::now();
            output.prepare(renderer, &frame)?;
            preparing.push((began, began.elapsed()));
            output.draw(renderer, &frame)?;
            timings.append(&mut renderer.take_timings());
        }
        renderer.finish()?;
        timings.append(&mut renderer.take_timings());
        for timing in &mut timings {
            // A window can skip a frame, so they are matched by time.
            let earlier = &preparing[..preparing.partition_point(|&(began, _)| began <= timing.started)];
            let took = earlier.last().map_or(Duration::ZERO, |&(_, took)| took);
            (timing.started, timing.cpu_ms) = (timing.started - took, timing.cpu_ms + took.as_secs_f64() * 1e3);
        }
        Ok(timings)
    })
}

fn samples(repeats: &[(Instant, Vec<Timing>)], run_start: Instant) -> Samples {
    let ms = |from: Instant, to: Instant| (to - from).as_secs_f64() * 1e3;
    let mut samples = Samples::default();
    for (name, _) in repeats.iter().flat_map(|repeat| &repeat.1).flat_map(|timing| &timing.passes) {
        if !samples.passes.iter().any(|known| known == name) {
            samples.passes.push((*name).into());
        }
    }
    for ((start, timings), repeat) in repeats.iter().zip(0..) {
        let mut before: Option<(&Timing, f64)> = None;
        for timing in timings {
            let cpu_start_ms = ms(run_start, timing.started);
            // The GPU's clock can wrap, and then the frame is put right after the one before.
            let gpu_start_ms = before.map_or(cpu_start_ms + timing.cpu_ms, |(before, its_start)| {
                its_start + (timing.gpu_clock_ms - before.gpu_clock_ms).max(before.gpu_ms().unwrap_or(0.0))
            });
            let time_of = |name: &String| timing.passes.iter().find(|pass| pass.0 == name).map_or(0.0, |pass| pass.1);
            samples.frames.push(Sample {
                repeat,
                cpu_start_ms,
                gpu_start_ms,
                frame_ms: ms(before.map_or(*start, |(before, _)| before.finished), timing.finished),
                cpu_ms: timing.cpu_ms,
                pass_ms: samples.passes.iter().map(time_of).collect(),
                triangles_drawn: timing.triangles_drawn,
            });
            before = Some((timing, gpu_start_ms));
        }
    }
    samples
}
