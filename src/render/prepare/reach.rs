//! Boxes that a model never leaves, by which instances are culled before they are posed.
//!
//! A linearly skinned vertex is a mean of points in its joints' boxes, so it lies in any box around those.

use super::{leverage::UNBOUNDED, skeleton::Skeleton, trunk::Trunk};
use crate::model::{Bounds, Clip, Interpolation, Pose};
use glam::{Affine3A, Vec3};
use rayon::prelude::*;

/// Poses looked at in each second between two keys, and the most between any two.
const POSES_PER_SECOND: f32 = 23.0;
const MOST_BETWEEN_KEYS: f32 = 16.0;
/// The most nodes that are posed for one clip, which bounds the time.
const MOST_NODES: usize = 1 << 24;
/// A clip with more poses than this is looked at only 30 times a second. One thread takes this many in a row.
const MANY_POSES: usize = 4096;
const RUN: usize = 512;
/// In a longer clip only the trunk is posed, which gives a somewhat larger box.
const LONG_SECONDS: f32 = 30.0;
const CUBE: Bounds = Bounds { min: Vec3::NEG_ONE, max: Vec3::ONE };

/// The box around the model through the whole of `clip`, whatever its springs and constraints do; and how far
/// dual quaternions can take the model out of that.
pub fn clip_box(skeleton: &Skeleton, clip: &Clip) -> (Bounds, f32) {
    let model = &*skeleton.model;
    let is_free = model.among(model.driven_nodes());

    let is_long = clip.duration > LONG_SECONDS && !is_cubic(clip);
    let trunk = is_long.then(|| Trunk::of(skeleton, clip, &is_free));
    let (rig, clip) = trunk.as_ref().map_or((model, clip), |trunk| (&trunk.rig, &trunk.clip));
    let times = times_of(clip);
    if times.len() * rig.nodes.len().max(clip.tracks.len()) > MOST_NODES {
        return (skeleton.rest_bounds.grown(Vec3::splat(UNBOUNDED)), 0.0);
    }
    let with_pairs = !is_long && times.len() * skeleton.shared_bounds.len() <= MOST_NODES;
    let run = |first: usize| {
        // Each run starts with the last pose of the one before.
        let times = &times[first.saturating_sub(1)..times.len().min(first + RUN)];
        match &trunk {
            Some(trunk) => [sweep_trunk(trunk, times), Bounds::EMPTY],
            None => sweep(skeleton, clip, times, &is_free, with_pairs),
        }
    };
    let runs = (0..times.len()).into_par_iter().step_by(RUN).map(run);
    let [whole, bulging] = runs.reduce(|| [Bounds::EMPTY; 2], |a, b| [a[0].union(b[0]), a[1].union(b[1])]);
    let beyond = (bulging.max - whole.max).max(whole.min - bulging.min).max_element().max(0.0);
    let bulge = if with_pairs { beyond } else { UNBOUNDED }.min(whole.size().length() / 2.0);
    (whole.grown(Vec3::splat(1e-3 * skeleton.extent())), bulge)
}

/// The box around what a trunk carries, through rising `times`.
fn sweep_trunk(Trunk { rig, clip, loads }: &Trunk, times: &[f32]) -> Bounds {
    let (mut whole, mut before) = (Bounds::EMPTY, vec![None; loads.len()]);
    for &time in times {
        let nodes = rig.node_matrices(Some(clip), time, &Pose::new());
        for (load, before) in loads.iter().zip(&mut before) {
            let now = nodes[load.node] * from_cube(load.bounds);
            let earlier = before.replace(now).unwrap_or(now);
            let margin = load.margin + farthest_apart(now, earlier) / 2.0;
            whole = whole.union(CUBE.transformed(now).union(CUBE.transformed(earlier)).grown(Vec3::splat(margin)));
        }
    }
    whole
}

