//! The app's panels. They edit a [`Session`], and leave files and the device to `app`, through [`Request`]s.

mod baseline;
mod browser;
mod character;
mod commands;
mod crowd_search;
mod debug;
mod edited;
#[expect(dead_code, reason = "the list of what is on stage comes next")]
mod gizmo;
mod history;
mod layout;
mod lens;
mod lights;
mod look;
mod materials;
mod motion;
mod notices;
mod panels;
mod performance;
mod pose;
mod ramp;
mod request;
mod session;
mod skeleton;
mod stats;
pub mod theme;
mod unsaved;
mod viewport;
mod widgets;

pub use browser::{PICTURE_EXTENSIONS, STYLE_EXTENSIONS};
pub use edited::{EditedStyle, Origin};
use lens::Lens;
pub use panels::{Panels, Remembered};
pub use request::{Purpose, Request};
pub use session::{Machine, Session};
use widgets::View;
pub use widgets::file_name;
