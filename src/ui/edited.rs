//! The style that is being edited, and where it came from.

use crate::{
    document::StyleChoice,
    style::{Gradient, Override, Setting, Style, StyleError, Value, target_of},
};
use std::{
    borrow::Cow,
    path::{Path, PathBuf},
};

/// Where a style came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Origin {
    BuiltIn(&'static str),
    File(PathBuf),
}

impl Origin {
    /// Its short name.
    pub fn name(&self) -> Cow<'_, str> {
        match self {
            Self::BuiltIn(name) => (*name).into(),
            Self::File(path) => super::widgets::file_name(path),
        }
    }

    pub fn file(&self) -> Option<&Path> {
        if let Self::File(path) = self { Some(path) } else { None }
    }

    /// The file that Save writes to. A shader is read, and never written.
    pub fn saved_to(&self) -> Option<&Path> {
        self.file().filter(|path| !crate::files::has_extension(path, &["fx"]))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct EditedStyle {
    pub style: Style,
    pub origin: Origin,
    /// The ramp editor's stops, which stand in for `ramp.image` until they are saved.
    pub ramp: Option<Gradient>,
    /// A scene's assignments whose picture or style file cannot be read. They are saved again, until they are replaced.
    pub unmet: Vec<String>,
}

impl EditedStyle {
    pub fn new(style: Style, origin: Origin) -> Self {
        Self { style, origin, ramp: None, unmet: Vec::new() }
    }

    /// As [`Style::put`]. The value also replaces what has stood in for it, or was unmet.
    pub fn put(&mut self, pattern: Option<&str>, setting: &'static Setting, value: Value) -> Result<(), StyleError> {
        self.style.put(pattern, setting, value)?;
        self.ramp.take_if(|_| pattern.is_none() && setting.key() == "ramp.image");
        self.unmet.retain(|unmet| target_of(unmet) != Some((pattern, setting.key())));
        Ok(())
    }

    pub fn remove_override(&mut self, pattern: &str, setting: Option<&Setting>) {
        self.style.remove_override(pattern, setting);
        self.unmet.retain(|unmet| {
            !target_of(unmet)
                .is_some_and(|(own, key)| own == Some(pattern) && setting.is_none_or(|setting| setting.key() == key))
        });
    }

    fn assignments_from(&self, other: &Style) -> Vec<String> {
        let mut set = self.style.assignments_from(other);
        set.retain(|own| !self.unmet.iter().any(|unmet| target_of(unmet) == target_of(own)));
        [set, self.unmet.clone()].concat()
    }

    /// The style to draw with.
    pub fn shown(&self) -> Cow<'_, Style> {
        let mut style = Cow::Borrowed(&self.style);
        if let Some(ramp) = &self.ramp {
            style.to_mut().preview_ramp(ramp.picture());
        }
        style
    }

    /// As a document has it: its file, and the changes from the style that is `saved` there.
    pub fn choice(&self, saved: &Style) -> StyleChoice {
        // A change can add to a file, and take nothing from it.
        let holds = |(old, new): (&Override, &Override)| {
            old.pattern == new.pattern && old.values.keys().all(|key| new.values.contains_key(key))
        };
        let kept = saved.overrides().iter().zip(self.style.overrides()).filter(|&pair| holds(pair)).count();
        match &self.origin {
            Origin::File(path) if kept == saved.overrides().len() => StyleChoice {
                // `./` keeps it from being taken for a built-in style.
                name: Path::new(".").join(path).to_string_lossy().into(),
                set: self.assignments_from(saved),
                ramp: self.ramp.clone(),
            },
            _ => self.choice_without_file(),
        }
    }

    pub fn choice_without_file(&self) -> StyleChoice {
        let set = Style::built_in(self.style.base()).map_or(Vec::new(), |base| self.assignments_from(&base));
        StyleChoice { name: self.style.base().into(), set, ramp: self.ramp.clone() }
    }

    /// Follows a file that has changed from `old` to `new`. Unsaved edits stay, unless the file has
    /// changed the same setting.
    pub fn merge(&mut self, old: &Style, new: &Style) {
        let (theirs, mut mine) = (new.assignments_from(old), self.style.assignments_from(old));
        mine.retain(|edit| !theirs.iter().any(|their| target_of(their) == target_of(edit)));
        mine.append(&mut self.unmet);
        let before = std::mem::replace(&mut self.style, new.clone());
        for entry in old.overrides() {
            let kept = |key| before.overridden(&entry.pattern, key).is_some();
            let removed = entry.values.keys().filter(|key| !kept(key)).flat_map(|key| Setting::find(key));
            removed.for_each(|setting| self.style.remove_override(&entry.pattern, Some(setting)));
        }
        // Only an edit that names a picture which has gone can fail.
        mine.retain(|edit| self.style.set(edit).is_err());
        self.unmet = mine;
    }
}

#[test]
fn unsaved_edits_survive_a_change_of_the_file() {
    let style = |assignments: &[&str]| {
        let mut style = Style::default();
        assignments.iter().for_each(|assignment| style.set(assignment).unwrap());
        style
    };
    let old = style(&["materials.a.rim.power=1", "materials.a.shadow.tint=1"]);
    let mine = style(&["materials.a.rim.power=1", "materials.a.shadow.tint=0", "rim.power=7", "shadow.tint=1"]);
    let mut edited = EditedStyle::new(mine, Origin::BuiltIn("default"));
    edited.merge(&old, &style(&["materials.a.rim.power=2", "materials.a.shadow.tint=1", "rim.power=8"]));
    let merged = style(&["materials.a.rim.power=2", "materials.a.shadow.tint=0", "rim.power=8", "shadow.tint=1"]);
    assert_eq!(edited.style, merged);
}

#[test]
fn a_setting_whose_picture_is_missing_stays_until_it_is_replaced() {
    let (saved, gone) = (Style::default(), "materials.hair.ramp.image=gone.png");
    let mut edited = EditedStyle::new(saved.clone(), Origin::File("look.toml".into()));
    edited.unmet.push(gone.into());
    edited.merge(&saved, &saved);
    let ramp = Setting::find("ramp.image").unwrap();
    let own = ramp.get(saved.settings());
    edited.put(None, ramp, own.clone()).unwrap();
    assert!(edited.choice(&saved).set == [gone] && edited.choice_without_file().set == [gone]);
    edited.put(Some("hair"), ramp, own).unwrap();
    assert!(matches!(&edited.choice(&saved).set[..], [only] if !only.contains("gone")));
}
