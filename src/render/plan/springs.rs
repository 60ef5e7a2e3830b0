//! The steps that bring a model's springs up to a frame's time.

use crate::render::{
    error::{Result, invalid},
    options::{Frame, History},
    store::ModelId,
};
use rustc_hash::FxHashMap;
use std::ops::Range;

/// Springs take this many steps a second, whatever the frame rate.
const STEPS_PER_SECOND: f64 = 60.0;
/// After a jump in time they start from rest this many steps earlier, which is long enough to settle.
const RUN_UP: i64 = 120;
const MAX_CATCH_UP: i64 = 3600 * STEPS_PER_SECOND as i64 + RUN_UP + 1;

/// The steps that a model's springs have taken.
#[derive(Clone, Copy)]
pub struct SpringClock {
    first: i64,
    last: i64,
}

/// The clocks of all models, after the last frame.
#[derive(Default)]
pub struct SpringClocks {
    by_model: FxHashMap<ModelId, SpringClock>,
    time: f64,
    /// Whether a whole scene has been set since.
    pub scene_was_set: bool,
}

impl SpringClocks {
    pub fn after<'a>(time: f64, steps: impl Iterator<Item = (ModelId, &'a SpringSteps)>) -> Self {
        Self { by_model: steps.map(|(model, steps)| (model, steps.clock)).collect(), time, scene_was_set: false }
    }

    /// Those that `frame` can go on from, where the `reposed` models have other controls than before. A sequence
    /// is simulated under one scene and pose from its start. And a live scene that stands still takes no steps,
    /// in which the springs of its new instances could settle.
    pub fn still_good(mut self, frame: &Frame, reposed: &[ModelId]) -> Self {
        let is_live = frame.history == History::Live;
        let all_restart = self.scene_was_set && (!is_live || frame.time == self.time);
        self.by_model.retain(|model, _| !all_restart && (is_live || !reposed.contains(model)));
        self
    }

    pub fn of(&self, model: ModelId) -> Option<SpringClock> {
        self.by_model.get(&model).copied()
    }
}

pub struct SpringSteps {
    steps: Range<i64>,
    frame_time: f64,
    /// The clock after them.
    clock: SpringClock,
}

pub struct SpringStep {
    pub time: f64,
    pub restarts: bool,
    /// How much of its way since the last step an instance has gone by this one.
    pub share: f32,
}

impl SpringSteps {
    pub const SECONDS: f32 = (1.0 / STEPS_PER_SECOND) as f32;

    /// Those that take the springs from `clock` to `time`.
    pub fn new(time: f64, history: History, clock: Option<SpringClock>) -> Result<Self> {
        // A time that is meant to fall on a step may be a hair short of it.
        let step_at = |time: f64| (time * STEPS_PER_SECOND + 1e-4).floor() as i64;
        let last = step_at(time);
        let first = match history {
            History::Still => last - RUN_UP,
            History::Since(start) => step_at(start).min(last) - RUN_UP,
            History::Live => clock
                .filter(|clock| (0..RUN_UP).contains(&(last - clock.last)))
                .map_or(last - RUN_UP, |clock| clock.first),
        };
        // A still starts afresh, as the pose may have been changed since the last one.
        let resumed = clock.filter(|clock| history != History::Still && clock.first == first && clock.last <= last);
        let steps = resumed.map_or(first, |clock| clock.last + 1)..last + 1;
        if steps.end - steps.start > MAX_CATCH_UP {
            return Err(invalid("springs cannot start more than an hour into a sequence"));
        }
        Ok(Self { steps, frame_time: time, clock: SpringClock { first, last } })
    }

    pub fn iter(&self) -> impl Iterator<Item = SpringStep> {
        self.steps.clone().map(|step| SpringStep {
            time: step as f64 / STEPS_PER_SECOND,
            restarts: step == self.clock.first,
            share: (1.0 / (self.frame_time * STEPS_PER_SECOND - (step - 1) as f64)).min(1.0) as f32,
        })
    }
}
