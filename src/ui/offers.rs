//! What a window offers when it starts: work that was never saved, and the last scene.

use super::{Request, theme, widgets};
use imgui::Ui;
use std::time::SystemTime;

#[derive(Default)]
pub struct Offers {
    /// The title and the time of each copy that a window has left behind, the newest last.
    pub unsaved: Vec<(String, SystemTime)>,
    /// The title of the last scene, until something is opened or changed.
    pub last_scene: Option<String>,
    /// Whether Discard has been clicked, and waits for a second word.
    is_asking: bool,
}

impl Offers {
    pub fn is_empty(&self) -> bool {
        self.unsaved.is_empty() && self.last_scene.is_none()
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.unsaved.iter().map(|(title, _)| title).chain(&self.last_scene)
    }

    /// Shows one offer at a time.
    pub fn draw(&mut self, ui: &Ui) -> Option<Request> {
        let Some((title, time)) = self.unsaved.last() else {
            let reopens = ui.button(format!("Reopen {}", widgets::plain(self.last_scene.as_ref()?)));
            ui.same_line();
            self.last_scene.take_if(|_| ui.button("×"));
            return reopens.then_some(Request::ReopenLast);
        };
        let age = indicatif::HumanDuration(time.elapsed().unwrap_or_default());
        let more = if self.unsaved.len() > 1 { format!(" (1 of {})", self.unsaved.len()) } else { String::new() };
        ui.text_colored(theme::WARNING, format!("Unsaved work from {age} ago{more}"));
        let clicked = if self.is_asking {
            // The second half of a double click on Discard finds no button.
            let keeps = ui.button("Keep it");
            let discards = ui.button("Delete it for good");
            self.is_asking = !keeps && !discards;
            discards.then_some(Request::DiscardRecovery)
        } else {
            let recovers = ui.button("Recover");
            ui.same_line();
            let waits = ui.button("Later");
            widgets::tooltip(ui, "It is offered again at the next start.");
            ui.same_line();
            self.is_asking = ui.button("Discard…");
            recovers.then_some(Request::Recover).or(waits.then_some(Request::PutOffRecovery))
        };
        widgets::hint(ui, title);
        clicked
    }
}
