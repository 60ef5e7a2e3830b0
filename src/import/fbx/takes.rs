//! Takes, as clips. `ufbx` bakes their curves, layers and pivots into straight lines.

use super::convert::{self, rotation, vector};
use crate::{
    import::{
        error::{At, Result},
        hierarchy::Hierarchy,
    },
    model::{Clip, Model, Target, Track, limits},
};
use glam::Vec4;
use std::ops::Range;

/// Exporters write a take of this name whether or not anything moves. Mixamo's comes before the real one.
const DEFAULT_TAKE: &str = "Take 001";
/// Takes can share their curves, and each is baked whole.
const BAKED: limits::Limit = limits::Limit { max: 1 << 25, what: "keys to bake" };

pub(super) fn read(scene: &ufbx::Scene, hierarchy: &Hierarchy, model: &Model) -> Result<Vec<Clip>> {
    limits::CLIPS.check(scene.anim_stacks.len())?;
    let of_layer = |layer: &ufbx::AnimLayer| {
        let curves = layer.anim_props.iter().flat_map(|prop| prop.anim_value.curves.iter().flatten());
        layer.anim_props.len() + curves.map(|curve| curve.keyframes.len()).sum::<usize>()
    };
    let by_layer = Vec::from_iter((&scene.anim_layers).into_iter().map(of_layer));
    let layers = scene.anim_stacks.iter().flat_map(|stack| stack.layers.iter());
    BAKED.check_sum(layers.map(|layer| by_layer[layer.element.typed_id as usize]))?;
    let (mut clips, mut keys, mut baked) = (Vec::new(), 0, 0);
    for stack in &scene.anim_stacks {
        let clip = bake(scene, stack, hierarchy, &mut baked).at(format_args!("take {:?}", stack.element.name))?;
        keys += clip.tracks.iter().map(|track| track.times.len()).sum::<usize>();
        limits::KEYS.check(keys)?;
        clips.push(clip);
    }
    Ok(those_meant(clips, scene, model))
}

/// Leaves out the takes that only an exporter wanted.
pub(super) fn those_meant(mut clips: Vec<Clip>, scene: &ufbx::Scene, model: &Model) -> Vec<Clip> {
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

/// Adds the keys that it bakes to `count`.
fn bake(scene: &ufbx::Scene, stack: &ufbx::AnimStack, hierarchy: &Hierarchy, count: &mut usize) -> Result<Clip> {
    let options = ufbx::BakeOpts {
        resample_rate: convert::sample_rate(scene),
        temp_allocator: convert::allocator(),
        result_allocator: convert::allocator(),
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| convert::fault(&error))?;
    let of_node =
        |node: &ufbx::BakedNode| node.translation_keys.len() + node.rotation_keys.len() + node.scale_keys.len();
    let props = baked.elements.iter().flat_map(|element| element.props.iter());
    *count += baked.nodes.iter().map(of_node).chain(props.map(|prop| prop.keys.len())).sum::<usize>();
    BAKED.check(*count)?;
    let has_span = stack.time_end > stack.time_begin;
    let span = if has_span { [stack.time_begin, stack.time_end] } else { [baked.key_time_min, baked.key_time_max] };

    let mut tracks = Vec::new();
    for node in &baked.nodes {
        let index = hierarchy.node(node.typed_id as usize)?;
        let vectors = |key: &ufbx::BakedVec3| (key.time, vector(key.value).extend(0.0));
        tracks.extend(track(Target::Translation(index), span, node.translation_keys.iter().map(vectors)));
        tracks.extend(track(
            Target::Rotation(index),
            span,
            node.rotation_keys.iter().map(|key| (key.time, rotation(key.value).into())),
        ));
        tracks.extend(track(Target::Scale(index), span, node.scale_keys.iter().map(vectors)));
    }
    for baked in &baked.elements {
        let element = &scene.elements[baked.element_id as usize];
        for percent in baked
            .props
            .iter()
            .filter(|prop| element.type_ == ufbx::ElementType::BlendChannel && prop.name == "DeformPercent")
        {
            let weights = percent.keys.iter().map(|key| (key.time, Vec4::splat(key.value.x as f32 / 100.0)));
            tracks.extend(track(Target::Morph(element.typed_id as usize), span, weights));
        }
    }
    Ok(Clip { name: stack.element.name.to_string(), duration: (span[1] - span[0]).max(0.0) as f32, tracks })
}

/// Takes often share their curves, so each keeps only the keys of its own span, and one to either side.
pub(super) fn within<T>([start, end]: [f64; 2], keys: &[T], time: impl Fn(&T) -> f64) -> Range<usize> {
    let first = keys.partition_point(|key| time(key) <= start).saturating_sub(1);
    first..keys.len().min(keys.partition_point(|key| time(key) < end).max(first) + 1)
}

pub(super) fn track(target: Target, span: [f64; 2], keys: impl Iterator<Item = (f64, Vec4)>) -> Option<Track> {
    let keys: Vec<(f64, Vec4)> = keys.collect();
    let keys = Some(&keys[within(span, &keys, |key| key.0)]).filter(|keys| !keys.is_empty())?;
    let times = Vec::from_iter(keys.iter().map(|key| (key.0 - span[0]) as f32));
    let track = Track::linear(target, &times, keys.iter().map(|key| key.1));
    Some(if track.moves() { track } else { track.held() })
}
