//! Messages over the picture, and what the app is busy with.

use super::{Request, View, offers::Offers, theme, widgets};
use glam::{Vec2, vec2};
use imgui::{Ui, WindowFlags};
use std::time::{Duration, Instant};

const SHOWN_FOR: Duration = Duration::from_secs(5);

/// The last piece of news, which passes, and the last error, which stays. Both go to standard error too.
#[derive(Default)]
pub struct Notices {
    news: Option<(String, Instant)>,
    error: Option<String>,
    /// The work in hand, and when it began.
    pub busy: Option<(String, Instant)>,
    pub offers: Offers,
}

fn echo(text: impl ToString) -> String {
    use std::io::Write;
    let text = text.to_string().trim().replace(|c: char| c.is_control() && c != '\n', "\u{FFFD}");
    // The terminal may have closed long ago.
    _ = writeln!(std::io::stderr(), "inkhull: {text}");
    text
}

impl Notices {
    /// Says that something has worked, which puts the last error in the past.
    pub fn inform(&mut self, text: impl ToString) {
        (self.news, self.error) = (Some((echo(text), Instant::now() + SHOWN_FOR)), None);
    }

    pub fn error(&mut self, text: impl ToString) {
        if self.error.as_deref() != Some(text.to_string().trim()) {
            (self.news, self.error) = (None, Some(echo(text)));
        }
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.news.iter().map(|(text, _)| text).chain(&self.error).chain(self.offers.texts())
    }

    pub fn has_error(&self) -> bool {
        self.error.is_some()
    }

    /// When the picture must be drawn again for the news to pass.
    pub fn deadline(&self) -> Option<Instant> {
        self.news.as_ref().map(|(_, until)| *until)
    }
}

pub fn draw(ui: &Ui, view: View, Notices { news, error, busy, offers }: &mut Notices) -> Option<Request> {
    news.take_if(|(_, until)| *until <= Instant::now());
    if news.is_none() && error.is_none() && busy.is_none() && offers.is_empty() {
        return None;
    }
    let window = widgets::fixed_window(ui, "notices", view.corner + Vec2::splat(10.0), Vec2::ZERO);
    window.flags(widgets::FIXED | WindowFlags::ALWAYS_AUTO_RESIZE).build(|| {
        let _wrap = ui.push_text_wrap_pos_with_pos((view.size.x - 64.0).clamp(160.0, 520.0));
        let request = offers.draw(ui);
        if let Some((work, since)) = busy {
            let seconds = since.elapsed().as_secs_f32();
            ui.text(format!("{work}… {seconds:.1} s"));
            sweep(ui, seconds);
        }
        if let Some((text, _)) = news {
            ui.text(text);
        }
        if let Some(text) = error {
            ui.text_colored(theme::ERROR, text);
            if ui.button("Dismiss") {
                *error = None;
            }
        }
        request
    })?
}

/// A progress bar for work of unknown length.
fn sweep(ui: &Ui, seconds: f32) {
    let (corner, size) = (Vec2::from(ui.cursor_screen_pos()), vec2(220.0, 4.0));
    ui.dummy(size.to_array());
    let start = 0.35 - 0.35 * (3.0 * seconds).cos();
    for ([from, to], color) in [([0.0, 1.0], theme::FIELD), ([start, start + 0.3], theme::ACCENT)] {
        let [min, max] = [vec2(from, 0.0), vec2(to, 1.0)].map(|share| (corner + size * share).to_array());
        ui.get_window_draw_list().add_rect(min, max, color).filled(true).build();
    }
}
