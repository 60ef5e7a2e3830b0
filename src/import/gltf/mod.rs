//! glTF 2.0, as text or GLB.

mod accessor;
mod animations;
mod buffers;
mod compression;
mod document;
mod materials;
mod nodes;
mod primitive;
mod scene;
mod value;

use super::{cleanup::Draft, error::Result, folder::Folder};
use buffers::{Buffers, Data};
use document::Document;
use materials::Textures;
use nodes::Hierarchy;
use rayon::prelude::*;
use scene::Scene;

pub(super) fn read(bytes: &[u8], folder: &Folder) -> Result<Draft> {
    let (document, binary) = Document::parse(bytes)?;
    let buffers = Buffers::load(&document, binary, folder);
    let data = Data::new(&document, &buffers)?;
    let mut draft = Draft::default();
    let hierarchy = Hierarchy::read(&document, &mut draft.model)?;
    let scene = Scene::read(&data, &hierarchy, &mut draft.model)?;

    let mut textures = Textures::new(&document);
    draft.model.materials = materials::read_used(&document, &scene.used_materials(), &mut textures)?;
    let ((meshes, clips), images) = rayon::join(
        || rayon::join(|| scene.meshes(&data), || animations::read(&data, &hierarchy, &scene.morphs)),
        || textures.decode(&data, folder, &mut draft.model.warnings),
    );
    (draft.meshes, draft.model.clips, draft.images) = (meshes?, clips?, images?);
    Ok(draft)
}

/// Maps in parallel, and on failure reports the first item that failed, whichever thread was faster.
fn try_map<T: Sync, U: Send>(items: &[T], map: impl Fn(usize, &T) -> Result<U> + Sync) -> Result<Vec<U>> {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let failed = AtomicUsize::new(usize::MAX);
    let attempt = |(index, item)| {
        (index < failed.load(Relaxed))
            .then(|| map(index, item).inspect_err(|_| _ = failed.fetch_min(index, Relaxed)))
    };
    let results: Vec<_> = items.par_iter().enumerate().map(attempt).collect();
    results.into_iter().flatten().collect()
}
