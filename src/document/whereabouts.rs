//! Where a stage's members are, and the space that they take up.

use super::{Attachment, Cast, Member, Stage};
use crate::{
    model::{Bone, Bounds, Controls, rotation_of},
    scene::{Camera, Instance, Place, figure_poses},
};
use glam::{Affine3A, Vec3};
use std::cell::Ref;

/// What is framed where nothing is shown.
const NOTHING: Bounds = Bounds { min: Vec3::new(-1.0, 0.0, -1.0), max: Vec3::new(1.0, 2.0, 1.0) };

impl Stage {
    pub(super) fn members(&self) -> &[Member] {
        self.cast.as_ref().map_or(&[], |cast| &cast.members)
    }

    pub(super) fn controls(&self) -> &[Controls] {
        self.cast.as_ref().map_or(&[], |cast| &cast.controls)
    }

    /// The first character that is shown, or else the first of any kind.
    pub fn lead(&self) -> usize {
        let shown = |(_, member): &(usize, &Member)| member.is_figure() && !member.actor.hidden;
        let first = self.scene.instances.first().map_or(0, |first| first.model);
        self.members().iter().enumerate().find(shown).map_or(first, |(index, _)| index)
    }

    /// Where a member stands in its [carrier](Self::carrier). For one who has a crowd, that is the crowd's middle.
    pub fn place(&self, member: usize) -> Place {
        let own = self.members().get(member).map(|member| member.actor.place()).unwrap_or_default();
        let Some(shared) = self.troupe_of(member).filter(|troupe| troupe.owner.is_none()) else { return own };
        self.members()[member].place_for(match shared.firsts.iter().find(|first| first.model == member) {
            Some(first) if shared.firsts.len() > 1 || self.is_line_up() => shared.place * Place::of(first),
            _ => shared.place * own,
        })
    }

    /// Whether the document's crowd is just its members, standing side by side.
    pub(super) fn is_line_up(&self) -> bool {
        let mut shared = self.troupes.iter().filter(|troupe| troupe.owner.is_none());
        shared.all(|troupe| troupe.plan.count <= troupe.firsts.len() && troupe.is_rigid())
    }

    /// The bone that carries a prop, at `time` and without springs. For others it is the world.
    pub fn carrier(&self, member: usize, time: f64) -> Place {
        self.bone_under(member, time).unwrap_or_default()
    }

    fn bone_under(&self, member: usize, time: f64) -> Option<Place> {
        let parents = Vec::from_iter(self.sockets.iter().map(|socket| Some((*socket)?.0)));
        let (parent, node) = (*self.sockets.get(member)?).filter(|_| Attachment::ends(&parents, member))?;
        let instance = self.instance(parent, time)?;
        let bone = self.nodes(parent, self.clip_time(&instance, time))[node];
        Some(
            Place::of(&instance)
                * Place { position: bone.translation.into(), rotation: rotation_of(&bone), scale: 1.0 },
        )
    }

    /// A member's first copy, where it is in the world at `time`; none if it is not shown. Its offset gives its clip's
    /// time from this one, whatever its speed.
    pub fn instance(&self, member: usize, time: f64) -> Option<Instance> {
        let Member { actor, clip, model, .. } =
            self.members().get(member).filter(|own| !own.actor.hidden && !own.is_missing())?;
        let mut instance = match self.troupe_of(member) {
            Some(troupe) => troupe.instance(member, time)?,
            None => {
                let own = Instance { model: member, clip: *clip, time_offset: actor.start, ..Instance::default() };
                (self.bone_under(member, time)? * actor.place()).stand(own)
            }
        };
        let duration = clip.map_or(0.0, |clip| f64::from(model.clips[clip].duration));
        if duration > 0.0 {
            instance.time_offset += ((f64::from(actor.speed) - 1.0) * time % duration) as f32;
        }
        Some(instance)
    }

    /// How far into its clip an [instance](Self::instance) of this `time` is.
    pub fn clip_time(&self, instance: &Instance, time: f64) -> f32 {
        let clip = instance.clip.map(|clip| &self.scene.models[instance.model].clips[clip]);
        clip.map_or(0.0, |clip| clip.wrap(time + f64::from(instance.time_offset)))
    }

    /// A member's nodes in its own axes, this far into its clip.
    pub fn nodes(&self, member: usize, clip_time: f32) -> Vec<Affine3A> {
        let Member { model, clip, .. } = &self.members()[member];
        let pose = model.appearance(&self.controls()[member]).pose;
        model.node_matrices(clip.map(|clip| &model.clips[clip]), clip_time, &pose)
    }

    /// The seconds that the longest clip takes, at its member's speed.
    pub fn seconds(&self) -> f32 {
        let shown = self.members().iter().filter(|member| !member.actor.hidden);
        let each =
            shown.filter_map(|member| Some(member.model.clips[member.clip?].duration / member.actor.speed.abs()));
        each.filter(|seconds| seconds.is_finite()).fold(0.0, f32::max)
    }

