//! The curves of a binary file, read on all cores. Unpacking them is nearly all of the time that `ufbx` takes over
//! a motion.

use bytemuck::{Pod, pod_collect_to_vec};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// In all curves together.
const MOST_KEYS: usize = 1 << 25;

/// A curve whose keys are all that there is to it.
pub(super) enum Curve {
    Constant(f32),
    /// Curves with equal times share them.
    Frames {
        seconds: Arc<[f64]>,
        values: Vec<f32>,
    },
}

/// A named part of the file, with its properties and its children still as bytes.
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

    /// The property of a child that holds one array: its type, length, encoding, size and bytes.
    fn array(self, name: &str) -> Option<&'a [u8]> {
        self.children().find(|child| child.name == name.as_bytes()).map(|child| child.properties)
    }
}

fn length(array: &[u8]) -> Option<usize> {
    Some(u32::from_le_bytes(*array.get(1..)?.first_chunk()?) as usize)
}

fn unpack<T: Pod>(array: &[u8], kind: u8) -> Option<Vec<T>> {
    let (size, stored) = (length(array)? * size_of::<T>(), array.get(13..).filter(|_| array[0] == kind)?);
    let inflated = if array[5] == 0 { None } else { Some(fdeflate::decompress_to_vec_bounded(stored, size).ok()?) };
    Some(inflated.as_deref().unwrap_or(stored)).filter(|bytes| bytes.len() == size).map(pod_collect_to_vec)
}

/// In the file's order. There are none unless every one is constant, or has a key on every frame.
pub(super) fn read(file: &[u8], ticks_per_second: f64) -> Option<Vec<Curve>> {
    /// Between keys that are closer than this, in seconds, `ufbx` too draws a straight line.
    const LONGEST_FRAME: f64 = 1.0 / 19.5;
    const STEPS: i32 = 2;
    let whole = Record { file, name: &[], properties: &[], children: [27, file.len()] };
    let objects = whole.children().find(|record| record.name == b"Objects")?;
    let names = ["KeyTime", "KeyValueFloat", "KeyAttrFlags", "KeyAttrDataFloat"];
    let curves = objects.children().filter(|record| record.name == b"AnimationCurve");
    let curves: Vec<[&[u8]; 4]> = curves.map(|curve| names.map(|name| curve.array(name).unwrap_or_default())).collect();
    curves.iter().flatten().try_fold(2 * MOST_KEYS, |room, array| room.checked_sub(length(array)?))?;

    let seconds = |array: &[u8]| {
        let seconds: Arc<[f64]> = unpack::<i64>(array, b'l')?.iter().map(|&at| at as f64 / ticks_per_second).collect();
        let are_frames = seconds.windows(2).all(|pair| pair[0] < pair[1] && pair[1] - pair[0] <= LONGEST_FRAME);
        Some((seconds, are_frames))
    };
    let mut times = FxHashMap::from_iter(curves.iter().map(|curve| (curve[0], None)));
    times.par_iter_mut().for_each(|(array, unpacked)| *unpacked = seconds(array));
    let curve = |&[stored_times, values, flags, slopes]: &[&[u8]; 4]| {
        let (seconds, are_frames) = times[stored_times].clone()?;
        let values = unpack::<f32>(values, b'f').filter(|values| values.len() == seconds.len())?;
        let first = *values.first()?;
        let is_level = || Some(unpack::<f32>(slopes, b'f')?.chunks_exact(4).all(|key| key[..2] == [0.0; 2]));
        if values.iter().all(|&value| value == first) && (are_frames || is_level()?) {
            return Some(Curve::Constant(first));
        }
        let glides = unpack::<i32>(flags, b'i')?.iter().all(|flags| flags & STEPS == 0);
        (are_frames && glides).then_some(Curve::Frames { seconds, values })
    };
    curves.par_iter().map(curve).collect()
}
