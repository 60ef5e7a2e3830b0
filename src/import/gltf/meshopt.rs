//! Buffer views that meshoptimizer has compressed.

use super::value::Lenient;
use crate::import::error::{At, Fault, Result, ensure};
use bytemuck::{Pod, cast_slice, cast_slice_mut};
use serde_json::Value;

/// A compressed buffer view.
pub(super) struct Meshopt<'a> {
    json: &'a Value,
    count: usize,
    stride: usize,
}

/// The meshopt crate takes an element's size from its type, and long arrays have no default.
#[derive(Clone)]
struct Words<const N: usize>([u32; N]);

impl<const N: usize> Default for Words<N> {
    fn default() -> Self {
        Self([0; N])
    }
}

impl<'a> Meshopt<'a> {
    pub fn read(json: &'a Value) -> Option<Self> {
        Some(Self { json, count: json["count"].index()?, stride: json["byteStride"].index()? })
    }

    pub fn size(&self) -> usize {
        self.count.saturating_mul(self.stride)
    }

    /// `range` gives a buffer's bytes, by offset and length.
    pub fn decode<'b>(&self, range: impl Fn(usize, u64, u64) -> Result<&'b [u8]>) -> Result<Vec<u8>> {
        let Self { json, count, stride } = *self;
        let [buffer, offset, length] = ["buffer", "byteOffset", "byteLength"].map(|k| json[k].index().unwrap_or(0));
        let packed = range(buffer, offset as u64, length as u64)?;
        // No stream packs tighter, so a wild count costs no memory.
        ensure!(self.size() / 2048 <= packed.len(), "its meshopt data is too short for {count} elements");
        match (json["mode"].text(), stride) {
            ("ATTRIBUTES", _) => self.attributes(packed),
            ("TRIANGLES", 2) if count % 3 == 0 => bytes(meshopt::decode_index_buffer::<u16>(packed, count)),
            ("TRIANGLES", 4) if count % 3 == 0 => bytes(meshopt::decode_index_buffer::<u32>(packed, count)),
            ("INDICES", 2) => bytes(meshopt::decode_index_sequence::<u16>(packed, count)),
            ("INDICES", 4) => bytes(meshopt::decode_index_sequence::<u32>(packed, count)),
            (mode, _) => Err(Fault(format!("meshopt mode {mode:?} cannot give {count} elements of {stride} bytes"))),
        }
    }

    fn attributes(&self, packed: &[u8]) -> Result<Vec<u8>> {
        macro_rules! decode {
            ($($words:literal)+) => {
                match self.stride {
                    $(stride if stride == 4 * $words => meshopt::decode_vertex_buffer::<Words<$words>>(packed, self.count)
                        .map(|elements| elements.iter().flat_map(|element| element.0).collect::<Vec<u32>>()),)+
                    stride => return Err(Fault(format!("meshopt elements of {stride} bytes are impossible"))),
                }
            };
        }
        let decoded = decode!(1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
            33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64);
        let mut words = decoded.at("its meshopt data is broken")?;
        match (self.json["filter"].text(), self.stride) {
            ("" | "NONE", _) => {}
            ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
            ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
            ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
            ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
            ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
            ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
            (filter, stride) => {
                return Err(Fault(format!("there is no meshopt filter {filter:?} for {stride} bytes")));
            }
        }
        bytes(Ok(words))
    }
}

fn bytes<T: Pod>(decoded: meshopt::Result<Vec<T>>) -> Result<Vec<u8>> {
    Ok(cast_slice(&decoded.at("its meshopt data is broken")?).to_vec())
}
