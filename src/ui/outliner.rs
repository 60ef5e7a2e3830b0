//! The list of what is on stage, and the place and the timing of what is selected in it.

use super::{Purpose, Request, Session, lights, sockets, theme, widgets};
use crate::{
    document::{Cast, View},
    model::{from_degrees, to_degrees},
    scene::Place,
};
use glam::Vec3;
use imgui::{Drag, StyleColor, Ui};

/// The list scrolls from this many rows on.
const MOST_ROWS: usize = 8;

#[derive(Default)]
pub struct Panel {
    /// Whether the lights' row is selected, in place of an actor's.
    pub shows_lights: bool,
    /// The fields' degrees, which a rotation alone would not give back past 90.
    angles: Vec3,
    /// The member that is being renamed, and what has been typed.
    renaming: Option<(usize, String)>,
    search: String,
    /// The row that was last scrolled into view.
    revealed: Option<usize>,
}

impl Session {
    /// Stands more models beside those on stage.
    pub fn add(&mut self, more: Cast) {
        let (had_stage, view) = (self.cast.has_stage(), self.own_view());
        let first = self.cast.add(more, &self.stage, view);
        self.welcome(first);
        // The characters have gone to its floor.
        self.framing |= self.cast.has_stage() && !had_stage;
    }

    fn own_view(&self) -> View {
        (!self.frames_itself()).then_some((self.camera, self.aspect))
    }

    /// Selects a new member, and sees to it that it is in the picture.
    fn welcome(&mut self, member: usize) {
        self.cast.name_after_models(&mut self.filming.viewpoint.follow);
        self.select(member);
        let (member, place) = (self.member(), self.member().actor.place());
        let face = place.position + Vec3::Y * 0.8 * member.size() * place.scale;
        self.framing |= member.actor.fills_crowd() || member.is_figure() && !self.camera.sees(face, self.aspect);
    }

    pub(super) fn duplicate(&mut self) {
        if self.is_staged() {
            let copy = self.cast.duplicate(self.selected, &self.stage, self.own_view());
            self.welcome(copy);
        }
    }

    pub(super) fn remove(&mut self) {
        if !self.is_staged() {
            return;
        }
        let name = self.cast.names().swap_remove(self.selected);
        if self.cast.remove(self.selected, &self.stage, &mut self.crowd) {
            (self.selected, self.selection.is_shown) = (0, false);
            self.notices.inform(format!("Removed {name}. Undo (Ctrl+Z) brings it back"));
        } else {
            self.notices.inform("A scene needs somebody in it. File > Open replaces the model");
        }
    }

    /// What a member is, if not a lone actor.
    fn kind_of(&mut self, index: usize) -> String {
        let (count, member) = (self.cast.crowd_mut(index, &mut self.crowd).count, &self.cast.members[index]);
        match &member.actor.attach {
            _ if member.is_missing() => "missing".into(),
            Some(attachment) => format!("on {}", attachment.to),
            None if member.is_stage() => "stage".into(),
            None if count > 1 => format!("crowd of {}", widgets::grouped(count as u64)),
            None => String::new(),
        }
    }

    /// Puts the selected actor right on a bone of another, at the size that it has, or lets it go where it is.
    fn attach(&mut self, holder: Option<(usize, usize)>) {
        if !self.cast.attach(self.selected, holder, &self.stage, self.time) {
            self.notices.error("A prop cannot hold what holds it, and a chain of props ends at eight");
        } else if let Some((holder, node)) = holder {
            let (position, rotation) = sockets::grip(&self.cast.members[holder].model, node);
            let actor = &mut self.member_mut().actor;
            actor.set_place(Place { position, rotation, scale: actor.scale });
        }
        self.selection.is_shown = true;
    }
}

impl Panel {
    pub fn draw(&mut self, ui: &Ui, session: &mut Session, lights: &mut lights::Panel) {
        self.shows_lights &= !session.selection.is_shown;
        let names = session.cast.names();
        let height = (names.len() + 1).min(MOST_ROWS) as f32 * (ui.frame_height() + 2.0) + 2.0;
        ui.child_window("list").size([0.0, height]).build(|| self.list(ui, session, &names));
        if self.shows_lights {
            return lights.draw(ui, session);
        }
        let buttons =
            [("Add…", "A character, a prop or a stage (Ctrl+I)"), ("Duplicate", "Ctrl+D"), ("Remove", "Delete")];
        match widgets::buttons(ui, &buttons) {
            Some(0) => session.requests.push(Request::Browse(Purpose::Add)),
            Some(1) => session.duplicate(),
            Some(_) => session.remove(),
            None => {}
        }
        // The stage follows the cast in the next frame.
        if session.is_staged() {
            session.member().lacks.iter().for_each(|lack| widgets::paragraph(ui, theme::WARNING, lack));
            self.name(ui, session, &names);
            self.place(ui, session);
            self.holder(ui, session, &names);
            timing(ui, session);
        }
    }

