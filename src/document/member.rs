//! One of a document's actors, loaded.

use super::{
    Actor, CrowdKind, Error,
    bones::BoneNames,
    names,
    repertoire::{Choice, Repertoire},
    shape::Shape,
};
use crate::{
    import::{self, Motion, Slices},
    model::{Controls, Model, Pose},
    scene::{Place, walk_clip},
};
use glam::Vec2;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// One of the models on stage.
#[derive(Clone)]
pub struct Member {
    /// Its name, place, timing and crowd. Its clips and controls are those that it was loaded with, and
    /// [`Cast::actors`](super::Cast::actors) has the present ones.
    pub actor: Actor,
    pub model: Arc<Model>,
    /// What it plays, which [`Member::choose`] sets.
    pub clip: Option<usize>,
    pub repertoire: Repertoire,
    /// The pose file that was last read or written, and the pose in it.
    pub pose_file: Option<(PathBuf, Pose)>,
    /// What its actor names and could not be had.
    pub lacks: Vec<String>,
    /// What it plays in place of clips that could not be had. Its actor keeps those until it is given others.
    pub(super) makeshift: Option<Choice>,
    pose_file_is_missing: bool,
    is_missing: bool,
    pub(super) shape: Arc<Shape>,
}

impl PartialEq for Member {
    fn eq(&self, other: &Self) -> bool {
        self.plays_as(other) && self.actor == other.actor && self.pose_file == other.pose_file
    }
}

/// The same index if it has the same name, as names may repeat.
fn find<T>(old: &[T], index: usize, new: &[T], name: fn(&T) -> &str) -> Option<usize> {
    let same = |item: &T| name(item) == name(&old[index]);
    new.get(index).is_some_and(same).then_some(index).or_else(|| new.iter().position(same))
}

impl Member {
    pub(super) fn new(actor: Actor, model: Model) -> Self {
        Self {
            actor,
            clip: (!model.clips.is_empty()).then_some(0),
            repertoire: Repertoire::new(&model),
            model: Arc::new(model),
            pose_file: None,
            lacks: Vec::new(),
            makeshift: None,
            pose_file_is_missing: false,
            is_missing: false,
            shape: Arc::default(),
        }
    }

    /// Reads the actor's model, and nothing else yet.
    pub(super) fn open(actor: &Actor) -> Result<Self, Error> {
        let mut model = model(actor.model.as_deref(), actor.hair)?;
        model.springs.retain(|_| actor.physics != Some(false));
        Ok(Self::new(actor.clone(), model))
    }

    /// Holds the place of an actor whose model could not be read. It is never drawn.
    pub(super) fn missing(actor: &Actor, cause: &Error) -> Self {
        let (positions, triangles) = (&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[[0, 1, 2]]);
        let name = Actor::names([actor].into_iter()).concat();
        let model = import::from_slices(&name, Slices { positions, triangles, ..Slices::default() });
        let model =
            Model { sources: Vec::from_iter(actor.model.clone()), ..model.expect("a triangle is a valid mesh") };
        let (lacks, makeshift) = (vec![cause.to_string()], Some(Choice::default()));
        Self { lacks, makeshift, is_missing: true, ..Self::new(actor.clone(), model) }
    }

    pub fn is_missing(&self) -> bool {
        self.is_missing
    }

    pub fn is_stage(&self) -> bool {
        self.actor.is_stage()
    }

    /// Whether it is a character that can be drawn, and neither a stage nor a prop.
    pub fn is_figure(&self) -> bool {
        self.actor.is_figure() && !self.is_missing
    }

    /// Where its model's own axes are. A character with a place faces its +Z, whichever way its file does.
    pub(super) fn stance(&self) -> Place {
        let place = self.actor.place();
        let is_turned = self.actor.is_figure() && !self.actor.fills_crowd();
        if is_turned { Place { rotation: place.rotation * self.model.facing().inverse(), ..place } } else { place }
    }

    /// The place that gives a character this [stance](Self::stance).
    pub(super) fn place_for(&self, stance: Place) -> Place {
        Place { rotation: stance.rotation * self.model.facing(), ..stance }
    }

