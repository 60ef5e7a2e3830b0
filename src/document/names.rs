//! Finds the clips, morphs, items and expressions that actors name.

use super::{Actor, Error};
use crate::model::{Item, Model};
use std::collections::BTreeMap;

/// A kind of thing that models have by name.
struct Kind {
    word: &'static str,
    wanted: fn(&Actor) -> Vec<&String>,
    has: fn(&Model, &str) -> bool,
    names: fn(&Model) -> Vec<&str>,
}

const CLIP: Kind = Kind {
    word: "clip",
    wanted: |actor| actor.clips.iter().collect(),
    has: |model, name| find_clip(model, name).is_some(),
    names: |model| model.clips.iter().map(|clip| &*clip.name).collect(),
};
const MORPH: Kind = Kind {
    word: "morph target",
    wanted: |actor| actor.morphs.keys().collect(),
    has: |model, name| model.morphs.iter().any(|morph| morph.name == name),
    names: |model| model.morphs.iter().map(|morph| &*morph.name).collect(),
};
const ITEM: Kind = Kind {
    word: "item",
    wanted: |actor| actor.items.keys().collect(),
    has: |model, name| model.items.iter().flat_map(Item::names).any(|known| known == name),
    names: |model| model.items.iter().flat_map(Item::names).collect(),
};
const EXPRESSION: Kind = Kind {
    word: "expression",
    wanted: |actor| actor.expressions.keys().collect(),
    has: |model, name| model.avatar.iter().any(|avatar| avatar.expression(name).is_some()),
    names: |model| model.avatar.iter().flat_map(|avatar| &avatar.expressions).map(|face| &*face.name).collect(),
};

/// What one of [`Actor::clips`] comes to, if the model has it: an index, or the rest pose.
pub fn find_clip(model: &Model, wanted: &str) -> Option<Option<usize>> {
    let by_name = |same: fn(&str, &str) -> bool| model.clips.iter().position(|clip| same(&clip.name, wanted));
    let by_index = wanted.parse().ok().filter(|&index: &usize| index < model.clips.len());
    match wanted {
        Actor::NO_CLIP => Some(None),
        _ => by_index.or_else(|| by_name(str::eq)).or_else(|| by_name(str::eq_ignore_ascii_case)).map(Some),
    }
}

/// Leaves an actor only the morphs, expressions, items and gaze that its model has.
pub fn drop_unknown(actor: &mut Actor, model: &Model) {
    actor.morphs.retain(|name, _| (MORPH.has)(model, name));
    actor.expressions.retain(|name, _| (EXPRESSION.has)(model, name));
    actor.items.retain(|name, _| (ITEM.has)(model, name));
    actor.look_at.take_if(|_| !has_gaze(model));
}

fn has_gaze(model: &Model) -> bool {
    model.avatar.iter().any(|avatar| avatar.look_at.is_some())
}

/// The names that none of the actors who ask for them has, each with one who asks. In a mixed crowd, one is enough.
pub fn check(cast: &[(&Actor, &Model)]) -> Vec<(usize, Error)> {
    let mut faults = Vec::new();
    for kind in [CLIP, MORPH, ITEM, EXPRESSION] {
        let mut askers = BTreeMap::<_, Vec<_>>::new();
        for (index, (actor, _)) in cast.iter().enumerate() {
            (kind.wanted)(actor).into_iter().for_each(|name| askers.entry(name).or_default().push(index));
        }
        for (name, askers) in askers {
            let models = Vec::from_iter(askers.iter().map(|&index| cast[index].1));
            if !models.iter().any(|model| (kind.has)(model, name)) {
                let names = || models.iter().flat_map(|model| (kind.names)(model));
                faults
                    .extend(askers.iter().map(|&index| (index, unknown(kind.word, name, &models, names().collect()))));
            }
        }
    }
    let gazing = Vec::from_iter(cast.iter().enumerate().filter(|(_, (actor, _))| actor.look_at.is_some()));
    if !gazing.iter().any(|(_, (_, model))| has_gaze(model)) {
        let lacking =
            |model: &Model| format!("--look-at needs a VRM avatar whose eyes move, and {} is none", model.name);
        faults.extend(gazing.iter().map(|(index, (_, model))| (*index, Error::Lacking(lacking(model)))));
    }
    faults
}

/// Offers the names that there are.
pub fn unknown(kind: &str, wanted: &str, models: &[&Model], mut names: Vec<&str>) -> Error {
    const LISTED: usize = 12;
    let lister = if kind == "bone" { "export --joints" } else { "inspect" };
    names.sort_by_cached_key(|name| (strsim::levenshtein(name, wanted), *name));
    names.dedup();
    let offer = match names.len() {
        0 => "it has none".into(),
        1..=LISTED => format!("it has {}", names.join(", ")),
        count => {
            format!("the nearest of its {count} are {} (`inkhull {lister}` lists all)", names[..LISTED / 2].join(", "))
        }
    };
    let file = |model: &&Model| model.sources.first().map_or(model.name.clone(), |path| path.display().to_string());
    let files: Vec<_> = models.iter().map(file).collect();
    Error::Lacking(format!("{} has no {kind} {wanted:?}; {offer}", files.join(" with ")))
}
