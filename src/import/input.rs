//! The path that a user gives: the file that it stands for, its bytes and its name.

use super::{
    error::{Error, Fault},
    folder::{self, MAX_FILE_BYTES},
};
use crate::files;
use std::path::{Path, PathBuf};

/// How the names of model files end, without the dot.
pub const MODEL_EXTENSIONS: [&str; 9] = ["vrm", "glb", "gltf", "pmx", "pmd", "xps", "mesh", "ascii", "fbx"];
/// How the names of files that never hold more than motion end. Any glTF or FBX file can serve as a motion too.
pub const MOTION_EXTENSIONS: [&str; 3] = ["vrma", "bvh", "vmd"];
/// How the names of pose files end.
pub const POSE_EXTENSIONS: [&str; 2] = ["pose", "vpd"];

/// How many levels of folders are searched for a model. Archives often unpack into one or two of their own.
const FOLDER_LEVELS: usize = 3;

/// The extensions of archives, with the offset and the bytes of their signatures.
const ARCHIVES: [(&str, usize, &[u8]); 9] = [
    ("zip", 0, b"PK\x03\x04"),
    ("rar", 0, b"Rar!\x1a\x07"),
    ("7z", 0, b"7z\xbc\xaf\x27\x1c"),
    ("gz", 0, b"\x1f\x8b\x08"),
    ("xz", 0, b"\xfd7zXZ\0"),
    ("zst", 0, b"\x28\xb5\x2f\xfd"),
    ("bz2", 4, b"1AY&SY"),
    ("tar", 257, b"ustar\x0000"),
    ("tar", 257, b"ustar  \0"),
];

pub(super) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = files::read(path, MAX_FILE_BYTES).map_err(|cause| Error::Io { path: path.into(), cause })?;
    let is_signed = |&(_, offset, signature): &(_, usize, &[u8])| {
        bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    if ARCHIVES.iter().any(is_signed) {
        return Err(Fault("it is an archive; unpack it first".into()).in_file(path.display()));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Fault("it is a Git LFS pointer; run `git lfs pull`".into()).in_file(path.display()));
    }
    Ok(bytes)
}

/// The file's name up to its extensions, or its folder's where the file has a name that many share.
pub(super) fn model_name(path: &Path) -> String {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let name = name.strip_suffix(".mesh").unwrap_or(&name);
    let shared = ["scene", "xps", "generic_item"].contains(&name.to_lowercase().as_str());
    let folder = path.parent().and_then(Path::file_name).filter(|_| shared);
    folder.map_or(name.into(), |folder| folder.to_string_lossy().into())
}

/// The one model in a folder, or else in the nearest level below it that has any.
pub(super) fn model_in(folder: &Path) -> Result<PathBuf, Error> {
    let (mut folders, mut archive) = (vec![folder.to_path_buf()], None);
    for _ in 0..FOLDER_LEVELS {
        let entries = folders.iter().flat_map(|folder| folder::entries(folder));
        // macOS leaves a `._` file beside each file in an archive.
        let visible = entries.filter(|path| !folder::lowercase_name(path).starts_with('.'));
        let files: Vec<_>;
        (folders, files) = visible.partition(|path| path.is_dir());
        let mut models: Vec<_> = files.iter().filter(|path| files::has_extension(path, &MODEL_EXTENSIONS)).collect();
        // Beside another model, FBX files are its source or its motions.
        if models.iter().any(|path| !files::has_extension(path, &["fbx"])) {
            models.retain(|path| !files::has_extension(path, &["fbx"]));
        }
        if !models.is_empty() {
            return only_model(&models, folder).map_err(|fault| fault.in_file(folder.display()));
        }
        archive =
            archive.or(files.into_iter().find(|path| files::has_extension(path, &ARCHIVES.map(|(name, ..)| name))));
    }
    let problem = match archive.as_deref().and_then(Path::file_name) {
        Some(name) => format!("the folder holds no model, but the archive {name:?}; unpack it first"),
        None => "the folder holds no .gltf, .glb, .vrm, .fbx, .pmx, .pmd, .xps, .mesh or .mesh.ascii file".into(),
    };
    Err(Fault(problem).in_file(folder.display()))
}

/// Where one model is there in several formats, the richest is taken.
fn only_model(models: &[&PathBuf], folder: &Path) -> Result<PathBuf, Fault> {
    const LISTED: usize = 12;
    let same = |a: &Path, b: &Path| a.parent() == b.parent() && model_name(a).eq_ignore_ascii_case(&model_name(b));
    let rank = |path: &Path| MODEL_EXTENSIONS.iter().position(|known| files::has_extension(path, &[known]));
    let richest = models.iter().min_by_key(|path| rank(path));
    richest.filter(|richest| models.iter().all(|other| same(richest, other))).map(|&path| path.clone()).ok_or_else(
        || {
            let names: Vec<_> = models.iter().take(LISTED).flat_map(|path| path.strip_prefix(folder)).collect();
            Fault(format!("the folder holds several models, so name one, such as one of {names:?}"))
        },
    )
}

pub(super) const BINARY_FBX: &[u8] = b"Kaydara FBX Binary";

pub(super) fn is_fbx(bytes: &[u8]) -> bool {
    bytes.starts_with(BINARY_FBX) || bytes.starts_with(b"; FBX ")
}
