//! Where a file keeps the numbers of its curves, in either encoding. `ufbx` would unpack them all, on one core.

use crate::import::input::BINARY_FBX;
use bytemuck::{Pod, pod_collect_to_vec};
use memchr::memchr;
use std::str::FromStr;

/// The arrays of a curve.
pub(super) const NAMES: [&str; 5] = ["KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat", "KeyAttrRefCount"];

/// Numbers that are yet to be unpacked.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Array<'a> {
    pub length: usize,
    encoding: Encoding,
    bytes: &'a [u8],
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Encoding {
    #[default]
    Text,
    /// With the letter of its type.
    Binary { kind: u8, is_deflated: bool },
}

impl<'a> Array<'a> {
    /// A property that has its type, length, encoding, size and bytes.
    fn of_binary(property: &'a [u8]) -> Option<Self> {
        let (&[kind, a, b, c, d, encoding, ..], bytes) = property.split_first_chunk::<13>()?;
        let encoding = Encoding::Binary { kind, is_deflated: encoding != 0 };
        Some(Self { length: u32::from_le_bytes([a, b, c, d]) as usize, encoding, bytes })
    }

    /// What lies between the star and the closing brace of `*3 { a: 1,2,3 }`.
    fn of_text(text: &'a [u8]) -> Option<Self> {
        let length = str::from_utf8(text[..memchr(b'{', text)?].trim_ascii()).ok()?.parse().ok()?;
        Some(Self { length, encoding: Encoding::Text, bytes: &text[memchr(b':', text)? + 1..] })
    }

    /// `wanted` is the letter of the type that a binary file has them in.
    pub fn unpack<T: Pod + FromStr>(self, wanted: u8) -> Option<Vec<T>> {
        let Encoding::Binary { kind, is_deflated } = self.encoding else { return self.parse() };
        let size = (kind == wanted).then_some(self.length * size_of::<T>())?;
        let inflated = is_deflated.then(|| fdeflate::decompress_to_vec_bounded(self.bytes, size)).transpose().ok()?;
        Some(inflated.as_deref().unwrap_or(self.bytes)).filter(|bytes| bytes.len() == size).map(pod_collect_to_vec)
    }

    fn parse<T: Copy + FromStr>(self) -> Option<Vec<T>> {
        let (text, mut start) = (str::from_utf8(self.bytes).ok()?, 0);
        let mut numbers = Vec::with_capacity(self.length.min(text.len()));
        for piece in self.bytes.split(|&byte| byte == b',').take(self.length) {
            numbers.push(text[start..start + piece.len()].trim_ascii().parse().ok()?);
            start += piece.len() + 1;
        }
        (numbers.len() == self.length && start > text.len()).then_some(numbers)
    }
}

/// For each curve in the file's order, its arrays in that of [`NAMES`]. One that it lacks cannot be unpacked.
pub(super) fn of_curves(file: &[u8]) -> Option<Vec<[Array<'_>; 5]>> {
    if !file.starts_with(BINARY_FBX) {
        return in_text(file);
    }
    let whole = Record { file, name: &[], properties: &[], children: [27, file.len()] };
    let objects = whole.children().find(|record| record.name == b"Objects")?;
    let curves = objects.children().filter(|record| record.name == b"AnimationCurve");
    let arrays = curves.map(|curve| {
        let child = |name: &str| curve.children().find(|child| child.name == name.as_bytes());
        NAMES.map(|name| child(name).and_then(|child| Array::of_binary(child.properties)).unwrap_or_default())
    });
    Some(arrays.collect())
}

fn in_text(mut rest: &[u8]) -> Option<Vec<[Array<'_>; 5]>> {
    const CURVE: [&[u8]; 2] = [b"Objects", b"AnimationCurve"];
    // The names of the outermost blocks that are open, and the last name that came before a colon.
    let (mut curves, mut open, mut depth, mut name) = (Vec::new(), [&[][..]; 2], 0_usize, &[][..]);
    while let Some(at) = rest.iter().position(|byte| b";\":*{}".contains(byte)) {
        let (before, mark) = (&rest[..at], rest[at]);
        rest = &rest[at + 1..];
        let mut take_until = |end| {
            let taken = &rest[..memchr(end, rest).unwrap_or(rest.len())];
            rest = rest.get(taken.len() + 1..).unwrap_or_default();
            taken
        };
        match mark {
            b';' => _ = take_until(b'\n'),
            b'"' => _ = take_until(b'"'),
            b':' => name = before.trim_ascii_end().rsplit(u8::is_ascii_whitespace).next()?,
            b'*' => {
                let (text, slot) = (take_until(b'}'), NAMES.iter().position(|known| known.as_bytes() == name));
                if let (Some(slot), 2, CURVE) = (slot, depth, open) {
                    let arrays: &mut [Array; 5] = curves.last_mut()?;
                    arrays[slot] = Array::of_text(text)?;
                }
            }
            b'{' => {
                open.get_mut(depth).into_iter().for_each(|block| *block = name);
                depth += 1;
                curves.extend((depth == 2 && open == CURVE).then(<[Array; 5]>::default));
            }
            _ => depth = depth.checked_sub(1)?,
        }
    }
    Some(curves)
}

/// A named part of a binary file, with its properties and its children still as bytes.
#[derive(Clone, Copy)]
struct Record<'a> {
    file: &'a [u8],
    name: &'a [u8],
    properties: &'a [u8],
    children: [usize; 2],
}

impl<'a> Record<'a> {
    fn children(self) -> impl Iterator<Item = Self> {
        let Self { file, children: [mut next, end], .. } = self;
        let number =
            |at: usize, width| Some(file.get(at..)?.get(..width)?.iter().rfold(0, |n, &b| n << 8 | b as usize));
        let width = if number(23, 4) >= Some(7500) { 8 } else { 4 };
        std::iter::from_fn(move || {
            let (last, size) = (number(next, width)?, number(next + 2 * width, width)?);
            let (name, rest) =
                file.get(next + 3 * width + 1..last.min(end))?.split_at_checked(number(next + 3 * width, 1)?)?;
            let (properties, children) = rest.split_at_checked(size)?;
            next = last.min(end);
            Some(Self { file, name, properties, children: [next - children.len(), next] })
        })
    }
}
