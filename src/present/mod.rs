//! Shows a renderer's frames in a window.

#[cfg(feature = "app")]
mod overlay;
mod window;

#[cfg(feature = "app")]
pub use overlay::{Font, show};
