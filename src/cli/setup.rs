//! From a document to a renderer and its first frame.

use super::{Failure, warn};
use crate::{
    document::{Cast, Document, Filming, Stage},
    files::Gate,
    gpu::{self, Gpu},
    render::{Frame, PreparedModel, Renderer},
    scene::Camera,
    style::Style,
};
use std::sync::Once;

/// A cast, and those of its models that the renderer has yet to take.
pub struct Loaded {
    pub cast: Cast,
    prepared: Vec<PreparedModel>,
}

impl Loaded {
    pub fn new(document: &Document, style: &Style, gate: &Gate) -> Result<Self, Failure> {
        let cast = document.load_cast(gate)?;
        cast.warnings().for_each(|warning| warn(&warning));
        Ok(Self { prepared: Stage::prepare(&cast.models(), style, &document.picture.options())?, cast })
    }

    /// Gives `renderer` the document's shaders and crowd, and makes the frame at the document's time.
    pub fn stage<'a>(
        &'a mut self,
        renderer: &mut Renderer,
        document: &Document,
        style: &'a Style,
    ) -> Result<(Stage, Option<Filming>, Frame<'a>), Failure> {
        let filming = Filming::load(&document.camera.motion)?;
        #[cfg(feature = "app")]
        if let Some(folder) = &document.shaders {
            renderer.set_shaders(crate::render::Shaders::compile(folder)?);
        }
        let mut stage = Stage::set(renderer, &self.cast, std::mem::take(&mut self.prepared), document.crowd)?;
        stage.move_to(renderer, document.time)?;
        let materials = || stage.scene.models.iter().chain(&stage.scenery.models).flat_map(|model| &model.materials);
        for unused in style.overrides().iter().filter(|entry| {
            !materials().any(|material| entry.matches(&material.name, style.role_of(&material.name, material.role)))
        }) {
            warn(&format!("no material matches {:?}; `inkhull inspect` lists them", unused.pattern));
        }
        let (options, controls) = (document.picture.options(), &self.cast.controls);
        let (time, fov) = (document.time, document.camera.fov);
        let framing = || Camera::framing_from(stage.scene.front(), stage.bounds(controls), options.aspect(), fov);
        let (camera, roll) = match &filming {
            Some(filming) => filming.camera(&stage, time, fov),
            None => (document.camera.or(framing), 0.0),
        };
        Ok((stage, filming, Frame { time, controls, options, roll, ..Frame::new(style, camera) }))
    }
}

/// Opens the device while the models load, as each takes a good part of a short run.
pub fn open(
    gpu: &gpu::Options,
    document: &Document,
    style: &Style,
    gate: &Gate,
) -> Result<(Renderer, Loaded), Failure> {
    let (renderer, loaded) = std::thread::scope(|threads| {
        let loaded = threads.spawn(|| Loaded::new(document, style, gate));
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
