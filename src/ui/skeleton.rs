//! Bones drawn over the picture, and the pointer on them: choosing one, dragging a limb, and the chosen bone's handles.

use super::{
    Lens, Session,
    bones::Rank,
    gizmo::{Gizmo, SHADE, Tool},
    pose::{Grab, Panel},
    theme, widgets,
};
use crate::model::{Poser, Transform, rotation_of};
use glam::{Affine3A, Quat, Vec2, Vec3};
use imgui::{Key, MouseButton, Ui};

/// How near the pointer must be to take a bone, in points.
const REACH: f32 = 9.0;
/// The pointer counts as having stayed in its place within this many points.
const SLIP: f32 = 4.0;

/// A bone as it lies in the window.
struct Mark {
    node: usize,
    rank: Rank,
    at: Vec2,
    /// The bone above it, and where that is.
    above: Option<(usize, Rank, Vec2)>,
    can_drag: bool,
}

/// Draws the selected model's first instance. Call it right after the view's button; it says whether the
/// drag or the click on that is its own.
pub fn draw(ui: &Ui, lens: Lens, session: &mut Session, panel: &mut Panel) -> bool {
    let Some(instance) = session.stage.instance(session.selected, session.time) else { return false };
    panel.follow(session);
    let (model, world) = (session.member().model.clone(), instance.world_from_model());
    let poser = Poser::new(&model, session.controls());
    let matrices = match session.shown_frame() {
        Some((clip, time)) => {
            model.node_matrices(Some(clip), time, &model.appearance(&session.cast.controls[session.selected]).pose)
        }
        None => poser.matrices().to_vec(),
    };
    let place = |node: usize| {
        let matrix = world * matrices[node];
        Transform { translation: matrix.translation.into(), rotation: rotation_of(&matrix), ..poser.offset(node) }
    };
    let joint = |node: usize| {
        Some((
            node,
            panel.bones.ranks[node]?,
            lens.project(world.transform_point3a(matrices[node].translation).into())?,
        ))
    };
    let mark = |(node, above): (usize, Option<usize>)| {
        let (_, rank, at) = joint(node)?;
        let can_drag = panel.is_open && rank == Rank::Main && poser.can_drag(node);
        Some(Mark { node, rank, at, above: above.and_then(joint), can_drag })
    };
    let marks = Vec::from_iter(panel.bones.shown(&model, panel.bone).into_iter().filter_map(mark));
    if !panel.is_open {
        paint(ui, &marks, &[]);
        return false;
    }

    let pointer = Vec2::from(ui.io().mouse_pos);
    let is_pointing = ui.is_item_hovered() && (ui.is_item_clicked() || !ui.is_any_mouse_down());
    let under = if is_pointing { under(&marks, pointer) } else { Vec::new() };
    let handles = marks.iter().filter(|mark| is_pointing && mark.can_drag && mark.at.distance(pointer) < REACH);
    // From the side one hand hides the other, and the chosen one is meant.
    let handle = handles.min_by_key(|mark| (Some(mark.node) != panel.bone, mark.at.distance(pointer).to_bits()));
    let handle = handle.map(|mark| mark.node);
    let next = next(&under, panel.click.filter(|&(at, node)| at.distance(pointer) < SLIP && panel.bone == Some(node)));
    paint(ui, &marks, &[panel.bone, handle.or(next)]);

    let tool = panel.tool();
    let dragged = panel.bone.and_then(|bone| {
        let axes = if tool == Tool::Move { instance.rotation } else { place(bone).rotation };
        panel.gizmo.draw(ui, lens, tool, place(bone), axes)
    });
    // A ring that is seen edge on crosses its own joint, whose dot must still drag the limb.
    let handle = handle.filter(|&node| tool == Tool::Turn || !panel.gizmo.has_pointer() || panel.bone != Some(node));
    if ui.is_item_clicked() {
        if handle.is_some() {
            panel.gizmo = Gizmo::default();
            session.hold_frame();
        }
        let grab = |node| Grab {
            node,
            place: place(node),
            controls: session.controls().clone(),
            pointer,
            is_cancelled: false,
        };
        panel.grab = handle.or(panel.bone.filter(|_| panel.gizmo.is_held())).map(grab);
    }
    panel.grab.take_if(|_| !ui.is_mouse_down(MouseButton::Left));

    let has_moved = ui.mouse_drag_delta_with_threshold(MouseButton::Left, SLIP) != [0.0; 2];
    if let Some(grab) = &mut panel.grab {
        grab.is_cancelled |= ui.is_key_pressed(Key::Escape);
        let is_free = !panel.gizmo.is_held() && has_moved;
        let to = if is_free { grab.across_view(lens, pointer) } else { dragged.filter(|_| has_moved) };
        if grab.is_cancelled {
            *session.controls() = grab.controls.clone();
        } else if let Some(to) = to {
            let mut poser = Poser::new(&model, &grab.controls);
            grab.bring(&mut poser, to, world, is_free || tool == Tool::Move);
            session.take_pose(poser.controls());
            if panel.bone.replace(grab.node) != Some(grab.node) {
                panel.bones.reveal(&model, grab.node);
            }
        }
    } else if let Some(node) =
        next.filter(|_| ui.is_item_deactivated() && ui.is_mouse_released(MouseButton::Left) && !has_moved)
    {
        panel.choose(node, session);
        panel.bones.reveal(&model, node);
        panel.click = Some((pointer, node));
        return true;
    } else if let Some(node) = handle.filter(|_| panel.click.is_none_or(|(at, _)| at.distance(pointer) >= SLIP)) {
        ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
        ui.tooltip_text(&panel.bones.names[node]);
    } else if let Some(node) = next.filter(|_| !panel.gizmo.has_pointer()) {
        let name = |node: usize| &panel.bones.names[node];
        match panel.bone.filter(|&bone| node != under[0] && bone != node) {
            Some(bone) => ui.tooltip_text(format!("{}\nClick again for {}", name(bone), name(node))),
            None => ui.tooltip_text(name(node)),
        }
    }
    panel.grab.is_some()
}

