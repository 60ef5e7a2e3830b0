//! What the panels keep from frame to frame, and from run to run.

use super::{Purpose, Session, Stake, browser, export, lights, outliner, pose, ramp};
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
    /// Whether the pointer has just come to something that may have a tooltip.
    pub awaits_tooltip: bool,
    /// Whether the button is down in the view, and the pointer has not yet moved enough for a drag.
    pub(super) is_clicking: bool,
    pub(super) browser: Option<browser::Browser>,
    /// What the user is being asked about, before it is discarded.
    pub(super) at_stake: Option<Stake>,
    pub export: export::Dialog,
    pub(super) outliner: outliner::Panel,
    pub(super) lights: lights::Panel,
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

    /// Has the user save or give up what is unsaved of `stake`. [`Answer`](super::Request::Answer) follows.
    pub fn ask(&mut self, stake: Stake) {
        self.at_stake = Some(stake);
    }

    /// Unfolds the list of what is on stage.
    pub fn show_scene(&mut self) {
        self.remembered.open_sections.insert("Scene".into());
    }
}
