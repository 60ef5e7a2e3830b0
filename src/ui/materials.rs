//! Overrides for some of the materials.

use super::{Session, look, widgets};
use crate::{
    model::{Material, Role},
    style::Override,
};
use imgui::Ui;
use std::collections::HashSet;

impl Session {
    /// The indices of the selected model's materials that an override with this pattern holds for.
    pub(super) fn matching(&self, pattern: &str) -> Vec<usize> {
        let probe = Override { pattern: pattern.into(), values: Default::default() };
        let materials = self.member().model.materials.iter().zip(0..);
        let matches = |own: &Material| probe.matches(&own.name, self.edited.style.role_of(&own.name, own.role));
        materials.filter(|(material, _)| matches(material)).map(|(_, index)| index).collect()
    }
}

pub fn draw(ui: &Ui, session: &mut Session) {
    let model = session.member().model.clone();
    let overrides = session.edited.style.overrides();
    let names = || model.materials.iter().map(|material| material.name.as_str());
    let mut pattern = session.selection.material.clone().unwrap_or_else(|| names().next().unwrap_or_default().into());

    let role_of = |material: &Material| session.edited.style.role_of(&material.name, material.role);
    let roles = Role::ALL.into_iter().filter(|&role| model.materials.iter().any(|own| role_of(own) == role));
    let roles: Vec<_> = roles.map(Override::pattern_for).collect();
    let mut listed = HashSet::new();
    let patterns = names().chain(roles.iter().chain(overrides.iter().map(|entry| &entry.pattern)).map(String::as_str));
    let entries = patterns.filter(|&name| listed.insert(name)).map(|name| {
        let count = overrides.iter().find(|entry| entry.pattern == name).map(|entry| entry.values.len());
        (count.map_or(name.into(), |count| format!("{name} ({count} changed)")), name)
    });
    let help =
        "The model's materials and their roles, and the style's other overrides. A click on the model picks one too.";
    let mut chosen = widgets::row(ui, "Material", help, || widgets::pick(ui, &pattern, entries)).map(String::from);
    let help = "* stands for any text and ? for one character, as in *hair*. role:hair matches by role.";
    if widgets::row(ui, "Pattern", help, || ui.input_text("##pattern", &mut pattern).build()) {
        chosen = Some(pattern.clone());
    }
    let (exists, pattern) = (overrides.iter().any(|entry| entry.pattern == pattern), pattern.as_str());
    chosen.into_iter().for_each(|chosen| session.choose_material(chosen, None));
    let mut matched = Vec::from_iter(session.matching(pattern).into_iter().map(|index| &*model.materials[index].name));
    matched.dedup();
    match matched.as_slice() {
        [] => widgets::hint(ui, "No material of this model matches."),
        [only] if *only == pattern => {}
        several => widgets::hint(ui, &format!("Matches {}.", several.join(", "))),
    }

    let rows = look::Rows::new(session, Some(pattern));
    rows.by_key(ui, session, "Outline thickness", "outline.thickness");
    rows.by_key(ui, session, "Role", "material.role");
    rows.by_key(ui, session, "Unlit", "material.unlit");
    rows.by_key(ui, session, "Hidden", "material.hidden");
    if let Some(_node) = ui.tree_node("Every setting") {
        look::all_settings(ui, session, Some(pattern));
    }
    let _idle = ui.begin_disabled(!exists);
    if widgets::buttons(ui, &[("Remove this override", "")]).is_some() {
        session.edited.remove_override(pattern, None);
    }
}
