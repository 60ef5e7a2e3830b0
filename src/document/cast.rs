//! A document's actors, loaded.

use super::{
    Actor, CrowdKind, Error, names,
    repertoire::{Choice, Repertoire},
};
use crate::{
    import::{self, Motion},
    model::{Controls, Model, Pose},
    scene::walk_clip,
};
use glam::Vec2;
use rayon::prelude::*;
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::Arc,
};

/// The models on stage, of which there is at least one, and what is set on each.
#[derive(Clone)]
pub struct Cast {
    pub members: Vec<Member>,
    /// By member, as a frame takes them.
    pub controls: Vec<Controls>,
}

/// One of the models on stage.
#[derive(Clone)]
pub struct Member {
    pub model: Arc<Model>,
    /// What it plays, which [`Member::choose`] sets.
    pub clip: Option<usize>,
    pub repertoire: Repertoire,
    pub physics: Option<bool>,
    /// The pose file that was last read or written, and the pose in it.
    pub pose_file: Option<(PathBuf, Pose)>,
    hair: bool,
}

impl Cast {
    /// One model, as it comes.
    pub fn of(model: Model) -> Self {
        Self { members: vec![Member::new(model)], controls: vec![Controls::default()] }
    }

    pub fn load(actors: &[Actor], crowd: CrowdKind) -> Result<Self, Error> {
        let files = BTreeSet::from_iter(actors.iter().flat_map(Actor::motions));
        let (motions, members) = rayon::join(
            || {
                files
                    .into_par_iter()
                    .map(|path| Ok((path, Motion::open(path)?)))
                    .collect::<Result<BTreeMap<_, _>, Error>>()
            },
            || {
                actors
                    .par_iter()
                    .map(|actor| Member::open(actor.model.as_deref(), actor.physics, actor.hair))
                    .collect::<Result<Vec<_>, _>>()
            },
        );
        let (members, motions) = (members?, motions?);
        let direct = |(member, actor): (Member, &Actor)| {
            member.direct(actor, &Vec::from_iter(actor.motions().map(|path| &motions[path])), crowd)
        };
        let loaded = members.into_par_iter().zip(actors).map(direct);
        let (members, controls): (Vec<_>, _) = loaded.collect::<Result<_, _>>()?;
        names::check(&Vec::from_iter(actors.iter().zip(members.iter().map(|member| &*member.model))))?;
        Ok(Self { members, controls })
    }

    /// Gives every humanoid the built-in clips to choose from, and lets one idle that its actor leaves at a bare rest.
    #[cfg(feature = "app")]
    pub fn enliven(mut self, actors: &[Actor]) -> Self {
        for (member, actor) in self.members.iter_mut().zip(actors) {
            member.add_built_in_clips();
            if member.clip.is_none() && actor.clips.is_empty() && actor.pose.is_none() && member.model.pose.is_none() {
                let idle = names::find_clip(&member.model, "idle").flatten();
                member.choose(Choice { clips: Vec::from_iter(idle), in_place: false });
            }
        }
        self
    }

    /// The actors that load as this cast, but for poses that are in no file.
    pub fn actors(&self) -> Vec<Actor> {
        self.members.iter().zip(&self.controls).map(|(member, controls)| member.actor(controls)).collect()
    }

    pub fn models(&self) -> Vec<Arc<Model>> {
        self.members.iter().map(|member| member.model.clone()).collect()
    }

    /// What was left out or repaired, each after its model's name.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let models = self.members.iter().map(|member| &member.model);
        models.flat_map(|model| model.warnings.iter().map(|warning| format!("{}: {warning}", model.name)))
    }

    /// Takes a member's model from a later version of it. Its clips and its pose carry over by name.
    pub fn renew(&mut self, index: usize, mut later: Member) {
        let member = &mut self.members[index];
        later.choose_as(member);
        later.pose_file = member.pose_file.take();
        let (old, new) = (std::mem::replace(member, later).model, &member.model);
        for pose in self.controls[index].pose.iter_mut().chain(member.pose_file.as_mut().map(|(_, pose)| pose)) {
            let moved = |(&node, &offset)| Some((find(&old.nodes, node, &new.nodes, |node| &node.name)?, offset));
            *pose = pose.iter().filter_map(moved).collect();
        }
    }
}

