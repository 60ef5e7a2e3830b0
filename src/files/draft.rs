//! The temporary file that takes a file's place once it is whole.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};
use tempfile::{NamedTempFile, TempDir};

const PREFIX: &str = ".inkhull-";

/// The drafts on disk. A signal runs no destructors, so its handler needs the list.
fn unfinished() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static UNFINISHED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    UNFINISHED.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes every draft, and calls `end` while no thread can begin another.
pub(crate) fn discard_drafts(end: impl FnOnce()) {
    let drafts = unfinished();
    drafts.iter().for_each(|path| _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path)));
    end();
}

/// A place on the list of [`unfinished`] drafts.
struct Listed(PathBuf);

impl Drop for Listed {
    fn drop(&mut self) {
        unfinished().remove(&self.0);
    }
}

pub(super) struct Draft<'a> {
    target: &'a Path,
    // The file goes before its place on the list.
    file: NamedTempFile,
    _listed: Listed,
}

impl<'a> Draft<'a> {
    /// Begins the successor of `target`, which is an absolute path and no link.
    pub fn of(target: &'a Path) -> io::Result<Self> {
        let permissions = fs::metadata(target).ok().map(|earlier| earlier.permissions());
        // A rename asks only the folder, and root may open anything.
        if permissions.as_ref().is_some_and(|may| may.readonly() || is_denied(target)) {
            return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
        }
        let create = |path: &Path| {
            let mut drafts = unfinished();
            File::create_new(path).inspect(|_| _ = drafts.insert(path.into()))
        };
        let file = tempfile::Builder::new().prefix(PREFIX).make_in(target.parent().unwrap_or(target), create)?;
        let draft = Self { target, _listed: Listed(file.path().into()), file };
        permissions.map_or(Ok(()), |permissions| draft.file().set_permissions(permissions))?;
        Ok(draft)
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    pub fn finish(self) -> io::Result<()> {
        self.file().sync_data()?;
        self.file.persist(self.target).map(drop).map_err(|failure| failure.error)
    }
}

/// A folder for what another program writes by name. Were that a mere draft, a program that outlives this one
/// could make it anew.
pub(crate) struct Scratch {
    folder: TempDir,
    _listed: Listed,
}

impl Scratch {
    pub(super) fn within(parent: &Path) -> io::Result<Self> {
        let mut drafts = unfinished();
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        drafts.insert(folder.path().into());
        Ok(Self { _listed: Listed(folder.path().into()), folder })
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

fn is_denied(path: &Path) -> bool {
    File::options().write(true).open(path).is_err_and(|cause| cause.kind() == io::ErrorKind::PermissionDenied)
}
