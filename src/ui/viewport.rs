//! The pointer in the picture: orbit, pan, zoom, clicks and the handles.

use super::{Lens, Panels, Session, View, lights, placing, selection, skeleton, widgets};
use glam::{Vec2, vec2};
use imgui::{ButtonFlags, Condition, MouseButton, StyleVar, Ui, WindowFlags};

const RADIANS_PER_POINT: f32 = 0.007;
const ZOOM_PER_NOTCH: f32 = 0.88;

impl Session {
    pub(super) fn lens(&self, view: View) -> Lens {
        let orthographic = self.orthographic && self.options.cull_camera.is_none();
        Lens { camera: self.camera, roll: self.roll, orthographic, view }
    }
}

/// The pointer counts in the `whole` view, of which the picture may fill only a part.
pub fn draw(ui: &Ui, [whole, view]: [View; 2], session: &mut Session, panels: &mut Panels) {
    let bare = ui.push_style_var(StyleVar::WindowPadding([0.0; 2]));
    let flags = WindowFlags::NO_BACKGROUND | WindowFlags::NO_BRING_TO_FRONT_ON_FOCUS | WindowFlags::NO_SCROLLBAR;
    let window = widgets::fixed_window(ui, "view", whole.corner, Vec2::ZERO).flags(widgets::FIXED | flags);
    let window = window.size(whole.size.to_array(), Condition::Always).begin();
    bare.end();
    let Some(_window) = window else { return };

    let any_button =
        ButtonFlags::MOUSE_BUTTON_LEFT | ButtonFlags::MOUSE_BUTTON_RIGHT | ButtonFlags::MOUSE_BUTTON_MIDDLE;
    ui.invisible_button_flags("picture", whole.size.to_array(), any_button);
    let (io, before) = (ui.io(), session.camera);
    let (hovered, dragged) = (ui.is_item_hovered(), ui.is_item_active() && !ui.is_item_activated());
    let has_come = io.mouse_delta != [0.0; 2] || io.mouse_wheel != 0.0 || ui.is_mouse_released(MouseButton::Left);
    panels.awaits_tooltip = has_come && !hovered;
    let lighting = panels.lights.is_open && panels.lights.handles(ui, session.lens(view), session);
    let pose = &mut panels.pose;
    let posing = (pose.is_open || session.shows_skeleton) && skeleton::draw(ui, session.lens(view), session, pose);
    let (lens, has_gizmo) = (session.lens(view), session.selection.is_shown && !panels.pose.is_open && !panels.hidden);
    let moving = has_gizmo && placing::handles(ui, lens, session);
    let is_taken = posing || lighting || moving;
    panels.is_clicking =
        !is_taken && (ui.is_item_clicked() || panels.is_clicking && !ui.is_mouse_dragging(MouseButton::Left));
    if panels.is_clicking && !ui.is_mouse_down(MouseButton::Left) {
        session.selection.asked =
            Some((Vec2::from(io.mouse_pos) - view.corner) / view.size).filter(|at| at.floor() == Vec2::ZERO);
        session.selection.is_shown &= session.selection.asked.is_some();
        panels.is_clicking = false;
    }
    let drag = Vec2::from(io.mouse_delta);
    if dragged && !is_taken && !panels.is_clicking && drag != Vec2::ZERO {
        if io.key_shift || !ui.is_mouse_down(MouseButton::Left) {
            session.camera.pan(vec2(-drag.x, drag.y) / view.size.y);
        } else if let Some(light) = lights::held(ui) {
            lights::roll(session, light, drag * RADIANS_PER_POINT);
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
    selection::flash(ui, lens, &mut session.selection);
    if has_gizmo {
        placing::toolbar(ui, whole, session);
    }
    if session.camera != before {
        session.camera_was_moved();
    }
}