/// The same index if it has the same name, as names may repeat.
fn find<T>(old: &[T], index: usize, new: &[T], name: fn(&T) -> &str) -> Option<usize> {
    let same = |item: &T| name(item) == name(&old[index]);
    new.get(index).is_some_and(same).then_some(index).or_else(|| new.iter().position(same))
}

impl Member {
    fn new(model: Model) -> Self {
        let (clip, repertoire) = ((!model.clips.is_empty()).then_some(0), Repertoire::new(&model));
        Self { model: Arc::new(model), clip, repertoire, physics: None, pose_file: None, hair: false }
    }

    fn open(file: Option<&Path>, physics: Option<bool>, hair: bool) -> Result<Self, Error> {
        let mut model = model(file, hair)?;
        model.springs.retain(|_| physics != Some(false));
        Ok(Self { physics, hair, ..Self::new(model) })
    }

    /// Has it do what `actor` says. `motions` are the actor's.
    fn direct(mut self, actor: &Actor, motions: &[&Motion], crowd: CrowdKind) -> Result<(Self, Controls), Error> {
        let learnt = motions.iter().map(|motion| self.repertoire.learn(&mut self.model, motion));
        let learnt = learnt.collect::<Result<Vec<_>, _>>()?;
        if learnt.is_empty() && crowd == CrowdKind::Wander {
            if walk_clip(&self.model).is_none() {
                self.add_built_in_clips();
            }
            self.clip = walk_clip(&self.model).or(self.clip);
        }
        let mut clips = if learnt.is_empty() { Vec::from_iter(self.clip) } else { learnt };
        let mut posed_morphs = Vec::new();
        if let Some(path) = actor.pose.as_ref().filter(|path| !path.is_dir()) {
            let import::PoseFile { pose, morphs, warnings } = import::PoseFile::open(path, &self.model)?;
            posed_morphs = morphs;
            Arc::make_mut(&mut self.model).warnings.extend(warnings);
            self.pose_file = Some((path.clone(), pose));
            // A pose is meant to be seen as it was saved, not on top of a clip.
            clips.retain(|_| !motions.is_empty());
        }
        let clips = self.find_clips(&actor.clips, clips);
        self.choose(Choice { clips, in_place: actor.in_place });
        let controls = Controls {
            morphs: posed_morphs.into_iter().chain(actor.morphs.clone()).collect(),
            expressions: actor.expressions.clone(),
            look_at: actor.look_at.unwrap_or_default(),
            items: actor.items.clone(),
            pose: self.pose_file.clone().map(|(_, pose)| pose),
            ..Default::default()
        };
        Ok((self, controls))
    }

    /// Those of the `wanted` clips that it has, or else the `usual` ones.
    fn find_clips(&mut self, wanted: &[String], usual: Vec<usize>) -> Vec<usize> {
        if wanted.iter().any(|name| self.repertoire.find(&self.model, name).is_none()) {
            self.add_built_in_clips();
        }
        let found: Vec<_> = wanted.iter().map(|name| self.repertoire.find(&self.model, name)).collect();
        let clips =
            if found.iter().any(Option::is_some) { found.iter().flatten().flatten().copied().collect() } else { usual };
        for (name, _) in wanted.iter().zip(&found).filter(|(_, found)| found.is_none()) {
            let instead =
                clips.last().map_or("stands still".into(), |&own| format!("plays {:?}", self.model.clips[own].name));
            Arc::make_mut(&mut self.model).warnings.push(format!("it has no clip {name:?}, and {instead}"));
        }
        clips
    }

    fn add_built_in_clips(&mut self) {
        import::add_built_in_clips(Arc::make_mut(&mut self.model));
    }

    pub fn choice(&self) -> Choice {
        self.repertoire.choice(self.clip)
    }

    pub fn choose(&mut self, choice: Choice) {
        self.clip = self.repertoire.arrange(&mut self.model, choice);
    }

    /// Plays what another version of it plays.
    fn choose_as(&mut self, other: &Self) {
        let Choice { clips, in_place } = other.choice();
        let clips =
            clips.into_iter().filter_map(|clip| find(&other.model.clips, clip, &self.model.clips, |clip| &clip.name));
        self.choose(Choice { clips: clips.collect(), in_place });
    }

