//! Copies of the scene in the configuration folder: of each window's unsaved work, and of the last scene.
//!
//! A window has a folder of its own in `recovery`, and holds a lock on a file in it. The system lets go of that
//! however the window ends, so a folder that can be locked is one whose work nobody has open.

use super::{Error, Result, config};
use crate::{background::lock, document::Document, files, signals, ui::Work};
use std::{
    fs::{self, File},
    io::{self, Write},
    path::{Component, Path, PathBuf},
    sync::{Arc, Mutex, mpsc},
    thread,
    time::{Duration, SystemTime},
};

const SCENE: &str = "copy.scene.toml";
const NOTES: &str = "notes.json";
const LOCK: &str = "lock";
/// The first change is written at once, and a long drag this often.
const INTERVAL: Duration = Duration::from_millis(300);

/// What a scene file has no place for.
#[derive(Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
struct Notes {
    title: String,
    scene_file: Option<PathBuf>,
    style_file: Option<PathBuf>,
    scene_is_saved: bool,
    plays: bool,
}

fn at(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| Error::File { path: path.into(), cause }
}

/// A path without its detour through a copy's folder, which will not be there for long.
fn direct(path: &Path) -> String {
    let mut direct = PathBuf::new();
    for part in path.components() {
        if part != Component::ParentDir || !direct.pop() {
            direct.push(part);
        }
    }
    direct.to_string_lossy().into()
}

/// What to say of a copy when its window ends.
pub fn farewell(copy: &Path) -> String {
    format!("The next start offers your unsaved work, which is in {}", copy.display())
}

/// A folder with a copy in it.
#[derive(Clone, PartialEq)]
pub struct Copy(PathBuf);

impl Copy {
    /// Of the scene that was last opened, saved or closed.
    pub fn last() -> Self {
        Self(config::folder().join("last"))
    }

    pub fn scene(&self) -> PathBuf {
        self.0.join(SCENE)
    }

    pub fn write(&self, work: &Work) -> Result<()> {
        fs::create_dir_all(&self.0).map_err(at(&self.0))?;
        // JSON has no way to write a name that is not Unicode. Without its name, a file is asked for again.
        let absolute =
            |path: &Option<PathBuf>| std::path::absolute(path.as_ref()?).ok().filter(|path| path.to_str().is_some());
        let notes = Notes {
            title: work.title.clone(),
            scene_file: absolute(&work.document.file),
            style_file: absolute(&work.style_file),
            scene_is_saved: work.scene_is_saved,
            plays: work.plays,
        };
        let path = self.0.join(NOTES);
        files::write(&path, |file| serde_json::to_writer(file, &notes).map_err(io::Error::from)).map_err(at(&path))?;
        Ok(Document { file: None, ..work.document.clone() }.save(&self.scene())?)
    }

    /// The scene is worth having without them.
    fn notes(&self) -> Notes {
        let read = || serde_json::from_slice(&files::read(&self.0.join(NOTES), 1 << 20).ok()?).ok();
        read().unwrap_or_default()
    }

    pub fn read(&self) -> Result<Work> {
        let Notes { title, scene_file, style_file, scene_is_saved, plays } = self.notes();
        let document = Document::open(&self.0.canonicalize().map_err(at(&self.0))?.join(SCENE))?;
        let document = Document { file: scene_file, ..document.with_paths(direct) };
        Ok(Work { document, style_file, scene_is_saved, plays, title })
    }

    /// Its title and its time, if it is there.
    pub fn label(&self) -> Option<(String, SystemTime)> {
        Some((self.notes().title, self.scene().metadata().ok()?.modified().ok()?))
    }
}

/// A folder in `recovery` that no other window touches.
pub struct Slot {
    pub copy: Copy,
    lock: File,
}

impl Slot {
    fn new(recovery: &Path) -> Result<Self> {
        let make = || {
            fs::create_dir_all(recovery)?;
            let folder = tempfile::Builder::new().prefix("window-").tempdir_in(recovery)?.keep();
            let lock = File::create(folder.join(LOCK))?;
            lock.lock().map(|()| Self { copy: Copy(folder), lock })
        };
        make().map_err(at(recovery))
    }

    /// Those that windows have left behind, the newest last.
    pub fn orphans(recovery: &Path) -> Vec<Self> {
        let claim = |entry: fs::DirEntry| {
            // Its window takes the lock before it writes the scene.
            let copy = Some(Copy(entry.path())).filter(|copy| copy.scene().is_file())?;
            let lock = File::options().write(true).open(copy.0.join(LOCK)).ok()?;
            lock.try_lock().ok().map(|()| Self { copy, lock })
        };
        let mut slots = Vec::from_iter(recovery.read_dir().into_iter().flatten().flatten().filter_map(claim));
        slots.sort_by_cached_key(|slot| slot.copy.label().map(|(_, time)| time));
        slots
    }

