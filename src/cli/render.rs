//! `inkhull render`.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
    setup, usage, values, warn,
};
use crate::{
    document::{CameraMotion, Export, FPS, FRAMES, SUPERSAMPLE},
    files::Gate,
    film::{self, Format, Output, Progress, Take},
    gpu,
};
use std::{ops::Range, path::PathBuf, time::Instant};

const EXAMPLES: &str = "\
Examples:
  inkhull render hero.glb -o hero.png --size 4096x4096 --supersample 3 --background transparent
  inkhull render hero.glb --clip walk -o walk.gif
  inkhull render hero.vrm --animation dance.vmd --sound song.mp3 --size 1080x1920 --fps 30 -o dance.mp4
  inkhull render hero.glb --turntable -o spin.apng
  inkhull render hero.glb -o 'frames/####.png' --range 0..29";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .png for a still; an .mp4, .webm, .gif or .apng, or a .png with #### for the frame's number, for a moving picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Takes the mean of N by N pictures, for smoother edges [default: 1]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(SUPERSAMPLE))]
    supersample: Option<u32>,
    /// The length of a moving picture [default: one loop of the clip, or of a tour; for a turntable, 4 s or more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(FRAMES))]
    frames: Option<u32>,
    /// Its frames a second [default: 25]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(FPS))]
    fps: Option<u16>,
    /// Moves the camera once around the scene
    #[arg(long, conflicts_with = "camera")]
    turntable: bool,
    /// Draws only these frames, counted from 0, just as the whole run would
    #[arg(long, value_name = "FIRST..LAST", value_parser = values::frame_range)]
    range: Option<Range<u32>>,
    /// The sound of an .mp4 or .webm, from any file that ffmpeg reads. It starts at the scene's time 0
    #[arg(long, value_name = "FILE")]
    sound: Option<PathBuf>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

impl Args {
    /// What a scene file's `export` comes to under these flags.
    fn output(&self, format: Format, export: &Export) -> Output {
        let export = film::at_rate(export, self.fps.unwrap_or(export.fps));
        let output = Output::of(&export, self.output.clone(), format);
        // The file's range is of the file's own film.
        let is_own_film = !self.turntable && self.frames.is_none();
        Output {
            supersample: self.supersample.unwrap_or(output.supersample),
            frames: self.frames.or(output.frames.filter(|_| is_own_film)),
            range: self.range.clone().or(output.range.filter(|_| is_own_film)),
            is_range_strict: self.range.is_some(),
            turntable: self.turntable,
            sound: self.sound.clone().or(output.sound),
            ..output
        }
    }
}

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate) -> Result<(), Failure> {
    let started = Instant::now();
    let moves = args.turntable || args.frames.is_some() || args.range.is_some();
    let format = Format::of(&args.output, moves).map_err(failure)?;
    let mut document = args.scene.document(&args.picture)?;
    let output = args.output(format, &document.export);
    // A scene file's time is that of its still.
    if format != Format::Still && args.scene.time.is_none() {
        document.time = 0.0;
    }
    if args.turntable {
        document.camera.motion = CameraMotion::Still;
    }
    let style = document.load_style(gate)?;
    document.protect(gate)?;
    let options = document.picture.options();
    output.admit(gate, options.background.is_none()).map_err(failure)?;
    let padded @ [width, height] = output.format.padded(options.size);
    if padded != options.size {
        warn(&format!("an MP4's sides must be even, so its edge is repeated to make it {width}x{height}"));
    }

    let (mut renderer, mut loaded) = setup::open(gpu, &document, &style, gate)?;
    let staged = setup::stage(&mut loaded, &mut renderer, &document, &style)?;
    let take = Take::new(&output, &mut renderer, staged, document.camera.eye.is_none()).map_err(failure)?;
    let summary = film::film(take, gate, &Progress::new(super::progress_bar(1))).map_err(failure)?;
    summary.fallback.into_iter().for_each(setup::warn_of_fallback);
    if let Some(rate) = summary.rate() {
        let (frames, seconds) = (summary.frames, started.elapsed().as_secs_f64());
        eprintln!("{frames} frames in {seconds:.1} s; after the first, {rate:.1} frames a second");
    }
    Ok(())
}

/// The exit status and the hint go by the kind of error.
fn failure(error: film::Error) -> Failure {
    match error {
        film::Error::Unsuited(why) => usage(why),
        film::Error::Refused(refusal) => refusal.into(),
        film::Error::Render(error) => error.into(),
        other => other.into(),
    }
}
