//! Frame times, and the switches that change them.

use super::{
    Request, Session, View,
    baseline::{self, Baseline},
    stats::{KEPT_FRAMES, WHOLE_FRAME},
    theme,
    widgets::{self, right_aligned},
};
use crate::{document::Document, render::Pipeline};
use clap::ValueEnum;
use glam::{Vec2, vec2};
use imgui::{Condition, Ui, WindowFlags};

const GRAPH_HEIGHT: f32 = 90.0;

fn pass_color(name: &str) -> theme::Color {
    let rgb = match name {
        "pose" => 0xffc94f,
        "cull" => 0x4fd1b5,
        "skin" | "visibility" => 0xff8f6b,
        "toon" | "shade" => 0x8fa0ff,
        "outline" | "bin" => 0xe58be0,
        "blend" => 0x9bdc6b,
        "resolve" => 0x5fb8e8,
        "overlay" => 0x7a7f9e,
        "clear" => 0xb9bdd6,
        "springs" => 0xff7fa5,
        _ => 0xc9a987,
    };
    theme::color(rgb, 1.0)
}

pub fn card_width(session: &Session) -> f32 {
    if session.baseline.is_some() { baseline::WIDTH } else { 176.0 }
}

/// The frame rate and each pass's time, in the corner of the view. A brief one is just its first line.
pub fn card(ui: &Ui, view: View, session: &Session, is_brief: bool) {
    let width = card_width(session);
    let summary = &session.stats.digest;
    let window = widgets::fixed_window(ui, "timings", view.corner + vec2(view.size.x - 10.0, 10.0), Vec2::X);
    window.size([width, 0.0], Condition::Always).flags(widgets::FIXED | WindowFlags::NO_INPUTS).build(|| {
        let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([6.0, 1.0]));
        match summary.frame_ms.filter(|_| session.is_moving()) {
            Some(ms) => ui.text(format!("{:.*} fps", usize::from(ms > 100.0), 1e3 / ms)),
            None => ui.text_disabled("at rest"),
        }
        let total: f64 = summary.passes.iter().map(|pass| pass.1).sum();
        if total > 0.0 {
            right_aligned(ui, width - 12.0, &format!("GPU {total:.*} ms", if total < 10.0 { 2 } else { 0 }));
        }
        if is_brief {
            return;
        }
        if total > 0.0 {
            let mut corner = Vec2::from(ui.cursor_screen_pos()) + Vec2::Y * 3.0;
            ui.dummy([0.0, 12.0]);
            for (name, ms) in &summary.passes {
                let size = vec2((width - 24.0) * (ms / total) as f32, 6.0);
                block(ui, corner, size, pass_color(name));
                corner.x += size.x;
            }
        }
        let label = |name: &str| {
            if WHOLE_FRAME.contains(&name) {
                return ui.text(name);
            }
            block(ui, Vec2::from(ui.cursor_screen_pos()) + Vec2::Y * 6.0, Vec2::splat(8.0), pass_color(name));
            ui.dummy([8.0, 0.0]);
            ui.same_line();
            ui.text_disabled(name);
        };
        match &session.baseline {
            Some(baseline) => baseline.draw(ui, summary, &flags(session), label),
            None => summary.passes.iter().for_each(|(name, ms)| {
                label(name);
                right_aligned(ui, width - 12.0, &format!("{ms:.3}"));
            }),
        }
        if session.machine.device.is_software() {
            ui.text_colored(theme::WARNING, "drawn on the CPU");
        }
    });
}

fn block(ui: &Ui, corner: Vec2, size: Vec2, color: theme::Color) {
    ui.get_window_draw_list().add_rect(corner.to_array(), (corner + size).to_array(), color).filled(true).build();
}

