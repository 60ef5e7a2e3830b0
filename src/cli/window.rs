//! `inkhull [FILE]`: opens the window.

use super::{
    Failure,
    args::{GpuArgs, PictureArgs, SceneArgs},
    setup,
};
use crate::{
    app::{self, Launch, Staging},
    files::Gate,
    gpu::{self, PresentMode},
    scene::Crowd,
    ui::{Cast, Member},
};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Args {
    /// Draws with a changed copy of the `shaders` folder, and compiles it again whenever it changes
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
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
    let (scene, picture) = (args.scene.clone(), &args.picture);
    if let Some(folder) = args.shaders.as_ref().filter(|folder| !folder.is_dir()) {
        return Err(format!("--shaders {}: there is no such folder", folder.display()).into());
    }
    scene.protect(gate)?;
    setup::protect_shaders(args.shaders.as_deref(), gate)?;
    let count = usize::try_from(scene.count).unwrap_or(usize::MAX);
    let crowd = Crowd { count, spacing: scene.spacing, scale: scene.scale };
    let launch = Launch {
        gpu: gpu.clone(),
        style_name: picture.style.clone(),
        style: picture.load_style(gate)?,
        staging: Staging { crowd, time: scene.time, eye: picture.eye, target: picture.target, fov: picture.fov },
        options: picture.options(),
        size: picture.size,
        present_mode: args.present_mode,
        shaders: args.shaders.clone(),
    };
    let gate = gate.clone();
    Ok(app::run(launch, move || load(&scene, &gate).map_err(|failure| app::Error::Other(failure.to_string())))?)
}

fn load(args: &SceneArgs, gate: &Gate) -> Result<Cast, Failure> {
    let setup::Cast { members, controls } = setup::Cast::load(args, gate)?;
    let motion = args.animation.clone().or(args.pose.clone().filter(|path| path.is_dir()));
    let members = members.into_iter().zip(&controls).map(|((model, clip), controls)| Member {
        model,
        clip,
        motions: motion.iter().cloned().collect(),
        pose_file: args.pose.clone().zip(controls.pose.clone()),
    });
    Ok(Cast { members: members.collect(), controls })
}
