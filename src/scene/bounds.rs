//! The space that a scene takes up over the whole of its clips.

use super::Scene;
use crate::model::{Appearance, Bounds, Clip, Controls, Model, Morph, MorphDelta, Target};
use glam::Vec3;
use rayon::prelude::*;
use std::collections::{BTreeSet, HashMap};

/// Poses looked at in a clip, evenly spread.
const POSES: usize = 48;
/// The most that are added for its keys, and again for its tracks' peaks.
const MORE_POSES: usize = 256;
/// Feet this near to the ground stand on it, in sizes of the figure.
const NEAR_GROUND: f32 = 0.02;

impl Scene {
    /// The level direction that the first instance faces, if it is a humanoid, and else +Z.
    pub fn front(&self) -> Vec3 {
        let first = self
            .instances
            .first()
            .and_then(|first| Some(first.rotation * self.models.get(first.model)?.humanoid.as_ref()?.forward));
        first.and_then(|front| front.with_y(0.0).try_normalize()).unwrap_or(Vec3::Z)
    }

    /// The box around all instances through their whole clips, without the [scenery](Model::scenery) in their files.
    /// `controls` go by model.
    ///
    /// # Panics
    /// If a model was changed by hand so that it fails [`Model::check`].
    pub fn bounds(&self, controls: &[Controls]) -> Bounds {
        let mut by_motion = HashMap::new();
        let plain = Controls::default();
        let placed = self.instances.iter().filter_map(|instance| {
            let model = self.models.get(instance.model)?;
            let own: &mut Bounds = by_motion.entry((instance.model, instance.clip)).or_insert_with(|| {
                let clip = instance.clip.and_then(|clip| model.clips.get(clip));
                figure_motion_bounds(model, clip, controls.get(instance.model).unwrap_or(&plain))
            });
            Some(own.transformed(instance.world_from_model()))
        });
        placed.fold(Bounds::EMPTY, Bounds::union)
    }
}

/// The box around `model` through the whole of `clip`.
pub(crate) fn motion_bounds(model: &Model, clip: Option<&Clip>, controls: &Controls) -> Bounds {
    swept(model, clip, controls, |_| true).into_iter().fold(Bounds::EMPTY, Bounds::union)
}

/// The same without its scenery.
pub(crate) fn figure_motion_bounds(model: &Model, clip: Option<&Clip>, controls: &Controls) -> Bounds {
    figure_poses(model, clip, controls).into_iter().fold(Bounds::EMPTY, Bounds::union)
}

/// The boxes that that is made of, one for each pose.
pub(crate) fn figure_poses(model: &Model, clip: Option<&Clip>, controls: &Controls) -> Vec<Bounds> {
    let figure = swept(model, clip, controls, |vertex| !model.is_scenery(vertex));
    if figure.contains(&Bounds::EMPTY) { swept(model, clip, controls, |_| true) } else { figure }
}

/// The height of the ground under the figure. It is that of the rest pose if the clip's feet come down to it, so that the
/// ground stays still from clip to clip, or if that is the level of the origin and the clip hovers over it. Else it is
/// where they do come down.
pub(crate) fn floor(model: &Model, clip: Option<&Clip>) -> f32 {
    let appearance = model.appearance(&Controls::default());
    let outliers = outliers(model, None, &appearance, |vertex| !model.is_scenery(vertex));
    let bounds = |clip, time| outliers.posed_positions(clip, time, &appearance.pose).into_iter().collect::<Bounds>();
    let (rest, duration) = (bounds(None, 0.0), clip.map_or(0.0, |clip| clip.duration));
    let mut lows = Vec::from_iter((0..=POSES).map(|pose| bounds(clip, duration * pose as f32 / POSES as f32).min.y));
    lows.sort_by(f32::total_cmp);
    // A run is mostly in the air, and a foot may dip through the ground.
    let (lowest, low, near) = (lows[0], lows[POSES / 8], NEAR_GROUND * rest.size().max_element());
    let hovers = rest.min.y.abs() <= near && lowest > rest.min.y;
    if hovers || (lowest - near..=low + near).contains(&rest.min.y) { rest.min.y } else { low }
}

fn swept(model: &Model, clip: Option<&Clip>, controls: &Controls, counts: impl Fn(u32) -> bool) -> Vec<Bounds> {
    let appearance = model.appearance(controls);
    let outliers = outliers(model, clip, &appearance, counts);
    let times = clip.map_or(vec![0.0], telling_times);
    let bounds = |time| Bounds::from_iter(outliers.posed_positions(clip, time, &appearance.pose));
    times.into_par_iter().map(bounds).collect()
}

