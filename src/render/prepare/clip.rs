//! A clip as shaders/lib/clips.glsl reads it.

use super::{reach, skeleton::Skeleton};
use crate::{
    model::{Clip, Interpolation, Model, Pose, Target, Track, padded},
    render::{
        abi::{self, end, word},
        error::{Error, invalid},
    },
};
use glam::{Affine3A, UVec4, Vec4};
use std::sync::Arc;

/// A clip with its keys packed and its bounds worked out, for [`Renderer::add_clip`](crate::Renderer::add_clip).
/// It can be made on any thread.
pub struct PreparedClip {
    pub(in crate::render) model: Arc<Model>,
    /// The clip itself, unless it is one of the model's own.
    pub(in crate::render) added: Option<Clip>,
    pub(in crate::render) record: Vec<UVec4>,
    /// Whether it turns a node into its mirror image, or back.
    pub(in crate::render) mirrors: bool,
}

impl PreparedClip {
    /// Fails if the clip moves something that `model` lacks, or either breaks one of its type's rules.
    pub fn new(model: &Arc<Model>, clip: Clip) -> Result<Self, Error> {
        let checked = model.check().map_err(|cause| cause.0).and_then(|()| model.check_clip(&clip).map_err(Into::into));
        checked
            .map_err(|cause| invalid(format!("the clip {:?} cannot play on {:?}: {cause}", clip.name, model.name)))?;
        let packed = Self::packed(&Skeleton::of(model.clone()), &clip);
        Ok(Self { added: Some(clip), ..packed })
    }

    pub(super) fn packed(skeleton: &Skeleton, clip: &Clip) -> Self {
        let (model, (bounds, bulge)) = (&skeleton.model, reach::clip_box(skeleton, clip));
        let mut record = vec![UVec4::ZERO; abi::CLIP_NODES as usize];
        for rest in skeleton.order.iter().map(|&node| model.nodes[node].rest) {
            record.extend(
                [
                    rest.translation.extend(0.0),
                    Vec4::from(rest.rotation).normalize(),
                    rest.scale.extend(0.0),
                    Vec4::ZERO,
                ]
                .map(word),
            );
        }
        let first_morph = record.len();
        record.extend(model.morphs.iter().map(|morph| word(Vec4::X * morph.weight).with_y(0)));

        for track in &clip.tracks {
            let (still, at) = (word(track.sample(0.0)), add_track(&mut record, track));
            let mut of_node = |node: usize, part: usize| {
                let first = (abi::CLIP_NODES + abi::WORDS_PER_NODE * skeleton.places[node]) as usize;
                (record[first + part], record[first + 3][part]) = (still, at);
            };
            match track.target {
                Target::Translation(node) => of_node(node, 0),
                Target::Rotation(node) => of_node(node, 1),
                Target::Scale(node) => of_node(node, 2),
                Target::Morph(morph) => record[first_morph + morph] = still.with_y(at),
            }
        }
        let stretch = skeleton.stretch_through(clip);
        let jolts = jolts_springs(skeleton, clip);
        record[abi::CLIP_STRETCH as usize] = word(Vec4::new(stretch, bulge, jolts.into(), 0.0));
        record[abi::CLIP_MIN as usize] = word(bounds.min.extend(clip.duration));
        record[abi::CLIP_MAX as usize] = word(bounds.max.extend(0.0)).with_w(end(&record));
        record.extend(loop_jumps(model, clip).into_iter().flat_map(abi::rows).map(word));
        Self { model: model.clone(), added: None, record, mirrors: mirrors(model, clip) }
    }
}

/// Returns where the track is in `record`, or 0 if its value never changes, as with most in most files.
fn add_track(record: &mut Vec<UVec4>, track: &Track) -> u32 {
    let values = track.values.chunks(track.target.width());
    if track.interpolation != Interpolation::Cubic && values.clone().all(|value| track.values.starts_with(value)) {
        return 0;
    }
    let (at, key_count, start) = (end(record), end(&track.times), track.times[0]);
    let interpolation = match track.interpolation {
        Interpolation::Step => abi::Interpolation::Step,
        Interpolation::Linear => abi::Interpolation::Linear,
        Interpolation::Cubic => abi::Interpolation::Cubic,
    };
    let keys_per_second = (key_count - 1) as f32 / (track.times[track.times.len() - 1] - start).max(1e-9);
    record.push(word(abi::Track { key_count, interpolation: interpolation as u32, start, keys_per_second }));
    record.extend(track.times.chunks(4).map(padded).map(word));
    let are_rotations = matches!(track.target, Target::Rotation(_)) && track.interpolation != Interpolation::Cubic;
    record
        .extend(values.map(padded).map(|value| word(if are_rotations { value.normalize_or(Vec4::W) } else { value })));
    at
}

/// For each spring joint, how the node that its chain hangs from jumps as the clip starts again. The tail
/// jumps along, and so is not kicked.
fn loop_jumps(model: &Model, clip: &Clip) -> Vec<Affine3A> {
    if model.springs.is_empty() {
        return Vec::new();
    }
    let [start, finish] = [0.0, clip.duration].map(|time| model.node_matrices(Some(clip), time, &Pose::new()));
    let swings = model.swinging_nodes();
    let jump = |node: usize, center: Option<usize>| {
        let anchor = model.lineage(node).find(|&node| !swings[node]);
        let in_center = |nodes: &[Affine3A]| {
            let [center, anchor] = [center, anchor].map(|node| node.map_or(Affine3A::IDENTITY, |node| nodes[node]));
            center.inverse() * anchor
        };
        Some(in_center(&start) * in_center(&finish).inverse()).filter(Affine3A::is_finite).unwrap_or_default()
    };
    model.springs.iter().flat_map(|spring| spring.joints.iter().map(|joint| jump(joint.node, spring.center))).collect()
}

/// Whether what the springs hang from moves in quite another way at the clip's end than at its start.
fn jolts_springs(skeleton: &Skeleton, clip: &Clip) -> bool {
    const MOMENT: f32 = 1.0 / 60.0;
    /// In sizes of the figure a second.
    const SLOW: f32 = 0.1;
    let model = &skeleton.model;
    if model.springs.is_empty() {
        return false;
    }
    let times = [0.0, MOMENT, clip.duration - MOMENT, clip.duration];
    let [start, after, before, end] = times.map(|time| model.node_matrices(Some(clip), time, &Pose::new()));
    let (mut fastest, mut change) = (0.0_f32, 0.0_f32);
    for joint in model.springs.iter().flat_map(|spring| &spring.joints) {
        let [start, after, before, end] = [&start, &after, &before, &end].map(|nodes| nodes[joint.node]);
        let leaving = after.transform_point3(joint.tail) - start.transform_point3(joint.tail);
        let arriving = end.transform_point3(joint.tail) - before.transform_point3(joint.tail);
        fastest = fastest.max(leaving.length()).max(arriving.length());
        change = change.max(leaving.distance((start * end.inverse()).transform_vector3(arriving)));
    }
    change > (0.75 * fastest).max(SLOW * skeleton.extent() * MOMENT)
}

/// Whether it turns a node into its mirror image, or back.
pub(super) fn mirrors(model: &Model, clip: &Clip) -> bool {
    clip.tracks.iter().any(|track| {
        let Target::Scale(node) = track.target else { return false };
        let at_rest = if model.nodes[node].rest.scale.element_product() < 0.0 { -1.0 } else { 1.0 };
        track.key_values().any(|scale| scale.truncate().element_product() * at_rest < 0.0)
    })
}