    /// Where a member is over the ground at `time`, without the sway of its steps.
    pub(super) fn track(&self, member: usize, time: f64) -> Option<Vec3> {
        /// Its hips are looked at this many times before and after, this many seconds apart.
        const LOOKS: i16 = 8;
        const APART: f32 = 0.08;
        let instance = self.instance(member, time)?;
        let (model, now) = (&self.scene.models[member], self.clip_time(&instance, time));
        let Some(clip) = instance.clip.map(|clip| &model.clips[clip]).filter(|clip| clip.duration > 0.0) else {
            return Some(instance.translation.with_y(0.0));
        };
        let hips = model.humanoid.as_ref().and_then(|humanoid| humanoid.bones.get(&Bone::Hips).copied());
        let node = hips.or(model.joints.first().map(|joint| joint.node))?;
        let at = |time: f32| Vec3::from(model.node_matrices(Some(clip), time, &Default::default())[node].translation);
        // Past either end the clip is taken to travel on, so that the camera cuts when the character does.
        let travel = at(clip.duration) - at(0.0);
        let weighed = (-LOOKS..=LOOKS).map(|look| {
            let (then, weight) = (now + f32::from(look) * APART, f32::from(LOOKS + 1 - look.abs()));
            (at(then.rem_euclid(clip.duration)) + travel * then.div_euclid(clip.duration)).extend(1.0) * weight
        });
        let sum: glam::Vec4 = weighed.sum();
        Some(Place::of(&instance).point(sum.truncate() / sum.w).with_y(0.0))
    }

    /// A box over `spot` that is as high as a member ever reaches, and as wide as all but its widest poses.
    pub(super) fn usual_bounds(&self, member: usize, spot: Vec3) -> Option<Bounds> {
        let (place, poses) = (Place::of(&self.instance(member, 0.0)?), self.poses(member, self.controls()));
        let whole = poses.iter().copied().fold(Bounds::EMPTY, Bounds::union).transformed(place.matrix());
        let mut widths = Vec::from_iter(poses.iter().map(|pose| pose.size().with_y(0.0).max_element()));
        widths.sort_by(f32::total_cmp);
        // A body is seldom right over its track.
        let reach = Vec3::splat(0.6 * place.scale * widths.get(widths.len() * 4 / 5)?);
        Some(Bounds { min: (spot - reach).with_y(whole.min.y), max: (spot + reach).with_y(whole.max.y) })
    }

    /// The box around a member's first copy at `time`; none if it is not shown.
    pub fn bounds_of(&self, member: usize, time: f64) -> Option<Bounds> {
        let (instance, model) = (self.instance(member, time)?, &self.scene.models[member]);
        let (clip, pose) =
            (instance.clip.map(|clip| &model.clips[clip]), model.appearance(&self.controls()[member]).pose);
        let positions = model.posed_positions(clip, self.clip_time(&instance, time), &pose);
        let place = Place::of(&instance);
        Some(model.figure_among(&Vec::from_iter(positions.into_iter().map(|position| place.point(position)))))
    }

    /// The box that the characters, their props and the scenery stay in. Stages count only where nothing else is shown.
    /// `controls` go by member.
    pub fn bounds(&self, controls: &[Controls]) -> Bounds {
        let figures = self.props_bounds().chain(self.troupes_bounds(controls, false));
        let figures = figures.fold(self.scenery.bounds(&[]), Bounds::union);
        let stages = || self.troupes_bounds(controls, true).reduce(Bounds::union).unwrap_or(NOTHING);
        if figures == Bounds::EMPTY { stages() } else { figures }
    }

    /// Of each troupe that is shown, among the stages or among the others.
    pub(super) fn troupes_bounds(&self, controls: &[Controls], of_stages: bool) -> impl Iterator<Item = Bounds> {
        let of_member = |member| self.poses(member, controls).iter().copied().fold(Bounds::EMPTY, Bounds::union);
        let is_wanted =
            move |first: &Instance| self.members().get(first.model).is_some_and(|own| own.is_stage() == of_stages);
        let wanted = self.troupes.iter().filter(move |troupe| troupe.grid.instances.first().is_some_and(is_wanted));
        wanted.map(move |troupe| troupe.bounds(of_member))
    }

    /// The box around each pose of a member's clip, in its own axes.
    pub(super) fn poses(&self, member: usize, controls: &[Controls]) -> Ref<'_, [Bounds]> {
        let (Member { model, clip, .. }, plain) = (&self.members()[member], Controls::default());
        let controls = controls.get(member).unwrap_or(&plain);
        if self.reaches.borrow().get(&member).is_none_or(|(measured, _)| measured != controls) {
            let poses = figure_poses(model, clip.map(|clip| &model.clips[clip]), controls);
            self.reaches.borrow_mut().insert(member, (controls.clone(), poses));
        }
        Ref::map(self.reaches.borrow(), |reaches| &reaches[&member].1[..])
    }

    /// As [`Cast::front`].
    pub fn front(&self) -> Vec3 {
        self.cast.as_ref().map_or(Vec3::Z, Cast::front)
    }

    /// Of each prop that is shown, at time 0.
    pub(super) fn props_bounds(&self) -> impl Iterator<Item = Bounds> {
        let props = (0..self.sockets.len()).filter(|&member| self.sockets[member].is_some());
        props.filter_map(|prop| self.bounds_of(prop, 0.0))
    }

    /// Where a camera that tours the largest crowd is at `time`.
    pub(super) fn tour(&self, time: f64, fov: f32) -> Option<Camera> {
        let troupe = self.troupes.iter().rev().max_by_key(|troupe| troupe.grid.instances.len())?;
        let Camera { eye, target, fov } = troupe.town()?.tour(time, fov);
        Some(Camera { eye: troupe.place.point(eye), target: troupe.place.point(target), fov })
    }
}
