//! New clips from old: several at once, and one kept on the spot.

use super::{Bone, Clip, Interpolation, Model, Pose, Target, Track, limits};
use glam::{Affine3A, Vec3};
use rustc_hash::FxHashSet;

impl Clip {
    /// One clip that plays all of `clips`, as long as the longest. Shorter ones repeat, but for one of over ten
    /// seconds that fills most of that time. The later clip wins where two move the same thing.
    pub fn together(clips: &[&Self]) -> Self {
        let duration = clips.iter().map(|clip| clip.duration).fold(0.0, f32::max);
        let mut moved = FxHashSet::default();
        let mut tracks = Vec::new();
        for clip in clips.iter().rev() {
            // A clip too short to repeat that often holds its end.
            let keys = clip.tracks.iter().map(|track| track.times.len() + 2).sum::<usize>().max(1);
            let loops = clip.duration > 0.0 && !clip.is_take_of(duration);
            let rounds = if loops { (duration / clip.duration - 1e-3).ceil() as usize } else { 1 };
            let rounds = rounds.min(limits::KEYS.max / 4 / clips.len() / keys).max(1);
            let winners = clip.tracks.iter().rev().filter(|track| moved.insert(track.target));
            tracks.extend(winners.map(|track| track.repeated(rounds, clip.duration)));
        }
        tracks.reverse();
        Self { name: Vec::from_iter(clips.iter().map(|clip| &*clip.name)).join(" + "), duration, tracks }
    }

    /// Whether it is no loop, but was made to play once beside a dance or a camera of `seconds`.
    pub(crate) fn is_take_of(&self, seconds: f32) -> bool {
        const LONGEST_LOOP: f32 = 10.0;
        self.duration > LONGEST_LOOP.max(0.5 * seconds)
    }
}

impl Track {
    /// Whether its value ever changes.
    pub(crate) fn moves(&self) -> bool {
        let width = self.target.width();
        self.values.iter().zip(&self.values[width..]).any(|(a, b)| (a - b).abs() > 1e-6 * a.abs().max(1.0))
    }

    /// A linear track with only its first key, unless it moves.
    pub(crate) fn held_if_still(self) -> Self {
        if self.moves() { self } else { self.held() }
    }

    /// A linear track's first key alone.
    pub(crate) fn held(self) -> Self {
        Self { times: vec![0.0], values: self.values[..self.target.width()].to_vec(), ..self }
    }

    fn repeated(&self, rounds: usize, period: f32) -> Self {
        if rounds == 1 || self.times.len() == 1 {
            return self.clone();
        }
        let per_key = self.values.len() / self.times.len();
        // A key at each end of a round keeps it from gliding into the next.
        let edge = |time: f32| {
            let (value, flat) = (self.sample(time).to_array()[..self.target.width()].to_vec(), vec![0.0; per_key / 3]);
            (time, if self.interpolation == Interpolation::Cubic { [&flat[..], &value, &flat].concat() } else { value })
        };
        let keys = self.times.iter().copied().zip(self.values.chunks(per_key).map(<[f32]>::to_vec));
        let within = keys.filter(|(time, _)| (0.0..=period).contains(time));
        let round: Vec<_> = [edge(0.0)].into_iter().chain(within).chain([edge(period)]).collect();
        let mut track = Self { times: Vec::new(), values: Vec::new(), ..*self };
        for start in (0..rounds).map(|count| count as f32 * period) {
            for (time, value) in &round {
                track.times.push((start + time).max(track.times.last().copied().unwrap_or(0.0)));
                track.values.extend(value);
            }
        }
        track
    }
}

impl Model {
    /// For each node, whether moving it moves more than the face, hair or the like. All do if it is no humanoid.
    pub(crate) fn figure_nodes(&self) -> Vec<bool> {
        let Some(humanoid) = &self.humanoid else { return vec![true; self.nodes.len()] };
        let bones = humanoid.bones.iter().filter(|(bone, _)| !matches!(bone, Bone::Jaw | Bone::Eye(_)));
        self.carrying(bones.map(|(_, &node)| node))
    }

    /// Whether `clip` moves any of those.
    pub(crate) fn moves_figure(&self, clip: &Clip) -> bool {
        let is_figure = self.figure_nodes();
        clip.tracks.iter().filter_map(|track| track.target.node()).any(|node| is_figure[node])
    }

