//! Clips for the same skeleton, which are copied track by track.

use super::units::Conversion;
use crate::{
    import::humanoid::without_namespace,
    model::{Clip, Humanoid, Model, Pose, Target, Track},
};
use glam::Affine3A;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// The nodes and morphs of a model that have the names of a motion's.
pub(super) struct Namesakes<'a> {
    rig: &'a Model,
    model: &'a Model,
    /// By the rig's indices.
    nodes: Vec<Option<usize>>,
    /// Several meshes can have a morph of one name.
    morphs: FxHashMap<&'a str, Vec<usize>>,
}

impl<'a> Namesakes<'a> {
    pub fn new(rig: &'a Model, model: &'a Model) -> Self {
        // Exporters change prefixes, case and punctuation. Where a name repeats, the order decides.
        let plain = |name: &str| without_namespace(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
        let mut nodes = vec![None; rig.nodes.len()];
        let mut taken = vec![false; model.nodes.len()];
        for spelling in [str::to_owned, plain] {
            let mut free: FxHashMap<String, Vec<usize>> = FxHashMap::default();
            for (index, node) in model.nodes.iter().enumerate().rev().filter(|&(index, _)| !taken[index]) {
                free.entry(spelling(&node.name)).or_default().push(index);
            }
            for (node, namesake) in rig.nodes.iter().zip(&mut nodes).filter(|(_, namesake)| namesake.is_none()) {
                *namesake =
                    free.get_mut(&spelling(&node.name)).and_then(Vec::pop).inspect(|&index| taken[index] = true);
            }
        }
        let mut morphs: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
        model.morphs.iter().enumerate().for_each(|(index, morph)| morphs.entry(&morph.name).or_default().push(index));
        Self { rig, model, nodes, morphs }
    }

    fn targets(&self, target: Target) -> &[usize] {
        match target {
            Target::Translation(node) | Target::Rotation(node) | Target::Scale(node) => self.nodes[node].as_slice(),
            Target::Morph(morph) => {
                self.rig.morphs.get(morph).and_then(|morph| self.morphs.get(&*morph.name)).map_or(&[], Vec::as_slice)
            }
        }
    }

    pub fn has(&self, target: Target) -> bool {
        !self.targets(target).is_empty()
    }

    /// The tracks that are `wanted` and have a namesake to move.
    pub fn copy(&self, clip: &Clip, wanted: impl Fn(Target) -> bool) -> Clip {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut tracks = Vec::new();
        for track in clip.tracks.iter().rev().filter(|track| wanted(track.target)) {
            let targets = self.targets(track.target).iter().map(|&index| track.target.of(index));
            tracks
                .extend(targets.filter(|&target| seen.insert(target)).map(|target| Track { target, ..track.clone() }));
        }
        tracks.reverse();
        Clip { name: clip.name.clone(), duration: clip.duration, tracks }
    }

    /// All of the clips, in the model's units and axes.
    pub fn copy_all(&self) -> Vec<Clip> {
        let mut clips = Vec::from_iter(self.rig.clips.iter().map(|clip| self.copy(clip, |_| true)));
        if let Some(conversion) = Conversion::between(self.rig, self.model, &self.nodes) {
            clips.iter_mut().for_each(|clip| conversion.apply(clip));
        }
        clips
    }

    /// The names that the clips move, which the model has and which it lacks.
    fn moved_names(&self) -> [BTreeSet<&str>; 2] {
        let mut names = [BTreeSet::new(), BTreeSet::new()];
        for Track { target, .. } in self.rig.clips.iter().flat_map(|clip| &clip.tracks) {
            let name = match *target {
                Target::Morph(morph) => self.rig.morphs.get(morph).map(|morph| &*morph.name),
                _ => target.node().map(|node| &*self.rig.nodes[node].name),
            };
            names[usize::from(self.targets(*target).is_empty())].extend(name);
        }
        names
    }

    /// Whether the model has at least half of what moves, or the motion nearly all of the model's bones.
    pub fn mostly_fit(&self) -> bool {
        let [found, lacked] = self.moved_names();
        let bones = BTreeSet::from_iter(self.model.joints.iter().map(|joint| joint.node));
        let covered = self.nodes.iter().flatten().filter(|node| bones.contains(node)).count();
        !found.is_empty() && (found.len() >= lacked.len() || (covered > 2 && 10 * covered >= 9 * bones.len()))
    }

    /// Says what moves that the model lacks.
    pub fn misfit(&self) -> Option<String> {
        const LISTED: usize = 8;
        let [_, lacked] = self.moved_names();
        let listed = Vec::from_iter(lacked.iter().take(LISTED).map(|name| format!("{name:?}"))).join(", ");
        let more = if lacked.len() > LISTED { format!(" and {} more", lacked.len() - LISTED) } else { String::new() };
        (!lacked.is_empty()).then(|| format!("the model lacks the motion's bones {listed}{more}"))
    }

    /// Whether a node has a namesake that lies at the same place in its parent, to within a share of its length.
    fn lies_alike(&self, node: usize, share: f32) -> bool {
        let own = self.rig.nodes[node].rest.translation;
        let parent = self.rig.nodes[node].parent.and_then(|parent| self.nodes[parent]);
        self.nodes[node].map(|other| &self.model.nodes[other]).is_some_and(|other| {
            other.parent == parent && other.rest.translation.distance(own) <= share * own.length() + 1e-5
        })
    }

    /// Mixamo gives all its characters the same names, so the bones must also be equally long, lie in one space,
    /// and not be back to back.
    pub fn is_one_skeleton(&self, performer: &Humanoid, humanoid: &Humanoid) -> bool {
        let carries = self.rig.carrying(performer.bones.values().copied());
        let moved = self.rig.moved_nodes();
        let Some(top) = (0..moved.len()).find(|&node| carries[node] && moved[node]) else { return true };
        let space = |model: &Model, node: usize| {
            let rest = model.node_matrices(None, 0.0, &Pose::new());
            model.nodes[node].parent.map_or(Affine3A::IDENTITY, |parent| rest[parent]).matrix3
        };
        let in_one_space = self.nodes[top].is_some_and(|other| {
            (space(self.model, other).inverse() * space(self.rig, top)).abs_diff_eq(glam::Mat3A::IDENTITY, 1e-2)
        });
        let mut shared = performer.bones.iter().filter(|(bone, _)| humanoid.bones.contains_key(bone)).skip(1);
        let is_rigid = |node: usize| self.rig.nodes[node].parent.is_some_and(|parent| parent >= top);
        in_one_space
            && performer.forward.dot(humanoid.forward) > -0.5
            && shared.all(|(_, &node)| self.lies_alike(node, 0.02) || (!is_rigid(node) && self.nodes[node].is_some()))
    }

    /// What is copied beside a retargeted body: morphs, and the turns of a tail or a face that both have alike.
    pub fn extras(&self, performer: &Humanoid, humanoid: &Humanoid) -> impl Fn(Target) -> bool + Sync {
        let of_performer = self.rig.carrying(performer.bones.values().copied());
        let of_body = self.model.carrying(humanoid.bones.values().copied());
        move |target| match target {
            Target::Rotation(node) => {
                let has_length = self.rig.nodes[node].rest.translation.length() > 0.0;
                let is_extra = !of_performer[node] && self.nodes[node].is_some_and(|other| !of_body[other]);
                is_extra && has_length && self.lies_alike(node, 0.1)
            }
            Target::Morph(_) => true,
            Target::Translation(_) | Target::Scale(_) => false,
        }
    }
}
