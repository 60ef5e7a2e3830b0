//! A toon renderer for crowds of animated characters, on explicit Vulkan.

pub mod files;

pub mod model;
pub mod report;
pub mod style;

pub mod import;

pub mod gpu;

pub mod scene;

pub mod render;

pub mod bench;

#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
mod app;
#[doc(hidden)]
pub mod cli;
