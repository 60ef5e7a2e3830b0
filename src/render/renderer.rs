//! The renderer: keeps a scene on the GPU, and two frames in flight.

use super::{
    abi::Tally,
    encoder::Encoder,
    error::{Error, Result, invalid},
    frame, inputs,
    options::{Frame, History, Limits, Measure, Options, Pipeline},
    passes::composite::Host,
    picking::{self, Pick, Question},
    pipelines::Pipelines,
    plan::{FramePlan, Room, Speeds, SpringClocks, Tuning},
    shaders::Shaders,
    store::GpuScene,
    timing::Timing,
    transients::Transients,
};
use crate::gpu::{Buffer, Commands, Fault, Gpu, HostTarget, Image, Memory, Recording, Use};
use std::{collections::VecDeque, mem::take, rc::Rc, time::Instant};

/// Timings and picks that nobody takes are forgotten beyond this many.
const KEPT: usize = 256;
/// The most pixels that one frame is asked about.
const MAX_PICKS: usize = 64;

/// What one frame in flight has for itself.
struct FrameSlot {
    commands: Commands,
    /// Where the GPU leaves what it has counted.
    tally: Buffer,
    in_flight: Option<InFlight>,
}

/// What the CPU knows of a frame, until the GPU's share has been read.
struct InFlight {
    timing: Timing,
    room: Room,
    questions: Vec<Question>,
}

/// Draws scenes into a picture of its own.
pub struct Renderer {
    gpu: Rc<Gpu>,
    pub(super) scene: GpuScene,
    pub(super) tuning: Tuning,
    pub(super) spring_clocks: SpringClocks,
    pipelines: Pipelines,
    transients: Transients,
    /// The older first.
    slots: [FrameSlot; 2],
    timings: VecDeque<Timing>,
    /// The pixels that the next frame is asked about.
    pixels_to_pick: Vec<[u32; 2]>,
    picks: VecDeque<Pick>,
    /// That of the last frame, unless that failed.
    pub(super) picture: Option<Rc<Image>>,
    /// Whether the last frame to be retired left something out for want of room.
    lacked_room: bool,
    /// Whether the last frame shows the picture before it in that case.
    pub(super) holds: bool,
}

impl Renderer {
    /// A renderer with an empty scene.
    pub fn new(gpu: &Rc<Gpu>) -> Result<Self> {
        if gpu.injects(Fault::LeakedBuffer) {
            Buffer::leak(gpu)?;
        }
        let slot = || -> Result<_> {
            let tally = Buffer::new(gpu, "the tally's copy", size_of::<Tally>() as u64, Memory::Readback)?;
            Ok(FrameSlot { commands: Commands::new(gpu)?, tally, in_flight: None })
        };
        Ok(Self {
            gpu: gpu.clone(),
            scene: GpuScene::new(gpu)?,
            tuning: Tuning::new(Limits::default().within(gpu)),
            spring_clocks: SpringClocks::default(),
            pipelines: Pipelines::new(gpu, Shaders::default()),
            transients: Transients::default(),
            slots: [slot()?, slot()?],
            timings: VecDeque::new(),
            pixels_to_pick: Vec::new(),
            picks: VecDeque::new(),
            picture: None,
            lacked_room: false,
            holds: false,
        })
    }

    /// The device that it draws with.
    pub fn gpu(&self) -> &Rc<Gpu> {
        &self.gpu
    }

    /// How much it takes on at once.
    pub fn limits(&self) -> Limits {
        self.tuning.limits
    }

    /// Sets how much it takes on at once, within what the device allows.
    pub fn set_limits(&mut self, limits: Limits) {
        self.tuning.limits = limits.within(&self.gpu);
    }

    /// Tells [`Pipeline::Auto`] how fast the device is.
    pub fn set_speeds(&mut self, speeds: Speeds) -> Result<()> {
        if !speeds.are_possible() {
            return Err(invalid("a device's costs must be above 0"));
        }
        (self.tuning.speeds, self.tuning.last_pipeline) = (speeds, None);
        Ok(())
    }

