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
//! anywhere. The default feature `app` adds the window. Without it there is no winit or imgui.

// Each module imports only from the groups above its own, which tests/cli/layers.rs checks.
pub mod files;

pub mod model;
pub mod report;
mod signals;
pub mod style;

pub mod gpu;
mod mascot;

pub mod import;
pub mod scene;

pub mod render;

#[cfg_attr(not(feature = "app"), allow(dead_code, reason = "only the window goes from a cast back to flags"))]
mod document;

pub mod bench;
mod present;
#[cfg(feature = "app")]
mod ui;

#[cfg(feature = "app")]
mod app;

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
