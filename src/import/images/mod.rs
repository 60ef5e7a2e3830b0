//! Decoding textures: PNG, JPEG, WebP, BMP, TGA, DDS and KTX2, told apart by content and never by name.

mod dds;
mod ktx2;

use super::error::{At, Fault, Result, ensure};
use crate::model::{Image, limits};
use image::{ImageFormat, ImageReader};
use rayon::prelude::*;
use std::{io::Cursor, sync::Arc};

/// A picture's name, and its bytes or why there are none.
pub(super) type Encoded<'a> = (&'a str, Result<&'a [u8]>);

pub(super) fn borrow(read: &Result<Arc<Vec<u8>>>) -> Result<&[u8]> {
    read.as_ref().map(|bytes| &bytes[..]).map_err(Fault::clone)
}

/// Decodes in parallel. A picture that is missing or broken gives `None` and a warning, but sizes past a
/// limit are an error, found before anything is decoded.
pub(super) fn decode_all(pictures: &[Encoded], warnings: &mut Vec<String>) -> Result<Vec<Option<Image>>> {
    let sized: Vec<Result<_>> =
        pictures.iter().map(|(_, bytes)| bytes.clone().and_then(|bytes| Ok((bytes, size(bytes)?)))).collect();
    let mut total = 0;
    for ((name, _), sized) in pictures.iter().zip(&sized) {
        let (width, height) = sized.as_ref().map_or((0, 0), |&(_, size)| size);
        limits::IMAGE_SIDE.check(width.max(height) as usize).at(format_args!("texture {name:?}"))?;
        total = limits::IMAGE_BYTES.max.min(total) + 4 * width as usize * height as usize;
        limits::IMAGE_BYTES.check(total)?;
    }
    let decode = |(&(name, _), sized): (&Encoded, Result<_>)| {
        let (bytes, (width, height)) = sized?;
        // A fault in a codec costs one texture, not the open window.
        let rgba = std::panic::catch_unwind(|| texels(bytes)).map_err(|_| Fault("its decoder failed".into()))??;
        ensure!(!rgba.is_empty() && rgba.len() == 4 * width as usize * height as usize, "its size is impossible");
        Ok(Image { name: name.into(), width, height, rgba: Arc::new(rgba) })
    };
    let images: Vec<Result<Image>> = pictures.par_iter().zip(sized).with_max_len(1).map(decode).collect();
    let warn = |(image, (name, _)): (Result<Image>, &Encoded)| {
        image.map_err(|fault| warnings.push(format!("texture {name:?} is left out: {fault}"))).ok()
    };
    Ok(images.into_iter().zip(pictures).map(warn).collect())
}

fn size(bytes: &[u8]) -> Result<(u32, u32)> {
    if bytes.starts_with(dds::MAGIC) {
        dds::size(bytes)
    } else if bytes.starts_with(ktx2::MAGIC) {
        ktx2::size(bytes)
    } else {
        reader(bytes).into_dimensions().at("it cannot be decoded")
    }
}

fn texels(bytes: &[u8]) -> Result<Vec<u8>> {
    if bytes.starts_with(dds::MAGIC) {
        dds::texels(bytes)
    } else if bytes.starts_with(ktx2::MAGIC) {
        ktx2::texels(bytes)
    } else {
        Ok(reader(bytes).decode().at("it cannot be decoded")?.into_rgba8().into_raw())
    }
}

fn reader(bytes: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    // TGA alone has no signature.
    let format = image::guess_format(bytes).ok().filter(ImageFormat::reading_enabled);
    let mut reader = ImageReader::with_format(Cursor::new(bytes), format.unwrap_or(ImageFormat::Tga));
    let mut allowed = image::Limits::default();
    allowed.max_alloc = Some(limits::IMAGE_BYTES.max as u64);
    reader.limits(allowed);
    reader
}
