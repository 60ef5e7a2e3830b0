//! Hands input to imgui and to the shortcuts in order, however slow the frames are.
//!
//! imgui looks at keys and buttons once a frame. If a frame took all that had come, a quick click would be
//! lost, a drag would end short of the pointer, and Ctrl could be up again before its letter was seen.

use super::shell::Shell;
use crate::ui::{Panels, Session};
use std::collections::VecDeque;
use winit::{
    event::{KeyEvent, WindowEvent},
    keyboard::{Key, ModifiersState, PhysicalKey},
};

#[derive(Default)]
pub struct Input {
    pub queue: VecDeque<WindowEvent>,
    held: ModifiersState,
}

impl Input {
    /// Passes on as many events as one frame can tell apart.
    pub fn deliver(&mut self, shell: &mut Shell, panels: &mut Panels, session: &mut Session) {
        let mut moved = false;
        while let Some(event) =
            self.queue.pop_front_if(|event| !(moved && matches!(event, WindowEvent::MouseInput { .. })))
        {
            let mut needs_a_frame = false;
            match &event {
                WindowEvent::CursorMoved { .. } => moved = true,
                WindowEvent::MouseInput { .. } => needs_a_frame = true,
                WindowEvent::ModifiersChanged(held) => self.held = held.state(),
                WindowEvent::KeyboardInput { event: key, is_synthetic, .. } => {
                    let is_fresh = key.state.is_pressed() && !key.repeat && !is_synthetic;
                    if is_fresh && panels.press(&chord(key, self.held), session) {
                        break;
                    }
                    let is_typing = matches!(key.logical_key, Key::Character(_))
                        && !self.held.control_key()
                        && !self.held.super_key();
                    needs_a_frame = !key.repeat && !is_typing;
                }
                _ => {}
            }
            shell.pass_on(event);
            if needs_a_frame {
                break;
            }
        }
    }
}

/// A key with the modifiers that are held, such as `Ctrl+Shift+S`.
fn chord(event: &KeyEvent, held: ModifiersState) -> String {
    let key = match (&event.logical_key, event.physical_key) {
        (Key::Character(letter), _) if letter.is_ascii() => letter.to_string(),
        (Key::Named(name), _) => format!("{name:?}"),
        // In a layout without Latin letters, a key goes by its place.
        (_, PhysicalKey::Code(code)) => format!("{code:?}").replace("Key", ""),
        _ => "?".into(),
    };
    let prefixes =
        [("Ctrl+", held.control_key() || held.super_key()), ("Alt+", held.alt_key()), ("Shift+", held.shift_key())];
    prefixes.into_iter().filter_map(|(prefix, down)| down.then_some(prefix)).chain([key.as_str()]).collect()
}
