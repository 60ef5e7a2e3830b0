//! The flags that several commands share. Those of the scene and the picture are changes to a [`Document`]: one
//! that is not given leaves it as it is.

use super::{Failure, usage, values};
use crate::{
    document::{Actor, BuiltIn, CameraMotion, CrowdKind, Document, Scenery, StyleChoice},
    files::{Gate, has_extension},
    gpu::{self, Check, Fault},
    render::{DebugView, Pipeline},
};
use clap::Parser;
use glam::{Vec2, Vec3};
use std::path::PathBuf;

/// Takes a flag's value, if it is given.
pub fn put<T>(place: &mut T, given: Option<impl Into<T>>) {
    if let Some(value) = given {
        *place = value.into();
    }
}

/// Who is on stage, and what they do.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Scene")]
pub struct SceneArgs {
    /// Models: glTF, GLB, VRM, FBX, PMX, PMD or XPS, or a .scene.toml file. Several are mixed in the crowd, and a room
    /// among them is their stage; with none, the built-in character
    #[arg(value_name = "FILE", help_heading = None)]
    files: Vec<PathBuf>,
    #[command(flatten)]
    all_actors: ActorArgs,
    /// Gives one of the flags above to the Nth FILE alone, as in 2:clip=walk; repeats
    #[arg(long, value_name = "N:FLAG=VALUE", value_parser = ActorArgs::parse_numbered)]
    actor: Vec<(usize, ActorArgs)>,
    /// Adds a model as a stage, which keeps its size and place; repeats
    #[arg(long, value_name = "FILE")]
    stage: Vec<PathBuf>,
    /// Seconds into the clip, which loops [default: 0]
    #[arg(long, value_name = "S", value_parser = values::seconds, allow_hyphen_values = true)]
    pub time: Option<f64>,
    /// What the crowd does [default: grid]
    #[arg(long, value_name = "KIND", value_enum)]
    crowd: Option<CrowdKind>,
    /// The size of the crowd [default: 1]
    #[arg(long, value_name = "N", value_parser = values::count)]
    count: Option<usize>,
    /// The distance between neighbours [default: to suit the model]
    #[arg(long, value_name = "D", value_parser = values::not_negative, allow_negative_numbers = true)]
    spacing: Option<f32>,
    /// Multiplies the model's size [default: 1]
    #[arg(long, value_name = "S", value_parser = values::positive, allow_negative_numbers = true)]
    scale: Option<f32>,
    /// Has all of the crowd at the same point in their clips
    #[arg(long)]
    in_step: bool,
    /// What stands among the crowd [default: none]
    #[arg(long, value_name = "KIND", value_enum)]
    scenery: Option<Scenery>,
}

impl SceneArgs {
    /// What the flags start from: the scene file among the files, a built-in scene, or the default.
    pub fn base(&self, built_in: Option<BuiltIn>) -> Result<Document, Failure> {
        match (&Vec::from_iter(self.files.iter().filter(|file| has_extension(file, &["toml"])))[..], built_in) {
            ([], _) => Ok(built_in.map(BuiltIn::document).unwrap_or_default()),
            ([file], None) => Ok(Document::open(file)?),
            ([_], Some(_)) => Err(usage("--scene starts from a built-in scene, and cannot be used with a scene file")),
            _ => Err(usage("there can be one scene file at most")),
        }
    }