    pub fn discard(self) -> Result<()> {
        // Without its scene nobody claims it, and Windows keeps a folder while a file in it is open.
        _ = fs::remove_file(self.copy.scene());
        drop(self.lock);
        fs::remove_dir_all(&self.copy.0).map_err(at(&self.copy.0))
    }
}

struct Shared {
    recovery: PathBuf,
    /// What the disk has yet to get: the unsaved work, or that there is none.
    due: Mutex<Option<Option<Work>>>,
    slot: Mutex<Option<Slot>>,
}

impl Shared {
    /// Gives the file that now holds the unsaved work. After a failure the work is still due.
    fn flush(&self) -> Result<Option<PathBuf>> {
        let mut slot = lock(&self.slot);
        let due = lock(&self.due).take();
        let mut write = |work| {
            let own = slot.take().map_or_else(|| Slot::new(&self.recovery), Ok)?;
            slot.insert(own).copy.write(work)
        };
        match &due {
            Some(Some(work)) => write(work).inspect_err(|_| _ = lock(&self.due).get_or_insert(Some(work.clone())))?,
            Some(None) => slot.take().map_or(Ok(()), Slot::discard)?,
            None => {}
        }
        Ok(slot.as_ref().map(|slot| slot.copy.scene()))
    }
}

/// Keeps one window's copy up to date, on a thread of its own.
pub struct Keeper {
    shared: Arc<Shared>,
    posted: Option<Work>,
    wake: mpsc::SyncSender<()>,
}

impl Keeper {
    /// `complain` hears of the first failure after each success.
    pub fn new(recovery: PathBuf, complain: impl Fn(Error) + Send + 'static) -> Self {
        let shared = Arc::new(Shared { recovery, due: Mutex::default(), slot: Mutex::default() });
        let ((wake, woken), writer, at_signal) =
            (mpsc::sync_channel(1), Arc::downgrade(&shared), Arc::downgrade(&shared));
        thread::spawn(move || {
            let mut has_failed = false;
            while let Some(outcome) = woken.recv().ok().and_then(|()| Some(writer.upgrade()?.flush())) {
                let is_news = !std::mem::replace(&mut has_failed, outcome.is_err());
                outcome.err().filter(|_| is_news).into_iter().for_each(&complain);
                thread::sleep(INTERVAL);
            }
        });
        signals::before_the_end(move || {
            if let Some(Ok(Some(copy))) = at_signal.upgrade().map(|shared| shared.flush()) {
                // The terminal may be what has gone.
                _ = writeln!(io::stderr(), "inkhull: {}", farewell(&copy));
            }
        });
        Self { shared, posted: None, wake }
    }

    /// Takes note of the unsaved work, or that there is none. It never waits for the disk.
    pub fn post(&mut self, work: Option<Work>) {
        if work != self.posted {
            *lock(&self.shared.due) = Some(work.clone());
            self.posted = work;
            _ = self.wake.try_send(());
        }
    }

    /// Waits until the disk has what was posted, and gives the file that holds it.
    pub fn flush(&self) -> Result<Option<PathBuf>> {
        self.shared.flush()
    }
}

/// A panic comes by here.
impl Drop for Keeper {
    fn drop(&mut self) {
        _ = self.flush();
    }
}

#[test]
fn only_the_work_of_a_window_that_has_ended_is_offered_and_only_to_one_other() {
    let folder = tempfile::tempdir().unwrap();
    let work = |time| {
        let document = Document { time, file: Some(folder.path().join("mine.scene.toml")), ..Document::default() };
        Work { document, style_file: None, scene_is_saved: false, plays: false, title: "mine".into() }
    };
    let [mut first, mut second, mut saved] =
        [(); 3].map(|()| Keeper::new(folder.path().into(), |error| panic!("{error}")));
    for (keeper, time) in [(&mut first, 1.0), (&mut second, 2.0), (&mut saved, 3.0)] {
        keeper.post(Some(work(time)));
        assert!(keeper.flush().unwrap().is_some());
    }
    assert!(Slot::orphans(folder.path()).is_empty());

    first.post(Some(work(4.0)));
    saved.post(None);
    let ended = [first, saved].map(|keeper| Arc::downgrade(&keeper.shared));
    while ended.iter().any(|shared| shared.strong_count() > 0) {
        thread::yield_now();
    }
    let offered = Slot::orphans(folder.path());
    assert!(Vec::from_iter(offered.iter().map(|slot| slot.copy.read().unwrap())) == [work(4.0)]);
    assert!(Slot::orphans(folder.path()).is_empty());
    offered.into_iter().for_each(|slot| slot.discard().unwrap());
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
