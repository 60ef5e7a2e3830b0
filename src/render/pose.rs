//! The pose pass, and the steps of the springs before it.

use super::{
    History,
    layout::{self, Troupe, end},
    pipelines::{Pipelines, Program},
    rig::{self, Measures, Rig},
};
use crate::{
    gpu::{Binding, Buffer, Commands, Error, Memory, Result, Set, Use},
    scene::Scene,
};
use std::ops::Range;

/// Springs take this many steps a second, whatever the frame rate.
const STEPS_PER_SECOND: f64 = 60.0;
/// After a jump in time they start from rest this many steps earlier, which is long enough to settle.
const RUN_UP: i64 = 120;
const STEPS_AT_ONCE: i64 = RUN_UP + 1;
const MAX_CATCH_UP: i64 = 3600 * STEPS_PER_SECOND as i64 + STEPS_AT_ONCE;
/// Instances whose nodes do not fit in this are posed in turns.
const SCRATCH_BYTES: usize = 24 << 20;

/// `troupe.springs` in shaders/rig.glsl.
#[derive(Clone, Copy, PartialEq)]
enum Springs {
    Off,
    Apply,
    Step,
    Restart,
}

/// The instances that share a model and a clip, and so a dispatch.
struct Players {
    model: usize,
    clip: Option<usize>,
    first_track: u32,
    instances: Range<u32>,
    swing: bool,
}

/// The steps that the springs have taken.
#[derive(Clone, Copy)]
pub struct SpringClock {
    first: i64,
    last: i64,
}

pub struct Poser {
    pub rigs: Vec<Rig>,
    /// Where each instance's pose starts, in the scene's order.
    pub pose_starts: Vec<u32>,
    pub poses: Buffer,
    troupes: Vec<Players>,
    instances: Buffer,
    scratch: Buffer,
    tails: Buffer,
}

impl Poser {
    pub fn new(commands: &mut Commands, scene: &Scene, measures: &[Measures]) -> Result<Self> {
        let motion = |index: usize| (scene.instances[index].model, scene.instances[index].clip);
        let mut order: Vec<usize> = (0..scene.instances.len()).collect();
        order.sort_by_key(|&index| motion(index));

        let (mut troupes, mut instances, mut pose_starts) = (Vec::new(), Vec::new(), vec![0; order.len()]);
        let (mut words, mut tails, mut nodes) = (0, 0, 0);
        for members in order.chunk_by(|&a, &b| motion(a) == motion(b)) {
            let (model_index, clip) = motion(members[0]);
            let model = &scene.models[model_index];
            let swings = if clip.is_some() { rig::swing_count(model) } else { 0 };
            let first = end(&instances);
            for &index in members {
                let crate::scene::Instance { rotation, translation, scale, time_offset, .. } = scene.instances[index];
                let time_offset = clip.map_or(0.0, |clip| model.clips[clip].wrap(time_offset.into()));
                pose_starts[index] = words as u32;
                instances.push(layout::Instance {
                    rotation,
                    translation,
                    scale,
                    time_offset,
                    pose: words as u32,
                    first_tail: tails as u32,
                    _pad: 0,
                });
                (words, tails) = (words + rig::pose_words(model), tails + swings);
            }
            nodes = nodes.max(members.len() * model.nodes.len());
            troupes.push(Players {
                model: model_index,
                clip,
                first_track: 0,
                instances: first..end(&instances),
                swing: swings > 0,
            });
        }

        let mut rigs = Vec::new();
        for (index, model) in scene.models.iter().enumerate() {
            let own: Vec<&mut Players> = troupes.iter_mut().filter(|troupe| troupe.model == index).collect();
            let clips: Vec<_> = own.iter().map(|troupe| troupe.clip.map(|clip| &model.clips[clip])).collect();
            let rig = Rig::new(commands, model, &measures[index], &clips)?;
            own.into_iter().enumerate().for_each(|(place, troupe)| troupe.first_track = rig.first_track(place));
            rigs.push(rig);
        }
        let most_nodes = scene.models.iter().map(|model| model.nodes.len()).max().unwrap_or(0);
        let scratch_nodes = nodes.min(SCRATCH_BYTES / size_of::<layout::Posed>()).max(most_nodes);
        let buffer = |name, size: usize| Buffer::new(&commands.gpu, name, size as u64, Memory::Device);
        Ok(Self {
            poses: buffer("the poses", 16 * words)?,
            scratch: buffer("the posed nodes", scratch_nodes * size_of::<layout::Posed>())?,
            tails: buffer("the springs' state", tails * size_of::<layout::Tail>())?,
            instances: commands.upload("the instances", &instances)?,
            rigs,
            pose_starts,
            troupes,
        })
    }

