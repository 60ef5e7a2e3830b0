//! What commands say to the terminal.

use crate::files::Gate;
use std::io::{self, Write};

/// Anything that ends a command with a message and exit status 1; a [`clap::Error`] or an output's wrong
/// extension gives status 2.
pub type Failure = Box<dyn std::error::Error + Send + Sync>;

/// Names come from users' files, and a control character in one must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}")
}

pub fn print(text: &str) -> io::Result<()> {
    io::stdout().write_all(printable(text).as_bytes())
}

/// To standard error where an output has taken standard output.
pub fn print_beside(gate: &Gate, text: &str) -> io::Result<()> {
    if gate.has_stdout() { io::stderr().write_all(printable(text).as_bytes()) } else { print(text) }
}

pub fn warn(text: &str) {
    eprintln!("warning: {}", printable(text));
}

/// A mistake in the arguments that clap cannot see.
pub fn usage(message: impl std::fmt::Display) -> Failure {
    clap::Error::raw(clap::error::ErrorKind::ValueValidation, message).into()
}

pub fn progress_bar(steps: u64) -> indicatif::ProgressBar {
    let style = indicatif::ProgressStyle::with_template("{bar:30} {pos}/{len} {eta:>4} {msg}");
    indicatif::ProgressBar::new(steps)
        .with_style(style.expect("the template is valid"))
        .with_finish(indicatif::ProgressFinish::AndClear)
}
