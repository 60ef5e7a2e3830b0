//! The scenes that have a name, and need no file.

use super::{CameraMotion, CrowdKind, Document, Scenery};

/// Each adds one kind of work to the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub enum BuiltIn {
    /// A thousand characters walk about.
    Wander,
    /// The camera moves through them, and cuts.
    Tour,
    /// Houses hide most of them.
    Town,
    /// They have hair of masked cards.
    Hair,
    /// All cast shadows, on a ground.
    Shadows,
}

impl BuiltIn {
    pub fn document(self) -> Document {
        let mut document = Document::default();
        (document.crowd.kind, document.crowd.count) = (CrowdKind::Wander, 1000);
        if self >= Self::Tour {
            (document.camera.motion, document.camera.fov) = (CameraMotion::Tour, 50.0);
        }
        if self >= Self::Town {
            document.crowd.scenery = Scenery::Town;
        }
        document.actors[0].hair = self >= Self::Hair;
        if self >= Self::Shadows {
            document.style.set = vec!["cast_shadows.enabled=true".into(), "ground.enabled=true".into()];
        }
        document
    }
}
