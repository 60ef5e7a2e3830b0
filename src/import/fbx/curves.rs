//! A file's curves as straight lines, read on all cores. Most need only be unpacked.

use super::{
    arrays::{self, Array},
    convert,
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::{fmt::Write, sync::Arc};
use ufbx::{AnimCurve, ExtrapolationMode, Scene};

/// In all curves together.
const MOST_KEYS: usize = 1 << 25;
/// In all arrays of the sparse curves, which are written out as text.
const MOST_LISTED: usize = 1 << 20;
/// Between keys that are closer than this, in seconds, `ufbx` too draws a straight line.
const LONGEST_FRAME: f64 = 1.0 / 19.5;

#[derive(Clone)]
pub(super) enum Curve {
    Constant(f32),
    /// Curves with equal times share them.
    Frames {
        seconds: Arc<[f64]>,
        values: Vec<f32>,
    },
    /// It has steps, or goes on past its keys, which only baking gets right.
    Uneven,
}

impl Curve {
    /// The times of its keys, if it changes.
    pub fn frames(&self) -> Option<&Arc<[f64]>> {
        if let Self::Frames { seconds, .. } = self { Some(seconds) } else { None }
    }

    /// `hint` is the index of the key that `time` is likely to be at.
    pub fn at(&self, time: f64, hint: usize) -> f32 {
        match self {
            &Self::Constant(value) => value,
            Self::Frames { seconds, values } if seconds.get(hint) == Some(&time) => values[hint],
            Self::Frames { seconds, values } => {
                let next = seconds.partition_point(|&key| key <= time).clamp(1, seconds.len() - 1);
                let share = ((time - seconds[next - 1]) / (seconds[next] - seconds[next - 1])).clamp(0.0, 1.0);
                values[next - 1] + (values[next] - values[next - 1]) * share as f32
            }
            Self::Uneven => f32::NAN,
        }
    }
}

/// In the order of `scene`, which was parsed from `file` without their keys. There are none if much of it is sparse.
pub(super) fn read(file: &[u8], scene: &Scene) -> Option<Vec<Curve>> {
    const STEPS: i32 = 2;
    let stored = arrays::of_curves(file).filter(|curves| curves.len() == scene.anim_curves.len())?;
    stored.iter().flatten().try_fold(2 * MOST_KEYS, |room, array| room.checked_sub(array.length))?;

    let ticks_per_second = scene.metadata.ktime_second as f64;
    let seconds = |array: Array| {
        let seconds: Arc<[f64]> = array.unpack::<i64>(b'l')?.iter().map(|&at| at as f64 / ticks_per_second).collect();
        let are_frames = seconds.windows(2).all(|pair| pair[0] < pair[1] && pair[1] - pair[0] <= LONGEST_FRAME);
        Some((seconds, are_frames))
    };
    // Neighbours mostly have the same times, and comparing those is quicker than hashing them.
    let runs = Vec::from_iter(stored.chunk_by(|a, b| a[0] == b[0]));
    let mut times = FxHashMap::from_iter(runs.iter().map(|run| (run[0][0], None)));
    times.par_iter_mut().for_each(|(&array, unpacked)| *unpacked = seconds(array));
    let by_curve = runs.iter().flat_map(|run| std::iter::repeat_n(&times[&run[0][0]], run.len()));
    let by_curve: Vec<_> = by_curve.map(Option::as_ref).collect::<Option<_>>()?;

    // A sparse curve is left open.
    let curve = |(&[_, values, flags, slopes, _], (seconds, are_frames)): (&[Array; 5], &(Arc<[f64]>, bool))| {
        let values = values.unpack::<f32>(b'f').filter(|values| values.len() == seconds.len())?;
        let first = values.first().copied().filter(|first| first.is_finite())?;
        let is_level = || Some(slopes.unpack::<f32>(b'f')?.chunks_exact(4).all(|key| key[..2] == [0.0; 2]));
        if values.iter().all(|&value| value == first) && (*are_frames || is_level()?) {
            return Some(Some(Curve::Constant(first)));
        }
        if flags.unpack::<i32>(b'i')?.iter().any(|flags| flags & STEPS != 0) {
            return Some(Some(Curve::Uneven));
        }
        Some(are_frames.then(|| Curve::Frames { seconds: seconds.clone(), values }))
    };
    let curves: Vec<Option<Curve>> = stored.par_iter().zip(by_curve).map(curve).collect::<Option<_>>()?;
    let sparse = Vec::from_iter(stored.iter().zip(&curves).filter(|(_, curve)| curve.is_none()).map(|own| own.0));
    let keys = |arrays: &[Array; 5]| arrays[0].length;
    if 8 * sparse.iter().copied().map(keys).sum::<usize>() > stored.iter().map(keys).sum() {
        return None;
    }
    let longest = curves.iter().flatten().filter_map(Curve::frames).max_by_key(|seconds| seconds.len());
    let mut sampled = sample(&sparse, longest, scene)?.into_iter();
    let finish = |(curve, own): (Option<Curve>, &AnimCurve)| {
        let curve = curve.or_else(|| sampled.next())?;
        let holds =
            [&own.pre_extrapolation, &own.post_extrapolation].map(|end| end.mode == ExtrapolationMode::Constant);
        Some(if holds == [true; 2] || matches!(curve, Curve::Constant(_)) { curve } else { Curve::Uneven })
    };
    curves.into_iter().zip(&scene.anim_curves).map(finish).collect()
}

/// Sparse curves, such as a layer of corrections has, at the `frames` of the others. One that lasts longer is sampled as
/// it would be baked. `ufbx` works out their tangents, from a file that holds nothing else.
fn sample(sparse: &[&[Array; 5]], frames: Option<&Arc<[f64]>>, scene: &Scene) -> Option<Vec<Curve>> {
    if sparse.is_empty() {
        return Some(Vec::new());
    }
    sparse.iter().copied().flatten().try_fold(MOST_LISTED, |room, array| room.checked_sub(array.length))?;
    let mut text = String::from("; FBX 7.4.0 project file\nObjects: {\n");
    for (arrays, id) in sparse.iter().zip(1..) {
        writeln!(text, "AnimationCurve: {id}, \"AnimCurve::\", \"\" {{").ok()?;
        for (index, (name, array)) in arrays::NAMES.iter().zip(*arrays).enumerate() {
            let numbers = match index {
                0 => listed(array.unpack::<i64>(b'l')?),
                1 => listed(array.unpack::<f32>(b'f')?),
                // Text has the bits of these floats.
                3 => listed(
                    array.unpack::<i32>(b'f').filter(|_| !scene.metadata.ascii || scene.metadata.version >= 7200)?,
                ),
                _ => listed(array.unpack::<i32>(b'i')?),
            };
            writeln!(text, "{name}: *{} {{\na: {numbers}\n}}", array.length).ok()?;
        }
        text += "}\n";
    }
    let options = ufbx::LoadOpts { result_allocator: convert::allocator(), ..Default::default() };
    let own = ufbx::load_memory((text + "}\n").as_bytes(), options).ok()?;
    let rate = convert::sample_rate(scene);
    let shared = |curve: &AnimCurve| {
        frames.filter(|frames| frames[0] <= curve.min_time && curve.max_time <= frames[frames.len() - 1])
    };
    let count = |curve: &AnimCurve| {
        shared(curve).map_or((curve.max_time - curve.min_time).abs() * rate, |frames| frames.len() as f64)
    };
    let samples: f64 = (&own.anim_curves).into_iter().map(count).sum();
    if own.metadata.ktime_second != scene.metadata.ktime_second || samples > (MOST_KEYS / 4) as f64 {
        return None;
    }
    let sampled = |index: usize| {
        let curve = &own.anim_curves[index];
        let seconds = shared(curve).cloned().unwrap_or_else(|| {
            let steps = (curve.min_time * rate).ceil() as i64..(curve.max_time * rate).ceil() as i64;
            let keys = curve.keyframes.iter().map(|key| key.time);
            merged(keys.chain(steps.map(|step| step as f64 / rate)).collect()).into()
        });
        let values = seconds.iter().map(|&time| ufbx::evaluate_curve(curve, time, 0.0) as f32).collect();
        if seconds.len() > 1 { Curve::Frames { seconds, values } } else { Curve::Uneven }
    };
    Some((0..own.anim_curves.len()).into_par_iter().map(sampled).collect())
}

fn listed<T: ToString>(numbers: Vec<T>) -> String {
    Vec::from_iter(numbers.iter().map(T::to_string)).join(",")
}

/// Rising times, without those that only rounding has set apart.
pub(super) fn merged(mut seconds: Vec<f64>) -> Vec<f64> {
    seconds.sort_by(f64::total_cmp);
    seconds.dedup_by(|next, kept| *next - *kept < 1e-5);
    seconds
}
