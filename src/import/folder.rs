//! Finding the files that a model names, as they were written down on any system.

use super::error::{Fault, Result, ensure};
use crate::files;
use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

/// The most that is read from one file, and from all the files that it names.
pub(super) const MAX_FILE_BYTES: u64 = 1 << 30;

const MOST_CANDIDATES: usize = 1024;

/// The folder of a model. It reads each file once, and remembers which.
pub(super) struct Folder {
    /// `None` for a model that came from memory.
    path: Option<PathBuf>,
    files: Mutex<BTreeMap<PathBuf, Arc<Vec<u8>>>>,
    /// Files that the model names, whether or not they are read.
    named: Mutex<BTreeSet<PathBuf>>,
}

impl Folder {
    pub fn beside(file: Option<&Path>) -> Self {
        Self {
            path: file.and_then(Path::parent).map(Path::to_path_buf),
            files: Mutex::default(),
            named: Mutex::default(),
        }
    }

    /// Finds a regular file by its relative path, in any letter case and with either kind of slash.
    pub fn find(&self, relative: &str) -> Option<PathBuf> {
        let found = self.candidates(relative);
        found.first().filter(|_| found.len() == 1 || !has_lost_letters(relative)).cloned()
    }

    /// Every regular file that a relative path can mean.
    fn candidates(&self, relative: &str) -> Vec<PathBuf> {
        // A colon marks a drive or a URL.
        let is_relative = !relative.starts_with(['/', '\\']) && !relative.contains(':');
        let mut paths = Vec::from_iter(self.path.clone().filter(|_| is_relative));
        for name in relative.split(['/', '\\']).filter(|name| !name.is_empty()) {
            let lower = name.to_lowercase();
            // Archives from Japan often unpack with their names still in Shift-JIS.
            let is_named = |entry: &PathBuf| {
                let own = entry.file_name().unwrap_or_default();
                let decoded = || encoding_rs::SHIFT_JIS.decode(own.as_encoded_bytes()).0.to_lowercase();
                lowercase_name(entry) == lower || own.to_str().is_none() && decoded() == lower
            };
            let within = |folder: &PathBuf| match folder.join(name) {
                exact if exact.exists() => vec![exact],
                _ => entries(folder).into_iter().filter(is_named).collect(),
            };
            // Links that lead in circles could otherwise double them at every step.
            paths = paths.iter().flat_map(within).take(MOST_CANDIDATES).collect();
        }
        paths.retain(|path| path.is_file());
        paths
    }

    /// Finds the file beside the model that has the name at the end of `stored`.
    pub fn find_by_name(&self, stored: &str) -> Option<PathBuf> {
        self.find(last_name(stored))
    }

    /// Reads what one of the `find` functions found.
    pub fn read(&self, found: Option<PathBuf>) -> Result<Arc<Vec<u8>>> {
        let path = found.ok_or_else(|| Fault("there is no such file beside the model".into()))?;
        let mut files = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(bytes) = files.get(&path) {
            return Ok(bytes.clone());
        }
        let size = fs::metadata(&path).map_or(0, |metadata| metadata.len());
        let total = size + files.values().map(|bytes| bytes.len() as u64).sum::<u64>();
        ensure!(total <= MAX_FILE_BYTES, "the model's files pass the limit of {} MiB", MAX_FILE_BYTES >> 20);
        let bytes = files::read(&path, MAX_FILE_BYTES).map_err(|error| Fault(error.to_string()))?;
        Ok(files.entry(path).or_insert(Arc::new(bytes)).clone())
    }

    /// Counts every file that a stored path can mean among the model's own, without reading any.
    pub fn note(&self, stored: &str) {
        // An absolute path is never read, but on the author's own disk it is the original. Windows would ask the
        // network about one that starts with two slashes.
        let is_local = Path::new(stored).is_absolute() && !stored.chars().take(2).all(std::path::is_separator);
        let beside = [stored, last_name(stored)].into_iter().flat_map(|path| self.candidates(path));
        self.named.lock().unwrap_or_else(PoisonError::into_inner).extend(beside.chain(is_local.then(|| stored.into())));
    }

    pub fn noted(&self) -> BTreeSet<PathBuf> {
        self.named.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn into_paths_read(self) -> impl Iterator<Item = PathBuf> {
        self.files.into_inner().unwrap_or_else(PoisonError::into_inner).into_keys()
    }
}

/// Whether a name was not UTF-8. Different ones then look alike.
pub(super) fn has_lost_letters(name: &str) -> bool {
    name.contains(char::REPLACEMENT_CHARACTER)
}

/// What follows the last slash of either kind.
pub(super) fn last_name(stored: &str) -> &str {
    stored.rsplit(['/', '\\']).next().unwrap_or(stored)
}

pub(super) fn lowercase_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// What a folder holds, in order of name.
pub(super) fn entries(folder: &Path) -> Vec<PathBuf> {
    // The folder of a bare file name is the empty path, which the system does not take.
    let listing = fs::read_dir(Path::new(".").join(folder)).into_iter().flatten().flatten();
    let mut paths: Vec<_> = listing.map(|entry| folder.join(entry.file_name())).collect();
    paths.sort();
    paths
}
