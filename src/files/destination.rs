//! Where the bytes for a name really go.

use super::draft::Draft;
use std::{
    fs::{self, File},
    io::{self, BufWriter, Write},
    path::{self, Path, PathBuf},
};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(super) enum Destination {
    Stdout,
    Stderr,
    /// A pipe, a device or an open descriptor, which is written in place.
    Stream(PathBuf),
    /// A regular file, or the place for one, with all links followed.
    File(PathBuf),
}

impl Destination {
    /// Links are followed one at a time: the last may lead to no file yet, and `/dev/stdout` leads past a
    /// descriptor to a file that the shell may have opened for appending.
    pub fn of(path: &Path) -> io::Result<Self> {
        if path.is_dir() {
            return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder"));
        }
        let mut path = path::absolute(path)?;
        for _ in 0..MAX_LINKS {
            let Some((folder, name)) = path.parent().zip(path.file_name()) else { return Ok(Self::Stream(path)) };
            if !folder.try_exists()? {
                return Err(io::Error::new(io::ErrorKind::NotFound, "its folder does not exist"));
            }
            let folder = folder.canonicalize()?;
            let real = folder.join(name);
            let is_own_descriptor = fs::canonicalize("/dev/fd").is_ok_and(|own| own == folder);
            let is_descriptor = is_own_descriptor || folder.starts_with("/proc") && folder.ends_with("fd");
            match fs::symlink_metadata(&real) {
                _ if is_own_descriptor && name == "1" => return Ok(Self::Stdout),
                _ if is_own_descriptor && name == "2" => return Ok(Self::Stderr),
                found if is_descriptor => return found.map(|_| Self::Stream(real)),
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(real)?),
                Ok(found) if !found.is_file() => return Ok(Self::Stream(real)),
                Err(cause) if cause.kind() != io::ErrorKind::NotFound => return Err(cause),
                _ => return Ok(Self::File(real)),
            }
        }
        Err(io::Error::other("its links lead in a circle"))
    }

    pub fn write<E: From<io::Error>>(
        &self,
        fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
    ) -> Result<(), E> {
        match self {
            Self::Stdout => buffered(io::stdout(), fill),
            Self::Stderr => buffered(io::stderr(), fill),
            Self::Stream(path) => buffered(File::options().append(true).open(path)?, fill),
            Self::File(path) => {
                let draft = Draft::of(path)?;
                buffered(draft.file(), fill)?;
                Ok(draft.finish()?)
            }
        }
    }
}

fn buffered<E: From<io::Error>>(
    sink: impl Write + Send,
    fill: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), E>,
) -> Result<(), E> {
    let mut writer = BufWriter::new(sink);
    fill(&mut writer)?;
    Ok(writer.flush()?)
}
