//! A VMD motion or a VPD pose, for MMD's own models and for all others.

use super::{
    bytes::shift_jis,
    solving::{self, RATE},
    stand_in,
    tracks::{self, keys_of},
    vmd::{self, FRAMES_PER_SECOND, KEY_NAME, SWITCH_NAME, Vmd},
    vpd,
};
use crate::{
    import::{
        error::{Fault, Result, ensure},
        retarget::{self, Convention, Source},
    },
    model::{Clip, Linkage, Model, Morph, Pose, Rule, Target, Track, Transform, limits::Limit},
};
use glam::Vec4;
use std::sync::OnceLock;

/// 36 minutes.
const FRAMES: Limit = Limit { max: 1 << 16, what: "frames" };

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
    duration: f32,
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
        let of_bones = vmd.bones.values().map(|keys| keys[keys.len() - 1].0);
        let last = of_bones.chain(vmd.morphs.values().map(|keys| keys[keys.len() - 1].0)).max();
        let last = last.ok_or_else(|| Fault("it moves no bone and no morph".into()))?;
        FRAMES.check(last as usize)?;
        Ok(Self { vmd, name, duration: last as f32 / FRAMES_PER_SECOND, source: OnceLock::new() })
    }

    /// It has only one.
    pub fn clips(&self, model: &Model, warnings: &mut Vec<String>) -> Result<Vec<Clip>> {
        match self.own_linkage(model)? {
            Some(linkage) => Ok(vec![self.solved(model, linkage)?]),
            None => solving::with_dependents(model, retarget::clips(self.source()?, model, warnings)?),
        }
    }

    /// Its first frame as offsets and as weights by name. What follows from the offsets is left to the model.
    pub fn pose(&self, model: &Model, warnings: &mut Vec<String>) -> Result<(Pose, Vec<(String, f32)>)> {
        let mut pose = Pose::new();
        let tracks = match self.own_linkage(model)? {
            Some(linkage) => {
                // A pose that has an IK bone has its chain solved.
                pose.extend(linkage.rules.iter().filter_map(goal).map(|goal| (goal, Transform::IDENTITY)));
                self.keyed(model)?.tracks
            }
            None => retarget::clips(self.source()?, model, warnings)?.swap_remove(0).tracks,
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
        let is_keyed = |node: usize| keys_of(bones, &model.nodes[node].name, KEY_NAME).is_some();
        let has_bone = (0..model.nodes.len()).any(is_keyed);
        if !has_bone && !bones.is_empty() && model.humanoid.is_some() {
            return Ok(None);
        }
        let names = bones.keys().chain(morphs.keys()).take(LISTED).map(|name| format!("{:?}", shift_jis(name)));
        ensure!(
            has_bone || model.morphs.iter().any(|morph| keys_of(morphs, &morph.name, KEY_NAME).is_some()),
            "{:?} has none of the bones and morphs that it moves, such as {}",
            model.name,
            Vec::from_iter(names).join(", ")
        );
        Ok(Some(linkage))
    }

    fn keyed(&self, model: &Model) -> Result<Clip> {
        let mut tracks = tracks::bones(&self.vmd, model)?;
        tracks.extend(tracks::morphs(&self.vmd, model)?);
        Ok(Clip { name: self.name.clone(), duration: self.duration, tracks })
    }

    fn solved(&self, model: &Model, linkage: &Linkage) -> Result<Clip> {
        let switches = |rule| keys_of(&self.vmd.switches, &model.nodes[goal(rule)?].name, SWITCH_NAME);
        let switches = Vec::from_iter(linkage.rules.iter().map(switches));
        let is_on = |rule: usize, time: f32| match switches[rule] {
            Some(keys) => {
                let frame = ((time + 0.25 / RATE) * FRAMES_PER_SECOND) as u32;
                keys[..keys.partition_point(|key| key.0 <= frame)].last().is_none_or(|key| key.1)
            }
            // A file with only morphs leaves the legs to other clips.
            None => !self.vmd.bones.is_empty() || goal(&linkage.rules[rule]).is_none(),
        };
        let mut clip = self.keyed(model)?;
        solving::solve(model, linkage, &mut clip, is_on)?;
        Ok(clip)
    }

    pub fn source(&self) -> Result<&Source> {
        self.source.get_or_init(|| self.perform()).as_ref().map_err(Fault::clone)
    }

    fn perform(&self) -> Result<Source> {
        let mut rig = Model { name: self.name.clone(), ..stand_in::rig()? };
        let mut clip = self.solved(&rig, rig.linkage.as_deref().unwrap_or(&Linkage::default()))?;
        // Files list every morph of the model that they were made on.
        for (name, keys) in self.vmd.morphs.iter().filter(|(_, keys)| keys.iter().any(|key| key.1 != 0.0)) {
            clip.tracks.push(tracks::weights(rig.morphs.len(), keys));
            rig.morphs.push(Morph { name: shift_jis(name), ..Morph::default() });
        }
        let mut expressions = Vec::new();
        for (expression, names) in EXPRESSIONS {
            let parts = names.iter().filter_map(|name| keys_of(&self.vmd.morphs, name, KEY_NAME));
            let parts = Vec::from_iter(parts.map(|keys| tracks::weights(0, keys)));
            // Past the rig's own morphs, so that no namesake plays it twice.
            let target = Target::Morph(rig.morphs.len() + expressions.len());
            if let Some(sum) = Track::of_sum(target, &Vec::from_iter(parts.iter().map(|part| (part, 1.0))), Vec4::splat)
            {
                clip.tracks.push(sum);
                expressions.push((expression.into(), target));
            }
        }
        let gaze = rig.nodes.iter().position(|node| node.name == "両目").map(Target::Rotation);
        let convention = if self.vmd.bones.is_empty() { Convention::Face } else { Convention::Dance };
        rig.clips = vec![clip];
        Ok(Source { rig, convention, expressions, gaze })
    }
}

fn goal(rule: &Rule) -> Option<usize> {
    if let Rule::Ik(ik) = rule { Some(ik.goal) } else { None }
}
