//! The CPU's work on a model or a clip, done once before it goes to the GPU. None of it needs a device, so it
//! can run on any thread.

mod casting;
mod clip;
mod curvature;
mod geometry;
mod leverage;
mod lod;
mod material_morphs;
mod meshlets;
pub mod mips;
mod model;
mod morphs;
mod needs;
mod opacity;
mod reach;
mod rig;
mod sheets;
mod skeleton;
mod trunk;

pub use casting::Casting;
pub use clip::PreparedClip;
pub use geometry::{Geometry, Mesh};
pub use lod::ERRORS;
pub use model::PreparedModel;
pub use needs::Needs;
pub use opacity::Opacity;
pub use rig::{Rigging, pose_words, swing_count};
pub use sheets::is_sheet;
pub use skeleton::Skeleton;
