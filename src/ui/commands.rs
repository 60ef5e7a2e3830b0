//! The table of commands, from which the menus, the keys and the list of shortcuts all follow.

use super::{Panels, Purpose, Request, Session, theme, widgets};
use imgui::{Condition, Key, Ui, WindowFlags};

struct Command {
    menu: &'static str,
    label: &'static str,
    /// As users read it. `Ctrl+` and `Shift+` in it must be held with `key`.
    keys: &'static str,
    key: Option<Key>,
    run: fn(&mut Panels, &mut Session),
}

const fn command(
    menu: &'static str,
    label: &'static str,
    keys: &'static str,
    key: Key,
    run: fn(&mut Panels, &mut Session),
) -> Command {
    Command { menu, label, keys, key: Some(key), run }
}

const COMMANDS: [Command; 15] = [
    command("File", "Open…", "Ctrl+O", Key::O, |panels, session| panels.browse(Purpose::Open, session)),
    Command {
        menu: "File",
        label: "Open the built-in character",
        keys: "",
        key: None,
        run: |panels, _| panels.ask_before(Request::LoadModel(None)),
    },
    command("File", "Save style", "Ctrl+S", Key::S, |_, session| {
        session.requests.push(session.save_request())
    }),
    command("File", "Save style as…", "Ctrl+Shift+S", Key::S, |panels, session| {
        panels.browse(Purpose::SaveStyle, session)
    }),
    command("File", "Save a screenshot", "F12", Key::F12, |_, session| {
        session.requests.push(Request::Screenshot)
    }),
    command("File", "Quit", "Ctrl+Q", Key::Q, |panels, _| panels.ask_before(Request::Quit)),
    command("Edit", "Undo", "Ctrl+Z", Key::Z, |_, session| session.step(-1)),
    command("Edit", "Redo", "Ctrl+Shift+Z", Key::Z, |_, session| session.step(1)),
    command("", "Redo", "Ctrl+Y", Key::Y, |_, session| session.step(1)),
    command("Edit", "Copy the command line", "Ctrl+Shift+C", Key::C, |_, session| {
        session.requests.push(Request::CopyCommandLine)
    }),
    command("View", "Play or pause", "Space", Key::Space, |_, session| session.playing ^= true),
    command("View", "Frame the scene", "F", Key::F, |_, session| session.frame_scene()),
    command("View", "Show or hide the timings", "T", Key::T, |panels, _| {
        panels.remembered.hide_timings ^= true
    }),
    command("View", "Show or hide the panels", "H", Key::H, |panels, session| {
        panels.hidden ^= true;
        if panels.hidden {
            session.notices.inform("H brings the panels back");
        }
    }),
    command("Help", "Shortcuts", "F1", Key::F1, |panels, _| panels.shows_shortcuts ^= true),
];

const GESTURES: [(&str, &str); 5] = [
    ("Orbit", "Drag"),
    ("Pan", "Right, middle or Shift+drag"),
    ("Zoom", "Wheel"),
    ("Move the key light", "L+drag or Ctrl+drag"),
    ("Type a slider's value", "Ctrl+click"),
];

pub fn shortcuts(ui: &Ui, panels: &mut Panels, session: &mut Session) {
    let held = [
        ("Ctrl+", ui.io().key_ctrl || ui.io().key_super),
        ("Shift+", ui.io().key_shift),
        ("Alt+", ui.io().key_alt),
    ];
    for Command { keys, key, run, .. } in &COMMANDS {
        if key.is_some_and(|key| ui.is_key_pressed_no_repeat(key))
            && held.iter().all(|(name, down)| keys.contains(name) == *down)
        {
            run(panels, session);
        }
    }
}

/// Returns its height.
pub fn menu_bar(ui: &Ui, panels: &mut Panels, session: &mut Session) -> f32 {
    let Some(_bar) = ui.begin_main_menu_bar() else { return 0.0 };
    for title in ["File", "Edit", "View", "Help"] {
        let Some(_menu) = ui.begin_menu(title) else { continue };
        for Command { label, keys, run, .. } in COMMANDS.iter().filter(|command| command.menu == title) {
            let enabled =
                [("Undo", -1), ("Redo", 1)].iter().all(|(name, by)| name != label || session.can_step(*by));
            if ui.menu_item_config(label).shortcut(keys).enabled(enabled).build() {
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
    let window =
        ui.window("Shortcuts").position(ui.io().display_size.map(|side| side / 2.0), Condition::Appearing);
    window
        .position_pivot([0.5; 2])
        .flags(WindowFlags::ALWAYS_AUTO_RESIZE | WindowFlags::NO_COLLAPSE)
        .opened(shown)
        .build(|| {
            let keys = COMMANDS
                .iter()
                .filter(|command| command.key.is_some())
                .map(|command| (command.label, command.keys));
            for (label, keys) in GESTURES.into_iter().chain(keys) {
                ui.text(label.trim_end_matches('…'));
                ui.same_line_with_pos(220.0);
                ui.text_colored(theme::ACCENT, keys);
            }
        });
}
