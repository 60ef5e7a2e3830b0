//! Turns the table in `settings.rs` into typed structs and a list of [`Setting`]s.

use super::{Kind, Settings, StyleError, Value, did_you_mean};

/// One row of the table of settings.
#[derive(Debug)]
pub struct Setting {
    pub(super) key: &'static str,
    pub(super) help: &'static str,
    pub(super) group_help: &'static str,
    pub(super) kind: Kind,
    pub(super) get: fn(&Settings) -> Value,
    pub(super) put: fn(&mut Settings, Value),
}

impl Setting {
    /// Every setting, group by group.
    pub fn all() -> &'static [Setting] {
        &super::settings::TABLE
    }

    /// The settings of each group.
    pub fn groups() -> impl Iterator<Item = &'static [Setting]> {
        Self::all().chunk_by(|a, b| a.group() == b.group())
    }

    /// The setting with this key. The error names the nearest key.
    pub fn find(key: &str) -> Result<&'static Setting, StyleError> {
        Self::all().iter().find(|setting| setting.key == key).ok_or_else(|| {
            let hint = did_you_mean(key, Self::all().iter().map(Self::key));
            StyleError::Invalid(format!("there is no setting `{key}`{hint}"))
        })
    }

    /// Its key in files and `--set`, such as `outline.thickness`.
    pub fn key(&self) -> &'static str {
        self.key
    }

    /// The part of the key before the dot.
    pub fn group(&self) -> &'static str {
        self.key.split_once('.').map_or("", |(group, _)| group)
    }

    /// The part of the key after the dot.
    pub fn name(&self) -> &'static str {
        self.key.split_once('.').map_or(self.key, |(_, name)| name)
    }

    /// What it does: its tooltip, its comment in a style file and its row in the manual.
    pub fn help(&self) -> &'static str {
        self.help
    }

    /// What its group is for.
    pub fn group_help(&self) -> &'static str {
        self.group_help
    }

    /// What it holds.
    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// Whether an override may set it.
    pub fn is_per_material(&self) -> bool {
        !matches!(self.group(), "fringe" | "lines" | "bloom" | "skinning" | "cast_shadows" | "ground")
    }

    /// Its value in `settings`.
    pub fn get(&self, settings: &Settings) -> Value {
        (self.get)(settings)
    }

    pub(super) fn put(&self, settings: &mut Settings, value: Value) {
        (self.put)(settings, value);
    }

    pub(super) fn accept(&self, value: &Value) -> Result<Value, StyleError> {
        let refusal = || StyleError::Invalid(format!("{} must be {}, not {value}", self.key, self.kind));
        self.kind.accept(value).ok_or_else(refusal)
    }
}

/// A map from every key to its value.
impl serde::Serialize for Settings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Setting::all().iter().map(|setting| (setting.key, setting.get(self))))
    }
}

/// Declares enums whose variants users write as words.
macro_rules! choices {
    ($($about:literal $choice:ident { $($variant:ident = $word:literal, $help:literal;)* })*) => {$(
        #[doc = $about]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $choice {
            $(#[doc = $help] $variant,)*
        }

        impl $choice {
            const KIND: Kind = Kind::Choice(&[$($word),*]);
        }

        impl FieldType for $choice {
            fn to_value(&self) -> Value {
                Value::Text(match self { $(Self::$variant => $word,)* }.into())
            }

            fn assign(&mut self, value: Value) {
                match value.text() {
                    $(Some($word) => *self = Self::$variant,)*
                    _ => {}
                }
            }
        }
    )*};
}

/// Declares `Settings`, a struct for each type of group, and `TABLE`.
macro_rules! settings {
    ($($type:ident { $($group:ident: $about:literal),+ } $fields:tt)*) => {
        /// Every setting's value. Colours are sRGB-encoded.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Settings {
            $($(#[doc = $about] pub $group: $type,)+)*
        }

        $(settings!(@struct $type [$($about)+] $fields);)*

        pub(super) static TABLE: LazyLock<Vec<Setting>> = LazyLock::new(|| {
            let mut table = Vec::new();
            $($(table.extend(settings!(@rows $group $about $fields));)+)*
            table
        });
    };
    (@struct $type:ident [$($about:literal)+] { $($field:ident: $field_type:ty = $kind:expr, $help:literal;)* }) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $type {
            $(#[doc = $help] pub $field: $field_type,)*
        }
    };
    (@rows $group:ident $about:literal { $($field:ident: $field_type:ty = $kind:expr, $help:literal;)* }) => {
        [$(Setting {
            key: concat!(stringify!($group), ".", stringify!($field)),
            help: $help,
            group_help: $about,
            kind: $kind,
            get: |settings| settings.$group.$field.to_value(),
            put: |settings, value| settings.$group.$field.assign(value),
        }),*]
    };
}

pub(super) use {choices, settings};
