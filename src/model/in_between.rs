//! In-between shapes: morphs that another morph passes through on its way.

use super::{Clip, Interpolation, Model, Target, Track};
use glam::{FloatExt, Vec4};
use rustc_hash::FxHashMap;

/// When a morph corrects another. Clips get a track for it as they are imported.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct InBetween {
    /// Index of the other morph.
    pub of: usize,
    /// The other's weights at which it begins, is whole and ends.
    pub weights: [f32; 3],
}

impl InBetween {
    /// Its own weight, where the other has `weight`.
    pub(crate) fn weight(self, weight: f32) -> f32 {
        let [from, peak, to] = self.weights;
        f32::inverse_lerp(from, peak, weight).min(f32::inverse_lerp(to, peak, weight)).max(0.0)
    }

    /// With a key wherever the other's track has one, or passes one of the three weights.
    fn track(self, morph: usize, other: &Track) -> Track {
        let keys = Vec::from_iter(other.times.iter().copied().zip(other.key_values().map(|value| value.x)));
        let steps = other.interpolation == Interpolation::Step;
        let mut times = other.times.clone();
        for &[(start, from), (end, to)] in keys.array_windows().filter(|_| !steps) {
            let shares = self.weights.map(|weight| f32::inverse_lerp(from, to, weight));
            times.extend(shares.into_iter().filter(|&share| share > 0.0 && share < 1.0).map(|at| start.lerp(end, at)));
        }
        times.sort_by(f32::total_cmp);
        let weights = times.iter().map(|&time| Vec4::splat(self.weight(other.sample(time).x)));
        let interpolation = if steps { Interpolation::Step } else { Interpolation::Linear };
        Track { interpolation, ..Track::linear(Target::Morph(morph), &times, weights) }
    }
}

impl Model {
    /// With the indices of their morphs.
    pub(crate) fn in_betweens(&self) -> impl Iterator<Item = (usize, InBetween)> {
        self.morphs.iter().enumerate().filter_map(|(index, morph)| Some((index, morph.in_between?)))
    }

    /// Has the in-between shapes follow the morphs that `clips` move.
    pub(crate) fn add_in_betweens(&self, clips: &mut [Clip]) -> Result<(), super::InvalidModel> {
        let mut keys = 0;
        for clip in clips.iter_mut().filter(|_| self.in_betweens().next().is_some()) {
            let places = FxHashMap::from_iter(clip.tracks.iter().map(|track| track.target).zip(0..));
            for (morph, between) in self.in_betweens() {
                let Some(&place) = places.get(&Target::Morph(between.of)) else { continue };
                let track = between.track(morph, &clip.tracks[place]);
                keys += track.times.len();
                super::limits::KEYS.check(keys)?;
                clip.tracks.push(track);
            }
        }
        Ok(())
    }
}
