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

/// Exporters write a take of this name whether or not anything moves. Mixamo's comes before the real one.
const DEFAULT_TAKE: &str = "Take 001";

pub(super) fn read(scene: &ufbx::Scene, hierarchy: &Hierarchy, model: &Model) -> Result<Vec<Clip>> {
    limits::CLIPS.check(scene.anim_stacks.len())?;
    let (mut clips, mut keys) = (Vec::new(), 0);
    for stack in &scene.anim_stacks {
        let clip = bake(scene, stack, hierarchy).at(format_args!("take {:?}", stack.element.name))?;
        keys += clip.tracks.iter().map(|track| track.times.len()).sum::<usize>();
        limits::KEYS.check(keys)?;
        clips.extend((!clip.tracks.is_empty()).then_some(clip));
    }
    let moves = |clip: &Clip| clip.tracks.iter().any(Track::moves);
    let is_meant = |clip: &Clip| moves(clip) || clip.name != DEFAULT_TAKE;
    if clips.iter().any(is_meant) {
        clips.retain(is_meant);
    }
    if !clips.iter().any(moves) && !model.joints.is_empty() && !scene.metadata.geometry_ignored {
        // A character that is downloaded without motion has its rest pose for a take.
        clips.retain(|clip| !clip.tracks.iter().all(|track| is_at_rest(track, model)));
    }
    Ok(clips)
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

fn bake(scene: &ufbx::Scene, stack: &ufbx::AnimStack, hierarchy: &Hierarchy) -> Result<Clip> {
    let rate = Some(scene.settings.frames_per_second).filter(|rate| (1.0..=240.0).contains(rate)).unwrap_or(30.0);
    let options = ufbx::BakeOpts {
        // Every frame that the animator saw is exact.
        resample_rate: rate * (48.0 / rate).ceil(),
        temp_allocator: convert::allocator(),
        result_allocator: convert::allocator(),
        ..Default::default()
    };
    let baked = ufbx::bake_anim(scene, &stack.anim, options).map_err(|error| convert::fault(&error))?;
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
fn track(target: Target, [start, end]: [f64; 2], keys: impl Iterator<Item = (f64, Vec4)>) -> Option<Track> {
    let keys: Vec<(f64, Vec4)> = keys.collect();
    let first = keys.partition_point(|key| key.0 <= start).saturating_sub(1);
    let last = keys.partition_point(|key| key.0 < end).max(first).min(keys.len().checked_sub(1)?);
    let (times, values): (Vec<f32>, Vec<Vec4>) =
        keys[first..=last].iter().map(|&(time, value)| ((time - start) as f32, value)).unzip();
    let track = Track::linear(target, &times, values.into_iter());
    Some(if track.moves() { track } else { track.held() })
}
