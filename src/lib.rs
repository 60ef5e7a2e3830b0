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

#[doc(hidden)]
pub mod cli;
