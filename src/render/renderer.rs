//! The renderer: keeps a scene on the GPU, and two frames in flight.

use super::{
    Error, Frame, Limits, Options, Pipeline, Shaders, Timing,
    buffers::{Buffers, Targets},
    frame::Recorder,
    pipelines::Pipelines,
    pose::SpringClock,
    route::{Route, Router},
    stage::{self, Stage},
    textures::Textures,
    work::Work,
};
use crate::{
    gpu::{self, Buffer, Commands, Fault, Gpu, Memory},
    model::Model,
    scene::Scene,
};
use std::{collections::VecDeque, rc::Rc, sync::Arc, time::Instant};

/// Timings that nobody takes are forgotten beyond this many.
const KEPT_TIMINGS: usize = 256;

/// One frame in flight.
struct Flight {
    commands: Commands,
    totals: [Buffer; 2],
    /// What the CPU knows of the frame, until the GPU's share has been read.
    timing: Option<Timing>,
}

/// Draws scenes into a picture of its own.
pub struct Renderer {
    pub(super) router: Router,
    pub(super) targets: Option<Targets>,
    #[cfg(feature = "app")]
    pub(super) overlay: Option<Rc<super::overlay::Overlay>>,
    stage: Option<Stage>,
    textures: Textures,
    buffers: Buffers,
    /// The older first.
    flights: [Flight; 2],
    timings: VecDeque<Timing>,
}

impl Renderer {
    /// A renderer with no scene yet.
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self, Error> {
        if gpu.injects(Fault::LeakedBuffer) {
            Buffer::leak(gpu)?;
        }
        Self::sharing(gpu, Rc::new(Pipelines::new(gpu, Shaders::default())?))
    }

    pub(super) fn sharing(gpu: &Rc<Gpu>, pipelines: Rc<Pipelines>) -> Result<Self, Error> {
        let total = || Buffer::new(gpu, "the survivor count", 4, Memory::Readback);
        let flight = || -> gpu::Result<_> {
            Ok(Flight { commands: Commands::new(gpu)?, totals: [total()?, total()?], timing: None })
        };
        let mut renderer = Self {
            router: Router { gpu: gpu.clone(), pipelines, limits: Limits::default(), agreement: Default::default() },
            targets: None,
            #[cfg(feature = "app")]
            overlay: None,
            stage: None,
            textures: Textures::new(gpu)?,
            buffers: Buffers::default(),
            flights: [flight()?, flight()?],
            timings: VecDeque::new(),
        };
        renderer.set_limits(Limits::default());
        Ok(renderer)
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.router.gpu
    }

    /// Sets how much it takes on at once, within what the device allows.
    pub fn set_limits(&mut self, limits: Limits) {
        let most = u64::from(self.gpu().limits().max_storage_buffer_range).min(self.gpu().info().memory_mib << 17);
        self.router.limits = Limits {
            batch_bytes: limits.batch_bytes.min(most),
            visibility_bytes: limits.visibility_bytes.min(most),
            ..limits
        };
    }

    /// Draws with other shaders from now on.
    #[cfg(feature = "app")]
    pub(crate) fn set_shaders(&mut self, shaders: Shaders) -> Result<(), Error> {
        self.router.pipelines = Rc::new(Pipelines::new(self.gpu(), shaders)?);
        Ok(())
    }

    /// How many Vulkan pipelines it has had to make.
    pub fn pipeline_count(&self) -> usize {
        self.router.pipelines.count()
    }

    /// The most instances that the device can hold, of `models` in equal shares.
    pub fn largest_crowd(&self, models: &[Arc<Model>]) -> usize {
        stage::largest_crowd(self.gpu(), models.iter().map(Arc::as_ref))
    }

    /// Replaces the scene. On an error the earlier one stays.
    pub fn set_scene(&mut self, scene: &Scene) -> Result<(), Error> {
        self.stage = Some(Stage::new(self.gpu(), scene, self.stage.as_ref())?);
        Ok(())
    }

    /// Starts drawing a frame, and returns without waiting for it.
    pub fn draw(&mut self, frame: &Frame) -> Result<(), Error> {
        self.submit(frame, |recorder, commands, springs| {
            let springs = recorder.record(commands, springs)?;
            commands.submit()?;
            Ok(springs)
        })
    }

