//! The export dialog. It takes the sidebar's place, so that the shot can be framed and keyed while it is open.

use super::{Purpose, Request, Session, View, camera, theme, widgets};
use crate::{
    film::{self, Format, Output, Progress},
    render::{Options, Renderer},
    style::Picture,
};
use glam::{Vec2, vec2};
use imgui::{Ui, WindowFlags};
use std::{path::PathBuf, sync::Arc};

const FORMATS: [(&str, Format); 6] = [
    ("PNG still", Format::Still),
    ("MP4 video", Format::Mp4),
    ("WebM video", Format::WebM),
    ("GIF", Format::Gif),
    ("Animated PNG", Format::Apng),
    ("Numbered PNGs", Format::Numbered),
];
const SIZES: [(&str, [u32; 2]); 9] = [
    ("720p, 16:9", [1280, 720]),
    ("1080p, 16:9", [1920, 1080]),
    ("4K, 16:9", [3840, 2160]),
    ("720p upright, 9:16", [720, 1280]),
    ("1080p upright, 9:16", [1080, 1920]),
    ("4K upright, 9:16", [2160, 3840]),
    ("Portrait, 4:5", [1080, 1350]),
    ("Square, 1:1", [1080, 1080]),
    ("Large square, 1:1", [4096, 4096]),
];
const RATES: [u16; 8] = [10, 12, 15, 24, 25, 30, 50, 60];

/// A colour, a picture's file, and that picture.
type Background = (Option<[u8; 3]>, Option<PathBuf>, Option<Arc<Picture>>);

#[derive(Default)]
pub struct Dialog {
    pub is_open: bool,
    /// Whether the output frame shows while it is closed too.
    pub(super) keeps_frame: bool,
    /// Whether the user wants to quit while an export runs.
    pub asks_to_stop: bool,
    format: Format,
    /// What transparency has taken the place of.
    left_out: Option<Background>,
}

impl Dialog {
    /// Whether the time bar is to show and play just what is exported.
    pub fn sets_up_a_film(&self) -> bool {
        self.is_open && self.format != Format::Still
    }

    pub(super) fn shows_frame(&self) -> bool {
        self.is_open || self.keeps_frame
    }

    pub(super) fn draw(&mut self, ui: &Ui, session: &mut Session) {
        ui.align_text_to_frame_padding();
        ui.text_colored(theme::ACCENT, "Export");
        ui.same_line_with_pos(ui.window_content_region_max()[0] - 60.0);
        self.is_open = !ui.button_with_size("Close", [60.0, 0.0]);
        widgets::tooltip(ui, "Ctrl+E");

        let current = FORMATS.iter().find(|(_, format)| *format == self.format).map_or("", |(name, _)| name);
        self.format = widgets::row(ui, "Format", "", || widgets::pick(ui, current, FORMATS)).unwrap_or(self.format);
        self.picture(ui, session);
        if self.format != Format::Still {
            timing(ui, session);
        }
        if self.format.has_sound() {
            sound(ui, session);
        }
        ui.separator();
        self.start(ui, session);
        ui.separator();
        camera::angle_of_view(ui, session);
        if self.format != Format::Still && camera::motion(ui, session) {
            camera::keys(ui, session);
        }
    }

