//! `inkhull [FILE]`: opens the window.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
};
use crate::{
    app::{self, Launch},
    files::Gate,
    gpu::{self, PresentMode},
};

#[derive(clap::Args)]
pub struct Args {
    /// When a finished frame is shown
    #[arg(long, value_name = "MODE", value_enum, default_value = "fifo")]
    present_mode: PresentMode,
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

pub fn run(args: &Args, gpu: &gpu::Options, gate: &Gate) -> Result<(), Failure> {
    let document = args.scene.document(&args.picture)?;
    if let Some(folder) = document.shaders.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(format!("--shaders {}: there is no such folder", folder.display()).into());
    }
    document.protect(gate)?;
    Ok(app::run(Launch { gpu: gpu.clone(), document, present_mode: args.present_mode }, gate)?)
}
