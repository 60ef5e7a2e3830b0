//! Finds places for those who have none: beside the others, and on a stage's free floor.

use super::{Cast, CrowdPlan, Member, Stage, troupe::Troupe};
use crate::{
    model::{Bounds, Controls, facing},
    scene::{Camera, Floor, Instance, Place, Walls, figure_motion_bounds},
};
use glam::Vec3;

/// More stay where the stage's author has put the origin.
const MOST_FITTED: usize = 16;

/// The camera that the user has placed, and its picture's aspect.
pub type View = Option<(Camera, f32)>;

impl Member {
    /// The box that it stays in where it has this `stance`, but stands at the origin.
    fn body(&self, stance: Place) -> Bounds {
        let own =
            figure_motion_bounds(&self.model, self.clip.map(|clip| &self.model.clips[clip]), &Controls::default());
        own.transformed(Place { position: Vec3::ZERO, ..stance }.matrix())
    }
}

impl Cast {
    /// Those of the stages that are `wanted`.
    pub(super) fn walls(&self, wanted: impl Fn(&Member) -> bool) -> Walls {
        let stages = self.members.iter().filter(|member| member.is_stage() && !member.is_missing() && wanted(member));
        Walls::of(stages.map(|member| (&*member.model, member.actor.place())))
    }

    fn floor(&self, near: Vec3, size: f32) -> Option<Floor> {
        Floor::survey(&self.walls(|_| true), near, size)
    }

    /// Stands a character whom `stage` does not have yet to the right of the others. On a stage it goes to the free
    /// floor that is nearest to there and in `view`. Of `place` it gets the turn and the size.
    pub(super) fn stand_beside(&mut self, index: usize, place: Place, stage: &Stage, view: View) {
        let (taken, size) =
            (Vec::from_iter(stage.troupes_bounds(stage.controls(), false)), self.members[index].size() * place.scale);
        let (lead, right) = (stage.place(stage.lead()).position, Vec3::Y.cross(stage.front()));
        let reach = taken.iter().flat_map(|bounds| bounds.corners()).map(|corner| (corner - lead).dot(right));
        let beside = lead + right * reach.reduce(f32::max).map_or(0.0, |reach| reach + 0.35 * size);
        self.members[index].actor.set_place(Place { position: beside, ..place });

        // The user may have gone to another part of the stage.
        let elsewhere = view.filter(|(camera, aspect)| !camera.sees(lead + Vec3::Y * 0.8 * size, *aspect));
        let near = elsewhere.map_or(beside, |(camera, _)| camera.target.with_y(lead.y));
        let Some(mut floor) = self.floor(near, size) else { return };
        let member = &mut self.members[index];
        floor.taken = taken;
        member.actor.position = floor.take(member.body(member.stance()), near, view).or(Some(beside));
    }

    /// Brings those onto the free floor of a new stage whose places are off it, or in its furniture.
    pub(super) fn move_in(&mut self) {
        let is_lone = |member: &Member| {
            member.is_figure() && member.actor.position.is_some() && member.actor.crowd == CrowdPlan::default()
        };
        let Some(first) = self.members.iter().find(|member| is_lone(member)) else { return };
        let Some(mut floor) = self.floor(first.stance().position, first.size() * first.actor.scale) else { return };
        let (settled, homeless): (Vec<_>, Vec<_>) = (self.members.iter_mut().filter(|member| is_lone(member)))
            .partition(|member| floor.has_room(member.stance().position));
        for (member, stance) in settled.iter().map(|member| (member, member.stance())) {
            floor.taken.push(member.body(stance).transformed(glam::Affine3A::from_translation(stance.position)));
        }
        for member in homeless {
            let stance = member.stance();
            let near = floor.taken.last().map_or(stance.position, |other| other.center());
            member.actor.position = floor.take(member.body(stance), near, None).or(member.actor.position);
        }
    }
}

impl Troupe {
    /// Turns the document's crowd to the front. On a stage it looks for room, as the middle of one is often taken by
    /// furniture: each for itself, unless the crowd has a spacing or a ground to keep.
    pub(super) fn settle(&mut self, cast: &Cast) {
        let (first, lead) = (self.firsts[0], &cast.members[self.firsts[0].model]);
        let rotation = facing(cast.front()) * lead.model.facing().inverse();
        if rotation.xyz().length() > 1e-5 {
            self.place.rotation = rotation;
        }
        let are_few = self.plan.count.max(self.firsts.len()) <= MOST_FITTED;
        let Some(mut floor) = are_few.then(|| cast.floor(Vec3::ZERO, lead.size() * first.scale)).flatten() else {
            return;
        };
        let turn = self.place;
        let mut take =
            |one: &Instance, near| floor.take(cast.members[one.model].body(turn * Place::of(one)), near, None);
        self.place.position = take(&first, Vec3::ZERO).unwrap_or_default();
        if (CrowdPlan { count: 1, scale: 1.0, in_step: false, ..self.plan }) != CrowdPlan::default() {
            return;
        }
        // Those who are hidden keep their places.
        let mut copies = Vec::from_iter(self.grid.instances.iter().copied().filter(|one| !self.firsts.contains(one)));
        self.firsts[0].translation = Vec3::ZERO;
        for one in self.firsts[1..].iter_mut().chain(&mut copies) {
            one.translation =
                take(one, self.place.position).map_or(one.translation, |spot| self.place.inverse().point(spot));
        }
        let shown = self.firsts.iter().filter(|one| !cast.members[one.model].actor.hidden);
        self.grid.instances = shown.copied().chain(copies).collect();
    }
}
