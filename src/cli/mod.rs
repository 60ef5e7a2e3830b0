//! The command line. docs/cli.md describes it.

mod args;
mod bench;
mod compare;
mod console;
mod export;
mod hints;
mod inspect;
mod joints;
mod program;
mod render;
mod setup;
mod suite;
mod sweep;
mod values;
#[cfg(feature = "app")]
mod window;

use console::{Failure, print, print_beside, printable, progress_bar, usage, warn};
pub use program::main;

/// For the fuzzer: saves a scene file, if it opens, over its own comments and afresh. Both must read back the same.
pub fn resave_scene(path: &std::path::Path) {
    use crate::document::Document;
    let Ok(document) = Document::open(path) else { return };
    let saved = |file: Option<&std::path::Path>| {
        let copy = path.with_file_name("copy.scene.toml");
        _ = std::fs::remove_file(&copy);
        let mut changed = Document { file: file.map(Into::into), time: 0.5, ..document.clone() };
        changed.actors.reverse();
        changed.actors.iter_mut().for_each(|actor| actor.hidden ^= true);
        changed.save(&copy).and_then(|()| Document::open(&copy)).ok().map(|copy| copy.with_paths(|_| String::new()))
    };
    assert_eq!(saved(Some(path)), saved(None));
}
