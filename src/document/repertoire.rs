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
    /// Each file, with the clips that it added.
    motions: Vec<(PathBuf, Range<usize>)>,
    /// The clips that were made of others.
    mixes: Vec<(usize, Choice)>,
    /// The pose in the model's file, which would bend any clip.
    stored_pose: Option<Pose>,
}

impl Repertoire {
    pub fn new(model: &Model) -> Self {
        Self { stored_pose: model.pose.clone(), ..Self::default() }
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

    /// The file that one of the chosen clips came from, and its clips.
    pub fn motion(&self, choice: &Choice) -> Option<&(PathBuf, Range<usize>)> {
        self.motions.iter().rfind(|(_, clips)| choice.clips.iter().any(|clip| clips.contains(clip)))
    }
}
