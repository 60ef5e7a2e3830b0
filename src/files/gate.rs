//! The gate that every output passes, so that none destroys a user's file.

use super::{
    destination::Destination,
    draft::{Draft, Scratch},
    has_extension,
};
use std::{
    collections::{HashMap, HashSet},
    error::Error,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// Why an output is not written.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("{} is an input or belongs to one, and is not written over", .0.display())]
    Input(PathBuf),
    #[error("{} is another output too, and is not written over", .0.display())]
    Twice(PathBuf),
    #[error("{}: the name of this output must end in .{}", .0.display(), .1[0])]
    Extension(PathBuf, &'static [&'static str]),
    #[error("{}: it is a link to {}, which is no .{} file", .0.display(), .1.display(), .2[0])]
    Link(PathBuf, PathBuf, &'static [&'static str]),
    #[error("{}: {}", .0.display(), .1)]
    Unwritable(PathBuf, Box<dyn Error + Send + Sync>),
}

/// What is the same for all the names of one file.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Identity {
    #[cfg(unix)]
    Inode(u64, u64),
    Path(PathBuf),
    Stdout,
}

impl Identity {
    /// Of a regular file. Nothing is lost where a device, such as `/dev/null`, has several uses.
    fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).ok().filter(fs::Metadata::is_file);
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        #[cfg(unix)]
        return found.map(|found| Self::Inode(found.dev(), found.ino()));
        #[cfg(not(unix))]
        found.and(path.canonicalize().ok()).map(Self::Path)
    }

    fn all_of(destination: &Destination) -> Vec<Self> {
        match destination {
            Destination::Stdout => Self::of("/dev/stdout".as_ref()).into_iter().chain([Self::Stdout]).collect(),
            Destination::Stderr => Vec::from_iter(Self::of("/dev/stderr".as_ref())),
            Destination::Stream(path) => Vec::from_iter(Self::of(path)),
            Destination::File(path) => vec![Self::of(path).unwrap_or_else(|| Self::Path(path.clone()))],
        }
    }
}

#[derive(Default)]
struct Claims {
    inputs: HashSet<Identity>,
    /// With the names that the user gave them.
    outputs: HashMap<Identity, PathBuf>,
}

/// Keeps a command's outputs off its inputs and off one another, whichever it hears of first. Clones share
/// what they have heard. The name `-` stands for standard output.
#[derive(Clone, Default)]
pub(crate) struct Gate(Arc<Mutex<Claims>>);

impl Gate {
    /// Notes files that are read, or that such a file names.
    pub fn protect(&self, inputs: impl IntoIterator<Item: AsRef<Path>>) -> Result<(), Refusal> {
        let Claims { inputs: known, outputs } = &mut *self.claims();
        known.extend(inputs.into_iter().filter_map(|input| Identity::of(input.as_ref())));
        let clash = outputs.iter().filter(|(identity, _)| known.contains(identity)).map(|(_, name)| name).min();
        clash.map_or(Ok(()), |name| Err(Refusal::Input(name.clone())))
    }

    /// Notes an output before any work is spent on it. Unless it is a stream, its name must end in one of
    /// `extensions`.
    pub fn admit(&self, name: &Path, extensions: &'static [&'static str]) -> Result<(), Refusal> {
        let destination = self.spare_inputs(name)?;
        if let Destination::File(real) = &destination {
            if !has_extension(name, extensions) {
                return Err(Refusal::Extension(name.into(), extensions));
            } else if !has_extension(real, extensions) {
                return Err(Refusal::Link(name.into(), real.clone(), extensions));
            }
            // Only a trial shows whether the folder takes a file.
            Draft::of(real).map_err(|cause| Refusal::Unwritable(name.into(), cause.into()))?;
        }
        let outputs = &mut self.claims().outputs;
        let is_taken = |identity| outputs.insert(identity, name.into()).is_some();
        if Identity::all_of(&destination).into_iter().any(is_taken) { Err(Refusal::Twice(name.into())) } else { Ok(()) }
    }

    /// Writes an output as [`write`](super::write) does, unless it has turned out to be an input.
    pub fn save(
        &self,
        name: &Path,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Box<dyn Error + Send + Sync>>,
    ) -> Result<(), Refusal> {
        let destination = self.spare_inputs(name)?;
        destination.write(fill).or_else(|cause| match (destination, cause.downcast_ref().map(io::Error::kind)) {
            // A reader such as `head` has seen enough.
            (Destination::Stdout, Some(io::ErrorKind::BrokenPipe)) => Ok(()),
            _ => Err(Refusal::Unwritable(name.into(), cause)),
        })
    }

    /// Whether an output goes to standard output, so that nothing else may.
    pub fn has_stdout(&self) -> bool {
        self.claims().outputs.contains_key(&Identity::Stdout)
    }

    /// Whether an output of this name would be written in place.
    pub fn is_stream(name: &Path) -> bool {
        destination(name).is_ok_and(|destination| !matches!(destination, Destination::File(_)))
    }

    /// A folder in which to prepare an output: beside it, where there must be room for it anyway.
    pub fn scratch_for(name: &Path) -> io::Result<Scratch> {
        match destination(name)? {
            Destination::File(real) => Scratch::within(real.parent().unwrap_or(&real)),
            _ => Scratch::within(&std::env::temp_dir()),
        }
    }

    fn spare_inputs(&self, name: &Path) -> Result<Destination, Refusal> {
        let destination = destination(name).map_err(|cause| Refusal::Unwritable(name.into(), cause.into()))?;
        let is_input = Identity::all_of(&destination).iter().any(|identity| self.claims().inputs.contains(identity));
        if is_input { Err(Refusal::Input(name.into())) } else { Ok(destination) }
    }

    fn claims(&self) -> MutexGuard<'_, Claims> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn destination(name: &Path) -> io::Result<Destination> {
    if name.as_os_str() == "-" { Ok(Destination::Stdout) } else { Destination::of(name) }
}
