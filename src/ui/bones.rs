//! A model's bones as the window lists them, and the tree in which one is chosen.

use super::{theme, widgets};
use crate::{
    import,
    model::{Bone, Model, Pose},
};
use imgui::{Condition, TreeNodeFlags, Ui};
use std::{
    collections::HashSet,
    sync::{Arc, Weak},
};

/// How likely a bone is to be meant where several lie together, likeliest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// A humanoid's trunk, head and limbs.
    Main,
    /// Its fingers, eyes and jaw, and bones such as a tail's.
    Minor,
    Helper,
}

#[derive(Default)]
pub struct Bones {
    model: Weak<Model>,
    /// By node. One that is hidden or places no joint is no bone, and has none.
    pub ranks: Vec<Option<Rank>>,
    /// By node. A humanoid's bone whose name is in another script also has its VRM name.
    pub names: Vec<String>,
    shows_helpers: bool,
    search: String,
    folded: HashSet<usize>,
    /// The bone that the tree is to scroll to.
    sought: Option<usize>,
}

#[derive(Clone, Copy)]
struct Row {
    node: usize,
    depth: usize,
    has_children: bool,
}

impl Bones {
    /// Takes up `model`, and says whether its bones are others than the last one's.
    pub fn follow(&mut self, model: &Arc<Model>) -> bool {
        if self.model.as_ptr() == Arc::as_ptr(model) {
            return false;
        }
        let (carries, helpers) =
            (model.carrying(model.joints.iter().map(|joint| joint.node)), import::helper_bones(model));
        let rank = |node: usize| {
            (carries[node] && !model.nodes[node].hidden).then_some(if helpers[node] {
                Rank::Helper
            } else {
                Rank::Minor
            })
        };
        let mut ranks = Vec::from_iter((0..model.nodes.len()).map(rank));
        self.names = model.nodes.iter().map(|node| node.name.clone()).collect();
        for (bone, &node) in model.humanoid.iter().flat_map(|humanoid| &humanoid.bones) {
            let is_minor = matches!(bone, Bone::Finger(..) | Bone::Eye(_) | Bone::Jaw);
            ranks[node] = Some(if is_minor { Rank::Minor } else { Rank::Main });
            if !self.names[node].is_ascii() {
                self.names[node] += &format!(" ({bone})");
            }
        }
        let are_others = ranks != self.ranks;
        self.folded.retain(|_| !are_others);
        (self.model, self.ranks) = (Arc::downgrade(model), ranks);
        are_others
    }

    /// The bones that are shown, each with the nearest such bone above it. The `chosen` one always is.
    pub fn shown(&self, model: &Model, chosen: Option<usize>) -> Vec<(usize, Option<usize>)> {
        let (mut bones, mut nearest) = (Vec::new(), Vec::<Option<usize>>::new());
        for (index, (node, rank)) in model.nodes.iter().zip(&self.ranks).enumerate() {
            let is_shown = rank.is_some_and(|rank| rank < Rank::Helper || self.shows_helpers || chosen == Some(index));
            let above = node.parent.and_then(|parent| nearest[parent]);
            nearest.push(if is_shown { Some(index) } else { above });
            bones.extend(is_shown.then_some((index, above)));
        }
        bones
    }

    /// Unfolds the tree down to a bone, and scrolls there.
    pub fn reveal(&mut self, model: &Model, bone: usize) {
        self.sought = Some(bone);
        model.lineage(bone).skip(1).for_each(|node| _ = self.folded.remove(&node));
    }

    /// The search field and a tree of this `height`. Gives the bone that is clicked.
    pub fn draw(&mut self, ui: &Ui, model: &Model, pose: &Pose, chosen: Option<usize>, height: f32) -> Option<usize> {
        ui.set_next_item_width(-(ui.calc_text_size("Helpers")[0] + ui.frame_height() + 14.0));
        ui.input_text("##search", &mut self.search).hint("Search the bones").build();
        ui.same_line();
        if ui.checkbox("Helpers", &mut self.shows_helpers) {
            self.sought = chosen;
        }
        widgets::tooltip(ui, "Shows the bones that twist, adjust, steer or swing. A search always finds them.");
        let window = ui.child_window("bones").size([0.0, height]).horizontal_scrollbar(true);
        window.build(|| self.tree(ui, model, pose, chosen)).flatten()
    }

