//! A VMD's keys as plain tracks for one model, before anything follows from them.

use super::{
    solving::RATE,
    vmd::{BoneKey, FRAMES_PER_SECOND, KEY_NAME, Keys, Named, Vmd},
};
use crate::{
    import::error::Result,
    model::{Model, Target, Track, limits},
};
use encoding_rs::SHIFT_JIS;
use glam::{Quat, Vec3, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

/// Samples in one of a VMD's frames.
const TICKS: u32 = (RATE / FRAMES_PER_SECOND) as u32;

/// The keys for each of a model's names, which a file with `room` bytes for them has cut short.
pub(super) fn keys_of<'a, 'b, T>(
    named: &'a Named<T>,
    names: impl IntoIterator<Item = &'b str>,
    room: usize,
) -> Vec<Option<&'a Keys<T>>> {
    let names = Vec::from_iter(names.into_iter().map(|name| SHIFT_JIS.encode(name).0));
    let whole = FxHashSet::from_iter(names.iter().map(|name| &name[..]));
    let find = |name: &[u8]| {
        // Some tools keep the last byte for a null, or cut between letters. What is left may be another's whole name.
        let cut = [room, room - 1].into_iter().filter_map(|length| name.get(..length));
        [name].into_iter().chain(cut.filter(|cut| !whole.contains(cut))).find_map(|name| named.get(name))
    };
    names.iter().map(|name| find(name)).collect()
}

/// The nodes that have keys, with those.
pub(super) fn keyed_nodes<'a>(vmd: &'a Vmd, model: &Model) -> Vec<(usize, &'a Keys<BoneKey>)> {
    let keys = keys_of(&vmd.bones, model.nodes.iter().map(|node| &*node.name), KEY_NAME);
    (0..).zip(keys).filter_map(|(node, keys)| Some((node, keys.filter(|_| !model.nodes[node].hidden)?))).collect()
}

/// The same for morphs.
pub(super) fn keyed_morphs<'a>(vmd: &'a Vmd, model: &Model) -> Vec<(usize, &'a Keys<f32>)> {
    let keys = keys_of(&vmd.morphs, model.morphs.iter().map(|morph| &*morph.name), KEY_NAME);
    (0..).zip(keys).filter_map(|(morph, keys)| Some((morph, keys?))).collect()
}

pub(super) fn bones(vmd: &Vmd, model: &Model) -> Result<Vec<Track>> {
    let mut axes = vec![None; model.nodes.len()];
    model.linkage.iter().flat_map(|linkage| &linkage.fixed_axes).for_each(|&(node, axis)| axes[node] = Some(axis));
    let keyed = keyed_nodes(vmd, model);
    let spans = keyed.iter().flat_map(|(_, keys)| keys.windows(2));
    limits::KEYS.check_sum(spans.map(|span| if is_curved(span, 0..4) { ticks(span).len() } else { 1 }))?;

    let of_node = |&(node, keys): &(usize, &Keys<BoneKey>)| {
        let home = Vec3A::from(model.nodes[node].rest.translation);
        let shift = |from: &BoneKey, to: &BoneKey, elapsed: f32| {
            let shares = Vec3A::from([0, 1, 2].map(|axis| to.curves[axis].at(elapsed)));
            (home + from.offset.shift + (to.offset.shift - from.offset.shift) * shares).extend(0.0)
        };
        let turn = |from: &BoneKey, to: &BoneKey, elapsed: f32| {
            let turn = from.offset.turn.slerp(to.offset.turn, to.curves[3].at(elapsed));
            axes[node].map_or(turn, |axis| about(axis, turn)).into()
        };
        [sampled(Target::Translation(node), keys, 0..3, shift), sampled(Target::Rotation(node), keys, 3..4, turn)]
    };
    Ok(keyed.par_iter().flat_map_iter(of_node).collect())
}

pub(super) fn morphs(vmd: &Vmd, model: &Model) -> Result<Vec<Track>> {
    let keyed = keyed_morphs(vmd, model).into_iter();
    limits::KEYS.check_sum(keyed.clone().map(|(_, keys)| keys.len()))?;
    Ok(keyed.map(|(index, keys)| weights(index, keys)).collect())
}

pub(super) fn weights(morph: usize, keys: &Keys<f32>) -> Track {
    let times = Vec::from_iter(keys.iter().map(|key| key.0 as f32 / FRAMES_PER_SECOND));
    Track::linear(Target::Morph(morph), &times, keys.iter().map(|key| Vec4::splat(key.1)))
}

/// The same angle about `axis`.
fn about(axis: Vec3, turn: Quat) -> Quat {
    Quat::from_vec4((axis * turn.xyz().length().copysign(turn.xyz().dot(axis))).extend(turn.w))
}

fn ticks(span: &[(u32, BoneKey)]) -> std::ops::Range<u32> {
    TICKS * span[0].0..TICKS * span[1].0
}

/// Whether one of the channels X, Y, Z and rotation changes between two keys, and not evenly.
fn is_curved(span: &[(u32, BoneKey)], mut channels: std::ops::Range<usize>) -> bool {
    let (from, to) = (span[0].1.offset, span[1].1.offset);
    let changes = |channel| if channel < 3 { from.shift[channel] != to.shift[channel] } else { from.turn != to.turn };
    channels.any(|channel| changes(channel) && !span[1].1.curves[channel].is_straight())
}

fn sampled(
    target: Target,
    keys: &Keys<BoneKey>,
    channels: std::ops::Range<usize>,
    value: impl Fn(&BoneKey, &BoneKey, f32) -> Vec4,
) -> Track {
    let (mut times, mut values) = (Vec::new(), Vec::new());
    for span in keys.windows(2) {
        let all = ticks(span);
        for tick in all.clone().take(if is_curved(span, channels.clone()) { usize::MAX } else { 1 }) {
            times.push(tick as f32 / RATE);
            values.push(value(&span[0].1, &span[1].1, (tick - all.start) as f32 / all.len() as f32));
        }
    }
    let (frame, last) = &keys[keys.len() - 1];
    times.push(*frame as f32 / FRAMES_PER_SECOND);
    Track::linear(target, &times, values.into_iter().chain([value(last, last, 0.0)])).held_if_still()
}
