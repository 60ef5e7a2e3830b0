//! Clips, and their sampling on the CPU. `shaders/pose.comp` does the same for every instance.

use super::unit_rotation;
use glam::Vec4;

/// A motion, which runs from 0 to its duration and loops.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// Its name.
    pub name: String,
    /// Seconds until its last key; 0 for a still.
    pub duration: f32,
    /// What it moves. Where two tracks have one target, the later counts.
    pub tracks: Vec<Track>,
}

impl Clip {
    /// Where in the clip a clock that has run for `seconds` is. It starts again only after its last key has been shown.
    pub fn wrap(&self, seconds: f64) -> f32 {
        if (seconds - f64::from(self.duration)).abs() <= 2e-7 * seconds {
            return self.duration;
        }
        if self.duration > 0.0 { seconds.rem_euclid(f64::from(self.duration)) as f32 } else { 0.0 }
    }
}

/// One value over time.
#[derive(Clone, Debug, PartialEq)]
pub struct Track {
    /// What the value is.
    pub target: Target,
    /// What happens between keys.
    pub interpolation: Interpolation,
    /// The keys' times in seconds: at least one, never falling.
    pub times: Vec<f32>,
    /// [`Target::width`] numbers a key; for a cubic track three times that: in-tangent, value, out-tangent.
    pub values: Vec<f32>,
}

/// What a track moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// The translation of the node with this index.
    Translation(usize),
    /// The rotation of the node with this index, as x, y, z, w.
    Rotation(usize),
    /// The scale of the node with this index.
    Scale(usize),
    /// The weight of the morph with this index.
    Morph(usize),
}

impl Target {
    /// The index of the node that it moves.
    pub fn node(self) -> Option<usize> {
        match self {
            Self::Translation(node) | Self::Rotation(node) | Self::Scale(node) => Some(node),
            Self::Morph(_) => None,
        }
    }

    /// The same property of another node or morph.
    pub(crate) fn of(self, index: usize) -> Self {
        match self {
            Self::Translation(_) => Self::Translation(index),
            Self::Rotation(_) => Self::Rotation(index),
            Self::Scale(_) => Self::Scale(index),
            Self::Morph(_) => Self::Morph(index),
        }
    }

    /// How many numbers make one value.
    pub fn width(self) -> usize {
        match self {
            Self::Translation(_) | Self::Scale(_) => 3,
            Self::Rotation(_) => 4,
            Self::Morph(_) => 1,
        }
    }
}

/// What happens between two keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// The earlier value holds.
    Step,
    /// A straight line; for rotations, the shorter arc.
    Linear,
    /// A Hermite spline.
    Cubic,
}

/// Up to four numbers, and then zeros.
#[inline]
pub(crate) fn padded(numbers: &[f32]) -> Vec4 {
    match *numbers {
        [x, y, z, w, ..] => Vec4::new(x, y, z, w),
        [x, y, z] => Vec4::new(x, y, z, 0.0),
        [x, y] => Vec4::new(x, y, 0.0, 0.0),
        [x] => Vec4::new(x, 0.0, 0.0, 0.0),
        [] => Vec4::ZERO,
    }
}

impl Track {
    /// A linear track. Each value is padded as [`Track::sample`] pads it.
    pub(crate) fn linear(target: Target, times: &[f32], values: impl Iterator<Item = Vec4>) -> Self {
        let mut numbers = Vec::with_capacity(times.len() * target.width());
        match target.width() {
            1 => numbers.extend(values.map(|value| value.x)),
            3 => values.for_each(|value| numbers.extend(value.truncate().to_array())),
            _ => values.for_each(|value| numbers.extend(value.to_array())),
        }
        Self { target, interpolation: Interpolation::Linear, times: times.to_vec(), values: numbers }
    }

    /// A track of what `value` makes of a weighted sum of morphs' linear tracks, if there are any.
    pub(crate) fn of_sum(target: Target, parts: &[(&Self, f32)], value: impl Fn(f32) -> Vec4) -> Option<Self> {
        let mut times = Vec::from_iter(parts.iter().flat_map(|(part, _)| part.times.iter().copied()));
        times.sort_by(f32::total_cmp);
        times.dedup();
        let sum = |&time: &f32| value(parts.iter().map(|(part, share)| part.sample(time).x * share).sum());
        (!parts.is_empty()).then(|| Self::linear(target, &times, times.iter().map(sum)))
    }

    /// The value of each key, padded as [`Track::sample`] pads it.
    pub(crate) fn key_values(&self) -> impl Iterator<Item = Vec4> {
        let (width, is_cubic) = (self.target.width(), self.interpolation == Interpolation::Cubic);
        self.values.chunks(width).skip(is_cubic.into()).step_by(if is_cubic { 3 } else { 1 }).map(padded)
    }

    /// The last key up to `time`, or else the first. Most tracks have evenly spaced keys, which need no search.
    fn key_at(&self, time: f32) -> usize {
        let (times, last) = (&self.times, self.times.len() - 1);
        let guess = (((time - times[0]) / (times[last] - times[0]) * last as f32 + 0.01) as usize).min(last);
        if times[guess] <= time && times.get(guess + 1).is_none_or(|&next| time < next) {
            return guess;
        }
        times.partition_point(|&t| t <= time).saturating_sub(1)
    }

    /// The value at `time`, padded with zeros. Before the first key and after the last, they hold.
    pub fn sample(&self, time: f32) -> Vec4 {
        let width = self.target.width();
        let element = |index: usize| padded(&self.values[index * width..][..width]);
        let key = self.key_at(time);
        let next = (key + 1).min(self.times.len() - 1);
        let span = self.times[next] - self.times[key];
        let t = if span > 0.0 { ((time - self.times[key]) / span).clamp(0.0, 1.0) } else { 0.0 };
        let rotates = matches!(self.target, Target::Rotation(_));
        let value = match self.interpolation {
            Interpolation::Step => element(key),
            Interpolation::Linear if t == 0.0 => element(key),
            Interpolation::Linear if rotates => {
                unit_rotation(element(key)).slerp(unit_rotation(element(next)), t).into()
            }
            Interpolation::Linear => element(key).lerp(element(next), t),
            Interpolation::Cubic => {
                let tangents = element(3 * key + 2) * (1.0 - t) - element(3 * next) * t;
                element(3 * key + 1).lerp(element(3 * next + 1), t * t * (3.0 - 2.0 * t))
                    + tangents * span * t * (1.0 - t)
            }
        };
        if rotates { value.normalize_or(Vec4::W) } else { value }
    }
}
