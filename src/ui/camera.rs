//! What the camera does: it stands still, goes from key to key, follows an actor, tours, or plays a file.

use super::{Session, theme, widgets};
use crate::{document::CameraMotion, film, scene::CameraKey};
use imgui::Ui;

/// The length that a scene gets for its keys, if nothing in it moves.
const ROOM_FOR_KEYS: f32 = 4.0;
/// A key is at the playhead if it is within this many seconds.
const NEAR: f64 = 1e-3;

impl Session {
    /// Whether the user has moved a keyed camera, most likely to where its next key is to be.
    pub(super) fn has_left_its_keys(&self) -> bool {
        !self.touring && self.filming.viewpoint.motion == CameraMotion::Keys
    }

    /// Puts it back on them, as playing and exporting do.
    pub(super) fn return_to_keys(&mut self) {
        self.touring |= self.has_left_its_keys() && !self.filming.viewpoint.keys.is_empty();
    }

    /// Takes note that the user has moved the camera. One that follows goes on from there; others stop.
    pub(super) fn camera_was_moved(&mut self) {
        self.framing = false;
        let viewpoint = &self.filming.viewpoint;
        match viewpoint.follow.clone().filter(|_| self.touring && viewpoint.motion == CameraMotion::Follow) {
            Some(name) => self.filming.follow(name, self.camera, &self.stage, self.time),
            None => {
                self.touring = false;
                self.playing &= !self.has_left_its_keys();
            }
        }
    }

    /// Makes the present view the camera's key at the playhead.
    pub(super) fn add_key(&mut self) {
        (self.time, self.playing, self.touring, self.framing) = (self.playhead(), false, true, false);
        let key = CameraKey { roll: self.roll.to_degrees(), ..CameraKey::of(self.time, self.camera) };
        self.filming.viewpoint.set_key(key);
        if self.seconds() == 0.0 {
            self.export.frames = Some(film::frames_in(ROOM_FOR_KEYS, self.export.fps));
        }
    }

    fn set_motion(&mut self, motion: CameraMotion, followed: Option<String>) {
        self.touring = motion != CameraMotion::Still;
        match (motion, followed) {
            (_, Some(name)) => {
                self.filming.follow(name, self.camera, &self.stage, self.time);
                // A view that the user has not chosen takes in the actor's whole way, and can now close in.
                if self.framing {
                    (self.filming.viewpoint.eye, self.filming.viewpoint.target) = (None, None);
                }
            }
            (CameraMotion::Keys, _) if self.filming.viewpoint.keys.is_empty() => self.add_key(),
            // The file stays on offer.
            (CameraMotion::Still, _) if self.filming.viewpoint.motion.file().is_some() => {}
            (motion, _) => self.filming.viewpoint.motion = motion,
        }
    }
}

fn name(motion: &CameraMotion, followed: Option<&String>) -> String {
    match motion {
        CameraMotion::Still => "stands still".into(),
        CameraMotion::Keys => "goes by keys".into(),
        CameraMotion::Follow => format!("follows {}", followed.map_or("", String::as_str)),
        CameraMotion::Tour => "tours the crowd".into(),
        CameraMotion::File(path) => widgets::file_name(path).into(),
    }
}

pub fn angle_of_view(ui: &Ui, session: &mut Session) {
    let mut fov = session.camera.fov;
    if widgets::row(ui, "Angle of view", "", || widgets::bounded_slider(ui, &mut fov, [5.0, 100.0], "%.0f°")) {
        // The subject keeps its size.
        let height = session.camera.view_height();
        session.camera.fov = fov;
        session.camera.zoom(height / session.camera.view_height());
        if session.touring && matches!(session.filming.viewpoint.motion, CameraMotion::Keys | CameraMotion::Follow) {
            session.camera_was_moved();
        }
    }
}

/// Returns whether it goes by keys.
pub fn motion(ui: &Ui, session: &mut Session) -> bool {
    let viewpoint = &session.filming.viewpoint;
    let current = if session.touring || session.has_left_its_keys() { &viewpoint.motion } else { &CameraMotion::Still };
    let actors = session.cast.names().into_iter().zip(&session.cast.members).filter(|(_, member)| !member.is_stage());
    let entries = ([CameraMotion::Still, CameraMotion::Keys].map(|motion| (motion, None)).into_iter())
        .chain(actors.map(|(name, _)| (CameraMotion::Follow, Some(name))))
        .chain([(CameraMotion::Tour, None)])
        .chain(viewpoint.motion.file().map(|_| (viewpoint.motion.clone(), None)))
        .map(|(motion, followed)| (name(&motion, followed.as_ref()), (motion, followed)));
    let (current, help) = (name(current, viewpoint.follow.as_ref()), "Open a .vmd file for a camera from MMD.");
    if let Some((motion, followed)) = widgets::row(ui, "Camera", help, || widgets::pick(ui, &current, entries)) {
        session.set_motion(motion, followed);
    }
    session.filming.viewpoint.motion == CameraMotion::Keys
}

pub fn keys(ui: &Ui, session: &mut Session) {
    let (playhead, keys) = (session.playhead(), &session.filming.viewpoint.keys);
    let here = keys.iter().position(|key| (key.time - playhead).abs() <= NEAR);
    let (mut visited, mut removed) = (None, None);
    for (index, key) in keys.iter().enumerate() {
        let _id = ui.push_id_usize(index);
        widgets::row(ui, &format!("Key at {:.2} s", key.time), "", || {
            let width = (widgets::field_width(ui) - 8.0) / 2.0;
            let is_shown = here == Some(index) && session.touring;
            let lit = is_shown.then(|| ui.push_style_color(imgui::StyleColor::Button, theme::FILL));
            visited = visited.or(ui.button_with_size("Go to", [width, 0.0]).then_some(key.time));
            drop(lit);
            ui.same_line();
            removed = removed.or(ui.button_with_size("Remove", [width, 0.0]).then_some(index));
        });
    }
    let label = format!("{} key at {playhead:.2} s###key", if here.is_some() { "Replace the" } else { "Add a" });
    let adds = widgets::buttons(ui, &[(&label, "Keeps the present view for this time (K).")]).is_some();
    if session.has_left_its_keys() {
        widgets::paragraph(ui, theme::WARNING, "This view is in no key yet. Playing gives it up.");
    } else if keys.len() < 2 {
        widgets::hint(ui, "Choose another time on the bar, move the camera, and add a key.");
    }
    if adds {
        session.add_key();
    } else if let Some(time) = visited {
        (session.time, session.playing, session.touring) = (time, false, true);
    } else if let Some(index) = removed {
        session.filming.viewpoint.keys.remove(index);
        if session.filming.viewpoint.keys.is_empty() {
            session.set_motion(CameraMotion::Still, None);
        }
    }
}
