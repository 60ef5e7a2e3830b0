//! The ways to pace a window. Benchmark reports name them even in a build that has no window.

/// When a finished frame is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum PresentMode {
    /// In step with the display (vsync).
    #[default]
    Fifo,
    /// The newest frame at each refresh.
    Mailbox,
    /// At once, which can tear.
    Immediate,
}
