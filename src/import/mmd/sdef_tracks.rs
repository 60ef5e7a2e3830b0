//! The tracks of SDEF's hidden nodes. There can be far more of those than of bones, so each pair of bones is sampled
//! once for all of its nodes, and keeps only the keys that interpolation would miss.

use crate::{
    import::error::Result,
    model::{Blend, Clip, Model, Rigid, Target, Track, limits::Limit},
};
use glam::{Quat, Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

/// Samples a second. A node rides on one of its bones, so only the bend between them is sampled.
const RATE: f32 = 30.0;
/// How far interpolation may be off in a quaternion's numbers, which is half a degree, and in metres.
const TURN_ERROR: f32 = 4e-3;
const SHIFT_ERROR: f32 = 5e-4;
/// For all clips of a motion. Beyond these, it is sampled less often and thinned more.
const MOST_SAMPLES: f32 = (1 << 22) as f32;
const MOST_KEYS: f32 = (1 << 21) as f32;
const LINKS: Limit = Limit { max: 1 << 26, what: "bones between SDEF bones, over all clips" };

/// The hidden nodes between two bones.
struct Pair<'a> {
    blends: &'a [Blend],
    /// From each bone up to where their lines meet.
    paths: [Vec<usize>; 2],
}

/// A node's rest translation, and its tracks of translation and rotation.
type Link<'a> = (Vec3A, [Option<&'a Track>; 2]);

/// The clips already have the tracks of all bones.
pub(super) fn add<'a>(model: &Model, blends: &'a [Blend], clips: &mut [Clip]) -> Result<()> {
    let bones = |blend: &Blend| [blend.parent, blend.other];
    let pair = |blends: &'a [Blend]| {
        let mut paths = bones(&blends[0]).map(|bone| Vec::from_iter(model.lineage(bone)));
        while !paths[0].is_empty() && paths[0].last() == paths[1].last() {
            paths.iter_mut().for_each(|path| _ = path.pop());
        }
        Pair { blends, paths }
    };
    let pairs = Vec::from_iter(blends.chunk_by(|a, b| bones(a) == bones(b)).map(pair));
    LINKS.check(pairs.iter().flat_map(|pair| &pair.paths).map(Vec::len).sum::<usize>().saturating_mul(clips.len()))?;
    let seconds: f32 = clips.iter().map(|clip| clip.duration).sum();
    for clip in clips.iter_mut().filter(|_| !pairs.is_empty()) {
        let tracks = tracks(model, &pairs, clip, clip.duration / seconds.max(f32::MIN_POSITIVE));
        clip.tracks.extend(tracks);
    }
    Ok(())
}

/// `share` is the clip's part of the most samples and keys.
fn tracks(model: &Model, pairs: &[Pair], clip: &Clip, share: f32) -> Vec<Track> {
    let by_target = FxHashMap::from_iter(clip.tracks.iter().map(|track| (track.target, track)));
    let link = |&node: &usize| -> Link {
        let tracks = [Target::Translation(node), Target::Rotation(node)].map(|target| by_target.get(&target).copied());
        (model.nodes[node].rest.translation.into(), tracks)
    };
    let linked = Vec::from_iter(pairs.iter().map(|pair| {
        let paths = pair.paths.each_ref().map(|path| Vec::from_iter(path.iter().map(link)));
        let moves = paths.iter().flatten().flat_map(|link| link.1).flatten().any(|track| track.times.len() > 1);
        (pair.blends, paths, moves)
    }));
    let (mut nodes, mut links) = (0, 0);
    for (blends, paths, _) in linked.iter().filter(|(.., moves)| *moves) {
        (nodes, links) = (nodes + blends.len(), links + paths[0].len() + paths[1].len());
    }
    let spans = (clip.duration * RATE).round().min(share * MOST_SAMPLES / links.max(1) as f32).max(1.0) as usize;
    let most_keys = ((share * MOST_KEYS) as usize / (2 * nodes).max(1)).max(2);
    let time = |sample: usize| clip.duration * (sample as f32 / spans as f32);

    let of_pair = |(blends, [near, far], moves): &(&[Blend], [Vec<Link>; 2], bool)| {
        let bend = |sample| place(near, time(sample)).inverse() * place(far, time(sample));
        let bends = Vec::from_iter((0..=if *moves { spans } else { 0 }).map(bend));
        let points = Vec::from_iter(bends.iter().map(|bend| {
            // The nodes take the shorter way round, and so must have keys where that changes.
            let turn = Vec4::from(bend.turn) * bend.turn.w.signum();
            let carried = bend.shift + bend.turn * blends[blends.len() / 2].points[1];
            [turn / TURN_ERROR, carried.extend(0.0) / SHIFT_ERROR]
        }));
        let mut tries = (0..16).map(|doublings| thinned(&points, (1 << doublings) as f32));
        let kept = tries.find(|kept| kept.len() <= most_keys).unwrap_or_else(|| vec![0, spans]);
        let times = Vec::from_iter(kept.iter().map(|&sample| time(sample)));
        let of_node = |blend: &Blend| {
            let places = Vec::from_iter(kept.iter().map(|&sample| blend.place(bends[sample])));
            [
                Track::linear(Target::Translation(blend.node), &times, places.iter().map(|at| at.shift.extend(0.0))),
                Track::linear(Target::Rotation(blend.node), &times, places.iter().map(|at| at.turn.into())),
            ]
        };
        Vec::from_iter(blends.iter().flat_map(of_node).map(Track::held_if_still))
    };
    linked.par_iter().flat_map_iter(of_pair).collect()
}

/// Where a path's first node is, in the parent of its last.
fn place(path: &[Link], time: f32) -> Rigid {
    path.iter().fold(Rigid::default(), |below, &(rest, [shift, turn])| {
        let shift = shift.map_or(rest, |track| Vec3A::from_vec4(track.sample(time)));
        Rigid { turn: turn.map_or(Quat::IDENTITY, |track| Quat::from_vec4(track.sample(time))), shift } * below
    })
}

/// Those of evenly spaced points between which straight lines pass all others within `error`, in every number.
fn thinned(points: &[[Vec4; 2]], error: f32) -> Vec<usize> {
    const OPEN: [(Vec4, Vec4); 2] = [(Vec4::NEG_INFINITY, Vec4::INFINITY); 2];
    // The least and greatest slopes from the last kept point that pass all points since.
    let (mut kept, mut from, mut slopes) = (vec![0], 0, OPEN);
    for (index, point) in points.iter().enumerate().skip(1) {
        let misses = |half: usize| {
            let slope = (point[half] - points[from][half]) / (index - from) as f32;
            (slope.cmplt(slopes[half].0) | slope.cmpgt(slopes[half].1)).any()
        };
        if misses(0) || misses(1) {
            (from, slopes) = (index - 1, OPEN);
            kept.push(from);
        }
        for (half, (least, most)) in slopes.iter_mut().enumerate() {
            let (rise, run) = (point[half] - points[from][half], (index - from) as f32);
            (*least, *most) = (least.max((rise - error) / run), most.min((rise + error) / run));
        }
    }
    kept.extend((points.len() > 1).then(|| points.len() - 1));
    kept
}
