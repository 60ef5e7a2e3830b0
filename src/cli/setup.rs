//! From a document to a renderer and its first frame.

use super::{Failure, warn};
use crate::{
    document::{Cast, Document, Filming, Stage},
    files::Gate,
    gpu::{self, Gpu},
    render::{Frame, PreparedModel, Renderer},
    style::{Picture, Style},
};
use std::sync::{Arc, Once};

/// A cast, and those of its models that the renderer has yet to take.
pub struct Loaded {
    pub cast: Cast,
    prepared: Vec<PreparedModel>,
    background: Option<Arc<Picture>>,
}

impl Loaded {
    pub fn new(document: &Document, style: &Style, gate: &Gate) -> Result<Self, Failure> {
        let cast = document.load_cast(gate)?;
        cast.warnings().for_each(|warning| warn(&warning));
        let background = document.picture.load_background(gate)?;
        Ok(Self { prepared: Stage::prepare(&cast.models(), style, &document.picture.options())?, cast, background })
    }

    /// Gives `renderer` the document's shaders and crowd, and makes the frame at the document's time.
    pub fn stage<'a>(
        &'a mut self,
        renderer: &mut Renderer,
        document: &Document,
        style: &'a Style,
    ) -> Result<(Stage, Filming, Frame<'a>), Failure> {
        let mut filming = Filming::new(document.camera.clone());
        filming.load()?;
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
        let (options, controls, time) = (document.picture.options(), &self.cast.controls, document.time);
        let (camera, roll) = filming.camera(&stage, time, options.aspect());
        Ok((
            stage,
            filming,
            Frame { time, controls, options, roll, background: self.background.as_ref(), ..Frame::new(style, camera) },
        ))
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
