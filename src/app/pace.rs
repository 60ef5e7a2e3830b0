//! Keeps frames coming while something can change, and no longer.

use std::time::{Duration, Instant};

/// Long enough for a dialog to fade in, and for a tooltip to appear after the pointer has stopped.
const AWAKE_FOR: Duration = Duration::from_millis(170);
const AWAKE_FOR_TOOLTIP: Duration = Duration::from_millis(700);
const SETTLING_FRAMES: u32 = 4;

pub struct Pace {
    last_frame: Instant,
    pub awake_until: Instant,
    /// imgui needs a few frames to settle its layout, however slow they are.
    frames_owed: u32,
    /// Whether no frame has been due at some time since the last.
    pub rests: bool,
}

impl Default for Pace {
    fn default() -> Self {
        Self { last_frame: Instant::now(), awake_until: Instant::now(), frames_owed: SETTLING_FRAMES, rests: true }
    }
}

impl Pace {
    /// Whether something other than the clock has lately changed.
    pub fn is_stirred(&self) -> bool {
        self.frames_owed > 0
    }

    /// Takes note that the picture may have changed.
    pub fn stir(&mut self) {
        self.awake_until = self.awake_until.max(Instant::now() + AWAKE_FOR);
        self.frames_owed = SETTLING_FRAMES;
    }

    pub fn await_tooltip(&mut self) {
        self.awake_until = Instant::now() + AWAKE_FOR_TOOLTIP;
    }

    /// Counts a frame, and gives the time since the last.
    pub fn begin_frame(&mut self) -> Duration {
        self.frames_owed = self.frames_owed.saturating_sub(1);
        std::mem::replace(&mut self.last_frame, Instant::now()).elapsed()
    }
}