    fn picture(&mut self, ui: &Ui, session: &mut Session) {
        let size = session.size_of_output();
        let current = SIZES.iter().find(|(_, preset)| *preset == size).map_or("custom", |(name, _)| name);
        let picked = widgets::row(ui, "Size", "", || widgets::pick(ui, current, SIZES));
        let typed = pair(ui, "Width, height", "", size).map(|size| size.map(|side| side.clamp(1, Options::MAX_SIDE)));
        if let Some(size) = picked.or(typed) {
            session.set_output_size(size);
        }

        let name = |factor: u32| if factor == 1 { "off".into() } else { format!("{factor} × {factor}") };
        let (factors, factor) =
            ((1..=Renderer::MAX_SUPERSAMPLING).map(|n| (name(n), n)), &mut session.export.supersample);
        let help = "Takes the mean of this many pictures, for smoother edges. The view does not show it.";
        *factor =
            widgets::row(ui, "Supersampling", help, || widgets::pick(ui, &name(*factor), factors)).unwrap_or(*factor);

        let mut is_clear = session.options.background.is_none() && session.background_file.is_none();
        let help = "Leaves the background out, which shows as a checkerboard.";
        if widgets::row(ui, "Transparent", help, || ui.checkbox("##clear", &mut is_clear)) {
            let Session { options, background_file, background, .. } = session;
            if is_clear {
                self.left_out = Some((options.background.take(), background_file.take(), background.take()));
            } else {
                let plain = (Options::default().background, None, None);
                (options.background, *background_file, *background) = self.left_out.take().unwrap_or(plain);
            }
        }
    }

    /// The button, and what it will write or why it cannot; or the progress.
    fn start(&self, ui: &Ui, session: &mut Session) {
        let output = session.output(Default::default(), self.format);
        let range = output.range.clone().unwrap_or(0..session.frame_count());
        let fault = output.check(session.options.background.is_none()).err();
        if let Some(progress) = &session.exporting {
            bar(ui, progress);
            return widgets::hint(ui, "What you change now is not in this export.");
        }
        let disabled = ui.begin_disabled(fault.is_some());
        let lit = ui.push_style_color(imgui::StyleColor::Button, theme::FILL);
        if widgets::buttons(ui, &[("Export…", "")]).is_some() {
            // What is written is what shows while the file is chosen.
            session.playing = false;
            if self.format != Format::Still {
                session.return_to_keys();
            }
            session.requests.push(Request::Browse(Purpose::Export(self.format, range.clone())));
        }
        drop((lit, disabled));
        let ([width, height], frames) = (self.format.padded(session.size_of_output()), range.len());
        let seconds = frames as f32 / f32::from(output.fps);
        match fault {
            Some(fault) => widgets::paragraph(ui, theme::WARNING, &format!("This cannot be written, as {fault}.")),
            None if self.format == Format::Still => widgets::hint(ui, &format!("{width} × {height}, as it is now")),
            None if frames == 1 => widgets::hint(ui, &format!("{width} × {height}, one frame")),
            None => widgets::hint(ui, &format!("{width} × {height}, {frames} frames, {seconds:.2} s")),
        }
    }

    /// The progress over the view, while the dialog is closed.
    pub(super) fn card(&self, ui: &Ui, view: View, session: &Session) {
        let Some(progress) = session.exporting.as_ref().filter(|_| !self.is_open) else { return };
        let window = widgets::fixed_window(ui, "exporting", view.corner + vec2(10.0, view.size.y - 56.0), Vec2::Y);
        window.flags(widgets::FIXED | WindowFlags::ALWAYS_AUTO_RESIZE).build(|| {
            ui.text("Exporting");
            bar(ui, progress);
        });
    }

    /// Quits once the export has ended, or the user has stopped it.
    pub(super) fn ask_to_stop(&mut self, ui: &Ui, session: &mut Session) {
        self.asks_to_stop = widgets::modal(ui, "An export is running", || {
            if let Some(progress) = session.exporting.as_ref().filter(|progress| !progress.is_cancelled()) {
                ui.text("inkhull quits when it is done, or when you cancel it.");
                bar(ui, progress);
                return widgets::buttons(ui, &[("Do not quit", "Escape")]).is_none();
            }
            // An export that has failed has something to say first.
            session.requests.extend((!session.notices.has_error()).then_some(Request::Quit));
            false
        });
    }
}

impl Session {
    /// What the dialog's settings make of a file.
    pub fn output(&self, path: PathBuf, format: Format) -> Output {
        Output::of(&self.export, path, format)
    }

    /// What files are called after, until the scene has one.
    pub(super) fn name_of_lead(&self) -> String {
        let lead = self.cast.members.get(self.stage.lead()).unwrap_or(self.member());
        lead.actor.name.clone().unwrap_or_else(|| lead.model.name.clone())
    }

