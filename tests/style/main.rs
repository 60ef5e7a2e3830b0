//! Styles as users write, set and save them.

mod files;
mod fx;
mod manual;
mod pictures;
mod saving;
mod setting;

use inkhull::style::{Style, StyleError};

/// Loads `contents` from a file with this name.
fn load(name: &str, contents: impl AsRef<[u8]>) -> Result<Style, StyleError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), contents).unwrap();
    Style::open(&folder.path().join(name))
}

/// A built-in style after some `--set`s.
fn styled(base: &str, assignments: &[&str]) -> Style {
    let mut style = Style::load(base).unwrap();
    assignments.iter().for_each(|assignment| style.set(assignment).unwrap());
    style
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, StyleError>, words: &[&str]) {
    let message = result.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{message:?} lacks one of {words:?}");
}
