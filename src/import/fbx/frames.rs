//! The takes of a motion, without baking. The keys of their curves go straight into tracks.

use super::{
    convert::color,
    curves::{self, Curve},
    layers::{Layer, Property, turn},
    sparse, takes,
};
use crate::{
    import::hierarchy::Hierarchy,
    model::{Clip, Target, Track, limits},
};
use glam::{Quat, Vec3, Vec4};
use rayon::prelude::*;
use std::{
    borrow::Cow,
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};
use ufbx::{AnimStack, Element, ElementType, InheritMode, RotationOrder, Scene};

const CHANNELS: [&str; 3] = ["Lcl Translation", "Lcl Rotation", "Lcl Scaling"];
const PIVOTS: [&str; 4] = ["RotationPivot", "RotationOffset", "ScalingPivot", "ScalingOffset"];
const AXES: [&str; 3] = ["PreRotation", "PostRotation", "RotationOrder"];
/// Curves that are read for all keys together.
const MOST_READS: usize = 1 << 27;

/// What one take does to a node.
struct Moving<'a> {
    node: usize,
    /// As in [`CHANNELS`].
    channels: [Property<'a>; 3],
    /// The order of its angles, and the turns after and before them.
    euler: (RotationOrder, Quat, Quat),
    /// As in [`PIVOTS`].
    pivots: [Vec3; 4],
}

/// The span of a take, and how much all takes have cost so far.
struct Take<'a> {
    span: [f64; 2],
    keys: &'a AtomicUsize,
    reads: &'a AtomicUsize,
}

/// `scene` was parsed from `bytes` without its curves. There are no clips if any take needs baking.
pub(super) fn read(bytes: &[u8], scene: &Scene, hierarchy: &Hierarchy) -> Option<Vec<Clip>> {
    let is_plain = !scene.nodes.iter().any(|node| node.is_scale_helper);
    let stacks = Some(&scene.anim_stacks).filter(|stacks| is_plain && stacks.len() <= limits::CLIPS.max)?;
    let curves = curves::read(bytes, scene)?;
    // Where a joint ignores its parent's scale, keys of scale need nodes in between.
    let can_scale = scene.nodes.iter().all(|node| node.original_inherit_mode == InheritMode::Normal);
    let (keys, reads) = (&AtomicUsize::new(0), &AtomicUsize::new(0));
    let clip = |stack: &AnimStack| {
        let take @ Take { span, .. } = Take { span: [stack.time_begin, stack.time_end], keys, reads };
        take.spend(0, stack.layers.iter().map(|layer| layer.anim_props.len()).sum())?;
        let (morphs, nodes) = properties(stack, &curves)?;
        let nodes = nodes.into_iter().map(|(node, channels)| Moving::new(&scene.nodes[node], hierarchy, channels));
        let nodes: Vec<Moving> = nodes.collect::<Option<_>>()?;
        let of_morph = |(&morph, percent): (&usize, &Property)| {
            take.track(Target::Morph(morph), &[percent], |time, hint| Vec4::splat(percent.vector(time, hint).x / 100.0))
        };
        let of_nodes = nodes.par_iter().flat_map_iter(|node| node.tracks(&take));
        let tracks: Vec<Track> = morphs.par_iter().map(of_morph).chain(of_nodes).collect::<Option<_>>()?;
        let scales = |track: &Track| {
            matches!(track.target, Target::Scale(_)) && track.values.iter().any(|scale| (scale - 1.0).abs() > 1e-4)
        };
        let is_sound = tracks.is_empty() || span[1] > span[0] && (can_scale || !tracks.iter().any(scales));
        is_sound.then(|| Clip { name: stack.element.name.to_string(), duration: (span[1] - span[0]) as f32, tracks })
    };
    stacks.into_iter().map(clip).collect()
}

fn own(element: &Element, name: &str) -> Vec3 {
    let otherwise = Vec3::splat(f32::from(name == CHANNELS[2]));
    element.props.find_prop(name).map_or(otherwise, |prop| color(prop.value_vec4))
}

/// By the index of a blend channel or of a node.
type Keyed<T> = BTreeMap<usize, T>;

