//! Looks as plain, validated data: the settings, the built-in styles, and style files.

mod builtin;
mod declare;
mod fx;
mod picture;
mod ramp;
mod read;
mod settings;
pub(crate) mod toml_file;
mod value;
mod write;

pub use declare::Setting;
pub use picture::Picture;
pub use ramp::{Gradient, Stop};
pub use settings::*;
pub use value::{Kind, Value};

use crate::{files::has_extension, model::Role};
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::Arc,
};
use value::FieldType;
use wildmatch::WildMatch;

/// The version of the style file format.
const FORMAT_VERSION: i64 = 1;
/// The table that holds the overrides, in files and in `--set`.
const MATERIALS: &str = "materials";

/// Why a style could not be read, changed or saved.
#[derive(Debug, thiserror::Error)]
pub enum StyleError {
    /// A name or a value is wrong.
    #[error("{0}")]
    Invalid(String),
    /// Something on one line of a file is wrong.
    #[error("{}:{line}: {cause}", path.display())]
    AtLine {
        /// The file.
        path: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A whole file is unusable.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
}

impl StyleError {
    pub(crate) fn file(path: &Path, cause: impl ToString) -> Self {
        Self::File { path: path.into(), cause: cause.to_string() }
    }
}

/// A look: settings for all materials, overrides for some, and the pictures that they name.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
pub struct Style {
    base: &'static str,
    settings: Settings,
    overrides: Vec<Override>,
    #[serde(skip)]
    pictures: BTreeMap<String, Arc<Picture>>,
}

/// Settings that hold for some materials only.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Override {
    /// A material's name, in which `*` stands for any text and `?` for one character. Case is ignored.
    /// Or a role, as in `role:hair`.
    pub pattern: String,
    /// The values, by [`Setting::key`].
    pub values: BTreeMap<&'static str, Value>,
}

impl Override {
    /// Whether it holds for the material with this name and role.
    pub fn matches(&self, material: &str, role: Role) -> bool {
        WildMatch::new_case_insensitive(&self.pattern).matches(material)
            || self.pattern.eq_ignore_ascii_case(&Self::pattern_for(role))
    }

    /// The pattern that matches every material with this role.
    pub fn pattern_for(role: Role) -> String {
        format!("role:{}", role.name())
    }
}

impl Default for Style {
    fn default() -> Self {
        Self::built_in(Self::NAMES[0]).expect("the first name is a built-in style's")
    }
}

impl Style {
    /// The names of the built-in styles.
    pub const NAMES: [&str; 6] = builtin::NAMES;

    /// A built-in style by name, a `.fx` file's constants, or a TOML style file.
    pub fn load(name_or_path: &str) -> Result<Self, StyleError> {
        let path = Path::new(name_or_path);
        let is_word = path.extension().is_none() && path.components().count() <= 1;
        match Self::built_in(name_or_path) {
            Err(_) if !is_word || path.exists() => Self::open(path),
            built_in => built_in,
        }
    }

    /// A `.fx` file's constants, or a TOML style file.
    pub fn open(path: &Path) -> Result<Self, StyleError> {
        let text = toml_file::read_text(path).map_err(|cause| StyleError::file(path, cause))?;
        if has_extension(path, &["fx"]) { fx::parse(&text, path) } else { read::parse(&text, path) }
    }

