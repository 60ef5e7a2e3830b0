//! From flags to models, a scene and a frame.

use super::{
    Failure,
    args::{PictureArgs, SceneArgs},
};
use crate::{
    files::{self, Gate, Refusal},
    gpu::{self, Gpu},
    import,
    model::{Controls, Item, Model},
    render::{self, Frame, Renderer},
    scene::{Camera, Crowd, Scene},
    style::Style,
};
use rayon::prelude::*;
use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

/// The loaded models, and what each is told to do.
#[derive(Clone)]
pub struct Cast {
    /// Each with its clip.
    pub members: Vec<(Arc<Model>, Option<usize>)>,
    pub controls: Vec<Controls>,
}

impl Cast {
    pub fn load(args: &SceneArgs, gate: &Gate) -> Result<Self, Failure> {
        args.protect(gate)?;
        let mut models: Vec<Model> = match args.files.as_slice() {
            [] => vec![import::mascot()],
            files => files.par_iter().map(|path| import::load(path)).collect::<Result<_, _>>()?,
        };
        let (pose_folder, pose_file) = args
            .pose
            .as_deref()
            .map_or((None, None), |path| if path.is_dir() { (Some(path), None) } else { (None, Some(path)) });
        let (mut clips, mut controls) = (Vec::new(), Vec::new());
        for model in &mut models {
            let motion =
                args.animation.as_deref().or(pose_folder).map(|path| import::load_motion(path, model)).transpose()?;
            // A pose is meant to be seen as it was saved, not on top of a clip.
            clips.push(motion.or((pose_file.is_none() && !model.clips.is_empty()).then_some(0)));
            let switches = args
                .show
                .iter()
                .map(|item| (item.clone(), true))
                .chain(args.hide.iter().map(|item| (item.clone(), false)));
            let (pose, warnings) =
                pose_file.map(|path| import::load_pose_and_warnings(path, model)).transpose()?.unzip();
            model.warnings.extend(warnings.into_iter().flatten());
            controls.push(Controls {
                morphs: args.morph.iter().cloned().collect(),
                expressions: args.expression.iter().cloned().collect(),
                look_at: args.look_at.unwrap_or_default(),
                items: switches.collect(),
                pose,
            });
        }
        gate.protect(models.iter().flat_map(Model::files))?;
        for model in &models {
            model.warnings.iter().for_each(|warning| warn(model, warning));
        }
        if let Some(wanted) = &args.clip {
            choose_clips(wanted, &models, &mut clips)?;
        }
        if args.look_at.is_some()
            && !models.iter().flat_map(|model| &model.avatar).any(|avatar| avatar.look_at.is_some())
        {
            return Err(format!("--look-at needs a VRM avatar whose eyes move, and {} is none", models[0].name).into());
        }
        let avatars = || models.iter().flat_map(|model| &model.avatar);
        known(
            "morph target",
            controls[0].morphs.keys(),
            &models,
            models.iter().flat_map(|model| &model.morphs).map(|morph| &morph.name),
        )?;
        known(
            "item",
            controls[0].items.keys(),
            &models,
            models.iter().flat_map(|model| &model.items).flat_map(Item::names),
        )?;
        known(
            "expression",
            controls[0].expressions.keys().filter(|name| avatars().all(|avatar| avatar.expression(name).is_none())),
            &models,
            avatars().flat_map(|avatar| &avatar.expressions).map(|face| &face.name),
        )?;
        Ok(Self { members: models.into_iter().map(Arc::new).zip(clips).collect(), controls })
    }

    pub fn models(&self) -> Vec<Arc<Model>> {
        self.members.iter().map(|member| member.0.clone()).collect()
    }

    /// Stands them in a crowd, and gives it to `renderer`.
    pub fn stage(&self, args: &SceneArgs, renderer: &mut Renderer) -> Result<Scene, Failure> {
        let (count, fits) = (usize::try_from(args.count).unwrap_or(usize::MAX), renderer.largest_crowd(&self.models()));
        if count > fits {
            return Err(render::Error::CrowdTooLarge { count, fits }.into());
        }
        let scene = Crowd { count, spacing: args.spacing, scale: args.scale }.scene(&self.members);
        renderer.set_scene(&scene)?;
        Ok(scene)
    }
}

fn warn(model: &Model, warning: &str) {
    eprintln!("warning: {}", super::printable(&format!("{}: {warning}", model.name)));
}

/// The files in `folder` that have one of `extensions`. Any other there may be an earlier output.
fn files_in(folder: &Path, extensions: &[&str]) -> impl Iterator<Item = PathBuf> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| files::has_extension(path, extensions))
}

/// Protects the sources in the folder that `--shaders` names.
#[cfg(feature = "app")]
pub fn protect_shaders(folder: Option<&Path>, gate: &Gate) -> Result<(), Refusal> {
    gate.protect(folder.iter().flat_map(|folder| files_in(folder, &["comp", "vert", "frag", "glsl"])))
}

