//! A file's keys as curves, read on all cores. The rules for tangents are those that `ufbx` has worked out.

use super::{
    arrays::Array,
    curves::{Curve, End, Tangents, are_frames, needs_tangents},
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::{iter::repeat_n, sync::Arc};
use ufbx::{Interpolation, Scene, Tangent};

/// In all curves' arrays together.
const MOST_NUMBERS: usize = 1 << 26;

// The bits of `KeyAttrFlags`.
const CONSTANT: u32 = 0x2;
const CUBIC: u32 = 0x8;
const CONSTANT_NEXT: u32 = 0x100;
const TCB: u32 = 0x200;
const USER: u32 = 0x400;
const CLAMP: u32 = 0x1000;
const TIME_INDEPENDENT: u32 = 0x2000;
const CLAMP_PROGRESSIVE: u32 = 0x4000;
const WEIGHTED: [u32; 2] = [0x100_0000, 0x200_0000];

/// The share of the time to the next key that a tangent takes, unless it is weighted.
const USUAL_WEIGHT: f32 = 0.333333;

/// In the order of `scene`, which was parsed without their keys. There are none if anything is unusual.
pub(super) fn read(stored: &[[Array; 5]], scene: &Scene) -> Option<Vec<Option<Curve>>> {
    (stored.len() == scene.anim_curves.len()).then_some(())?;
    stored.iter().flatten().try_fold(MOST_NUMBERS, |room, array| room.checked_sub(array.length))?;

    let ticks_per_second = scene.metadata.ktime_second as f64;
    let seconds = |array: Array| {
        let ticks = array.unpack(b'l', |ticks| ticks as i64)?;
        let seconds: Arc<[f64]> = ticks.iter().map(|&at| at as f64 / ticks_per_second).collect();
        let are_frames = are_frames(&seconds);
        Some((seconds, are_frames))
    };
    // Neighbours mostly have the same times, and comparing those is quicker than hashing them.
    let (mut numbers, mut distinct, mut of_curves) = (FxHashMap::default(), Vec::new(), Vec::new());
    numbers.reserve(stored.len());
    for run in stored.chunk_by(|a, b| a[0] == b[0]) {
        let number = *numbers.entry(run[0][0]).or_insert(distinct.len());
        distinct.resize(distinct.len().max(number + 1), run[0][0]);
        of_curves.extend(repeat_n(number, run.len()));
    }
    let times: Vec<_> = distinct.into_par_iter().map(seconds).collect::<Option<_>>()?;
    let ends = Vec::from_iter((&scene.anim_curves).into_iter().map(End::both));

    // Text has the bits of a key's data, unless it is old.
    let has_bits = scene.metadata.version >= 7200;
    let datum = |number: f64| if has_bits { f32::from_bits(number as i64 as u32) } else { number as f32 };
    let curve = |index: usize| {
        let ([_, values, flags, data, counts], (seconds, are_frames)) = (stored[index], &times[of_curves[index]]);
        let values = values.unpack(b'f', |value| value as f32).filter(|values| values.len() == seconds.len())?;
        let flags = flags.unpack(b'i', |flags| flags as i64 as u32)?;
        let mut all = Vec::new();
        if needs_tangents(*are_frames, flags.iter().any(|flags| flags & CONSTANT != 0), ends[index]) {
            let (data, counts) = (data.unpack(b'f', datum)?, counts.unpack(b'i', |count| count as u32)?);
            let runs = flags.into_iter().zip(data.as_chunks().0.iter().copied()).zip(counts);
            all = tangents(seconds, &values, runs.flat_map(|(attributes, count)| repeat_n(attributes, count as usize)));
            (all.len() == values.len()).then_some(())?;
        }
        Some(Curve::new(seconds.clone(), values, all, ends[index]))
    };
    (0..stored.len()).into_par_iter().map(curve).collect()
}

/// The way from one key to the next.
#[derive(Clone, Copy)]
struct Chord {
    seconds: f32,
    slope: f32,
}

/// `attributes` has each key's flags and data, which also give the left tangent of the next key.
fn tangents(seconds: &[f64], values: &[f32], attributes: impl Iterator<Item = (u32, [f32; 4])>) -> Vec<Tangents> {
    let (mut before, mut next_slope, mut next_weight) = (None, 0.0, USUAL_WEIGHT);
    let of_key = |(key, (flags, data)): (usize, (u32, [f32; 4]))| {
        let length = seconds.get(key + 1).map(|next| (next - seconds[key]) as f32).filter(|&length| length > 0.0);
        let after = length.map(|seconds| Chord { seconds, slope: (values[key + 1] - values[key]) / seconds });
        let chords = [std::mem::replace(&mut before, after), after];
        let [slope_before, slope_after] = chords.map(|chord| chord.map_or(0.0, |chord| chord.slope));
        // Weights are ten-thousandths, in the halves of a number.
        let weight = |half: usize| match flags & WEIGHTED[half] != 0 && flags & (CONSTANT | CUBIC) == CUBIC {
            true => f32::from((data[2].to_bits() >> (16 * half)) as u16) * 1e-4,
            false => USUAL_WEIGHT,
        };
        let (left, weights, has) = (next_slope, [next_weight, weight(0)], |flag| flags & flag != 0);
        let (interpolation, slopes);
        (interpolation, slopes, next_slope) = if has(CONSTANT) {
            let held = if has(CONSTANT_NEXT) { Interpolation::ConstantNext } else { Interpolation::ConstantPrev };
            (held, [left, 0.0], 0.0)
        } else if !has(CUBIC) {
            (Interpolation::Linear, [left, slope_after], slope_after)
        } else if has(TCB) {
            let [tension, continuity, bias, _] = data;
            let share = (1.0 - tension) * if chords.iter().all(Option::is_some) { 0.5 } else { 1.0 };
            let [a, b] = [(1.0 + bias) * slope_before, (1.0 - bias) * slope_after];
            (Interpolation::Cubic, [continuity, -continuity].map(|c| share * (a * (1.0 - c) + b * (1.0 + c))), 0.0)
        } else if has(USER) {
            (Interpolation::Cubic, [left, data[0]], data[1])
        } else {
            // An automatic key keeps biases where another has slopes.
            let slope = |bias| automatic_slope(chords, weights, bias, flags);
            let slopes = match chords {
                [Some(_), Some(_)] if (left + data[0]).abs() > 1e-4 => [slope(-left), slope(data[0])],
                [Some(_), None] => [slope(-left); 2],
                _ => [slope(data[0]); 2],
            };
            (Interpolation::Cubic, slopes, data[1])
        };
        next_weight = if has(TCB) { USUAL_WEIGHT } else { weight(1) };
        let [left, right] = [0, 1].map(|side| {
            let dx = chords[side].map_or(0.0, |chord| weights[side] * chord.seconds);
            Tangent { dx, dy: dx * slopes[side] }
        });
        Tangents { interpolation, left, right }
    };
    let mut all = Vec::with_capacity(values.len());
    all.extend((0..values.len()).zip(attributes).map(of_key));
    all
}

/// `bias` is in percent, towards the chord after the key.
fn automatic_slope(chords: [Option<Chord>; 2], weights: [f32; 2], bias: f32, flags: u32) -> f32 {
    let has = |flag| flags & flag != 0;
    let lean = if has(TIME_INDEPENDENT) { 0.0 } else { bias.abs() / 100.0 };
    let beyond = 40.0 * (lean - 5.0).max(0.0).powi(2);
    let (before, after) = match chords {
        _ if has(CLAMP) && chords.iter().flatten().any(|chord| chord.slope == 0.0) => return 0.0,
        [Some(before), Some(after)] => (before, after),
        [Some(only), None] | [None, Some(only)] if !has(CLAMP_PROGRESSIVE) => {
            return only.slope + beyond.copysign(bias);
        }
        _ => return 0.0,
    };
    let share = if has(TIME_INDEPENDENT) { after.seconds / (before.seconds + after.seconds) } else { 0.5 };
    let mean = before.slope + share * (after.slope - before.slope);
    let pull = if bias > 0.0 { after.slope } else { before.slope } - mean;
    let slope = mean + lean * pull + beyond.copysign(if pull.abs() > 1e-5 { pull } else { bias });
    if !has(CLAMP_PROGRESSIVE) {
        return slope;
    }
    // Neither handle may reach past the value of its neighbour.
    let most = |chord: Chord, weight: f32| if weight > 0.0 { slope.signum() * chord.slope / weight } else { 0.0 };
    slope.abs().min(most(before, weights[0])).min(most(after, weights[1])).max(0.0).copysign(slope)
}