pub fn draw(ui: &Ui, session: &mut Session) {
    widgets::hint(ui, &session.machine.device.name);
    graph(ui, session);
    figures(ui, session);

    let options = &mut session.options;
    widgets::choice(
        ui,
        "Pipeline",
        "How vertices get to the rasteriser. All give the same picture, but for a few pixels.",
        &mut options.pipeline,
        Pipeline::value_variants(),
    );
    let mut msaa = options.msaa > 1;
    widgets::row(ui, "4x MSAA", "", || ui.checkbox("##msaa", &mut msaa));
    options.msaa = if msaa { 4 } else { 1 };
    let help = "Draws distant models simpler, by at most this many pixels; 0 is off.";
    widgets::row(ui, "LOD", help, || widgets::bounded_slider(ui, &mut options.lod, [0.0, 8.0], "%.1f px"));
    widgets::choice(
        ui,
        "Present mode",
        "fifo waits for the display; the others do not.",
        &mut session.present_mode,
        &session.machine.present_modes,
    );
    let current = format!("{:.0}%  {}x{}", session.resolution * 100.0, options.size[0], options.size[1]);
    let scales = [25_u8, 50, 75, 100, 150, 200].map(|percent| (format!("{percent}%"), f32::from(percent) / 100.0));
    let picked = widgets::row(ui, "Resolution", "The picture's size, against the view's.", || {
        widgets::pick(ui, &current, scales)
    });
    session.resolution = picked.unwrap_or(session.resolution);

    let pins =
        ("Pin as baseline", "Keeps these timings. Change something, and the corner of the view shows the difference.");
    let buttons = [pins, ("Unpin", "")];
    match widgets::buttons(ui, &buttons[..1 + usize::from(session.baseline.is_some())]) {
        Some(0) => pin(session),
        Some(_) => session.baseline = None,
        None => {}
    }
    let label = if session.search.is_some() { "Stop the search" } else { "Find the largest crowd at 60 fps" };
    if widgets::buttons(ui, &[(label, "")]).is_some() && session.search.take().is_none() {
        session.start_crowd_search();
    }
    let record = ("Record a benchmark", "Times this scene, and saves the report in the working folder.");
    let copy = ("Copy command line", "The flags that give this scene, for the window, render or bench.");
    let clicked = widgets::buttons(ui, &[record, copy]);
    session.requests.extend(clicked.map(|index| [Request::RecordBenchmark, Request::CopyCommandLine][index].clone()));
}

/// What the window shows, at any time.
fn flags(session: &Session) -> Vec<String> {
    Document { time: 0.0, ..session.document() }.nearest_arguments()
}

/// Makes the frames since the last change the baseline.
fn pin(session: &mut Session) {
    let digest = &session.stats.digest;
    if digest.frames == 0 {
        return session.notices.inform("No frame has been timed since the last change");
    }
    session.notices.inform(format!("Pinned the medians of {} frame(s)", digest.frames));
    session.baseline = Some(Baseline::new(digest, flags(session)));
}

/// The passes stacked for each frame, under a line for the whole frame's time.
fn graph(ui: &Ui, session: &Session) {
    let (corner, size) = (Vec2::from(ui.cursor_screen_pos()), vec2(ui.content_region_avail()[0], GRAPH_HEIGHT));
    ui.dummy(size.to_array());
    if !ui.is_item_visible() {
        return;
    }
    widgets::tooltip(ui, "The line is each frame's time; the colours are its passes on the GPU.");
    let top = 1.4 * session.stats.digest.slow_ms.max(0.01);
    let (samples, step) = (&session.stats.samples, size.x / KEPT_FRAMES as f32);
    let at = |index: usize, ms: f64| {
        [
            corner.x + size.x - step * (samples.len() - index) as f32,
            corner.y + size.y * (1.0 - (ms / top).min(1.0) as f32),
        ]
    };
    block(ui, corner, size, theme::FIELD);
    let list = ui.get_window_draw_list();
    for (index, sample) in samples.iter().enumerate() {
        let mut below = 0.0;
        for (name, ms) in &sample.timing.passes {
            list.add_rect(at(index, below + ms), at(index + 1, below), pass_color(name)).filled(true).build();
            below += ms;
        }
    }
    let line = samples.iter().enumerate().filter_map(|(index, sample)| Some(at(index, sample.frame_ms?)));
    list.add_polyline(line.collect(), theme::TEXT).build();
    list.add_text([corner.x + 4.0, corner.y], theme::TEXT, format!("{top:.1} ms"));
}

fn figures(ui: &Ui, session: &Session) {
    let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([6.0, 2.0]));
    let right = ui.window_content_region_max()[0];
    let line = |label: &str, cells: &[String]| {
        ui.text_disabled(label);
        for (index, cell) in cells.iter().enumerate() {
            right_aligned(ui, right - 70.0 * (cells.len() - 1 - index) as f32, cell);
        }
    };
    line(&format!("ms, of {} frames", session.stats.digest.frames), &["median", "p95", "p99"].map(String::from));
    for (name, times) in &session.stats.digest.series {
        let cells = times.map(|times| [times.median, times.p95, times.p99].map(|ms| format!("{ms:.2}")));
        line(name, &cells.unwrap_or(["-"; 3].map(String::from)));
    }
    if let Some(last) = session.stats.samples.back().map(|sample| &sample.timing) {
        line("Triangles in", &[widgets::grouped(last.triangles_in)]);
        line("Drawn, with hulls", &[widgets::grouped(last.triangles_drawn)]);
        line("Pipeline in use", &[last.pipeline.to_string()]);
    }
    line("GPU memory", &[format!("{} MiB", widgets::grouped(session.machine.memory_bytes >> 20))]);
    ui.dummy([0.0, 4.0]);
}
