//! What can go wrong, and where.

use crate::model::InvalidModel;
use std::{fmt::Display, io, path::PathBuf};

/// Why a file could not be read or written. Its message names the file, the place and the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The system refused.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The contents are broken, not understood, or past a limit.
    #[error("{name}: {problem}")]
    Invalid {
        /// The file's path, or the name given with the data.
        name: String,
        /// The place and the cause.
        problem: String,
    },
    /// A model was asked for, and the file is one for [`Motion::open`](super::Motion::open).
    #[error("{name}: it holds only motion, and needs an avatar or another character to play it")]
    OnlyMotion {
        /// The file's path, or the name given with the data.
        name: String,
    },
}

/// A problem on its way up to the caller that knows the file's name.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Fault(pub String);

#[cfg(not(all(feature = "basis", feature = "draco", feature = "fbx")))]
impl Fault {
    pub fn needs_feature(format: &str, feature: &str) -> Self {
        Self(format!("it is {format} data, and inkhull was built without its feature `{feature}`"))
    }
}

pub(super) type Result<T, E = Fault> = std::result::Result<T, E>;

impl Fault {
    pub fn in_file(self, name: impl Display) -> Error {
        Error::Invalid { name: name.to_string(), problem: self.0 }
    }
}

impl From<InvalidModel> for Fault {
    fn from(invalid: InvalidModel) -> Self {
        Self(invalid.0)
    }
}

/// Returns a [`Fault`] with a formatted message, unless a condition holds.
macro_rules! ensure {
    ($holds:expr, $($message:tt)+) => {
        if !$holds {
            return Err($crate::import::error::Fault(format!($($message)+)));
        }
    };
}
pub(super) use ensure;

/// Puts the place in front of a problem.
pub(super) trait At<T> {
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|problem| Fault(format!("{place}: {problem}")))
    }
}

/// Looks up an index that came from a file.
pub(super) fn lookup<'a, T>(items: &'a [T], what: &str, index: usize) -> Result<&'a T> {
    items.get(index).ok_or_else(|| Fault(format!("{what} {index} does not exist")))
}
