//! The window: the event loop, and all that the panels in `ui` ask to have done. docs/app.md describes it.
//!
//! `events` runs the loop. It has `requests` serve the panels, through `opening`, `loading` and `saving`, and
//! `frame` draw. They all work on the `App` of `state`.

mod bench_window;
mod calibration;
mod config;
mod dropping;
mod error;
mod events;
mod exporter;
mod exporting;
mod fonts;
mod frame;
mod input;
mod job;
mod loading;
mod look;
mod opening;
mod pace;
mod quoting;
mod recovery;
mod requests;
mod safety;
mod saving;
mod shell;
mod staging;
mod state;
mod watch;

pub use bench_window::BenchWindow;
pub use error::Error;
use error::{Result, no_display};
pub use events::run;
use job::Job;
use state::App;
pub use state::Launch;
