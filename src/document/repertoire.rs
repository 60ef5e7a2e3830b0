//! The clips that a model has gained on stage, and which of them it plays.

use super::{Actor, names};
use crate::{
    import::{self, Motion},
    model::{Clip, Model, Pose},
};
use std::{ops::Range, path::PathBuf, sync::Arc};

/// Clips that play together.
#[derive(Clone, Default, PartialEq)]
pub struct Choice {
    /// With none, the model rests.
    pub clips: Vec<usize>,
    pub in_place: bool,
}

/// Where those of a model's clips came from that are not in its file.
#[derive(Clone, Default)]
pub struct Repertoire {
    /// How many are in its file.
    own_clips: usize,
    /// Each file, with the clips that it added.
    motions: Vec<(PathBuf, Range<usize>)>,
    /// The clips that were made of others.
    mixes: Vec<(usize, Choice)>,
    /// The pose in the model's file, which would bend any clip.
    stored_pose: Option<Pose>,
}

impl Repertoire {
    pub fn new(model: &Model) -> Self {
        Self { own_clips: model.clips.len(), stored_pose: model.pose.clone(), ..Self::default() }
    }

    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.motions.iter().map(|(path, _)| path)
    }

    /// Returns the index of the motion's first clip.
    pub fn learn(&mut self, model: &mut Arc<Model>, motion: &Motion) -> Result<usize, import::Error> {
        let added = motion.add_to(Arc::make_mut(model))?;
        self.motions.push((motion.path().into(), added.clone()));
        Ok(added.start)
    }

    /// The clips that can be chosen.
    pub fn clips(&self, model: &Model) -> impl Iterator<Item = usize> + use<'_> {
        (0..model.clips.len()).filter(|&clip| self.mixes.iter().all(|(mix, _)| *mix != clip))
    }

    /// What an entry of [`Actor::clips`] stands for. Where names are alike, the latest motion's clip is meant.
    pub fn find(&self, model: &Model, wanted: &str) -> Option<Option<usize>> {
        let mut learnt = self.motions.iter().rev().flat_map(|(_, clips)| clips.clone());
        let is_name = wanted != Actor::NO_CLIP && wanted.parse::<usize>().is_err();
        learnt
            .find(|&clip| is_name && model.clips[clip].name == wanted)
            .map(Some)
            .or_else(|| names::find_clip(model, wanted))
    }

    /// The one clip that plays `choice`, which the model gains if it has none yet.
    pub fn arrange(&mut self, model: &mut Arc<Model>, choice: Choice) -> Option<usize> {
        let pose = self.stored_pose.as_ref().filter(|_| choice.clips.is_empty());
        if model.pose.as_ref() != pose {
            Arc::make_mut(model).pose = pose.cloned();
        }
        if choice.clips.len() <= usize::from(!choice.in_place) {
            return choice.clips.first().copied();
        }
        let made = self.mixes.iter().find(|(_, made)| *made == choice).map(|&(clip, _)| clip);
        made.or_else(|| {
            let mut mix = Clip::together(&Vec::from_iter(choice.clips.iter().map(|&clip| &model.clips[clip])));
            if choice.in_place {
                mix = Clip { name: format!("{} (in place)", mix.name), ..model.in_place(&mix) };
            }
            self.mixes.push((model.clips.len(), choice));
            Arc::make_mut(model).clips.push(mix);
            Some(model.clips.len() - 1)
        })
    }

    /// The reverse of [`Self::arrange`].
    pub fn choice(&self, clip: Option<usize>) -> Choice {
        let mix = self.mixes.iter().find(|&&(mix, _)| Some(mix) == clip);
        mix.map_or(Choice { clips: Vec::from_iter(clip), in_place: false }, |(_, choice)| choice.clone())
    }

    /// The files that the chosen clips came from, in their order, and each one's clips.
    pub fn motions(&self, choice: &Choice) -> Vec<&(PathBuf, Range<usize>)> {
        let mut motions = Vec::new();
        for motion in choice.clips.iter().filter_map(|&clip| self.motion(clip)) {
            if !motions.contains(&motion) {
                motions.push(motion);
            }
        }
        motions
    }

    fn motion(&self, clip: usize) -> Option<&(PathBuf, Range<usize>)> {
        self.motions.iter().find(|(_, clips)| clips.contains(&clip))
    }

    /// The index of a chosen clip in a model that has learnt only the chosen motions.
    pub fn index_afresh(&self, choice: &Choice, clip: usize) -> usize {
        let mut learnt = self.motions(choice).into_iter().flat_map(|(_, clips)| clips.clone());
        learnt.position(|other| other == clip).map_or(clip, |place| self.own_clips + place)
    }

    /// What plays once the clip `new` has come to those that are `playing`. One for the face joins them. One for the
    /// body takes their place, but for a face that is still waiting for its dance.
    #[cfg(feature = "app")]
    pub fn joined(&self, model: &Model, mut playing: Vec<usize>, new: usize) -> Vec<usize> {
        let file = |clip: usize| self.motion(clip).map(|(path, _)| path);
        let dances = |clip: usize| model.moves_figure(&model.clips[clip]);
        playing.retain(|&clip| file(clip) != file(new));
        if dances(new) {
            let had_dance = playing.iter().any(|&clip| file(clip).is_some() && dances(clip));
            playing.retain(|&clip| file(clip).is_some() && !had_dance);
            playing.insert(0, new);
        } else {
            playing.push(new);
        }
        playing
    }
}
