//! XPS poses, single or in sequence, and VPD poses, for a model that is already open.

use super::{
    error::{Error, Result, ensure},
    folder,
    input::{model_name, read},
    mmd::Dance,
    xps::pose::Bones,
};
use crate::{
    files,
    model::{Clip, Model, Pose, Target, Track, Transform, limits},
};
use glam::Vec4;
use std::{collections::BTreeSet, path::Path};

/// Pose files hold no timing.
const POSES_PER_SECOND: f32 = 30.0;

/// All that a pose file says about one model.
pub(crate) struct PoseFile {
    pub pose: Pose,
    /// Weights by name.
    pub morphs: Vec<(String, f32)>,
    pub warnings: Vec<String>,
}

impl PoseFile {
    pub fn open(path: &Path, model: &Model) -> Result<Self, Error> {
        if !files::has_extension(path, &["vpd"]) {
            let (pose, warnings) = read_pose(path, &Bones::of(model))?;
            return Ok(Self { pose, morphs: Vec::new(), warnings });
        }
        let mut warnings = Vec::new();
        let posed = Dance::from_vpd(&read(path)?, model_name(path)).and_then(|dance| dance.pose(model, &mut warnings));
        let (pose, morphs) = posed.map_err(|fault| fault.in_file(path.display()))?;
        Ok(Self { pose, morphs, warnings })
    }
}

/// Reads the bones of an XPS `.pose` file or a `.vpd` file for any model. Bones that the model lacks are skipped.
pub fn load_pose(path: &Path, model: &Model) -> Result<Pose, Error> {
    load_pose_and_warnings(path, model).map(|(pose, _)| pose)
}

/// The same as [`load_pose`], with warnings of stray lines and of a pose that was made for other bones.
pub fn load_pose_and_warnings(path: &Path, model: &Model) -> Result<(Pose, Vec<String>), Error> {
    PoseFile::open(path, model).map(|file| (file.pose, file.warnings))
}

/// Writes a `.pose` file that XPS can read.
pub fn save_pose(path: &Path, model: &Model, pose: &Pose) -> Result<(), Error> {
    let pose = model.with_ik_solved(pose);
    files::write(path, |out| Bones::of(model).write(&pose, out)).map_err(|cause| Error::Io { path: path.into(), cause })
}

/// Whether a path is a `.pose` file or a folder, which may hold many.
pub(super) fn are_poses(path: &Path) -> bool {
    path.is_dir() || is_pose(path)
}

/// A folder of numbered poses, or a single one, as a clip.
pub(super) fn clip(path: &Path, model: &Model, warnings: &mut Vec<String>) -> Result<Clip, Error> {
    let clip =
        clip_of_poses(&read_poses(path, model, warnings)?, model).map_err(|fault| fault.in_file(path.display()))?;
    Ok(Clip { name: model_name(path), ..clip })
}

fn is_pose(path: &Path) -> bool {
    let name = folder::lowercase_name(path);
    name.ends_with(".pose") && !name.starts_with("._")
}

fn read_pose(path: &Path, bones: &Bones) -> Result<(Pose, Vec<String>), Error> {
    let (pose, warnings) = bones.read(&files::text(&read(path)?)).map_err(|fault| fault.in_file(path.display()))?;
    Ok((pose, warnings.iter().map(|warning| format!("{}: {warning}", path.display())).collect()))
}

/// The poses of a folder, by the numbers in their names, so that 9 comes before 10.
fn read_poses(path: &Path, model: &Model, warnings: &mut Vec<String>) -> Result<Vec<Pose>, Error> {
    let mut paths = if path.is_dir() { folder::entries(path) } else { vec![path.into()] };
    paths.retain(|path| is_pose(path));
    paths.sort_by_cached_key(|path| {
        let name = folder::lowercase_name(path);
        name.split(|c: char| !c.is_ascii_digit()).flat_map(str::parse).collect::<Vec<u128>>()
    });
    let bones = Bones::of(model);
    let (poses, of_files): (_, Vec<_>) = paths.iter().map(|path| read_pose(path, &bones)).collect::<Result<_, _>>()?;
    // The frames of one motion have the same faults, so one file speaks for all.
    warnings.extend(of_files.into_iter().max_by_key(Vec::len).unwrap_or_default());
    Ok(poses)
}

fn clip_of_poses(poses: &[Pose], model: &Model) -> Result<Clip> {
    ensure!(!poses.is_empty(), "the folder holds no .pose file");
    // The last pose is held for its own frame before the clip loops.
    let frames: Vec<&Pose> = poses.iter().chain(poses.last().filter(|_| poses.len() > 1)).collect();
    let times: Vec<f32> = (0..frames.len()).map(|frame| frame as f32 / POSES_PER_SECOND).collect();
    let nodes: BTreeSet<usize> = poses.iter().flat_map(|pose| pose.keys().copied()).collect();
    limits::KEYS.check(nodes.len() * times.len())?;
    let mut tracks = Vec::new();
    for node in nodes {
        let rest = model.nodes[node].rest;
        let mut add = |target: Target, value: fn(Transform) -> Vec4| {
            let posed = |pose: &&Pose| value(rest.offset_by(pose.get(&node).copied().unwrap_or_default()));
            if frames.iter().any(|pose| posed(pose) != value(rest)) {
                tracks.push(Track::linear(target, &times, frames.iter().map(posed)));
            }
        };
        add(Target::Translation(node), |local| local.translation.extend(0.0));
        add(Target::Rotation(node), |local| local.rotation.into());
        add(Target::Scale(node), |local| local.scale.extend(0.0));
    }
    Ok(Clip { name: String::new(), duration: times[times.len() - 1], tracks })
}
