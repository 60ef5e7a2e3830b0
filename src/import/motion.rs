//! Motions from files of their own, for models that are already open.

use super::{
    bvh,
    error::{Error, Fault, Result, ensure},
    fbx,
    folder::{self, Folder},
    gltf, humanoid,
    input::{model_name, read},
    mmd::{self, Dance},
    poses,
    retarget::{self, Convention, Source},
};
use crate::{
    files::has_extension,
    mascot::mascot_rig,
    model::{Clip, Model, Target},
};
use std::{
    ops::Range,
    path::{Path, PathBuf},
};

/// A file's clips, read once for any number of models.
pub struct Motion {
    path: PathBuf,
    contents: Box<Contents>,
}

enum Contents {
    Clips(Source),
    Dance(Dance),
    /// XPS poses, whose lines can only be read against a model's bones.
    Poses,
}

impl Motion {
    /// Opens a VRM animation, a BVH, VMD or VPD file, the clips of a glTF or FBX file, a `.pose` file or a folder of
    /// numbered ones.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let contents = if poses::are_poses(path) { Ok(Contents::Poses) } else { read_contents(path, &read(path)?) };
        Ok(Self { path: path.into(), contents: Box::new(contents.map_err(|fault| fault.in_file(path.display()))?) })
    }

    /// Where it was read from.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Its skeleton and clips, as a model with no meshes. XPS poses have none, and a VMD file has a standard one.
    pub fn rig(&self) -> Option<&Model> {
        match &*self.contents {
            Contents::Clips(source) => Some(&source.rig),
            Contents::Dance(dance) => dance.source().ok().map(|source| &source.rig),
            Contents::Poses => None,
        }
    }

    /// Fits its clips to `model` and adds them. Returns their indices, of which there is at least one. A pose that is
    /// stored in the model goes, as it would bend them. On an error the model is as it was.
    pub fn add_to(&self, model: &mut Model) -> Result<Range<usize>, Error> {
        let in_file = |fault: Fault| fault.in_file(self.path.display());
        let mut warnings = Vec::new();
        let clips = match &*self.contents {
            Contents::Clips(source) => fit(source, model, &mut warnings),
            Contents::Dance(dance) => dance.clips(model, &mut warnings),
            Contents::Poses => mmd::with_dependents(model, vec![poses::clip(&self.path, model, &mut warnings)?]),
        };
        let added = clips.and_then(|clips| append(model, clips)).map_err(in_file)?;
        model.pose = None;
        model.warnings.extend(warnings);
        model.named_files.push(self.path.clone());
        if let Contents::Clips(Source { rig, .. }) = &*self.contents {
            model.warnings.extend(rig.warnings.iter().map(|warning| format!("{}: {warning}", self.path.display())));
            model.named_files.extend(rig.files().cloned());
        }
        Ok(added)
    }
}

/// Opens a [`Motion`], adds it to `model`, and returns the index of its first clip.
pub fn load_motion(path: &Path, model: &mut Model) -> Result<usize, Error> {
    Ok(Motion::open(path)?.add_to(model)?.start)
}

/// Gives a humanoid the built-in `idle`, `walk` and `wave`, but for those whose names its own clips have.
pub fn add_built_in_clips(model: &mut Model) {
    let mut rig = mascot_rig();
    rig.clips.retain(|clip| !model.clips.iter().any(|own| own.name.eq_ignore_ascii_case(&clip.name)));
    if model.humanoid.is_some() && !rig.clips.is_empty() {
        rig.humanoid = humanoid::find(&rig);
        let expressions = vec![("blink".into(), Target::Morph(0)), ("happy".into(), Target::Morph(1))];
        let source = Source { rig, convention: Convention::Vrm, expressions, gaze: None };
        // Nobody asked for these by name, so a model that is too odd to play them just goes without.
        _ = fit(&source, model, &mut Vec::new()).and_then(|clips| append(model, clips));
    }
}

fn fit(source: &Source, model: &Model, warnings: &mut Vec<String>) -> Result<Vec<Clip>> {
    mmd::with_dependents(model, retarget::clips(source, model, warnings)?)
}

fn read_contents(path: &Path, bytes: &[u8]) -> Result<Contents> {
    ensure!(!mmd::is_model(bytes), "it is a model, and holds no animation");
    if has_extension(path, &["vpd"]) {
        Dance::from_vpd(bytes, model_name(path)).map(Contents::Dance)
    } else if mmd::is_vmd(bytes) || has_extension(path, &["vmd"]) {
        Dance::from_vmd(bytes, model_name(path)).map(Contents::Dance)
    } else {
        read_source(path, bytes).map(Contents::Clips)
    }
}

fn read_source(path: &Path, bytes: &[u8]) -> Result<Source> {
    let folder = Folder::beside(Some(path));
    let mut source = match folder::lowercase_name(path).rsplit('.').next() {
        _ if bytes.starts_with(b"glTF") => gltf::read_motion(bytes, &folder),
        _ if super::input::is_fbx(bytes) => fbx::read_motion(bytes),
        _ if bvh::is_bvh(bytes) => bvh::read(bytes),
        Some("fbx") => fbx::read_motion(bytes),
        Some("bvh") => bvh::read(bytes),
        _ => gltf::read_motion(bytes, &folder),
    }?;
    let rig = &mut source.rig;
    ensure!(!rig.clips.is_empty(), "it holds no animation");
    rig.check_rig()?;
    rig.humanoid = rig.humanoid.take().or_else(|| humanoid::find(rig));
    humanoid::correct(rig, &folder, path)?;
    rig.name = model_name(path);
    if let [only] = &mut rig.clips[..] {
        // A lone clip's own name is mostly its exporter's, such as `mixamo.com`.
        only.name = rig.name.clone();
    }
    rig.sources = std::iter::once(path.into()).chain(folder.into_paths_read()).collect();
    Ok(source)
}

fn append(model: &mut Model, mut clips: Vec<Clip>) -> Result<Range<usize>> {
    model.add_in_betweens(&mut clips)?;
    let first = model.clips.len();
    model.clips.extend(clips);
    model.check_rig().inspect_err(|_| model.clips.truncate(first))?;
    Ok(first..model.clips.len())
}