/// The weights of morphs, and the channels of nodes.
fn properties<'a>(stack: &AnimStack, curves: &'a [Curve]) -> Option<(Keyed<Property<'a>>, Keyed<[Property<'a>; 3]>)> {
    let (mut morphs, mut nodes) = (Keyed::new(), Keyed::new());
    for (place, layer) in stack.layers.iter().enumerate() {
        let weight = Layer::weight_of(layer, place == 0, curves);
        // Of several sets of keys for one property, the first counts.
        let is_same = |a: &ufbx::AnimProp, b: &ufbx::AnimProp| {
            a.element.element_id == b.element.element_id && *a.prop_name == *b.prop_name
        };
        for prop in layer.anim_props.chunk_by(is_same).map(|same| &same[0]) {
            let (index, name) = (prop.element.typed_id as usize, &*prop.prop_name);
            let still = |name| Property::still(own(&prop.element, name));
            let property = match (prop.element.type_, CHANNELS.iter().position(|&channel| channel == name)) {
                (ElementType::Node, Some(at)) => &mut nodes.entry(index).or_insert_with(|| CHANNELS.map(still))[at],
                (ElementType::Node, _) if PIVOTS.contains(&name) || AXES.contains(&name) => return None,
                (ElementType::BlendChannel, _) if name == "DeformPercent" => {
                    morphs.entry(index).or_insert_with(|| still(name))
                }
                _ => continue,
            };
            property.add(layer, weight, prop, curves);
        }
    }
    Some((morphs, nodes))
}

impl<'a> Moving<'a> {
    fn new(node: &ufbx::Node, hierarchy: &Hierarchy, channels: [Property<'a>; 3]) -> Option<Self> {
        let fixed = |name| turn(own(&node.element, name), RotationOrder::Xyz);
        let euler = match node.use_rotation_space {
            true => (node.rotation_order, fixed(AXES[0]), fixed(AXES[1]).inverse()),
            false => (RotationOrder::Xyz, Quat::IDENTITY, Quat::IDENTITY),
        };
        // Layers blend in the node's order even where that is switched off.
        if node.is_root || node.has_adjust_transform || channels[1].layers() > 1 && euler.0 != node.rotation_order {
            return None;
        }
        let pivots = PIVOTS.map(|name| own(&node.element, name));
        Some(Self { node: hierarchy.nodes()[node.element.typed_id as usize], channels, euler, pivots })
    }

    fn tracks(&self, take: &Take) -> [Option<Track>; 3] {
        let ([shift, angles, scale], (order, after, before)) = (&self.channels, self.euler);
        let [turn_pivot, turn_offset, scale_pivot, scale_offset] = self.pivots;
        let rotation = |time, hint| after * angles.turn(order, time, hint) * before;
        let target = Target::Translation(self.node);
        let translation = if self.pivots == [Vec3::ZERO; 4] {
            take.track(target, &[shift], |time, hint| shift.vector(time, hint).extend(0.0))
        } else {
            take.track(target, &[shift, angles, scale], |time, hint| {
                let scaled = scale_offset + scale_pivot * (1.0 - scale.vector(time, hint));
                let turned = turn_offset + turn_pivot + rotation(time, hint) * (scaled - turn_pivot);
                (shift.vector(time, hint) + turned).extend(0.0)
            })
        };
        [
            translation,
            take.track(Target::Rotation(self.node), &[angles], |time, hint| rotation(time, hint).into()),
            take.track(Target::Scale(self.node), &[scale], |time, hint| scale.vector(time, hint).extend(0.0)),
        ]
    }
}

impl Take<'_> {
    /// Fails once all takes are too much work, which baking then refuses in words.
    fn spend(&self, keys: usize, reads: usize) -> Option<()> {
        let [keys, reads] =
            [(self.keys, keys), (self.reads, reads)].map(|(sum, more)| sum.fetch_add(more, Relaxed) + more);
        (keys <= limits::KEYS.max && reads <= MOST_READS).then_some(())
    }

    /// With a key wherever one of the `sources` has one. `value` takes a time, and a hint as [`Curve::at`] does.
    fn track(&self, target: Target, sources: &[&Property], value: impl Fn(f64, usize) -> Vec4) -> Option<Track> {
        sources.iter().all(|source| source.is_even()).then_some(())?;
        let mut frames = Vec::from_iter(sources.iter().flat_map(|source| source.frames()).map(|frames| &**frames));
        frames.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let within = |times: &[f64]| takes::within(self.span, times, |&at| at);
        self.spend(0, frames.iter().map(|times| within(times).len()).sum())?;
        let times: Cow<[f64]> = match frames[..] {
            [] => self.span[..1].into(),
            [only] => only.into(),
            _ => sparse::merged(frames.iter().flat_map(|times| &times[within(times)]).copied().collect()).into(),
        };
        let keys = within(&times);
        self.spend(keys.len(), keys.len() * sources.iter().map(|source| source.layers()).sum::<usize>())?;
        takes::track(target, self.span, keys.map(|key| (times[key], value(times[key], key))))
    }
}
