//! Draco primitives.

use super::{accessor::Accessor, value::Lenient};
use crate::import::error::{At, Result};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use serde_json::Value;

/// A decoded Draco primitive.
pub(super) struct Draco<'a> {
    mesh: draco_core::Mesh,
    attributes: &'a Value,
}

impl<'a> Draco<'a> {
    /// `triangles` is what the primitive declares, which has been held against the limits.
    pub fn decode(packed: &[u8], json: &'a Value, triangles: usize) -> Result<Self> {
        let limits = DecodeLimits::default().with_max_faces(triangles as u64).with_max_points(3 * triangles as u64);
        // No vertex is near 256 bytes.
        let limits = limits.with_max_decoded_bytes(limits.max_decoded_bytes.min(256 * limits.max_points));
        let mut mesh = draco_core::Mesh::new();
        let mut buffer = DecoderBuffer::new(packed).with_limits(limits);
        MeshDecoder::new().decode(&mut buffer, &mut mesh).at("its Draco data is broken")?;
        Ok(Self { mesh, attributes: &json["attributes"] })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// The attribute `name`, if it is compressed. `declared` says how to take its numbers.
    pub fn attribute(&self, name: &str, declared: &Accessor) -> Option<Accessor<'static>> {
        let attribute = self.mesh.attribute_by_unique_id(self.attributes[name].index()?.try_into().ok()?)?;
        let numbers = attribute.read_f32s(self.mesh.num_points(), declared.width);
        Some(declared.with_numbers(&numbers, attribute.data_type() != draco_core::DataType::Float32))
    }
}
