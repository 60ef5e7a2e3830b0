//! Takes, as clips. Their curves, layers and pivots are sampled into straight lines.

use super::{
    curves::{Curve, LONGEST_FRAME, ROUNDING, STEP},
    layers::{Keyed, MORPH_WEIGHT, Property, SCALING, VISIBILITY},
    samples::Samples,
    transforms::{self, Moving, PROPERTIES},
};
use crate::{
    import::{
        error::{At, Result},
        hierarchy::Hierarchy,
    },
    model::{Clip, Model, Target, Track, limits},
};
use glam::Vec4;
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    iter::once,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};
use ufbx::{AnimStack, Scene};

/// Exporters write a take of this name whether or not anything moves. Mixamo's comes before the real one.
const DEFAULT_TAKE: &str = "Take 001";
/// Takes can share their curves and layers, so a file's size does not bound the work.
const SAMPLES: limits::Limit = limits::Limit { max: 1 << 27, what: "samples of curves" };
/// Those of one node are all in memory at once, on each core.
const TIMES: limits::Limit = limits::Limit { max: 1 << 20, what: "keys for one node or blend shape" };
/// How many samples take as long as setting up one layer of one property.
const SETTING_UP: usize = 16;
/// Keys that are further apart than this many samples are sampled less often.
const MOST_BETWEEN_KEYS: f64 = 256.0;

/// `curves` are in the scene's order. `switches` has the morph that shows each node that they hide.
pub(super) fn read(
    scene: &Scene,
    curves: &[Option<Curve>],
    hierarchy: &Hierarchy,
    switches: &BTreeMap<usize, usize>,
) -> Result<Vec<Clip>> {
    limits::CLIPS.check(scene.anim_stacks.len())?;
    let rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0);
    let (mut sampler, mut tracks) = (Sampler { rate, ..Sampler::default() }, 0);
    let clip = |stack: &AnimStack| {
        let clip = sampler
            .clip(scene, stack, curves, hierarchy, switches)
            .at(format_args!("take {:?}", stack.element.name))?;
        tracks += clip.tracks.len();
        limits::TRACKS.check(tracks)?;
        Ok(clip)
    };
    (&scene.anim_stacks).into_iter().map(clip).collect()
}

#[derive(Default)]
struct Sampler {
    /// The file's frames a second.
    rate: f64,
    /// That of the take at hand.
    span: [f64; 2],
    /// Over all takes so far.
    keys: AtomicUsize,
    samples: AtomicUsize,
}

impl Sampler {
    fn spend(&self, samples: usize) -> Result<()> {
        Ok(SAMPLES.check(self.samples.fetch_add(samples, Relaxed) + samples)?)
    }

    fn clip(
        &mut self,
        scene: &Scene,
        stack: &AnimStack,
        curves: &[Option<Curve>],
        hierarchy: &Hierarchy,
        switches: &BTreeMap<usize, usize>,
    ) -> Result<Clip> {
        self.spend(SETTING_UP * stack.layers.iter().map(|layer| layer.anim_props.len()).sum::<usize>())?;
        self.span = span(stack, curves);
        let keyed = Keyed::new(stack, curves);
        let mut morphs = Vec::new();
        for (index, channel) in scene.blend_channels.iter().map(|channel| &channel.element).enumerate() {
            self.spend(1 + channel.connections_dst.len())?;
            // FBX 6 has the keys on a property of the mesh, which is connected to the weight.
            let links = channel.connections_dst.iter().filter(|link| link.dst_prop == MORPH_WEIGHT);
            let mut sources = once((channel, MORPH_WEIGHT)).chain(links.map(|link| (&*link.src, &*link.src_prop)));
            if let Some((element, name)) = sources.find(|&(element, name)| keyed.has(element, name)) {
                let percent = keyed.property(element, name);
                self.spend(SETTING_UP * percent.layers())?;
                morphs.push((index, [percent], 100.0));
            }
        }
        let own = BTreeSet::from_iter(keyed.names().filter(|(_, name)| PROPERTIES.contains(name)).map(|(id, _)| id));
        let mut nodes = Vec::new();
        for (index, node) in scene.nodes.iter().enumerate().filter(|(_, node)| !node.is_root) {
            self.spend(1 + transforms::helpers(node).count())?;
            if let Some(&morph) = switches.get(&hierarchy.node(index)?).filter(|_| keyed.has(&node.element, VISIBILITY))
            {
                morphs.push((morph, [keyed.property(&node.element, VISIBILITY)], 1.0));
            }
            if own.contains(&node.element.element_id)
                || transforms::helpers(node).any(|helper| keyed.has(&helper.element, SCALING))
            {
                let moving = Moving::new(node, &keyed);
                self.spend(SETTING_UP * moving.properties.iter().map(Property::layers).sum::<usize>())?;
                nodes.push((hierarchy.node(index)?, moving));
            }
        }

        let of_morph = |(morph, property, whole): &(usize, [Property; 1], f32)| {
            let times = self.times(property)?;
            let values = property[0].vectors(&times);
            Ok(vec![self.track(Target::Morph(*morph), &times, values, |value| Vec4::splat(value.x / whole))?])
        };
        let of_node = |(node, moving): &(usize, Moving)| {
            let times = self.times(&moving.properties)?;
            let (shifts, turns, scales) = moving.sample(&times);
            Ok(vec![
                self.track(Target::Translation(*node), &times, shifts, |shift| shift.extend(0.0))?,
                self.track(Target::Rotation(*node), &times, turns, Vec4::from)?,
                self.track(Target::Scale(*node), &times, scales, |scale| scale.extend(0.0))?,
            ])
        };
        let tracks: Vec<_> =
            nodes.par_iter().map(of_node).chain(morphs.par_iter().map(of_morph)).collect::<Result<_>>()?;
        let (name, duration) = (stack.element.name.to_string(), (self.span[1] - self.span[0]) as f32);
        Ok(Clip { name, duration, tracks: tracks.into_iter().flatten().collect() })
    }

