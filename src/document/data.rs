//! The scene document, as plain data. It names files, and holds nothing that is read from them.

use super::{bones::Bones, spelling};
use crate::{
    model::{from_degrees, to_degrees},
    render::{DebugView, Options, Pipeline},
    scene::{Camera, CameraKey, Crowd, Place},
    style::Gradient,
};
use glam::{Vec2, Vec3};
use serde::{Deserialize, Serialize};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

/// What is on stage, and how it is seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Document {
    /// The scene file that it was read from.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// Seconds into the clips.
    pub time: f64,
    pub camera: Viewpoint,
    pub style: StyleChoice,
    pub picture: Picture,
    pub export: Export,
    /// What those actors fill in turn who have no place of their own.
    pub crowd: CrowdPlan,
    /// At least one.
    pub actors: Vec<Actor>,
    /// A folder of GLSL to draw with, in place of the built-in shaders.
    pub shaders: Option<PathBuf>,
}

impl Default for Document {
    fn default() -> Self {
        Self {
            file: None,
            actors: vec![Actor::default()],
            crowd: CrowdPlan::default(),
            time: 0.0,
            camera: Viewpoint::default(),
            style: StyleChoice::default(),
            picture: Picture::default(),
            export: Export::default(),
            shaders: None,
        }
    }
}

impl Document {
    /// The crowds that flags mean: the document's if anyone fills it, or else the actors' own, or else the first
    /// character's.
    pub fn crowds_mut(&mut self) -> Vec<&mut CrowdPlan> {
        if self.actors.iter().any(|actor| actor.fills_crowd() && !actor.hidden) {
            return vec![&mut self.crowd];
        }
        let figures =
            self.actors.iter_mut().filter(|actor| actor.is_figure() && !actor.hidden).map(|actor| &mut actor.crowd);
        let (crowds, alone): (Vec<_>, Vec<_>) = figures.partition(|crowd| crowd.count > 1);
        if crowds.is_empty() { alone.into_iter().take(1).collect() } else { crowds }
    }
}

/// A model, and what it is told to do.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Actor {
    /// With none, it goes by its model's.
    pub name: Option<String>,
    /// With none, the built-in character.
    pub model: Option<PathBuf>,
    /// Whether it is a place for the others to stand in. Left open, that is so for a room among characters.
    pub stage: Option<bool>,
    /// The bone that carries it, in whose axes it is then placed.
    pub attach: Option<Attachment>,
    pub position: Option<Vec3>,
    /// Degrees about X, Y and Z. It turns about Z first, and about Y last. A character with a place starts facing +Z.
    pub rotation: Vec3,
    /// The side that the scene is seen from, in degrees about Y from +Z.
    pub front: Option<f32>,
    pub scale: f32,
    pub hidden: bool,
    /// Its own copies, which stand around its place.
    pub crowd: CrowdPlan,
    /// Names, indices or [`Actor::NO_CLIP`], which play together. By default each motion's first clip plays, or
    /// else the model's first, or its walk in a crowd that wanders.
    #[serde(rename = "clip", with = "spelling::one_or_many")]
    pub clips: Vec<String>,
    /// Whether they play without their travel over the ground.
    pub in_place: bool,
    /// Whether springs swing, as they do by default.
    pub physics: Option<bool>,
    /// Files of animation, or folders of numbered poses.
    #[serde(rename = "motion", with = "spelling::one_or_many")]
    pub motions: Vec<PathBuf>,
    /// Seconds into its clip at time 0.
    pub start: f32,
    /// How many times its clip's own speed it has.
    pub speed: f32,
    /// A pose file. A folder of them stands for a motion.
    pub pose: Option<PathBuf>,
    /// A pose, or the bones that differ from the pose file.
    pub bones: Option<Bones>,
    pub morphs: BTreeMap<String, f32>,
    pub expressions: BTreeMap<String, f32>,
    /// Degrees to its left, and up.
    pub look_at: Option<Vec2>,
    /// Whether each is shown.
    pub items: BTreeMap<String, bool>,
    /// Whether the built-in character has hair.
    pub hair: bool,
}

impl Default for Actor {
    fn default() -> Self {
        Self {
            name: None,
            model: None,
            stage: None,
            attach: None,
            position: None,
            rotation: Vec3::ZERO,
            front: None,
            scale: 1.0,
            hidden: false,
            crowd: CrowdPlan::default(),
            clips: Vec::new(),
            in_place: false,
            physics: None,
            motions: Vec::new(),
            start: 0.0,
            speed: 1.0,
            pose: None,
            bones: None,
            morphs: BTreeMap::new(),
            expressions: BTreeMap::new(),
            look_at: None,
            items: BTreeMap::new(),
            hair: false,
        }
    }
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

    pub fn is_stage(&self) -> bool {
        self.stage == Some(true)
    }

    /// Whether it is neither a stage nor a prop.
    pub fn is_figure(&self) -> bool {
        !self.is_stage() && self.attach.is_none()
    }

    /// Whether it is one of those who fill [`Document::crowd`].
    pub fn fills_crowd(&self) -> bool {
        self.is_figure() && self.position.is_none() && self.crowd == CrowdPlan::default()
    }

