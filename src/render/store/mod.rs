//! What lives on the GPU between frames: models, their clips and instances, and the material tables.

mod appearances;
mod assets;
mod clips;
mod extents;
mod handles;
mod heap;
mod instances;
mod materials;
mod model;
mod scene;
mod table;
mod textures;

pub use extents::Extent;
pub use handles::{ClipId, InstanceId, InstanceState, ModelId};
pub use model::{GpuModel, largest_crowd};
pub use scene::GpuScene;
pub use table::Changes;
#[cfg(feature = "app")]
pub use textures::sampler_for;