    /// Takes the clip that suits another kind of crowd, unless it has been given one.
    #[cfg(feature = "app")]
    pub fn change_crowd(&mut self, from: CrowdKind, to: CrowdKind) {
        let first = (!self.model.clips.is_empty()).then_some(0);
        let usual = |crowd| walk_clip(&self.model).filter(|_| crowd == CrowdKind::Wander).or(first);
        if self.clip == usual(from) {
            self.choose(Choice { clips: Vec::from_iter(usual(to)), in_place: false });
        }
    }

    /// Reads its model and its motions again.
    pub fn reload(&self) -> Result<Self, Error> {
        let mut member = Self::open(self.file().map(PathBuf::as_path), self.physics, self.hair)?;
        for path in self.repertoire.files() {
            member.repertoire.learn(&mut member.model, &Motion::open(path)?)?;
        }
        member.add_built_in_clips();
        member.choose_as(self);
        Ok(member)
    }

    /// Adds the clips of a motion, and plays the first. One for the face plays along with the others.
    #[cfg(feature = "app")]
    pub fn play(&mut self, motion: &Motion) -> Result<(), Error> {
        let (Choice { clips, in_place }, first) = (self.choice(), self.repertoire.learn(&mut self.model, motion)?);
        self.choose(Choice { clips: self.repertoire.joined(&self.model, clips, first), in_place });
        Ok(())
    }

    /// The model's file; the built-in character has none.
    pub fn file(&self) -> Option<&PathBuf> {
        self.model.sources.first()
    }

    /// The files of the clips that it plays, but for the model's own.
    pub fn motions(&self) -> Vec<PathBuf> {
        self.repertoire.motions(&self.choice()).into_iter().map(|(path, _)| path.clone()).collect()
    }

    fn actor(&self, controls: &Controls) -> Actor {
        /// A name that only another member has would be a mistake in this one's own settings.
        fn known<T: Copy>(model: &Model, kind: names::Kind, set: &BTreeMap<String, T>) -> BTreeMap<String, T> {
            set.iter().filter(|(name, _)| (kind.has)(model, name)).map(|(name, &value)| (name.clone(), value)).collect()
        }
        let model = &*self.model;
        let (choice, motions) = (self.choice(), self.repertoire.motions(&self.choice()));
        let word = |&index: &usize| {
            let name = &model.clips[index].name;
            let mut own = motions.iter().rev().flat_map(|(_, clips)| clips.clone());
            let meant =
                own.find(|&clip| model.clips[clip].name == *name).map(Some).or_else(|| names::find_clip(model, name));
            if meant == Some(Some(index)) {
                name.clone()
            } else {
                self.repertoire.index_afresh(&choice, index).to_string()
            }
        };
        let clips = match choice.clips[..] {
            [] => vec![Actor::NO_CLIP.into()],
            _ if motions.iter().map(|(_, clips)| &clips.start).eq(&choice.clips) => Vec::new(),
            _ => choice.clips.iter().map(word).collect(),
        };
        let pose_file = self.pose_file.as_ref().filter(|(_, pose)| controls.pose.as_ref() == Some(pose));
        Actor {
            model: self.file().cloned(),
            clips,
            in_place: choice.in_place,
            physics: self.physics,
            motions: self.motions(),
            pose: pose_file.map(|(path, _)| path.clone()),
            morphs: known(model, names::MORPH, &controls.morphs),
            expressions: known(model, names::EXPRESSION, &controls.expressions),
            look_at: Some(controls.look_at).filter(|&gaze| gaze != Vec2::ZERO && names::has_gaze(model)),
            items: known(model, names::ITEM, &controls.items),
            hair: self.hair,
        }
    }
}

fn model(file: Option<&Path>, hair: bool) -> Result<Model, Error> {
    match (file, hair) {
        (None, false) => Ok(import::mascot()),
        (None, true) => Ok(import::mascot_with_hair()),
        (Some(file), false) => Ok(import::load(file)?),
        (Some(file), true) => {
            Err(Error::Lacking(format!("--hair is for the built-in character, not {}", file.display())))
        }
    }
}
