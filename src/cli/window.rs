//! `inkhull [FILE]`: opens the window.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
};
use crate::gpu;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    scene: SceneArgs,
    #[command(flatten)]
    picture: PictureArgs,
    #[command(flatten)]
    pub gpu: GpuArgs,
}

pub fn run(_args: &Args, _gpu: &gpu::Options) -> Result<(), Failure> {
    Err("the window is not built yet".into())
}
