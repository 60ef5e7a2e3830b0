//! What lives on the GPU between frames: models, their clips and instances, and the material tables.

mod appearances;
mod assets;
mod attachments;
mod clips;
mod envelope;
mod extents;
mod handles;
mod heap;
mod instances;
mod layer;
mod links;
mod materials;
mod mixes;
mod model;
mod posing;
mod requests;
mod scene;
mod table;
mod textures;
mod tints;

pub use extents::Extent;
pub use handles::{ClipId, InstanceId, InstanceState, MaskId, ModelId};
pub use layer::{Layer, Turn, cross_faded};
pub use model::{GpuModel, largest_crowd};
pub use scene::GpuScene;
pub use table::Changes;
