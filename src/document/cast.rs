//! A document's actors, loaded.

use super::{Actor, Attachment, CrowdKind, CrowdPlan, Error, Member, names};
use crate::{
    import::Motion,
    model::{Controls, Model},
};
use glam::{Quat, Vec3};
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

/// The models on stage, of which there is at least one, and what is set on each.
#[derive(Clone, PartialEq)]
pub struct Cast {
    pub members: Vec<Member>,
    /// By member, as a frame takes them.
    pub controls: Vec<Controls>,
}

impl Cast {
    /// One model, as it comes.
    pub fn of(model: Model) -> Self {
        let actor = Actor::of(model.sources.first().cloned());
        Self { members: vec![Member::new(actor, model)], controls: vec![Controls::default()] }
    }

    /// Fails on the first thing that cannot be had.
    pub fn load(actors: &[Actor], crowd: CrowdKind) -> Result<Self, Error> {
        let (cast, faults) = Self::load_what_there_is(actors, crowd);
        faults.into_iter().next().map_or(Ok(cast), Err)
    }

    /// Also returns why the rest cannot be had. Its members keep that rest for [`Self::actors`].
    pub fn load_what_there_is(actors: &[Actor], crowd: CrowdKind) -> (Self, Vec<Error>) {
        let files = BTreeSet::from_iter(actors.iter().flat_map(Actor::motions));
        let (motions, opened): (BTreeMap<_, _>, Vec<_>) = rayon::join(
            || files.into_par_iter().map(|path| (path, Motion::open(path))).collect(),
            || actors.par_iter().map(Member::open).collect(),
        );
        let mut faults = Vec::new();
        let member = |(opened, actor): (Result<_, _>, _)| {
            opened.unwrap_or_else(|fault| {
                let missing = Member::missing(actor, &fault);
                faults.push(fault);
                missing
            })
        };
        let mut cast = Self { members: opened.into_iter().zip(actors).map(member).collect(), controls: Vec::new() };
        for index in cast.find_stages() {
            // What was said to all was meant for the characters, unless the room has it too.
            let Member { actor, model, .. } = &mut cast.members[index];
            (actor.motions, actor.pose, actor.in_place) = (Vec::new(), None, false);
            actor.clips.retain(|name| names::find_clip(model, name).is_some());
            names::drop_unknown(actor, model);
        }
        let direct = |member: &mut Member| {
            let own = member
                .actor
                .motions()
                .filter_map(|path| Some(motions.get(path)?.as_ref().map_err(ToString::to_string)));
            member.direct(&Vec::from_iter(own), crowd)
        };
        let undirected: Vec<_> = cast.members.par_iter_mut().flat_map(direct).collect();
        faults.extend(motions.into_values().filter_map(|motion| Some(motion.err()?.into())).chain(undirected));
        faults.extend(cast.check_names());
        cast.controls = cast.members.iter().map(Member::first_controls).collect();
        cast.fit_models();
        (cast, faults)
    }

    /// Makes stages of the rooms among characters, unless their actors say otherwise, and returns those.
    pub(super) fn find_stages(&mut self) -> Vec<usize> {
        let figures = || self.members.iter().enumerate().filter(|(_, member)| member.actor.is_figure());
        let breadth = |Member { actor, model, shape, .. }: &Member| {
            let is_open = actor.stage.is_none() && actor.crowd == CrowdPlan::default() && actor.bones.is_none();
            (is_open && figures().count() > 1).then(|| shape.room_breadth(model)).flatten()
        };
        // A plate or a book has a floor too, but nobody fits on it.
        let has_guest = |room: f32| {
            let moves = |model: &Model| model.humanoid.is_some() || !model.clips.is_empty() || model.joints.len() > 1;
            let mut guests = figures().filter(|(_, guest)| breadth(guest).is_none());
            guests
                .any(|(_, guest)| guest.is_missing() || moves(&guest.model) && guest.size() * guest.actor.scale < room)
        };
        let is_room = |member: &Member| breadth(member).is_some_and(|breadth| has_guest(breadth * member.actor.scale));
        let rooms = Vec::from_iter(figures().filter(|(_, member)| is_room(member)).map(|(index, _)| index));
        rooms.iter().for_each(|&index| self.members[index].actor.stage = Some(true));
        rooms
    }

    /// Finds the names that nobody has who is asked for them, and the bones that cannot carry their props.
    fn check_names(&mut self) -> Vec<Error> {
        let present = Vec::from_iter((0..self.members.len()).filter(|&index| !self.members[index].is_missing()));
        let asked =
            Vec::from_iter(present.iter().map(|&index| (&self.members[index].actor, &*self.members[index].model)));
        let mut faults = Vec::from_iter(names::check(&asked).into_iter().map(|(index, fault)| (present[index], fault)));
        for (index, (parent, socket)) in self.parents().into_iter().zip(self.sockets()).enumerate() {
            if let (Some(parent), None, Some(attach)) = (parent, socket, &self.members[index].actor.attach)
                && !self.members[parent].is_missing()
            {
                faults.push((index, self.members[parent].unknown_bone(&attach.bone)));
            }
        }
        faults.iter().for_each(|(index, fault)| self.members[*index].lacks.push(fault.to_string()));
        // A name that only another member has would be a mistake in this one's own settings.
        for Member { actor, model, makeshift, .. } in self.members.iter_mut().filter(|member| member.lacks.is_empty()) {
            names::drop_unknown(actor, model);
            *makeshift = None;
        }
        faults.into_iter().map(|(_, fault)| fault).collect()
    }

