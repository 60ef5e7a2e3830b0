//! From a document to a renderer and its first frame.

use super::{Failure, warn};
use crate::{
    document::{Document, Filming, Loaded, Stage},
    files::Gate,
    gpu::{self, Gpu},
    render::{Frame, Renderer},
    style::Style,
};
use std::sync::Once;

pub fn load(document: &Document, style: &Style, gate: &Gate) -> Result<Loaded, Failure> {
    let cast = document.load_cast(gate)?;
    cast.warnings().for_each(|warning| warn(&warning));
    Ok(Loaded::new(cast, document.picture.load_background(gate)?, document, style)?)
}

/// [`Loaded::stage`], with the document's camera, and a warning for each override that is in vain.
pub fn stage<'a>(
    loaded: &'a mut Loaded,
    renderer: &mut Renderer,
    document: &Document,
    style: &'a Style,
) -> Result<(Stage, Filming, Frame<'a>), Failure> {
    let mut filming = Filming::new(document.camera.clone());
    filming.load()?;
    let (stage, frame) = loaded.stage(renderer, document, style, &filming)?;
    let materials = || stage.scene.models.iter().chain(&stage.scenery.models).flat_map(|model| &model.materials);
    for unused in style.overrides().iter().filter(|entry| {
        !materials().any(|material| entry.matches(&material.name, style.role_of(&material.name, material.role)))
    }) {
        warn(&format!("no material matches {:?}; `inkhull inspect` lists them", unused.pattern));
    }
    Ok((stage, filming, frame))
}

/// Opens the device while the models load, as each takes a good part of a short run.
pub fn open(
    gpu: &gpu::Options,
    document: &Document,
    style: &Style,
    gate: &Gate,
) -> Result<(Renderer, Loaded), Failure> {
    let (renderer, loaded) = std::thread::scope(|threads| {
        let loaded = threads.spawn(|| load(document, style, gate));
        let renderer = Gpu::new(gpu).map_err(Into::into).and_then(|gpu| Renderer::new(&gpu));
        (renderer, loaded.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let loaded = loaded?;
    Ok((renderer?, loaded))
}

/// Says why another pipeline has drawn than was meant to, the first time.
pub fn warn_of_fallback(reason: &str) {
    static SAID: Once = Once::new();
    SAID.call_once(|| warn(reason));
}