    fn list(&mut self, ui: &Ui, session: &mut Session, names: &[String]) {
        let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([6.0, 2.0]));
        let _chosen = ui.push_style_color(StyleColor::Header, theme::FILL);
        let _centred = ui.push_style_var(imgui::StyleVar::SelectableTextAlign([0.0, 0.5]));
        let entry = |name: &str, kind: &str, is_selected| {
            let (left, right) = (ui.cursor_pos()[0], ui.window_content_region_max()[0] - 6.0);
            // It would otherwise start at the height of the checkbox's text.
            ui.set_cursor_pos([left, ui.cursor_pos()[1] - ui.clone_style().frame_padding[1]]);
            let entry = ui.selectable_config(widgets::plain(name)).size([0.0, ui.frame_height()]);
            let clicked = entry.selected(is_selected).build();
            if left + ui.calc_text_size(format!("{name}  {kind}"))[0] < right {
                let _faint =
                    ui.push_style_color(StyleColor::Text, if is_selected { theme::TEXT } else { theme::FAINT });
                widgets::right_aligned(ui, right, kind);
            }
            clicked
        };
        ui.set_cursor_pos([0.0, 2.0]);
        for (index, name) in names.iter().enumerate() {
            let _id = ui.push_id_usize(index);
            let hidden = &mut session.cast.members[index].actor.hidden;
            *hidden ^= ui.checkbox("##shown", &mut !*hidden);
            widgets::tooltip(ui, "Show or hide it");
            ui.same_line();
            if entry(name, &session.kind_of(index), index == session.selected && !self.shows_lights) {
                session.select(index);
                self.shows_lights = false;
            }
            if index == session.selected && self.revealed.replace(index) != Some(index) && !ui.is_item_visible() {
                ui.set_scroll_here_y();
            }
        }
        ui.align_text_to_frame_padding();
        ui.dummy([ui.frame_height(); 2]);
        ui.same_line();
        if entry("Lights", "", self.shows_lights) {
            (self.shows_lights, session.selection.is_shown) = (true, false);
        }
    }

    fn name(&mut self, ui: &Ui, session: &mut Session, names: &[String]) {
        let (index, mut name) = self.renaming.take().unwrap_or((session.selected, names[session.selected].clone()));
        widgets::row(ui, "Name", "", || ui.input_text("##name", &mut name).auto_select_all(true).build());
        if ui.is_item_active() {
            self.renaming = Some((index, name));
        } else if names.get(index).is_some_and(|old| *old != name)
            && !session.cast.rename(index, name.trim(), &mut session.filming.viewpoint.follow)
        {
            session.notices.error("An actor needs a name that no other has");
        }
    }

    fn place(&mut self, ui: &Ui, session: &mut Session) {
        let before = session.place();
        let Place { mut position, mut rotation, mut scale } = before;
        if from_degrees(self.angles).dot(rotation).abs() < 1.0 - 1e-6 {
            self.angles = (to_degrees(rotation) * 100.0).round() / 100.0 + 0.0;
        }
        let field = |speed: f32, format| Drag::new("##field").speed(speed).display_format(format);
        let (help, step) = ("Drag a number, or click to type it.", session.camera.distance() / 1000.0);
        widgets::row(ui, "Position", help, || field(step, "%.2f").build_array(ui, position.as_mut()));
        if widgets::row(ui, "Turn", help, || field(0.5, "%.0f°").build_array(ui, self.angles.as_mut())) {
            rotation = from_degrees(self.angles);
        }
        widgets::row(ui, "Scale", help, || field(scale / 200.0, "%.4g").build(ui, &mut scale));
        let place = Place { position, rotation, scale };
        if place != before && position.abs().max_element() < 1e9 && rotation.is_finite() && (1e-6..1e6).contains(&scale)
        {
            session.set_place(place);
        }
    }

    fn holder(&mut self, ui: &Ui, session: &mut Session, names: &[String]) {
        let attachment = session.member().actor.attach.clone();
        if names.len() > 1 {
            let others = names.iter().map(String::as_str).zip(0..).filter(|&(_, other)| other != session.selected);
            let entries = [("nobody", None)].into_iter().chain(others.map(|(name, other)| (name, Some(other))));
            let (current, help) = (attachment.as_ref().map_or("nobody", |held| &held.to), "Makes it a prop on a bone.");
            if let Some(holder) = widgets::row(ui, "Held by", help, || widgets::pick(ui, current, entries)) {
                let first_bone = |holder: usize| {
                    sockets::all(&session.cast.members[holder].model).first().map(|&(_, node)| (holder, node))
                };
                session.attach(holder.and_then(first_bone));
            }
        }
        let Some(attachment) = attachment else {
            let (mut is_stage, help) = (
                session.member().is_stage(),
                "A stage keeps its size, and the camera frames only those who are on it.",
            );
            if widgets::row(ui, "Is a stage", help, || ui.checkbox("##stage", &mut is_stage)) {
                session.member_mut().actor.stage = Some(is_stage);
            }
            return;
        };
        let Some(holder) = names.iter().position(|name| *name == attachment.to) else { return };
        let model = &session.cast.members[holder].model;
        let picked = widgets::row(ui, "On the bone", "", || {
            widgets::search(ui, &attachment.bone, &mut self.search, || sockets::all(model))
        });
        if let Some(node) = picked {
            session.attach(Some((holder, node)));
        }
    }
}

fn timing(ui: &Ui, session: &mut Session) {
    let member = session.member();
    let Some(duration) = member.clip.map(|clip| member.model.clips[clip].duration) else { return };
    let actor = &mut session.member_mut().actor;
    let help = "How far into its clip it is when the scene begins. Actors with one clip, start and speed are in step.";
    widgets::row(ui, "Starts at", help, || widgets::bounded_slider(ui, &mut actor.start, [0.0, duration], "%.2f s"));
    if widgets::reset(ui, "start", actor.start != 0.0) {
        actor.start = 0.0;
    }
    widgets::row(ui, "Speed", "", || widgets::bounded_slider(ui, &mut actor.speed, [0.0, 4.0], "%.2f×"));
    if widgets::reset(ui, "speed", actor.speed != 1.0) {
        actor.speed = 1.0;
    }
    let crowd = session.own_crowd();
    if crowd.count > 1 {
        let help = "The whole crowd moves as one, as dancers do.";
        widgets::row(ui, "In step", help, || ui.checkbox("##in step", &mut crowd.in_step));
    }
}
