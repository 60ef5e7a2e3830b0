//! What a material comes to under a style: its shader variant, its textures, its hull and its row of the
//! material table.

mod hull;
mod row;
mod styled;

pub use hull::{Hull, REFERENCE_EXTENT, flags};
pub use row::{direction, shadow_color};
pub use styled::{Colors, StyledMaterial, contour_source, sliders, texture_slots};
