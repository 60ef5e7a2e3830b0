//! `inkhull export`.

use super::{
    Failure,
    args::{GpuArgs, SceneArgs},
    setup,
};
use crate::{
    document::{Document, Viewpoint},
    files::Gate,
    gpu,
    style::Style,
};
use glam::Vec3;
use std::path::PathBuf;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  inkhull export hero.glb --clip walk --time 0.4 -o step.obj")]
pub struct Args {
    /// The file to write, or - for standard output
    #[arg(short, long, value_name = "OUT.obj")]
    output: PathBuf,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

/// They are all in memory before they are written, and make a file of gigabytes.
const MAX_TRIANGLES: u64 = 50_000_000;

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate) -> Result<(), Failure> {
    // No camera plays a part, so none is worked out.
    let camera = Viewpoint { eye: Some(Vec3::Z), target: Some(Vec3::ZERO), ..Viewpoint::default() };
    let document = args.scene.change(Document { camera, ..Document::default() })?;
    document.protect(gate)?;
    gate.admit(&args.output, &["obj"])?;
    let style = Style::default();
    let (mut renderer, mut loaded) = setup::open(gpu, &document, &style, gate)?;
    let each = loaded.cast.members.iter().map(|member| member.model.triangles.len() as u64).fold(1, u64::max);
    if each.saturating_mul(document.crowd.count as u64) > MAX_TRIANGLES {
        return Err(format!(
            "an export holds {MAX_TRIANGLES} triangles at most, which is a crowd of {}",
            MAX_TRIANGLES / each
        )
        .into());
    }
    let (_, frame) = loaded.stage(&mut renderer, &document, &style)?;
    let mesh = renderer.posed_mesh(&frame)?;
    gate.save(&args.output, |file| {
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
