//! One number over time, evaluated as `ufbx` evaluates it.

use super::samples::Samples;
use crate::{import::error::Result, model::limits};
use std::sync::Arc;
use ufbx::{AnimCurve, Extrapolation, ExtrapolationMode, Interpolation, Tangent};

/// Keys that are closer than this, in seconds, are frames: a track draws a straight line between them.
pub(super) const LONGEST_FRAME: f64 = 1.0 / 19.5;
/// The seconds that a step takes in a track.
pub(super) const STEP: f64 = 0.001;
/// Times that are closer than this are meant as one.
pub(super) const ROUNDING: f64 = 1e-5;

/// How a curve comes to a key, and how it goes on.
#[derive(Clone, Copy)]
pub(super) struct Tangents {
    pub interpolation: Interpolation,
    pub left: Tangent,
    pub right: Tangent,
}

/// How a curve goes on before its first key, or after its last.
#[derive(Clone, Copy, Default)]
pub(super) struct End {
    pub mode: ExtrapolationMode,
    /// How often the keys come again.
    repeats: f64,
}

impl End {
    pub fn both(curve: &AnimCurve) -> [Self; 2] {
        [&curve.pre_extrapolation, &curve.post_extrapolation].map(|&Extrapolation { mode, repeat_count }| {
            let repeats = match mode {
                ExtrapolationMode::Constant | ExtrapolationMode::Slope => 0.0,
                _ if repeat_count < 0 => f64::INFINITY,
                _ => repeat_count.into(),
            };
            Self { mode, repeats }
        })
    }
}

/// The most that a curve does between keys that are not frames.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Shape {
    Constant,
    Frames,
    Lines,
    Cubic,
}

pub(super) struct Curve {
    /// Curves with equal times can share them.
    seconds: Arc<[f64]>,
    values: Vec<f32>,
    /// One for each key, or none if lines join the keys.
    tangents: Vec<Tangents>,
    ends: [End; 2],
    pub shape: Shape,
}

impl Curve {
    /// There is none without keys.
    pub fn new(seconds: Arc<[f64]>, values: Vec<f32>, tangents: Vec<Tangents>, ends: [End; 2]) -> Option<Self> {
        let length = seconds.last()? - seconds[0];
        let ends = if length > ROUNDING { ends } else { Default::default() };
        let shape = |(pair, key): (&[f64], &Tangents)| match key.interpolation {
            Interpolation::Cubic if pair[1] - pair[0] > LONGEST_FRAME => Shape::Cubic,
            Interpolation::Linear if pair[1] - pair[0] > LONGEST_FRAME => Shape::Lines,
            _ => Shape::Frames,
        };
        let is_level = values.iter().all(|&value| value == values[0])
            && tangents.iter().all(|key| key.left.dy == 0.0 && key.right.dy == 0.0);
        let slopes = ends.iter().any(|end| end.mode == ExtrapolationMode::Slope);
        let least = if slopes { Shape::Lines } else { Shape::Frames };
        let shape = match is_level || values.len() == 1 {
            true => Shape::Constant,
            false => seconds.windows(2).zip(&tangents).map(shape).fold(least, Shape::max),
        };
        Some(Self { seconds, values, tangents, ends, shape })
    }

    /// One whose keys `ufbx` has parsed.
    pub fn parsed(curve: &AnimCurve) -> Option<Self> {
        let keys = || curve.keyframes.iter();
        Self::new(
            keys().map(|key| key.time).collect(),
            keys().map(|key| key.value as f32).collect(),
            keys().map(|key| Tangents { interpolation: key.interpolation, left: key.left, right: key.right }).collect(),
            End::both(curve),
        )
    }

    /// The times of its first and last keys.
    pub fn span(&self) -> [f64; 2] {
        [self.seconds[0], self.seconds[self.seconds.len() - 1]]
    }

    /// The times in `span`, in any order, at which it has a key or is about to step, or has just done so.
    pub fn corners(&self, span: [f64; 2]) -> Result<Vec<f64>> {
        let ([first, last], seconds) = (self.span(), &*self.seconds);
        let length = (last - first).max(ROUNDING);
        let [before, after] = self.ends.map(|end| end.repeats);
        // Its own keys are cycle 0.
        let [low, high] = span.map(|time| ((time - first) / length).floor().clamp(-before, after));
        limits::KEYS.check(((high - low) * seconds.len() as f64) as usize)?;
        let mut corners = Vec::new();
        for cycle in (0..=(high - low) as u32).map(|cycle| low + f64::from(cycle)) {
            let (mode, start) = (self.ends[usize::from(cycle > 0.0)].mode, first + cycle * length);
            let (shift, sign) = match mode == ExtrapolationMode::Mirror && cycle % 2.0 != 0.0 {
                true => (start + last, -1.0),
                false => (cycle * length, 1.0),
            };
            // Takes often share their curves, so each looks only at its own keys, and one to either side.
            let [a, b] = span.map(|time| seconds.partition_point(|&key| key < sign * (time - shift)));
            let (keys, from) = (a.min(b).saturating_sub(1)..seconds.len().min(a.max(b) + 1), corners.len());
            if self.tangents.is_empty() {
                corners.extend(&seconds[keys]);
            } else {
                // In order, which is quicker to sort.
                for key in keys {
                    corners.push(seconds[key]);
                    corners.extend(seconds.get(key + 1).and_then(|next| match self.tangents[key].interpolation {
                        Interpolation::ConstantNext => Some(seconds[key] + STEP),
                        Interpolation::ConstantPrev => Some(next - STEP),
                        _ => (next - seconds[key] < ROUNDING).then_some(next - STEP),
                    }));
                }
            }
            if cycle != 0.0 && mode == ExtrapolationMode::Repeat {
                corners.extend([first + STEP, last - STEP]);
            }
            corners[from..].iter_mut().for_each(|time| *time = (shift + sign * *time).clamp(span[0], span[1]));
        }
        let slopes = self.ends.iter().zip(span).filter(|(end, _)| end.mode == ExtrapolationMode::Slope);
        corners.extend(slopes.map(|(_, time)| time));
        Ok(corners)
    }

