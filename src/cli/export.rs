//! `inkhull export`.

use super::{
    Failure,
    args::{GpuArgs, SceneArgs, StyleArgs, put},
    joints, setup, values,
};
use crate::{
    document::{CameraMotion, Viewpoint},
    files::Gate,
    gpu,
};
use glam::Vec3;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(
    after_help = "Of the style, only skinning.method counts.\n\nExample:\n  inkhull export hero.glb --clip walk --time 0.4 -o step.obj"
)]
pub struct Args {
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.obj", required_unless_present = "joints")]
    output: Option<PathBuf>,
    /// Writes where the first character's joints are, which is which, and the camera
    #[arg(long, value_name = "OUT.json")]
    joints: Option<PathBuf>,
    /// The camera that --joints writes [default: still]
    #[arg(long, value_name = "still|tour|FILE.vmd", value_parser = values::camera)]
    camera: Option<CameraMotion>,
    #[command(flatten)]
    style: StyleArgs,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

/// They are all in memory before they are written, and make a file of gigabytes.
const MAX_TRIANGLES: u64 = 50_000_000;

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate) -> Result<(), Failure> {
    let mut document = args.scene.change(args.scene.base(None)?)?;
    if args.joints.is_none() {
        // No camera plays a part, so none is worked out.
        document.camera = Viewpoint { eye: Some(Vec3::Z), target: Some(Vec3::ZERO), ..Viewpoint::default() };
    }
    put(&mut document.camera.motion, args.camera.clone());
    args.style.change(&mut document);
    document.protect(gate)?;
    args.output.iter().try_for_each(|path| gate.admit(path, &["obj"]))?;
    args.joints.iter().try_for_each(|path| gate.admit(path, &["json"]))?;
    let style = document.load_style(gate)?;
    let (mut renderer, mut loaded) = setup::open(gpu, &document, &style, gate)?;
    let each = loaded.cast.members.iter().map(|member| member.model.triangles.len() as u64).fold(1, u64::max);
    let copies = loaded.cast.head_count(document.crowd);
    if args.output.is_some() && each.saturating_mul(copies as u64) > MAX_TRIANGLES {
        return Err(format!(
            "an export holds {MAX_TRIANGLES} triangles at most, which is a crowd of {}",
            MAX_TRIANGLES / each
        )
        .into());
    }
    let (stage, _, frame) = setup::stage(&mut loaded, &mut renderer, &document, &style)?;
    if let Some(path) = &args.joints {
        gate.save(path, |file| Ok(writeln!(file, "{:#}", joints::describe(&stage, &frame))?))?;
    }
    let Some(output) = &args.output else { return Ok(()) };
    let mesh = renderer.posed_mesh(&frame)?;
    gate.save(output, |file| {
        for Vec3 { x, y, z } in &mesh.positions {
            writeln!(file, "v {x} {y} {z}")?;
        }
        for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|index| index + 1)) {
            writeln!(file, "f {a} {b} {c}")?;
        }
        Ok(())
    })?;
    Ok(())
}
