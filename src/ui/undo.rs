//! The steps of undo. They go by the whole document, so whatever is added to that can be undone.

use super::{Request, Session, Snapshot};
use crate::{document::Cast, model::Pose};
use std::{path::PathBuf, rc::Rc};

impl Session {
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            document: self.steady_document(),
            home: self.home.clone(),
            cast: self.cast.clone(),
            edited: self.edited.clone(),
            filming: self.filming.clone(),
            background: self.background.clone(),
            reloads: self.reloads,
            is_glance: false,
        }
    }

    /// Brings all back but the camera's place, which only goes back with another scene.
    pub fn restore(&mut self, snapshot: Snapshot) {
        let Snapshot { document, home, cast, edited, filming, background, reloads, .. } = snapshot;
        (self.cast, self.edited, self.filming, self.background) = (cast, edited, filming, background);
        self.adopt(&document);
        if !Rc::ptr_eq(&std::mem::replace(&mut self.home, home), &self.home) {
            self.look_from(&document.camera);
        }
        self.requests.extend((reloads != self.reloads).then_some(Request::ReloadModels));
    }

    /// Starts the steps of a scene that has been opened. Those of the one before stay, but no older ones, as they
    /// keep their models in memory.
    pub(super) fn begin_history(&mut self) {
        let before = self.history.current().map(|last| last.home.clone());
        self.history.retain(|step| before.as_ref().is_some_and(|home| Rc::ptr_eq(home, &step.home)));
        self.history.record(self.snapshot());
    }

    /// Takes note that the file at `path` now holds the selected member's `pose`. Whoever had another pose from it, now
    /// or in a step of undo, keeps that as bones of their own.
    pub fn mark_pose_as_saved(&mut self, path: PathBuf, pose: Pose) {
        let real = path.canonicalize().ok();
        let is_stale = |(file, held): &mut (PathBuf, Pose)| *held != pose && file.canonicalize().ok() == real;
        let forget =
            |cast: &mut Cast| cast.members.iter_mut().filter_map(|member| member.pose_file.take_if(is_stale)).count();
        for step in self.history.states_mut() {
            if forget(&mut step.cast) > 0 {
                step.document.actors = step.cast.actors();
            }
        }
        forget(&mut self.cast);
        self.member_mut().pose_file = Some((path, pose));
    }

    pub fn forget_history(&mut self) {
        self.history = Default::default();
        self.begin_history();
    }

    /// Makes the changes since the last call one step. The camera's moves are one until something else changes, and
    /// none while there is something to redo.
    pub fn checkpoint(&mut self, now: Snapshot) {
        let Some(last) = self.history.current() else { return };
        let (has_moved, is_glance) = (now.document.camera != last.document.camera, last.is_glance);
        if !now.is_but_for_camera(last) {
            if has_moved && self.history.can_step(1) {
                // The look around becomes a step after all, or undoing this change would take the view back too.
                let (mut glance, to) = (Snapshot { is_glance: true, ..last.clone() }, &now.document.camera);
                let camera = &mut glance.document.camera;
                (camera.eye, camera.target, camera.fov) = (to.eye, to.target, to.fov);
                (*camera != last.document.camera).then(|| self.history.record(glance));
            }
            self.history.record(now);
        } else if has_moved && self.history.can_step(1) {
        } else if has_moved && !is_glance {
            self.history.record(Snapshot { is_glance: true, ..now });
        } else {
            self.history.amend(Snapshot { is_glance, ..now });
        }
    }

    pub(super) fn can_step(&self, by: isize) -> bool {
        self.history.can_step(by)
    }

    /// Undoes for -1, and redoes for 1.
    pub(super) fn step(&mut self, by: isize) {
        self.checkpoint(self.snapshot());
        let from = self.history.current().map(|last| last.document.camera.clone());
        let Some(snapshot) = self.history.step(by).cloned() else { return };
        let (camera, members) = (snapshot.document.camera.clone(), self.cast.members.len());
        self.restore(snapshot);
        self.selection.is_shown &= self.cast.members.len() == members;
        if from.as_ref() != Some(&camera) {
            self.look_from(&camera);
        }
    }
}
