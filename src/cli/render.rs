//! `inkhull render`.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
    movie, setup, values,
};
use crate::{
    document::CameraMotion,
    files::Gate,
    gpu,
    model::Bounds,
    render::{Frame, History, Pixels, Renderer},
    scene::{Camera, Scene},
};
use glam::{Vec2, Vec3};
use std::{f32::consts::TAU, ops::Range, path::PathBuf};

const EXAMPLES: &str = "\
Examples:
  inkhull render hero.glb -o hero.png --size 4096x4096 --supersample 3 --background transparent
  inkhull render hero.glb --clip walk -o walk.gif
  inkhull render hero.glb --turntable -o spin.apng
  inkhull render hero.glb -o 'frames/####.png' --range 0..29";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A .png for a still; a .gif or .apng, or a .png with #### for the frame's number, for a moving picture
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// Takes the mean of N by N pictures, for smoother edges
    #[arg(long, value_name = "N", default_value = "1")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=i64::from(Renderer::MAX_SUPERSAMPLING)))]
    supersample: u32,
    /// The length of a moving picture [default: one loop of the clip, or of a tour; for a turntable, 4 s or more]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    frames: Option<u32>,
    /// Its frames a second
    #[arg(long, value_name = "N", default_value = "25", value_parser = clap::value_parser!(u16).range(1..=1000))]
    fps: u16,
    /// Moves the camera once around the scene
    #[arg(long, conflicts_with = "camera")]
    turntable: bool,
    /// Draws only these frames, counted from 0, just as the whole run would
    #[arg(long, value_name = "FIRST..LAST", value_parser = values::frame_range)]
    range: Option<Range<u32>>,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

/// A turntable takes at least this long, in whole loops of the clip.
const TURN_SECONDS: f32 = 4.0;

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate) -> Result<(), Failure> {
    let moves = args.turntable || args.frames.is_some() || args.range.is_some();
    let format = movie::Format::of(&args.output, moves)?;
    let mut document = args.scene.document(&args.picture)?;
    if args.turntable {
        document.camera.motion = CameraMotion::Still;
    }
    let style = document.load_style(gate)?;
    document.protect(gate)?;
    match format {
        None => gate.admit(&args.output, &["png"])?,
        Some(movie::Format::Apng) => gate.admit(&args.output, &["apng"])?,
        Some(movie::Format::Gif) => gate.admit(&args.output, &["gif"])?,
        // Their names depend on the clip's length.
        Some(movie::Format::Numbered) => {}
    }
    let (mut renderer, mut loaded) = setup::open(gpu, &document, &style, gate)?;
    let (mut stage, filming, mut first) = loaded.stage(&mut renderer, &document, &style)?;
    let Some(format) = format else {
        let pixels = render(&mut renderer, &first, args.supersample)?;
        return Ok(gate.save(&args.output, |file| Ok(pixels.write_png(file)?))?);
    };

    if args.turntable && document.camera.eye.is_none() {
        first.camera = first.camera.fitted(swept(stage.bounds(first.controls), first.camera), first.options.aspect());
    }
    let count = args.frames.unwrap_or_else(|| {
        let clip = seconds(&stage.scene, args.turntable);
        let seconds = filming.as_ref().map_or(clip, |filming| filming.seconds(clip));
        (seconds * f32::from(args.fps)).round().clamp(1.0, 1e6) as u32
    });
    let range = args.range.clone().unwrap_or(0..count);
    if range.end > count {
        return Err(format!("--range ends at frame {}, and the last is {}", range.end - 1, count - 1).into());
    }
    let frame = |number: u32| {
        let time = first.time + f64::from(number) / f64::from(args.fps);
        let mut frame = Frame { time, history: History::Since(first.time), ..first };
        if args.turntable {
            frame.camera.orbit(Vec2::X * TAU * number as f32 / count as f32);
        }
        frame
    };
    // Springs feel the way that walkers have come, so the frames before the range are played through.
    if stage.wanders() && stage.scene.models.iter().any(|model| !model.springs.is_empty()) {
        for frame in (0..range.start).map(frame) {
            stage.move_to(&mut renderer, frame.time)?;
            renderer.advance(&frame)?;
        }
    }
    let progress = super::progress_bar(range.len() as u64);
    let draw = |number: u32| {
        let frame = filming.iter().fold(frame(number), |frame, filming| filming.film(&stage, frame));
        progress.inc(1);
        stage.move_to(&mut renderer, frame.time)?;
        render(&mut renderer, &frame, args.supersample)
    };
    movie::write(gate, format, &args.output, range, args.fps, draw)
}

fn render(renderer: &mut Renderer, frame: &Frame, supersample: u32) -> Result<Pixels, Failure> {
    let pixels = renderer.render_supersampled(frame, supersample)?;
    renderer.take_timings().iter().flat_map(|timing| timing.fallback).for_each(setup::warn_of_fallback);
    Ok(pixels)
}

fn seconds(scene: &Scene, turntable: bool) -> f32 {
    let clips =
        scene.instances.iter().filter_map(|instance| Some(scene.models[instance.model].clips[instance.clip?].duration));
    match clips.fold(0.0, f32::max) {
        clip if !turntable => clip,
        clip if clip > 0.0 => clip * (TURN_SECONDS / clip).ceil(),
        _ => TURN_SECONDS,
    }
}

/// The space that `bounds` passes through, as it turns before the camera.
fn swept(bounds: Bounds, camera: Camera) -> Bounds {
    let radius =
        bounds.corners().into_iter().map(|corner| (corner - camera.target).with_y(0.0).length()).fold(0.0, f32::max);
    let reach = Vec3::new(radius, 0.0, radius);
    Bounds { min: (camera.target - reach).with_y(bounds.min.y), max: (camera.target + reach).with_y(bounds.max.y) }
}