/// Even steps alone would miss a short jump in a long clip. So the keys count too, with the middles between
/// them, where turns and curves bulge. Where keys are too many, each move's farthest still counts.
fn telling_times(clip: &Clip) -> Vec<f32> {
    let thinned = |mut times: Vec<f32>| {
        times.sort_by(f32::total_cmp);
        times.dedup();
        let step = times.len().div_ceil(MORE_POSES).max(1);
        times.into_iter().step_by(step)
    };
    let shared = clip.tracks.chunk_by(|a, b| a.times == b.times).map(|tracks| &tracks[0].times);
    let spans = shared.flat_map(|times| times.windows(2).step_by(1 + times.len() / (4 * MORE_POSES)));
    let keys = spans.flat_map(|pair| [pair[0], pair[0].midpoint(pair[1]), pair[1]]);
    let moves = clip.tracks.par_iter().filter(|track| !matches!(track.target, Target::Rotation(_)));
    let peaks = moves.flat_map_iter(|track| {
        let mut extremes = Extremes::default();
        (0..).zip(track.key_values()).for_each(|(key, value)| extremes.add(key, value.truncate()));
        extremes.indices().map(|key| track.times[key as usize])
    });
    let even = (0..=POSES).map(|pose| clip.duration * pose as f32 / POSES as f32);
    even.chain(thinned(keys.collect())).chain(thinned(peaks.collect())).collect()
}

/// A model with only those of the vertices that count and show in `clip` that can end up outermost: for each joint and
/// each morph, the farthest in several directions. Posing it costs the same however fine the mesh is.
pub(super) fn outliers(
    model: &Model,
    clip: Option<&Clip>,
    appearance: &Appearance,
    counts: impl Fn(u32) -> bool,
) -> Model {
    let shown = model.shown_vertices(clip, &appearance.shown, &appearance.morphs).into_iter().flatten();
    let (mut by_joint, mut is_counted) =
        (vec![Extremes::default(); model.joints.len()], vec![false; model.vertices.len()]);
    for index in shown.filter(|&index| counts(index)) {
        is_counted[index as usize] = true;
        let vertex = &model.vertices[index as usize];
        by_joint[usize::from(vertex.joints[0])].add(index, vertex.position);
    }
    let by_morph = model.morphs.iter().map(|morph| {
        let mut extremes = Extremes::default();
        for delta in morph.deltas.iter().filter(|delta| is_counted[delta.vertex as usize]) {
            extremes.add(delta.vertex, model.vertices[delta.vertex as usize].position + delta.position);
        }
        extremes
    });
    let kept: BTreeSet<u32> = by_joint.into_iter().chain(by_morph).flat_map(Extremes::indices).collect();

    let thinned = |(morph, set): (&Morph, &Option<f32>)| {
        let delta_of = |(old, new): (&u32, u32)| {
            let found = morph.deltas.binary_search_by_key(old, |delta| delta.vertex).ok()?;
            Some(MorphDelta { vertex: new, ..morph.deltas[found] })
        };
        Morph {
            weight: set.unwrap_or(morph.weight),
            deltas: kept.iter().zip(0..).filter_map(delta_of).collect(),
            ..Morph::default()
        }
    };
    Model {
        vertices: kept.iter().map(|&index| model.vertices[index as usize]).collect(),
        extra_weights: crate::model::ExtraWeights::select(&model.extra_weights, kept.iter().copied()),
        morphs: model.morphs.iter().zip(&appearance.morphs).map(thinned).collect(),
        nodes: model.nodes.clone(),
        joints: model.joints.clone(),
        ..Model::default()
    }
}

/// The farthest point so far toward each face and corner of a cube.
#[derive(Clone, Default)]
struct Extremes([Option<(f32, u32)>; 14]);

impl Extremes {
    fn add(&mut self, index: u32, Vec3 { x, y, z }: Vec3) {
        let reaches = [x, y, z, x + y + z, x + y - z, x - y + z, x - y - z];
        for (best, reach) in self.0.iter_mut().zip(reaches.into_iter().flat_map(|reach| [reach, -reach])) {
            if best.is_none_or(|(farthest, _)| reach > farthest) {
                *best = Some((reach, index));
            }
        }
    }

    fn indices(self) -> impl Iterator<Item = u32> {
        self.0.into_iter().flatten().map(|(_, index)| index)
    }
}
