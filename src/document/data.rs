//! The scene document, as plain data. It names files, and holds nothing that is read from them.

use crate::{
    render::{DebugView, Options, Pipeline},
    scene::{Camera, Crowd},
};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeMap, path::PathBuf};

/// What is on stage, and how it is seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    /// At least one. They fill the crowd in turn.
    pub actors: Vec<Actor>,
    pub crowd: CrowdPlan,
    /// Seconds into the clips.
    pub time: f64,
    pub camera: Viewpoint,
    pub style: StyleChoice,
    pub picture: Picture,
    /// A folder of GLSL to draw with, in place of the built-in shaders.
    pub shaders: Option<PathBuf>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            actors: vec![Actor::default()],
            crowd: CrowdPlan::default(),
            time: 0.0,
            camera: Viewpoint::default(),
            style: StyleChoice::default(),
            picture: Picture::default(),
            shaders: None,
        }
    }
}

/// A model, and what it is told to do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actor {
    /// With none, the built-in character.
    pub model: Option<PathBuf>,
    /// Names, indices or [`Actor::NO_CLIP`], which play together. By default each motion's first clip plays, or
    /// else the model's first, or its walk in a crowd that wanders.
    #[serde(rename = "clip", deserialize_with = "one_or_many")]
    pub clips: Vec<String>,
    /// Whether they play without their travel over the ground.
    pub in_place: bool,
    /// Whether springs swing, as they do by default.
    pub physics: Option<bool>,
    /// Files of animation, or folders of numbered poses.
    #[serde(rename = "motion", deserialize_with = "one_or_many")]
    pub motions: Vec<PathBuf>,
    /// A pose file. A folder of them stands for a motion.
    pub pose: Option<PathBuf>,
    pub morphs: BTreeMap<String, f32>,
    pub expressions: BTreeMap<String, f32>,
    /// Degrees to its left, and up.
    pub look_at: Option<Vec2>,
    /// Whether each is shown.
    pub items: BTreeMap<String, bool>,
    /// Whether the built-in character has hair.
    pub hair: bool,
}

impl Actor {
    /// Stands for the rest pose among the names of clips.
    pub const NO_CLIP: &str = "none";

    /// The files and folders that it takes clips from.
    pub fn motions(&self) -> impl Iterator<Item = &PathBuf> {
        self.motions.iter().chain(self.pose.iter().filter(|path| self.motions.is_empty() && path.is_dir()))
    }

    pub fn of(model: Option<PathBuf>) -> Self {
        Self { model, ..Self::default() }
    }
}

fn one_or_many<'de, D: serde::Deserializer<'de>, T: Deserialize<'de>>(input: D) -> Result<Vec<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a name, or a list of names")]
    enum Names<T> {
        One(Option<T>),
        Many(Vec<T>),
    }
    Ok(match Names::deserialize(input)? {
        Names::One(name) => Vec::from_iter(name),
        Names::Many(names) => names,
    })
}

/// How many copies of the actors there are, and where.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CrowdPlan {
    pub kind: CrowdKind,
    pub count: usize,
    /// By default neighbours just stay clear of one another.
    pub spacing: Option<f32>,
    pub scale: f32,
    pub scenery: Scenery,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Scenery {
    /// Open ground.
    None,
    /// Houses along streets, which hide much of the crowd.
    Town,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum CrowdKind {
    /// Each stays in its cell of a square.
    Grid,
    /// Each walks its own path over that square; some leave, and others arrive.
    Wander,
}

impl Default for CrowdPlan {
    fn default() -> Self {
        let Crowd { count, spacing, scale } = Crowd::default();
        Self { kind: CrowdKind::Grid, count, spacing, scale, scenery: Scenery::None }
    }
}

impl CrowdPlan {
    pub fn grid(&self) -> Crowd {
        Crowd { count: self.count, spacing: self.spacing, scale: self.scale }
    }
}

/// A camera, of which any part may be left open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Viewpoint {
    pub eye: Option<Vec3>,
    pub target: Option<Vec3>,
    pub fov: f32,
    /// One that moves takes the place of `eye` and `target`.
    pub motion: CameraMotion,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraMotion {
    /// It stays where it is.
    Still,
    /// It moves through the crowd and over it, and cuts every 1.5 s.
    Tour,
    /// It follows a VMD file.
    #[serde(untagged)]
    File(PathBuf),
}

impl CameraMotion {
    pub fn file(&self) -> Option<&PathBuf> {
        if let Self::File(path) = self { Some(path) } else { None }
    }
}

impl Default for Viewpoint {
    fn default() -> Self {
        Self { eye: None, target: None, fov: Camera::DEFAULT_FOV, motion: CameraMotion::Still }
    }
}

impl Viewpoint {
    /// Takes what is left open from a camera that frames the scene.
    pub fn or(&self, framing: impl FnOnce() -> Camera) -> Camera {
        if let (Some(eye), Some(target)) = (self.eye, self.target) {
            return Camera { eye, target, fov: self.fov };
        }
        let framing = framing();
        let target = self.target.unwrap_or(framing.target);
        Camera { eye: self.eye.unwrap_or(framing.eye - framing.target + target), target, fov: self.fov }
    }
}

/// A style, and changes to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct StyleChoice {
    /// A built-in style, or a file.
    pub name: String,
    /// `KEY=VALUE`, applied in order.
    pub set: Vec<String>,
}

impl Default for StyleChoice {
    fn default() -> Self {
        Self { name: "default".into(), set: Vec::new() }
    }
}

/// Those of the renderer's [`Options`] that users choose.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// Left open, it is the renderer's default, or the size that the window last had.
    pub size: Option<[u32; 2]>,
    pub msaa: u32,
    /// With none it is transparent.
    pub background: Option<[u8; 3]>,
    pub pipeline: Pipeline,
    pub lod: f32,
    pub debug_view: DebugView,
}

impl Default for Picture {
    fn default() -> Self {
        let picture = Self::from(Options::default());
        Self { size: None, ..picture }
    }
}

impl From<Options> for Picture {
    fn from(Options { size, msaa, background, pipeline, lod, debug_view, .. }: Options) -> Self {
        Self { size: Some(size), msaa, background, pipeline, lod, debug_view }
    }
}

impl Picture {
    pub fn options(self) -> Options {
        let (Self { size, msaa, background, pipeline, lod, debug_view }, default) = (self, Options::default());
        Options { size: size.unwrap_or(default.size), msaa, background, pipeline, lod, debug_view, ..default }
    }
}
