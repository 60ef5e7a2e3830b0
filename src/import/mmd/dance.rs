//! A VMD motion or a VPD pose, for MMD's own models and for all others.

use super::{
    bytes::shift_jis,
    solving::{self, RATE},
    stand_in,
    tracks::{self, keys_of},
    vmd::{self, FRAMES_PER_SECOND, Keys, SWITCH_NAME, Vmd},
    vpd,
};
use crate::{
    import::{
        error::{Fault, Result, ensure},
        retarget::{self, Convention, Source},
    },
    model::{
        Clip, Interpolation, Linkage, Model, Morph, Pose, Rule, Target, Track, Transform,
        limits::{self, Limit},
    },
};
use rustc_hash::FxHashSet;
use std::sync::{LazyLock, OnceLock};

/// 36 minutes.
const FRAMES: Limit = Limit { max: 1 << 16, what: "frames" };

/// How long a dance may go on after the last key that a model plays, in frames.
const MOST_LEFT_OVER: u32 = 1800;

/// VRM's expressions, and the standard morphs that add up to each.
const EXPRESSIONS: [(&str, &[&str]); 8] = [
    ("aa", &["あ", "ワ"]),
    ("ih", &["い"]),
    ("ou", &["う"]),
    ("ee", &["え"]),
    ("oh", &["お"]),
    ("blink", &["まばたき", "笑い"]),
    ("blinkLeft", &["ウィンク", "ウィンク２"]),
    ("blinkRight", &["ウィンク右", "ｳｨﾝｸ２右"]),
];

pub(in crate::import) struct Dance {
    vmd: Vmd,
    name: String,
    /// The stand-in's performance, once a model has needed it.
    source: OnceLock<Result<Source>>,
}

impl Dance {
    pub fn from_vmd(bytes: &[u8], name: String) -> Result<Self> {
        let vmd = vmd::read(bytes)?;
        let is_camera = vmd.bones.is_empty() && vmd.morphs.is_empty() && !vmd.camera.is_empty();
        ensure!(!is_camera, "it moves only a camera, and no character");
        Self::new(vmd, name)
    }

    pub fn from_vpd(bytes: &[u8], name: String) -> Result<Self> {
        Self::new(vpd::read(bytes)?, name)
    }

    fn new(vmd: Vmd, name: String) -> Result<Self> {
        ensure!(!vmd.bones.is_empty() || !vmd.morphs.is_empty(), "it moves no bone and no morph");
        Ok(Self { vmd, name, source: OnceLock::new() })
    }

    /// It has only one.
    pub fn clips(&self, model: &Model, warnings: &mut Vec<String>) -> Result<Vec<Clip>> {
        warnings.extend(self.warning());
        let mut clips = match self.own_linkage(model)? {
            Some(linkage) => vec![self.solved(model, linkage)?],
            None => solving::with_dependents(model, vec![self.retargeted(model, warnings)?])?,
        };
        self.add_vanishing(model, &mut clips[0])?;
        Ok(clips)
    }

    /// Shrinks the model to nothing while the file hides it.
    fn add_vanishing(&self, model: &Model, clip: &mut Clip) -> Result<()> {
        let keys = self.vmd.shown.iter().map(|&(frame, is_shown)| (frame as f32 / FRAMES_PER_SECOND, is_shown));
        let start = self.vmd.shown.first().is_none_or(|key| key.0 > 0).then_some((0.0, true));
        let mut keys = Vec::from_iter(start.into_iter().chain(keys.filter(|key| key.0 <= clip.duration)));
        keys.dedup_by_key(|key| key.1);
        // Converters leave keys that would hide it for good.
        if keys.len() < 2 {
            return Ok(());
        }
        let times = Vec::from_iter(keys.iter().map(|key| key.0));
        let roots = Vec::from_iter(model.nodes.iter().enumerate().filter(|(_, node)| node.parent.is_none()));
        limits::KEYS.check(roots.len() * times.len())?;
        for (index, root) in roots {
            let scales = keys.iter().map(|key| root.rest.scale.extend(0.0) * f32::from(key.1));
            let track = Track::linear(Target::Scale(index), &times, scales);
            clip.tracks.push(Track { interpolation: Interpolation::Step, ..track });
        }
        Ok(())
    }

