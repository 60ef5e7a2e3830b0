//! A scene as it was at one moment.

use super::EditedStyle;
use crate::{
    document::{Cast, Document, Filming, Viewpoint},
    style::Picture,
};
use std::{cell::RefCell, path::PathBuf, rc::Rc, sync::Arc};

/// Where a scene is kept, and what of it needs no saving. The steps of undo share it, as saving is no step.
pub(super) struct Home {
    pub file: Option<PathBuf>,
    /// The steady document, as it was opened or saved. Recovered work has none.
    pub document: Option<Document>,
    /// The style that the command line or the scene file gives.
    pub look: EditedStyle,
}

/// A document, and what has been loaded for it.
#[derive(Clone)]
pub struct Snapshot {
    pub(super) document: Document,
    pub(super) home: Rc<RefCell<Home>>,
    pub(super) cast: Cast,
    pub(super) edited: EditedStyle,
    pub(super) filming: Filming,
    pub(super) background: Option<Arc<Picture>>,
    /// How often the models had been reloaded.
    pub(super) reloads: u32,
    /// Whether only the camera has moved since the step before.
    pub(super) is_glance: bool,
}

impl Snapshot {
    pub(super) fn is_but_for_camera(&self, other: &Self) -> bool {
        let rest = |Self { document, .. }: &Self| Document {
            file: None,
            style: Default::default(),
            camera: Viewpoint { eye: None, target: None, fov: 0.0, ..document.camera.clone() },
            ..document.clone()
        };
        Rc::ptr_eq(&self.home, &other.home) && self.edited == other.edited && rest(self) == rest(other)
    }
}
