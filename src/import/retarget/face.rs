//! A motion's expressions and gaze, baked into tracks of morphs and eye bones.

use super::source::{Source, sample_times};
use crate::{
    import::error::Result,
    model::{Avatar, Clip, Expression, Model, Target, Track, limits},
};
use glam::{EulerRot, Quat, Vec2, Vec4};
use rustc_hash::FxHashMap;
use std::{borrow::Cow, collections::BTreeMap};

/// What the morphs of VRM's expressions are called in MMD, VRoid, ARKit and lip sync for games. The first entry that
/// a model has counts, and one with a `+` takes two morphs.
const ALIASES: [(&str, &str); 8] = [
    ("aa", "あ Fcl_MTH_A viseme_aa vrc.v_aa a jawOpen mouthOpen"),
    ("ih", "い Fcl_MTH_I viseme_I vrc.v_ih i"),
    ("ou", "う Fcl_MTH_U viseme_U vrc.v_ou u mouthPucker"),
    ("ee", "え Fcl_MTH_E viseme_E vrc.v_e e"),
    ("oh", "お Fcl_MTH_O viseme_O vrc.v_oh o mouthFunnel"),
    ("blink", "まばたき Fcl_EYE_Close eyeBlinkLeft+eyeBlinkRight eyesClosed"),
    ("blinkLeft", "ウィンク２ ウィンク Fcl_EYE_Close_L eyeBlinkLeft blink_l"),
    ("blinkRight", "ｳｨﾝｸ２右 ウィンク右 Fcl_EYE_Close_R eyeBlinkRight blink_r"),
];

/// How far each opens the mouth, for a face that has only one way to.
pub(super) const VOWELS: [(&str, f32); 5] = [("aa", 1.0), ("ih", 0.3), ("ou", 0.4), ("ee", 0.6), ("oh", 0.8)];

/// Expressions by name, with their weights.
pub(super) type Expressions<'a> = [(&'a String, Track)];

/// Those that `clip` plays, from the tracks that `count`.
pub(super) fn expressions<'a>(
    source: &'a Source,
    clip: &Clip,
    count: impl Fn(Target) -> bool,
) -> Vec<(&'a String, Track)> {
    let by_target: FxHashMap<Target, &Track> = clip.tracks.iter().map(|track| (track.target, track)).collect();
    let sum = |parts: &'a [(String, Target)]| {
        let targets = parts.iter().map(|part| part.1).filter(|&target| count(target));
        let track = match Vec::from_iter(targets.filter_map(|target| Some((*by_target.get(&target)?, 1.0))))[..] {
            [(only, _)] => only.clone(),
            ref several => Track::of_sum(parts[0].1, several, Vec4::splat)?,
        };
        Some((&parts[0].0, track))
    };
    source.expressions.chunk_by(|a, b| a.0 == b.0).filter_map(sum).collect()
}

/// An expression may move a morph that also plays by its name, and then adds to it.
pub(super) fn add(clip: &mut Clip, track: Track) {
    match clip.tracks.iter_mut().find(|own| own.target == track.target && track.target.node().is_none()) {
        Some(own) => {
            let sum = Track::of_sum(track.target, &[(own, 1.0), (&track, 1.0)], |sum| Vec4::splat(sum.min(1.0)));
            *own = sum.unwrap_or(track);
        }
        None => clip.tracks.push(track),
    }
}

pub(super) fn tracks(source: &Source, clip: &Clip, expressions: &Expressions, model: &Model) -> Result<Vec<Track>> {
    let avatar = model.avatar.as_ref().map_or_else(|| Cow::Owned(face_by_names(model)), Cow::Borrowed);
    let inputs: Vec<Option<&Track>> = avatar.by_expression(expressions.iter().map(|(name, track)| (*name, track)));
    let gaze = clip.tracks.iter().rfind(|track| Some(track.target) == source.gaze);
    let gaze_at = |time: f32| {
        let turn = gaze.map_or(Quat::IDENTITY, |track| Quat::from_vec4(track.sample(time)));
        let (left, down, _) = turn.to_euler(EulerRot::YXZ);
        Vec2::new(left.to_degrees(), -down.to_degrees())
    };
    let all: Vec<&Track> = inputs.iter().flatten().copied().chain(gaze).collect();
    if all.is_empty() {
        return Ok(Vec::new());
    }
    // Binary expressions and overrides make jumps between keys.
    let times = sample_times(clip, &all, true)?;
    let cost = avatar.expressions.iter().map(|expression| 1 + expression.morphs.len()).sum::<usize>();
    limits::KEYS.check(times.len().saturating_mul(cost.div_ceil(4)))?;

    let mut morphs: BTreeMap<usize, Vec<f32>> = BTreeMap::new();
    for (key, &time) in times.iter().enumerate() {
        let asked = inputs.iter().map(|track| track.map(|track| track.sample(time).x)).collect();
        for (index, weight) in avatar.expression_weights(asked, gaze_at(time)).into_iter().enumerate() {
            let Some(weight) = weight.filter(|&weight| weight > 0.0) else { continue };
            for &(morph, share) in &avatar.expressions[index].morphs {
                morphs.entry(morph).or_insert_with(|| vec![0.0; times.len()])[key] += weight * share;
            }
        }
    }

    let morph_track = |(morph, weights): (usize, Vec<f32>)| {
        Track::linear(Target::Morph(morph), &times, weights.into_iter().map(Vec4::splat))
    };
    let mut tracks: Vec<Track> = morphs.into_iter().map(morph_track).collect();
    for eye in model.eyes().iter().filter(|_| gaze.is_some()) {
        let rotation = |&time: &f32| (model.nodes[eye.node].rest.rotation * eye.turn(gaze_at(time))).into();
        tracks.push(Track::linear(Target::Rotation(eye.node), &times, times.iter().map(rotation)));
    }
    Ok(tracks)
}

/// For a model that is no avatar, an expression for each name that its morphs have, and for each alias.
fn face_by_names(model: &Model) -> Avatar {
    let mut morphs: BTreeMap<&str, Vec<_>> = BTreeMap::new();
    for (index, morph) in model.morphs.iter().enumerate() {
        morphs.entry(&morph.name).or_default().push((index, 1.0));
    }
    // VRoid puts the mesh's name first.
    let named = |wanted: &str| {
        let is_wanted = |name: &str| name.eq_ignore_ascii_case(wanted) || wanted.len() > 8 && name.ends_with(wanted);
        morphs.iter().find(|(name, _)| is_wanted(name)).map(|(_, morphs)| morphs.clone())
    };
    let aliased = |(name, aliases): (&'static str, &str)| {
        let mut spellings = [name].into_iter().chain(aliases.split(' '));
        Some((name, spellings.find_map(|alias| alias.split('+').map(named).collect::<Option<Vec<_>>>())?.concat()))
    };
    morphs.extend(Vec::from_iter(ALIASES.into_iter().filter_map(aliased)));
    if let Some(open) = morphs.get("aa").cloned() {
        for (vowel, share) in VOWELS {
            morphs.entry(vowel).or_insert_with(|| open.iter().map(|&(morph, _)| (morph, share)).collect());
        }
    }
    let expression = |(name, morphs): (&str, _)| Expression { name: name.into(), morphs, ..Expression::default() };
    Avatar { expressions: morphs.into_iter().map(expression).collect(), ..Avatar::default() }
}
