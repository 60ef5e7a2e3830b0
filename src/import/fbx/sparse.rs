//! Curves with few keys or with steps, as an animator or a layer of corrections has them, sampled at frames.

use super::{
    arrays::{self, Array},
    convert,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::{
    fmt::{Display, Write},
    sync::Arc,
};
use ufbx::{AnimCurve, Interpolation, Keyframe, Scene, SceneRoot};

/// In all their arrays, which are written out as text.
const MOST_LISTED: usize = 1 << 21;
const MOST_SAMPLES: f64 = (1 << 24) as f64;
/// For one thread. The three curves of a property stay together.
const CURVES_AT_ONCE: usize = 18;
/// The seconds that a step takes, as `ufbx` bakes it.
const STEP: f64 = 0.001;
/// Times that are closer than this are meant as one.
const ROUNDING: f64 = 1e-5;

/// Seconds, and the value at each.
pub(super) type Samples = (Arc<[f64]>, Vec<f32>);

/// How a file counts time, and stores tangents.
#[derive(Clone, Copy)]
struct Dialect {
    rate: f64,
    ticks_per_second: i64,
    /// Old ASCII files have them as floats.
    has_tangent_bits: bool,
}

/// Samples `curves` at the `frames` of the file's dense ones if their keys lie on those, or else as they would be baked.
pub(super) fn sample(curves: &[&[Array; 5]], frames: Option<&Arc<[f64]>>, scene: &Scene) -> Option<Vec<Samples>> {
    curves.iter().copied().flatten().try_fold(MOST_LISTED, |room, array| room.checked_sub(array.length))?;
    let room = MOST_SAMPLES / curves.len().div_ceil(CURVES_AT_ONCE) as f64;
    let dialect = Dialect {
        rate: convert::sample_rate(scene),
        ticks_per_second: scene.metadata.ktime_second,
        has_tangent_bits: !scene.metadata.ascii || scene.metadata.version >= 7200,
    };
    let sampled = curves.par_chunks(CURVES_AT_ONCE).map(|curves| sample_few(curves, frames, dialect, room));
    Some(sampled.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Takes at most `room` samples.
fn sample_few(
    curves: &[&[Array; 5]],
    frames: Option<&Arc<[f64]>>,
    dialect: Dialect,
    room: f64,
) -> Option<Vec<Samples>> {
    let (own, rate) = (with_tangents(curves, dialect)?, dialect.rate);
    let curves = Vec::from_iter(own.anim_curves.iter().map(|curve| &*curve.keyframes));
    // Curves of one span share their times, which spares their tracks the merging.
    let span = |keys: &[Keyframe]| Some([keys.first()?, keys.last()?].map(|key| key.time.to_bits()));
    let mut by_span = FxHashMap::<_, Vec<_>>::default();
    for &keys in &curves {
        by_span.entry(span(keys)?).or_default().push(keys);
    }
    let lengths = by_span.iter().map(|(span, all)| (f64::from_bits(span[1]) - f64::from_bits(span[0]), all.len()));
    (lengths.map(|(seconds, count)| seconds.abs() * rate * count as f64).sum::<f64>() <= room).then_some(())?;
    let times = FxHashMap::from_iter(by_span.iter().map(|(span, all)| (span, times_for(all, frames, rate))));
    (by_span.iter().map(|(span, all)| (times[span].len() * all.len()) as f64).sum::<f64>() <= room).then_some(())?;

    let sampled = |index: usize| {
        let seconds = times[&span(curves[index])?].clone();
        let values = values_at(&own.anim_curves[index], &seconds);
        Some((seconds, values))
    };
    (0..curves.len()).map(sampled).collect()
}

/// `ufbx` works out the tangents, from a file that holds nothing but these curves.
fn with_tangents(sparse: &[&[Array; 5]], dialect: Dialect) -> Option<SceneRoot> {
    let mut text = String::from("; FBX 7.4.0 project file\nObjects: {\n");
    for (arrays, id) in sparse.iter().zip(1..) {
        writeln!(text, "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{").ok()?;
        for (index, (name, array)) in arrays::NAMES.iter().zip(*arrays).enumerate() {
            let numbers = match index {
                0 => listed(array.unpack::<i64>(b'l')?),
                1 => listed(array.unpack::<f32>(b'f')?),
                // Text has the bits of these floats.
                3 => listed(array.unpack::<i32>(b'f').filter(|_| dialect.has_tangent_bits)?),
                _ => listed(array.unpack::<i32>(b'i')?),
            };
            writeln!(text, "{name}: *{} {{\na: {numbers}\n}}", array.length).ok()?;
        }
        text += "}\n";
    }
    let options = ufbx::LoadOpts { result_allocator: convert::allocator(), ..Default::default() };
    let own = ufbx::load_memory((text + "}\n").as_bytes(), options).ok()?;
    (own.metadata.ktime_second == dialect.ticks_per_second).then_some(own)
}

fn listed<T: Display>(numbers: Vec<T>) -> String {
    let mut text = String::new();
    numbers.iter().for_each(|number| _ = write!(text, "{number},"));
    text.pop();
    text
}

/// The times between which `curves`, of one span, are as good as straight.
fn times_for(curves: &[&[Keyframe]], frames: Option<&Arc<[f64]>>, rate: f64) -> Arc<[f64]> {
    let (first, last) = (curves[0][0].time, curves[0][curves[0].len() - 1].time);
    let keys = || curves.iter().copied().flatten().map(|key| key.time);
    // Where a level stretch between two keys begins and ends.
    let step_in = |pair: &[Keyframe]| {
        let (start, end) = ((pair[0].time + STEP).min(pair[1].time), (pair[1].time - STEP).max(pair[0].time));
        match pair[0].interpolation {
            Interpolation::ConstantPrev => Some([pair[0].time, end]),
            Interpolation::ConstantNext => Some([start, end]),
            _ => None,
        }
    };
    let steps = || curves.iter().flat_map(|keys| keys.windows(2)).map(step_in);
    let has_all_keys = |frames: &&Arc<[f64]>| {
        let next = |time: f64| frames.get(frames.partition_point(|&frame| frame < time - ROUNDING));
        keys().all(|time| next(time).is_some_and(|&frame| frame < time + ROUNDING))
    };
    if let Some(frames) = frames.filter(has_all_keys).filter(|_| steps().all(|step| step.is_none())) {
        return frames.clone();
    }
    let grid = if steps().all(|step| step.is_some()) {
        0..0
    } else {
        (first * rate).ceil() as i64..(last * rate).ceil() as i64
    };
    // Each key but the last begins a step or a curve.
    let starts = curves
        .iter()
        .flat_map(|keys| keys.windows(2))
        .filter(|pair| pair[0].interpolation != Interpolation::ConstantPrev);
    merged(
        starts
            .map(|pair| pair[0].time)
            .chain([last])
            .chain(steps().flatten().flatten())
            .chain(grid.map(|frame| frame as f64 / rate))
            .collect(),
    )
    .into()
}

/// At rising `seconds`. Most segments have tangents of the usual length, and so need no root finding.
fn values_at(curve: &AnimCurve, seconds: &[f64]) -> Vec<f32> {
    let mut keys = &*curve.keyframes;
    let value_at = |&time: &f64| {
        while keys.get(1).is_some_and(|next| next.time <= time) {
            keys = &keys[1..];
        }
        let [from, to, ..] = keys else { return keys[0].value as f32 };
        let (length, rise) = (to.time - from.time, to.value - from.value);
        let is_usual = |dx: f32| (3.0 * f64::from(dx) / length - 1.0).abs() < 1e-3;
        let t = ((time - from.time) / length).max(0.0);
        (match from.interpolation {
            Interpolation::ConstantPrev => from.value,
            Interpolation::Linear => from.value + t * rise,
            Interpolation::Cubic if is_usual(from.right.dx) && is_usual(to.left.dx) => {
                let (second, third) = (f64::from(from.right.dy), rise - f64::from(to.left.dy));
                from.value + t * (3.0 * (1.0 - t) * ((1.0 - t) * second + t * third) + t * t * rise)
            }
            _ => ufbx::evaluate_curve(curve, time, 0.0),
        }) as f32
    };
    seconds.iter().map(value_at).collect()
}

/// Rising times. Of those that only rounding has set apart the last stays, as by then every step there has been taken.
pub(super) fn merged(mut seconds: Vec<f64>) -> Vec<f64> {
    seconds.sort_by(f64::total_cmp);
    seconds.reverse();
    seconds.dedup_by(|earlier, kept| *kept - *earlier < ROUNDING);
    seconds.reverse();
    seconds
}

#[test]
fn no_key_is_lost_between_frames_or_just_after_another() {
    let keys =
        |times: [f64; 3], interpolation| times.map(|time| Keyframe { time, interpolation, ..Default::default() });
    let frames: Arc<[f64]> = (0..=30).map(|frame| f64::from(frame) / 30.0).collect();
    let lines = |middle| times_for(&[&keys([0.0, middle, 1.0], Interpolation::Linear)], Some(&frames), 60.0);
    assert!(Arc::ptr_eq(&lines(0.5), &frames) && lines(0.52).contains(&0.52));
    let [early, late] = [0.5, 0.500_000_1].map(|middle| keys([0.0, middle, 1.0], Interpolation::ConstantPrev));
    assert!(times_for(&[&early, &late], None, 60.0).contains(&0.500_000_1));
}
