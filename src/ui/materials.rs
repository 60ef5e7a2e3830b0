//! Overrides for some of the materials.

use super::{Session, look, widgets};
use crate::{model::Role, style::Override};
use imgui::Ui;
use std::collections::HashSet;

#[derive(Default)]
pub struct Panel {
    /// Whose override is being edited; `None` for the first material's.
    pattern: Option<String>,
}

impl Panel {
    pub fn draw(&mut self, ui: &Ui, session: &mut Session) {
        let model = session.member().model.clone();
        let overrides = session.edited.style.overrides();
        let names = || model.materials.iter().map(|material| material.name.as_str());
        let mut pattern = self.pattern.clone().unwrap_or_else(|| names().next().unwrap_or_default().into());

        let role_of = |material: &crate::model::Material| session.edited.style.role_of(&material.name, material.role);
        let roles = Role::ALL.into_iter().filter(|&role| model.materials.iter().any(|own| role_of(own) == role));
        let roles: Vec<_> = roles.map(Override::pattern_for).collect();
        let mut listed = HashSet::new();
        let patterns =
            names().chain(roles.iter().chain(overrides.iter().map(|entry| &entry.pattern)).map(String::as_str));
        let entries = patterns.filter(|&name| listed.insert(name)).map(|name| {
            let count = overrides.iter().find(|entry| entry.pattern == name).map(|entry| entry.values.len());
            (count.map_or(name.into(), |count| format!("{name} ({count} changed)")), name)
        });
        let help = "The model's materials and their roles, and the style's other overrides.";
        if let Some(picked) = widgets::row(ui, "Material", help, || widgets::pick(ui, &pattern, entries)) {
            pattern = picked.into();
            self.pattern = Some(pattern.clone());
        }
        let help = "* stands for any text and ? for one character, as in *hair*. role:hair matches by role.";
        if widgets::row(ui, "Pattern", help, || ui.input_text("##pattern", &mut pattern).build()) {
            self.pattern = Some(pattern.clone());
        }
        let exists = overrides.iter().any(|entry| entry.pattern == pattern);
        let probe = Override { pattern, values: Default::default() };
        let matched = model.materials.iter().filter(|material| probe.matches(&material.name, role_of(material)));
        let mut matched: Vec<&str> = matched.map(|material| material.name.as_str()).collect();
        matched.dedup();
        let pattern = probe.pattern.as_str();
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
            session.edited.style.remove_override(pattern, None);
        }
    }
}