/// The boxes of linear skinning and, `with_pairs`, of dual quaternions, through rising `times`.
fn sweep(skeleton: &Skeleton, clip: &Clip, times: &[f32], is_free: &[bool], with_pairs: bool) -> [Bounds; 2] {
    let model = &*skeleton.model;
    let (mut whole, mut bulging, mut before) = (Bounds::EMPTY, Bounds::EMPTY, Vec::<Option<JointBox>>::new());
    for &time in times {
        let nodes = model.node_matrices(Some(clip), time, &Pose::new());
        let weights = model.morph_weights(Some(clip), time);
        let morph_reach = weights.iter().zip(&skeleton.morph_reaches).map(|(weight, reach)| weight.abs() * reach).sum();
        let mut now: Vec<_> = joint_boxes(skeleton, &nodes, is_free, morph_reach).collect();
        for (index, own) in now.iter_mut().enumerate().filter_map(|(index, own)| Some((index, own.as_mut()?))) {
            // Between two poses a point swings out by at most half the way from one to the other.
            let earlier = before.get(index).copied().flatten().unwrap_or(*own);
            own.way = farthest_apart(own.corners, earlier.corners);
            whole = whole.union(own.bounds.union(earlier.bounds).grown(Vec3::splat(own.way / 2.0)));
        }
        for (pair, &shared) in skeleton.shared_bounds.iter().take_while(|_| with_pairs) {
            if let [Some(heaviest), Some(other)] = pair.map(|joint| now[joint].as_ref()) {
                bulging = bulging.union(bulge(shared, heaviest, other));
            }
        }
        before = now;
    }
    [whole, bulging]
}

/// What one joint pulls on, in one pose.
#[derive(Clone, Copy)]
struct JointBox {
    /// In the model.
    bounds: Bounds,
    model_from_bind: Affine3A,
    /// Takes a cube from -1 to 1 to it.
    corners: Affine3A,
    /// How far morphs move its points.
    morph_reach: f32,
    /// Whether it hangs from a node that may turn any way.
    swings: bool,
    /// How far it has come since the pose before.
    way: f32,
}

/// The matrix that takes a cube from -1 to 1 to `bounds`.
fn from_cube(bounds: Bounds) -> Affine3A {
    Affine3A::from_translation(bounds.center()) * Affine3A::from_scale(bounds.size() / 2.0)
}

/// No point of the cube is taken farther apart by two matrices.
fn farthest_apart(a: Affine3A, b: Affine3A) -> f32 {
    ((a.matrix3 - b.matrix3).abs() * Vec3::ONE).length() + a.translation.distance(b.translation)
}

/// Where dual quaternions can take the vertices that two joints share, if those two take them farthest apart.
///
/// Such a vertex strays from the mean of the places that its joints take it to by at most their standard deviation
/// (see shaders/lib/dual_quaternions.glsl), and so from any of them by at most √2 times the widest gap to another.
fn bulge(shared: Bounds, heaviest: &JointBox, other: &JointBox) -> Bounds {
    let (place, gap) = if heaviest.swings || other.swings {
        (heaviest.bounds, heaviest.bounds.union(other.bounds).size().length())
    } else {
        let shared = shared.grown(Vec3::splat(heaviest.morph_reach));
        let [a, b] = [heaviest, other].map(|joint| joint.model_from_bind * from_cube(shared));
        (shared.transformed(heaviest.model_from_bind), farthest_apart(a, b))
    };
    place.grown(Vec3::splat(heaviest.way + std::f32::consts::SQRT_2 * (gap + heaviest.way + other.way)))
}

