//! Notices when files change.
//!
//! It looks at their sizes and times, which works with editors that save by renaming, through links, and on
//! network drives, where change notifications do not.

use crate::{background::lock, ui::Request};
use std::{
    collections::BTreeMap,
    mem::discriminant,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
    thread,
    time::{Duration, SystemTime},
};

const INTERVAL: Duration = Duration::from_millis(100);

/// The size and time of a file, or of each file in a folder. Empty while there is none.
type Stamp = Vec<(u64, Option<SystemTime>)>;

pub fn stamp(path: &Path) -> Stamp {
    let mut files =
        path.read_dir().map_or(vec![path.into()], |entries| entries.flatten().map(|entry| entry.path()).collect());
    // Editors keep hidden files beside the one that is open.
    files.retain(|file| file == path || !crate::ui::file_name(file).starts_with('.'));
    files.sort();
    files.iter().flat_map(|file| file.metadata()).map(|found| (found.len(), found.modified().ok())).collect()
}

struct Entry {
    request: Request,
    /// As it was last loaded, and as it was at the last look.
    loaded: Stamp,
    seen: Stamp,
}

type Entries = Mutex<BTreeMap<PathBuf, Entry>>;

pub struct Watcher {
    entries: Arc<Entries>,
    /// The keys of `entries` in the order given, so that an unchanged list needs no lock.
    paths: Vec<PathBuf>,
}

impl Watcher {
    /// `send` gets a file's request once it has changed and is no longer being written.
    pub fn new(send: impl Fn(Request) + Send + 'static) -> Self {
        let entries = Arc::<Entries>::default();
        let shared = Arc::downgrade(&entries);
        thread::spawn(move || {
            while let Some(requests) = shared.upgrade().map(|entries| settled_changes(&mut lock(&entries))) {
                requests.into_iter().for_each(&send);
                thread::sleep(INTERVAL);
            }
        });
        Self { entries, paths: Vec::new() }
    }

    /// Watches just these files and folders.
    pub fn watch<'a>(&mut self, wanted: impl Iterator<Item = (&'a Path, Request)>) {
        let wanted: Vec<_> = wanted.collect();
        if wanted.iter().map(|(path, _)| path.as_os_str()).eq(self.paths.iter().map(|path| path.as_os_str())) {
            return;
        }
        self.paths = wanted.iter().map(|&(path, _)| path.into()).collect();
        let mut entries = lock(&self.entries);
        entries.retain(|path, _| self.paths.contains(path));
        for (path, request) in wanted {
            entries.entry(path.into()).or_insert_with(|| Entry { request, loaded: stamp(path), seen: Stamp::new() });
        }
    }

    /// Takes the app's own change of a file as loaded.
    pub fn accept(&self, path: &Path) {
        if let Some(entry) = lock(&self.entries).get_mut(path) {
            entry.loaded = stamp(path);
        }
    }
}

fn settled_changes(entries: &mut BTreeMap<PathBuf, Entry>) -> Vec<Request> {
    let mut settled = true;
    for (path, entry) in entries.iter_mut() {
        settled &= std::mem::replace(&mut entry.seen, stamp(path)) == entry.seen;
    }
    let mut requests: Vec<Request> = Vec::new();
    // A file that has gone is usually about to be replaced.
    for entry in entries.values_mut().filter(|entry| settled && entry.seen != entry.loaded && !entry.seen.is_empty()) {
        entry.loaded = entry.seen.clone();
        if requests.iter().all(|other| discriminant(other) != discriminant(&entry.request)) {
            requests.push(entry.request.clone());
        }
    }
    requests
}
