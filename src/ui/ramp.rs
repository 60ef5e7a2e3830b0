//! The ramp editor: colour stops on a bar.

use super::{Purpose, Request, Session, look, theme, widgets};
use crate::style::{Gradient, Setting, ShadingModel, Stop, Value};
use glam::Vec2;
use imgui::Ui;

const BAR_HEIGHT: f32 = 28.0;
const HANDLE_RADIUS: f32 = 7.0;

#[derive(Default)]
pub struct Panel {
    /// Index of the stop that is being edited.
    stop: usize,
}

impl Panel {
    pub fn draw(&mut self, ui: &Ui, session: &mut Session) {
        look::Rows::new(session, None).by_key(ui, session, "Ramp", "ramp.image");
        let style = &session.edited.style;
        let name = &style.settings().ramp.image;
        let from_file = || style.picture(name).map(|picture| Gradient::from_picture(picture));
        let Some(before) = session.edited.ramp.clone().or_else(|| Gradient::built_in(name)).or_else(from_file) else {
            return;
        };
        let mut ramp = before.clone();

        self.bar(ui, &mut ramp);
        let stop = &mut ramp.stops[self.stop];
        widgets::row(ui, "Position", "From the dark end to the lit one.", || {
            widgets::bounded_slider(ui, &mut stop.position, [0.0, 1.0], "%.3f")
        });
        widgets::row(ui, "Colour", "", || {
            ui.color_edit3_config("##color", stop.color.as_mut()).display_mode(imgui::ColorEditDisplayMode::Hex).build()
        });
        widgets::row(ui, "Blend", "Blends between the stops, in place of hard steps.", || {
            ui.checkbox("##smooth", &mut ramp.smooth)
        });
        match widgets::buttons(
            ui,
            &[("Remove stop", ""), ("Save as PNG…", "Saves the ramp, and makes it the style's.")],
        ) {
            Some(0) if ramp.stops.len() > 1 => _ = ramp.stops.remove(self.stop),
            Some(1) => {
                session.edited.ramp = Some(ramp.clone());
                session.requests.push(Request::Browse(Purpose::SaveRamp));
            }
            _ => {}
        }
        if ramp != before {
            session.edited.ramp = Some(ramp);
            session.use_ramp_model();
        }
        if session.ramp_is_unsaved() {
            widgets::paragraph(ui, theme::WARNING, "This ramp is in no file yet.");
        } else {
            widgets::hint(ui, "Click the bar to add a stop. Editing switches to the ramp model.");
        }
    }

    /// A click takes the stop under it, or adds one; a drag moves it.
    fn bar(&mut self, ui: &Ui, ramp: &mut Gradient) {
        let corner = Vec2::from(ui.cursor_screen_pos()) + Vec2::X * HANDLE_RADIUS;
        let width = (ui.content_region_avail()[0] - 2.0 * HANDLE_RADIUS).max(1.0);
        ui.invisible_button("bar", [width + 2.0 * HANDLE_RADIUS, BAR_HEIGHT + HANDLE_RADIUS + 2.0]);
        let pointer = ((ui.io().mouse_pos[0] - corner.x) / width).clamp(0.0, 1.0);
        self.stop = self.stop.min(ramp.stops.len() - 1);
        if ui.is_item_activated() {
            let near = |stop: &Stop| (stop.position - pointer).abs() * width <= HANDLE_RADIUS;
            self.stop = ramp.stops.iter().rposition(near).unwrap_or_else(|| {
                ramp.stops.push(Stop { position: pointer, color: ramp.color_at(pointer) });
                ramp.stops.len() - 1
            });
        } else if ui.is_item_active() && ui.is_mouse_dragging_with_threshold(imgui::MouseButton::Left, 2.0) {
            ramp.stops[self.stop].position = pointer;
        }

        let list = ui.get_window_draw_list();
        for x in (0..width as u32).step_by(2).map(|x| x as f32) {
            let (from, to) = (corner + Vec2::X * x, corner + Vec2::new(x + 2.0, BAR_HEIGHT));
            list.add_rect(from.to_array(), to.to_array(), ramp.color_at(x / width).to_array()).filled(true).build();
        }
        for (index, stop) in ramp.stops.iter().enumerate() {
            let center = (corner + Vec2::new(stop.position * width, BAR_HEIGHT)).to_array();
            let rim = if index == self.stop { theme::WARNING } else { theme::PANEL };
            list.add_circle(center, HANDLE_RADIUS, stop.color.to_array()).filled(true).build();
            list.add_circle(center, HANDLE_RADIUS, rim).thickness(2.0).build();
        }
    }
}

impl Session {
    /// Makes the style's ramp show.
    pub fn use_ramp_model(&mut self) {
        if self.edited.style.settings().shading.model != ShadingModel::Ramp
            && let Ok(setting) = Setting::find("shading.model")
        {
            self.put(None, setting, Value::Text("ramp".into()));
        }
    }
}
