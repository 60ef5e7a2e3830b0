//! The changes that the window makes to who is on stage, and where. Each takes the [`Stage`] that shows the cast now.

use super::{Actor, Attachment, Cast, CrowdPlan, Member, Stage, spots::View};
use crate::{
    model::facing,
    scene::{Crowd, Place},
};

impl Cast {
    /// Returns the index of the first of `more`. Characters come to stand beside the others, in their units and facing
    /// the front. A room becomes a stage, and keeps its size and place, and they find its floor.
    pub fn add(&mut self, more: Self, stage: &Stage, view: View) -> usize {
        let (first, had_stage) = (self.members.len(), self.has_stage());
        self.members.extend(more.members);
        self.controls.extend(more.controls);
        self.find_stages();
        let Some(lead) = (0..first).find(|&index| self.members[index].is_figure()) else { return first };
        let (leads_size, leads_place) = (self.members[lead].size(), stage.place(lead));
        for index in first..self.members.len() {
            if self.members[index].actor.fills_crowd() {
                let scale = leads_place.scale * Crowd::to_units(leads_size, self.members[index].size());
                self.stand_beside(index, Place { rotation: facing(stage.front()), scale, ..leads_place }, stage, view);
            }
        }
        if !had_stage
            && self.has_stage()
            && !self.members.iter().all(|member| !member.is_figure() || member.actor.fills_crowd())
        {
            // The document's crowd would look for room with no thought for those who have places.
            self.pin_line_up(stage);
            // A stage is seen from +Z.
            let turn = Place { rotation: facing(stage.front()).inverse(), ..Place::default() };
            for Member { actor, .. } in
                self.members.iter_mut().filter(|member| member.is_figure() && !member.actor.fills_crowd())
            {
                actor.set_place(turn * actor.place());
            }
            self.move_in();
        }
        self.keep_front(stage);
        first
    }

    /// Stands a copy of a member beside the others, with copies of its props, and returns its index.
    pub fn duplicate(&mut self, index: usize, stage: &Stage, view: View) -> usize {
        let (first, family, parents) = (self.members.len(), self.family(index), self.parents());
        for &original in &family {
            let mut copy = self.members[original].clone();
            (copy.actor.name, copy.actor.front) = (None, None);
            self.members.push(copy);
            self.controls.push(self.controls[original].clone());
        }
        let names = self.names();
        for (&original, copy) in family.iter().zip(&mut self.members[first..]) {
            let parent = family.iter().position(|&other| Some(other) == parents[original]);
            if let Some((attach, parent)) = copy.actor.attach.as_mut().zip(parent) {
                attach.to.clone_from(&names[first + parent]);
            }
        }
        if self.members[first].is_figure() {
            self.stand_beside(first, stage.place(index), stage, view);
        }
        self.keep_front(stage);
        first
    }

    /// Takes a member off stage with its props, unless nobody would be left. The others stay where they are.
    pub fn remove(&mut self, index: usize, stage: &Stage, crowd: &mut CrowdPlan) -> bool {
        let mut family = self.family(index);
        if family.len() == self.members.len() {
            return false;
        }
        self.pin(index, stage, crowd);
        let mut names = self.names();
        family.sort_unstable();
        for &index in family.iter().rev() {
            self.members.remove(index);
            self.controls.remove(index);
            names.remove(index);
        }
        self.keep_names(names);
        self.keep_front(stage);
        true
    }

    /// A scene that began as a crowd is seen from the side that its first file faces, and must not swing round.
    fn keep_front(&mut self, stage: &Stage) {
        let front = stage.front();
        if !self.has_stage() && !self.front().abs_diff_eq(front, 1e-4) {
            self.members[0].actor.front = Some(front.x.atan2(front.z).to_degrees());
        }
    }

    /// Refuses a name that is empty or taken. Props, and a camera that is to `follow` it, go along.
    pub fn rename(&mut self, index: usize, name: &str, follow: &mut Option<String>) -> bool {
        let (mut names, name) = (self.names(), name.trim());
        if name.is_empty() || names.iter().any(|other| other == name) {
            return names[index] == name;
        }
        let old = std::mem::replace(&mut names[index], name.into());
        let carried = self.members.iter_mut().filter_map(|member| Some(&mut member.actor.attach.as_mut()?.to));
        carried.chain(follow).filter(|to| **to == old).for_each(|to| *to = name.into());
        self.keep_names(names);
        true
    }

    /// Names those after their folders whose files are called as many are, such as `scene.gltf` or `xps.xps`.
    pub fn name_after_models(&mut self, follow: &mut Option<String>) {
        let is_vague =
            |(member, name): (&Member, String)| member.actor.name.is_none() && !name.starts_with(&member.model.name);
        let vague = Vec::from_iter(self.members.iter().zip(self.names()).map(is_vague));
        for index in (0..vague.len()).filter(|&index| vague[index]) {
            let own = self.members[index].model.name.clone();
            let numbered = (2..=vague.len()).map(|number| format!("{own} {number}"));
            _ = [own.clone()].into_iter().chain(numbered).any(|name| self.rename(index, &name, follow));
        }
    }

