//! Posing: the tree of bones, and the chosen bone's angles.

use super::{Purpose, Request, Session, theme, widgets};
use crate::model::{Model, Transform};
use glam::{EulerRot, Quat, Vec2, Vec3};
use imgui::{Condition, TreeNodeFlags, Ui};
use std::collections::HashSet;

#[derive(Default)]
pub struct Panel {
    /// Whether it is unfolded, which puts the bones in the view.
    pub is_open: bool,
    /// Index of the chosen node.
    pub bone: Option<usize>,
    /// The ring that is being dragged in the view.
    pub grab: Option<Grab>,
    search: String,
    folded: HashSet<usize>,
    reveals_bone: bool,
    /// The sliders' degrees, which a rotation alone would not give back past 90.
    angles: Vec3,
}

/// A ring under the pointer.
#[derive(Clone, Copy)]
pub struct Grab {
    pub axis: usize,
    /// The way across the screen in which the bone turns forward.
    pub tangent: Vec2,
    pub start: Transform,
}

/// The nodes that move some vertex and are not hidden, each with the nearest such node above it.
pub fn bones(model: &Model) -> Vec<(usize, Option<usize>)> {
    let mut moves = vec![false; model.nodes.len()];
    model.joints.iter().for_each(|joint| moves[joint.node] = true);
    for (index, node) in model.nodes.iter().enumerate().rev() {
        if let Some(parent) = node.parent {
            moves[parent] |= moves[index];
        }
    }
    let (mut bones, mut nearest) = (Vec::new(), Vec::<Option<usize>>::new());
    for (index, node) in model.nodes.iter().enumerate() {
        let (above, listed) = (node.parent.and_then(|parent| nearest[parent]), moves[index] && !node.hidden);
        nearest.push(if listed { Some(index) } else { above });
        bones.extend(listed.then_some((index, above)));
    }
    bones
}

fn rotation(degrees: Vec3) -> Quat {
    let radians = degrees.map(f32::to_radians);
    Quat::from_euler(EulerRot::YXZ, radians.y, radians.x, radians.z)
}

impl Session {
    /// Sets a bone's offset from rest.
    pub(super) fn move_bone(&mut self, bone: usize, offset: Transform) {
        let mut pose = self.pose();
        pose.insert(bone, offset);
        pose.retain(|_, offset| *offset != Transform::IDENTITY);
        self.controls().pose = Some(pose);
    }
}

impl Panel {
    /// A pose file holds no clip, so choosing a bone stops the clip: what is seen is what is saved.
    pub fn choose(&mut self, bone: usize, session: &mut Session) {
        (self.bone, self.reveals_bone) = (Some(bone), true);
        session.member_mut().choose(Default::default());
        let nodes = &session.member().model.nodes;
        for ancestor in std::iter::successors(nodes[bone].parent, |&node| nodes[node].parent) {
            self.folded.remove(&ancestor);
        }
    }

    pub fn draw(&mut self, ui: &Ui, session: &mut Session) {
        self.is_open = true;
        let model = session.member().model.clone();
        self.bone.take_if(|bone| *bone >= model.nodes.len());
        ui.set_next_item_width(-1.0);
        ui.input_text("##search", &mut self.search).hint("Search the bones").build();
        ui.child_window("bones").size([0.0, 150.0]).horizontal_scrollbar(true).build(|| self.tree(ui, &model, session));
        match self.bone {
            Some(bone) => self.sliders(ui, bone, session),
            None => widgets::hint(ui, "Choose a bone here or in the view, then drag its rings."),
        }
        match widgets::buttons(
            ui,
            &[("Reset all", ""), ("Open…", "An XPS .pose file."), ("Save…", "As a .pose file that XPS reads.")],
        ) {
            Some(0) => session.controls().pose = Some(Default::default()),
            Some(1) => session.requests.push(Request::Browse(Purpose::Open)),
            Some(_) => session.requests.push(Request::Browse(Purpose::SavePose)),
            None => {}
        }
    }