    /// Rising times, between which all that follows from `properties` is as good as straight.
    fn times(&self, properties: &[Property]) -> Result<Vec<f64>> {
        let tidy = |times: &mut Vec<f64>| {
            times.sort_by(f64::total_cmp);
            times.dedup_by(|later, kept| *later - *kept < ROUNDING);
            TIMES.check(times.len())
        };
        let (mut times, mut last, mut bends) = (Vec::new(), 0, false);
        for (curve, is_bent) in properties.iter().flat_map(Property::curves) {
            let repeated = curve.repeated_keys(self.span);
            TIMES.check(repeated)?;
            self.spend(repeated)?;
            let corners = curve.corners(self.span);
            self.spend(corners.len().saturating_sub(repeated))?;
            bends |= is_bent;
            if corners != times[last..] {
                last = times.len();
                times.extend(corners);
            }
            if times.len() > 2 * TIMES.max {
                tidy(&mut times)?;
                last = 0;
            }
        }
        tidy(&mut times)?;
        times.resize(times.len().max(1), self.span[0]);
        let times = if bends { self.filled(&times)? } else { times };
        // A constant counts too, as it is combined with what changes at every time.
        self.spend(times.len() * properties.iter().map(Property::layers).sum::<usize>())?;
        Ok(times)
    }

    /// Adds times in the gaps, 48 a second or more, so that every frame that the animator saw is among them.
    fn filled(&self, corners: &[f64]) -> Result<Vec<f64>> {
        let (frame, rate) = (LONGEST_FRAME.min(1.01 / self.rate), self.rate * (48.0 / self.rate).ceil());
        let mut times = vec![corners[0]];
        for &[from, to] in corners.array_windows() {
            if to - from > frame {
                let rate = rate / ((to - from) * rate / MOST_BETWEEN_KEYS).ceil();
                let [first, last] = [from + 0.5 * STEP, to - 0.5 * STEP].map(|time| (time * rate).ceil() as i64);
                times.extend((first..last).map(|index| index as f64 / rate));
                TIMES.check(times.len())?;
            }
            times.push(to);
        }
        Ok(times)
    }

    fn track<T>(&self, target: Target, times: &[f64], values: Samples<T>, pad: impl Fn(T) -> Vec4) -> Result<Track> {
        let times = Vec::from_iter(times[..values.len()].iter().map(|time| (time - self.span[0]) as f32));
        let track = Track::linear(target, &times, values.0.into_iter().map(pad)).held_if_still();
        limits::KEYS.check(self.keys.fetch_add(track.times.len(), Relaxed) + track.times.len())?;
        Ok(track)
    }
}

/// The take's own, or else that of its keys.
fn span(stack: &AnimStack, curves: &[Option<Curve>]) -> [f64; 2] {
    if stack.time_end > stack.time_begin {
        return [stack.time_begin, stack.time_end];
    }
    let props = stack.layers.iter().flat_map(|layer| layer.anim_props.iter());
    let own = props.flat_map(|prop| prop.anim_value.curves.iter().flatten());
    let times = own.flat_map(|curve| &curves[curve.element.typed_id as usize]).flat_map(Curve::span);
    times.map(|time| [time; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default()
}

/// Leaves out the takes that only an exporter wanted.
pub(super) fn those_meant(mut clips: Vec<Clip>, scene: &Scene, model: &Model) -> Vec<Clip> {
    clips.retain(|clip| !clip.tracks.is_empty());
    let moves = |clip: &Clip| clip.tracks.iter().any(Track::moves);
    let is_meant = |clip: &Clip| moves(clip) || clip.name != DEFAULT_TAKE;
    if clips.iter().any(is_meant) {
        clips.retain(is_meant);
    }
    if !clips.iter().any(moves) && !model.joints.is_empty() && !scene.metadata.geometry_ignored {
        // A character that is downloaded without motion has its rest pose for a take.
        clips.retain(|clip| !clip.tracks.iter().all(|track| is_at_rest(track, model)));
    }
    clips
}

fn is_at_rest(track: &Track, model: &Model) -> bool {
    let value = track.sample(0.0);
    match track.target {
        Target::Translation(node) => value.truncate().abs_diff_eq(model.nodes[node].rest.translation, 1e-3),
        Target::Rotation(node) => value.dot(model.nodes[node].rest.rotation.into()).abs() > 1.0 - 1e-6,
        Target::Scale(node) => value.truncate().abs_diff_eq(model.nodes[node].rest.scale, 1e-3),
        Target::Morph(morph) => (value.x - model.morphs[morph].weight).abs() < 1e-3,
    }
}
