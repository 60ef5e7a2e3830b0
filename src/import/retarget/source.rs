//! A motion as its file gives it.

use crate::{
    import::error::Result,
    model::{Clip, Interpolation, Model, Target, Track, limits::Limit},
};

/// Curves that are not straight lines, and keys that are too sparse or too dense, are sampled this often.
const FRAMES_PER_SECOND: f32 = 60.0;
/// Over all clips of a motion: 36 minutes at the most that are sampled.
const FRAMES: Limit = Limit { max: 1 << 17, what: "frames to retarget" };
const SAMPLES: Limit = Limit { max: 1 << 26, what: "samples of bones to retarget" };

/// What a format promises about a motion.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::import) enum Convention {
    /// It rests in a T-pose that faces +Z, and its file says which bone is which.
    Vrm,
    /// +Y is up, though a file that was converted from a capture may not keep to that.
    #[default]
    Scene,
    /// Nothing: it was recorded anywhere on a stage, with Y or Z up.
    Capture,
    /// It rests on the origin and faces +Z, and where it goes on its stage is meant. Its skeleton is a stand-in.
    Dance,
}

impl Convention {
    /// Whether it says which bone is which, and where the performer belongs.
    pub(super) fn is_staged(self) -> bool {
        !matches!(self, Self::Scene | Self::Capture)
    }
}

/// Clips, apart from any model.
#[derive(Default)]
pub(in crate::import) struct Source {
    /// The clips, with the nodes that they move, the names of their morphs, and any bind pose. It has no meshes.
    pub rig: Model,
    pub convention: Convention,
    /// For each expression, the track whose first number is its weight. Neighbours of one name add up.
    pub expressions: Vec<(String, Target)>,
    /// The track that turns +Z to where the eyes look.
    pub gaze: Option<Target>,
}

impl Source {
    /// For each clip, the times at which its humanoid is sampled.
    pub(super) fn frame_times(&self) -> Result<Vec<Vec<f32>>> {
        let carries = self.rig.carrying(self.rig.humanoid.iter().flat_map(|humanoid| humanoid.bones.values().copied()));
        let nodes = carries.iter().filter(|&&carries| carries).count();
        let mut total = 0;
        let of_clip = |clip: &Clip| {
            let tracks = clip.tracks.iter().filter(|track| track.target.node().is_some_and(|node| carries[node]));
            let times = sample_times(clip, &Vec::from_iter(tracks), false)?;
            total += times.len();
            FRAMES.check(total)?;
            SAMPLES.check(total.saturating_mul(nodes))?;
            Ok(times)
        };
        self.rig.clips.iter().map(of_clip).collect()
    }
}

/// Times that catch all that `tracks` do: their keys if those are frames already, unless it must be `dense`.
pub(super) fn sample_times(clip: &Clip, tracks: &[&Track], dense: bool) -> Result<Vec<f32>> {
    let moving: Vec<&Track> = tracks.iter().copied().filter(|track| track.moves()).collect();
    if moving.is_empty() {
        return Ok(vec![0.0]);
    }
    let mut keys = vec![0.0, clip.duration];
    for alike in moving.chunk_by(|a, b| a.times == b.times && a.interpolation == b.interpolation) {
        keys.extend(&alike[0].times);
        if alike[0].interpolation == Interpolation::Step {
            // A key just before each step keeps it sharp.
            keys.extend(alike[0].times.iter().map(|time| time - 1e-4));
        }
    }
    let tidy = |times: &mut Vec<f32>| {
        times.retain(|time| (0.0..=clip.duration).contains(time));
        times.sort_by(f32::total_cmp);
        times.dedup_by(|a, b| *a - *b < 1e-5);
    };
    tidy(&mut keys);
    let steps = (clip.duration * FRAMES_PER_SECOND).ceil() as usize;
    let is = |kind| moving.iter().any(|track| track.interpolation == kind);
    if keys.len() > steps.saturating_add(2) && !is(Interpolation::Step) {
        keys = vec![clip.duration];
    } else if !dense
        && !is(Interpolation::Cubic)
        && keys.windows(2).all(|pair| pair[1] - pair[0] < 3.0 / FRAMES_PER_SECOND)
    {
        return Ok(keys);
    }
    FRAMES.check(steps)?;
    keys.extend((0..steps).map(|step| step as f32 / FRAMES_PER_SECOND));
    tidy(&mut keys);
    Ok(keys)
}
