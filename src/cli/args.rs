//! The flags that several commands share.

use super::{Failure, values};
use crate::{
    files::Gate,
    gpu::{self, Check, Fault},
    render::{DebugView, Options, Pipeline},
    scene::Camera,
};
use glam::{Vec2, Vec3};
use std::path::PathBuf;

/// Who is on stage, and what they do.
#[derive(Clone, PartialEq, clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// Models: glTF, GLB, VRM or XPS. Several are mixed in the crowd; with none, the built-in character
    #[arg(value_name = "FILE", help_heading = None)]
    pub files: Vec<PathBuf>,
    /// The motion; `none` is the rest pose [default: the first clip]
    #[arg(long, value_name = "NAME|INDEX|none")]
    pub clip: Option<String>,
    /// Seconds into the clip, which loops
    #[arg(long, value_name = "S", default_value = "0", value_parser = values::seconds, allow_hyphen_values = true)]
    pub time: f64,
    /// An XPS pose, or a folder of numbered ones to play
    #[arg(long, value_name = "FILE.pose")]
    pub pose: Option<PathBuf>,
    /// A VRM animation, or a folder of numbered poses
    #[arg(long, value_name = "FILE.vrma")]
    pub animation: Option<PathBuf>,
    /// Sets a morph target; repeats
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = values::weight)]
    pub morph: Vec<(String, f32)>,
    /// Sets an avatar's expression; repeats
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = values::weight)]
    pub expression: Vec<(String, f32)>,
    /// Turns an avatar's eyes, by degrees to its left and up
    #[arg(long, value_name = "LEFT,UP", value_parser = values::angles, allow_hyphen_values = true)]
    pub look_at: Option<Vec2>,
    /// Switches an optional item on; repeats
    #[arg(long, value_name = "ITEM")]
    pub show: Vec<String>,
    /// Switches an optional item off; repeats
    #[arg(long, value_name = "ITEM")]
    pub hide: Vec<String>,
    /// The size of the crowd
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::count)]
    pub count: u64,
    /// The distance between neighbours [default: to suit the model]
    #[arg(long, value_name = "D", value_parser = values::not_negative, allow_negative_numbers = true)]
    pub spacing: Option<f32>,
    /// Multiplies the model's size
    #[arg(long, value_name = "S", default_value = "1", value_parser = values::positive, allow_negative_numbers = true)]
    pub scale: f32,
}

impl SceneArgs {
    /// Whether the two differ only in the time and the crowd, and so need the same files loaded.
    pub fn has_cast_of(&self, other: &Self) -> bool {
        *other
            == Self { time: other.time, count: other.count, spacing: other.spacing, scale: other.scale, ..self.clone() }
    }
}

/// How the stage is seen.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureArgs {
    /// default, xps, genshin, anime, gamestudio, substance, or a .toml or .fx file
    #[arg(long, value_name = "NAME|FILE", default_value = "default")]
    pub style: String,
    /// Changes a setting, as in outline.thickness=0.5; repeats. `inkhull style` lists them
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
    /// Where the camera is [default: it frames the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub eye: Option<Vec3>,
    /// What the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    pub target: Option<Vec3>,
    /// The vertical angle of view
    #[arg(long, value_name = "DEG", default_value_t = Camera::DEFAULT_FOV, value_parser = values::angle_of_view)]
    pub fov: f32,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    pub size: Option<[u32; 2]>,
    /// Samples a pixel
    #[arg(long, value_name = "1|4", default_value_t = Options::default().msaa, value_parser = values::msaa)]
    pub msaa: u32,
    /// What is behind the scene
    #[arg(long, value_name = "#RRGGBB|transparent", value_parser = values::background)]
    pub background: Option<values::Background>,
    /// How vertices get to the rasteriser; all give the same picture
    #[arg(long, value_enum, default_value = "auto")]
    pub pipeline: Pipeline,
    /// Draws distant models simpler, by at most this many pixels
    #[arg(long, value_name = "PIXELS", default_value = "0", value_parser = values::not_negative, allow_negative_numbers = true)]
    pub lod: f32,
    /// Shows something in place of the look
    #[arg(long, value_enum, default_value = "off", hide_default_value = true)]
    pub debug_view: DebugView,
}

impl PictureArgs {
    pub fn options(&self) -> Options {
        let default = Options::default();
        Options {
            size: self.size.unwrap_or(default.size),
            msaa: self.msaa,
            background: self.background.map_or(default.background, |background| background.0),
            pipeline: self.pipeline,
            lod: self.lod,
            debug_view: self.debug_view,
            ..default
        }
    }
}

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Device")]
pub struct GpuArgs {
    /// The Vulkan device [default: the strongest kind]
    #[arg(long, value_name = "INDEX|NAME")]
    pub device: Option<String>,
    /// Turns the validation layer on; anything that it reports gives exit status 3 [bare: core,sync]
    #[arg(long, value_name = "CHECKS", value_enum, value_delimiter = ',', num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_values = ["core", "sync"])]
    pub validate: Vec<Check>,
    /// Saves the layer's messages
    #[arg(long, value_name = "OUT.json", requires = "validate")]
    pub validation_json: Option<PathBuf>,
    /// Makes a mistake on purpose, to show that the layer catches it
    #[arg(long, value_name = "FAULT", value_enum, requires = "validate")]
    pub inject: Option<Fault>,
}

impl GpuArgs {
    /// Runs a command that opens and closes a device, and then saves what the layer has said.
    pub fn with<T>(
        &self,
        log: &gpu::Log,
        gate: &Gate,
        command: impl FnOnce(&gpu::Options) -> Result<T, Failure>,
    ) -> Result<T, Failure> {
        self.validation_json.iter().try_for_each(|path| gate.admit(path, &["json"]))?;
        let validation = gpu::Validation { checks: self.validate.clone(), fault: self.inject, log: log.clone() };
        let outcome = command(&gpu::Options {
            device: self.device.clone(),
            validation: (!self.validate.is_empty()).then_some(validation),
        });
        // A command that failed with nothing to report may not have got to know all its inputs.
        if let Some(path) = self.validation_json.as_ref().filter(|_| outcome.is_ok() || !log.messages().is_empty()) {
            let messages = serde_json::json!({ "format_version": 1, "messages": log.messages() });
            gate.save(path, |file| Ok(writeln!(file, "{messages:#}")?))?;
        }
        outcome
    }
}
