//! Drives the real window with real input events, under validation.
//!
//! Needs Xvfb, openbox, xdotool, ImageMagick, ffmpeg and weston. Each test has a display of its own.
#![cfg(all(feature = "app", target_os = "linux"))]

mod desktop;
mod editing;
mod exporting;
#[path = "../support/figure.rs"]
mod figure;
mod files;
#[path = "../support/gltf.rs"]
mod gltf;
#[path = "../support/mmd.rs"]
mod mmd;
mod platform;
mod posing;
mod staging;
mod timing;

// What the figure calls it.
use gltf as builder;
