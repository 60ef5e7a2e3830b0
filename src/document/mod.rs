//! The one description of a scene, and the way from it to a frame.
//!
//! Flags, sweeps and the window each make a [`Document`]. Its actors load as a [`Cast`], which a [`Stage`] stands
//! in a renderer. The window goes back the same way, from its cast to a document and on to flags.

mod built_in;
mod cast;
mod command_line;
mod data;
mod error;
mod filming;
mod house;
mod load;
mod names;
mod repertoire;
mod stage;
mod walking;

pub use built_in::BuiltIn;
pub use cast::Cast;
#[cfg(feature = "app")]
pub use cast::Member;
pub use command_line::flag_value;
#[cfg(feature = "app")]
pub use data::StyleChoice;
pub use data::{Actor, CameraMotion, CrowdKind, CrowdPlan, Document, Scenery, Viewpoint};
pub use error::Error;
pub use filming::Filming;
#[cfg(feature = "app")]
pub use repertoire::Choice;
pub use stage::Stage;