    /// Waits for all frames.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.land(0)?;
        Ok(self.land(1)?)
    }

    /// The timings of the frames that have been done since the last call, oldest first. They lag two
    /// frames behind [`Renderer::draw`], unless [`Renderer::finish`] comes between.
    pub fn take_timings(&mut self) -> Vec<Timing> {
        self.timings.drain(..).collect()
    }

    /// Prepares a frame for `record`, which must also submit it.
    pub(super) fn submit(
        &mut self,
        frame: &Frame,
        record: impl FnOnce(&Recorder, &mut Commands, Option<SpringClock>) -> gpu::Result<SpringClock>,
    ) -> Result<(), Error> {
        check(frame)?;
        self.land(0)?;
        let (started, blocked_before) = (Instant::now(), self.gpu().time_blocked());
        let Self { router, textures, buffers, flights: [flight, _], .. } = self;
        let gpu = &router.gpu.clone();
        let stage = self.stage.as_mut().ok_or_else(|| Error::Invalid("the renderer has no scene".into()))?;
        let dressing = &stage.dress(gpu, textures, frame)?;
        let geometry = &stage.assets.geometry(gpu, dressing.needs(frame.options.lod))?;
        let work = &Work::new(frame, stage, geometry, dressing, router)?;
        buffers.fit(gpu, &work.sizes)?;
        let shadow_side = work.light.as_ref().map(|_| frame.style.settings().cast_shadows.resolution);
        let wants_compute = router.limits.always_clear_in_compute || super::clear::pays_on(gpu.info());
        let clear_in_compute = wants_compute && gpu.stores_to_samples();

        // Until the frame is submitted there is no picture, and the springs' state is unknown.
        let (mut fitted, springs) = (self.targets.take(), stage.springs.take());
        let targets = Targets::fit(&mut fitted, gpu, &frame.options, shadow_side, clear_in_compute)?;
        let (pipelines, totals) = (&router.pipelines, &flight.totals);
        let recorder =
            Recorder { frame, work, stage, geometry, dressing, pipelines, textures, buffers, targets, totals };
        flight.commands.begin()?;
        let springs = record(&recorder, &mut flight.commands, springs).inspect_err(|_| flight.commands.abandon())?;
        (self.targets, stage.springs, stage.unsent_poses) = (fitted, Some(springs), None);

        let plan = &work.camera.plan;
        let (pipeline, vertices_skinned) = match &work.camera.route {
            Route::Culled(_) => (Pipeline::Culled, 0),
            Route::Whole(batches) => {
                (if batches.capacity > 0 { Pipeline::Compute } else { Pipeline::Vertex }, batches.vertices_skinned())
            }
        };
        flight.timing = Some(Timing {
            started,
            finished: started,
            gpu_clock_ms: 0.0,
            cpu_ms: started.elapsed().saturating_sub(gpu.time_blocked() - blocked_before).as_secs_f64() * 1e3,
            pipeline,
            triangles_in: work.triangles_in,
            triangles_drawn: plan.triangles_unculled(),
            vertices_skinned,
            passes: Vec::new(),
            statistics: Vec::new(),
        });
        self.flights.swap(0, 1);
        Ok(())
    }

    /// Waits for one of the frames in flight, and keeps its timing.
    fn land(&mut self, flight: usize) -> gpu::Result<()> {
        let flight = &mut self.flights[flight];
        flight.commands.wait()?;
        let Some(mut timing) = flight.timing.take() else { return Ok(()) };
        timing.finished = flight.commands.finished_at();
        let found = flight.commands.measurements()?;
        (timing.gpu_clock_ms, timing.passes, timing.statistics) = (found.clock_ms, found.passes, found.statistics);
        if timing.pipeline == Pipeline::Culled {
            timing.triangles_drawn = flight.totals[0].contents::<u32>(1)[0].into();
            timing.vertices_skinned = 3 * timing.triangles_drawn;
        }
        if self.timings.len() == KEPT_TIMINGS {
            self.timings.pop_front();
        }
        self.timings.push_back(timing);
        Ok(())
    }
}

fn check(Frame { options, camera, time, history, .. }: &Frame) -> Result<(), Error> {
    let [width, height] = options.size;
    let start = if let super::History::Since(start) = history { *start } else { *time };
    let fault = if width.min(height) == 0 || width.max(height) > Options::MAX_SIDE {
        format!("the picture is {width}x{height}, and each side must be from 1 to {}", Options::MAX_SIDE)
    } else if ![1, 4].contains(&options.msaa) {
        format!("MSAA takes 1 or 4 samples, not {}", options.msaa)
    } else if !options.cull_camera.iter().chain([camera]).all(|camera| camera.is_valid()) {
        "the camera needs an eye apart from its target, and an angle between 0 and 180 degrees".into()
    } else if !(time.abs() < 1e9 && start.abs() < 1e9) {
        format!("the time is {time}, and must be a number of seconds under a billion")
    } else {
        return Ok(());
    };
    Err(Error::Invalid(fault))
}