    pub fn place(&self) -> Place {
        Place { position: self.position.unwrap_or_default(), rotation: from_degrees(self.rotation), scale: self.scale }
    }

    pub fn set_place(&mut self, place: Place) {
        if place.rotation != self.place().rotation {
            // A quarter turn reads 90, and not 89.99999.
            self.rotation = to_degrees(place.rotation.normalize()).map(|angle| (angle * 1e3).round() / 1e3 + 0.0);
        }
        (self.position, self.scale) = (Some(place.position), place.scale);
    }

    /// A name for each: its own, or else its model's, with a number where that is taken.
    pub fn names<'a>(actors: impl Iterator<Item = &'a Self> + Clone) -> Vec<String> {
        let mut taken = BTreeSet::from_iter(actors.clone().flat_map(|actor| actor.name.clone()));
        let name = |actor: &Self| {
            actor.name.clone().unwrap_or_else(|| {
                let file = actor.model.as_ref().and_then(|path| path.file_stem());
                let stem = file.map_or("mascot".into(), |stem| stem.to_string_lossy());
                let (mut name, mut number) = (stem.to_string(), 1);
                while !taken.insert(name.clone()) {
                    number += 1;
                    name = format!("{stem} {number}");
                }
                name
            })
        };
        actors.map(name).collect()
    }
}

/// A bone of another actor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Attachment {
    /// That actor's name.
    pub to: String,
    /// The bone's own name, or the one that VRM gives it.
    pub bone: String,
}

impl Attachment {
    /// The longest chain of props that the renderer takes.
    pub const DEEPEST: usize = 8;

    /// Whether the chain above an actor ends soon enough. `parents` go by actor.
    pub fn ends(parents: &[Option<usize>], actor: usize) -> bool {
        std::iter::successors(parents[actor], |&parent| parents[parent]).nth(Self::DEEPEST).is_none()
    }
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
    /// Whether all are at the same point in their clips.
    pub in_step: bool,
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
        Self { kind: CrowdKind::Grid, count, spacing, scale, scenery: Scenery::None, in_step: false }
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
    /// The name of the actor for [`CameraMotion::Follow`].
    pub follow: Option<String>,
    /// Those for [`CameraMotion::Keys`], in order.
    pub keys: Vec<CameraKey>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum CameraMotion {
    /// It stays where it is.
    Still,
    /// It moves through the crowd and over it, and cuts every 1.5 s.
    Tour,
    /// It passes through its keys.
    Keys,
    /// It goes along with an actor, from where it is at time 0.
    Follow,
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
        Self {
            eye: None,
            target: None,
            fov: Camera::DEFAULT_FOV,
            motion: CameraMotion::Still,
            follow: None,
            keys: Vec::new(),
        }
    }
}

impl Viewpoint {
    /// Adds a key, in place of any at its time, and has the camera go by the keys.
    pub fn set_key(&mut self, key: CameraKey) {
        self.keys.retain(|other| (other.time - key.time).abs() > 1e-3);
        self.keys.insert(self.keys.partition_point(|other| other.time < key.time), key);
        self.motion = CameraMotion::Keys;
    }

    /// Takes what is left open from a camera that frames the scene.
    pub fn or(&self, framing: impl FnOnce() -> Camera) -> Camera {
        if let (Some(eye), Some(target)) = (self.eye, self.target) {
            return Camera { eye, target, fov: self.fov };
        }
        let framing = framing();
        let target = self.target.unwrap_or(framing.target);
        let (eye, fov) = self.eye.map_or((framing.eye - framing.target + target, framing.fov), |eye| (eye, self.fov));
        Camera { eye, target, fov }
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
    /// A ramp that is in no file, which stands in for `ramp.image`.
    pub ramp: Option<Gradient>,
}

impl Default for StyleChoice {
    fn default() -> Self {
        Self { name: "default".into(), set: Vec::new(), ramp: None }
    }
}

/// How `render` and the window write stills and moving pictures.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Export {
    /// Each picture is the mean of this many by this many.
    pub supersample: u32,
    pub fps: u16,
    /// By default, one loop of the clips or of the camera.
    pub frames: Option<u32>,
    /// The first and the last frame that are written.
    pub range: Option<[u32; 2]>,
    /// What a video plays.
    pub sound: Option<PathBuf>,
}

impl Default for Export {
    fn default() -> Self {
        Self { supersample: 1, fps: 25, frames: None, range: None, sound: None }
    }
}

/// Those of the renderer's [`Options`] that users choose.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Picture {
    /// Left open, it is the renderer's default, or the size that the window last had.
    pub size: Option<[u32; 2]>,
    pub msaa: u32,
    /// With none it is transparent.
    #[serde(with = "spelling::background")]
    pub background: Option<[u8; 3]>,
    /// What covers that colour.
    pub background_image: Option<PathBuf>,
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
        Self { size: Some(size), msaa, background, background_image: None, pipeline, lod, debug_view }
    }
}

impl Picture {
    pub fn options(&self) -> Options {
        let (&Self { size, msaa, background, pipeline, lod, debug_view, .. }, default) = (self, Options::default());
        Options { size: size.unwrap_or(default.size), msaa, background, pipeline, lod, debug_view, ..default }
    }
}