    /// Those who go by their models' names are numbered, and would take the number of one who has gone.
    fn keep_names(&mut self, names: Vec<String>) {
        while let Some(index) = self.names().iter().zip(&names).position(|(now, wanted)| now != wanted) {
            self.members[index].actor.name = Some(names[index].clone());
        }
    }

    /// Moves a member, with its own crowd. `place` is as [`Stage::place`] gives it.
    pub fn set_place(&mut self, index: usize, place: Place, stage: &Stage, crowd: &mut CrowdPlan) {
        self.pin(index, stage, crowd);
        self.members[index].actor.set_place(place);
        self.keep_front(stage);
    }

    /// Has a node of another member carry this one, at the size that it has. With none it stays where it is at `time`.
    /// Refuses a chain that leads round in a circle, or is too long.
    pub fn attach(&mut self, index: usize, socket: Option<(usize, usize)>, stage: &Stage, time: f64) -> bool {
        let in_world = |member: usize| stage.carrier(member, time) * stage.place(member);
        let Some((parent, node)) = socket else {
            let member = &mut self.members[index];
            if member.actor.attach.take().is_some() {
                member.actor.set_place(member.place_for(in_world(index)));
            }
            self.keep_front(stage);
            return true;
        };
        let mut changed = self.clone();
        let Some(bone) = self.members[parent].bones().own.get(node).cloned() else { return false };
        let actor = &mut changed.members[index].actor;
        actor.set_place(Place { scale: in_world(index).scale / in_world(parent).scale, ..Place::default() });
        let attach = Some(Attachment { to: self.names().swap_remove(parent), bone });
        *actor = Actor { attach, stage: None, crowd: CrowdPlan::default(), ..actor.clone() };
        let parents = changed.parents();
        let is_sound = (0..parents.len()).all(|member| Attachment::ends(&parents, member));
        if is_sound {
            // Without it, the document's crowd would close its ranks.
            if self.members[index].actor.fills_crowd() {
                changed.pin_line_up(stage);
            }
            *self = changed;
            self.keep_front(stage);
        }
        is_sound
    }

    /// The crowd that a member is in: its own, or the document's. For a stage or a prop, it is the first character's.
    pub fn crowd_mut<'a>(&'a mut self, index: usize, shared: &'a mut CrowdPlan) -> &'a mut CrowdPlan {
        let figure = [index].into_iter().chain(0..self.members.len()).find(|&index| self.members[index].is_figure());
        let own = figure.map(|index| &mut self.members[index].actor).filter(|actor| !actor.fills_crowd());
        own.map_or(shared, |actor| &mut actor.crowd)
    }

    /// A member and all that it carries, each after its parent.
    fn family(&self, index: usize) -> Vec<usize> {
        let (parents, mut family, mut next) = (self.parents(), vec![index], 0);
        while let Some(&parent) = family.get(next) {
            family.extend((0..parents.len()).filter(|&child| child != index && parents[child] == Some(parent)));
            next += 1;
        }
        family
    }

    /// Gives those in the document's crowd places of their own, if a change to this member would shift them. One who
    /// is alone in it takes the crowd along. A large, mixed crowd stays one.
    fn pin(&mut self, index: usize, stage: &Stage, crowd: &mut CrowdPlan) {
        let sharing = Vec::from_iter((0..self.members.len()).filter(|&index| self.members[index].actor.fills_crowd()));
        if !sharing.contains(&index) && !self.members[index].is_stage() {
            return;
        }
        if stage.is_line_up() {
            self.pin_line_up(stage);
        } else if let [only] = sharing[..] {
            let actor = &mut self.members[only].actor;
            actor.set_place(stage.place(only));
            actor.crowd = std::mem::take(crowd);
        }
    }

    /// Keeps those who stand side by side where they are. Their clips set their distance, so it would change with those.
    pub fn hold_places(&mut self, stage: &Stage) {
        if self.members.iter().filter(|member| member.actor.fills_crowd()).count() > 1 {
            self.pin_line_up(stage);
            self.keep_front(stage);
        }
    }

    fn pin_line_up(&mut self, stage: &Stage) {
        let sharing = self.members.iter_mut().enumerate().filter(|(_, member)| member.actor.fills_crowd());
        for (index, member) in sharing.filter(|_| stage.is_line_up()) {
            member.actor.set_place(stage.place(index));
            member.actor.start = stage.instance(index, 0.0).map_or(member.actor.start, |first| first.time_offset);
        }
    }
}
