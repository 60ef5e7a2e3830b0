//! The question before unsaved work is lost.

use super::{Purpose, Request, Session, widgets};
use imgui::Ui;

impl Session {
    /// What saves the style: straight to its file, if it has one.
    pub(super) fn save_request(&self) -> Request {
        match self.edited.origin.saved_to() {
            Some(path) => Request::Chosen(Purpose::SaveStyle, path.into()),
            None => Request::Browse(Purpose::SaveStyle),
        }
    }
}

/// Passes `held` on as soon as nothing that it would lose is unsaved, and asks until then.
pub fn dialog(ui: &Ui, held: &mut Option<Request>, session: &mut Session) {
    let Some(request) = held.take() else { return };
    let quits = matches!(request, Request::Quit);
    // The ramp comes first, as saving it changes the style.
    let (what, save) = if quits && session.edited.ramp.is_some() {
        ("The edited ramp".into(), Request::Browse(Purpose::SaveRamp))
    } else if quits && session.style_is_unsaved() {
        (format!("The style \"{}\"", session.edited.origin.name()), session.save_request())
    } else if let Some(member) = session.unsaved_pose() {
        session.selected = member;
        (format!("The pose of {}", session.member().model.name), Request::Browse(Purpose::SavePose))
    } else {
        return session.requests.push(request);
    };
    let mut saving = false;
    let stays = widgets::modal(ui, "Unsaved changes", || {
        ui.text(format!("{what} has changes that are not saved."));
        ui.dummy([360.0, 4.0]);
        let discard = if quits { "Quit anyway" } else { "Discard" };
        match widgets::buttons(ui, &[("Save", "Enter"), (discard, ""), ("Cancel", "Escape")]) {
            None if !ui.is_key_pressed_no_repeat(imgui::Key::Enter) => return true,
            None | Some(0) => saving = true,
            Some(1) => session.requests.push(request.clone()),
            Some(_) => {}
        }
        false
    });
    session.requests.extend(saving.then_some(save));
    *held = (stays || saving).then_some(request);
}
