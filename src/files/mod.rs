//! Reading and writing users' files.

mod destination;
mod draft;
mod gate;

pub(crate) use draft::discard_drafts;
pub(crate) use gate::{Gate, Refusal};

use std::{
    fs::{self, File},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

/// Reads a regular file of at most `limit` bytes. A pipe or a device could block or never end.
pub fn read(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > limit {
        return Err(io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20)));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limit).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Decodes UTF-8, or the encoding that a byte-order mark names.
pub fn text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// Whether the name ends in one of `extensions`, in any case.
pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|end| extensions.iter().any(|known| end.eq_ignore_ascii_case(known)))
}

/// What `folder` holds that has one of `extensions`.
pub(crate) fn in_folder(folder: &Path, extensions: &[&str]) -> impl Iterator<Item = PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| has_extension(path, extensions))
}

/// Replaces the file at `path` with what `fill` writes, or leaves it as it was if anything fails. A link stays
/// a link, a read-only file is refused, and a stream or a device is written in place.
pub fn write<E: From<io::Error>>(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<(), E>) -> Result<(), E> {
    destination::Destination::of(path)?.write(|file| fill(file))
}
