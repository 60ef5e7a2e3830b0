//! From a document to a renderer and its first frame.

use super::{Failure, warn};
use crate::{
    document::{Cast, Document, Stage},
    files::Gate,
    gpu::{self, Gpu},
    render::{Frame, Renderer},
    scene::Camera,
    style::Style,
};

pub fn load(document: &Document, gate: &Gate) -> Result<Cast, Failure> {
    let cast = document.load_cast(gate)?;
    cast.warnings().for_each(|warning| warn(&warning));
    Ok(cast)
}

/// Opens the device while the models load, as each takes a good part of a short run.
pub fn open(gpu: &gpu::Options, document: &Document, gate: &Gate) -> Result<(Renderer, Cast), Failure> {
    let (renderer, cast) = std::thread::scope(|threads| {
        let cast = threads.spawn(|| load(document, gate));
        let renderer = Gpu::new(gpu).map_err(Into::into).and_then(|gpu| Renderer::new(&gpu));
        (renderer, cast.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let cast = cast?;
    Ok((renderer?, cast))
}

/// Gives `renderer` the document's shaders and crowd, and makes the frame at the document's time.
pub fn stage<'a>(
    renderer: &mut Renderer,
    document: &Document,
    cast: &'a Cast,
    style: &'a Style,
) -> Result<(Stage, Frame<'a>), Failure> {
    #[cfg(feature = "app")]
    if let Some(folder) = &document.shaders {
        renderer.set_shaders(crate::render::Shaders::compile(folder)?);
    }
    let stage = Stage::set(renderer, cast, document.crowd)?;
    let materials = || stage.scene.models.iter().flat_map(|model| &model.materials);
    for unused in style.overrides().iter().filter(|entry| !materials().any(|material| entry.matches(&material.name))) {
        warn(&format!("no material matches {:?}; `inkhull inspect` lists them", unused.pattern));
    }
    let (options, controls) = (document.picture.options(), &cast.controls);
    let camera = document.camera.or(|| Camera::framing(stage.bounds(controls), options.aspect(), document.camera.fov));
    Ok((stage, Frame { time: document.time, controls, options, ..Frame::new(style, camera) }))
}
