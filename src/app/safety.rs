//! Sees to it that no work is lost: asks before any is discarded, and keeps the recovery copy up to date.

use super::{
    App, Error, Result,
    recovery::{self, Copy, Slot},
    saving::into_new_files,
};
use crate::{document::Document, ui::Stake};
use std::path::Path;

impl App {
    /// Does `deed` once the user has saved or given up what it would discard.
    pub(super) fn once_safe(
        &mut self,
        stake: Stake,
        deed: impl FnOnce(&mut App) -> Result<()> + 'static,
    ) -> Result<()> {
        if !self.session.would_lose(stake) {
            return deed(self);
        }
        self.held = Some(Box::new(deed));
        self.panels.ask(stake);
        Ok(())
    }

    /// Follows a change: with the star in the title, and with the recovery copy.
    pub(super) fn review(&mut self) {
        self.has_unsaved_work = self.session.has_unsaved_work();
        self.keeper.post(self.has_unsaved_work.then(|| self.session.work()));
        self.session.notices.offers.last_scene.take_if(|_| self.has_unsaved_work);
    }

    /// Lists the copies that other windows have left behind.
    pub(super) fn offer_orphans(&mut self) {
        let label = |slot: &Slot| slot.copy.label().unwrap_or((String::new(), std::time::SystemTime::now()));
        self.session.notices.offers.unsaved = self.orphans.iter().map(label).collect();
    }

    /// Takes a copy off the offer: this one, or else the one that is shown.
    pub(super) fn take_orphan(&mut self, copy: Option<&Copy>) -> Option<Slot> {
        let index = self.orphans.iter().rposition(|slot| copy.is_none_or(|copy| slot.copy == *copy))?;
        let slot = self.orphans.remove(index);
        self.offer_orphans();
        Some(slot)
    }

    /// Makes this the scene that the next start offers, unless it is the one that the next start shows anyway.
    pub(super) fn keep_as_last(&mut self) {
        let work = self.session.work();
        let is_own = work.document.file.is_some() || work.document.actors.iter().any(|actor| actor.model.is_some());
        if is_own && let Err(error) = Copy::last().write(&work) {
            self.session.notices.error(error);
        }
    }

    /// Brings the recovery copy up to date for the last time, and adds to `outcome` where it is.
    pub(super) fn leave(&mut self, outcome: Result<()>) -> Result<()> {
        self.keep_as_last();
        let Err(error) = outcome else {
            // The user has saved it, or has said that it may go.
            self.keeper.post(None);
            return self.keeper.flush().map(drop);
        };
        self.review();
        let kept =
            match self.keeper.flush() {
                Ok(None) => return Err(error),
                Ok(Some(path)) => recovery::farewell(&path),
                Err(_) => {
                    let document = self.session.work().document;
                    match into_new_files(Path::new("."), "unsaved", [Document::EXTENSION], |[path]| {
                        Ok(document.save(path)?)
                    }) {
                        Ok([path]) => format!("Your unsaved work is in {}", path.display()),
                        Err(cause) => format!("Your unsaved work could not be kept: {cause}"),
                    }
                }
            };
        Err(Error::Other(format!("{error}\n{kept}")))
    }
}
