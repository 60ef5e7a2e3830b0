//! What can go wrong in the window.

use crate::{document, film, gpu, import, render, style::StyleError};
use std::{io, path::PathBuf};

/// Why the window could not open or go on, or why it could not do what it was asked.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("no window can be opened ({0}). `inkhull render` and `inkhull bench` need no display")]
    NoDisplay(String),
    #[error(transparent)]
    Gpu(#[from] gpu::Error),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error(transparent)]
    Document(#[from] document::Error),
    #[error(transparent)]
    Film(#[from] film::Error),
    #[error(transparent)]
    Import(#[from] import::Error),
    #[error(transparent)]
    Style(#[from] StyleError),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("interrupted")]
    Interrupted,
    #[error("{0}")]
    Other(String),
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Whether the app cannot go on.
    pub fn is_fatal(&self) -> bool {
        matches!(
            self,
            Self::Interrupted
                | Self::Gpu(gpu::Error::DeviceLost)
                | Self::Render(render::Error::Gpu(gpu::Error::DeviceLost))
        )
    }
}

pub fn no_display(error: impl ToString) -> Error {
    // winit's messages begin with a place in its own source.
    Error::NoDisplay(error.to_string().rsplit(": ").next().unwrap_or_default().trim_end_matches('.').into())
}