    fn tree(&mut self, ui: &Ui, model: &Model, pose: &Pose, chosen: Option<usize>) -> Option<usize> {
        let (rows, mut clicked) = (self.rows(model, chosen), None);
        let _tight = ui.push_style_var(imgui::StyleVar::ItemSpacing([4.0, 2.0]));
        let height = ui.text_line_height_with_spacing();
        if let Some(row) = self.sought.take().and_then(|bone| rows.iter().position(|row| row.node == bone)) {
            ui.set_scroll_y((row as f32 + 0.5) * height - ui.window_size()[1] / 2.0);
        }
        for row in imgui::ListClipper::new(rows.len() as i32).items_height(height).begin(ui).iter() {
            let Row { node, depth, has_children } = rows[row as usize];
            let mut flags =
                TreeNodeFlags::NO_TREE_PUSH_ON_OPEN | TreeNodeFlags::OPEN_ON_ARROW | TreeNodeFlags::SPAN_FULL_WIDTH;
            flags.set(TreeNodeFlags::LEAF, !has_children);
            flags.set(TreeNodeFlags::SELECTED, chosen == Some(node));
            let _id = ui.push_id_usize(node);
            let color = match self.ranks[node] {
                _ if pose.contains_key(&node) => theme::WARNING,
                Some(Rank::Helper) => theme::FAINT,
                _ => theme::TEXT,
            };
            let _colors = [(imgui::StyleColor::Text, color), (imgui::StyleColor::Header, theme::FILL)]
                .map(|(slot, color)| ui.push_style_color(slot, color));
            ui.set_cursor_pos([ui.cursor_pos()[0] + 10.0 * depth as f32, ui.cursor_pos()[1]]);
            let entry = ui.tree_node_config(widgets::plain(&self.names[node])).flags(flags);
            entry.opened(!self.folded.contains(&node), Condition::Always).push();
            if ui.is_item_toggled_open() {
                if !self.folded.remove(&node) {
                    self.folded.insert(node);
                }
            } else if ui.is_item_clicked() {
                clicked = Some(node);
            }
        }
        clicked
    }

    /// The unfolded bones from the top down, or all that the search finds. A chain is indented only where it starts
    /// or branches, which leaves a fingertip room for its name.
    fn rows(&self, model: &Model, chosen: Option<usize>) -> Vec<Row> {
        let search = self.search.trim().to_lowercase();
        if !search.is_empty() {
            let is_found =
                |&node: &usize| self.ranks[node].is_some() && self.names[node].to_lowercase().contains(&search);
            let mut found = Vec::from_iter((0..model.nodes.len()).filter(is_found));
            found.sort_by_key(|&node| self.ranks[node]);
            return found.into_iter().map(|node| Row { node, depth: 0, has_children: false }).collect();
        }
        let (mut children, mut stack) = (vec![Vec::new(); model.nodes.len()], Vec::new());
        for (node, parent) in self.shown(model, chosen).into_iter().rev() {
            parent.map_or_else(|| stack.push((node, 0, true)), |parent| children[parent].push(node));
        }
        let mut rows = Vec::new();
        while let Some((node, depth, starts_chain)) = stack.pop() {
            let branches = children[node].len() > 1;
            let has_children = branches || starts_chain && !children[node].is_empty();
            rows.push(Row { node, depth, has_children });
            if !(has_children && self.folded.contains(&node)) {
                stack.extend(children[node].iter().map(|&child| (child, depth + usize::from(has_children), branches)));
            }
        }
        rows
    }
}
