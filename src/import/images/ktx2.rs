//! The top level of a KTX2 file of Basis Universal data.

use crate::import::error::{Fault, Result, ensure};
use bytemuck::pod_read_unaligned;

pub(super) const MAGIC: &[u8] = b"\xabKTX 20\xbb";

/// The transcoder adds up and allocates what the header says, so this first holds it against the file.
pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    ensure!(bytes.len() >= 104, "it is cut short");
    let [width, height, _depth, layers, faces, levels]: [u32; 6] = pod_read_unaligned(&bytes[20..44]);
    ensure!(layers <= 1 && faces <= 1 && levels <= 32, "it is not one flat picture");
    let [shared, shared_length, top, top_length, inflated]: [u64; 5] = pod_read_unaligned(&bytes[64..104]);
    let end = shared.saturating_add(shared_length).max(top.saturating_add(top_length));
    ensure!(end <= bytes.len() as u64, "it is cut short");
    // No format has over 16 bytes for a block of 4 x 4 texels.
    let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
    ensure!(inflated / 16 <= blocks, "its data does not match its size");
    Ok((width, height))
}

#[cfg(not(feature = "basis"))]
pub(super) fn texels(_: &[u8]) -> Result<Vec<u8>> {
    Err(Fault::needs_feature("Basis Universal", "basis"))
}

#[cfg(feature = "basis")]
pub(super) fn texels(bytes: &[u8]) -> Result<Vec<u8>> {
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    let texels = Transcoder::new(bytes).and_then(|file| file.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE));
    texels.map_err(|error| Fault(format!("it is no Basis Universal picture that can be decoded ({error:?})")))
}
