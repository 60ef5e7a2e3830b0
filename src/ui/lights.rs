//! The three lights: their rows in the sidebar, and their handles in the view.
//!
//! The handles lie on a map of all directions. Its middle is the eye, its inner circle is light from the side, and
//! its rim is light from straight behind.

use super::{Lens, Session, gizmo::SHADE, look, theme, widgets};
use crate::style::{Setting, ShadingModel, Value};
use glam::{Mat3, Quat, Vec2, Vec3, vec2};
use imgui::{Key, MouseButton, Ui};
use std::f32::consts::PI;

const NAMES: [&str; 3] = ["Key", "Fill", "Rim"];
const HANDLE_RADIUS: f32 = 12.0;
/// What a light that is off gets when it is moved, as moving it would show nothing.
const FIRST_INTENSITY: f32 = 0.5;

/// One light of the edited style.
struct Lamp {
    index: usize,
    /// The setting that aims it, and that setting's value.
    key: String,
    aim: Vec3,
    /// From the axes of `aim` to the camera's: right, up, and toward the eye.
    to_view: Mat3,
    color: Vec3,
    is_off: bool,
}

impl Lamp {
    fn new(session: &Session, index: usize) -> Self {
        let settings = session.edited.style.settings();
        let light = [&settings.light1, &settings.light2, &settings.light3][index];
        let is_point = index == 0 && settings.shading.model == ShadingModel::Steps;
        let (key, aim) = match is_point {
            true => ("steps.light_position".into(), settings.steps.light_position),
            false => (format!("light{}.direction", index + 1), light.direction),
        };
        let [right, up, forward] = session.camera.rolled_axes(session.roll);
        let follows_camera = light.follow_camera && !is_point;
        let to_view = if follows_camera { Mat3::IDENTITY } else { Mat3::from_cols(right, up, -forward).transpose() };
        Self { index, key, aim, to_view, color: light.color, is_off: light.intensity == 0.0 && !is_point }
    }

    /// Points it along a direction in the camera's axes, and sees to it that this shows.
    fn point(&self, session: &mut Session, direction: Vec3) {
        let aim = self.to_view.transpose() * direction.normalize_or(Vec3::Z) * self.aim.length().max(0.1);
        // Short numbers keep the style file readable.
        let changes = [
            Some((self.key.clone(), Value::Vector((aim * 1e4).round() / 1e4))),
            self.is_off.then(|| (format!("light{}.intensity", self.index + 1), Value::Number(FIRST_INTENSITY))),
            (self.index == 2).then(|| ("rim.one_sided".into(), Value::Flag(true))),
        ];
        for (key, value) in changes.into_iter().flatten() {
            session.put(None, Setting::find(&key).expect("the panels name only real settings"), value);
        }
    }
}

/// A direction in the camera's axes as a place on the map, whose radius is 1.
fn to_map(direction: Vec3) -> Vec2 {
    vec2(direction.x, -direction.y).normalize_or(Vec2::NEG_Y) * direction.normalize_or(Vec3::Z).z.acos() / PI
}

fn from_map(place: Vec2) -> Vec3 {
    let (sine, cosine) = (place.length().min(0.99) * PI).sin_cos();
    (vec2(place.x, -place.y).normalize_or_zero() * sine).extend(cosine)
}

#[derive(Default)]
pub struct Panel {
    /// Whether its rows are in the sidebar, which puts the handles in the view.
    pub is_open: bool,
    /// Index of the light that the rows are of.
    chosen: usize,
    /// From the pointer to the handle that it holds.
    grip: Option<Vec2>,
}

impl Panel {
    pub fn draw(&mut self, ui: &Ui, session: &mut Session) {
        self.is_open = true;
        self.chosen = widgets::tabs(ui, &NAMES.map(|name| (name, "")), self.chosen);
        let rows = look::Rows::new(session, None);
        for name in ["color", "intensity", "follow_camera"] {
            rows.by_key(ui, session, &widgets::title(name), &format!("light{}.{name}", self.chosen + 1));
        }
        let idles = self.chosen > 0 && !look::uses_bands(session);
        let hint = if idles { "This style has only the key light." } else { "Drag the lights in the view." };
        widgets::hint(ui, hint);
    }

