//! Clip, crowd and camera.

use super::{Purpose, Request, Session, camera, export, widgets};
use crate::document::{Choice, CrowdKind};
use clap::ValueEnum;
use glam::{U8Vec3, Vec3};
use imgui::Ui;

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
    camera::angle_of_view(ui, session);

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
    if camera::motion(ui, session) {
        export::length(ui, session);
        camera::keys(ui, session);
    }
}