    fn sliders(&mut self, ui: &Ui, bone: usize, session: &mut Session) {
        let before = session.pose().get(&bone).copied().unwrap_or_default();
        let mut offset = before;
        if rotation(self.angles) != offset.rotation {
            let (y, x, z) = offset.rotation.to_euler(EulerRot::YXZ);
            self.angles = Vec3::new(x, y, z).map(f32::to_degrees) + 0.0;
        }
        for (axis, label) in ["Turn X", "Turn Y", "Turn Z"].into_iter().enumerate() {
            if widgets::row(ui, label, "", || {
                widgets::bounded_slider(ui, &mut self.angles[axis], [-180.0, 180.0], "%.0f°")
            }) {
                offset.rotation = rotation(self.angles);
            }
        }
        let step =
            imgui::Drag::new("##move").speed(session.bounds.size().y / 1000.0).range(-1e6, 1e6).display_format("%.3f");
        widgets::row(ui, "Move", "", || step.build_array(ui, offset.translation.as_mut()));
        if widgets::buttons(ui, &[("Reset this bone", "")]).is_some() {
            offset = Transform::IDENTITY;
        }
        if offset != before && offset.translation.is_finite() {
            session.move_bone(bone, offset);
        }
    }

    fn tree(&mut self, ui: &Ui, model: &Model, session: &mut Session) {
        let (rows, pose) = (self.rows(model), session.pose());
        let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([4.0, 2.0]));
        let height = ui.text_line_height_with_spacing();
        if std::mem::take(&mut self.reveals_bone)
            && let Some(row) = rows.iter().position(|row| Some(row.node) == self.bone)
        {
            ui.set_scroll_y((row as f32 - 3.0) * height);
        }
        for row in imgui::ListClipper::new(rows.len() as i32).items_height(height).begin(ui).iter() {
            let Row { node, depth, has_children } = rows[row as usize];
            let mut flags =
                TreeNodeFlags::NO_TREE_PUSH_ON_OPEN | TreeNodeFlags::OPEN_ON_ARROW | TreeNodeFlags::SPAN_FULL_WIDTH;
            flags.set(TreeNodeFlags::LEAF, !has_children);
            flags.set(TreeNodeFlags::SELECTED, self.bone == Some(node));
            let _id = ui.push_id_usize(node);
            let _posed = pose.contains_key(&node).then(|| ui.push_style_color(imgui::StyleColor::Text, theme::WARNING));
            let _chosen = ui.push_style_color(imgui::StyleColor::Header, theme::FILL);
            ui.set_cursor_pos([ui.cursor_pos()[0] + 9.0 * depth as f32, ui.cursor_pos()[1]]);
            let entry = ui.tree_node_config(widgets::plain(&model.nodes[node].name)).flags(flags);
            entry.opened(!self.folded.contains(&node), Condition::Always).push();
            if ui.is_item_toggled_open() {
                if !self.folded.remove(&node) {
                    self.folded.insert(node);
                }
            } else if ui.is_item_clicked() {
                self.choose(node, session);
                self.reveals_bone = false;
            }
        }
    }

    /// The unfolded bones from the top down, or all that the search finds.
    fn rows(&self, model: &Model) -> Vec<Row> {
        let listed = bones(model);
        let search = self.search.trim().to_lowercase();
        if !search.is_empty() {
            let found = listed.iter().filter(|(node, _)| model.nodes[*node].name.to_lowercase().contains(&search));
            return found.map(|&(node, _)| Row { node, depth: 0, has_children: false }).collect();
        }
        let (mut children, mut stack) = (vec![Vec::new(); model.nodes.len()], Vec::new());
        for &(node, parent) in listed.iter().rev() {
            parent.map_or_else(|| stack.push((node, 0)), |parent| children[parent].push(node));
        }
        let mut rows = Vec::new();
        while let Some((node, depth)) = stack.pop() {
            rows.push(Row { node, depth, has_children: !children[node].is_empty() });
            if !self.folded.contains(&node) {
                stack.extend(children[node].iter().map(|&child| (child, depth + 1)));
            }
        }
        rows
    }
}

#[derive(Clone, Copy)]
struct Row {
    node: usize,
    depth: usize,
    has_children: bool,
}