    /// Call it right after the view's button. It says whether the drag on that is a light's.
    pub fn handles(&mut self, ui: &Ui, lens: Lens, session: &mut Session) -> bool {
        let (center, radius) = (lens.view.corner + lens.view.size / 2.0, 0.42 * lens.view.size.min_element());
        let lamps = [0, 1, 2].map(|index| Lamp::new(session, index));
        let place = |lamp: &Lamp| center + radius * to_map(lamp.to_view * lamp.aim);
        let pointer = Vec2::from(ui.io().mouse_pos);
        let near =
            lamps.iter().filter(|lamp| ui.is_item_hovered() && place(lamp).distance(pointer) < HANDLE_RADIUS + 3.0);
        let touched = near.min_by_key(|lamp| lamp.index != self.chosen);
        if let Some(lamp) = touched.filter(|_| ui.is_item_clicked()) {
            (self.chosen, self.grip) = (lamp.index, Some(place(lamp) - pointer));
        }
        self.grip.take_if(|_| !ui.is_mouse_down(MouseButton::Left));
        if let Some(grip) = self.grip.filter(|_| ui.io().mouse_delta != [0.0; 2] && !ui.is_item_activated()) {
            lamps[self.chosen].point(session, from_map((pointer + grip - center) / radius));
        } else if touched.is_some() {
            ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
        }

        let list = ui.get_window_draw_list();
        for (radius, label) in [(radius / 2.0, "from the side"), (radius, "from behind")] {
            for (color, thickness) in [(theme::color(0x151622, 0.35), 3.0), (theme::color(0xffffff, 0.8), 1.0)] {
                list.add_circle(center.to_array(), radius, color).num_segments(96).thickness(thickness).build();
            }
            widgets::badge(ui, &list, center + Vec2::Y * radius, label, theme::FAINT);
        }
        // The chosen one lies on top.
        for lamp in [1, 2, 3].map(|step| &lamps[(self.chosen + step) % 3]) {
            let (at, glow) = (place(lamp), if lamp.is_off { theme::FIELD } else { lamp.color.extend(1.0).into() });
            let rim = if lamp.index == self.chosen { theme::WARNING } else { SHADE };
            list.add_circle(at.to_array(), HANDLE_RADIUS + 1.5, SHADE).filled(true).build();
            list.add_circle(at.to_array(), HANDLE_RADIUS, rim).filled(true).build();
            list.add_circle(at.to_array(), HANDLE_RADIUS - 3.0, glow).filled(true).build();
            let label = format!("{}{}", NAMES[lamp.index], if lamp.is_off { " (off)" } else { "" });
            widgets::badge(ui, &list, at + Vec2::Y * (HANDLE_RADIUS + 14.0), &label, theme::TEXT);
        }
        self.grip.is_some()
    }
}

/// Index of the light that the held keys give a drag to.
pub fn held(ui: &Ui) -> Option<usize> {
    let numbered = [Key::Alpha1, Key::Alpha2, Key::Alpha3].into_iter().position(|key| ui.is_key_down(key));
    numbered.or((ui.io().key_ctrl || ui.is_key_down(Key::L)).then_some(0))
}

/// Rolls a light around the model as if it sat on a ball under the pointer.
pub fn roll(session: &mut Session, index: usize, angles: Vec2) {
    let lamp = Lamp::new(session, index);
    lamp.point(session, Quat::from_scaled_axis(glam::vec3(angles.y, angles.x, 0.0)) * (lamp.to_view * lamp.aim));
}

#[test]
fn a_handle_stays_where_it_is_dropped() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..100 {
        let place = Vec2::from_angle(random.f32() * 7.0) * (0.02 + 0.95 * random.f32());
        assert!(to_map(3.0 * from_map(place)).distance(place) < 1e-3, "{place}");
    }
    assert!(from_map(vec2(0.0, -0.5)).distance(Vec3::Y) < 1e-6);
}