    /// Gives every humanoid the built-in clips to choose from, and lets one idle that its actor leaves at a bare rest.
    #[cfg(feature = "app")]
    pub fn enliven(mut self, actors: &[Actor]) -> Self {
        self.members.iter_mut().for_each(Member::add_built_in_clips);
        for (member, actor) in self.members.iter_mut().zip(actors) {
            let is_posed = actor.pose.is_some() || actor.bones.is_some() || member.model.pose.is_some();
            if member.clip.is_none() && actor.clips.is_empty() && !is_posed {
                let idle = names::find_clip(&member.model, "idle").flatten();
                member.choose(super::Choice { clips: Vec::from_iter(idle), in_place: false });
            }
        }
        self
    }

    /// The actors that load as this cast.
    pub fn actors(&self) -> Vec<Actor> {
        self.members.iter().zip(&self.controls).map(|(member, controls)| member.to_actor(controls)).collect()
    }

    /// By member. No two are alike.
    pub fn names(&self) -> Vec<String> {
        Actor::names(self.members.iter().map(|member| &member.actor))
    }

    /// For each member, the one that it is attached to.
    pub fn parents(&self) -> Vec<Option<usize>> {
        let names = self.names();
        let parent = |Attachment { to, .. }: &Attachment| names.iter().position(|name| name == to);
        self.members.iter().map(|member| member.actor.attach.as_ref().and_then(parent)).collect()
    }

    /// For each member, the one and the node that carry it, if they are there.
    pub fn sockets(&self) -> Vec<Option<(usize, usize)>> {
        let socket = |(member, parent): (&Member, Option<usize>)| {
            Some((parent?, self.members[parent?].bones().find(&member.actor.attach.as_ref()?.bone)?))
        };
        self.members.iter().zip(self.parents()).map(socket).collect()
    }

    /// The level direction that the scene is seen from. It is +Z, but for a crowd alone, which stands as its first file
    /// has it. Turning a character does not change it.
    pub fn front(&self) -> Vec3 {
        let mut figures = self.members.iter().filter(|member| member.is_figure());
        if self.has_stage() {
            Vec3::Z
        } else if let Some(degrees) = self.members.iter().find_map(|member| member.actor.front) {
            Quat::from_rotation_y(degrees.to_radians()) * Vec3::Z
        } else {
            let is_crowd = figures.clone().all(|member| member.actor.fills_crowd());
            let first = figures.next().filter(|_| is_crowd);
            let forward = first.and_then(|first| first.model.humanoid.as_ref()?.forward.with_y(0.0).try_normalize());
            forward.unwrap_or(Vec3::Z)
        }
    }

    pub fn has_stage(&self) -> bool {
        self.members.iter().any(|member| member.is_stage() && !member.is_missing())
    }

    /// How many there are in the document's `crowd`, and beyond the first in each member's own.
    pub fn head_count(&self, crowd: CrowdPlan) -> usize {
        let copies = self.members.iter().map(|member| member.actor.crowd.count.saturating_sub(1));
        copies.fold(crowd.count, usize::saturating_add)
    }

    /// By member.
    pub fn models(&self) -> Vec<Arc<Model>> {
        self.members.iter().map(|member| member.model.clone()).collect()
    }

    /// Fits each model to its part: a stage is all scenery, and stages and props have the lines of their characters.
    /// It follows any change of who is what, or of a scale, and leaves a model that fits as it is.
    pub fn fit_models(&mut self) {
        let parents = self.parents();
        for index in 0..self.members.len() {
            let line_size = self.line_size(index, &parents);
            let Member { actor, model, shape, .. } = &mut self.members[index];
            shape.set_stage(model, actor.is_stage());
            if model.line_size != line_size {
                Arc::make_mut(model).line_size = line_size;
            }
        }
    }

    /// A line's width goes with its model's size, which would make a room's far bolder than those of the people in it,
    /// and a cup's far finer.
    fn line_size(&self, index: usize, parents: &[Option<usize>]) -> Option<f32> {
        /// A ring or a coin would drown in its carrier's lines.
        const BOLDEST: f32 = 6.0;
        let member = &self.members[index];
        let (size, scale) = match parents[index] {
            Some(parent) if Attachment::ends(parents, index) => {
                (self.line_size(parent, parents).unwrap_or_else(|| self.members[parent].size()), member.actor.scale)
            }
            _ => {
                let figure = self.members.iter().find(|other| member.is_stage() && other.is_figure())?;
                (figure.size(), member.actor.scale / figure.actor.scale)
            }
        };
        // In steps, as each size is another model to prepare.
        let scale = ((2.0 * scale.log2()).round() / 2.0).exp2();
        Some((size / scale).min(BOLDEST * member.size())).filter(|size| size.is_normal())
    }

    /// What could not be had, was left out or was repaired.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.members.iter().flat_map(|Member { model, lacks, .. }| {
            lacks.iter().cloned().chain(model.warnings.iter().map(|warning| format!("{}: {warning}", model.name)))
        })
    }

    /// Takes a member's model from a later version of it. Its clips and its pose carry over by name.
    pub fn renew(&mut self, index: usize, later: Member) {
        self.members[index].renew(&mut self.controls[index], later);
    }
}
