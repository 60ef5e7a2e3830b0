//! Moving one humanoid as another moves. Both rest in a T-pose facing +Z, with any bone axes and sizes.

use super::{face, track};
use crate::{
    import::error::{Result, ensure},
    model::{
        Avatar, Clip, Expression, Interpolation, Model, Node, Pose, Target, Track, Transform, limits, rotation_of,
    },
};
use glam::{Affine3A, Quat, Vec3};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, collections::BTreeMap};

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

impl Motion {
    /// One of the built-in character's clips.
    pub fn of_mascot(nodes: &[Node], clip: Clip) -> Self {
        let expressions = vec![("blink".into(), Target::Morph(0)), ("happy".into(), Target::Morph(1))];
        Self { nodes: nodes.to_vec(), clip, humanoid: by_name(nodes), expressions, gaze: None }
    }

    pub fn retarget(&self, model: &Model, warnings: &mut Vec<String>) -> Result<Clip> {
        let avatar = model.avatar.as_ref().map_or_else(|| Cow::Owned(avatar_by_names(model)), Cow::Borrowed);
        ensure!(avatar.humanoid.contains_key("hips"), "it needs a VRM humanoid, and {:?} is none", model.name);
        let lacked: Vec<_> = ["leftUpperArm", "rightUpperArm", "leftUpperLeg", "rightUpperLeg"]
            .into_iter()
            .filter(|bone| !avatar.humanoid.contains_key(*bone))
            .collect();
        if !lacked.is_empty() && model.avatar.is_none() {
            warnings
                .push(format!("no bone is named {}, so the animation leaves those limbs still", lacked.join(" or ")));
        }
        let skeleton = Model { nodes: self.nodes.clone(), ..Model::default() };
        let mut source = Source {
            motion: self,
            tracks: self.clip.tracks.iter().map(|track| (track.target, track)).collect(),
            rest: skeleton.node_matrices(None, 0.0, &Pose::new()),
            work: 0,
        };
        let rest = model.node_matrices(None, 0.0, &Pose::new());
        // The source's node for each of the model's nodes that both have.
        let pairs = avatar.humanoid.iter().filter_map(|(bone, &node)| Some((node, *self.humanoid.get(bone)?)));
        let pairs: BTreeMap<usize, usize> = pairs.collect();
        let mut tracks = Vec::new();
        for (&node, &bone) in &pairs {
            // A bone also takes the turns of those above it that the model lacks.
            let above = lineage(&model.nodes, node).skip(1).find_map(|ancestor| pairs.get(&ancestor));
            let chain: Vec<_> = lineage(&self.nodes, bone).take_while(|link| Some(link) != above).collect();
            tracks.extend(source.rotation(&chain, node, model.nodes[node].rest.rotation, rotation_of(&rest[node]))?);
        }
        if let Some(&bone) = self.humanoid.get("hips") {
            let hips = avatar.humanoid["hips"];
            let parent = model.nodes[hips].parent.map_or(Affine3A::IDENTITY, |parent| rest[parent]);
            tracks.extend(source.hips(bone, hips, rest[hips].translation.into(), parent.inverse())?);
        }
        tracks.extend(face::tracks(&mut source, model, &avatar, warnings)?);
        Ok(Clip { name: self.clip.name.clone(), duration: self.clip.duration, tracks })
    }
}

impl Source<'_> {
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
    fn rotation(&mut self, chain: &[usize], node: usize, local: Quat, axes: Quat) -> Result<Option<Track>> {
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
        Ok((!times.is_empty()).then(|| track(Target::Rotation(node), &times, times.iter().map(rotation))))
    }

    /// The track that moves the hips, by distances in proportion to their height.
    fn hips(&mut self, bone: usize, node: usize, rest: Vec3, parent_from_model: Affine3A) -> Result<Option<Track>> {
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
        Ok((!times.is_empty()).then(|| track(Target::Translation(node), &times, times.iter().map(position))))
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
fn lineage(nodes: &[Node], node: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(node), |&node| nodes[node].parent)
}

fn by_name(nodes: &[Node]) -> BTreeMap<String, usize> {
    nodes.iter().enumerate().rev().map(|(index, node)| (node.name.clone(), index)).collect()
}

/// A model such as the built-in character, whose bones and morphs carry VRM's names.
fn avatar_by_names(model: &Model) -> Avatar {
    let mut morphs: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    model
        .morphs
        .iter()
        .enumerate()
        .for_each(|(index, morph)| morphs.entry(&morph.name).or_default().push((index, 1.0)));
    let expression = |(name, morphs): (&str, _)| Expression { name: name.into(), morphs, ..Expression::default() };
    Avatar {
        humanoid: by_name(&model.nodes),
        expressions: morphs.into_iter().map(expression).collect(),
        ..Avatar::default()
    }
}
