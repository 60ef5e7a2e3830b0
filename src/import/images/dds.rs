//! The top level of a DirectDraw Surface: BC1 to BC4, BC7, or uncompressed.

use crate::import::error::{At, Fault, Result, ensure};
use bytemuck::{cast_slice, pod_read_unaligned};
use ddsfile::{Dds, DxgiFormat as Dxgi, PixelFormatFlags as Flags};
use rayon::prelude::*;
use std::io::Read;

pub(super) const MAGIC: &[u8] = b"DDS ";

/// Writes a block's 4 x 4 texels, given the bytes in a row of the output.
type BlockDecoder = fn(&[u8], &mut [u8], usize);

/// The magic and the header.
type Words = [u32; 32];

enum Format {
    /// The bytes of a block, and its decoder.
    Blocks(usize, BlockDecoder),
    /// The bits of a texel, and the masks of red, green, blue and alpha.
    Masked(u32, [u64; 4]),
}

const BC1: Format = Format::Blocks(8, bcdec_rs::bc1);
const BC2: Format = Format::Blocks(16, bcdec_rs::bc2);
const BC3: Format = Format::Blocks(16, bcdec_rs::bc3);
const BC4: Format = Format::Blocks(8, bc4_as_grey);
const RGBA16: Format = Format::Masked(64, [0xffff, 0xffff << 16, 0xffff << 32, 0xffff << 48]);

pub(super) fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    let [_magic, _size, _flags, height, width, ..] = header(bytes)?;
    Ok((width, height))
}

pub(super) fn texels(bytes: &[u8]) -> Result<Vec<u8>> {
    let header = repaired(header(bytes)?);
    let dds =
        Dds::read(cast_slice::<_, u8>(&header).chain(&bytes[size_of::<Words>()..])).at("its DDS header is broken")?;
    ensure!(dds.header.width > 0 && dds.header.height > 0, "it is empty");
    match dds.header10.as_ref().map_or_else(|| old_format(&dds), |header| dxgi_format(header.dxgi_format)) {
        Some(Format::Blocks(block_bytes, decode)) => blocks(&dds, block_bytes, decode),
        Some(Format::Masked(bits, masks)) => masked(&dds, bits, masks),
        None => Err(Fault("its DDS format is none of BC1 to BC4, BC7 and uncompressed whole numbers".into())),
    }
}

fn header(bytes: &[u8]) -> Result<Words> {
    bytes.get(..size_of::<Words>()).map(pod_read_unaligned).ok_or_else(|| Fault("it is cut short".into()))
}

/// Many tools leave the header's two sizes and the format's flags wrong, so those follow from the rest.
fn repaired(mut header: Words) -> Words {
    let [flags, code, bits] = [20, 21, 22].map(|word| header[word]);
    let flags = Flags::from_bits_truncate(flags);
    let has_code = code != 0 && (flags.contains(Flags::FOURCC) || bits == 0 || code.to_le_bytes().starts_with(b"DX"));
    // The library gives the masks of grey texels only under the flag for colour.
    let flags = if has_code { Flags::FOURCC } else { flags.difference(Flags::FOURCC) | Flags::RGB };
    (header[1], header[19], header[20]) = (124, 32, flags.bits());
    header
}

fn old_format(dds: &Dds) -> Option<Format> {
    let format = &dds.header.spf;
    let masks = [format.r_bit_mask, format.g_bit_mask, format.b_bit_mask, format.a_bit_mask];
    let [red, green, blue, alpha] = masks.map(|mask| u64::from(mask.unwrap_or(0)));
    let bits = format.rgb_bit_count.unwrap_or(0);
    match format.fourcc.as_ref().map(|code| code.0.to_le_bytes()).as_ref() {
        Some(b"DXT1") => Some(BC1),
        Some(b"DXT2" | b"DXT3") => Some(BC2),
        Some(b"DXT4" | b"DXT5") => Some(BC3),
        Some(b"ATI1" | b"BC4U") => Some(BC4),
        // Direct3D 9's number for the format.
        Some([36, 0, 0, 0]) => Some(RGBA16),
        Some(_) => None,
        None if format.flags.contains(Flags::LUMINANCE) || (red != 0 && green | blue == 0) => {
            // Some tools write a mask that lies outside the texel, or none.
            let texel = (1 << bits.min(32)) - 1;
            let grey = if red & texel == 0 { texel & !alpha } else { red & texel };
            Some(Format::Masked(bits, [grey, grey, grey, alpha & texel]))
        }
        None => Some(Format::Masked(bits, [red, green, blue, alpha])),
    }
}

