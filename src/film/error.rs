//! What can go wrong in filming.

use crate::{files::Refusal, render};
use std::{io, path::PathBuf};

/// Why an output was not written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The format cannot do what is asked of it.
    #[error("{0}")]
    Unsuited(String),
    #[error("the range ends at frame {last}, and the last is {}", count - 1)]
    Range { last: u32, count: u32 },
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Render(#[from] render::Error),
    #[error("{}: {}", .0.display(), .1)]
    File(PathBuf, io::Error),
    #[error(transparent)]
    Write(#[from] io::Error),
    #[error(transparent)]
    Png(#[from] png::EncodingError),
    #[error(transparent)]
    Gif(#[from] gif::EncodingError),
    #[error("MP4 and WebM need the program ffmpeg, which is not on the PATH. {0}")]
    NoFfmpeg(&'static str),
    #[error("ffmpeg failed: {0}")]
    Ffmpeg(String),
    #[error("cancelled")]
    Cancelled,
}

pub type Result<T> = std::result::Result<T, Error>;