    /// `clip` without its travel over the ground. Sway, jumps and turns stay, and so does a seamless loop.
    pub fn in_place(&self, clip: &Clip) -> Clip {
        const STEPS_PER_SECOND: f32 = 30.0;
        const MOST_STEPS: usize = 1 << 16;
        /// In heights of the hips.
        const MOST_SWAY: f32 = 0.25;
        let carriers = self.carriers(clip);
        let Some(&highest) = carriers.first().filter(|_| clip.duration > 0.0) else { return clip.clone() };
        let followed = self.node_of(Bone::Hips).unwrap_or(highest);
        let steps = ((clip.duration * STEPS_PER_SECOND).round() as usize).clamp(1, MOST_STEPS);
        let times: Vec<f32> = (0..=steps).map(|step| clip.duration * step as f32 / steps as f32).collect();
        let places = |node: usize| self.path_of(node, clip, &times);
        let path: Vec<Vec3> = places(followed).iter().map(|place| Vec3::from(place.translation).with_y(0.0)).collect();
        let rest = Vec3::from(self.rest_matrices()[followed].translation);
        let home = rest.with_y(0.0);
        let travel =
            steady(&path, MOST_SWAY * rest.y).unwrap_or_else(|| smoothed(&path, STEPS_PER_SECOND as usize / 2));

        let mut kept = clip.clone();
        for node in carriers {
            let parents = self.nodes[node].parent.map_or_else(|| vec![Affine3A::IDENTITY; times.len()], places);
            let back = parents.iter().zip(&travel).map(|(parent, at)| parent.inverse().transform_vector3(home - at));
            let back = back.map(|back| if back.is_finite() { back } else { Vec3::ZERO }.extend(0.0));
            let back = Track::linear(Target::Translation(node), &times, back);
            for track in kept.tracks.iter_mut().filter(|track| track.target == back.target) {
                let mut keys = [&track.times[..], &times].concat();
                keys.sort_by(f32::total_cmp);
                keys.dedup_by(|a, b| *a - *b < 1e-5);
                *track =
                    Track::linear(back.target, &keys, keys.iter().map(|&key| track.sample(key) + back.sample(key)));
            }
        }
        kept
    }

    /// The highest nodes that `clip` shifts.
    fn carriers(&self, clip: &Clip) -> Vec<usize> {
        let mut shifted = vec![false; self.nodes.len()];
        for track in &clip.tracks {
            if let Target::Translation(node) = track.target {
                shifted[node] = track.moves();
            }
        }
        let is_highest = |&node: &usize| shifted[node] && !self.lineage(node).skip(1).any(|above| shifted[above]);
        (0..self.nodes.len()).filter(is_highest).collect()
    }

    fn path_of(&self, node: usize, clip: &Clip, times: &[f32]) -> Vec<Affine3A> {
        let (rig, clip, places) = self.pruned(&[node], clip);
        times.iter().map(|&time| rig.node_matrices(Some(&clip), time, &Pose::new())[places[0]]).collect()
    }
}

/// A straight line at one speed, if the path keeps within `sway` of it. An idle or a walk then keeps all of its sway,
/// however slow.
fn steady(path: &[Vec3], sway: f32) -> Option<Vec<Vec3>> {
    let steps = path.len() - 1;
    let (middle, lap) = (path.iter().sum::<Vec3>() / path.len() as f32, path[steps] - path[0]);
    let line = Vec::from_iter((0..=steps).map(|step| middle + lap * (step as f32 / steps as f32 - 0.5)));
    path.iter().zip(&line).all(|(at, on_line)| at.distance(*on_line) <= sway).then_some(line)
}

/// The mean of the `reach` points to either side, or of as many as there are on both. So the ends stay where they
/// are, and one who stands at the start is not pulled by a run at the end.
fn smoothed(path: &[Vec3], reach: usize) -> Vec<Vec3> {
    let mean = |step: usize| {
        let reach = reach.min(step).min(path.len() - 1 - step);
        path[step - reach..=step + reach].iter().sum::<Vec3>() / (2 * reach + 1) as f32
    };
    (0..path.len()).map(mean).collect()
}