impl SceneArgs {
    /// Protects the files that the flags name. Those that the files name are known only once they are loaded.
    pub fn protect(&self, gate: &Gate) -> Result<(), Refusal> {
        let motions = || self.pose.iter().chain(&self.animation);
        let poses = motions().flat_map(|folder| files_in(folder, &["pose"]));
        gate.protect(self.files.iter().chain(motions()).cloned().chain(poses))
    }
}

/// In a mixed crowd, a model that lacks the clip keeps its own.
fn choose_clips(wanted: &str, models: &[Model], clips: &mut [Option<usize>]) -> Result<(), Failure> {
    let find = |model: &Model| {
        let by_name = |same: fn(&str, &str) -> bool| model.clips.iter().position(|clip| same(&clip.name, wanted));
        let by_index = wanted.parse().ok().filter(|&index: &usize| index < model.clips.len());
        by_index.or_else(|| by_name(str::eq)).or_else(|| by_name(str::eq_ignore_ascii_case))
    };
    if wanted == "none" {
        clips.fill(None);
    } else if models.iter().any(|model| find(model).is_some()) {
        for (clip, model) in clips.iter_mut().zip(models) {
            *clip = find(model).or_else(|| {
                let instead = clip.map_or("stands still".into(), |own| format!("plays {:?}", model.clips[own].name));
                warn(model, &format!("it has no clip {wanted:?}, and {instead}"));
                *clip
            });
        }
    } else {
        let names = models.iter().flat_map(|model| &model.clips).map(|clip| &clip.name);
        known("clip", [&wanted.to_owned()].into_iter(), models, names)?;
    }
    Ok(())
}

/// Fails, with the names that there are, if one of `wanted` is not among them.
fn known<'a, 'b>(
    kind: &str,
    mut wanted: impl Iterator<Item = &'a String>,
    models: &[Model],
    names: impl Iterator<Item = &'b (impl AsRef<str> + ?Sized + 'b)>,
) -> Result<(), Failure> {
    const LISTED: usize = 12;
    let mut names: Vec<&str> = names.map(AsRef::as_ref).collect();
    let Some(unknown) = wanted.find(|wanted| !names.contains(&wanted.as_str())) else { return Ok(()) };
    names.sort_by_cached_key(|name| (strsim::levenshtein(name, unknown), *name));
    names.dedup();
    let offer = match names.len() {
        0 => "it has none".into(),
        1..=LISTED => format!("it has {}", names.join(", ")),
        count => {
            format!("the nearest of its {count} are {} (`inkhull inspect` lists all)", names[..LISTED / 2].join(", "))
        }
    };
    let files: Vec<_> = models
        .iter()
        .map(|model| model.sources.first().map_or(model.name.clone(), |path| path.display().to_string()))
        .collect();
    Err(format!("{} has no {kind} {unknown:?}; {offer}", files.join(" with ")).into())
}

impl PictureArgs {
    pub fn load_style(&self, gate: &Gate) -> Result<Style, Failure> {
        let mut style = Style::load(&self.style)?;
        gate.protect(style.picture_files().chain([Path::new(&self.style)]))?;
        for assignment in &self.set {
            style.set(assignment).map_err(|cause| format!("--set {assignment}: {cause}"))?;
            gate.protect(style.picture_files())?;
        }
        Ok(style)
    }

    /// What the flags leave open is chosen to frame the scene.
    pub fn camera(&self, scene: &Scene, controls: &[Controls]) -> Camera {
        if let (Some(eye), Some(target)) = (self.eye, self.target) {
            return Camera { eye, target, fov: self.fov };
        }
        let framing = Camera::framing(scene.bounds(controls), self.options().aspect(), self.fov);
        let target = self.target.unwrap_or(framing.target);
        Camera { eye: self.eye.unwrap_or(framing.eye - framing.target + target), target, ..framing }
    }

    /// The frame at `time`.
    pub fn frame<'a>(&self, style: &'a Style, cast: &'a Cast, scene: &Scene, time: f64) -> Frame<'a> {
        let materials = || scene.models.iter().flat_map(|model| &model.materials);
        for unused in
            style.overrides().iter().filter(|entry| !materials().any(|material| entry.matches(&material.name)))
        {
            eprintln!("warning: no material matches {:?}; `inkhull inspect` lists them", unused.pattern);
        }
        Frame {
            time,
            controls: &cast.controls,
            options: self.options(),
            ..Frame::new(style, self.camera(scene, &cast.controls))
        }
    }
}

/// Opens the device while the models load, as each takes a good part of a short run.
pub fn open(gpu: &gpu::Options, args: &SceneArgs, gate: &Gate) -> Result<(Renderer, Cast), Failure> {
    let (renderer, cast) = std::thread::scope(|threads| {
        let cast = threads.spawn(|| Cast::load(args, gate));
        let renderer = Gpu::new(gpu).map_err(Into::into).and_then(|gpu| Renderer::new(&gpu));
        (renderer, cast.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let cast = cast?;
    Ok((renderer?, cast))
}
