//! The pointer in the picture: orbit, pan, zoom, and the key light.

use super::{Session, View, pose, skeleton, widgets};
use crate::style::{Setting, ShadingModel, Value};
use glam::{Mat3, Quat, Vec2, vec2};
use imgui::{ButtonFlags, Condition, Key, MouseButton, StyleVar, Ui, WindowFlags};

const RADIANS_PER_POINT: f32 = 0.007;
const ZOOM_PER_NOTCH: f32 = 0.88;

pub fn draw(ui: &Ui, view: View, session: &mut Session, pose: &mut pose::Panel) {
    let bare = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
    let flags = WindowFlags::NO_BACKGROUND | WindowFlags::NO_BRING_TO_FRONT_ON_FOCUS | WindowFlags::NO_SCROLLBAR;
    let window = widgets::fixed_window(ui, "view", view.corner, Vec2::ZERO).flags(widgets::FIXED | flags);
    let window = window.size(view.size.to_array(), Condition::Always).begin();
    bare.end();
    let Some(_window) = window else { return };

    let any_button =
        ButtonFlags::MOUSE_BUTTON_LEFT | ButtonFlags::MOUSE_BUTTON_RIGHT | ButtonFlags::MOUSE_BUTTON_MIDDLE;
    ui.invisible_button_flags("picture", view.size.to_array(), any_button);
    let (io, before) = (ui.io(), session.camera);
    let (hovered, dragged) = (ui.is_item_hovered(), ui.is_item_active() && !ui.is_item_activated());
    let posing = (pose.is_open || session.shows_skeleton) && skeleton::draw(ui, view, session, pose);
    let drag = Vec2::from(io.mouse_delta);
    if dragged && !posing && drag != Vec2::ZERO {
        if io.key_shift || !ui.is_mouse_down(MouseButton::Left) {
            session.camera.pan(vec2(-drag.x, drag.y) / view.size.y);
        } else if io.key_ctrl || ui.is_key_down(Key::L) {
            drag_light(session, drag * RADIANS_PER_POINT);
        } else {
            session.camera.orbit(vec2(-drag.x, drag.y) * RADIANS_PER_POINT);
        }
    }
    if hovered && io.mouse_wheel != 0.0 {
        // What is under the pointer stays there.
        let factor = ZOOM_PER_NOTCH.powf(io.mouse_wheel);
        let offset = (Vec2::from(io.mouse_pos) - view.corner - view.size / 2.0) / view.size.y;
        session.camera.pan(vec2(offset.x, -offset.y) * (1.0 - factor));
        session.camera.zoom(factor);
    }
    session.framing &= session.camera == before;
    session.touring &= session.camera == before;
}

/// Rolls the light around the model as if it sat on a ball under the pointer.
fn drag_light(session: &mut Session, angles: Vec2) {
    let settings = session.edited.style.settings();
    let [right, up, forward] = session.camera.axes();
    let (key, light, in_view) = match settings.shading.model {
        ShadingModel::Steps => ("steps.light_position", settings.steps.light_position, false),
        _ => ("light1.direction", settings.light1.direction, settings.light1.follow_camera),
    };
    let axes = if in_view { Mat3::IDENTITY } else { Mat3::from_cols(right, up, -forward) };
    let turned = Quat::from_scaled_axis(axes * glam::vec3(angles.y, angles.x, 0.0)) * light;
    if let Ok(setting) = Setting::find(key) {
        // Short numbers keep the style file readable.
        session.put(None, setting, Value::Vector((turned * 1e4).round() / 1e4));
    }
}
