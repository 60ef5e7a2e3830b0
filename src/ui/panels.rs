//! What the panels keep from frame to frame, and from run to run.

use super::{Purpose, Request, Session, browser, lights, materials, pose, ramp};
use std::{collections::BTreeSet, path::PathBuf};

/// What the panels remember from one run to the next.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct Remembered {
    /// The titles of the unfolded sections.
    pub(super) open_sections: BTreeSet<String>,
    pub(super) hide_timings: bool,
    /// Files that have been opened, newest first.
    pub(super) recent: Vec<PathBuf>,
}

impl Remembered {
    /// Puts a file at the top of the recent list.
    pub fn opened(&mut self, path: PathBuf) {
        self.recent.retain(|other| *other != path);
        self.recent.insert(0, path);
        self.recent.truncate(10);
    }
}

/// The state of the panels themselves.
#[derive(Default)]
pub struct Panels {
    pub remembered: Remembered,
    pub(super) hidden: bool,
    pub(super) shows_shortcuts: bool,
    /// Whether a text field has the keyboard.
    pub(super) takes_text: bool,
    pub(super) browser: Option<browser::Browser>,
    /// What waits for the user's word on unsaved changes.
    pub(super) held: Option<Request>,
    pub(super) lights: lights::Panel,
    pub(super) materials: materials::Panel,
    pub(super) ramp: ramp::Panel,
    pub(super) pose: pose::Panel,
}

impl Panels {
    pub fn new(remembered: Remembered) -> Self {
        Self { remembered, ..Self::default() }
    }

    /// The names of files that the panels may show.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let listed = self.browser.iter().flat_map(browser::Browser::paths);
        listed.chain(&self.remembered.recent).filter_map(|path| path.to_str())
    }

    /// Shows the file dialog.
    pub fn browse(&mut self, purpose: Purpose, session: &Session) {
        self.browser = Some(browser::Browser::new(purpose, session, &self.remembered.recent));
    }

    /// Passes `request` on once the user has saved or given up what it would lose.
    pub fn ask_before(&mut self, request: Request) {
        self.held = Some(request);
    }
}
