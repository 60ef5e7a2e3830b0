//! The one description of a scene, and the way from it to a frame.
//!
//! Flags, scene files, sweeps and the window each make a [`Document`]. Its actors load as a [`Cast`], which a [`Stage`]
//! stands in a renderer. The window goes back the same way, from its cast to a document and on to flags or a file.

mod arranging;
mod bones;
mod built_in;
mod cast;
mod check;
mod command_line;
mod data;
mod error;
mod file;
#[cfg(test)]
mod file_tests;
mod filming;
mod framing;
mod house;
mod load;
mod loaded;
mod member;
mod merge;
mod names;
mod props;
mod repertoire;
mod shape;
mod spelling;
mod spots;
mod stage;
#[cfg(test)]
mod stage_tests;
mod troupe;
mod walking;
mod whereabouts;

pub use bones::BoneNames;
pub use built_in::BuiltIn;
pub use cast::Cast;
pub use check::{FOV, FPS, FRAMES, LARGEST, MSAA, SUPERSAMPLE};
pub use command_line::flag_value;
pub use data::{
    Actor, Attachment, CameraMotion, CrowdKind, CrowdPlan, Document, Export, Scenery, StyleChoice, Viewpoint,
};
pub use error::Error;
pub use filming::Filming;
pub use loaded::Loaded;
pub use member::Member;
#[cfg(feature = "app")]
pub use repertoire::Choice;
pub use spelling::background::parse as parse_background;
#[cfg(feature = "app")]
pub use spots::View;
pub use stage::Stage;
