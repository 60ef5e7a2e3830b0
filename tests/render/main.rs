//! What the GPU draws, held against formulas and against itself. Every test runs under the validation
//! layer, and any message fails it.

#[path = "../support/gltf.rs"]
mod builder;
#[path = "../support/mmd.rs"]
mod mmd_writer;

mod animation;
mod avatar;
mod blending;
mod culling;
mod details;
mod drivers;
mod dual_quaternions;
mod embedding;
mod faces;
mod formulas;
mod golden;
mod instances;
mod material_morphs;
mod mixes;
mod mmd;
mod outline;
mod pictures;
mod probes;
mod resources;
mod settings;
mod shadows;
mod skinning;
mod studio;
mod surfaces;
mod validation;
