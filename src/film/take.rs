//! The frames of a film, and the loop that draws them.

use super::{
    darkroom::Darkroom,
    error::{Error, Result},
    output::{Format, Output, frames_in},
    progress::Progress,
};
use crate::{
    document::{Filming, Stage},
    gpu::Loan,
    model::Bounds,
    render::{Frame, History, Reel, Renderer, exposure},
    scene::Camera,
};
use glam::{Vec2, Vec3};
use std::{
    f32::consts::TAU,
    ops::Range,
    sync::mpsc::Sender,
    time::{Duration, Instant},
};

/// A turntable takes at least this long, in whole loops of the clip.
const TURN_SECONDS: f32 = 4.0;
/// For pictures between the GPU and their encoders, unless they are so large that this holds fewer than three.
const READBACK_BYTES: usize = 256 << 20;

/// A staged scene, and which of its frames an output takes.
pub struct Take<'a> {
    pub(super) output: &'a Output,
    renderer: &'a mut Renderer,
    stage: Stage,
    filming: Filming,
    /// Frame 0, before the camera moves.
    pub(super) first: Frame<'a>,
    /// The frames of the whole run.
    count: u32,
    pub(super) range: Range<u32>,
    /// When the first picture came, by which time the device has compiled its shaders.
    first_came: Option<Instant>,
    fallback: Option<&'static str>,
}

/// How filming went.
pub struct Summary {
    pub frames: u32,
    /// From when the first frame had been drawn until the file was whole.
    pub after_first: Duration,
    /// Why another pipeline has drawn than was meant to.
    pub fallback: Option<&'static str>,
}

impl Summary {
    /// Frames a second, if there were several.
    pub fn rate(&self) -> Option<f64> {
        (self.frames > 1).then(|| f64::from(self.frames - 1) / self.after_first.as_secs_f64())
    }
}

impl<'a> Take<'a> {
    /// `frames_itself` says that the camera's place is left open, so that a turntable may step back.
    pub fn new(
        output: &'a Output,
        renderer: &'a mut Renderer,
        (stage, filming, mut first): (Stage, Filming, Frame<'a>),
        frames_itself: bool,
    ) -> Result<Self> {
        if output.turntable && frames_itself {
            let swept = swept(stage.bounds(first.controls), first.camera);
            first.camera = first.camera.fitted(swept, first.options.aspect());
        }
        let count = output.frames.unwrap_or_else(|| length(&stage, &filming, output.fps, output.turntable));
        let range = if output.format == Format::Still { 0..1 } else { output.range.clone().unwrap_or(0..count) };
        if range.start >= count || output.is_range_strict && range.end > count {
            return Err(Error::Range { last: range.end - 1, count });
        }
        let range = range.start..range.end.min(count);
        Ok(Self { output, renderer, stage, filming, first, count, range, first_came: None, fallback: None })
    }

    pub(super) fn time_of(&self, number: u32) -> f64 {
        self.first.time + f64::from(number) / f64::from(self.output.fps)
    }

    /// Puts everyone in their places for a frame.
    fn set_up(&mut self, number: u32) -> Result<Frame<'a>> {
        let mut frame = Frame { time: self.time_of(number), history: History::Since(self.first.time), ..self.first };
        if self.output.turntable {
            frame.camera.orbit(Vec2::X * TAU * number as f32 / self.count as f32);
        }
        self.stage.move_to(self.renderer, frame.time)?;
        Ok(self.filming.film(&self.stage, frame))
    }

    /// Springs feel the way that walkers have come, so the frames before `number` are played through.
    fn seek(&mut self, number: u32, progress: &Progress) -> Result<()> {
        if self.stage.wanders() && self.stage.scene.models.iter().any(|model| !model.springs.is_empty()) {
            for earlier in 0..number {
                progress.go_on()?;
                let frame = self.set_up(earlier)?;
                self.renderer.advance(&frame)?;
            }
        }
        Ok(())
    }

    /// Draws all frames, and has them encoded and written as [`Darkroom::run`] says.
    pub(super) fn shoot<T: Default>(
        &mut self,
        progress: &Progress,
        encode: impl Fn(u32, &mut [[u8; 4]], &mut T) -> Result<()> + Sync,
        write: impl FnMut(&T) -> Result<()> + Send,
    ) -> Result<()> {
        let size = self.first.options.size;
        let fit = READBACK_BYTES / (4 * size[0] as usize * size[1] as usize).max(1);
        let threads = rayon::current_num_threads().min(fit.saturating_sub(2)).min(self.range.len()).max(1);
        let mut reel = Reel::new(self.renderer, size, threads + 2);
        let darkroom = Darkroom { threads, exposures: self.output.supersample.pow(2), numbers: self.range.clone() };
        darkroom.run(|hatch| self.expose(&mut reel, &hatch, progress), encode, write)?;
        progress.go_on()
    }

    fn expose(&mut self, reel: &mut Reel, hatch: &Sender<Loan>, progress: &Progress) -> Result<()> {
        let (factor, each) = (self.output.supersample, self.output.supersample.pow(2));
        let (start, end) = (self.range.start * each, self.range.end * each);
        let step = if self.range.len() > 1 { each } else { 1 };
        progress.bar.set_length(((end - start) / step).into());
        self.seek(self.range.start, progress)?;
        // The exposure to draw, and the frame that the stage is set up for.
        let (mut next, mut frame) = (start, None);
        let mut is_wanted = true;
        while next <= end && is_wanted {
            progress.go_on()?;
            if next % each == 0 || frame.is_none() {
                frame = (next < end).then(|| self.set_up(next / each)).transpose()?;
            }
            let exposure = frame.map(|frame| exposure(&frame, factor, next % each));
            let is_whole = reel.wind(self.renderer, exposure.as_ref(), |picture| {
                if next == start + each {
                    self.first_came = Some(Instant::now());
                    progress.bar.reset_eta();
                }
                progress.bar.set_position(((next - start) / step).into());
                is_wanted = hatch.send(picture).is_ok();
            })?;
            self.fallback = self.fallback.or(self.renderer.take_timings().iter().find_map(|timing| timing.fallback));
            if is_whole {
                next += 1;
            } else {
                (next, frame) = (next - 1, None);
                self.seek(next / each, progress)?;
            }
        }
        Ok(())
    }

    pub(super) fn summary(&self) -> Summary {
        let after_first = self.first_came.map(|came| came.elapsed()).unwrap_or_default();
        Summary { frames: self.range.len() as u32, after_first, fallback: self.fallback }
    }
}

/// The frames of one loop of the longest clip, or of the camera's motion.
fn length(stage: &Stage, filming: &Filming, fps: u16, turntable: bool) -> u32 {
    let clip = match stage.seconds() {
        clip if !turntable => clip,
        clip if clip > 0.0 => clip * (TURN_SECONDS / clip).ceil(),
        _ => TURN_SECONDS,
    };
    frames_in(filming.seconds(clip), fps)
}

/// The space that `bounds` passes through, as it turns before the camera.
fn swept(bounds: Bounds, camera: Camera) -> Bounds {
    let radius =
        bounds.corners().into_iter().map(|corner| (corner - camera.target).with_y(0.0).length()).fold(0.0, f32::max);
    let reach = Vec3::new(radius, 0.0, radius);
    Bounds { min: (camera.target - reach).with_y(bounds.min.y), max: (camera.target + reach).with_y(bounds.max.y) }
}
