//! Blend shapes with their in-between shapes, and the morphs by which takes hide nodes.

use super::{convert::vector, layers::VISIBILITY};
use crate::{
    import::{error::Result, hierarchy::Hierarchy},
    model::{InBetween, Model, Morph, MorphDelta, limits},
};
use glam::Vec3;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};
use ufbx::{BlendChannel, BlendShape, Scene};

/// Adds a morph for each node that carries a mesh and whose keys both hide and show it. Returns them by the model's nodes.
pub(super) fn add_switches(scene: &Scene, hierarchy: &Hierarchy, model: &mut Model) -> Result<BTreeMap<usize, usize>> {
    let mut states = BTreeSet::new();
    let props = scene.anim_layers.iter().flat_map(|layer| layer.anim_props.iter());
    let values = props.filter(|prop| prop.prop_name == VISIBILITY);
    let curves = values.filter_map(|prop| Some((prop.element.element_id, prop.anim_value.curves[0].as_ref()?)));
    for (element, curve) in curves {
        states.extend([curve.min_value, curve.max_value].map(|value| (element, value >= 0.5)));
    }
    let index = |node: &ufbx::Node| hierarchy.nodes()[node.element.typed_id as usize];
    let carries = model.carrying(scene.nodes.iter().filter(|node| node.mesh.is_some()).map(|node| index(node)));
    let mut switches = BTreeMap::new();
    // Bones are often hidden only to keep them out of the way.
    for node in scene.nodes.iter().filter(|node| node.bone.is_none() && carries[index(node)]) {
        if states.contains(&(node.element.element_id, !node.visible)) {
            switches.insert(index(node), model.morphs.len());
            model.morphs.push(Morph { weight: node.visible.into(), ..Morph::showing(&node.element.name) });
        }
    }
    limits::MORPHS.check(model.morphs.len())?;
    Ok(switches)
}

/// A channel's shapes before its last, each with its weights.
fn in_betweens(channel: &BlendChannel) -> impl Iterator<Item = (&BlendShape, [f32; 3])> {
    let weight = |key: &ufbx::BlendKeyframe| key.target_weight as f32;
    let pairs = channel.keyframes.array_windows().scan(0.0, move |before, [key, next]| {
        Some((&*key.shape, [std::mem::replace(before, weight(key).max(0.0)), weight(key), weight(next)]))
    });
    pairs.filter(|(_, weights)| weights.is_sorted_by(|a, b| a < b) && weights[2].is_finite())
}

/// They come after all other morphs.
pub(super) fn add_in_betweens(scene: &Scene, model: &mut Model) -> Result<()> {
    for (of, channel) in scene.blend_channels.iter().enumerate() {
        for (_, weights) in in_betweens(channel) {
            let (between, Morph { name, weight, .. }) = (InBetween { of, weights }, &model.morphs[of]);
            let (name, weight) = (format!("{name:.200} (at {})", weights[1]), between.weight(*weight));
            model.morphs.push(Morph { name, weight, in_between: Some(between), ..Morph::default() });
            limits::MORPHS.check(model.morphs.len())?;
        }
    }
    Ok(())
}

pub(super) fn channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &BlendChannel> {
    mesh.blend_deformers.iter().flat_map(|deformer| &deformer.channels)
}

/// Each morph of a mesh, with a shape and the share of it that the morph has. An in-between has only what a straight
/// line to the last shape lacks.
pub(super) fn shapes<'a>(mesh: &'a ufbx::Mesh, model: &Model) -> Vec<(usize, &'a BlendShape, f32)> {
    let mut shapes = Vec::new();
    for channel in channels(mesh) {
        let (own, Some(last)) = (channel.element.typed_id as usize, channel.target_shape.as_deref()) else { continue };
        shapes.push((own, last, 1.0));
        let first = model.morphs.partition_point(|morph| morph.in_between.is_none_or(|between| between.of < own));
        for ((shape, [_, weight, _]), morph) in in_betweens(channel).zip(first..) {
            shapes.extend([(morph, shape, 1.0), (morph, last, -weight)]);
        }
    }
    shapes
}

/// `points` are those of the file that the vertices lie on.
pub(super) fn deltas(shapes: &[(usize, &BlendShape, f32)], points: &[u32]) -> Result<Vec<(usize, Vec<MorphDelta>)>> {
    let mut on_point: FxHashMap<u32, Vec<u32>> = FxHashMap::default();
    if !shapes.is_empty() {
        (0..).zip(points).for_each(|(vertex, &point)| on_point.entry(point).or_default().push(vertex));
    }
    let (mut morphs, mut total) = (BTreeMap::<usize, Vec<MorphDelta>>::new(), 0);
    for &(morph, shape, share) in shapes {
        let mut deltas = Vec::new();
        for (index, (point, &offset)) in shape.offset_vertices.iter().zip(&shape.position_offsets).enumerate() {
            let normal = shape.normal_offsets.get(index).copied().map(vector).unwrap_or_default();
            let (position, normal) = (vector(offset) * share, normal * share);
            let vertices = on_point.get(point).filter(|_| position != Vec3::ZERO).into_iter().flatten();
            deltas.extend(vertices.map(|&vertex| MorphDelta { vertex, position, normal }));
            limits::MORPH_DELTAS.check(total + deltas.len())?;
        }
        deltas.sort_by_key(|delta| delta.vertex);
        deltas.dedup_by_key(|delta| delta.vertex);
        total += deltas.len();
        morphs.entry(morph).or_default().extend(deltas);
    }
    Ok(morphs.into_iter().map(|(morph, deltas)| (morph, MorphDelta::summed(deltas))).collect())
}
