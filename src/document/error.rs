//! What can be wrong with a document.

use crate::{files::Refusal, import, style::StyleError};

/// Why what a document names could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Import(#[from] import::Error),
    #[error(transparent)]
    Style(#[from] StyleError),
    #[error("--set {0}: {1}")]
    Setting(String, StyleError),
    #[error(transparent)]
    Refused(#[from] Refusal),
    /// An actor asks for something that its model lacks.
    #[error("{0}")]
    Lacking(String),
}