    pub fn change(&self, mut document: Document) -> Result<Document, Failure> {
        let models = self.files.iter().filter(|file| !has_extension(file, &["toml"]));
        // Models join the actors that a scene file has, and replace any others.
        let has_own = document.file.is_some() && document.actors != [Actor::default()];
        document.actors.retain(|_| has_own || models.clone().next().is_none());
        document.actors.extend(models.cloned().map(Some).map(Actor::of));
        document
            .actors
            .extend(self.stage.iter().map(|file| Actor { stage: Some(true), ..Actor::of(Some(file.clone())) }));
        for (number, actor) in (1..).zip(&mut document.actors) {
            // A scene file's clip, even its `none`, would play in place of a motion that is given here.
            let mut given = self.actor.iter().filter(|(other, _)| *other == number).map(|(_, own)| own);
            let is_moved = given.any(|own| !own.animation.is_empty())
                || actor.is_figure() && !self.all_actors.animation.is_empty();
            actor.clips.retain(|_| !is_moved || document.file.is_none());
            // Clips add up among themselves, but replace those that were given less closely. So do motions.
            if actor.is_figure() {
                self.all_actors.make_room(actor);
                self.all_actors.change(actor);
            }
            self.actor.iter().filter(|(other, _)| *other == number).for_each(|(_, own)| own.make_room(actor));
        }
        let last = document.actors.len();
        for (number, own) in &self.actor {
            let lacking = || usage(format!("--actor {number}: the last model is number {last}"));
            own.change(document.actors.get_mut(number - 1).ok_or_else(lacking)?);
        }
        put(&mut document.time, self.time);
        for crowd in document.crowds_mut() {
            put(&mut crowd.kind, self.crowd);
            put(&mut crowd.count, self.count);
            put(&mut crowd.spacing, self.spacing);
            put(&mut crowd.scale, self.scale);
            put(&mut crowd.scenery, self.scenery);
            crowd.in_step |= self.in_step;
        }
        Ok(document)
    }

    /// The [base](Self::base), changed by these flags and by `picture`.
    pub fn document(&self, picture: &PictureArgs) -> Result<Document, Failure> {
        self.change(picture.change(self.base(picture.built_in)?))
    }
}

// What each actor can have its own of.
#[derive(Clone, Parser)]
struct ActorArgs {
    /// The clip, also idle, walk or wave for any humanoid; `none` is the rest pose. Repeat it to play several at once
    /// [default: the first]
    #[arg(long, value_name = "NAME|INDEX|none")]
    clip: Vec<String>,
    /// An XPS or VPD pose, or a folder of numbered XPS poses to play
    #[arg(long, value_name = "FILE")]
    pose: Option<PathBuf>,
    /// A motion from an FBX, BVH, VMD, glTF, GLB or VRMA file, or a folder of numbered poses. Repeat it to play
    /// several at once
    #[arg(long, value_name = "FILE")]
    animation: Vec<PathBuf>,
    /// Plays the clip without its travel over the ground
    #[arg(long)]
    in_place: bool,
    /// Leaves springs out
    #[arg(long)]
    no_physics: bool,
    /// Sets a morph target; repeats
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = values::weight)]
    morph: Vec<(String, f32)>,
    /// Sets an avatar's expression; repeats
    #[arg(long, value_name = "NAME=WEIGHT", value_parser = values::weight)]
    expression: Vec<(String, f32)>,
    /// Turns an avatar's eyes, by degrees to its left and up
    #[arg(long, value_name = "LEFT,UP", value_parser = values::angles, allow_hyphen_values = true)]
    look_at: Option<Vec2>,
    /// Switches an optional item on; repeats
    #[arg(long, value_name = "ITEM")]
    show: Vec<String>,
    /// Switches an optional item off; repeats
    #[arg(long, value_name = "ITEM")]
    hide: Vec<String>,
    /// Gives the built-in character hair of masked cards
    #[arg(long)]
    hair: bool,
}

impl ActorArgs {
    fn parse_numbered(text: &str) -> Result<(usize, Self), String> {
        let parts = text.split_once(':');
        let (number, flag) = parts.ok_or("expected a number and a flag, such as 2:clip=walk")?;
        let own = Self::try_parse_from(["--actor", &format!("--{}", flag.trim().trim_start_matches("--"))]);
        let cause = |error: clap::Error| error.to_string().lines().next().unwrap_or_default().replace("error: ", "");
        Ok((values::count(number.trim())?, own.map_err(cause)?))
    }

    fn make_room(&self, actor: &mut Actor) {
        actor.clips.retain(|_| self.clip.is_empty());
        actor.motions.retain(|_| self.animation.is_empty());
        actor.bones.take_if(|_| self.pose.is_some());
    }

