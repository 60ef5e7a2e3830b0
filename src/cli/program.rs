//! Picks the command, and turns its outcome into a message and an exit status.

#[cfg(feature = "app")]
use super::window;
use super::{Failure, bench, compare, export, hints, inspect, print, printable, render};
use crate::{
    files::{self, Gate, Refusal},
    gpu, signals,
    style::Style,
};
use clap::{CommandFactory, Parser, Subcommand};
use std::{
    io::{self, Write},
    process::ExitCode,
    time::Instant,
};

const BAD_USAGE: u8 = 2;
const VALIDATION_REPORTED: u8 = 3;

const EXAMPLES: &str = "\
Examples:
  inkhull                                      open the window, with the built-in character
  inkhull hero.glb --style genshin             open a model
  inkhull render hero.glb -o hero.png          draw one picture
  inkhull render --turntable -o spin.gif       draw a moving one
  inkhull bench hero.glb --count 1000          time a crowd
  inkhull bench --suite                        find out which pipeline suits this GPU
  inkhull style anime > mine.toml              start a style of your own";

/// A toon renderer for crowds of animated characters, on Vulkan.
#[derive(Parser)]
#[command(name = "inkhull", version, args_conflicts_with_subcommands = true, args_override_self = true, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[cfg(feature = "app")]
    #[command(flatten)]
    window: window::Args,
}

#[derive(Subcommand)]
enum Command {
    /// Draws a picture, or a moving one, with no display needed
    Render(Box<render::Args>),
    /// Times frames and passes, with no display needed
    Bench(Box<bench::Args>),
    /// Says what got faster or slower between two benchmark reports
    Compare(compare::Args),
    /// Writes the posed triangles as an OBJ file
    Export(Box<export::Args>),
    /// Describes a model; needs no GPU
    Inspect(inspect::Args),
    /// Prints a style as commented TOML, to save and edit
    Style {
        /// A built-in style, or a .toml or .fx file
        #[arg(default_value = "default")]
        name: String,
    },
    /// Lists the Vulkan devices, and what each lacks
    Devices,
    /// Prints a script that completes inkhull's arguments in a shell
    Completions { shell: clap_complete::Shell },
}

/// Runs the program.
pub fn main() -> ExitCode {
    let started = Instant::now();
    let log = gpu::Log::default();
    let outcome = run(Cli::parse(), started, &log).unwrap_or_else(|failure| {
        let failure = match failure.downcast::<clap::Error>() {
            Ok(usage) => usage.format(&mut Cli::command()).exit(),
            Err(other) => other,
        };
        // A reader such as `head` has seen enough.
        if failure.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) {
            return ExitCode::SUCCESS;
        }
        eprintln!("inkhull: {}{}", printable(&failure.to_string()), hints::of(&failure).unwrap_or_default());
        match failure.downcast_ref() {
            Some(Refusal::Extension(..)) => ExitCode::from(BAD_USAGE),
            _ => ExitCode::FAILURE,
        }
    });
    let messages = log.messages();
    if messages.is_empty() {
        return outcome;
    }
    eprintln!("inkhull: the validation layer reported:");
    for gpu::Message { id, pass, objects, count, .. } in messages {
        let pass = pass.map(|pass| format!(" in pass {pass}")).unwrap_or_default();
        eprintln!("{count:>6} x {id}{pass} {objects:?}");
    }
    ExitCode::from(VALIDATION_REPORTED)
}

fn run(cli: Cli, started: Instant, log: &gpu::Log) -> Result<ExitCode, Failure> {
    signals::watch()?;
    let gate = &Gate::default();
    match cli.command {
        Some(Command::Render(args)) => args.gpu.with(log, gate, |gpu| render::run(&args, gpu, gate))?,
        Some(Command::Bench(args)) => args.gpu.with(log, gate, |gpu| bench::run(&args, gpu, gate, started))?,
        Some(Command::Compare(args)) => return compare::run(&args, gate),
        Some(Command::Export(args)) => args.gpu.with(log, gate, |gpu| export::run(&args, gpu, gate))?,
        Some(Command::Inspect(args)) => inspect::run(&args)?,
        Some(Command::Style { name }) => print_style(&Style::load(&name)?)?,
        Some(Command::Devices) => inspect::devices()?,
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "inkhull", &mut script);
            io::stdout().write_all(&script)?;
        }
        #[cfg(feature = "app")]
        None => cli.window.gpu.with(log, gate, |gpu| window::run(&cli.window, gpu, gate))?,
        #[cfg(not(feature = "app"))]
        None => return Err("this build has no window; `inkhull --help` lists the commands".into()),
    }
    Ok(ExitCode::SUCCESS)
}

/// Its pictures' paths are relative where it is known which style file the shell has opened.
fn print_style(style: &Style) -> io::Result<()> {
    let file = std::fs::canonicalize("/dev/stdout").ok().filter(|file| files::has_extension(file, &["toml"]));
    print(&file.map_or_else(|| style.to_toml(), |file| style.to_toml_at(&file)))
}
