//! Bones drawn over the picture, and the rings that turn one.

use super::{
    Session, View,
    pose::{self, Grab},
    theme,
};
use crate::model::{Transform, rotation_of};
use glam::{Affine3A, Quat, Vec2, Vec3};
use imgui::Ui;
use std::f32::consts::TAU;

const RING_RADIUS: f32 = 56.0;
const RING_STEPS: usize = 64;
/// How near the pointer must be to take a joint or a ring, in points.
const REACH: f32 = 8.0;
const AXIS_COLORS: [theme::Color; 3] =
    [theme::color(0xf0504e, 1.0), theme::color(0x3fbf5f, 1.0), theme::color(0x3f7fff, 1.0)];
const SHADE: theme::Color = theme::color(0x151622, 0.8);

/// Draws the selected model's first instance. Call it right after the view's button; it says whether the
/// drag on that is a ring's.
pub fn draw(ui: &Ui, view: View, session: &mut Session, panel: &mut pose::Panel) -> bool {
    let Some(instance) = session.stage.instance(session.selected, session.time) else { return false };
    let (model, camera, pose) = (session.member().model.clone(), session.camera, session.pose());
    let clip = session.member().clip.map(|clip| &model.clips[clip]);
    let time = clip.map_or(0.0, |clip| clip.wrap(session.time + f64::from(instance.time_offset)));
    let matrices: Vec<Affine3A> =
        model.node_matrices(clip, time, &pose).iter().map(|&node| instance.world_from_model() * node).collect();
    let project = |point: Vec3| camera.project(point, view.size).map(|at| at + view.corner);
    let joint = |node: usize| project(matrices[node].translation.into());
    let pointer = Some(Vec2::from(ui.io().mouse_pos)).filter(|_| panel.is_open && ui.is_item_hovered());
    let distance = |at: Vec2| pointer.map(|pointer| pointer.distance(at)).filter(|&distance| distance < REACH);

    let bones = pose::bones(&model);
    let nearness = bones.iter().filter_map(|&(node, _)| Some((distance(joint(node)?)?, node)));
    let hovered = nearness.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, node)| node);
    let list = ui.get_window_draw_list();
    for (from, to) in bones.iter().filter_map(|&(node, parent)| joint(parent?).zip(joint(node))) {
        list.add_line(from.to_array(), to.to_array(), SHADE).thickness(3.0).build();
        list.add_line(from.to_array(), to.to_array(), theme::TEXT).build();
    }
    for (node, at) in bones.iter().filter_map(|&(node, _)| Some((node, joint(node)?.to_array()))) {
        let marked = panel.is_open && [hovered, panel.bone].contains(&Some(node));
        let (radius, color) = if marked { (5.0, theme::WARNING) } else { (2.5, theme::TEXT) };
        list.add_circle(at, radius + 1.5, SHADE).num_segments(10).filled(true).build();
        list.add_circle(at, radius, color).num_segments(10).filled(true).build();
    }

    let mut touched: Option<(f32, Grab)> = None;
    if let Some(bone) = panel.bone.filter(|_| panel.is_open) {
        let (center, turn) = (Vec3::from(matrices[bone].translation), rotation_of(&matrices[bone]));
        let radius = RING_RADIUS / view.size.y * camera.view_height() * (center - camera.eye).dot(camera.axes()[2]);
        for (axis, color) in AXIS_COLORS.into_iter().enumerate() {
            let spoke = |step: usize| {
                Quat::from_axis_angle(Vec3::AXES[axis], TAU * step as f32 / RING_STEPS as f32)
                    * Vec3::AXES[(axis + 1) % 3]
            };
            let spokes: Vec<Vec3> = (0..=RING_STEPS).map(|step| turn * spoke(step) * radius).collect();
            let Some(ring) = spokes.iter().map(|&spoke| project(center + spoke)).collect::<Option<Vec<_>>>() else {
                continue;
            };
            for (ends, spoke) in ring.windows(2).zip(&spokes) {
                // Seen edge on, a ring's two halves lie on one line, and the near one is meant.
                let behind = if spoke.dot(center - camera.eye) > 0.0 { REACH } else { 0.0 };
                if let Some(miss) = distance(ends[0]).map(|miss| miss + behind)
                    && touched.is_none_or(|(best, _)| miss < best)
                {
                    let start = pose.get(&bone).copied().unwrap_or_default();
                    touched = Some((miss, Grab { axis, tangent: (ends[1] - ends[0]).normalize_or(Vec2::X), start }));
                }
            }
            let points: Vec<[f32; 2]> = ring.into_iter().map(Into::into).collect();
            list.add_polyline(points.clone(), SHADE).thickness(4.5).build();
            let held = panel.grab.is_some_and(|grab| grab.axis == axis);
            list.add_polyline(points, if held { theme::WARNING } else { color }).thickness(2.5).build();
        }
    }

    if ui.is_item_clicked() {
        panel.grab = touched.map(|(_, grab)| grab);
        if let (None, Some(node)) = (panel.grab, hovered) {
            panel.choose(node, session);
        }
    }
    panel.grab.take_if(|_| !ui.is_item_active());
    if let (Some(Grab { axis, tangent, start }), Some(bone)) = (panel.grab, panel.bone) {
        let angle = Vec2::from(ui.mouse_drag_delta()).dot(tangent) / RING_RADIUS;
        let rotation = (start.rotation * Quat::from_axis_angle(Vec3::AXES[axis], angle)).normalize();
        session.move_bone(bone, Transform { rotation, ..start });
    } else if touched.is_some() {
        ui.set_mouse_cursor(Some(imgui::MouseCursor::Hand));
    } else if let Some(node) = hovered {
        ui.tooltip_text(&model.nodes[node].name);
    }
    panel.grab.is_some()
}
