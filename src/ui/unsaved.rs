//! The question before unsaved work is lost.

use super::{Purpose, Request, Session, widgets};
use imgui::Ui;

/// What something would discard.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stake {
    Ramp,
    /// With its ramp.
    Style,
    /// That of the member with this index.
    Pose(usize),
    /// With its poses, but not the style.
    Scene,
    All,
}

impl Session {
    /// What saves the style: straight to its file, if it has one.
    pub(super) fn save_style(&self) -> Request {
        match self.edited.origin.saved_to() {
            Some(path) => Request::Chosen(Purpose::SaveStyle, path.into()),
            None => Request::Browse(Purpose::SaveStyle),
        }
    }

    pub(super) fn save_scene(&self) -> Request {
        self.scene_file().map_or(Request::Browse(Purpose::SaveScene), |path| Request::Chosen(Purpose::SaveScene, path))
    }

    /// The first part of `stake` that is unsaved.
    fn first_loss(&self, stake: Stake) -> Option<Stake> {
        let (has_scene, has_style) =
            (matches!(stake, Stake::Scene | Stake::All), matches!(stake, Stake::Style | Stake::All));
        let poses = (0..self.cast.members.len()).filter(|&member| has_scene || stake == Stake::Pose(member));
        let pose = || poses.clone().find(|&member| self.pose_is_unsaved(member)).map(Stake::Pose);
        // The ramp comes before the style, as saving it changes that.
        let part = (((has_style || stake == Stake::Ramp) && self.ramp_is_unsaved()).then_some(Stake::Ramp))
            .or((has_style && self.style_is_unsaved()).then_some(Stake::Style))
            .or_else(pose);
        // A scene file holds all the parts.
        let is_whole = has_scene && (self.scene_is_unsaved() || part.is_some() && self.is_scene());
        if is_whole { Some(Stake::Scene) } else { part }
    }

    pub fn would_lose(&self, stake: Stake) -> bool {
        self.first_loss(stake).is_some()
    }
}

/// Asks until nothing of what is `at_stake` is unsaved, or the user has given it up or taken the request back.
pub fn dialog(ui: &Ui, at_stake: &mut Option<Stake>, session: &mut Session) {
    let Some(stake) = at_stake.take() else { return };
    let (what, save) = match session.first_loss(stake) {
        None => return session.requests.push(Request::Answer(true)),
        Some(Stake::Ramp) => ("The edited ramp".into(), Request::Browse(Purpose::SaveRamp)),
        Some(Stake::Style) => (format!("The style \"{}\"", session.edited.origin.name()), session.save_style()),
        Some(Stake::Pose(member)) => {
            session.selected = member;
            (format!("The pose of {}", session.member().model.name), Request::Browse(Purpose::SavePose))
        }
        Some(Stake::Scene | Stake::All) => ("The scene".into(), session.save_scene()),
    };
    let mut clicked = None;
    let stays = widgets::modal(ui, "Unsaved changes", || {
        ui.text(format!("{what} has changes that are not saved."));
        ui.dummy([360.0, 4.0]);
        clicked = widgets::buttons(ui, &[("Save", "Enter"), ("Discard", ""), ("Cancel", "Escape")]);
        clicked = clicked.or(ui.is_key_pressed_no_repeat(imgui::Key::Enter).then_some(0));
        clicked.is_none()
    });
    *at_stake = (stays || clicked == Some(0)).then_some(stake);
    match clicked {
        Some(0) => session.requests.push(save),
        _ if stays => {}
        answer => session.requests.push(Request::Answer(answer == Some(1))),
    }
}