    pub fn sample(&self, times: &[f64]) -> Samples<f32> {
        if self.shape == Shape::Constant {
            return Samples(vec![self.values[0]]);
        }
        if *times == *self.seconds {
            return Samples(self.values.clone());
        }
        let ([first, last], seconds, mut key) = (self.span(), &*self.seconds, 0);
        let value = |&time: &f64| {
            let (time, more) = match time {
                _ if time < first - ROUNDING => self.extrapolate(0, first - time),
                _ if time > last + ROUNDING => self.extrapolate(1, time - last),
                _ => (time, 0.0),
            };
            let has_come = |key: usize| seconds.get(key).is_some_and(|&at| at <= time + ROUNDING);
            key += usize::from(has_come(key + 1));
            if !has_come(key) || has_come(key + 1) {
                key = seconds.partition_point(|&at| at <= time + ROUNDING).saturating_sub(1);
            }
            self.after(key, time - seconds[key]) + more as f32
        };
        Samples(times.iter().map(value).collect())
    }

    /// The value this many seconds after a key, and before the next.
    #[inline]
    fn after(&self, key: usize, seconds: f64) -> f32 {
        let from = self.values[key];
        let Some(&to) = self.values.get(key + 1) else { return from };
        let per_second = 1.0 / (self.seconds[key + 1] - self.seconds[key]) as f32;
        let share = (seconds as f32 * per_second).max(0.0);
        match self.tangents.get(key).map_or(Interpolation::Linear, |key| key.interpolation) {
            Interpolation::ConstantPrev => from,
            Interpolation::ConstantNext => [from, to][usize::from(seconds > ROUNDING)],
            Interpolation::Linear => from + (to - from) * share,
            Interpolation::Cubic => {
                let (out, into) = (self.tangents[key].right, self.tangents[key + 1].left);
                let t = Bezier::new(out.dx * per_second, into.dx * per_second, 1.0).solve(share);
                from + Bezier::new(out.dy, into.dy, to - from).at(t)
            }
        }
    }

    /// For a time `past` the first or the last key: a time among the keys, and what to add to the value there.
    fn extrapolate(&self, side: usize, past: f64) -> (f64, f64) {
        let (span, end, sign) = (self.span(), self.ends[side], [-1.0, 1.0][side]);
        let (length, last) = (span[1] - span[0], self.values.len() - 1);
        if end.repeats == 0.0 {
            let tangent = self.tangents.get(side * last).map(|key| [key.right, key.left][side]);
            let tangent = tangent.filter(|tangent| end.mode == ExtrapolationMode::Slope && tangent.dx > 0.0);
            return (span[side], tangent.map_or(0.0, |tangent| sign * past * f64::from(tangent.dy / tangent.dx)));
        }
        let done = (((past + ROUNDING) / length).min(end.repeats - 1.0)) as u64;
        let into = sign * (past - done as f64 * length).clamp(0.0, length);
        match end.mode {
            ExtrapolationMode::Mirror if done.is_multiple_of(2) => (span[side] - into, 0.0),
            ExtrapolationMode::RepeatRelative => {
                (span[1 - side] + into, sign * (done as f64 + 1.0) * f64::from(self.values[last] - self.values[0]))
            }
            _ => (span[1 - side] + into, 0.0),
        }
    }
}

/// A cubic that starts at 0, as the factors of t, t² and t³.
struct Bezier([f32; 3]);

impl Bezier {
    /// From the lengths of its two handles, and where it ends.
    fn new(out: f32, into: f32, end: f32) -> Self {
        Self([3.0 * out, 3.0 * (end - into - 2.0 * out), 3.0 * (out + into) - 2.0 * end])
    }

    fn at(&self, t: f32) -> f32 {
        t * (self.0[0] + t * (self.0[1] + t * self.0[2]))
    }

    /// By Newton's method. Handles of the usual length, a third, make a straight line and need no step.
    #[inline]
    fn solve(&self, value: f32) -> f32 {
        let (Self([a, b, c]), mut t) = (self, value);
        if b.abs() + c.abs() < 2e-5 {
            return t;
        }
        // Steps go in threes, as a branch that is hard to predict costs more than a step.
        for _ in 0..4 {
            (0..3).for_each(|_| t -= (self.at(t) - value) / (a + t * (2.0 * b + 3.0 * c * t)).max(1e-6));
            if (self.at(t) - value).abs() < 1e-5 {
                break;
            }
        }
        t
    }
}
