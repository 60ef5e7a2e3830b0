//! The pictures that styles name: ramps, maps and matcaps.

use super::{Gradient, StyleError, did_you_mean};
use crate::files;
use glam::Vec3;
use image::{ExtendedColorType, ImageEncoder, ImageFormat, ImageReader, codecs::png::PngEncoder};
use std::{io::Cursor, path::Path};

/// The longest one-dimensional image that every Vulkan device takes.
const LONGEST_RAMP: usize = 4096;

/// 8-bit RGBA, top row first. A ramp is one row high and at most 4096 texels long.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Picture {
    /// Texels across.
    pub width: u32,
    /// Texels down.
    pub height: u32,
    /// Four bytes a texel.
    pub rgba: Vec<u8>,
}

impl std::fmt::Debug for Picture {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}x{} picture", self.width, self.height)
    }
}

impl Picture {
    pub(crate) fn open(path: &Path) -> Result<Self, StyleError> {
        let decode = || -> image::ImageResult<_> {
            let mut reader = ImageReader::new(Cursor::new(files::read(path, 256 << 20)?));
            // TGA has no signature, so only its name tells.
            if let Ok(format) = ImageFormat::from_path(path) {
                reader.set_format(format);
            }
            reader.with_guessed_format()?.decode()
        };
        let image = decode().map_err(|cause| StyleError::file(path, cause))?.into_rgba8();
        if image.is_empty() {
            return Err(StyleError::file(path, "it has no pixels"));
        }
        Ok(Self { width: image.width(), height: image.height(), rgba: image.into_raw() })
    }

    /// A built-in ramp, or a file's first row (its first column, if it is taller than wide).
    pub(super) fn ramp(name: &str) -> Result<Self, StyleError> {
        if let Some(gradient) = Gradient::built_in(name) {
            return Ok(gradient.picture());
        }
        let path = Path::new(name);
        if path.extension().is_none() && !path.exists() {
            let word = path.file_name().unwrap_or_default().to_string_lossy();
            let hint = did_you_mean(&word, Gradient::NAMES);
            return Err(StyleError::Invalid(format!("there is no ramp or file `{word}`{hint}")));
        }
        let Self { width, height, rgba } = Self::open(path)?;
        let (length, stride) = if height > width { (height as usize, width as usize) } else { (width as usize, 1) };
        let kept = length.min(LONGEST_RAMP);
        let texel = |x: usize| &rgba[4 * stride * ((2 * x + 1) * length / (2 * kept))..][..4];
        Ok(Self { width: kept as u32, height: 1, rgba: (0..kept).flat_map(texel).copied().collect() })
    }

    /// The colours of the top row, from 0 to 1.
    pub fn first_row(&self) -> impl Iterator<Item = Vec3> {
        let texels = self.rgba.chunks_exact(4).take(self.width as usize);
        texels.map(|texel| Vec3::new(texel[0].into(), texel[1].into(), texel[2].into()) / 255.0)
    }

    /// Writes it as a PNG file.
    pub fn save(&self, path: &Path) -> Result<(), StyleError> {
        files::write(path, |file| {
            PngEncoder::new(file).write_image(&self.rgba, self.width, self.height, ExtendedColorType::Rgba8)
        })
        .map_err(|cause| StyleError::file(path, cause))
    }
}
