//! `inkhull bench`.

use super::{
    Cli, Command, Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
    print, printable,
    setup::{self, Cast},
    signals,
    sweep::{self, Axis},
    values,
};
use crate::{
    bench::{self, Length, Output, Schedule},
    files::{Gate, Refusal},
    gpu,
    render::{self, Frame, Limits, Measure, Pixels, Renderer},
    report::{Report, Run},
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
  inkhull bench hero.glb --count 1000 --json before.json
  inkhull bench hero.glb --sweep count=1,100,10000 --sweep pipeline=vertex,compute,culled";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Timed frames in each repeat
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    frames: Option<u32>,
    /// Or the time of each repeat [default: 3]
    #[arg(long, value_name = "S", value_parser = values::positive, conflicts_with = "frames")]
    seconds: Option<f32>,
    /// Untimed frames before each repeat
    #[arg(long, value_name = "N", default_value = "20")]
    warmup: u32,
    /// How often the frames are drawn; more repeats let `compare` judge the noise better
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// Runs once for each value of a flag or setting; several sweeps multiply
    #[arg(long, value_name = "NAME=A,B,...", value_parser = Axis::parse)]
    sweep: Vec<Axis>,
    /// Tries every pipeline on growing crowds, in about a minute, and says which suits the device
    #[arg(long, conflicts_with_all = ["sweep", "count", "pipeline"])]
    suite: bool,
    /// Adds pipeline statistics, from an untimed frame
    #[arg(long)]
    stats: bool,
    /// Leaves the timestamp queries out, to see what they cost
    #[arg(long)]
    no_timestamps: bool,
    /// The most that the shared vertex buffer takes; less means more batches
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().batch_bytes >> 20, value_parser = clap::value_parser!(u64).range(1..=4096))]
    batch_mib: u64,
    /// Draws with a changed copy of the `shaders` folder
    #[cfg(feature = "app")]
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
    /// Shows the frames in a window, with this present mode [bare: immediate]
    #[cfg(feature = "app")]
    #[arg(long, value_name = "MODE", value_enum, num_args = 0..=1, require_equals = true, default_missing_value = "immediate")]
    window: Option<gpu::PresentMode>,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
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

impl Args {
    /// Shows the gate the files that the flags name, and so finds a bad style too.
    fn protect(&self, gate: &Gate) -> Result<(), Failure> {
        self.scene.protect(gate)?;
        #[cfg(feature = "app")]
        setup::protect_shaders(self.shaders.as_deref(), gate)?;
        self.picture.load_style(gate).map(drop)
    }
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

/// An output that Ctrl-C interrupts too.
struct UntilCtrlC<O>(O);

impl<O: Output> Output for UntilCtrlC<O> {
    fn draw(&mut self, renderer: &mut Renderer, frame: &Frame) -> Result<(), render::Error> {
        self.0.draw(renderer, frame)
    }

    fn interrupted(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed) || self.0.interrupted()
    }

    fn vsync(&self) -> bool {
        self.0.vsync()
    }
}

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate, started: Instant) -> Result<(), Failure> {
    args.protect(gate)?;
    args.outputs.admit(gate)?;
    signals::on_ctrl_c(|| !INTERRUPTED.swap(true, Ordering::Relaxed));
    #[cfg(feature = "app")]
    if let Some(mode) = args.window {
        let cast = Cast::load(&args.scene, gate)?;
        let (window, mut renderer) = crate::app::BenchWindow::open(gpu, args.picture.options().size, mode)?;
        return run_on(args, gate, &mut renderer, &mut UntilCtrlC(window), cast, started);
    }
    let (mut renderer, cast) = setup::open(gpu, &args.scene, gate)?;
    run_on(args, gate, &mut renderer, &mut UntilCtrlC(bench::Headless), cast, started)
}

/// Runs the benchmark or the sweep, and writes what was measured, also if a later run fails.
fn run_on(
    args: &Args,
    gate: &Gate,
    renderer: &mut Renderer,
    output: &mut dyn Output,
    mut cast: Cast,
    mut started: Instant,
) -> Result<(), Failure> {
    let suite = args.suite.then(|| sweep::Suite::new(renderer.gpu().info().is_software()));
    let cases = sweep::cases(suite.as_ref().map_or(&args.sweep, |suite| &suite.axes))?;
    let own_flags = suite
        .iter()
        .flat_map(|suite| suite.flags(args.frames.is_none() && args.seconds.is_none(), args.picture.size.is_none()));
    let own_flags: Vec<String> = own_flags.collect();
    let variations = cases.iter().map(|case| varied(case, &own_flags)).collect::<Result<Vec<_>, _>>()?;
    variations.iter().try_for_each(|varied| varied.protect(gate))?;

    let (mut report, mut picture, mut loaded_for) = (Report::default(), None, &args.scene);
    let progress = super::progress_bar(cases.len() as u64);
    let outcome = cases.iter().zip(&variations).try_for_each(|(case, varied)| -> Result<(), Failure> {
        if output.interrupted()
            || suite.as_ref().is_some_and(|suite| suite.would_overrun(&report, case, renderer, &cast))
        {
            progress.inc(1);
            return Ok(());
        }
        progress.set_message(Run { swept: case.clone(), ..Run::default() }.label());
        if !varied.scene.has_cast_of(loaded_for) {
            (cast, loaded_for) = (Cast::load(&varied.scene, gate)?, &varied.scene);
        }
        if let Some(run) = run_one(varied, gate, renderer, output, &cast, started)? {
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
    let table = report.to_text();
    let printed = if gate.has_stdout() { write!(std::io::stderr(), "{}", printable(&table)) } else { print(&table) };
    outcome.and(written).and(printed.map_err(Into::into))
}

/// The program's own arguments, with one case of a sweep after them.
fn varied(case: &sweep::Case, flags: &[String]) -> Result<Args, Failure> {
    let mut before: Vec<_> = std::env::args_os().filter(|word| word != "--suite").collect();
    let files = before.split_off(before.iter().position(|word| word == "--").unwrap_or(before.len()));
    let added = flags.iter().cloned().chain(case.iter().map(sweep::as_flag)).map(Into::into);
    match Cli::try_parse_from(before.into_iter().chain(added).chain(files))?.command {
        Some(Command::Bench(args)) => Ok(*args),
        _ => unreachable!("these are the arguments of `bench`"),
    }
}

fn run_one(
    args: &Args,
    gate: &Gate,
    renderer: &mut Renderer,
    output: &mut dyn Output,
    cast: &Cast,
    started: Instant,
) -> Result<Option<Run>, Failure> {
    let style = args.picture.load_style(gate)?;
    bench::calibrate(renderer)?;
    renderer.set_limits(Limits { batch_bytes: args.batch_mib << 20, ..renderer.limits() });
    #[cfg(feature = "app")]
    if let Some(folder) = &args.shaders {
        renderer.set_shaders(crate::render::Shaders::compile(folder)?);
    }
    let scene = cast.stage(&args.scene, renderer)?;
    let mut first = args.picture.frame(&style, cast, &scene, args.scene.time);
    first.options.measure = if args.no_timestamps { Measure::Nothing } else { Measure::Times };
    let time = Duration::try_from_secs_f32(args.seconds.unwrap_or(3.0)).unwrap_or(Duration::MAX);
    let length = args.frames.map_or(Length::Time(time), Length::Frames);
    let schedule = Schedule { warmup: args.warmup, length, repeats: args.repeats, statistics: args.stats };
    Ok(bench::run(renderer, output, (&scene, &first), &schedule, started)?)
}
