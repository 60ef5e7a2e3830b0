//! `inkhull bench`.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs, put},
    print_beside, setup,
    suite::{self, Suite},
    sweep::{self, Axis},
    values,
};
use crate::{
    bench::{self, Length, Output, Schedule},
    document::{Document, Filming, Loaded, Stage},
    files::{Gate, Refusal},
    gpu,
    render::{self, Frame, Limits, Measure, Pixels, Renderer},
    report::{Report, Run},
    signals,
    style::Style,
};
use clap::Parser;
use std::{
    io::Write,
    path::PathBuf,
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

const EXAMPLES: &str = "\
Examples:
  inkhull bench --suite --html suite.html
  inkhull bench --scene town --count 10000
  inkhull bench hero.glb --count 1000 --json before.json
  inkhull bench hero.glb --sweep count=1,100,10000 --sweep pipeline=vertex,compute,culled";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Runs once for each value of a flag or setting; several sweeps multiply
    #[arg(long, value_name = "NAME=A,B,...", value_parser = Axis::parse)]
    sweep: Vec<Axis>,
    /// Tries every pipeline on growing crowds and the built-in scenes, in about two minutes, and says which suits the device
    #[arg(long, conflicts_with_all = ["sweep", "count", "pipeline", "built_in"])]
    suite: bool,
    /// Adds pipeline statistics, from an untimed frame
    #[arg(long)]
    stats: bool,
    /// Leaves the timestamp queries out, to see what they cost
    #[arg(long)]
    no_timestamps: bool,
    /// Shows the frames in a window, with this present mode [bare: immediate]
    #[cfg(feature = "app")]
    #[arg(long, value_name = "MODE", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "immediate")]
    window: Option<gpu::PresentMode>,
    #[command(flatten)]
    run: RunArgs,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

// The flags that a sweep can vary.
#[derive(Parser)]
struct RunArgs {
    /// Timed frames in each repeat
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Or the time of each repeat [default: 3]
    #[arg(long, value_name = "S", value_parser = values::positive, conflicts_with = "frames")]
    seconds: Option<f32>,
    /// Untimed frames before each repeat [default: 20]
    #[arg(long, value_name = "N")]
    warmup: Option<u32>,
    /// How often the frames are drawn; more repeats let `compare` judge the noise better [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: Option<u32>,
    /// The most that the shared vertex buffer takes; less means more batches [default: 192]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..=4096))]
    batch_mib: Option<u64>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
}

/// What one run draws, and for how long.
#[derive(Clone)]
struct Plan {
    document: Document,
    schedule: Schedule,
    limits: Limits,
}

impl Plan {
    /// A built-in scene comes first, then the flags, and last the other values of `case`.
    fn of(args: &Args, case: &sweep::Case) -> Result<Self, Failure> {
        let swept =
            RunArgs::try_parse_from(["inkhull bench".into()].into_iter().chain(case.iter().map(sweep::as_flag)))?;
        let document = args.run.scene.base(swept.picture.built_in.or(args.run.picture.built_in))?;
        let length = Length::Time(Duration::from_secs(3));
        let schedule = Schedule { warmup: 20, length, repeats: 1, statistics: args.stats };
        Self { document, schedule, limits: Limits::default() }.with(&args.run)?.with(&swept)
    }

    fn with(mut self, flags: &RunArgs) -> Result<Self, Failure> {
        let time = |seconds| Length::Time(Duration::try_from_secs_f32(seconds).unwrap_or(Duration::MAX));
        put(&mut self.schedule.length, flags.frames.map(Length::Frames).or(flags.seconds.map(time)));
        put(&mut self.schedule.warmup, flags.warmup);
        put(&mut self.schedule.repeats, flags.repeats);
        put(&mut self.limits.batch_bytes, flags.batch_mib.map(|mib| mib << 20));
        Ok(Self { document: flags.scene.change(flags.picture.change(self.document))?, ..self })
    }

    /// Shows the gate the files that it names, for which it has to load its style.
    fn protect(&self, gate: &Gate) -> Result<Style, Failure> {
        self.document.protect(gate)?;
        Ok(self.document.load_style(gate)?)
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
struct Outputs {
    /// The report, with every sample, for `inkhull compare`; - is standard output
    #[arg(long, value_name = "OUT.json")]
    json: Option<PathBuf>,
    /// A row for each frame
    #[arg(long, value_name = "OUT.csv")]
    csv: Option<PathBuf>,
    /// A timeline for Perfetto or chrome://tracing
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// A page with charts and the picture
    #[arg(long, value_name = "OUT.html")]
    html: Option<PathBuf>,
    /// The last timed frame
    #[arg(long, value_name = "OUT.png")]
    screenshot: Option<PathBuf>,
}

impl Outputs {
    fn admit(&self, gate: &Gate) -> Result<(), Refusal> {
        let admit = |path: &Option<PathBuf>, extensions| path.iter().try_for_each(|path| gate.admit(path, extensions));
        admit(&self.json, &["json"])?;
        admit(&self.csv, &["csv"])?;
        admit(&self.trace, &["json"])?;
        admit(&self.html, &["html", "htm"])?;
        admit(&self.screenshot, &["png"])
    }

    /// Writes all that it can, so that one bad path does not lose the rest.
    fn write(&self, gate: &Gate, report: &Report, picture: Option<&Pixels>) -> Result<(), Failure> {
        let mut png = Vec::new();
        picture.iter().try_for_each(|picture| picture.write_png(&mut png))?;
        let write = |path: &Option<PathBuf>, fill: &dyn Fn(&mut dyn Write) -> std::io::Result<()>| {
            path.iter().try_for_each(|path| gate.save(path, |file| Ok(fill(file)?)))
        };
        let results = [
            write(&self.json, &|file| report.write_json(file)),
            write(&self.csv, &|file| report.write_csv(file)),
            write(&self.trace, &|file| report.write_trace(file)),
            write(&self.html, &|file| report.write_html(file, Some(&png))),
            write(&self.screenshot, &|file| file.write_all(&png)),
        ];
        Ok(results.into_iter().collect::<Result<(), _>>()?)
    }
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// An output whose crowd and camera move, and that Ctrl-C interrupts too.
struct Live<'a> {
    output: &'a mut dyn Output,
    stage: &'a mut Stage,
    filming: Filming,
}

fn is_interrupted(output: &dyn Output) -> bool {
    INTERRUPTED.load(Ordering::Relaxed) || output.interrupted()
}

impl Output for Live<'_> {
    fn prepare(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<(), render::Error> {
        self.stage.move_to(renderer, frame.time)
    }

    fn draw(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<(), render::Error> {
        self.output.draw(renderer, &self.filming.film(self.stage, *frame))
    }

    fn falls_back(&mut self, reason: &'static str) {
        setup::warn_of_fallback(reason);
    }

    fn interrupted(&self) -> bool {
        is_interrupted(self.output)
    }

    fn window(&self) -> Option<gpu::PresentMode> {
        self.output.window()
    }
}

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate, started: Instant) -> Result<(), Failure> {
    let plan = Plan::of(args, &Vec::new())?;
    let style = plan.protect(gate)?;
    args.outputs.admit(gate)?;
    signals::on_ctrl_c(|| !INTERRUPTED.swap(true, Ordering::Relaxed));
    #[cfg(feature = "app")]
    if let Some(mode) = args.window {
        let loaded = setup::load(&plan.document, &style, gate)?;
        let (mut window, mut renderer) =
            crate::app::BenchWindow::open(gpu, plan.document.picture.options().size, mode)?;
        return run_on(args, gate, &mut renderer, &mut window, (plan, loaded), started);
    }
    let (mut renderer, loaded) = setup::open(gpu, &plan.document, &style, gate)?;
    run_on(args, gate, &mut renderer, &mut bench::Headless, (plan, loaded), started)
}

/// Runs the benchmark or the sweep, and writes what was measured, also if a later run fails.
fn run_on(
    args: &Args,
    gate: &Gate,
    renderer: &mut Renderer,
    output: &mut dyn Output,
    (plan, mut loaded): (Plan, Loaded),
    mut started: Instant,
) -> Result<(), Failure> {
    bench::calibrate(renderer)?;
    let suite = args.suite.then(|| Suite::new(&plan.document, renderer.gpu().info().is_software()));
    let size = suite.as_ref().map(|suite| suite.size);
    let cases = suite.map_or_else(|| sweep::cases(&args.sweep), |suite| Ok(suite.cases))?;
    let mut plans = cases.iter().map(|case| Plan::of(args, case)).collect::<Result<Vec<_>, _>>()?;
    plans.iter_mut().for_each(|plan| plan.document.picture.size = plan.document.picture.size.or(size));
    plans.iter().try_for_each(|plan| plan.protect(gate).map(drop))?;

    let (mut report, mut picture, mut loaded_for) = (Report::default(), None, &plan.document);
    let progress = super::progress_bar(cases.len() as u64);
    let outcome = cases.iter().zip(&plans).try_for_each(|(case, plan)| -> Result<(), Failure> {
        if is_interrupted(output)
            || args.suite && suite::would_overrun(&report, case, renderer.largest_crowd(&loaded.cast.models()))
        {
            progress.inc(1);
            return Ok(());
        }
        progress.set_message(Run { swept: case.clone(), ..Run::default() }.label());
        let style = plan.document.load_style(gate)?;
        if !plan.document.has_cast_of(loaded_for) {
            (loaded, loaded_for) = (setup::load(&plan.document, &style, gate)?, &plan.document);
        }
        if let Some(run) = run_one(args, renderer, output, (plan, &style, &mut loaded), started)? {
            report.runs.push(Run { swept: case.clone(), ..run });
            picture = (args.outputs.html.is_some() || args.outputs.screenshot.is_some())
                .then(|| renderer.pixels())
                .transpose()?;
        }
        started = Instant::now();
        progress.inc(1);
        Ok(())
    });
    drop(progress);
    if report.runs.is_empty() {
        return outcome.and(Err("stopped before any frame was timed".into()));
    }
    let written = args.outputs.write(gate, &report, picture.as_ref());
    let printed = print_beside(gate, &report.to_text());
    outcome.and(written).and(printed.map_err(Into::into))
}

fn run_one(
    args: &Args,
    renderer: &mut Renderer,
    output: &mut dyn Output,
    (Plan { document, schedule, limits }, style, loaded): (&Plan, &Style, &mut Loaded),
    started: Instant,
) -> Result<Option<Run>, Failure> {
    renderer.set_limits(*limits);
    let (mut stage, filming, mut first) = setup::stage(loaded, renderer, document, style)?;
    first.options.measure = if args.no_timestamps { Measure::Nothing } else { Measure::Times };
    let scene = stage.scene.clone();
    let run =
        bench::run(renderer, &mut Live { output, stage: &mut stage, filming }, (&scene, &first), schedule, started)?;
    Ok(run.map(|mut run| {
        run.workload.extend(bench::workload::of_document(document, &loaded.cast, &stage, limits));
        run
    }))
}
