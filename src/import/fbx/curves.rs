//! A file's curves as straight lines, read on all cores. Most need only be unpacked.

use super::{
    arrays::{self, Array},
    sparse::{self, Samples},
};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;
use ufbx::{AnimCurve, ExtrapolationMode, Scene};

/// In all curves together.
const MOST_KEYS: usize = 1 << 25;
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
    /// It goes on past its keys, which only baking gets right.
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

/// In the order of `scene`, which was parsed from `file` without their keys.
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

    // A sparse or stepped curve is left open.
    let curve = |(&[_, values, flags, slopes, _], (seconds, are_frames)): (&[Array; 5], &(Arc<[f64]>, bool))| {
        let values = values.unpack::<f32>(b'f').filter(|values| values.len() == seconds.len())?;
        let first = values.first().copied().filter(|first| first.is_finite())?;
        let is_level = || Some(slopes.unpack::<f32>(b'f')?.chunks_exact(4).all(|key| key[..2] == [0.0; 2]));
        if values.iter().all(|&value| value == first) && (*are_frames || is_level()?) {
            return Some(Some(Curve::Constant(first)));
        }
        let has_steps = flags.unpack::<i32>(b'i')?.iter().any(|flags| flags & STEPS != 0);
        Some((*are_frames && !has_steps).then(|| Curve::Frames { seconds: seconds.clone(), values }))
    };
    let curves: Vec<Option<Curve>> = stored.par_iter().zip(by_curve).map(curve).collect::<Option<_>>()?;
    let sparse = Vec::from_iter(stored.iter().zip(&curves).filter(|(_, curve)| curve.is_none()).map(|own| own.0));
    let longest = curves.iter().flatten().filter_map(Curve::frames).max_by_key(|seconds| seconds.len());
    let of_samples = |(seconds, values): Samples| match seconds.len() {
        0 | 1 => Curve::Uneven,
        _ => Curve::Frames { seconds, values },
    };
    let mut sampled = sparse::sample(&sparse, longest, scene)?.into_iter().map(of_samples);
    let finish = |(curve, own): (Option<Curve>, &AnimCurve)| {
        let curve = curve.or_else(|| sampled.next())?;
        let holds =
            [&own.pre_extrapolation, &own.post_extrapolation].map(|end| end.mode == ExtrapolationMode::Constant);
        Some(if holds == [true; 2] || matches!(curve, Curve::Constant(_)) { curve } else { Curve::Uneven })
    };
    curves.into_iter().zip(&scene.anim_curves).map(finish).collect()
}