    fn warning(&self) -> Option<String> {
        let (name, dropped) = (&self.name, self.vmd.dropped);
        (dropped > 0).then(|| format!("left out {dropped} key(s) of {name:?} whose numbers are not finite"))
    }

    /// In seconds, for the bones and morphs of `models`. Keys that those lack count if they end soon after, so that
    /// different models keep in step.
    fn duration(&self, models: &[&Model]) -> Result<f32> {
        let played = models.iter().flat_map(|model| {
            let bones = tracks::keyed_nodes(&self.vmd, model).into_iter().map(|(_, keys)| end(keys));
            bones.chain(tracks::keyed_morphs(&self.vmd, model).into_iter().map(|(_, keys)| end(keys)))
        });
        let played = played.max();
        FRAMES.check(played.unwrap_or(0) as usize)?;
        let latest = played.map_or(u32::MAX, |end| end + MOST_LEFT_OVER).min(FRAMES.max as u32);
        let ends = self.vmd.bones.values().map(end).chain(self.vmd.morphs.values().map(end));
        Ok(ends.filter(|&end| end <= latest).max().unwrap_or(0) as f32 / FRAMES_PER_SECOND)
    }

    fn retargeted(&self, model: &Model, warnings: &mut Vec<String>) -> Result<Clip> {
        // The model may have morphs that go on for longer than the stand-in's.
        let duration = self.duration(&[performer()?, model])?;
        Ok(Clip { duration, ..retarget::clips(self.source()?, model, warnings)?.swap_remove(0) })
    }

    /// Its first frame as offsets and as weights by name. What follows from the offsets is left to the model.
    pub fn pose(&self, model: &Model, warnings: &mut Vec<String>) -> Result<(Pose, Vec<(String, f32)>)> {
        warnings.extend(self.warning());
        let mut pose = Pose::new();
        let tracks = match self.own_linkage(model)? {
            Some(linkage) => {
                // A pose that has an IK bone has its chain solved.
                pose.extend(linkage.rules.iter().filter_map(goal).map(|goal| (goal, Transform::IDENTITY)));
                self.keyed(model)?.tracks
            }
            None => self.retargeted(model, warnings)?.tracks,
        };
        let mut morphs = Vec::new();
        for track in tracks {
            match (track.target, track.sample(0.0)) {
                (Target::Translation(node), at) => {
                    pose.entry(node).or_default().translation = at.truncate() - model.nodes[node].rest.translation;
                }
                (Target::Rotation(node), turn) => {
                    let turn = model.nodes[node].rest.rotation.inverse() * glam::Quat::from_vec4(turn);
                    pose.entry(node).or_default().rotation = turn;
                }
                (Target::Morph(morph), weight) => morphs.push((model.morphs[morph].name.clone(), weight.x)),
                (Target::Scale(_), _) => {}
            }
        }
        morphs.retain(|(_, weight)| *weight != 0.0);
        Ok((pose, morphs))
    }

