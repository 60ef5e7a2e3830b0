//! Boxes that a model never leaves, by which instances are culled before they are posed.
//!
//! A skinned vertex is a mean of points in its joints' boxes, so it lies in any box around those.

use super::{leverage::UNBOUNDED, skeleton::Skeleton};
use crate::model::{Bounds, Clip, Interpolation, Pose};
use glam::{Affine3A, Vec3};

/// Poses looked at in each second between two keys, and the most between any two.
const POSES_PER_SECOND: f32 = 23.0;
const MOST_BETWEEN_KEYS: f32 = 16.0;
/// The most nodes that are posed for one clip, which bounds the time.
const MOST_NODES: usize = 1 << 23;

/// The box around the model through the whole of `clip`, whatever its springs and constraints do.
pub fn clip_box(skeleton: &Skeleton, clip: &Clip) -> Bounds {
    let (model, times) = (&*skeleton.model, times_of(clip));
    if times.len() * model.nodes.len().max(clip.tracks.len()) > MOST_NODES {
        return skeleton.rest_bounds.grown(Vec3::splat(UNBOUNDED));
    }
    let mut is_free = vec![false; model.nodes.len()];
    let swinging = model.springs.iter().flat_map(|spring| &spring.joints).map(|joint| joint.node);
    swinging.chain(model.constraints.iter().map(|constraint| constraint.node)).for_each(|node| is_free[node] = true);

    let (mut whole, mut before) = (Bounds::EMPTY, Vec::<(Bounds, Affine3A)>::new());
    for time in times {
        let nodes = model.node_matrices(Some(clip), time, &Pose::new());
        let weights = model.morph_weights(Some(clip), time);
        let morph_reach = weights.iter().zip(&skeleton.morph_reaches).map(|(weight, reach)| weight.abs() * reach).sum();
        let now: Vec<_> = joint_boxes(skeleton, &nodes, &is_free, morph_reach).collect();
        for (index, &(bounds, corners)) in now.iter().enumerate() {
            // Between two poses a point swings out by at most half the way from one to the other.
            let (earlier, was) = before.get(index).copied().unwrap_or((bounds, corners));
            let way = ((corners.matrix3 - was.matrix3).abs() * Vec3::ONE).length()
                + corners.translation.distance(was.translation);
            whole = whole.union(bounds.union(earlier).grown(Vec3::splat(way / 2.0)));
        }
        before = now;
    }
    whole.grown(Vec3::splat(1e-3 * skeleton.extent()))
}

/// For each joint that pulls on anything: the box around that in the model, and the matrix that takes a cube
/// from -1 to 1 to it. Nodes that are free may turn any way.
fn joint_boxes(
    skeleton: &Skeleton,
    nodes: &[Affine3A],
    is_free: &[bool],
    morph_reach: f32,
) -> impl Iterator<Item = (Bounds, Affine3A)> {
    // What hangs from a free node stays within the length of its chain from where the chain starts.
    let mut chains: Vec<Option<(Vec3, f32)>> = Vec::with_capacity(nodes.len());
    for (index, node) in skeleton.model.nodes.iter().enumerate() {
        let origin = nodes[index].translation;
        let longer = |parent: usize| {
            chains[parent].map(|(start, length)| (start, length + origin.distance(nodes[parent].translation)))
        };
        chains.push(node.parent.and_then(longer).or(is_free[index].then_some((origin.into(), 0.0))));
    }
    let joints = skeleton.model.joints.iter().zip(&skeleton.joint_bounds).zip(&skeleton.joint_morphs);
    joints.filter(|((_, bounds), _)| bounds.size().x >= 0.0).map(move |((joint, bounds), &morphs)| {
        let half_size = bounds.size() / 2.0 + if morphs { morph_reach } else { 0.0 };
        let corners = nodes[joint.node]
            * joint.node_from_bind
            * Affine3A::from_translation(bounds.center())
            * Affine3A::from_scale(half_size);
        let placed = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE }.transformed(corners);
        let swung = chains[joint.node].map(|(start, length)| {
            let beyond = placed.center().distance(nodes[joint.node].translation.into()) + placed.size().length() / 2.0;
            Bounds { min: start, max: start }.grown(Vec3::splat(length + beyond))
        });
        (swung.unwrap_or(placed), corners)
    })
}

/// Every key, and enough between the keys that no limb turns far from one time to the next.
fn times_of(clip: &Clip) -> Vec<f32> {
    let shared = clip.tracks.chunk_by(|a, b| a.times == b.times).flat_map(|tracks| &tracks[0].times);
    let mut keys: Vec<f32> = shared.map(|time| time.clamp(0.0, clip.duration)).chain([0.0, clip.duration]).collect();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    let least = if clip.tracks.iter().any(|track| track.interpolation == Interpolation::Cubic) { 4.0 } else { 1.0 };
    let between = |pair: &[f32]| {
        let (start, gap) = (pair[0], pair[1] - pair[0]);
        let parts = (gap * POSES_PER_SECOND).ceil().clamp(least, MOST_BETWEEN_KEYS);
        (0..parts as u32).map(move |part| start + gap * part as f32 / parts)
    };
    keys.windows(2).flat_map(between).chain([clip.duration]).collect()
}