    /// One of [`Style::NAMES`].
    pub fn built_in(name: &str) -> Result<Self, StyleError> {
        let base = Self::NAMES.into_iter().find(|known| known.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names = Self::NAMES.join(", ");
            let hint = did_you_mean(name, Self::NAMES);
            StyleError::Invalid(format!("there is no style `{name}`{hint} The built-in styles are {names}."))
        })?;
        let settings = builtin::settings(base);
        let ramp = settings.ramp.image.clone();
        let pictures = BTreeMap::from([(ramp.clone(), Arc::new(Picture::ramp(&ramp)?))]);
        Ok(Self { base, settings, overrides: Vec::new(), pictures })
    }

    /// The built-in style that this one started from.
    pub fn base(&self) -> &'static str {
        self.base
    }

    /// The settings of that built-in style.
    pub fn base_settings(&self) -> Settings {
        builtin::settings(self.base)
    }

    /// The settings of materials that no override matches.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The overrides, in the order in which they apply.
    pub fn overrides(&self) -> &[Override] {
        &self.overrides
    }

    /// The value that the override with just this pattern gives a setting.
    pub fn overridden(&self, pattern: &str, key: &str) -> Option<&Value> {
        self.overrides.iter().find(|entry| entry.pattern == pattern)?.values.get(key)
    }

    /// The role of the material with this name, for which the model says `found`.
    pub fn role_of(&self, name: &str, found: Role) -> Role {
        let given = self.overridden_for(name, found).material.role.to_value();
        Role::ALL.into_iter().find(|role| given.text() == Some(role.name())).unwrap_or(found)
    }

    /// The settings of that material.
    pub fn for_material(&self, name: &str, found: Role) -> Settings {
        self.overridden_for(name, self.role_of(name, found))
    }

    fn overridden_for(&self, name: &str, role: Role) -> Settings {
        let mut settings = self.settings.clone();
        for matching in self.overrides.iter().filter(|candidate| candidate.matches(name, role)) {
            for setting in Setting::all() {
                if let Some(value) = matching.values.get(setting.key()) {
                    setting.put(&mut settings, value.clone());
                }
            }
        }
        settings
    }

    /// Whether it is `other`, but for the four sliders.
    pub(crate) fn is_but_for_sliders(&self, other: &Self) -> bool {
        let (mut settings, theirs) = (self.settings.clone(), &other.settings);
        (settings.outline.thickness, settings.bands.softness) = (theirs.outline.thickness, theirs.bands.softness);
        (settings.shadow.brightness, settings.shadow.tint) = (theirs.shadow.brightness, theirs.shadow.tint);
        settings == *theirs && self.overrides == other.overrides && self.pictures == other.pictures
    }

    /// The pixels of a ramp or a map that the settings or overrides name.
    pub fn picture(&self, name: &str) -> Option<&Arc<Picture>> {
        self.pictures.get(name)
    }

    /// The picture files that it was loaded from.
    pub fn picture_files(&self) -> impl Iterator<Item = &Path> {
        self.pictures.keys().filter(|name| Gradient::built_in(name).is_none()).map(Path::new)
    }

    /// Those of them that are ramps, or maps.
    pub fn picture_files_of(&self, kind: Kind) -> impl Iterator<Item = PathBuf> {
        let uses = self.picture_uses().into_iter().filter(move |(setting, _)| setting.kind() == kind);
        uses.filter_map(|(setting, value)| read::picture_file(setting, &value).map(PathBuf::from))
    }

    /// Applies `KEY=VALUE`, or `materials.PATTERN.KEY=VALUE` for some materials only.
    pub fn set(&mut self, assignment: &str) -> Result<(), StyleError> {
        let (pattern, setting, value, _) = split_assignment(assignment)?;
        self.put(pattern, setting, value)
    }

    /// Gives a setting a value, for the materials that match `pattern` or for all.
    /// On an error the style stays as it was.
    pub fn put(&mut self, pattern: Option<&str>, setting: &'static Setting, value: Value) -> Result<(), StyleError> {
        let value = setting.accept(&value)?;
        if pattern.is_some() && !setting.is_per_material() {
            let key = setting.key();
            return Err(StyleError::Invalid(format!("{key} holds for the whole scene, not for a material")));
        }
        self.load_picture(setting, &value)?;
        match pattern {
            None => setting.put(&mut self.settings, value),
            Some(pattern) => _ = self.add_override(pattern).values.insert(setting.key(), value),
        }
        self.drop_unused_pictures();
        Ok(())
    }

    /// Takes one setting out of an override, or with `None` the whole override.
    pub fn remove_override(&mut self, pattern: &str, setting: Option<&Setting>) {
        self.overrides.retain_mut(|entry| {
            if entry.pattern == pattern {
                entry.values.retain(|key, _| setting.is_some_and(|setting| setting.key() != *key));
            }
            !entry.values.is_empty()
        });
        self.drop_unused_pictures();
    }

    /// Shows `ramp` in place of the pixels of `ramp.image`, without changing what is saved.
    pub fn preview_ramp(&mut self, ramp: Picture) {
        self.pictures.insert(self.settings.ramp.image.clone(), Arc::new(ramp));
    }

    /// Reads the picture files again. On an error the style stays as it was.
    pub fn reload_pictures(&mut self) -> Result<(), StyleError> {
        let mut fresh = Self { pictures: BTreeMap::new(), ..self.clone() };
        for (setting, value) in self.picture_uses() {
            fresh.load_picture(setting, &value)?;
        }
        *self = fresh;
        Ok(())
    }

    fn add_override(&mut self, pattern: &str) -> &mut Override {
        let index = self.overrides.iter().position(|entry| entry.pattern == pattern).unwrap_or_else(|| {
            self.overrides.push(Override { pattern: pattern.into(), values: BTreeMap::new() });
            self.overrides.len() - 1
        });
        &mut self.overrides[index]
    }

    /// Every value of a setting that names a picture.
    fn picture_uses(&self) -> Vec<(&'static Setting, Value)> {
        let values = |setting: &'static Setting| {
            let overridden = self.overrides.iter().filter_map(|entry| entry.values.get(setting.key()).cloned());
            overridden.chain([setting.get(&self.settings)]).map(move |value| (setting, value))
        };
        Setting::all().iter().filter(|setting| setting.kind().is_picture()).flat_map(values).collect()
    }

    fn load_picture(&mut self, setting: &Setting, value: &Value) -> Result<(), StyleError> {
        let Some(name) = value.text().filter(|name| setting.kind().is_picture() && !name.is_empty()) else {
            return Ok(());
        };
        // A ramp keeps one row of its file and a map all of it, so one name cannot stand for both.
        if self.picture_uses().iter().any(|(other, used)| other.kind() != setting.kind() && used == value) {
            return Err(StyleError::Invalid(format!("`{name}` cannot be both a ramp and a map")));
        }
        let picture = if setting.kind() == Kind::Ramp { Picture::ramp(name) } else { Picture::open(name.as_ref()) };
        self.pictures.insert(name.into(), Arc::new(picture?));
        Ok(())
    }

    fn drop_unused_pictures(&mut self) {
        let uses = self.picture_uses();
        self.pictures.retain(|name, _| uses.iter().any(|(_, value)| value.text() == Some(name)));
    }
}