fn dxgi_format(format: Dxgi) -> Option<Format> {
    use {Dxgi::*, Format::Masked};
    Some(match format {
        BC1_Typeless | BC1_UNorm | BC1_UNorm_sRGB => BC1,
        BC2_Typeless | BC2_UNorm | BC2_UNorm_sRGB => BC2,
        BC3_Typeless | BC3_UNorm | BC3_UNorm_sRGB => BC3,
        BC4_Typeless | BC4_UNorm => BC4,
        BC7_Typeless | BC7_UNorm | BC7_UNorm_sRGB => Format::Blocks(16, bcdec_rs::bc7),
        R8G8B8A8_Typeless | R8G8B8A8_UNorm | R8G8B8A8_UNorm_sRGB => {
            Masked(32, [0xff, 0xff << 8, 0xff << 16, 0xff << 24])
        }
        B8G8R8A8_Typeless | B8G8R8A8_UNorm | B8G8R8A8_UNorm_sRGB => {
            Masked(32, [0xff << 16, 0xff << 8, 0xff, 0xff << 24])
        }
        B8G8R8X8_Typeless | B8G8R8X8_UNorm | B8G8R8X8_UNorm_sRGB => Masked(32, [0xff << 16, 0xff << 8, 0xff, 0]),
        R10G10B10A2_Typeless | R10G10B10A2_UNorm => Masked(32, [0x3ff, 0x3ff << 10, 0x3ff << 20, 3 << 30]),
        R16G16B16A16_UNorm => RGBA16,
        B5G6R5_UNorm => Masked(16, [0xf800, 0x7e0, 0x1f, 0]),
        B5G5R5A1_UNorm => Masked(16, [0x7c00, 0x3e0, 0x1f, 0x8000]),
        B4G4R4A4_UNorm => Masked(16, [0xf00, 0xf0, 0xf, 0xf000]),
        R8_Typeless | R8_UNorm => Masked(8, [0xff, 0xff, 0xff, 0]),
        R16_Typeless | R16_UNorm => Masked(16, [0xffff, 0xffff, 0xffff, 0]),
        A8_UNorm => Masked(8, [0, 0, 0, 0xff]),
        _ => return None,
    })
}

fn bc4_as_grey(block: &[u8], out: &mut [u8], row_bytes: usize) {
    let mut levels = [0; 16];
    bcdec_rs::bc4(block, &mut levels, 4, false);
    for (index, level) in levels.into_iter().enumerate() {
        out[index / 4 * row_bytes + index % 4 * 4..][..4].copy_from_slice(&[level, level, level, u8::MAX]);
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

/// Texels of up to 64 bits, with a mask for each channel. A channel with no mask is full.
fn masked(dds: &Dds, bits: u32, masks: [u64; 4]) -> Result<Vec<u8>> {
    ensure!(matches!(bits, 8 | 16 | 24 | 32 | 64), "its DDS format has {bits} bits a texel");
    let texel_bytes = bits as usize / 8;
    let data = data(dds, texel_bytes * dds.header.width as usize * dds.header.height as usize)?;
    let texels = data.par_chunks_exact(texel_bytes).map(|bytes| {
        let texel = bytes.iter().rfold(0, |texel, &byte| texel << 8 | u64::from(byte));
        masks.map(|mask| if mask == 0 { 255 } else { ((texel & mask) as f32 / mask as f32 * 255.0 + 0.5) as u8 })
    });
    Ok(texels.collect::<Vec<_>>().into_flattened())
}
