//! A humanoid's motion, and sampling it into tracks for another's bones.

use crate::{
    import::error::Result,
    model::{Clip, Interpolation, Model, Node, Pose, Target, Track, Transform, limits, rotation_of},
};
use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Curves that are not straight lines are cut into this many a second.
const KEYS_PER_SECOND: f32 = 60.0;

/// A humanoid's motion, apart from any model.
pub(in crate::import) struct Motion {
    /// The skeleton that it was made on.
    pub nodes: Vec<Node>,
    pub clip: Clip,
    /// Node indices by VRM 1.0 bone name.
    pub humanoid: BTreeMap<String, usize>,
    /// For each expression, the track whose first number is its weight.
    pub expressions: Vec<(String, Target)>,
    /// The track that turns +Z to where the eyes look.
    pub gaze: Option<Target>,
}

/// A motion that is ready to be sampled.
pub(super) struct Source<'a> {
    pub motion: &'a Motion,
    pub tracks: FxHashMap<Target, &'a Track>,
    rest: Vec<Affine3A>,
    /// Samples so far.
    work: usize,
}

impl<'a> Source<'a> {
    pub fn new(motion: &'a Motion) -> Self {
        let skeleton = Model { nodes: motion.nodes.clone(), ..Model::default() };
        let tracks = motion.clip.tracks.iter().map(|track| (track.target, track)).collect();
        Self { motion, tracks, rest: skeleton.node_matrices(None, 0.0, &Pose::new()), work: 0 }
    }

    /// The times at which to sample `tracks`, each time at the cost of `cost` samples.
    pub fn times(&mut self, tracks: &[&Track], dense: bool, cost: usize) -> Result<Vec<f32>> {
        let is_curved = |track: &&Track| track.interpolation != Interpolation::Linear;
        let dense = !tracks.is_empty() && (dense || tracks.iter().any(is_curved));
        let steps = if dense { (self.motion.clip.duration * KEYS_PER_SECOND) as usize } else { 0 };
        limits::KEYS.check(steps)?;
        let mut times: Vec<f32> = (0..steps).map(|step| step as f32 / KEYS_PER_SECOND).collect();
        for track in tracks {
            times.extend(&track.times);
            if track.interpolation == Interpolation::Step {
                // A key just before each step keeps it sharp.
                times.extend(track.times.iter().map(|time| time - 1e-4));
            }
        }
        times.sort_by(f32::total_cmp);
        times.dedup();
        self.work = self.work.saturating_add(times.len().saturating_mul(cost));
        limits::KEYS.check(self.work)?;
        Ok(times)
    }

    /// The track that turns `node` as the nodes of `chain`, lowest first, together turn in the model's axes.
    pub fn rotation(&mut self, chain: &[usize], node: usize, local: Quat, axes: Quat) -> Result<Option<Track>> {
        let link = |&link: &usize| {
            let (track, axes) = (*self.tracks.get(&Target::Rotation(link))?, rotation_of(&self.rest[link]));
            Some((track, (axes * self.motion.nodes[link].rest.rotation.inverse(), axes.inverse())))
        };
        let (tracks, frames): (Vec<_>, Vec<_>) = chain.iter().rev().filter_map(link).unzip();
        let times = self.times(&tracks, false, tracks.len())?;
        let rotation = |&time: &f32| {
            let turns = tracks.iter().zip(&frames).map(|(t, &(a, b))| a * Quat::from_vec4(t.sample(time)) * b);
            (local * axes.inverse() * turns.product::<Quat>() * axes).normalize().into()
        };
        Ok((!times.is_empty()).then(|| Track::linear(Target::Rotation(node), &times, times.iter().map(rotation))))
    }

    /// The track that moves the hips, by distances in proportion to their height.
    pub fn hips(&mut self, bone: usize, node: usize, rest: Vec3, parent_from_model: Affine3A) -> Result<Option<Track>> {
        let chain: Vec<usize> = lineage(&self.motion.nodes, bone).collect();
        let above = chain[1..].iter().flat_map(|&link| [Target::Translation(link), Target::Rotation(link)]);
        let targets = above.chain([Target::Translation(bone)]);
        let tracks: Vec<_> = targets.filter_map(|target| self.tracks.get(&target).copied()).collect();
        let times = self.times(&tracks, false, chain.len())?;
        let start = Vec3::from(self.rest[bone].translation);
        // Some files rest with the hips on the floor, and only their keys say how high they are.
        let (start, scale) = if start.y > 1e-3 { (start, rest.y.abs() / start.y) } else { (rest, 1.0) };
        let position = |&time: &f32| {
            let at = chain.iter().fold(Vec3::ZERO, |at, &link| self.local(link, time).matrix().transform_point3(at));
            parent_from_model.transform_point3(rest + (at - start) * scale).extend(0.0)
        };
        Ok((!times.is_empty()).then(|| Track::linear(Target::Translation(node), &times, times.iter().map(position))))
    }

    fn local(&self, node: usize, time: f32) -> Transform {
        let sample = |target| self.tracks.get(&target).map(|track| track.sample(time));
        let rest = self.motion.nodes[node].rest;
        Transform {
            translation: sample(Target::Translation(node)).map_or(rest.translation, |value| value.truncate()),
            rotation: sample(Target::Rotation(node)).map_or(rest.rotation, Quat::from_vec4),
            ..rest
        }
    }
}

/// A node and its ancestors.
pub(super) fn lineage(nodes: &[Node], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| nodes[node].parent)
}
