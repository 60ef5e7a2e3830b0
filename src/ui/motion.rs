//! Clip, crowd and camera, and the bar that plays the clip.

use super::{Purpose, Request, Session, View, theme, widgets};
use crate::document::{Choice, CrowdKind};
use clap::ValueEnum;
use glam::{U8Vec3, Vec2, Vec3, vec2};
use imgui::{Condition, Ui};

pub fn essentials(ui: &Ui, session: &mut Session) {
    if session.cast.members.len() > 1 {
        let names = session.cast.names();
        let help = "Whom the clip and the sections below belong to.";
        let picked =
            widgets::row(ui, "Selected", help, || widgets::pick(ui, &names[session.selected], names.iter().zip(0..)));
        picked.into_iter().for_each(|member| session.select(member));
    }

    let member = session.member();
    let name = |clip: Option<usize>| clip.map_or("none (rest pose)", |clip| &member.model.clips[clip].name);
    let clips = member.repertoire.clips(&member.model).map(Some).chain([None]).map(|clip| (name(clip), clip));
    let help = "Hold Ctrl to play another along with it.";
    if let Some(clip) = widgets::row(ui, "Clip", help, || widgets::pick(ui, name(member.clip), clips)) {
        let mut choice = member.choice();
        choice.clips.retain(|&other| ui.io().key_ctrl && clip.is_some_and(|clip| clip != other));
        choice.clips.extend(clip);
        let was_still = member.clip.is_none();
        session.member_mut().choose(choice);
        session.time = 0.0;
        if was_still {
            session.yield_to_clip(session.selected);
        }
    }

    // A slip of the hand must not give a CPU minutes of work for each frame.
    let far_end = if session.machine.device.is_software() { 1000 } else { 100_000 };
    let far_end = far_end.min(session.machine.largest_crowd).max(2) as u32;
    let mut count = session.own_crowd().count as u32;
    let help = "How many characters there are, each posed and skinned on its own. Ctrl+click to type a number.";
    if widgets::row(ui, "Crowd", help, || widgets::count_slider(ui, &mut count, [1, far_end])) {
        (session.own_crowd().count, session.framing, session.search) = (count.max(1) as usize, true, None);
    }
}

pub fn staging(ui: &Ui, session: &mut Session) {
    let mut fov = session.camera.fov;
    if widgets::row(ui, "Angle of view", "", || widgets::bounded_slider(ui, &mut fov, [5.0, 100.0], "%.0f°")) {
        // The subject keeps its size.
        let height = session.camera.view_height();
        session.camera.fov = fov;
        session.camera.zoom(height / session.camera.view_height());
    }

    let mut color = U8Vec3::from(session.options.background.unwrap_or_default()).as_vec3() / 255.0;
    let picker = ui.color_edit3_config("##color", color.as_mut()).display_mode(imgui::ColorEditDisplayMode::Hex);
    if widgets::row(ui, "Background", "", || picker.build()) {
        session.options.background = Some((color.clamp(Vec3::ZERO, Vec3::ONE) * 255.0).round().as_u8vec3().into());
    }

    let name = session.background_file.as_deref().map_or("none".into(), widgets::file_name);
    let help = "A picture that fills the background. It keeps its shape, so two of its sides may be cut off.";
    if widgets::row(ui, "Picture behind", help, || {
        ui.button_with_size(widgets::plain(&name), [widgets::field_width(ui), 0.0])
    }) {
        session.requests.push(Request::Browse(Purpose::Background));
    }
    if widgets::reset(ui, "picture", session.background_file.is_some()) {
        (session.background_file, session.background) = (None, None);
    }

    let (before, help) = (*session.own_crowd(), "Whether the characters stay on their grid, or walk about on it.");
    widgets::choice(ui, "Crowd kind", help, &mut session.own_crowd().kind, CrowdKind::value_variants());
    let (kind, is_shared) = (session.own_crowd().kind, session.member().actor.fills_crowd());
    for (index, member) in session.cast.members.iter_mut().enumerate().filter(|_| kind != before.kind) {
        if member.is_figure() && (index == session.selected || is_shared && member.actor.fills_crowd()) {
            member.change_crowd(before.kind, kind);
        }
    }
    if before.count > 1 || is_shared && session.cast.members.len() > 1 || kind == CrowdKind::Wander {
        let mut spacing = session.stage.spacing;
        let range = [0.0, 4.0 * session.bounds.size().y];
        if widgets::row(ui, "Spacing", "The distance between neighbours.", || {
            widgets::slider(ui, &mut spacing, range, "%.2f")
        }) {
            session.own_crowd().spacing = Some(spacing.max(0.0));
        }
        session.own_crowd().spacing.take_if(|_| widgets::reset(ui, "spacing", true));
    }
    let Choice { clips, mut in_place } = session.member().choice();
    let help = "Plays the clip without its travel over the ground.";
    if !clips.is_empty() && widgets::row(ui, "In place", help, || ui.checkbox("##in place", &mut in_place)) {
        session.member_mut().choose(Choice { clips, in_place });
    }
    if widgets::buttons(ui, &[("Frame the scene", "F")]).is_some() {
        session.frame_scene();
    }
    let kinds = crate::document::Scenery::value_variants();
    widgets::choice(ui, "Scenery", "What stands among the crowd.", &mut session.own_crowd().scenery, kinds);
    let help = "The camera moves through the crowd and cuts, or follows the VMD camera that was last opened.";
    widgets::row(ui, "Camera tour", help, || ui.checkbox("##tour", &mut session.touring));
}

