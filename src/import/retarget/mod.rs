//! Fitting a motion to a model: by the bones' names where both have one skeleton, and else through their humanoids.
//!
//! | Step | File |
//! |---|---|
//! | Work out how each skeleton would stand in a T-pose | `t_pose.rs` |
//! | Sample the motion as turns from that pose, on a level floor | `performance.rs` |
//! | Turn the model's bones alike, and write the tracks | `body.rs` |
//! | Keep its feet where the performer's are | `feet.rs` |

mod body;
mod by_name;
mod face;
mod face_bones;
mod feet;
mod legs;
mod performance;
mod skin;
mod source;
mod t_pose;
mod units;

pub(super) use source::{Convention, Source};

use super::error::{Fault, Result};
use crate::model::{Bone, Clip, Model, Side};
use body::Body;
use by_name::Namesakes;
use performance::Performance;
use rayon::prelude::*;

/// All of the source's clips, for `model`.
pub(super) fn clips(source: &Source, model: &Model, warnings: &mut Vec<String>) -> Result<Vec<Clip>> {
    let namesakes = Namesakes::new(&source.rig, model);
    let humanoids = source.rig.humanoid.as_ref().zip(model.humanoid.as_ref());
    let is_staged = source.convention.is_staged();
    let Some((performer, humanoid)) = humanoids.filter(|&(a, b)| is_staged || !namesakes.is_one_skeleton(a, b)) else {
        let misfit = namesakes.misfit();
        if is_staged || !namesakes.mostly_fit() {
            return Err(Fault(format!("{}{}", why_not_humanoid(source, model), misfit.unwrap_or_default())));
        }
        warnings.extend(misfit);
        return Ok(namesakes.copy_all());
    };
    let limbs = [Bone::UpperArm, Bone::UpperLeg].into_iter().flat_map(|limb| Side::BOTH.map(limb));
    let lacked: Vec<_> = limbs.filter(|limb| !humanoid.bones.contains_key(limb)).map(|limb| limb.to_string()).collect();
    if !lacked.is_empty() && model.avatar.is_none() {
        warnings.push(format!("no bone is named {}, so the animation leaves those limbs still", lacked.join(" or ")));
    }

    // Two files that both keep to VRM's T-pose need no measuring, and get exactly what its specification says.
    let as_they_rest = source.convention == Convention::Vrm && model.avatar.is_some();
    let body = Body::new(model, humanoid, as_they_rest);
    let extras = namesakes.extras(performer, humanoid);
    let times = source.frame_times()?;
    let retarget = |(clip, times): (&Clip, Vec<f32>)| {
        let mut fitted = namesakes.copy(clip, &extras);
        // A motion for the face leaves the body to other clips.
        if !is_staged || source.rig.moves_figure(clip) {
            fitted.tracks.extend(body.tracks(Performance::new(source, performer, clip, times, as_they_rest)));
        }
        // A dance's morph that plays by its name must not play again as part of an expression.
        let is_dance = source.convention == Convention::Dance;
        let expressions = face::expressions(source, clip, |target| !(is_dance && namesakes.has(target)));
        let faces = face::tracks(source, clip, &expressions, model)?;
        if is_dance {
            faces.into_iter().for_each(|track| face::add(&mut fitted, track));
            fitted.tracks.extend(face_bones::tracks(&expressions, model));
        } else {
            fitted.tracks.extend(faces);
        }
        Ok(fitted)
    };
    source.rig.clips.par_iter().zip(times).map(retarget).collect()
}

fn why_not_humanoid(source: &Source, model: &Model) -> String {
    let name = &model.name;
    match (&source.rig.humanoid, &model.humanoid) {
        (Some(_), _) => format!("it moves a humanoid, and none was found in {name:?}; "),
        (None, Some(_)) => format!("no humanoid was found in it, and it was not made for the skeleton of {name:?}; "),
        (None, None) => format!("it was not made for the skeleton of {name:?}; "),
    }
}
