//! The top level of a DirectDraw Surface: BC1 to BC3, BC7, or uncompressed.

use crate::import::error::{At, Fault, Result, ensure};
use ddsfile::{Dds, DxgiFormat as Dxgi, Header, PixelFormatFlags};
use rayon::prelude::*;

pub(super) const MAGIC: &[u8] = b"DDS ";

/// Writes a block's 4 x 4 texels, given the bytes in a row of the output.
type BlockDecoder = fn(&[u8], &mut [u8], usize);

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    let header = Header::read(&bytes[MAGIC.len()..]).at("its DDS header is broken")?;
    Ok((header.width, header.height))
}

pub(super) fn texels(bytes: &[u8]) -> Result<Vec<u8>> {
    let dds = Dds::read(bytes).at("its DDS header is broken")?;
    ensure!(dds.header.width > 0 && dds.header.height > 0, "it is empty");
    let format = &dds.header.spf;
    let code = format.fourcc.as_ref().map(|code| code.0.to_le_bytes());
    match (code.as_ref(), dds.header10.as_ref().map(|header| header.dxgi_format)) {
        (Some(b"DXT1"), _) | (_, Some(Dxgi::BC1_UNorm | Dxgi::BC1_UNorm_sRGB)) => blocks(&dds, 8, bcdec_rs::bc1),
        (Some(b"DXT2" | b"DXT3"), _) | (_, Some(Dxgi::BC2_UNorm | Dxgi::BC2_UNorm_sRGB)) => {
            blocks(&dds, 16, bcdec_rs::bc2)
        }
        (Some(b"DXT4" | b"DXT5"), _) | (_, Some(Dxgi::BC3_UNorm | Dxgi::BC3_UNorm_sRGB)) => {
            blocks(&dds, 16, bcdec_rs::bc3)
        }
        (_, Some(Dxgi::BC7_UNorm | Dxgi::BC7_UNorm_sRGB)) => blocks(&dds, 16, bcdec_rs::bc7),
        (_, Some(Dxgi::R8G8B8A8_UNorm | Dxgi::R8G8B8A8_UNorm_sRGB)) => {
            masked(&dds, 32, [0xff, 0xff00, 0xff_0000, 0xff00_0000])
        }
        (_, Some(Dxgi::B8G8R8A8_UNorm | Dxgi::B8G8R8A8_UNorm_sRGB)) => {
            masked(&dds, 32, [0xff_0000, 0xff00, 0xff, 0xff00_0000])
        }
        (None, _) => {
            let masks = [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask];
            let [red, green, blue, alpha] = masks.map(Option::unwrap_or_default);
            let grey = format.flags.contains(PixelFormatFlags::LUMINANCE);
            let masks = if grey { [0xff, 0xff, 0xff, alpha] } else { [red, green, blue, alpha] };
            masked(&dds, format.rgb_bit_count.unwrap_or(0), masks)
        }
        _ => Err(Fault("its DDS format is none of BC1, BC2, BC3, BC7 and uncompressed colour".into())),
    }
}

fn data(dds: &Dds, length: usize) -> Result<&[u8]> {
    dds.data.get(..length).ok_or_else(|| Fault("it is cut short".into()))
}

fn blocks(dds: &Dds, block_bytes: usize, decode: BlockDecoder) -> Result<Vec<u8>> {
    let (width, height) = (dds.header.width as usize, dds.header.height as usize);
    let (row_bytes, padded_row) = (width.div_ceil(4) * block_bytes, 4 * width.next_multiple_of(4));
    let rows = data(dds, row_bytes * height.div_ceil(4))?.par_chunks(row_bytes);
    let mut rgba = vec![0; 4 * width * height];
    rgba.par_chunks_mut(16 * width).zip(rows).for_each(|(lines, row)| {
        let mut padded = vec![0; 4 * padded_row];
        for (column, block) in row.chunks(block_bytes).enumerate() {
            decode(block, &mut padded[16 * column..], padded_row);
        }
        for (line, padded) in lines.chunks_mut(4 * width).zip(padded.chunks(padded_row)) {
            line.copy_from_slice(&padded[..4 * width]);
        }
    });
    Ok(rgba)
}

/// Texels of up to 32 bits, with a mask for each channel. A channel with no mask is full.
fn masked(dds: &Dds, bits: u32, masks: [u32; 4]) -> Result<Vec<u8>> {
    ensure!(matches!(bits, 8 | 16 | 24 | 32), "its DDS format has {bits} bits a texel");
    let texel_bytes = bits as usize / 8;
    let data = data(dds, texel_bytes * dds.header.width as usize * dds.header.height as usize)?;
    let texels = data.par_chunks_exact(texel_bytes).map(|bytes| {
        let texel = bytes.iter().rfold(0, |texel, &byte| texel << 8 | u32::from(byte));
        masks.map(|mask| if mask == 0 { 255 } else { ((texel & mask) as f32 / mask as f32 * 255.0 + 0.5) as u8 })
    });
    Ok(texels.collect::<Vec<_>>().into_flattened())
}
