//! Working a model's linkage into a clip, so that every bone has plain tracks.

use super::sdef_tracks;
use crate::{
    import::error::Result,
    model::{Clip, Linkage, Model, Posing, Rigid, Rule, Target, Track, limits::Limit},
};
use glam::{Quat, Vec3A, Vec4};
use rayon::prelude::*;
use std::collections::BTreeSet;

/// Samples a second.
pub(super) const RATE: f32 = 60.0;
const SAMPLES: Limit = Limit { max: 1 << 26, what: "samples of bones" };
const KEYS: Limit = Limit { max: 1 << 23, what: "keys of bones that follow others" };
const IK_STEPS: Limit = Limit { max: 1 << 29, what: "steps of IK" };

/// Adds what follows to clips that were made for other bones. The humanoid stays as they have it.
pub(in crate::import) fn with_dependents(model: &Model, mut clips: Vec<Clip>) -> Result<Vec<Clip>> {
    let Some(linkage) = &model.linkage else { return Ok(clips) };
    let is_body = model.body_nodes();
    let is_on = Vec::from_iter(linkage.rules.iter().map(|rule| !rule.moved().iter().any(|&node| is_body[node])));
    solve(model, linkage, &mut clips, |rule, _| is_on[rule])?;
    Ok(clips)
}

fn samples(clip: &Clip, stride: usize) -> usize {
    ((clip.duration * RATE - 0.01).ceil() as usize).div_ceil(stride).saturating_add(1)
}

/// How many samples one stands for. A model that is too much work is solved less often, and not refused.
fn stride(model: &Model, linkage: &Linkage, clips: &[Clip], outputs: usize) -> Result<usize> {
    let steps = linkage.rules.iter().map(|rule| if let Rule::Ik(ik) = rule { ik.steps() } else { 0 });
    let costs = [(SAMPLES, model.nodes.len() + linkage.bone_morphs.len()), (IK_STEPS, steps.sum()), (KEYS, outputs)];
    let total = |stride| clips.iter().map(|clip| samples(clip, stride)).fold(0, usize::saturating_add);
    // The other half is room for each clip's ends.
    let needed = costs.iter().map(|(limit, cost)| total(1).saturating_mul(*cost).div_ceil(limit.max / 2));
    let stride = needed.fold(1, usize::max);
    costs.iter().try_for_each(|(limit, cost)| limit.check(total(stride).saturating_mul(*cost)))?;
    Ok(stride)
}

/// `is_on` says whether a rule holds at a time.
pub(super) fn solve(
    model: &Model,
    linkage: &Linkage,
    clips: &mut [Clip],
    is_on: impl Fn(usize, f32) -> bool + Sync,
) -> Result<()> {
    let outputs = outputs(linkage, clips);
    let stride = stride(model, linkage, clips, outputs.len())?;
    clips.iter_mut().for_each(|clip| solve_clip(model, linkage, clip, &outputs, stride, &is_on));
    sdef_tracks::add(model, &linkage.blends, clips)?;
    clips.iter_mut().for_each(|clip| drop_resting(model, clip));
    Ok(())
}

fn solve_clip(
    model: &Model,
    linkage: &Linkage,
    clip: &mut Clip,
    outputs: &[Target],
    stride: usize,
    is_on: impl Fn(usize, f32) -> bool + Sync,
) {
    let (count, inputs) = (samples(clip, stride), inputs(model, linkage, clip));
    let solve_run = |samples: Vec<usize>| {
        let (mut posing, mut weights) = (Posing::new(&model.nodes), vec![0.0; model.morphs.len()]);
        let mut keys = vec![Vec::<(f32, Vec4)>::new(); outputs.len()];
        for time in samples.into_iter().map(|sample| (sample as f32 * stride as f32 / RATE).min(clip.duration)) {
            posing.offsets.fill(Rigid::default());
            for track in &inputs {
                match (track.target, track.sample(time)) {
                    (Target::Translation(node), at) => {
                        posing.offsets[node].shift = (at.truncate() - model.nodes[node].rest.translation).into();
                    }
                    (Target::Rotation(node), turn) => posing.offsets[node].turn = Quat::from_vec4(turn),
                    (Target::Morph(morph), weight) => weights[morph] = weight.x,
                    (Target::Scale(_), _) => {}
                }
            }
            linkage.apply(&mut posing, |morph| weights[morph], |rule| is_on(rule, time));
            for (keys, &target) in keys.iter_mut().zip(outputs) {
                push(keys, time, value(model, target, |node| posing.offsets[node]));
            }
        }
        keys
    };
    let runs: Vec<_> = (0..count).into_par_iter().chunks(256).map(solve_run).collect();
    let track = |(index, &target): (usize, &Target)| {
        let mut keys = Vec::new();
        runs.iter().flat_map(|run| &run[index]).for_each(|&(time, value)| push(&mut keys, time, value));
        let times = Vec::from_iter(keys.iter().map(|key| key.0));
        Track::linear(target, &times, keys.iter().map(|key| key.1)).held_if_still()
    };
    let solved: Vec<Track> = outputs.par_iter().enumerate().map(track).collect();
    let replaced = rustc_hash::FxHashSet::from_iter(outputs);
    clip.tracks.retain(|track| !replaced.contains(&track.target));
    clip.tracks.extend(solved);
}