    pub(super) fn plays_as(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.model, &other.model) && self.clip == other.clip
    }

    /// The largest extent of its figure at rest, in its own units.
    pub fn size(&self) -> f32 {
        self.shape.size(&self.model)
    }

    pub fn bones(&self) -> &BoneNames {
        self.shape.bones(&self.model)
    }

    /// Has it do as much as it can of what its actor says, and returns what it could not. `motions` are the
    /// actor's, and `crowd` is the document's.
    pub(super) fn direct(&mut self, motions: &[Result<&Motion, String>], crowd: CrowdKind) -> Vec<Error> {
        if self.is_missing {
            return Vec::new();
        }
        let (actor, mut faults, mut learnt) = (self.actor.clone(), Vec::new(), Vec::new());
        for motion in motions {
            match motion.as_ref().map(|motion| self.repertoire.learn(&mut self.model, motion)) {
                Ok(Ok(clip)) => learnt.push(clip),
                Ok(Err(fault)) => faults.push(fault.into()),
                Err(cause) => self.lacks.push(cause.clone()),
            }
        }
        let has_all_motions = learnt.len() == motions.len();
        let crowd = if actor.fills_crowd() { crowd } else { actor.crowd.kind };
        if learnt.is_empty() && crowd == CrowdKind::Wander {
            if walk_clip(&self.model).is_none() {
                self.add_built_in_clips();
            }
            self.clip = walk_clip(&self.model).or(self.clip);
        }
        let mut clips = if learnt.is_empty() { Vec::from_iter(self.clip) } else { learnt };
        let pose_file = actor.pose.as_ref().filter(|path| !path.is_dir());
        // A pose is meant to be seen as it was saved, not on top of a clip.
        clips.retain(|_| !motions.is_empty() || pose_file.is_none() && actor.bones.is_none());
        faults.extend(pose_file.and_then(|path| self.read_pose(path).err()));
        faults.extend(self.lost_bones());
        let clips = self.find_clips(&actor.clips, clips);
        self.choose(Choice { clips, in_place: actor.in_place });
        let has_all_clips = actor.clips.iter().all(|name| self.repertoire.find(&self.model, name).is_some());
        self.makeshift = (!has_all_motions || !has_all_clips).then(|| self.choice());
        self.lacks.extend(faults.iter().map(Error::to_string));
        faults
    }

    fn read_pose(&mut self, path: &Path) -> Result<(), Error> {
        let file = import::PoseFile::open(path, &self.model).inspect_err(|_| self.pose_file_is_missing = true)?;
        Arc::make_mut(&mut self.model).warnings.extend(file.warnings);
        self.pose_file = Some((path.into(), file.pose));
        self.actor.morphs = file.morphs.into_iter().chain(self.actor.morphs.clone()).collect();
        Ok(())
    }

    /// Names the first of its actor's bones that the model lacks.
    fn lost_bones(&self) -> Option<Error> {
        self.actor
            .bones
            .as_ref()?
            .keys()
            .find(|bone| self.bones().find(bone).is_none())
            .map(|lost| self.unknown_bone(lost))
    }

    pub(super) fn unknown_bone(&self, name: &str) -> Error {
        names::unknown("bone", name, &[&self.model], self.bones().all().collect())
    }

    /// Those that its actor says.
    pub(super) fn first_controls(&self) -> Controls {
        let Actor { morphs, expressions, look_at, items, bones, .. } = self.actor.clone();
        let mut pose = self.pose_file.clone().map(|(_, pose)| pose);
        if let Some(bones) = bones {
            pose.get_or_insert_default().extend(self.bones().pose(&bones));
        }
        Controls { morphs, expressions, look_at: look_at.unwrap_or_default(), items, pose, ..Default::default() }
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

    pub(super) fn add_built_in_clips(&mut self) {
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

    /// Whether it still plays what stands in for clips that could not be had.
    pub(super) fn makes_do(&self) -> bool {
        self.makeshift.as_ref().is_some_and(|makeshift| *makeshift == self.choice())
    }

    /// Reads its model and its motions again, and those that were missing too.
    pub fn reload(&self) -> Result<Self, Error> {
        let mut member = match Self::open(&self.actor) {
            Err(_) if self.is_missing => return Ok(self.clone()),
            member => member?,
        };
        if self.makes_do() {
            let motions = Vec::from_iter(self.actor.motions().map(|path| Motion::open(path)));
            let motions = motions.iter().map(|motion| motion.as_ref().map_err(ToString::to_string));
            member.direct(&Vec::from_iter(motions), CrowdKind::Grid);
            member.add_built_in_clips();
            return Ok(member);
        }
        for path in self.repertoire.files() {
            member.repertoire.learn(&mut member.model, &Motion::open(path)?)?;
        }
        member.add_built_in_clips();
        member.choose_as(self);
        Ok(member)
    }

    /// Takes its model from a `later` version of it. Its clips and its pose carry over by name, and its actor keeps
    /// those that the new model lacks.
    pub(super) fn renew(&mut self, controls: &mut Controls, mut later: Self) {
        if self.is_missing {
            later.actor = Actor { morphs: later.actor.morphs, ..self.actor.clone() };
            (*controls, *self) = (later.first_controls(), later);
            return;
        }
        let now = self.to_actor(controls);
        later.actor = Actor { clips: now.clips, motions: now.motions, pose: now.pose, ..self.actor.clone() };
        if !self.makes_do() {
            later.choose_as(self);
            later.makeshift = (later.choice().clips.len() < self.choice().clips.len()).then(|| later.choice());
        }
        let (old, new) = (self.shape.bones(&self.model), later.shape.bones(&later.model));
        later.actor.bones = controls.pose.as_ref().map(|pose| old.bones(pose, self.actor.bones.as_ref()));
        controls.pose = later.actor.bones.as_ref().map(|bones| new.pose(bones));
        later.pose_file = self.pose_file.take().map(|(path, pose)| (path, new.pose(&old.bones(&pose, None))));
        later.pose_file_is_missing = self.pose_file_is_missing;
        later
            .lacks
            .extend(later.lost_bones().map(|fault| fault.to_string()).filter(|fault| !later.lacks.contains(fault)));
        *self = later;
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

    /// The actor that loads as it is now, under `controls`.
    pub(super) fn to_actor(&self, controls: &Controls) -> Actor {
        let mut actor = self.actor.clone();
        if self.is_missing {
            return actor;
        }
        (actor.clips, actor.motions, actor.in_place) = match self.makes_do() {
            true => (actor.clips, self.actor.motions().cloned().collect(), actor.in_place),
            false => (self.clip_names(), self.motions(), self.choice().in_place),
        };
        let is_under =
            |file: &Pose| controls.pose.as_ref().is_some_and(|pose| file.keys().all(|node| pose.contains_key(node)));
        let file = self.pose_file.as_ref().filter(|(_, pose)| is_under(pose));
        let mut own = controls.pose.clone().unwrap_or_default();
        own.retain(|node, offset| file.is_none_or(|(_, pose)| pose.get(node) != Some(offset)));
        let bones = (!own.is_empty() || actor.bones.is_some()).then(|| self.bones().bones(&own, actor.bones.as_ref()));
        // An empty pose is worth saying where it replaces the one in the model's file.
        let clears = controls.pose.is_some() && file.is_none() && self.model.pose.is_some();
        Actor {
            pose: file
                .map(|(path, _)| path.clone())
                .or(actor.pose.filter(|_| self.pose_file_is_missing && self.pose_file.is_none())),
            bones: Some(bones.unwrap_or_default()).filter(|bones| clears || !bones.is_empty()),
            morphs: controls.morphs.clone(),
            expressions: controls.expressions.clone(),
            look_at: Some(controls.look_at).filter(|&gaze| gaze != Vec2::ZERO),
            items: controls.items.clone(),
            ..actor
        }
    }

    /// What [`Actor::clips`] has to say, beside [`Self::motions`].
    fn clip_names(&self) -> Vec<String> {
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
        match choice.clips[..] {
            [] => vec![Actor::NO_CLIP.into()],
            _ if motions.iter().map(|(_, clips)| &clips.start).eq(&choice.clips) => Vec::new(),
            _ => choice.clips.iter().map(word).collect(),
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