/// For each joint, unless it pulls on nothing. Nodes that are free may turn any way.
fn joint_boxes(
    skeleton: &Skeleton,
    nodes: &[Affine3A],
    is_free: &[bool],
    morph_reach: f32,
) -> impl Iterator<Item = Option<JointBox>> {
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
    joints.map(move |((joint, bounds), &morphs)| {
        let morph_reach = if morphs { morph_reach } else { 0.0 };
        let bounds = (bounds.size().x >= 0.0).then(|| bounds.grown(Vec3::splat(morph_reach)))?;
        let model_from_bind = nodes[joint.node] * joint.node_from_bind;
        let corners = model_from_bind * from_cube(bounds);
        let placed = CUBE.transformed(corners);
        let swung = chains[joint.node].map(|(start, length)| {
            let beyond = placed.center().distance(nodes[joint.node].translation.into()) + placed.size().length() / 2.0;
            Bounds { min: start, max: start }.grown(Vec3::splat(length + beyond))
        });
        Some(JointBox {
            bounds: swung.unwrap_or(placed),
            model_from_bind,
            corners,
            morph_reach,
            swings: swung.is_some(),
            way: 0.0,
        })
    })
}

fn is_cubic(clip: &Clip) -> bool {
    clip.tracks.iter().any(|track| track.interpolation == Interpolation::Cubic)
}

/// Every key, and enough between the keys that no limb turns far from one time to the next.
fn times_of(clip: &Clip) -> Vec<f32> {
    let shared = clip.tracks.chunk_by(|a, b| a.times == b.times).flat_map(|tracks| &tracks[0].times);
    let mut keys: Vec<f32> = shared.map(|time| time.clamp(0.0, clip.duration)).chain([0.0, clip.duration]).collect();
    keys.sort_by(f32::total_cmp);
    keys.dedup();
    if keys.len() > MANY_POSES {
        keys.dedup_by(|key, kept| *key - *kept < 0.03 && *key < clip.duration);
    }
    let least = if is_cubic(clip) { 4.0 } else { 1.0 };
    let between = |pair: &[f32]| {
        let (start, gap) = (pair[0], pair[1] - pair[0]);
        let parts = (gap * POSES_PER_SECOND).ceil().clamp(least, MOST_BETWEEN_KEYS);
        (0..parts as u32).map(move |part| start + gap * part as f32 / parts)
    };
    keys.windows(2).flat_map(between).chain([clip.duration]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        import,
        model::{Target, Track},
    };
    use glam::{Quat, Vec4};

    #[test]
    fn a_long_clip_stays_in_its_box_and_that_is_not_much_larger_than_a_short_ones() {
        let rng = &mut fastrand::Rng::with_seed(21);
        let signed = |rng: &mut fastrand::Rng| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
        let skeleton = Skeleton::of(import::mascot().into());
        let model = &skeleton.model;
        for vigour in [0.0, 0.2, 1.0] {
            let mut track = |target, value: &dyn Fn(Vec3) -> Vec4| {
                Track::linear(target, &[0.0, 0.5, 1.0], [(); 3].map(|()| value(vigour * signed(rng))).into_iter())
            };
            let mut tracks =
                Vec::from_iter((0..model.morphs.len()).map(|at| track(Target::Morph(at), &|by| by.extend(0.0))));
            for (index, node) in model.nodes.iter().enumerate() {
                tracks.push(track(Target::Rotation(index), &|by| {
                    (node.rest.rotation * Quat::from_scaled_axis(by)).into()
                }));
                tracks.push(track(Target::Translation(index), &|by| (node.rest.translation + 0.05 * by).extend(0.0)));
                tracks.push(track(Target::Scale(index), &|by| (1.0 + 0.1 * by).extend(0.0)));
            }
            let clips =
                [1.0, LONG_SECONDS + 1.0].map(|duration| Clip { duration, tracks: tracks.clone(), ..Clip::default() });
            let [short, long] = clips.each_ref().map(|clip| clip_box(&skeleton, clip).0);
            assert!(
                long != short && long.size().cmplt(short.size() + 0.5 * skeleton.extent()).all(),
                "{long:?} {short:?}"
            );
            for time in (0..8).map(|_| rng.f32()) {
                assert_eq!(long.union(model.posed_bounds(Some(&clips[1]), time, &Pose::new())), long);
            }
        }
    }
}
