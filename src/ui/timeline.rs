//! The time bar, which spans the film: its clips, its camera's keys and the range that is exported.

use super::{Session, View, theme, widgets};
use crate::{document::CameraMotion, film};
use glam::{Vec2, vec2};
use imgui::{Condition, DrawListMut, Ui};

/// A key this many points from the pointer draws the time to itself.
const SNAP: f32 = 6.0;

impl Session {
    /// The frames of a moving picture of the scene.
    pub(super) fn frame_count(&self) -> u32 {
        self.export.frames.unwrap_or_else(|| film::frames_in(self.own_seconds(), self.export.fps))
    }

    fn own_seconds(&self) -> f32 {
        let clips = self.stage.seconds();
        if self.touring || self.has_left_its_keys() { self.filming.seconds(clips) } else { clips }
    }

    /// The film's length, which is 0 where nothing moves.
    pub(super) fn seconds(&self) -> f64 {
        let given = self.export.frames.map(|frames| f64::from(frames) / f64::from(self.export.fps));
        given.unwrap_or_else(|| self.own_seconds().into())
    }

    /// Has a keyed camera play its keys again and again, and an export that is being `set_up` play just its range.
    pub fn keep_playing(&mut self, set_up: bool) {
        if !self.playing {
            return;
        }
        self.return_to_keys();
        let time_of = |frame: u32| f64::from(frame) / f64::from(self.export.fps);
        let range = self.export.range.filter(|_| set_up).map(|[first, last]| time_of(first)..time_of(last + 1));
        let played = range.unwrap_or(0.0..self.seconds());
        let loops = set_up || self.filming.viewpoint.motion == CameraMotion::Keys;
        if loops && !played.is_empty() && !played.contains(&self.time) {
            self.time = played.start + (self.time - played.start).rem_euclid(played.end - played.start);
        }
    }

    /// Keeps the range within a film that has become shorter.
    pub(super) fn fit_range(&mut self) {
        let Some(ends) = self.export.range.filter(|_| self.is_staged()) else { return };
        let last = self.frame_count() - 1;
        self.export.range = Some(ends.map(|end| end.min(last)));
    }

    /// The time, as a place in the film.
    pub(super) fn playhead(&self) -> f64 {
        let end = self.seconds();
        if (0.0..=end).contains(&self.time) || end == 0.0 { self.time } else { self.time.rem_euclid(end) }
    }
}

/// Play, scrub and speed, along the bottom of the view. While an export is `set_up`, it shows its range.
pub fn draw(ui: &Ui, view: View, session: &mut Session, set_up: bool) {
    let end = session.seconds() as f32;
    if end <= 0.0 {
        return;
    }
    let is_keyed = session.filming.viewpoint.motion == CameraMotion::Keys;
    let _padding = ui.push_style_var(imgui::StyleVar::WindowPadding([8.0, 6.0]));
    let foot = view.corner + view.size * vec2(0.5, 1.0) - Vec2::Y * 10.0;
    let bar = widgets::fixed_window(ui, "transport", foot, vec2(0.5, 1.0));
    bar.size([(view.size.x - 20.0).min(520.0), ui.frame_height() + 12.0], Condition::Always).build(|| {
        session.playing ^= play_button(ui, session.playing);
        ui.same_line();
        ui.set_next_item_width(-92.0);
        let (id, mut time) = (ui.push_id("time"), session.playhead() as f32);
        let scrubbed = widgets::bounded_slider(ui, &mut time, [0.0, end], &format!("%.2f / {end:.2} s"));
        id.end();
        let (min, max) = (Vec2::from(ui.item_rect_min()), Vec2::from(ui.item_rect_max()));
        // Where the slider has its handle for a time.
        let x_of = |time: f64| min.x + 4.5 + (max.x - min.x - 9.0) * (time as f32 / end).clamp(0.0, 1.0);
        let keys = if is_keyed { &session.filming.viewpoint.keys[..] } else { &[] };
        if scrubbed {
            let off_by = |key: &f64| (x_of(*key) - x_of(time.into())).abs();
            let near = keys.iter().map(|key| key.time).filter(|key| ui.is_any_mouse_down() && off_by(key) < SNAP);
            let nearest = near.min_by(|a, b| off_by(a).total_cmp(&off_by(b)));
            (session.time, session.playing) = (nearest.unwrap_or(session.seconds().min(time.into())), false);
        }
        let list = ui.get_window_draw_list();
        if let Some([first, last]) = session.export.range.filter(|_| set_up) {
            let [from, to] = [first, last + 1].map(|frame| x_of(f64::from(frame) / f64::from(session.export.fps)));
            list.add_rect([from, min.y - 4.0], [to.max(from + 2.0), min.y - 1.0], theme::GOOD).filled(true).build();
        }
        for key in keys {
            let color = if session.touring { theme::WARNING } else { theme::FAINT };
            diamond(&list, vec2(x_of(key.time), max.y - 1.0), color);
        }
        drop(list);
        ui.same_line();
        ui.set_next_item_width(-1.0);
        let speeds = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0].map(|speed| (format!("{speed}×"), speed));
        session.speed = widgets::pick(ui, &format!("{}×", session.speed), speeds).unwrap_or(session.speed);
        widgets::tooltip(ui, "Speed");
    });
}

fn diamond(list: &DrawListMut, center: Vec2, color: theme::Color) {
    let corners = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(|side| (center + 5.5 * side).to_array());
    list.add_polyline(corners.into(), color).filled(true).build();
}

fn play_button(ui: &Ui, playing: bool) -> bool {
    let clicked = ui.button_with_size("##play", [34.0, 0.0]);
    widgets::tooltip(ui, "Play or pause (Space)");
    let center = Vec2::from(ui.item_rect_min()).midpoint(ui.item_rect_max().into());
    let (at, list) = (|x: f32, y: f32| [center.x + x, center.y + y], ui.get_window_draw_list());
    if playing {
        for x in [-5.0, 1.0] {
            list.add_rect(at(x, -6.0), at(x + 4.0, 6.0), theme::TEXT).filled(true).build();
        }
    } else {
        list.add_triangle(at(-4.0, -6.5), at(6.0, 0.0), at(-4.0, 6.5), theme::TEXT).filled(true).build();
    }
    clicked
}
