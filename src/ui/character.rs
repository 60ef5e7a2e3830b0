//! What belongs to one model: credits, items, expressions, gaze and morphs.

use super::{Session, theme, widgets};
use glam::Vec2;
use imgui::Ui;
use std::collections::{BTreeMap, HashSet};

pub fn draw(ui: &Ui, session: &mut Session) {
    let model = session.member().model.clone();
    let controls = session.controls();
    let [triangles, joints] = [model.triangles.len(), model.joints.len()].map(|count| widgets::grouped(count as u64));
    widgets::hint(ui, &format!("{}: {triangles} triangles, {joints} joints", model.name));

    if let Some(avatar) = &model.avatar {
        for (label, text) in
            [("Title", &avatar.title), ("Author", &avatar.authors.join(", ")), ("Licence", &avatar.licence)]
        {
            ui.text_wrapped(format!("{label}: {}", if text.is_empty() { "not given" } else { text }));
        }
        if avatar.look_at.is_some() {
            let gaze = &mut controls.look_at;
            for (label, angle) in ["Look left", "Look up"].into_iter().zip(gaze.as_mut()) {
                widgets::row(ui, label, "", || widgets::bounded_slider(ui, angle, [-90.0, 90.0], "%.0f°"));
            }
            if widgets::reset(ui, "gaze", *gaze != Vec2::ZERO) {
                *gaze = Vec2::ZERO;
            }
        }
        let faces = avatar.expressions.iter().map(|expression| (&expression.name, 0.0));
        weights(ui, "Expressions", true, faces, &mut controls.expressions);
    }

    for (index, item) in model.items.iter().enumerate() {
        let _id = ui.push_id_usize(index);
        let mut shown = item.names().find_map(|name| controls.items.get(name)).copied().unwrap_or(item.shown);
        if ui.checkbox(widgets::plain(&item.name), &mut shown) {
            controls.items.insert(item.name.clone(), shown);
        }
    }

    let morphs = model.morphs.iter().map(|morph| (&morph.name, morph.weight));
    weights(ui, "Morphs", model.avatar.is_none(), morphs, &mut controls.morphs);

    if !model.warnings.is_empty()
        && let Some(_node) = ui.tree_node("Warnings")
    {
        model.warnings.iter().for_each(|warning| widgets::paragraph(ui, theme::WARNING, warning));
    }
}

/// A slider for each name, which starts from the weight given with it.
fn weights<'a>(
    ui: &Ui,
    title: &str,
    unfolded: bool,
    names: impl ExactSizeIterator<Item = (&'a String, f32)>,
    set: &mut BTreeMap<String, f32>,
) {
    if names.len() == 0 {
        return;
    }
    let Some(_node) = ui.tree_node_config(title).default_open(unfolded).push() else { return };
    let mut seen = HashSet::new();
    let names: Vec<_> = names.filter(|(name, _)| seen.insert(*name)).collect();
    for index in imgui::ListClipper::new(names.len() as i32).begin(ui).iter() {
        let (name, unset) = names[index as usize];
        let mut weight = set.get(name).copied().unwrap_or(unset);
        if widgets::row(ui, name, "", || widgets::slider(ui, &mut weight, [0.0, 1.0], "%.2f")) {
            set.insert(name.clone(), weight.clamp(-100.0, 100.0));
        }
        if widgets::reset(ui, name, set.contains_key(name)) {
            set.remove(name);
        }
    }
}
