//! Where a file keeps the numbers of its curves, in either encoding. `ufbx` would unpack them all, on one core.

use crate::import::input::BINARY_FBX;
use bytemuck::{Pod, pod_collect_to_vec};
use memchr::memchr;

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
    pub fn unpack<T: Pod>(self, wanted: u8, of_text: impl Fn(f64) -> T) -> Option<Vec<T>> {
        let Encoding::Binary { kind, is_deflated } = self.encoding else { return self.parse(of_text) };
        let size = (kind == wanted).then_some(self.length * size_of::<T>())?;
        let inflated = is_deflated.then(|| fdeflate::decompress_to_vec_bounded(self.bytes, size)).transpose().ok()?;
        Some(inflated.as_deref().unwrap_or(self.bytes)).filter(|bytes| bytes.len() == size).map(pod_collect_to_vec)
    }

    fn parse<T>(self, convert: impl Fn(f64) -> T) -> Option<Vec<T>> {
        let (mut numbers, mut rest) = (Vec::with_capacity(self.length.min(self.bytes.len())), self.bytes.trim_ascii());
        while !rest.is_empty() && numbers.len() < self.length {
            numbers.push(convert(take_number(&mut rest)?));
        }
        (numbers.len() == self.length && rest.is_empty()).then_some(numbers)
    }
}

/// Also takes the comma after it. Short decimals are most of a file, and are read eight digits at a time.
#[inline]
fn take_number(rest: &mut &[u8]) -> Option<f64> {
    let text = rest.trim_ascii_start();
    let start = usize::from(text.first() == Some(&b'-'));
    let plain = || {
        let (whole, _, mut end) = digits(text, start)?;
        let (mut number, has_digits) = (whole, end > start);
        if text[end] == b'.' {
            let (fraction, unit);
            (fraction, unit, end) = digits(text, end + 1)?;
            number += fraction / unit;
        }
        (has_digits && text[end] == b',').then_some((number * [1.0, -1.0][start], end))
    };
    let (number, end) = plain().or_else(|| {
        let end = memchr(b',', text).unwrap_or(text.len());
        Some((str::from_utf8(text[..end].trim_ascii_end()).ok()?.parse().ok()?, end))
    })?;
    *rest = text.get(end + 1..).unwrap_or_default();
    Some(number)
}

/// The number that up to 15 digits from `start` make, ten to the power of their count, and where they end.
#[inline]
fn digits(text: &[u8], start: usize) -> Option<(f64, f64, usize)> {
    const TENS: [i64; 9] = [1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000];
    const EACH: u64 = 0x0101_0101_0101_0101;
    let (mut number, mut unit, mut end) = (0, 1, start);
    for _ in 0..2 {
        let word = u64::from_le_bytes(*text.get(end..)?.first_chunk()?) ^ (EACH * u64::from(b'0'));
        let count = ((word.wrapping_add(EACH * 0x76) | word) & (EACH * 0x80)).trailing_zeros() / 8;
        // Neighbours join into numbers of two digits, then four, then eight.
        let ones = word.unbounded_shl(64 - 8 * count);
        let twos = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (twos * 100 + (twos >> 16)) & 0x0000_ffff_0000_ffff;
        let eight = (fours * 10_000 + (fours >> 32)) as u32;
        let shift = TENS[count as usize];
        (number, unit, end) = (number * shift + i64::from(eight), unit * shift, end + count as usize);
        if count < 8 {
            return Some((number as f64, unit as f64, end));
        }
    }
    None
}

/// For each curve in the file's order, its arrays in that of [`NAMES`]. One that it lacks is empty.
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

#[test]
fn numbers_in_text_are_read_as_the_standard_library_reads_them() {
    let parse =
        |text: &str, length| Array { length, bytes: text.as_bytes(), ..Array::default() }.parse(|number| number);
    let odd =
        ["0", "-0.5", "99999999", "-999999999999999", "9999999999999999", "1.", ".25", "+3", "1e-05", "\n\t7 ", "4"];
    for text in odd.into_iter().chain(["12345678.000000125", "0.12345678901234567", "9.999999999"]) {
        let expected: f64 = text.trim().parse().unwrap();
        let read = parse(&[text; 9].join(","), 9).unwrap();
        assert!(read.iter().all(|number| (number - expected).abs() <= 3e-16 * expected.abs()), "{text}: {read:?}");
    }
    for text in ["", "-", "1 2", "1:", "1.2.3", "1é", "1,2"] {
        assert_eq!(parse(&format!("{text},1234567890"), 2), None, "{text}");
    }
}
