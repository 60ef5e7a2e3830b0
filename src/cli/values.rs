//! Parsers for the values of flags.

use crate::document::{CameraMotion, FOV, LARGEST, MSAA, parse_background};
use glam::{Vec2, Vec3};
use std::ops::Range;

pub fn number(text: &str) -> Result<f32, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|number: &f32| number.is_finite())
        .ok_or_else(|| format!("{text:?} is not a number"))
}

pub fn seconds(text: &str) -> Result<f64, String> {
    text.trim()
        .parse()
        .ok()
        .filter(|time: &f64| time.abs() < LARGEST)
        .ok_or_else(|| "expected a number of seconds, such as 1.5".into())
}

fn number_where(text: &str, holds: impl Fn(f32) -> bool, rule: &str) -> Result<f32, String> {
    Some(number(text)?).filter(|&number| holds(number)).ok_or_else(|| format!("it must be {rule}"))
}

pub fn positive(text: &str) -> Result<f32, String> {
    number_where(text, |number| number > 0.0, "above 0")
}

pub fn not_negative(text: &str) -> Result<f32, String> {
    number_where(text, |number| number >= 0.0, "0 or more")
}

pub fn angle_of_view(text: &str) -> Result<f32, String> {
    number_where(text, |degrees| FOV.contains(&degrees), &format!("from {} to {} degrees", FOV.start(), FOV.end()))
}

fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let numbers: Vec<f32> = text.split(',').map(number).collect::<Result<_, _>>()?;
    numbers.try_into().map_err(|_| format!("expected {N} numbers with commas between them"))
}

pub fn point(text: &str) -> Result<Vec3, String> {
    numbers(text).map(Vec3::from)
}

pub fn angles(text: &str) -> Result<Vec2, String> {
    numbers(text).map(Vec2::from)
}

fn two_whole_numbers(text: &str, between: &str) -> Option<[u32; 2]> {
    let (first, second) = text.split_once(between)?;
    Some([first.trim().parse().ok()?, second.trim().parse().ok()?])
}

pub fn size(text: &str) -> Result<[u32; 2], String> {
    let size = two_whole_numbers(&text.to_lowercase(), "x").filter(|size| !size.contains(&0));
    size.ok_or_else(|| "expected a width and a height in pixels, such as 1920x1080".into())
}

/// `FIRST..LAST`, both included.
pub fn frame_range(text: &str) -> Result<Range<u32>, String> {
    let ends =
        two_whole_numbers(text, "..").or_else(|| two_whole_numbers(text, "-")).filter(|[first, last]| first <= last);
    ends.map(|[first, last]| first..last.saturating_add(1))
        .ok_or_else(|| "expected the first and the last frame, such as 0..29".into())
}

pub fn count(text: &str) -> Result<usize, String> {
    text.parse().ok().filter(|&count| count > 0).ok_or_else(|| "it must be a whole number, 1 or more".into())
}

pub fn msaa(text: &str) -> Result<u32, String> {
    text.parse().ok().filter(|samples| MSAA.contains(samples)).ok_or_else(|| "it must be 1 or 4".into())
}

/// A colour, or none.
#[derive(Clone, Copy)]
pub struct Background(pub Option<[u8; 3]>);

pub fn background(text: &str) -> Result<Background, String> {
    parse_background(text).map(Background)
}

/// `NAME=WEIGHT`, or `NAME` for a weight of 1.
pub fn weight(text: &str) -> Result<(String, f32), String> {
    text.rsplit_once('=').map_or(Ok((text.into(), 1.0)), |(name, weight)| Ok((name.into(), number(weight)?)))
}

pub fn camera(text: &str) -> Result<CameraMotion, String> {
    match text {
        "still" => Ok(CameraMotion::Still),
        "tour" => Ok(CameraMotion::Tour),
        file if file.contains(['.', '/', '\\']) => Ok(CameraMotion::File(file.into())),
        _ => Err("expected still, tour or a .vmd file".into()),
    }
}
