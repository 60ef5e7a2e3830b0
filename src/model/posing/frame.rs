//! Between a clip and a pose.

use super::Poser;
use crate::model::{Clip, Pose, Target, Transform};
use glam::Vec3;

impl Poser<'_> {
    /// Makes the pose and the morphs such that the model looks with no clip as it does at `time` in `clip`.
    pub fn take_frame(&mut self, clip: &Clip, time: f32) {
        let (model, on_top) = (self.model, self.settled());
        let offset = |(node, local): (usize, Transform)| {
            let rest = model.nodes[node].rest;
            let local = local.offset_by(on_top.get(&node).copied().unwrap_or_default());
            let offset = Transform {
                translation: local.translation - rest.translation,
                rotation: rest.rotation.inverse() * local.rotation,
                scale: Vec3::select((local.scale / rest.scale).is_finite_mask(), local.scale / rest.scale, Vec3::ONE),
            };
            (node, offset)
        };
        let shown: Pose = model.node_transforms(Some(clip), time).into_iter().enumerate().map(offset).collect();
        let (set, weights) = (model.appearance(&self.controls).morphs, model.morph_weights(Some(clip), time));
        for ((morph, set), weight) in model.morphs.iter().zip(set).zip(weights) {
            if set.is_none() && (weight - morph.weight).abs() > 1e-3 {
                self.controls.morphs.insert(morph.name.clone(), weight);
            }
        }
        // The clip has its IK solved, so the limbs go by their own bones. Other chains and SDEF are worked out anew.
        let mut is_set = vec![true; model.nodes.len()];
        for linkage in model.linkage.iter() {
            linkage
                .ik_links()
                .chain(linkage.blends.iter().map(|blend| blend.node))
                .for_each(|node| is_set[node] = false);
        }
        for (links, handles) in model.steered_chains() {
            links.into_iter().for_each(|node| is_set[node] = true);
            handles.into_iter().for_each(|node| is_set[node] = false);
        }
        self.pose.clear();
        self.match_up(&shown, &Vec::from_iter((0..is_set.len()).filter(|&node| is_set[node])));
    }

    /// Takes out of the pose and the morphs all that `clip` moves, so that it plays as it was made.
    pub fn yield_to(&mut self, clip: &Clip) {
        for track in &clip.tracks {
            let own = track.target.node().map_or(Transform::IDENTITY, |node| self.offset(node));
            let rest = Transform::IDENTITY;
            match track.target {
                Target::Translation(node) => self.put(node, Transform { translation: rest.translation, ..own }),
                Target::Rotation(node) => self.put(node, Transform { rotation: rest.rotation, ..own }),
                // Many exporters key every scale at rest, which is no reason to undo a larger head.
                Target::Scale(node) if track.moves() => self.put(node, Transform { scale: rest.scale, ..own }),
                Target::Scale(_) => {}
                Target::Morph(morph) => _ = self.controls.morphs.remove(&self.model.morphs[morph].name),
            }
        }
        let handles = self.model.steered_chains().into_iter().flat_map(|(_, handles)| handles);
        handles.for_each(|node| _ = self.pose.remove(&node));
        self.settle();
    }
}
