//! A document's actors, loaded.

use super::{Actor, CrowdKind, Error, names};
use crate::{
    import,
    model::{Controls, Model, Pose},
    scene::walk_clip,
};
use glam::Vec2;
use rayon::prelude::*;
use std::{
    collections::BTreeMap,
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
    pub clip: Option<usize>,
    /// The files that its last clips came from, in order.
    pub motions: Vec<PathBuf>,
    /// The pose file that was last read or written, and the pose in it.
    pub pose_file: Option<(PathBuf, Pose)>,
}

impl Cast {
    /// One model, as it comes.
    pub fn of(model: Model) -> Self {
        Self { members: vec![Member::new(model)], controls: vec![Controls::default()] }
    }

    pub fn load(actors: &[Actor], crowd: CrowdKind) -> Result<Self, Error> {
        let loaded = actors.par_iter().map(|actor| Member::load(actor, crowd));
        let (members, controls): (Vec<_>, _) = loaded.collect::<Result<_, _>>()?;
        names::check(&Vec::from_iter(actors.iter().zip(members.iter().map(|member| &*member.model))))?;
        Ok(Self { members, controls })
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

    /// Takes a member's model from a later version of it. Its clip and its pose carry over by name.
    pub fn renew(&mut self, index: usize, model: Arc<Model>) {
        /// The same index if it has the same name, as names may repeat.
        fn find<T>(old: &[T], index: usize, new: &[T], name: fn(&T) -> &str) -> Option<usize> {
            let same = |item: &T| name(item) == name(&old[index]);
            new.get(index).is_some_and(same).then_some(index).or_else(|| new.iter().position(same))
        }
        let member = &mut self.members[index];
        let (old, new) = (std::mem::replace(&mut member.model, model), &member.model);
        member.clip = member.clip.and_then(|clip| find(&old.clips, clip, &new.clips, |clip| &clip.name));
        for pose in self.controls[index].pose.iter_mut().chain(member.pose_file.as_mut().map(|(_, pose)| pose)) {
            let moved = |(&node, &offset)| Some((find(&old.nodes, node, &new.nodes, |node| &node.name)?, offset));
            *pose = pose.iter().filter_map(moved).collect();
        }
    }
}

impl Member {
    fn new(model: Model) -> Self {
        let clip = (!model.clips.is_empty()).then_some(0);
        Self { model: Arc::new(model), clip, motions: Vec::new(), pose_file: None }
    }

    fn open(file: Option<&Path>) -> Result<Self, Error> {
        Ok(Self::new(file.map_or_else(|| Ok(import::mascot()), import::load)?))
    }

    fn load(actor: &Actor, crowd: CrowdKind) -> Result<(Self, Controls), Error> {
        let mut member = Self::open(actor.model.as_deref())?;
        member.change_crowd(CrowdKind::Grid, crowd);
        let pose_folder = actor.pose.as_ref().filter(|path| path.is_dir());
        let motion = actor.motion.as_ref().or(pose_folder);
        motion.iter().try_for_each(|path| member.play(path))?;

        let model = Arc::make_mut(&mut member.model);
        if let Some(path) = actor.pose.as_ref().filter(|_| pose_folder.is_none()) {
            let (pose, warnings) = import::load_pose_and_warnings(path, model)?;
            model.warnings.extend(warnings);
            member.pose_file = Some((path.clone(), pose));
            // A pose is meant to be seen as it was saved, not on top of a clip.
            member.clip.take_if(|_| motion.is_none());
        }
        if let Some(wanted) = &actor.clip {
            member.clip = names::find_clip(model, wanted).unwrap_or_else(|| {
                let instead =
                    member.clip.map_or("stands still".into(), |own| format!("plays {:?}", model.clips[own].name));
                model.warnings.push(format!("it has no clip {wanted:?}, and {instead}"));
                member.clip
            });
        }
        let controls = Controls {
            morphs: actor.morphs.clone(),
            expressions: actor.expressions.clone(),
            look_at: actor.look_at.unwrap_or_default(),
            items: actor.items.clone(),
            pose: member.pose_file.clone().map(|(_, pose)| pose),
        };
        Ok((member, controls))
    }

    /// Takes the clip that suits another kind of crowd, unless it has been given one.
    pub fn change_crowd(&mut self, from: CrowdKind, to: CrowdKind) {
        let first = (!self.model.clips.is_empty()).then_some(0);
        let usual = |crowd| walk_clip(&self.model).filter(|_| crowd == CrowdKind::Wander).or(first);
        if self.clip == usual(from) {
            self.clip = usual(to);
        }
    }

    /// Reads its model and its motions again.
    pub fn reload(&self) -> Result<Arc<Model>, Error> {
        let mut member = Self::open(self.file().map(PathBuf::as_path))?;
        self.motions.iter().try_for_each(|path| member.play(path))?;
        Ok(member.model)
    }

    /// Adds the clip of a motion file, and plays it.
    pub fn play(&mut self, motion: &Path) -> Result<(), Error> {
        self.clip = Some(import::load_motion(motion, Arc::make_mut(&mut self.model))?);
        self.motions.push(motion.into());
        Ok(())
    }

    /// The model's file; the built-in character has none.
    pub fn file(&self) -> Option<&PathBuf> {
        self.model.sources.first()
    }

    /// The file of the clip that it plays, unless that is the model's own.
    pub fn motion(&self) -> Option<&PathBuf> {
        self.motions.get((self.clip? + self.motions.len()).checked_sub(self.model.clips.len())?)
    }

    fn actor(&self, controls: &Controls) -> Actor {
        /// A name that only another member has would be a mistake in this one's own settings.
        fn known<T: Copy>(model: &Model, kind: names::Kind, set: &BTreeMap<String, T>) -> BTreeMap<String, T> {
            set.iter().filter(|(name, _)| (kind.has)(model, name)).map(|(name, &value)| (name.clone(), value)).collect()
        }
        let model = &*self.model;
        let clip = self.clip.map_or(Actor::NO_CLIP.into(), |index| {
            let name = &model.clips[index].name;
            if names::find_clip(model, name) == Some(self.clip) { name.clone() } else { index.to_string() }
        });
        let pose_file = self.pose_file.as_ref().filter(|(_, pose)| controls.pose.as_ref() == Some(pose));
        Actor {
            model: self.file().cloned(),
            clip: self.motion().is_none().then_some(clip),
            motion: self.motion().cloned(),
            pose: pose_file.map(|(path, _)| path.clone()),
            morphs: known(model, names::MORPH, &controls.morphs),
            expressions: known(model, names::EXPRESSION, &controls.expressions),
            look_at: Some(controls.look_at).filter(|&gaze| gaze != Vec2::ZERO && names::has_gaze(model)),
            items: known(model, names::ITEM, &controls.items),
        }
    }
}
