//! Which pipeline draws a frame. The choice follows from the scene and the device, and never from the camera.

use crate::{
    gpu::{Fault, Gpu},
    render::{
        error::{Result, invalid},
        options::{DebugView, Options, Pipeline},
    },
};
use serde::{Deserialize, Serialize};

/// `auto` leaves the pipeline of the last frame only for one that it expects to be this many times as fast.
const WORTH_SWITCHING: f64 = 1.25;

/// What a frame costs in one pipeline, in nanoseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// For each sample of the picture.
    pub per_sample: f64,
    /// For each triangle of the scene.
    pub per_triangle: f64,
}

/// How fast a device is in the two pipelines that `auto` chooses between. The default is a fixed rule that is
/// the same on every machine; [`bench::calibrate`](crate::bench::calibrate) measures the real thing.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speeds {
    /// Of [`Pipeline::Compute`].
    pub compute: Cost,
    /// Of [`Pipeline::Culled`].
    pub culled: Cost,
}

impl Default for Speeds {
    /// Those of a weak integrated GPU, which culls once there is a triangle for every eight samples.
    fn default() -> Self {
        Self {
            compute: Cost { per_sample: 0.5, per_triangle: 8.0 },
            culled: Cost { per_sample: 1.0, per_triangle: 4.0 },
        }
    }
}

impl Speeds {
    pub(crate) fn are_possible(&self) -> bool {
        [self.compute, self.culled].iter().all(|cost| cost.per_sample >= 0.0 && cost.per_triangle > 0.0)
    }
}

/// A pipeline other than `Auto`, and why it is not the one that was wanted, if it is not.
pub type Choice = (Pipeline, Option<&'static str>);

/// `last` is the pipeline that drew this scene's last frame.
pub fn choose(gpu: &Gpu, options: &Options, triangles: u64, speeds: &Speeds, last: Option<Pipeline>) -> Result<Choice> {
    let samples = f64::from(options.size[0] * options.size[1] * options.msaa);
    let cost = |cost: Cost, pipeline| {
        (cost.per_sample * samples + cost.per_triangle * triangles as f64)
            / if last == Some(pipeline) { WORTH_SWITCHING } else { 1.0 }
    };
    if gpu.injects(Fault::SkinBarrier) {
        return match options.pipeline {
            Pipeline::Auto | Pipeline::Compute => Ok((Pipeline::Compute, None)),
            other => Err(invalid(format!(
                "the `{other}` pipeline has no barrier after skinning to leave out; `compute` has"
            ))),
        };
    }
    let wanted = match options.pipeline {
        Pipeline::Auto if options.cull_camera.is_some() || options.debug_view == DebugView::Occluded => {
            Pipeline::Culled
        }
        Pipeline::Auto if cost(speeds.culled, Pipeline::Culled) < cost(speeds.compute, Pipeline::Compute) => {
            Pipeline::Culled
        }
        Pipeline::Auto => Pipeline::Compute,
        pipeline => pipeline,
    };
    let obstacle = if !gpu.info().lacks_for_culling.is_empty() {
        Some("this device lacks what `culled` needs, so `compute` draws")
    } else {
        match options.debug_view {
            // A triangle that covers no sample still has edges to show.
            DebugView::Wireframe => Some("`culled` draws no wireframe, so `compute` does"),
            DebugView::Nan | DebugView::Overdraw => {
                Some("`culled` leaves out what this view shows, so `compute` draws")
            }
            _ => None,
        }
    };
    Ok(match obstacle.filter(|_| wanted == Pipeline::Culled) {
        Some(reason) => (Pipeline::Compute, Some(reason)),
        None if options.debug_view == DebugView::Occluded && wanted != Pipeline::Culled => {
            (wanted, Some("only `culled` leaves out what is hidden, so this view shows nothing"))
        }
        None => (wanted, None),
    })
}
