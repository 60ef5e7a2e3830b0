//! Films a staged document: to a still, numbered PNGs, an APNG, a GIF or a video. docs/export.md describes it.
//!
//! `render` and the window both come here, and so give the same pixels. An [`Output`] says what to write. `take`
//! draws its frames, and `darkroom` develops and encodes them on other threads meanwhile, as `writing` tells it to.

mod apng;
mod darkroom;
mod error;
mod ffmpeg;
mod output;
mod progress;
mod take;
mod writing;
mod yuv;

pub use error::Error;
pub use output::{Format, Output, at_rate};
#[cfg(feature = "app")]
pub use output::{frames_in, numbered};
pub use progress::Progress;
pub use take::Take;
pub use writing::film;
