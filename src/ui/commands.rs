//! The table of commands, from which the menus, the keys and the list of shortcuts all follow.

use super::{Panels, Purpose, Request, Session, gizmo::Tool, theme, widgets};
use imgui::{Condition, Key, Ui, WindowFlags};

/// Its menu, its label, its keys, and what it does.
type Command = (&'static str, &'static str, &'static str, fn(&mut Panels, &mut Session));

const COMMANDS: &[Command] = &[
    ("File", "Open…", "Ctrl+O", |panels, session| panels.browse(Purpose::Open, session)),
    ("File", "Open a motion…", "Ctrl+M", |panels, session| panels.browse(Purpose::Motion, session)),
    ("File", "Add a model…", "Ctrl+I", |panels, session| panels.browse(Purpose::Add, session)),
    ("File", "Open the built-in character", "", |_, session| session.requests.push(Request::NewScene)),
    ("File", "Save scene", "Ctrl+S", |_, session| session.requests.push(session.save_scene())),
    ("File", "Save scene as…", "Ctrl+Shift+S", |panels, session| panels.browse(Purpose::SaveScene, session)),
    ("File", "Save style", "Ctrl+S", |_, session| session.requests.push(session.save_style())),
    ("File", "Save style as…", "Ctrl+Shift+S", |panels, session| panels.browse(Purpose::SaveStyle, session)),
    ("File", "Export a still or a video…", "Ctrl+E", |panels, _| {
        (panels.export.is_open, panels.hidden) = (panels.hidden || !panels.export.is_open, false);
    }),
    ("File", "Save a screenshot", "F12", |_, session| session.requests.push(Request::Screenshot)),
    ("File", "Quit", "Ctrl+Q", |_, session| session.requests.push(Request::Quit)),
    ("Edit", "Undo", "Ctrl+Z", |_, session| session.step(-1)),
    ("Edit", "Redo", "Ctrl+Shift+Z", |_, session| session.step(1)),
    ("", "Redo", "Ctrl+Y", |_, session| session.step(1)),
    ("Edit", "Duplicate", "Ctrl+D", |_, session| session.duplicate()),
    ("Edit", "Remove", "Delete", |_, session| session.remove()),
    ("", "Move what is selected", "W", |_, session| session.use_tool(Tool::Move)),
    ("", "Turn it", "E", |_, session| session.use_tool(Tool::Turn)),
    ("", "Scale it", "R", |_, session| session.use_tool(Tool::Scale)),
    ("Edit", "Add a camera key", "K", |_, session| session.add_key()),
    ("Edit", "Copy the command line", "Ctrl+Shift+C", |_, session| session.requests.push(Request::CopyCommandLine)),
    ("View", "Play or pause", "Space", |_, session| session.playing ^= true),
    ("View", "Frame the scene", "F", |_, session| session.frame_scene()),
    ("View", "Show or hide the output frame", "O", |panels, _| panels.export.keeps_frame ^= true),
    ("View", "Show or hide the timings", "T", |panels, _| panels.remembered.hide_timings ^= true),
    ("View", "Show or hide the panels", "H", |panels, session| {
        panels.hidden ^= true;
        if panels.hidden {
            session.notices.inform("H brings the panels back");
        }
    }),
    ("Help", "Shortcuts", "F1", |panels, _| panels.shows_shortcuts ^= true),
];

const GESTURES: &[(&str, &str)] = &[
    ("Select an actor and a material", "Click"),
    ("Orbit", "Drag"),
    ("Pan", "Right, middle or Shift+drag"),
    ("Zoom", "Wheel"),
    ("Move the key light", "L+drag or Ctrl+drag"),
    ("Move the fill or the rim light", "2+drag or 3+drag"),
    ("Type a slider's value", "Ctrl+click"),
];

/// The keys that save go to the style, until there is a scene to save.
fn has_keys(label: &str, session: &Session) -> bool {
    let saves = |what| label.strip_prefix("Save ").is_some_and(|rest| rest.starts_with(what));
    !(saves("scene") && !session.is_scene() || saves("style") && session.is_scene())
}

impl Panels {
    /// Runs the command that has these keys, such as `Ctrl+Shift+S`, and says whether it did. A dialog or a
    /// text field keeps the keys for itself.
    pub fn press(&mut self, keys: &str, session: &mut Session) -> bool {
        let has_dialog = self.browser.is_some() || self.at_stake.is_some() || self.export.asks_to_stop;
        let is_free = !has_dialog && !self.takes_text && !session.selection.is_held();
        let command = COMMANDS
            .iter()
            .find(|command| is_free && command.2.eq_ignore_ascii_case(keys) && has_keys(command.1, session));
        command.inspect(|(.., run)| run(self, session)).is_some()
    }
}

/// Returns its height.
pub fn menu_bar(ui: &Ui, panels: &mut Panels, session: &mut Session) -> f32 {
    let Some(_bar) = ui.begin_main_menu_bar() else { return 0.0 };
    for title in ["File", "Edit", "View", "Help"] {
        let Some(_menu) = ui.begin_menu(title) else { continue };
        for (_, label, keys, run) in COMMANDS.iter().filter(|command| command.0 == title) {
            let enabled = [("Undo", -1), ("Redo", 1)].iter().all(|(name, by)| name != label || session.can_step(*by));
            if ui
                .menu_item_config(label)
                .shortcut(if has_keys(label, session) { keys } else { "" })
                .enabled(enabled)
                .build()
            {
                run(panels, session);
            }
            if *label == "Open…" {
                recent(ui, panels, session);
            }
        }
    }
    let (room, hint) = (ui.window_size(), "Drag to orbit  ·  drop a model to open it  ·  F1 for shortcuts");
    let start = room[0] - ui.calc_text_size(hint)[0] - 12.0;
    if start > ui.cursor_pos()[0] {
        ui.set_cursor_pos([start, ui.cursor_pos()[1]]);
        ui.text_disabled(hint);
    }
    room[1]
}

fn recent(ui: &Ui, panels: &Panels, session: &mut Session) {
    let recent = &panels.remembered.recent;
    let Some(_menu) = ui.begin_menu_with_enabled("Open recent", !recent.is_empty()) else { return };
    for (index, path) in recent.iter().enumerate() {
        let _id = ui.push_id_usize(index);
        let folder = path.parent().map(widgets::file_name).unwrap_or_default();
        if ui.menu_item_config(widgets::plain(&widgets::file_name(path))).shortcut(folder).build() {
            session.requests.push(Request::Chosen(Purpose::Open, path.clone()));
        }
    }
}

pub fn list(ui: &Ui, shown: &mut bool) {
    *shown &= !ui.is_key_pressed(Key::Escape);
    if !*shown {
        return;
    }
    let window = ui.window("Shortcuts").position(ui.io().display_size.map(|side| side / 2.0), Condition::Appearing);
    window
        .position_pivot([0.5; 2])
        .flags(WindowFlags::ALWAYS_AUTO_RESIZE | WindowFlags::NO_COLLAPSE)
        .opened(shown)
        .build(|| {
            let keys = COMMANDS.iter().map(|&(_, label, keys, _)| (label, keys)).filter(|(_, keys)| !keys.is_empty());
            for (label, keys) in GESTURES.iter().copied().chain(keys) {
                ui.text(label.trim_end_matches('…'));
                ui.same_line_with_pos(250.0);
                ui.text_colored(theme::ACCENT, keys);
            }
        });
}