    /// Says whether it blocks, as it does at first, while it compiles a new shader, uploads textures, or prepares a model
    /// for new [needs](super::Needs). If not, that is done on other threads or a little in each frame, and frames
    /// meanwhile fail with [`Error::NotReady`]. A frame in a host's command buffer always waits for its shaders.
    pub fn set_blocking(&mut self, blocks: bool) {
        self.scene.blocks = blocks;
    }

    /// Draws with other shaders from now on. Returns those that it had.
    #[cfg(feature = "app")]
    pub(crate) fn set_shaders(&mut self, shaders: Shaders) -> Shaders {
        std::mem::replace(&mut self.pipelines, Pipelines::new(&self.gpu, shaders)).shaders
    }

    /// The SHA-256 of the compiled shaders that it draws with.
    pub fn shaders_sha256(&self) -> String {
        self.pipelines.shaders.sha256()
    }

    /// A new renderer that has this one's pipelines.
    #[doc(hidden)]
    pub fn renewed(mut self) -> Result<Self> {
        self.finish()?;
        Ok(Self { pipelines: self.pipelines, ..Self::new(&self.gpu)? })
    }

    /// How many Vulkan pipelines it has had to make.
    #[doc(hidden)]
    pub fn pipeline_count(&self) -> usize {
        self.pipelines.count()
    }

    /// How many dispatches and draws it has recorded.
    #[doc(hidden)]
    pub fn recorded_count(&self) -> u64 {
        self.pipelines.binds
    }

    /// Starts drawing a frame. It waits only for the frame before the last, whose slot it takes.
    pub fn draw(&mut self, frame: &Frame) -> Result<()> {
        self.draw_and(frame, None, |encoder, _| Ok(encoder.finish().submit()?))
    }

    /// Records a frame into a host's command buffer, over the colour and depth that the host has drawn, so that each
    /// hides the other. The frame needs the host's own [`Frame::viewpoint`], and the target's size. It has no
    /// background and no ground.
    ///
    /// The commands begin and end with a full barrier, and leave both images in their layouts. Pipelines, descriptor
    /// sets, push constants, the index buffer and dynamic state are left undefined. Like [`Renderer::draw`], it waits
    /// only for the frame before the last.
    pub fn record(&mut self, frame: &Frame, target: HostTarget) -> Result<()> {
        if frame.viewpoint.is_none() {
            return Err(invalid("a frame in a host's images needs the host's matrices as its viewpoint"));
        } else if frame.options.size != target.size {
            return Err(invalid(format!(
                "the frame's size is {:?}, and the host's {:?}",
                frame.options.size, target.size
            )));
        }
        self.draw_and(frame, Some(&target), |mut encoder, _| {
            encoder.barrier(Use::ANY, Use::ANY);
            Ok(encoder.finish().submit()?)
        })
    }

    /// Has the next frame find out what is under a pixel, counted from the top left. Nothing waits for the answer,
    /// which comes from [`Renderer::take_picks`]. Outlines do not count, nor what is less than half opaque.
    pub fn pick(&mut self, pixel: [u32; 2]) -> Result<()> {
        if self.pixels_to_pick.len() == MAX_PICKS {
            return Err(invalid(format!("one frame can pick at most {MAX_PICKS} pixels")));
        }
        self.pixels_to_pick.push(pixel);
        Ok(())
    }

    /// The answers that have come since the last call, in the order of asking. They lag two frames behind, as
    /// [timings](Renderer::take_timings) do.
    pub fn take_picks(&mut self) -> Vec<Pick> {
        self.picks.drain(..).collect()
    }

    /// Steps the springs up to the frame's time, as drawing it would, and draws nothing. A sequence in which
    /// instances move can so be played up to any frame.
    pub fn advance(&mut self, frame: &Frame) -> Result<()> {
        self.submit_untimed(frame, |mut encoder, _, plan| {
            frame::simulate(&mut encoder, plan)?;
            Ok(encoder.finish().submit()?)
        })
    }

    /// Like [`Self::submit`], for work that draws no picture and so leaves no timing.
    pub(super) fn submit_untimed<T>(
        &mut self,
        frame: &Frame,
        record: impl FnOnce(Encoder, &GpuScene, &FramePlan) -> Result<T>,
    ) -> Result<T> {
        let result = self.submit(frame, None, |encoder, scene, plan, _| record(encoder, scene, plan))?;
        self.slots[1].in_flight = None;
        Ok(result)
    }