/// Play, scrub and speed, along the bottom of the view.
pub fn transport(ui: &Ui, view: View, session: &mut Session) {
    let member = session.member();
    let Some(clip) = member.clip.map(|clip| &member.model.clips[clip]).filter(|clip| clip.duration > 0.0) else {
        return;
    };
    let (duration, mut time) = (clip.duration, clip.wrap(session.time));
    let _padding = ui.push_style_var(imgui::StyleVar::WindowPadding([8.0, 6.0]));
    let bar = widgets::fixed_window(
        ui,
        "transport",
        view.corner + view.size * vec2(0.5, 1.0) - Vec2::Y * 10.0,
        vec2(0.5, 1.0),
    );
    bar.size([(view.size.x - 20.0).min(520.0), ui.frame_height() + 12.0], Condition::Always).build(|| {
        session.playing ^= play_button(ui, session.playing);
        ui.same_line();
        ui.set_next_item_width(-92.0);
        let id = ui.push_id("time");
        // The end of a loop is its start again.
        if widgets::bounded_slider(ui, &mut time, [0.0, duration * 0.9999], &format!("%.2f / {duration:.2} s")) {
            (session.time, session.playing) = (time.into(), false);
        }
        id.end();
        ui.same_line();
        ui.set_next_item_width(-1.0);
        let speeds = [0.1, 0.25, 0.5, 1.0, 1.5, 2.0, 4.0].map(|speed| (format!("{speed}×"), speed));
        session.speed = widgets::pick(ui, &format!("{}×", session.speed), speeds).unwrap_or(session.speed);
        widgets::tooltip(ui, "Speed");
    });
}

fn play_button(ui: &Ui, playing: bool) -> bool {
    let clicked = ui.button_with_size("##play", [34.0, 0.0]);
    widgets::tooltip(ui, "Play or pause (Space)");
    let center = Vec2::from(ui.item_rect_min()).midpoint(ui.item_rect_max().into());
    let (at, list) = (|x: f32, y: f32| [center.x + x, center.y + y], ui.get_window_draw_list());
    if playing {
        for x in [-5.0, 1.0] {
            list.add_rect(at(x, -6.0), at(x + 4.0, 6.0), theme::TEXT).filled(true).build();
        }
    } else {
        list.add_triangle(at(-4.0, -6.5), at(6.0, 0.0), at(-4.0, 6.5), theme::TEXT).filled(true).build();
    }
    clicked
}
