//! The values that settings take, and what each kind of setting accepts.

use super::Gradient;
use glam::Vec3;
use std::fmt;

/// The value of any setting.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// On or off.
    Flag(bool),
    /// A number.
    Number(f32),
    /// A whole number.
    Count(u32),
    /// A colour, direction or point.
    Vector(Vec3),
    /// A choice or a file's name; or any other value as a user typed it.
    Text(String),
}

/// What a setting holds. Ranges are inclusive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// On or off.
    Flag,
    /// A number.
    Number {
        /// The least and greatest value.
        allowed: [f32; 2],
        /// The useful part of that range.
        slider: [f32; 2],
    },
    /// A whole number between these two.
    Count([u32; 2]),
    /// An sRGB-encoded colour.
    Color,
    /// A vector of any length but zero.
    Direction,
    /// A place.
    Point,
    /// One of these words.
    Choice(&'static [&'static str]),
    /// The name of a built-in ramp or of a picture file.
    Ramp,
    /// The name of a picture file, or nothing.
    Map,
}

/// Keeps a vector's squared length finite.
const LARGEST_COORDINATE: f32 = 1e9;

impl Kind {
    /// Whether its values name pictures.
    pub fn is_picture(self) -> bool {
        matches!(self, Self::Ramp | Self::Map)
    }

    /// `value` in this kind's own form, if it is allowed.
    pub(super) fn accept(self, value: &Value) -> Option<Value> {
        match self {
            Self::Flag => value.flag().map(Value::Flag),
            Self::Number { allowed: [least, greatest], .. } => {
                value.number().filter(|number| (least..=greatest).contains(number)).map(Value::Number)
            }
            Self::Count([least, greatest]) => {
                let count = value.number().filter(|number| number.fract() == 0.0)? as u32;
                (least..=greatest).contains(&count).then_some(Value::Count(count))
            }
            Self::Color => {
                let color = value.text().and_then(hex_color).or_else(|| value.vector())?;
                (color.min_element() >= 0.0 && color.max_element() <= 1.0).then_some(Value::Vector(color))
            }
            Self::Direction => value.vector().filter(|v| v.length_squared().is_normal()).map(Value::Vector),
            Self::Point => value.vector().map(Value::Vector),
            Self::Choice(words) => {
                let text = value.text()?.trim();
                words.iter().find(|word| word.eq_ignore_ascii_case(text)).map(|word| Value::Text((*word).into()))
            }
            Self::Ramp => value.text().filter(|name| !name.is_empty()).map(|_| value.clone()),
            Self::Map => value.text().map(|_| value.clone()),
        }
    }
}

/// What the kind accepts, in words.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag => write!(f, "true or false"),
            Self::Number { allowed: [least, greatest], .. } => {
                write!(f, "a number from {least} to {greatest}")
            }
            Self::Count([least, greatest]) => write!(f, "a whole number from {least} to {greatest}"),
            Self::Color => write!(f, "[r, g, b] from 0 to 1, or \"#RRGGBB\""),
            Self::Direction => write!(f, "[x, y, z], not all zero"),
            Self::Point => write!(f, "[x, y, z]"),
            Self::Choice(words) => write!(f, "one of {}", words.join(", ")),
            Self::Ramp => write!(f, "a picture file or one of {}", Gradient::NAMES.join(", ")),
            Self::Map => write!(f, "a picture file, or \"\" for none"),
        }
    }
}

impl Value {
    /// The text, if it is one.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn flag(&self) -> Option<bool> {
        match self.to_string().trim_matches(['"', '\'']).to_lowercase().as_str() {
            "true" | "on" | "yes" | "1" | "1.0" => Some(true),
            "false" | "off" | "no" | "0" | "0.0" => Some(false),
            _ => None,
        }
    }

    pub(super) fn number(&self) -> Option<f32> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Count(count) => Some(*count as f32),
            Self::Text(text) => text.trim().parse().ok(),
            _ => None,
        }
    }

    fn vector(&self) -> Option<Vec3> {
        let vector = match self {
            Self::Vector(vector) => *vector,
            Self::Text(text) => {
                let parts = text.trim().trim_start_matches(['[', '(']).trim_end_matches([']', ')']).split(',');
                let numbers: Vec<f32> = parts.map(|part| part.trim().parse().ok()).collect::<Option<_>>()?;
                Vec3::from_array(numbers.try_into().ok()?)
            }
            _ => return None,
        };
        vector.abs().cmple(Vec3::splat(LARGEST_COORDINATE)).all().then_some(vector)
    }

    /// Takes what TOML has a plain form for. Anything else becomes its own text, which no setting but a name accepts.
    pub(super) fn from_toml(value: &toml_edit::Value) -> Self {
        let number = |value: &toml_edit::Value| {
            value.as_float().or(value.as_integer().map(|integer| integer as f64)).map(|number| number as f32)
        };
        let vector = || {
            let numbers: Vec<f32> = value.as_array()?.iter().map(number).collect::<Option<_>>()?;
            Some(Vec3::from_array(numbers.try_into().ok()?))
        };
        (value.as_bool().map(Self::Flag))
            .or_else(|| number(value).map(Self::Number))
            .or_else(|| vector().map(Self::Vector))
            .unwrap_or_else(|| Self::Text(value.as_str().map_or_else(|| value.to_string().trim().into(), Into::into)))
    }

    pub(super) fn to_toml(&self) -> toml_edit::Value {
        match self {
            Self::Flag(flag) => (*flag).into(),
            Self::Number(number) => widen(*number).into(),
            Self::Count(count) => i64::from(*count).into(),
            Self::Vector(vector) => vector.to_array().map(widen).into_iter().collect(),
            Self::Text(text) => text.into(),
        }
    }
}

/// As TOML, which `--set` reads too.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.to_toml().fmt(f)
    }
}

impl serde::Serialize for Value {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Flag(flag) => flag.serialize(serializer),
            Self::Number(number) => widen(*number).serialize(serializer),
            Self::Count(count) => count.serialize(serializer),
            Self::Vector(vector) => vector.to_array().map(widen).serialize(serializer),
            Self::Text(text) => text.serialize(serializer),
        }
    }
}

/// The `f64` with the same short decimal form, so that 0.38 is not written as 0.3799999952316284.
fn widen(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(number.into())
}

fn hex_color(text: &str) -> Option<Vec3> {
    let digits = text.trim().strip_prefix('#')?;
    let well_formed = digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok().filter(|_| well_formed)?.to_be_bytes();
    Some(Vec3::from_array([r, g, b].map(f32::from)) / 255.0)
}

/// A type that a field of [`Settings`](super::Settings) can have.
pub(super) trait FieldType {
    fn to_value(&self) -> Value;
    /// Takes a value that the field's [`Kind`] has accepted.
    fn assign(&mut self, value: Value);
}

macro_rules! field_types {
    ($($type:ty: $variant:ident),*) => {$(
        impl FieldType for $type {
            fn to_value(&self) -> Value {
                Value::$variant(self.to_owned())
            }

            fn assign(&mut self, value: Value) {
                if let Value::$variant(value) = value {
                    *self = value;
                }
            }
        }
    )*};
}

field_types!(bool: Flag, f32: Number, u32: Count, Vec3: Vector, String: Text);