    /// Waits for all frames.
    pub fn finish(&mut self) -> Result<()> {
        self.retire(0)?;
        self.retire(1)
    }

    /// The timings of the frames that have been done since the last call, oldest first. They lag two
    /// frames behind [`Renderer::draw`], unless [`Renderer::finish`] comes between.
    pub fn take_timings(&mut self) -> Vec<Timing> {
        self.timings.drain(..).collect()
    }

    /// Records a frame, and hands it and its picture to `finish`, which must submit it.
    pub(crate) fn draw_and(
        &mut self,
        frame: &Frame,
        target: Option<&HostTarget>,
        finish: impl FnOnce(Encoder, &Image) -> Result<()>,
    ) -> Result<()> {
        let (earlier, pixels) = (self.picture.take(), self.pixels_to_pick.clone());
        let submitted = self.submit(frame, target, |mut encoder, scene, plan, tally_copy| {
            let tally = inputs::tally(&mut encoder)?;
            encoder.zero(&tally, tally.size);
            let host = target.map(|target| Host::new(&mut encoder, target)).transpose()?;
            let picture = frame::record(&mut encoder, scene, plan, host.as_ref(), earlier.as_deref())?;
            encoder.barrier(Use::COMPUTE | Use::COPY_TO, Use::COPY_FROM);
            encoder.copy(&tally, tally_copy, size_of::<Tally>() as u64);
            encoder.barrier(Use::COPY_TO, Use::HOST_READ);
            let questions = picking::ask(&mut encoder, scene, plan, &pixels)?;
            finish(encoder, &picture).map(|()| (picture, questions))
        });
        self.picture = earlier.clone().filter(|_| matches!(submitted, Err(Error::NotReady)));
        let (picture, questions) = submitted?;
        let is_same_image = earlier.is_some_and(|earlier| Rc::ptr_eq(&earlier, &picture));
        self.holds = is_same_image && frame.history == History::Live && target.is_none();
        self.pixels_to_pick.clear();
        if let Some(in_flight) = &mut self.slots[1].in_flight {
            in_flight.questions = questions;
        }
        self.transients.end_frame();
        self.picture = Some(picture);
        Ok(())
    }

    /// Hands the last picture, if there is one, to `finish` once more, in a frame that draws nothing else.
    #[cfg(feature = "app")]
    pub(crate) fn repeat_and(&mut self, finish: impl FnOnce(Encoder, Option<&Image>) -> Result<()>) -> Result<()> {
        self.retire(0)?;
        let commands = begin(&mut self.slots[0].commands, None, Measure::Nothing)?;
        self.pipelines.gives_up = false;
        let picture = self.picture.take();
        finish(Encoder::new(commands, &mut self.pipelines, &mut self.transients, u64::MAX), picture.as_deref())?;
        self.picture = picture;
        self.slots.swap(0, 1);
        Ok(())
    }

    /// Plans a frame and starts recording it. `record` does the rest, and submits it.
    fn submit<T>(
        &mut self,
        frame: &Frame,
        target: Option<&HostTarget>,
        record: impl FnOnce(Encoder, &GpuScene, &FramePlan, &Buffer) -> Result<T>,
    ) -> Result<T> {
        check(frame)?;
        self.retire(0)?;
        let (started, blocked_before) = (Instant::now(), self.gpu.time_blocked());
        self.spring_clocks = take(&mut self.spring_clocks).still_good(frame, &self.scene.update(frame)?);
        self.scene.prepare()?;
        let plan = FramePlan::new(&self.gpu, &self.scene, frame, &self.tuning, &self.spring_clocks)?;

        let slot = &mut self.slots[0];
        let commands = begin(&mut slot.commands, target, frame.options.measure)?;
        self.pipelines.gives_up = !self.scene.blocks && target.is_none();
        let encoder =
            Encoder::new(commands, &mut self.pipelines, &mut self.transients, self.tuning.budget(plan.pipeline));
        let result = record(encoder, &self.scene, &plan, &slot.tally).inspect_err(|error| {
            // Some of the springs' steps may have been submitted.
            if !matches!(error, Error::NotReady) {
                self.spring_clocks = SpringClocks::default();
            }
        })?;

        self.spring_clocks =
            SpringClocks::after(frame.time, plan.springs.iter().map(|(model, _, steps)| (*model, steps)));
        self.tuning.last_pipeline = Some(plan.pipeline).filter(|_| frame.options.pipeline == Pipeline::Auto);
        let mut timing = Timing::begun(started, plan.pipeline, plan.fallback, plan.triangles);
        let room = plan.room;
        self.scene.mark_uploaded();
        timing.cpu_ms = started.elapsed().saturating_sub(self.gpu.time_blocked() - blocked_before).as_secs_f64() * 1e3;
        slot.in_flight = Some(InFlight { timing, room, questions: Vec::new() });
        self.slots.swap(0, 1);
        Ok(result)
    }