    /// Brings the springs from `clock` up to `time`, then poses every instance. Returns the new clock.
    pub fn record(
        &self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        scene: &Scene,
        (time, history): (f64, History),
        clock: Option<SpringClock>,
    ) -> Result<SpringClock> {
        let (mut steps, clock) = steps_to(time, history, clock);
        let step = |commands: &mut Commands, steps: Range<i64>| {
            let sets = self.sets(commands, pipelines)?;
            commands.pass("springs", |commands| {
                steps.into_iter().try_for_each(|step| {
                    let springs = if step == clock.first { Springs::Restart } else { Springs::Step };
                    self.dispatch(commands, pipelines, scene, &sets, step as f64 / STEPS_PER_SECOND, springs)
                })
            })
        };
        if self.troupes.iter().any(|troupe| troupe.swing) {
            if steps.end - steps.start > MAX_CATCH_UP {
                return Err(Error::Limit("springs cannot start more than an hour into a sequence".into()));
            }
            // A long catch-up goes in pieces, which keep clear of the driver's watchdog and reuse their memory.
            if steps.end - steps.start > STEPS_AT_ONCE {
                commands.flush()?;
                let mut piece = Commands::new(&commands.gpu)?;
                while steps.end - steps.start > STEPS_AT_ONCE {
                    piece.begin()?;
                    step(&mut piece, steps.start..steps.start + STEPS_AT_ONCE)?;
                    piece.submit()?;
                    steps.start += STEPS_AT_ONCE;
                }
            }
            step(commands, steps)?;
        }
        let sets = self.sets(commands, pipelines)?;
        commands.pass("pose", |commands| self.dispatch(commands, pipelines, scene, &sets, time, Springs::Apply))?;
        Ok(clock)
    }

    /// For each model, in the order of shaders/rig.glsl.
    fn sets(&self, commands: &mut Commands, pipelines: &Pipelines) -> Result<Vec<Set>> {
        let set_of = |rig: &Rig| {
            let buffers = rig.buffers.iter().chain([&self.instances, &self.scratch, &self.tails, &self.poses]);
            commands.set(&pipelines.rig_layout, 0, &buffers.map(Binding::Storage).collect::<Vec<_>>())
        };
        self.rigs.iter().map(set_of).collect()
    }

    fn dispatch(
        &self,
        commands: &mut Commands,
        pipelines: &Pipelines,
        scene: &Scene,
        sets: &[Set],
        time: f64,
        springs: Springs,
    ) -> Result<()> {
        let scratch_nodes = (self.scratch.size / size_of::<layout::Posed>() as u64) as u32;
        for players in self.troupes.iter().filter(|players| players.swing || springs == Springs::Apply) {
            let rig = &self.rigs[players.model];
            pipelines.bind(commands, Program::Pose, rig.variant, &[sets[players.model]])?;
            let clip = players.clip.map(|clip| &scene.models[players.model].clips[clip]);
            let mut left = players.instances.clone();
            while !left.is_empty() {
                let instance_count = (left.len() as u32).min(scratch_nodes / rig.troupe.node_count);
                let troupe = Troupe {
                    time: clip.map_or(0.0, |clip| clip.wrap(time)),
                    duration: clip.map_or(0.0, |clip| clip.duration),
                    first_track: players.first_track,
                    first_instance: left.start,
                    instance_count,
                    springs: if players.swing { springs } else { Springs::Off } as u32,
                    step_seconds: (1.0 / STEPS_PER_SECOND) as f32,
                    ..rig.troupe
                };
                commands.push(&pipelines.rig_layout, &troupe);
                commands.dispatch(instance_count);
                left.start += instance_count;
                commands.barrier(Use::COMPUTE, Use::COMPUTE | Use::DRAW);
            }
        }
        Ok(())
    }
}

/// The steps that take the springs from `clock` to `time`, and the clock after them.
fn steps_to(time: f64, history: History, clock: Option<SpringClock>) -> (Range<i64>, SpringClock) {
    // A time that is meant to fall on a step may be a hair short of it.
    let step_at = |time: f64| (time * STEPS_PER_SECOND + 1e-4).floor() as i64;
    let last = step_at(time);
    let first = match history {
        History::Still => last - RUN_UP,
        History::Since(start) => step_at(start).min(last) - RUN_UP,
        History::Live => {
            clock.filter(|clock| (0..RUN_UP).contains(&(last - clock.last))).map_or(last - RUN_UP, |clock| clock.first)
        }
    };
    // A still starts afresh, as the pose may have been changed since the last one.
    let resumed = clock.filter(|clock| history != History::Still && clock.first == first && clock.last <= last);
    (resumed.map_or(first, |clock| clock.last + 1)..last + 1, SpringClock { first, last })
}
