//! The values that a file spells otherwise than they are held.

use crate::model::from_degrees;
use glam::{Quat, Vec3, Vec4};
use serde::{Deserialize, Deserializer, de::Error};

/// A list of one needs no brackets.
pub mod one_or_many {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer, T: Serialize>(names: &[T], output: S) -> Result<S::Ok, S::Error> {
        if let [name] = names { name.serialize(output) } else { names.serialize(output) }
    }

    pub fn deserialize<'de, D: Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected a name in quotes, or a list of names")]
        enum Names<T> {
            One(Option<T>),
            Many(Vec<T>),
        }
        Ok(match Names::deserialize(input)? {
            Names::One(name) => Vec::from_iter(name),
            Names::Many(names) => names,
        })
    }
}

/// A colour or none, as `--background` takes it too.
pub mod background {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    pub fn to_text(color: Option<[u8; 3]>) -> String {
        color.map_or("transparent".into(), |[r, g, b]| format!("#{r:02X}{g:02X}{b:02X}"))
    }

    pub fn parse(text: &str) -> Result<Option<[u8; 3]>, String> {
        let digits = text.strip_prefix('#').unwrap_or(text);
        match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
            Ok([_, rgb @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(Some(rgb)),
            _ if text.eq_ignore_ascii_case("transparent") => Ok(None),
            _ => Err("expected '#RRGGBB' or transparent".into()),
        }
    }

    pub fn serialize<S: Serializer>(color: &Option<[u8; 3]>, output: S) -> Result<S::Ok, S::Error> {
        to_text(*color).serialize(output)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(input: D) -> Result<Option<[u8; 3]>, D::Error> {
        parse(&String::deserialize(input)?).map_err(Error::custom)
    }
}

/// People write three angles, and the window writes a quaternion, which loses nothing.
pub fn rotation<'de, D: Deserializer<'de>>(input: D) -> Result<Quat, D::Error> {
    let rotation = match Vec::<f32>::deserialize(input)?[..] {
        [x, y, z] => Some(from_degrees(Vec3::new(x, y, z))),
        [x, y, z, w] if Vec4::new(x, y, z, w).is_normalized() => Some(Quat::from_xyzw(x, y, z, w)),
        [x, y, z, w] => Vec4::new(x, y, z, w).try_normalize().map(Quat::from_vec4),
        _ => None,
    };
    rotation.ok_or_else(|| Error::custom("a rotation is three angles in degrees, or the four numbers of a quaternion"))
}