/// The pattern, the setting and the value of `KEY=VALUE`, and `KEY` as it is written.
fn split_assignment(assignment: &str) -> Result<(Option<&str>, &'static Setting, Value, &str), StyleError> {
    let mut quoted = false;
    let outside_quotes = |c: char| {
        quoted ^= c == '"';
        c == '=' && !quoted
    };
    let (key, text) = assignment
        .split_once(outside_quotes)
        .ok_or_else(|| StyleError::Invalid(format!("`{assignment}` needs a value, as in outline.thickness=0.5")))?;
    let (pattern, name) = split_pattern(key.trim())?;
    Ok((pattern, Setting::find(name)?, Value::Text(unquote(text).into()), key))
}

/// The pattern and the key of the setting that an argument of [`Style::set`] is for.
#[cfg(feature = "app")]
pub(crate) fn target_of(assignment: &str) -> Option<(Option<&str>, &'static str)> {
    split_assignment(assignment).ok().map(|(pattern, setting, ..)| (pattern, setting.key()))
}

/// Checks an argument of [`Style::set`], and gives the picture file that it names, if any, the name that `rename` says.
pub(crate) fn with_picture_renamed(assignment: &str, rename: impl Fn(&str) -> String) -> Result<String, StyleError> {
    let (_, setting, value, key) = split_assignment(assignment)?;
    let value = setting.accept(&value)?;
    Ok(read::picture_file(setting, &value).map_or(assignment.into(), |name| format!("{key}={}", rename(name))))
}

/// Splits `materials.PATTERN.group.name`. The pattern may hold dots, as `Material.001` does.
fn split_pattern(key: &str) -> Result<(Option<&str>, &str), StyleError> {
    let Some(rest) = key.strip_prefix(MATERIALS).and_then(|rest| rest.strip_prefix('.')) else {
        return Ok((None, key));
    };
    let (dot, _) = rest.rmatch_indices('.').nth(1).ok_or_else(|| {
        StyleError::Invalid(format!("`{key}` needs a material and a setting, as in materials.hair.rim.power"))
    })?;
    Ok((Some(unquote(&rest[..dot])), &rest[dot + 1..]))
}

fn unquote(text: &str) -> &str {
    let text = text.trim();
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote)).unwrap_or(text)
}

/// Ends a sentence about an unknown name with the nearest known one.
pub(crate) fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name: String = name.to_lowercase().chars().take(100).collect();
    let likeness = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        // `thickness` means `outline.thickness`, however many letters that takes.
        let last_word = candidate.rsplit('.').next().unwrap_or_default();
        let likeness = |word| strsim::normalized_damerau_levenshtein(&name, word);
        let cut_short = if candidate.starts_with(&name) { 0.9 } else { 0.0 };
        likeness(&candidate).max(0.95 * likeness(last_word)).max(cut_short)
    };
    let nearest = known.into_iter().map(|known| (likeness(known), known)).reduce(|a, b| if b.0 > a.0 { b } else { a });
    nearest.map_or_else(|| ".".into(), |(_, nearest)| format!("; did you mean `{nearest}`?"))
}
