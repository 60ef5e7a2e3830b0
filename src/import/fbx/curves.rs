//! One number over time, evaluated as `ufbx` evaluates it.

use super::samples::Samples;
use std::sync::{Arc, OnceLock};
use ufbx::{AnimCurve, Extrapolation, ExtrapolationMode, Interpolation, Tangent};

/// Keys that are closer than this, in seconds, are frames: a track draws a straight line between them.
pub(super) const LONGEST_FRAME: f64 = 1.0 / 19.5;
const FILM_FRAME: f64 = 1.0 / 23.5;
/// A curve of [`FEWEST_CAPTURED`] keys or more that are this close on average is taken for a capture.
const LONGEST_CAPTURED_FRAME: f64 = 1.0 / 9.5;
const FEWEST_CAPTURED: usize = 8;
/// An angle that changes by more degrees in a frame may have wrapped round, or passed a pole.
const JUMP: f32 = 90.0;
/// The seconds that a step takes in a track.
pub(super) const STEP: f64 = 0.001;
/// Times that are closer than this are meant as one.
pub(super) const ROUNDING: f64 = 1e-5;

/// Whether every two keys are a frame apart.
pub(super) fn are_frames(seconds: &[f64]) -> bool {
    seconds.windows(2).all(|pair| pair[0] < pair[1] && pair[1] - pair[0] <= LONGEST_FRAME)
}

/// Lines join frames, whatever their tangents, unless the curve steps or keeps its slope past an end.
pub(super) fn needs_tangents(are_frames: bool, steps: bool, ends: [End; 2]) -> bool {
    !are_frames || steps || ends.iter().any(|end| end.mode == ExtrapolationMode::Slope)
}