    fn change(&self, actor: &mut Actor) {
        actor.clips.extend_from_slice(&self.clip);
        actor.in_place |= self.in_place;
        put(&mut actor.physics, self.no_physics.then_some(false));
        put(&mut actor.pose, self.pose.clone());
        actor.motions.extend_from_slice(&self.animation);
        put(&mut actor.look_at, self.look_at);
        actor.morphs.extend(self.morph.clone());
        actor.expressions.extend(self.expression.clone());
        actor.items.extend(self.show.iter().map(|item| (item.clone(), true)));
        actor.items.extend(self.hide.iter().map(|item| (item.clone(), false)));
        actor.hair |= self.hair;
    }
}

/// How the stage is seen.
#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Picture")]
pub struct PictureArgs {
    /// Starts from one of the suite's scenes, which the other flags then change
    #[arg(long = "scene", value_name = "NAME", value_enum, help_heading = "Scene")]
    pub built_in: Option<BuiltIn>,
    #[command(flatten)]
    style: StyleArgs,
    /// What the camera does: stands, tours the crowd with a cut every 1.5 s, or follows a file [default: still]
    #[arg(long, value_name = "still|tour|FILE.vmd", value_parser = values::camera, conflicts_with_all = ["eye", "target"])]
    camera: Option<CameraMotion>,
    /// Where the camera is [default: it frames the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What the camera looks at [default: the middle of the scene]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// The vertical angle of view [default: 30]
    #[arg(long, value_name = "DEG", value_parser = values::angle_of_view)]
    fov: Option<f32>,
    /// The picture's size in pixels [default: 1280x720]
    #[arg(long, value_name = "WxH", value_parser = values::size)]
    size: Option<[u32; 2]>,
    /// Samples a pixel [default: 4]
    #[arg(long, value_name = "1|4", value_parser = values::msaa)]
    msaa: Option<u32>,
    /// What is behind the scene
    #[arg(long, value_name = "#RRGGBB|transparent", value_parser = values::background)]
    background: Option<values::Background>,
    /// A picture behind the scene, which fills the frame and keeps its shape
    #[arg(long, value_name = "FILE")]
    background_image: Option<PathBuf>,
    /// How vertices get to the rasteriser; all give the same picture, but for a few pixels [default: auto]
    #[arg(long, value_enum)]
    pipeline: Option<Pipeline>,
    /// Draws distant models simpler, by at most this many pixels [default: 0]
    #[arg(long, value_name = "PIXELS", value_parser = values::not_negative, allow_negative_numbers = true)]
    lod: Option<f32>,
    /// Shows something in place of the look
    #[arg(long, value_enum)]
    debug_view: Option<DebugView>,
    /// Draws with a changed copy of the `shaders` folder. The window compiles it again whenever it changes
    #[cfg(feature = "app")]
    #[arg(long, value_name = "DIR")]
    shaders: Option<PathBuf>,
}