    /// That of a model which plays it by name. One with other names goes through its humanoid, if it has one.
    fn own_linkage<'a>(&self, model: &'a Model) -> Result<Option<&'a Linkage>> {
        const LISTED: usize = 8;
        let Some(linkage) = model.linkage.as_deref() else { return Ok(None) };
        let Vmd { bones, morphs, .. } = &self.vmd;
        let has_bone = !tracks::keyed_nodes(&self.vmd, model).is_empty();
        if !has_bone && !bones.is_empty() && model.humanoid.is_some() {
            return Ok(None);
        }
        let names = bones.keys().chain(morphs.keys()).take(LISTED).map(|name| format!("{:?}", shift_jis(name)));
        ensure!(
            has_bone || !tracks::keyed_morphs(&self.vmd, model).is_empty(),
            "{:?} has none of the bones and morphs that it moves, such as {}",
            model.name,
            Vec::from_iter(names).join(", ")
        );
        Ok(Some(linkage))
    }

    fn keyed(&self, model: &Model) -> Result<Clip> {
        let duration = self.duration(&[model])?;
        let mut tracks = tracks::bones(&self.vmd, model)?;
        tracks.extend(tracks::morphs(&self.vmd, model)?);
        Ok(Clip { name: self.name.clone(), duration, tracks })
    }

    fn solved(&self, model: &Model, linkage: &Linkage) -> Result<Clip> {
        let mut clip = self.keyed(model)?;
        solving::drop_resting(model, &mut clip);
        let goals = Vec::from_iter(linkage.rules.iter().map(goal));
        let switches = keys_of(&self.vmd.switches, model.nodes.iter().map(|node| &*node.name), SWITCH_NAME);
        // A file for the face leaves the legs to other clips, though it may list every bone and every switch.
        let (is_body, is_goal) = (model.figure_nodes(), model.carrying(goals.iter().flatten().copied()));
        let targets = FxHashSet::from_iter(clip.tracks.iter().map(|track| track.target));
        let morphed = linkage.bone_morphs.iter().filter(|morph| targets.contains(&Target::Morph(morph.morph)));
        let mut moved = targets.iter().filter_map(|target| target.node()).chain(morphed.map(|morph| morph.node));
        let dances = moved.any(|node| is_body[node] || is_goal[node]);
        let is_on = |rule: usize, time: f32| {
            let Some(goal) = goals[rule] else { return true };
            let frame = ((time + 0.25 / RATE) * FRAMES_PER_SECOND) as u32;
            let switch = switches[goal].and_then(|keys| keys[..keys.partition_point(|key| key.0 <= frame)].last());
            dances && switch.is_none_or(|key| key.1)
        };
        solving::solve(model, linkage, std::slice::from_mut(&mut clip), is_on)?;
        Ok(clip)
    }

    pub fn source(&self) -> Result<&Source> {
        self.source.get_or_init(|| self.perform()).as_ref().map_err(Fault::clone)
    }

    fn perform(&self) -> Result<Source> {
        let mut rig = Model { name: self.name.clone(), ..performer()?.clone() };
        let mut clip = self.solved(&rig, rig.linkage.as_deref().unwrap_or(&Linkage::default()))?;
        let parts = EXPRESSIONS.iter().flat_map(|&(expression, names)| names.iter().map(move |_| expression.into()));
        let expressions = parts.zip((0..).map(Target::Morph)).collect();
        let standard = rig.morphs.len();
        // Files list every morph of the model that they were made on.
        for (name, keys) in self.vmd.morphs.iter().filter(|(_, keys)| keys.iter().any(|key| key.1 != 0.0)) {
            let name = shift_jis(name);
            if rig.morphs[..standard].iter().all(|morph| morph.name != name) {
                clip.tracks.push(tracks::weights(rig.morphs.len(), keys));
                rig.morphs.push(Morph { name, ..Morph::default() });
            }
        }
        let gaze = rig.nodes.iter().position(|node| node.name == "両目").map(Target::Rotation);
        rig.clips = vec![clip];
        Ok(Source { rig, convention: Convention::Dance, expressions, gaze })
    }
}

/// The stand-in, with the morphs of [`EXPRESSIONS`] in their order.
fn performer() -> Result<&'static Model> {
    static PERFORMER: LazyLock<Result<Model>> = LazyLock::new(|| {
        let names = EXPRESSIONS.iter().flat_map(|(_, names)| *names);
        let morphs = names.map(|&name| Morph { name: name.into(), ..Morph::default() }).collect();
        Ok(Model { morphs, ..stand_in::rig()? })
    });
    PERFORMER.as_ref().map_err(Fault::clone)
}

fn end<T>(keys: &Keys<T>) -> u32 {
    keys[keys.len() - 1].0
}

fn goal(rule: &Rule) -> Option<usize> {
    if let Rule::Ik(ik) = rule { Some(ik.goal) } else { None }
}