    /// A first guess at an output's name.
    pub(super) fn name_of_output(&self, format: Format) -> String {
        let of_file = self.scene_file().and_then(|path| Some(path.file_prefix()?.to_string_lossy().into_owned()));
        let number = if format == Format::Numbered { "-####" } else { "" };
        format!("{}{number}.{}", of_file.unwrap_or_else(|| self.name_of_lead()), format.extensions()[0])
    }

    /// Whether an export runs that has not been cancelled.
    pub fn is_exporting(&self) -> bool {
        self.exporting.as_ref().is_some_and(|progress| !progress.is_cancelled())
    }
}

/// Two whole numbers, whenever one is typed.
fn pair(ui: &Ui, label: &str, help: &str, mut numbers: [u32; 2]) -> Option<[u32; 2]> {
    widgets::row(ui, label, help, || ui.input_scalar_n("##pair", &mut numbers).build()).then_some(numbers)
}

fn timing(ui: &Ui, session: &mut Session) {
    let name = |fps: u16| format!("{fps} a second");
    let (export, rates) = (&mut session.export, RATES.map(|fps| (name(fps), fps)));
    if let Some(fps) = widgets::row(ui, "Frame rate", "", || widgets::pick(ui, &name(export.fps), rates)) {
        *export = film::at_rate(export, fps);
    }
    length(ui, session);
    session.fit_range();
    let whole = [0, session.frame_count() - 1];
    let help = "The first and the last frame that are written, counted from 0.";
    let shown = session.export.range.unwrap_or(whole);
    if let Some([first, last]) = pair(ui, "Range", help, shown) {
        // A number that is half typed must not move the other.
        session.export.range = Some([first.min(shown[1]), last.max(shown[0])]);
    }
    session.export.range.take_if(|_| widgets::reset(ui, "range", true));
    session.fit_range();
    session.export.range.take_if(|ends| *ends == whole);
}

pub fn length(ui: &Ui, session: &mut Session) {
    let mut seconds = session.seconds() as f32;
    let help = "By default, one loop of the longest clip or of the camera. Ctrl+click to type a number.";
    if widgets::row(ui, "Length", help, || widgets::slider(ui, &mut seconds, [0.0, 30.0], "%.1f s")) {
        session.export.frames = Some(film::frames_in(seconds, session.export.fps));
    }
    session.export.frames.take_if(|_| widgets::reset(ui, "length", true));
}

fn sound(ui: &Ui, session: &mut Session) {
    let name = session.export.sound.as_deref().map_or("none".into(), widgets::file_name);
    let (label, help) =
        (format!("{}###sound", widgets::plain(&name)), "It starts at time 0, and is heard only in the video.");
    if widgets::row(ui, "Sound", help, || ui.button_with_size(label, [widgets::field_width(ui), 0.0])) {
        session.requests.push(Request::Browse(Purpose::Sound));
    }
    session.export.sound.take_if(|_| widgets::reset(ui, "sound", true));
}

/// How far the export has come, and its Cancel.
fn bar(ui: &Ui, progress: &Progress) {
    let (done, all) = (progress.bar.position(), progress.bar.length());
    let text = match all {
        _ if progress.is_cancelled() => "Cancelling".into(),
        Some(all) if done == all => "Finishing".into(),
        Some(all) if done > 1 => format!("{done} of {all}, {:#} left", indicatif::HumanDuration(progress.bar.eta())),
        _ => "Starting".into(),
    };
    let _color = ui.push_style_color(imgui::StyleColor::PlotHistogram, theme::FILL);
    let share = all.map_or(0.0, |all| done as f32 / all as f32);
    let corner = Vec2::from(ui.cursor_screen_pos());
    imgui::ProgressBar::new(share).size([236.0, 0.0]).overlay_text("").build(ui);
    ui.get_window_draw_list().add_text((corner + vec2(8.0, 3.0)).to_array(), theme::TEXT, text);
    ui.same_line();
    if ui.button("Cancel") {
        progress.cancel();
    }
}
