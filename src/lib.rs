//! A toon renderer for crowds of animated characters, on explicit Vulkan.
//!
//! Load a [`Model`] with [`import`], stand instances of it in a [`Scene`], and have a [`Renderer`] draw
//! [`Frame`]s of that in a [`Style`]:
//!
//! ```
//! use inkhull::{Camera, Frame, Gpu, Renderer, Scene, Style, import};
//!
//! let scene = Scene::of(import::mascot());
//! let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
//! renderer.set_scene(&scene)?;
//!
//! let camera = Camera::framing(scene.bounds(&[]), 16.0 / 9.0, Camera::DEFAULT_FOV);
//! let pixels = renderer.render(&Frame::new(&Style::load("anime")?, camera))?;
//! assert_ne!(pixels.at(640, 360), pixels.at(0, 0));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Gpu`] and its renderers stay on the thread that made them; models, scenes and styles can go
//! anywhere. [`Renderer::present`] shows frames in your own window, and [`Renderer::record`] draws them inside your own
//! Vulkan renderer. `docs/library.md` is the guide.
//!
//! The default features `basis`, `draco` and `fbx` add codecs, and `cli` and `app` the program and its window.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some parts are only the program's"))]

// Each module imports only from the groups above its own, which tests/cli/layers.rs checks.
mod background;
mod files;
mod open;

pub mod model;
pub mod report;
#[cfg(feature = "cli")]
mod signals;
pub mod style;

pub mod gpu;
mod mascot;
mod system;

pub mod import;
pub mod scene;

pub mod render;

#[cfg(feature = "cli")]
#[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the window goes from a cast back to flags"))]
mod document;

#[cfg(feature = "cli")]
mod film;

pub mod bench;
mod present;
#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
mod app;

// Only for main.rs.
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;

pub use {ash, glam, raw_window_handle};
pub use {
    gpu::{Gpu, Swapchain},
    model::Model,
    render::{Frame, InstanceState, Layer, Pixels, Renderer, Turn, Viewpoint},
    scene::{Camera, Crowd, Instance, Scene},
    style::Style,
};