impl Grab {
    /// Its place once it has gone as far as the pointer, at the same depth.
    fn across_view(&self, lens: Lens, pointer: Vec2) -> Option<Transform> {
        let [from, to] = [self.pointer, pointer].map(|at| lens.on_plane(at, self.place.translation, lens.axes()[2]));
        Some(Transform { translation: self.place.translation + to? - from?, ..self.place })
    }

    /// Brings its bone `to` a place in the world.
    fn bring(&self, poser: &mut Poser, to: Transform, world_from_model: Affine3A, moves: bool) {
        let shift = world_from_model.inverse().transform_vector3(to.translation - self.place.translation);
        if moves && poser.can_drag(self.node) {
            return poser.drag(self.node, Vec3::from(poser.matrices()[self.node].translation) + shift);
        }
        let axes = rotation_of(&world_from_model);
        let rotation = match to.rotation == self.place.rotation {
            true => Quat::IDENTITY,
            false => axes.inverse() * to.rotation * self.place.rotation.inverse() * axes,
        };
        poser.change(self.node, Transform { translation: shift, rotation, scale: to.scale / self.place.scale });
    }
}

/// The bones under the pointer, likeliest first. A joint comes before a line, and helpers come last.
fn under(marks: &[Mark], pointer: Vec2) -> Vec<usize> {
    let joints = marks.iter().map(|mark| (false, mark.rank, mark.at.distance(pointer), mark.node));
    let lines = marks.iter().filter_map(|mark| {
        let (node, rank, from) = mark.above?;
        Some((true, rank, widgets::miss(pointer, [from, mark.at]), node))
    });
    let mut near = Vec::from_iter(joints.chain(lines).filter(|&(_, _, miss, _)| miss < REACH));
    near.sort_by_key(|&(is_line, rank, miss, _)| (rank == Rank::Helper, is_line, rank, miss.to_bits()));
    let mut seen = std::collections::HashSet::new();
    near.into_iter().map(|(.., node)| node).filter(|&node| seen.insert(node)).collect()
}

/// The bone that a click chooses, after the `last` click in the same place.
fn next(under: &[usize], last: Option<(Vec2, usize)>) -> Option<usize> {
    let after = last.and_then(|(_, last)| under.iter().skip_while(|&&node| node != last).nth(1));
    after.or(under.first()).copied()
}

fn paint(ui: &Ui, marks: &[Mark], lit: &[Option<usize>]) {
    let list = ui.get_window_draw_list();
    let color = |node: usize, rank: Rank| match rank {
        _ if lit.contains(&Some(node)) => theme::WARNING,
        Rank::Helper => theme::FAINT,
        _ => theme::TEXT,
    };
    for (mark, (node, rank, from)) in marks.iter().filter_map(|mark| Some((mark, mark.above?))) {
        list.add_line(from.to_array(), mark.at.to_array(), SHADE).thickness(3.0).build();
        list.add_line(from.to_array(), mark.at.to_array(), color(node, rank)).build();
    }
    // The dots that can be dragged lie on top.
    for mark in marks.iter().filter(|mark| !mark.can_drag).chain(marks.iter().filter(|mark| mark.can_drag)) {
        let (radius, color) = match (mark.can_drag, lit.contains(&Some(mark.node))) {
            (can_drag, true) => (if can_drag { 6.0 } else { 4.5 }, theme::WARNING),
            (true, false) => (6.0, theme::ACCENT),
            (false, false) => (if mark.rank == Rank::Main { 3.0 } else { 2.0 }, color(mark.node, mark.rank)),
        };
        list.add_circle(mark.at.to_array(), radius + 1.5, SHADE).num_segments(12).filled(true).build();
        list.add_circle(mark.at.to_array(), radius, color).num_segments(12).filled(true).build();
    }
}

#[test]
fn clicks_go_from_the_main_bone_through_the_others_in_its_place() {
    let mark = |node, rank, x, above| Mark { node, rank, at: Vec2::X * x, above, can_drag: false };
    let arm = Some((0, Rank::Main, Vec2::X * -50.0));
    let marks = [mark(1, Rank::Helper, 0.0, arm), mark(2, Rank::Minor, 1.0, None), mark(3, Rank::Main, 5.0, arm)];
    let near = under(&marks, Vec2::ZERO);
    let clicks = std::iter::successors(next(&near, None), |&last| next(&near, Some((Vec2::ZERO, last))));
    assert_eq!(Vec::from_iter(clicks.take(5)), [3, 2, 0, 1, 3]);
    assert_eq!([Vec2::new(-25.0, 3.0), Vec2::Y * 20.0].map(|pointer| under(&marks, pointer)), [vec![0], vec![]]);
}
