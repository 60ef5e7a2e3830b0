//! Writes style files.

use super::{
    FORMAT_VERSION, MATERIALS, Setting, Style, StyleError, Value, read,
    toml_file::{self, forget_position, relative_to, replace},
};
use std::path::Path;
use toml_edit::{Item, Key, Table, TableLike};

impl Style {
    /// A style file with every setting and a comment on each, to save and edit. Its pictures have absolute
    /// paths, so it loads from any folder.
    pub fn to_toml(&self) -> String {
        self.listing(|picture| std::path::absolute(picture).unwrap_or(picture.into()).to_string_lossy().into())
    }

    /// The same for the file at `path`, from whose folder the pictures are found.
    pub fn to_toml_at(&self, path: &Path) -> String {
        self.listing(|picture| relative_to(path, picture))
    }

    fn listing(&self, name_of_picture: impl Fn(&Path) -> String) -> String {
        let written = |setting: &Setting, value: &Value| match read::picture_file(setting, value) {
            Some(picture) => Value::Text(name_of_picture(picture.as_ref())),
            None => value.clone(),
        };
        let mut lines = vec![
            "# An inkhull style: use it with --style FILE.toml.".into(),
            "# A setting that is left out keeps the value that it has in the base style.".into(),
            format!("version = {FORMAT_VERSION}"),
            format!("base = \"{}\"", self.base),
        ];
        for group in Setting::groups() {
            lines.push(format!("\n# {}\n[{}]", group[0].group_help(), group[0].group()));
            for setting in group {
                lines.push(format!("# {}\n# Takes {}.", setting.help(), setting.kind()));
                lines.push(format!("{} = {}", setting.name(), written(setting, &setting.get(&self.settings))));
            }
        }
        lines.push("\n# Overrides hold for the materials whose names match, and apply in order.".into());
        if self.overrides.is_empty() {
            lines.push(format!("# [{MATERIALS}.\"*hair*\"]\n# specular.intensity = 0.1"));
        }
        for entry in &self.overrides {
            lines.push(format!("[{MATERIALS}.{}]", Key::new(&entry.pattern)));
            for (key, value) in &entry.values {
                lines.extend(Setting::find(key).map(|setting| format!("{key} = {}", written(setting, value))));
            }
        }
        lines.join("\n") + "\n"
    }

    /// The arguments of `--set` that turn `other` into this style, but for overrides that only `other` has.
    pub fn assignments_from(&self, other: &Style) -> Vec<String> {
        let assignment = |key: &str, value: &Value| match value {
            Value::Text(text) => format!("{key}={text}"),
            _ => format!("{key}={}", value.to_string().replace(' ', "")),
        };
        let changed =
            Setting::all().iter().filter(|setting| setting.get(&self.settings) != setting.get(&other.settings));
        let mut assignments: Vec<_> =
            changed.map(|setting| assignment(setting.key(), &setting.get(&self.settings))).collect();
        for entry in &self.overrides {
            let key = |key| format!("{MATERIALS}.\"{}\".{key}", entry.pattern);
            let changed =
                entry.values.iter().filter(|(key, value)| other.overridden(&entry.pattern, key) != Some(value));
            assignments.extend(changed.map(|(name, value)| assignment(&key(name), value)));
        }
        assignments
    }

    /// Writes what differs from the base style. A style file that is already there keeps its comments
    /// and layout; any other file is left alone, with an error.
    pub fn save(&self, path: &Path) -> Result<(), StyleError> {
        self.save_as(path, path)
    }

    /// Writes to `path`, with the comments and layout of the style file `original`, if that can be read.
    pub fn save_as(&self, original: &Path, path: &Path) -> Result<(), StyleError> {
        let (text, _) = toml_file::template(original, path, |text| read::parse(text, original))?;
        let text = toml_file::edited(&text, |root| self.update(root, path));
        toml_file::write_text(path, &text.map_err(|cause| StyleError::file(original, cause))?)
    }

    fn update(&self, root: &mut Table, path: &Path) {
        root.entry("version").or_insert(toml_edit::value(FORMAT_VERSION));
        if root.get("base").and_then(Item::as_str) != Some(self.base) {
            replace(root, "base", self.base.into());
        }
        let base = self.base_settings();
        for setting in Setting::all() {
            let value = setting.get(&self.settings);
            // A line that the user wrote stays even at the base's value, and its comment with it.
            if value != setting.get(&base) || holder(root, setting).is_some() {
                write(root, setting, &value, path, false);
            }
        }
        self.update_overrides(root, path);
    }

    fn update_overrides(&self, root: &mut Table, path: &Path) {
        let Some(materials) = child(root, MATERIALS, |table| table.set_implicit(true)) else { return };
        let wanted = || self.overrides.iter().map(|entry| entry.pattern.as_str());
        let mut present: Vec<String> = materials.iter().map(|(pattern, _)| pattern.into()).collect();
        present.retain(|pattern| wanted().any(|wanted| wanted == pattern) || materials.remove(pattern).is_none());
        let in_order = wanted().zip(&present).all(|(wanted, present)| wanted == present);
        for entry in &self.overrides {
            if !in_order && let Some(mut item) = materials.remove(&entry.pattern) {
                // Dotted keys would be written before every header, whatever their order.
                item.as_table_mut().into_iter().for_each(|table| table.set_dotted(false));
                forget_position(&mut item);
                materials.insert(&entry.pattern, item);
            }
            let Some(table) = child(materials, &entry.pattern, |_| {}) else { continue };
            for setting in Setting::all() {
                if let Some(value) = entry.values.get(setting.key()) {
                    write(table, setting, value, path, true);
                } else if let Some((holder, name)) = holder(table, setting) {
                    holder.remove(name);
                }
            }
        }
    }
}

/// The table and the name under which `table` already holds a setting.
fn holder<'a>(table: &'a mut dyn TableLike, setting: &Setting) -> Option<(&'a mut dyn TableLike, &'static str)> {
    if table.contains_key(setting.key()) {
        return Some((table, setting.key()));
    }
    let group = table.get_mut(setting.group())?.as_table_like_mut()?;
    group.contains_key(setting.name()).then_some((group, setting.name()))
}

/// The table under `name`, which is made and shaped if it is not there.
fn child<'a>(parent: &'a mut dyn TableLike, name: &str, shape: impl Fn(&mut Table)) -> Option<&'a mut dyn TableLike> {
    if !parent.contains_key(name) {
        let mut table = Table::new();
        shape(&mut table);
        parent.insert(name, Item::Table(table));
    }
    parent.get_mut(name)?.as_table_like_mut()
}

fn write(table: &mut dyn TableLike, setting: &Setting, value: &Value, style_file: &Path, dotted: bool) {
    let written = match read::picture_file(setting, value) {
        Some(picture) => relative_to(style_file, picture.as_ref()).into(),
        None => value.to_toml(),
    };
    if let Some((holder, name)) = holder(table, setting) {
        // An unchanged value keeps its spelling, such as "#ffcc00" or 1.
        let old =
            holder.get(name).and_then(Item::as_value).and_then(|old| setting.kind().accept(&Value::from_toml(old)));
        if old.map(|old| read::locate(setting, old, style_file)).as_ref() != Some(value) {
            replace(holder, name, written);
        }
    } else if let Some(group) = child(table, setting.group(), |group| group.set_dotted(dotted)) {
        replace(group, setting.name(), written);
    }
}
