//! Which clips are a walk and an idle, and how fast the walk goes.

use super::bounds::outliers;
use crate::model::{Bounds, Controls, Model};
use glam::Vec3;

/// Poses looked at in a clip.
const POSES: usize = 32;
/// In heights a second: how fast people walk, and the speeds that a clip's feet are believed for.
const USUAL: f32 = 0.75;
const BELIEVED: std::ops::Range<f32> = 0.2..4.0;

/// The clip with "walk" in its name. Of several, the shortest name is the plainest walk.
pub(crate) fn walk_clip(model: &Model) -> Option<usize> {
    plainest(model, "walk")
}

/// The clip to stand still with, for a model that plays its walk.
pub(crate) fn idle_clip(model: &Model, playing: Option<usize>) -> Option<usize> {
    plainest(model, "idle").filter(|&idle| playing.is_some() && playing == walk_clip(model) && playing != Some(idle))
}

fn plainest(model: &Model, word: &str) -> Option<usize> {
    let named = model.clips.iter().zip(0..).filter(|(clip, _)| clip.name.to_lowercase().contains(word));
    named.min_by_key(|(clip, _)| clip.name.len()).map(|(_, index)| index)
}

/// The speed forward at which the feet of a clip that walks on the spot do not slide: that of its lowest point,
/// backward. Any other clip gets a person's pace, for the model's height.
pub(super) fn speed(model: &Model, clip: Option<usize>) -> f32 {
    let appearance = model.appearance(&Controls::default());
    let (outliers, clip) =
        (outliers(model, None, &appearance, |vertex| !model.is_scenery(vertex)), clip.map(|clip| &model.clips[clip]));
    let interval = clip.map_or(0.0, |clip| clip.duration) / POSES as f32;
    let pose = |number: usize| outliers.posed_positions(clip, number as f32 * interval, &appearance.pose);
    let poses: Vec<_> = (0..=POSES).map(pose).collect();
    let backward = poses.windows(2).filter_map(|pair| {
        let (from, to) = pair[0].iter().zip(&pair[1]).min_by(|a, b| (a.0.y + a.1.y).total_cmp(&(b.0.y + b.1.y)))?;
        Some((from - to).dot(model.facing() * Vec3::Z) / interval)
    });
    let mut speeds: Vec<f32> = backward.collect();
    speeds.sort_by(f32::total_cmp);
    let height = poses[0].iter().copied().collect::<Bounds>().size().y;
    let median = speeds.get(POSES / 2).copied();
    median.filter(|speed| BELIEVED.contains(&(speed / height))).unwrap_or(USUAL * height)
}
