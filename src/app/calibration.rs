//! Measures the device for `auto`. That holds the window still, so the window says so first.

use super::{Result, pace::Pace};
use crate::{
    bench,
    render::{Pipeline, Renderer},
    ui::Session,
};
use std::time::Instant;

/// The first timings come two frames late, and imgui takes another to lay a box out.
const FRAMES_TO_ANNOUNCE: u32 = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum Calibration {
    Due,
    /// The frames that have shown the notice.
    Announced(u32),
    Done,
}

impl Calibration {
    /// As a job's label.
    pub fn label(self) -> Option<(String, Instant)> {
        matches!(self, Self::Announced(_)).then(|| ("Measuring this device, only this once".into(), Instant::now()))
    }

    /// Takes the next step, before a frame. Until the last, `auto` follows its fixed rule.
    pub fn step(&mut self, renderer: &mut Renderer, session: &Session, pace: &mut Pace, has_job: bool) -> Result<()> {
        match *self {
            Self::Due if session.options.pipeline == Pipeline::Auto => {
                *self = if bench::recall(renderer)? { Self::Done } else { Self::Announced(0) };
            }
            // A job would slow the measurement, and its label hides this one.
            Self::Announced(_) if has_job => *self = Self::Announced(0),
            Self::Announced(frames @ ..FRAMES_TO_ANNOUNCE) => {
                *self = Self::Announced(frames + 1);
                pace.stir();
            }
            Self::Announced(_) => {
                *self = Self::Done;
                renderer.finish()?;
                bench::calibrate(renderer)?;
                // The wait is no frame's time, and the clips do not jump by it.
                pace.rests = true;
                pace.stir();
            }
            Self::Due | Self::Done => {}
        }
        Ok(())
    }
}