#[derive(Clone, clap::Args)]
pub struct StyleArgs {
    /// default, xps, genshin, anime, gamestudio, substance, or a .toml or .fx file
    #[arg(long, value_name = "NAME|FILE")]
    style: Option<String>,
    /// Changes a setting, as in outline.thickness=0.5; repeats. `inkhull style` lists them
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl StyleArgs {
    pub fn change(&self, Document { file, style, .. }: &mut Document) {
        if let Some(name) = &self.style {
            // A scene file's changes were made to its own style.
            let set = style.set.iter().filter(|_| file.is_none()).cloned().collect();
            *style = StyleChoice { name: name.clone(), set, ramp: None };
        }
        style.ramp.take_if(|_| self.set.iter().any(|assignment| assignment.trim().starts_with("ramp.image")));
        style.set.extend_from_slice(&self.set);
    }
}

impl PictureArgs {
    pub fn change(&self, mut document: Document) -> Document {
        self.style.change(&mut document);
        let Document { camera, picture, .. } = &mut document;
        // A camera that is given a place stays there, also in a built-in scene.
        put(&mut camera.motion, self.camera.clone().or(self.eye.or(self.target).map(|_| CameraMotion::Still)));
        put(&mut camera.eye, self.eye);
        put(&mut camera.target, self.target);
        put(&mut camera.fov, self.fov);
        put(&mut picture.size, self.size);
        put(&mut picture.msaa, self.msaa);
        put(&mut picture.background, self.background.map(|background| background.0));
        picture.background_image.take_if(|_| self.background.is_some());
        put(&mut picture.background_image, self.background_image.clone());
        put(&mut picture.pipeline, self.pipeline);
        put(&mut picture.lod, self.lod);
        put(&mut picture.debug_view, self.debug_view);
        #[cfg(feature = "app")]
        put(&mut document.shaders, self.shaders.clone());
        document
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
        let validation = gpu::Validation {
            checks: self.validate.clone(),
            fault: self.inject,
            log: log.clone(),
            ..Default::default()
        };
        let outcome = command(&gpu::Options {
            device: self.device.clone(),
            validation: (!self.validate.is_empty()).then_some(validation),
            ..Default::default()
        });
        // A command that failed with nothing to report may not have got to know all its inputs.
        if let Some(path) = self.validation_json.as_ref().filter(|_| outcome.is_ok() || !log.messages().is_empty()) {
            let messages = serde_json::json!({ "format_version": 1, "messages": log.messages() });
            gate.save(path, |file| Ok(writeln!(file, "{messages:#}")?))?;
        }
        if outcome.is_ok() && self.inject.is_some() && log.messages().is_empty() {
            return Err(
                "the fault went unreported: this command does not make it, or the layer is too old to catch it".into(),
            );
        }
        outcome
    }
}

#[test]
fn a_document_comes_back_from_its_flags_and_from_json() {
    #[derive(Parser)]
    struct Flags {
        #[command(flatten)]
        scene: SceneArgs,
        #[command(flatten)]
        picture: PictureArgs,
    }
    let parse = |words: Vec<String>| {
        let flags = Flags::parse_from(["inkhull".into()].into_iter().chain(words));
        flags.scene.document(&flags.picture).unwrap()
    };
    let of_actors = "clip=-a:b pose=./p.pose animation=./m.vrma morph=a=b=0.3 morph=c=-1 expression=joy=1 \
        animation=./n.vmd look-at=-5,2.5 show=hat hide=cape";
    let of_all = "time=-0.1234567891 count=7 spacing=0 scale=0.1 style=anime set=rim.power=7 set=shadow.tint=1 \
        eye=-1,2,3 target=0,-1e-9,0 fov=45 size=3x4 msaa=1 background=transparent pipeline=vertex lod=1.5 \
        debug-view=outline-normals crowd=wander scenery=town in-step background-image=./sky.png";
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..200 {
        let files = random.usize(0..4);
        let mut words: Vec<String> = (0..files).map(|file| format!("./-{file}.glb")).collect();
        for prefix in (1..=files).map(|number| format!("--actor={number}:")).chain(["--".into()]) {
            words.extend(of_actors.split(' ').filter(|_| random.bool()).map(|flag| format!("{prefix}{flag}")));
        }
        words.extend(of_all.split(' ').filter(|_| random.bool()).map(|flag| format!("--{flag}")));
        let document = parse(words);
        assert_eq!(parse(document.arguments().unwrap()), document);
        assert_eq!(serde_json::from_str::<Document>(&serde_json::to_string(&document).unwrap()).unwrap(), document);
    }
    let filmed = parse(vec!["--camera=./tour.vmd".into()]);
    assert_eq!(parse(filmed.arguments().unwrap()), filmed);
    assert_eq!(serde_json::from_str::<Document>(&serde_json::to_string(&filmed).unwrap()).unwrap(), filmed);
    for scene in <BuiltIn as clap::ValueEnum>::value_variants() {
        assert_eq!(parse(scene.document().arguments().unwrap()), scene.document());
    }
    assert_eq!(Document::default().arguments(), Some(Vec::new()));
}