    /// Waits for the frame in a slot, learns from it, and keeps its timing.
    fn retire(&mut self, slot: usize) -> Result<()> {
        let slot = &mut self.slots[slot];
        slot.commands.wait()?;
        let Some(InFlight { timing, room, questions }) = slot.in_flight.take() else { return Ok(()) };
        let tally = slot.tally.contents::<Tally>(1)[0];
        let timing = timing.completed(slot.commands.finished_at(), slot.commands.measurements()?, &tally);
        self.lacked_room = self.tuning.learn(room, &tally, &timing);
        if self.timings.len() == KEPT {
            self.timings.pop_front();
        }
        self.timings.push_back(timing);
        self.picks.extend(questions.into_iter().map(|question| question.answer(&self.scene)));
        self.picks.drain(..self.picks.len().saturating_sub(KEPT));
        Ok(())
    }

    /// Waits for all frames. Returns whether the last one had room for all that was in view; if not, the next has.
    pub(crate) fn finish_whole(&mut self) -> Result<bool> {
        self.finish().map(|()| !self.lacked_room)
    }

    /// Whether the last frame to be done lacked room, so that one more would show more.
    #[cfg(feature = "app")]
    pub(crate) fn lacked_room(&self) -> bool {
        self.lacked_room
    }

    /// Like [`Self::finish_whole`] for the frame before the last, while the last goes on.
    pub(super) fn finish_older_whole(&mut self) -> Result<bool> {
        self.retire(0).map(|()| !self.lacked_room)
    }
}

/// Frames share their buffers, so each starts with a barrier against all that came before.
fn begin<'a>(commands: &'a mut Commands, target: Option<&HostTarget>, measure: Measure) -> Result<Recording<'a>> {
    let mut recording = commands.begin_in(target)?;
    recording.barrier(Use::ANY, Use::ANY);
    if measure != Measure::Nothing {
        recording.measure(measure == Measure::Statistics)?;
    }
    Ok(recording)
}

fn check(Frame { options, camera, roll, viewpoint, time, history, controls, background, .. }: &Frame) -> Result<()> {
    let [width, height] = options.size;
    let start = if let History::Since(start) = history { *start } else { *time };
    Err(invalid(if width.min(height) == 0 || width.max(height) > Options::MAX_SIDE {
        format!("the picture is {width}x{height}, and each side must be from 1 to {}", Options::MAX_SIDE)
    } else if ![1, 4].contains(&options.msaa) {
        format!("MSAA takes 1 or 4 samples, not {}", options.msaa)
    } else if !options.cull_camera.iter().chain([camera]).all(|camera| camera.is_valid()) || !roll.is_finite() {
        "the camera needs an eye apart from its target, and an angle between 0 and 180 degrees".into()
    } else if options.cull_camera.is_some() && viewpoint.is_some_and(|viewpoint| viewpoint.far.is_some()) {
        "an orthographic view cannot be culled for another camera".into()
    } else if !(time.abs() < 1e9 && start.abs() < 1e9) {
        format!("the time is {time}, and must be a number of seconds under a billion")
    } else if background.is_some_and(|image| {
        image.rgba.is_empty() || image.rgba.len() as u128 != 4 * u128::from(image.width) * u128::from(image.height)
    }) {
        "the background's image needs four bytes for each of its pixels, and one pixel at least".into()
    } else if let Some(fault) = controls.iter().find_map(|controls| controls.fault()) {
        fault
    } else {
        return Ok(());
    }))
}
