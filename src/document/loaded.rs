//! From a document whose files have been read to its first frame.

use super::{Cast, Document, Filming, Stage};
use crate::{
    render::{Error, Frame, PreparedModel, Renderer},
    style::{Picture, Style},
};
use std::sync::Arc;

/// A cast and a background, and those of the models that a renderer has yet to take.
pub struct Loaded {
    pub cast: Cast,
    prepared: Vec<PreparedModel>,
    background: Option<Arc<Picture>>,
}

impl Loaded {
    pub fn new(
        cast: Cast,
        background: Option<Arc<Picture>>,
        document: &Document,
        style: &Style,
    ) -> Result<Self, Error> {
        Ok(Self { prepared: Stage::prepare(&cast.models(), style, &document.picture.options())?, cast, background })
    }

    /// Gives `renderer` the document's shaders and crowd, and makes the frame at the document's time.
    pub fn stage<'a>(
        &'a mut self,
        renderer: &mut Renderer,
        document: &Document,
        style: &'a Style,
        filming: &Filming,
    ) -> Result<(Stage, Frame<'a>), Error> {
        #[cfg(feature = "app")]
        if let Some(folder) = &document.shaders {
            renderer.set_shaders(crate::render::Shaders::compile(folder)?);
        }
        let mut stage = Stage::set(renderer, &self.cast, std::mem::take(&mut self.prepared), document.crowd)?;
        stage.move_to(renderer, document.time)?;
        let (options, controls, time) = (document.picture.options(), &self.cast.controls, document.time);
        let (angle, background) = (filming.camera(&stage, time, options.aspect()), self.background.as_ref());
        Ok((stage, angle.film(Frame { time, controls, options, background, ..Frame::new(style, angle.camera) })))
    }
}