fn is_step(key: &Tangents) -> bool {
    matches!(key.interpolation, Interpolation::ConstantPrev | Interpolation::ConstantNext)
}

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
    mode: ExtrapolationMode,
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
    // Few curves are asked for these, but one can be asked in many takes.
    range: OnceLock<[f32; 2]>,
    has_jumps: OnceLock<bool>,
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
        Some(Self { seconds, values, tangents, ends, shape, range: OnceLock::new(), has_jumps: OnceLock::new() })
    }

    /// One whose keys `ufbx` has parsed. There is none if a time is not finite.
    pub fn parsed(curve: &AnimCurve) -> Option<Self> {
        let (keys, ends) = (|| curve.keyframes.iter(), End::both(curve));
        let seconds: Arc<[f64]> = keys().map(|key| key.time).collect();
        seconds.iter().all(|time| time.is_finite()).then_some(())?;
        let all = || keys().map(|key| Tangents { interpolation: key.interpolation, left: key.left, right: key.right });
        let is_needed = needs_tangents(are_frames(&seconds), all().any(|key| is_step(&key)), ends);
        let tangents = if is_needed { all().collect() } else { Vec::new() };
        Self::new(seconds, keys().map(|key| key.value as f32).collect(), tangents, ends)
    }

    /// The least and the greatest of its keys' values.
    pub fn range(&self) -> [f32; 2] {
        let widen = |[least, most]: [f32; 2], &value: &f32| [least.min(value), most.max(value)];
        *self.range.get_or_init(|| self.values.iter().fold([self.values[0]; 2], widen))
    }

    /// The times of its first and last keys.
    pub fn span(&self) -> [f64; 2] {
        [self.seconds[0], self.seconds[self.seconds.len() - 1]]
    }

    fn length(&self) -> f64 {
        (self.span()[1] - self.span()[0]).max(ROUNDING)
    }

    /// The first and the last of its cycles in `span`. Its own keys are cycle 0.
    fn cycles(&self, span: [f64; 2]) -> [f64; 2] {
        let [before, after] = self.ends.map(|end| end.repeats);
        span.map(|time| ((time - self.seconds[0]) / self.length()).floor().clamp(-before, after))
    }

    /// About how many keys its repeats add in `span`.
    pub fn repeated_keys(&self, span: [f64; 2]) -> usize {
        let [low, high] = self.cycles(span);
        ((high - low) * self.seconds.len() as f64) as usize
    }

    /// The times in `span`, in any order, at which it has a key or is about to step, or has just done so.
    pub fn corners(&self, span: [f64; 2]) -> Vec<f64> {
        let ([first, last], seconds) = (self.span(), &*self.seconds);
        let ([low, high], length) = (self.cycles(span), self.length());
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
        corners
    }

    /// For a curve of angles: the indices of the `times` that lie within a jump, each with the times of its two ends.
    pub fn jumps(&self, times: &[f64]) -> Vec<(usize, [f64; 2])> {
        let (seconds, gaps) = (&*self.seconds, self.seconds.len() - 1);
        let is_capture = seconds.len() >= FEWEST_CAPTURED && self.length() <= LONGEST_CAPTURED_FRAME * gaps as f64;
        let frame = if is_capture { LONGEST_CAPTURED_FRAME } else { LONGEST_FRAME };
        let gap = |key: usize| seconds[key + 1] - seconds[key];
        // A spin that is keyed by hand takes a few frames, and the keys beside it are seldom as far apart.
        let is_frame = |key: usize| {
            let mut beside = [key.wrapping_sub(1), key + 1].into_iter().filter(|&other| other < gaps);
            gap(key) <= FILM_FRAME || gap(key) <= frame && beside.any(|other| (gap(other) - gap(key)).abs() < STEP)
        };
        let is_jump = |key: usize| {
            (self.values[key + 1] - self.values[key]).abs() > JUMP
                && is_frame(key)
                && !self.tangents.get(key).is_some_and(is_step)
        };
        if *times == *seconds || !self.has_jumps.get_or_init(|| (0..gaps).any(is_jump)) {
            return Vec::new();
        }
        let within = |(index, &time): (usize, &f64)| {
            let own = self.among_keys(time).0;
            let key =
                seconds.partition_point(|&at| at <= own).checked_sub(1).filter(|&key| key < gaps && is_jump(key))?;
            let ends = [seconds[key] - own, seconds[key + 1] - own];
            // A mirrored cycle runs backward.
            let sign = (self.among_keys(time + ROUNDING).0 - own).signum();
            ends.iter().all(|end| end.abs() > ROUNDING).then(|| (index, ends.map(|end| time + sign * end)))
        };
        times.iter().enumerate().filter_map(within).collect()
    }

    pub fn sample(&self, times: &[f64]) -> Samples<f32> {
        if self.shape == Shape::Constant {
            return Samples(vec![self.values[0]]);
        }
        if *times == *self.seconds {
            return Samples(self.values.clone());
        }
        let (seconds, mut key) = (&*self.seconds, 0);
        let value = |&time: &f64| {
            let (time, more) = self.among_keys(time);
            let has_come = |key: usize| seconds.get(key).is_some_and(|&at| at <= time + ROUNDING);
            key += usize::from(has_come(key + 1));
            if !has_come(key) || has_come(key + 1) {
                key = seconds.partition_point(|&at| at <= time + ROUNDING).saturating_sub(1);
            }
            self.after(key, time - seconds[key]) + more as f32
        };
        Samples(times.iter().map(value).collect())
    }

    /// The time among its keys that `time` repeats, and what to add to the value there.
    #[inline]
    fn among_keys(&self, time: f64) -> (f64, f64) {
        match self.span() {
            [first, _] if time < first - ROUNDING => self.extrapolate(0, first - time),
            [_, last] if time > last + ROUNDING => self.extrapolate(1, time - last),
            _ => (time, 0.0),
        }
    }

    /// The value this many seconds after a key, and before the next.
    #[inline]
    fn after(&self, key: usize, seconds: f64) -> f32 {
        let from = self.values[key];
        let Some(&to) = self.values.get(key + 1) else { return from };
        let per_second = || 1.0 / (self.seconds[key + 1] - self.seconds[key]) as f32;
        let share = || (seconds as f32 * per_second()).max(0.0);
        let rise = match self.tangents.get(key).map_or(Interpolation::Linear, |key| key.interpolation) {
            Interpolation::ConstantPrev => return from,
            Interpolation::ConstantNext => return [from, to][usize::from(seconds > ROUNDING)],
            Interpolation::Linear => (to - from) * share(),
            Interpolation::Cubic => {
                let (out, into) = (self.tangents[key].right, self.tangents[key + 1].left);
                let t = Bezier::new(out.dx * per_second(), into.dx * per_second(), 1.0).solve(share());
                Bezier::new(out.dy, into.dy, to - from).at(t)
            }
        };
        // A broken slope or neighbour must not spoil this key.
        from + if rise.is_finite() { rise } else { 0.0 }
    }

    /// For a time `past` the first or the last key: a time among the keys, and what to add to the value there.
    fn extrapolate(&self, side: usize, past: f64) -> (f64, f64) {
        let (span, end, sign) = (self.span(), self.ends[side], [-1.0, 1.0][side]);
        let (length, last) = (span[1] - span[0], self.values.len() - 1);
        if end.repeats == 0.0 {
            let tangent = self.tangents.get(side * last).map(|key| [key.right, key.left][side]);
            let slope = tangent.filter(|_| end.mode == ExtrapolationMode::Slope).map(|tangent| tangent.dy / tangent.dx);
            return (span[side], sign * past * f64::from(slope.filter(|slope| slope.is_finite()).unwrap_or(0.0)));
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
