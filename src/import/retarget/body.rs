//! A model's humanoid, as it follows a performance.

use super::{feet, legs::Legs, performance::Performance, skin::Skin, t_pose};
use crate::{
    import::humanoid::{ByBone, Place, Stance},
    model::{Bone, Humanoid, Model, Pose, Target, Track, facing, rotation_of},
};
use glam::{Affine3A, Quat, Vec3, Vec4};
use rayon::prelude::*;
use std::collections::BTreeMap;

pub(super) struct Body<'a> {
    model: &'a Model,
    forward: Vec3,
    /// The nodes that get keys, each with the bone that it goes with.
    riders: BTreeMap<usize, Bone>,
    /// By node, the one that it goes with.
    originals: Vec<usize>,
    matrices: Vec<Affine3A>,
    rest: Stance,
    /// Turns each bone from its rest to the T-pose.
    from_rest: ByBone<Quat>,
    /// Those of every bone but the hips, and those of the legs alone, which are assembled far more often.
    links: Vec<Link>,
    leg_links: Vec<Link>,
    legs: Option<Legs>,
    /// The point on the floor that it stands over.
    home: Vec3,
}

/// A bone, its parent, and its place on that in the T-pose.
type Link = (Bone, Bone, Vec3);
/// Whose turn a bone takes: a blend of two of the performer's bones.
type Lead = (Bone, Bone, f32);

impl<'a> Body<'a> {
    pub fn new(model: &'a Model, humanoid: &Humanoid, as_it_rests: bool) -> Self {
        let matrices = model.node_matrices(None, 0.0, &Pose::new());
        let rest = Stance::at_rest(model, &humanoid.bones);
        let mut from_rest = match as_it_rests {
            true => t_pose::as_it_rests(&rest, humanoid.forward),
            false => t_pose::measure(model, &humanoid.bones, &rest, &[]),
        };
        Bone::all().for_each(|bone| from_rest[bone] *= rest.places[bone].rotation.inverse());
        let skin = Skin::new(model, humanoid, &rest);
        if !as_it_rests {
            skin.straighten_forearms(&mut from_rest);
        }
        let link = |&bone: &Bone| {
            let parent = rest.parent(bone)?;
            Some((bone, parent, from_rest[parent] * (rest.places[bone].at - rest.places[parent].at)))
        };
        let links = Vec::from_iter(humanoid.bones.keys().filter_map(link));
        let is_leg =
            |link: &Link| matches!(link.0, Bone::UpperLeg(_) | Bone::LowerLeg(_) | Bone::Foot(_) | Bone::Toes(_));
        let leg_links = links.iter().copied().filter(is_leg).collect();
        let legs = Legs::measure(&rest, &from_rest, skin.outlines(&from_rest));
        // One that rests in mid-stride, or lying down, stands on its file's floor.
        let floor = legs
            .as_ref()
            .zip(rest.between(Bone::Foot))
            .filter(|_| rest.stands())
            .map(|(legs, feet)| feet.y - legs.ankle);
        let home = rest.between(Bone::UpperLeg).unwrap_or_default().with_y(floor.unwrap_or(0.0));
        let riders = model.riders(humanoid, &matrices);
        let (forward, originals) = (humanoid.forward, model.originals());
        Self { model, forward, riders, originals, matrices, rest, from_rest, links, leg_links, legs, home }
    }

    pub fn tracks(&self, performance: Performance) -> Vec<Track> {
        let Performance { times, frames, .. } = &performance;
        let mut leads = ByBone::splat(None);
        Bone::all().for_each(|bone| leads[bone] = self.lead(bone, &frames[0]));
        let mut poses: Vec<Stance> = frames.par_iter().map(|frame| self.follow(frame, &leads, &performance)).collect();
        if let Some((own, performers)) = self.legs.as_ref().zip(performance.legs.as_ref()) {
            feet::plant(&mut poses, own, &performance, performers, |pose| assemble(pose, &self.leg_links));
        }
        poses.par_iter_mut().for_each(|pose| assemble(pose, &self.links));
        self.riders.par_iter().flat_map_iter(|(&node, &bone)| self.keys(node, bone, times, &poses)).collect()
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

    /// The pose for one frame, in the performance's space but at the model's size. Only its legs are assembled.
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
        assemble(&mut pose, &self.leg_links);
        pose.places[Bone::Hips].at = match self.legs.as_ref().zip(performance.legs.as_ref()) {
            Some((own, theirs)) => {
                let scale = Vec3::splat(own.length / theirs.length).with_y(own.height() / theirs.height());
                let pelvis = |stance: &Stance| stance.between(Bone::UpperLeg).unwrap_or_default();
                pelvis(frame) * scale - pelvis(&pose)
            }
            None => {
                let hips = facing(self.forward).inverse() * (self.rest.places[Bone::Hips].at - self.home);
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
        assemble(&mut pose, &self.leg_links);
        pose
    }

    /// The tracks that make `node` go with `bone`. Where it does not hang from that bone's parent, as a foot may
    /// hang from the root, it must be moved as well as turned.
    fn keys(&self, node: usize, bone: Bone, times: &[f32], poses: &[Stance]) -> Vec<Track> {
        let rider = |node: usize| self.riders.get(&node).or(self.riders.get(&self.originals[node])).copied();
        let carrier = self.model.lineage(node).skip(1).find_map(rider);
        let offset = Vec3::from(self.matrices[node].translation) - self.rest.places[bone].at;
        let facing = facing(self.forward);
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
            let own = at(pose, bone) + turn(pose, bone) * offset;
            let back_at_rest =
                |carrier| self.rest.places[carrier].at + turn(pose, carrier).inverse() * (own - at(pose, carrier));
            into_parent.transform_point3(carrier.map_or(own, back_at_rest)).extend(0.0)
        };
        let mut tracks =
            vec![(Track::linear(Target::Rotation(node), times, poses.iter().map(rotation)), local.rotation.into())];
        if carrier.is_none() || carrier != self.rest.parent(bone) || offset != Vec3::ZERO {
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

/// Puts each of these bones on its parent.
fn assemble(pose: &mut Stance, links: &[Link]) {
    for &(bone, parent, offset) in links {
        let Place { at, rotation } = pose.places[parent];
        pose.places[bone].at = at + rotation * offset;
    }
}
