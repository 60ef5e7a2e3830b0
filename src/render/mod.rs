//! Draws a scene into a picture. `frame.rs` names the passes in order; docs/architecture.md explains them.
//!
//! A model is prepared on the CPU (`prepare`) and then lives on the GPU with its instances (`store`). Each
//! frame is planned from those (`plan`), and recorded pass by pass (`passes`).

mod abi;
mod animation;
mod encoder;
mod error;
mod export;
mod exposures;
mod frame;
mod handles;
mod inputs;
mod material;
mod options;
mod passes {
    automod::dir!(pub "src/render/passes");
}
mod picking;
mod pipelines;
mod pixels;
mod plan;
mod prepare;
mod readback;
mod reel;
mod renderer;
mod shaders;
mod store;
mod targets;
mod timing;
mod transients;
mod viewpoint;

pub(crate) use encoder::Encoder;
pub use error::Error;
pub use export::PosedMesh;
pub(crate) use exposures::{Mean, exposure};
pub use options::{DebugView, Frame, History, Limits, Measure, Options, Pipeline};
pub use picking::{Hit, Pick};
pub use pixels::Pixels;
pub use plan::{Cost, Speeds};
pub use prepare::{Needs, PreparedClip, PreparedModel};
pub(crate) use reel::Reel;
pub use renderer::Renderer;
pub use store::{ClipId, InstanceId, InstanceState, Layer, MaskId, ModelId, Turn};
pub use timing::Timing;
pub use viewpoint::Viewpoint;
pub(crate) use {abi::WindowConstants, pipelines::Program};
#[cfg(feature = "app")]
pub(crate) use {
    abi::{OverlayConstants, OverlayVertex},
    shaders::Shaders,
};
