//! Puts the panels in their places.

use super::{
    Panels, Session, View, character, commands, debug, look, materials, motion, notices, output_frame, performance,
    timeline, unsaved, viewport, widgets,
};
use glam::{Vec2, vec2};
use imgui::{Condition, StyleVar, TreeNodeFlags, Ui, WindowFlags};
use std::collections::BTreeSet;

const SIDEBAR_WIDTH: f32 = 340.0;

impl Panels {
    /// Lays out one frame, and returns the top left and the bottom right corner of the picture.
    pub fn draw(&mut self, ui: &Ui, session: &mut Session) -> [Vec2; 2] {
        let window = Vec2::from(ui.io().display_size);
        self.takes_text = ui.io().want_text_input;
        let mut corner = Vec2::ZERO;
        (self.pose.is_open, self.lights.is_open) = (false, false);
        if !self.hidden {
            corner = vec2(SIDEBAR_WIDTH.min(window.x - 1.0), commands::menu_bar(ui, self, session));
            let _square = ui.push_style_var(StyleVar::WindowRounding(0.0));
            widgets::fixed_window(ui, "sidebar", vec2(0.0, corner.y), Vec2::ZERO)
                .size([corner.x, window.y - corner.y], Condition::Always)
                .bg_alpha(1.0)
                .flags(widgets::FIXED | WindowFlags::NO_BRING_TO_FRONT_ON_FOCUS)
                .build(|| if self.export.is_open { self.export.draw(ui, session) } else { self.sidebar(ui, session) });
        }
        let view = View { corner, size: (window - corner).max(Vec2::ONE) };
        let frame = self.export.shows_frame().then(|| output_frame::draw(ui, view, session.size_of_output()));
        let shape = frame.map_or(view.size, |_| Vec2::from(session.size_of_output().map(|side| side as f32)));
        let picture = frame.unwrap_or(view);
        session.set_aspect(shape.x / shape.y);
        viewport::draw(ui, [view, picture], session, self);
        if !self.hidden {
            timeline::draw(ui, view, session, self.export.sets_up_a_film());
            self.export.card(ui, view, session);
            if !self.remembered.hide_timings && frame.is_none() || session.baseline.is_some() {
                // Whoever places and poses characters needs the corner more than the passes.
                let is_open = |title: &str| self.remembered.open_sections.contains(title);
                let is_measuring = is_open("Performance") || session.baseline.is_some();
                performance::card(ui, view, session, (is_open("Scene") || is_open("Pose")) && !is_measuring);
            }
        }
        let beside_card = View { size: view.size - Vec2::X * performance::card_width(session), ..view };
        session.requests.extend(notices::draw(ui, beside_card, &mut session.notices));
        commands::list(ui, &mut self.shows_shortcuts);
        if let Some(browser) = &mut self.browser {
            if !browser.draw(ui, session) {
                self.browser = None;
            }
        } else if self.export.asks_to_stop {
            self.export.ask_to_stop(ui, session);
        } else if session.requests.is_empty() {
            unsaved::dialog(ui, &mut self.at_stake, session);
        }
        [picture.corner, picture.corner + picture.size]
    }

    fn sidebar(&mut self, ui: &Ui, session: &mut Session) {
        look::essentials(ui, session);
        ui.spacing();
        motion::essentials(ui, session);
        ui.spacing();
        let open = &mut self.remembered.open_sections;
        section(ui, open, "Scene", || self.outliner.draw(ui, session, &mut self.lights));
        section(ui, open, "All settings", || look::all_settings(ui, session, None));
        section(ui, open, "Materials", || materials::draw(ui, session));
        section(ui, open, "Ramp editor", || self.ramp.draw(ui, session));
        section(ui, open, "Character", || character::draw(ui, session));
        section(ui, open, "Pose", || self.pose.draw(ui, session));
        section(ui, open, "Camera and crowd", || motion::staging(ui, session));
        section(ui, open, "Performance", || performance::draw(ui, session));
        section(ui, open, "Debug", || debug::draw(ui, session));
    }
}

/// A part of the sidebar that folds away.
fn section(ui: &Ui, open: &mut BTreeSet<String>, title: &str, contents: impl FnOnce()) {
    let flags = TreeNodeFlags::FRAMED | TreeNodeFlags::NO_TREE_PUSH_ON_OPEN;
    let header = ui.tree_node_config(title).flags(flags).opened(open.contains(title), Condition::Always);
    if header.push().is_some() {
        let (_id, top) = (ui.push_id(title), ui.item_rect_min()[1] - ui.window_pos()[1]);
        contents();
        ui.spacing();
        if open.insert(title.into()) {
            // It scrolls into view, as far as its title stays there.
            let overhang = ui.cursor_screen_pos()[1] - ui.io().display_size[1];
            ui.set_scroll_y(ui.scroll_y() + overhang.min(top - 8.0).max(0.0));
        }
    } else {
        open.remove(title);
    }
}