/// What stays at rest is left to other clips.
pub(super) fn drop_resting(model: &Model, clip: &mut Clip) {
    clip.tracks.retain(|track| {
        let rest = value(model, track.target, |_| Rigid::default()).to_array();
        // A rotation's last number follows from the others, and may have either sign.
        let differs = |key: &[f32]| key.iter().zip(&rest[..3]).any(|(own, rest)| (own - rest).abs() > 1e-6);
        track.values.chunks(track.target.width()).any(differs)
    });
}

fn value(model: &Model, target: Target, offset: impl Fn(usize) -> Rigid) -> Vec4 {
    match target {
        Target::Translation(node) => (Vec3A::from(model.nodes[node].rest.translation) + offset(node).shift).extend(0.0),
        Target::Rotation(node) => offset(node).turn.into(),
        Target::Scale(_) => Vec4::ONE.with_w(0.0),
        Target::Morph(_) => Vec4::ZERO,
    }
}

/// A value that stays the same needs only its first and last keys.
fn push(keys: &mut Vec<(f32, Vec4)>, time: f32, value: Vec4) {
    match &mut keys[..] {
        [.., first, last] if first.1.abs_diff_eq(value, 1e-6) && first.1 == last.1 => last.0 = time,
        &mut [.., (_, last)] if last.abs_diff_eq(value, 1e-6) => keys.push((time, last)),
        _ => keys.push((time, value)),
    }
}

/// The tracks that the linkage reads.
fn inputs<'a>(model: &Model, linkage: &Linkage, clip: &'a Clip) -> Vec<&'a Track> {
    let (mut own, mut placed) = (BTreeSet::new(), Vec::new());
    for rule in &linkage.rules {
        match rule {
            Rule::Append(append) if append.in_model => placed.extend([append.node, append.source]),
            Rule::Append(append) => own.extend([append.node, append.source]),
            Rule::Ik(ik) => placed.extend([ik.goal, ik.path[ik.path.len() - 1]]),
        }
    }
    own.extend(linkage.bone_morphs.iter().map(|morph| morph.node));
    let (placed, morphs) = (model.carrying(placed), BTreeSet::from_iter(linkage.bone_morphs.iter().map(|m| m.morph)));
    let is_read = |track: &&Track| match track.target {
        Target::Morph(morph) => morphs.contains(&morph),
        other => other.node().is_some_and(|node| placed[node] || own.contains(&node)),
    };
    clip.tracks.iter().filter(is_read).collect()
}

/// What the linkage's rules move, and those of its morphs that play.
fn outputs(linkage: &Linkage, clips: &[Clip]) -> Vec<Target> {
    let played = rustc_hash::FxHashSet::from_iter(clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.target));
    let morphs = linkage.bone_morphs.iter().filter(|morph| played.contains(&Target::Morph(morph.morph)));
    let wholly = morphs.map(|morph| morph.node);
    let shifting =
        |rule: &Rule| if let Rule::Append(append) = rule { append.shifts.then_some(append.node) } else { None };
    let shifted = BTreeSet::from_iter(linkage.rules.iter().filter_map(shifting).chain(wholly.clone()));
    let turned = BTreeSet::from_iter(linkage.rules.iter().flat_map(Rule::moved).chain(wholly));
    shifted.into_iter().map(Target::Translation).chain(turned.into_iter().map(Target::Rotation)).collect()
}
