//! A model's humanoid, as it follows a performance.

use super::{
    feet,
    legs::Legs,
    performance::Performance,
    t_pose::{self, facing},
};
use crate::{
    import::humanoid::{ByBone, Place, Stance},
    model::{Bone, Humanoid, Model, Pose, Side, Target, Track, rotation_of},
};
use glam::{Affine3A, Quat, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub(super) struct Body<'a> {
    model: &'a Model,
    humanoid: &'a Humanoid,
    matrices: Vec<Affine3A>,
    rest: Stance,
    /// Turns each bone from its rest to the T-pose.
    from_rest: ByBone<Quat>,
    /// Each bone but the hips, with its parent and its place on that in the T-pose.
    links: Vec<(Bone, Bone, Vec3)>,
    legs: Option<Legs>,
    /// The point on the floor that it stands over.
    home: Vec3,
}

/// Whose turn a bone takes: a blend of two of the performer's bones.
type Lead = (Bone, Bone, f32);

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, humanoid: &'a Humanoid, as_it_rests: bool) -> Self {
        let matrices = model.node_matrices(None, 0.0, &Pose::new());
        let rest = Stance::at_rest(model, &humanoid.bones);
        let mut from_rest = match as_it_rests {
            true => t_pose::as_it_rests(&rest, humanoid.forward),
            false => t_pose::measure(model, &humanoid.bones, &rest, &[]),
        };
        Bone::all().for_each(|bone| from_rest[bone] *= rest.places[bone].rotation.inverse());
        let link = |&bone: &Bone| {
            let parent = rest.parent(bone)?;
            Some((bone, parent, from_rest[parent] * (rest.places[bone].at - rest.places[parent].at)))
        };
        let links = humanoid.bones.keys().filter_map(link).collect();
        let mut body = Self { model, humanoid, matrices, rest, from_rest, links, legs: None, home: Vec3::ZERO };
        body.legs = Legs::measure(&body.rest, &body.from_rest, body.sole());
        if let Some((legs, pelvis)) = body.legs.zip(body.rest.between(Bone::UpperLeg)) {
            // One that rests in mid-stride, or lying down, stands on its file's floor.
            let stands = body.rest.is_neutral() && body.rest.trunk().is_none_or(|trunk| trunk.y > 0.8);
            let feet = body.rest.between(Bone::Foot).filter(|_| stands);
            body.home = pelvis.with_y(feet.map_or(0.0, |feet| feet.y - legs.ankle));
        }
        body
    }

    /// How far the skin of the left foot reaches below its ankle.
    fn sole(&self) -> Option<f32> {
        let foot = Bone::Foot(Side::Left);
        let mut of_foot = vec![false; self.model.nodes.len()];
        of_foot[*self.humanoid.bones.get(&foot)?] = true;
        for (index, node) in self.model.nodes.iter().enumerate() {
            of_foot[index] |= node.parent.is_some_and(|parent| of_foot[parent]);
        }
        let depth = |vertex: &crate::model::Vertex| {
            let joint = Some(self.model.joints[usize::from(vertex.joints[0])]).filter(|joint| of_foot[joint.node])?;
            let at = self.matrices[joint.node].transform_point3(joint.node_from_bind.transform_point3(vertex.position));
            Some((self.from_rest[foot] * (self.rest.places[foot].at - at)).y)
        };
        self.model.vertices.iter().filter_map(depth).reduce(f32::max)
    }

    pub fn tracks(&self, performance: Performance) -> Vec<Track> {
        let Performance { times, frames, .. } = &performance;
        let mut leads = ByBone::splat(None);
        Bone::all().for_each(|bone| leads[bone] = self.lead(bone, &frames[0]));
        let mut poses: Vec<Stance> = frames.par_iter().map(|frame| self.follow(frame, &leads, &performance)).collect();
        if let Some((own, performers)) = self.legs.zip(performance.legs) {
            feet::plant(&mut poses, own, &performance, performers, |pose| self.assemble(pose));
        }
        let bones_of_nodes: BTreeMap<usize, Bone> =
            self.humanoid.bones.iter().map(|(&bone, &node)| (node, bone)).collect();
        let of_bone = |(&node, &bone): (&usize, &Bone)| {
            let carrier = self.model.lineage(node).skip(1).find_map(|above| bones_of_nodes.get(&above).copied());
            self.keys(bone, node, carrier, times, &poses)
        };
        bones_of_nodes.par_iter().flat_map_iter(of_bone).collect()
    }

    fn lead(&self, bone: Bone, performer: &Stance) -> Option<Lead> {
        let back = |stance: &Stance| {
            Vec::from_iter([Bone::Hips].into_iter().chain(Bone::BACK.into_iter().filter(|&bone| stance.has(bone))))
        };
        let (own, theirs) = (back(&self.rest), back(performer));
        let chest = theirs[theirs.len() - 1];
        match own.iter().position(|&link| link == bone) {
            // Backs of any number of bones bend alike from end to end.
            Some(link) => {
                let along = (link * (theirs.len() - 1)) as f32 / (own.len() - 1).max(1) as f32;
                Some((theirs[along as usize], theirs[along.ceil() as usize], along.fract()))
            }
            None if performer.has(bone) => Some((bone, bone, 0.0)),
            None => (bone == Bone::Neck && performer.has(Bone::Head)).then_some((chest, Bone::Head, 0.5)),
        }
    }

    /// The pose for one frame, in the performance's space but at the model's size.
    fn follow(&self, frame: &Stance, leads: &ByBone<Option<Lead>>, performance: &Performance) -> Stance {
        let mut pose = self.rest.clone();
        let led = |bone: Bone| {
            let (from, to, share) = leads[bone]?;
            let [from, to] = [from, to].map(|lead| frame.places[lead].rotation);
            Some(if share > 0.0 { from.slerp(to, share) } else { from })
        };
        pose.places[Bone::Hips] = Place { at: Vec3::ZERO, rotation: led(Bone::Hips).unwrap_or_default() };
        for &(bone, parent, _) in &self.links {
            let carried = || pose.places[parent].rotation * self.from_rest[parent] * self.from_rest[bone].inverse();
            pose.places[bone].rotation = led(bone).unwrap_or_else(carried);
        }
        self.assemble(&mut pose);
        pose.places[Bone::Hips].at = match self.legs.zip(performance.legs) {
            Some((own, theirs)) => {
                let scale = Vec3::splat(own.length / theirs.length).with_y(own.height() / theirs.height());
                let pelvis = |stance: &Stance| stance.between(Bone::UpperLeg).unwrap_or_default();
                pelvis(frame) * scale - pelvis(&pose)
            }
            None => {
                let hips = facing(self.humanoid.forward).inverse() * (self.rest.places[Bone::Hips].at - self.home);
                // Some files rest with the hips on the floor, and only their keys say how high they are.
                let scaled = |at: Vec3| {
                    if performance.hips.y > 1e-3 {
                        hips + (at - performance.hips) * (hips.y.abs() / performance.hips.y)
                    } else {
                        at
                    }
                };
                frame.at(Bone::Hips).filter(|&at| at != performance.hips).map_or(hips, scaled)
            }
        };
        self.assemble(&mut pose);
        pose
    }

    /// Puts each bone on its parent.
    fn assemble(&self, pose: &mut Stance) {
        for &(bone, parent, offset) in &self.links {
            pose.places[bone].at = pose.places[parent].at + pose.places[parent].rotation * offset;
        }
    }

    /// The tracks of one bone. Its `carrier` is the bone that its node hangs from. Where that is not its parent in
    /// the body, as with a foot that hangs from the root, it must be moved as well as turned.
    fn keys(&self, bone: Bone, node: usize, carrier: Option<Bone>, times: &[f32], poses: &[Stance]) -> Vec<Track> {
        let facing = facing(self.humanoid.forward);
        let (local, parent) = (self.model.nodes[node].rest, self.model.nodes[node].parent);
        let parent = parent.map_or(Affine3A::IDENTITY, |parent| self.matrices[parent]);
        let (axes, into_parent) = (rotation_of(&parent), parent.inverse());
        let turn = |pose: &Stance, bone: Bone| facing * pose.places[bone].rotation * self.from_rest[bone];
        let at = |pose: &Stance, bone: Bone| self.home + facing * pose.places[bone].at;
        let rotation = |pose: &Stance| {
            let carried = carrier.map_or(Quat::IDENTITY, |carrier| turn(pose, carrier));
            Vec4::from((axes.inverse() * carried.inverse() * turn(pose, bone) * axes * local.rotation).normalize())
        };
        let translation = |pose: &Stance| {
            let back_at_rest = |carrier| {
                self.rest.places[carrier].at + turn(pose, carrier).inverse() * (at(pose, bone) - at(pose, carrier))
            };
            into_parent.transform_point3(carrier.map_or(at(pose, bone), back_at_rest)).extend(0.0)
        };
        let mut tracks =
            vec![(Track::linear(Target::Rotation(node), times, poses.iter().map(rotation)), local.rotation.into())];
        if carrier.is_none() || carrier != self.rest.parent(bone) {
            tracks.push((
                Track::linear(Target::Translation(node), times, poses.iter().map(translation)),
                local.translation.extend(0.0),
            ));
        }
        // What stays at rest is left to other clips.
        let needed = |(track, rest): (Track, Vec4)| match track.moves() {
            true => Some(track),
            false => Some(track.held()).filter(|track| !track.sample(0.0).abs_diff_eq(rest, 1e-5)),
        };
        tracks.into_iter().filter_map(needed).collect()
    }
}
