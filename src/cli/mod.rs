//! The command line. docs/cli.md describes it.

mod args;
mod bench;
mod compare;
mod console;
mod export;
mod hints;
mod inspect;
mod joints;
mod program;
mod render;
mod setup;
mod suite;
mod sweep;
mod values;
#[cfg(feature = "app")]
mod window;

use console::{Failure, print, printable, progress_bar, usage, warn};
pub use program::main;
