//! The style's settings as widgets, all made from the table of settings.

use super::{Purpose, Request, Session, widgets};
use crate::style::{Gradient, Kind, Setting, Settings, Style, Value};
use imgui::{Drag, Ui};

/// The XPS shader's sliders.
const SLIDERS: [(&str, &str); 4] = [
    ("Outline thickness", "outline.thickness"),
    ("Shadow brightness", "shadow.brightness"),
    ("Shadow tint", "shadow.tint"),
    ("Softness", "bands.softness"),
];

pub fn essentials(ui: &Ui, session: &mut Session) {
    let rows = Rows::new(session, None);
    for (index, (label, key)) in SLIDERS.into_iter().enumerate() {
        // The other shading models have no use for the last three.
        let _idle = ui.begin_disabled(index > 0 && !uses_bands(session));
        rows.by_key(ui, session, label, key);
    }
    let unsaved = if session.style_is_unsaved() { " (edited)" } else { "" };
    let current = format!("{}{unsaved}", session.edited.origin.name());
    let help = "A built-in style. File > Open takes a .toml or .fx style.";
    let presets = Style::NAMES.map(|name| (name, name));
    if let Some(name) = widgets::row(ui, "Style", help, || widgets::pick(ui, &current, presets)) {
        session.requests.push(Request::ChooseStyle(name));
    }
}

pub fn uses_bands(session: &Session) -> bool {
    let style = &session.edited.style;
    style.settings().shading.model == crate::style::ShadingModel::Bands || !style.overrides().is_empty()
}

/// Every setting, for the materials that match `pattern` or for all.
pub fn all_settings(ui: &Ui, session: &mut Session, pattern: Option<&str>) {
    let rows = Rows::new(session, pattern);
    for group in Setting::groups().filter(|group| pattern.is_none() || group[0].is_per_material()) {
        let changed = group.iter().any(|setting| rows.is_changed(session, setting));
        let color = changed.then(|| ui.push_style_color(imgui::StyleColor::Text, super::theme::ACCENT));
        let title = widgets::title(group[0].group());
        let node = ui.tree_node_config(title).flags(imgui::TreeNodeFlags::SPAN_AVAIL_WIDTH).push();
        drop(color);
        widgets::tooltip(ui, group[0].group_help());
        if node.is_some() {
            group.iter().for_each(|setting| rows.draw(ui, session, &widgets::title(setting.name()), setting));
        }
    }
}

/// Rows of settings, for the materials that match a pattern or for all.
pub struct Rows<'a> {
    pattern: Option<&'a str>,
    values: Settings,
    /// What a reset goes back to, where there is no pattern.
    base: Settings,
}

impl<'a> Rows<'a> {
    pub fn new(session: &Session, pattern: Option<&'a str>) -> Self {
        let style = &session.edited.style;
        let named = session.member().model.materials.iter().find(|material| Some(&*material.name) == pattern);
        let role = named.map(|material| material.role).unwrap_or_default();
        let values = pattern.map_or_else(|| style.settings().clone(), |pattern| style.for_material(pattern, role));
        Self { pattern, values, base: style.base_settings() }
    }

    pub fn by_key(&self, ui: &Ui, session: &mut Session, label: &str, key: &str) {
        self.draw(ui, session, label, Setting::find(key).expect("the panels name only real settings"));
    }

    fn is_changed(&self, session: &Session, setting: &Setting) -> bool {
        match self.pattern {
            None => setting.get(&self.values) != setting.get(&self.base),
            Some(pattern) => session.edited.style.overridden(pattern, setting.key()).is_some(),
        }
    }

    fn put(&self, session: &mut Session, setting: &'static Setting, value: Value) {
        match (self.pattern, setting.kind()) {
            (None, Kind::Ramp) => session.requests.push(Request::ChooseRamp(setting, value)),
            _ => session.put(self.pattern, setting, value),
        }
    }

    fn draw(&self, ui: &Ui, session: &mut Session, label: &str, setting: &'static Setting) {
        let help = format!("{}\n\n{}: {}", setting.help(), setting.key(), setting.kind());
        match widgets::row(ui, label, &help, || edit(ui, setting.kind(), setting.get(&self.values))) {
            Some(Edit::To(value)) => self.put(session, setting, value),
            Some(Edit::Browse) => {
                session.requests.push(Request::Browse(Purpose::Picture(self.pattern.map(Into::into), setting)));
            }
            None => {}
        }
        if widgets::reset(ui, label, self.is_changed(session, setting)) {
            match self.pattern {
                None => self.put(session, setting, setting.get(&self.base)),
                Some(pattern) => session.edited.remove_override(pattern, Some(setting)),
            }
        }
    }
}

enum Edit {
    To(Value),
    Browse,
}

fn edit(ui: &Ui, kind: Kind, mut value: Value) -> Option<Edit> {
    let text = |word: &'static str| (word, Edit::To(Value::Text(word.into())));
    let changed = match (kind, &mut value) {
        (_, Value::Flag(flag)) => ui.checkbox("##flag", flag),
        (Kind::Number { slider, .. }, Value::Number(number)) => {
            let decimals = (2.3 - (slider[1] - slider[0]).log10()).clamp(0.0, 4.0).round();
            widgets::slider(ui, number, slider, &format!("%.{decimals}f"))
        }
        (Kind::Count(range), Value::Count(count)) => {
            let doublings = std::iter::successors(Some(range[0]), |&count| (count < range[1]).then(|| 2 * count));
            let entries = doublings.map(|count| (count.to_string(), Edit::To(Value::Count(count))));
            return widgets::pick(ui, &count.to_string(), entries);
        }
        (Kind::Color, Value::Vector(color)) => {
            let changed =
                ui.color_edit3_config("##color", color.as_mut()).display_mode(imgui::ColorEditDisplayMode::Hex).build();
            *color = color.clamp(glam::Vec3::ZERO, glam::Vec3::ONE);
            changed
        }
        (_, Value::Vector(vector)) => {
            let speed = if kind == Kind::Point { 0.05 } else { 0.01 };
            Drag::new("##vector").speed(speed).display_format("%.2f").build_array(ui, vector.as_mut())
        }
        (Kind::Choice(words), Value::Text(word)) => {
            return widgets::pick(ui, word, words.iter().copied().map(text));
        }
        (_, Value::Text(name)) => {
            let mut entries = Vec::from(Gradient::NAMES.map(text));
            if kind == Kind::Map {
                entries = vec![("none", text("").1)];
            }
            entries.push(("From a file…", Edit::Browse));
            let current = if name.is_empty() { "none".into() } else { widgets::file_name(name.as_ref()) };
            return widgets::pick(ui, &current, entries);
        }
        _ => false,
    };
    changed.then_some(Edit::To(value))
}
