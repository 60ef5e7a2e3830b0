//! A small picture of what a run drew, and whether two runs drew the same.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{
    ImageBuffer, ImageFormat, ImageReader, Limits, Rgba, RgbaImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
};
use serde::{Deserialize, Serialize};

/// The longest that a side can be.
const SIDE: u32 = 96;
/// Devices round and filter differently, by up to this much of 255.
const LEVELS: u8 = 8;

/// A PNG of at most 96 by 96 pixels, in base64.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Picture(String);

/// How the pictures of two runs compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    /// They differ no more than pipelines and devices do.
    Alike,
    /// They differ more.
    Different,
    /// The new one is all of one colour.
    Blank,
    /// A report has none.
    Unknown,
}

impl Picture {
    /// Shrinks a frame whose top row comes first; none unless it has `width` by `height` pixels.
    pub fn of([width, height]: [u32; 2], rgba: &[[u8; 4]]) -> Option<Self> {
        let frame = ImageBuffer::<Rgba<u8>, _>::from_raw(width, height, rgba.as_flattened())?;
        let shrunk = |side: u32| (side * SIDE).div_ceil(width.max(height).max(SIDE));
        let mut png = Vec::new();
        let encoder = PngEncoder::new_with_quality(&mut png, CompressionType::Best, FilterType::Adaptive);
        image::imageops::thumbnail(&frame, shrunk(width), shrunk(height)).write_with_encoder(encoder).ok()?;
        Some(Self(BASE64_STANDARD.encode(png)))
    }

    pub(super) fn base64(&self) -> &str {
        &self.0
    }

    fn decode(&self) -> Result<RgbaImage, Box<dyn std::error::Error>> {
        let mut limits = Limits::default();
        (limits.max_image_width, limits.max_image_height, limits.max_alloc) = (Some(SIDE), Some(SIDE), Some(1 << 20));
        let mut reader =
            ImageReader::with_format(std::io::Cursor::new(BASE64_STANDARD.decode(&self.0)?), ImageFormat::Png);
        reader.limits(limits);
        Ok(reader.decode()?.into_rgba8())
    }
}

impl TryFrom<String> for Picture {
    type Error = String;

    fn try_from(base64: String) -> Result<Self, String> {
        let picture = Self(base64);
        picture
            .decode()
            .map_err(|cause| format!("its picture is no PNG of up to {SIDE} by {SIDE} pixels ({cause})"))?;
        Ok(picture)
    }
}

impl Likeness {
    pub(super) fn of(pictures: [Option<&Picture>; 2]) -> Self {
        match pictures.map(|picture| picture?.decode().ok()) {
            [_, Some(new)] if is_blank(&new) => Self::Blank,
            [Some(old), Some(new)] if is_blank(&old) || differ(&old, &new) => Self::Different,
            [Some(_), Some(_)] => Self::Alike,
            _ => Self::Unknown,
        }
    }

    /// Whether the new run is known not to draw what it should.
    pub fn is_wrong(self) -> bool {
        matches!(self, Self::Different | Self::Blank)
    }
}

fn is_blank(picture: &RgbaImage) -> bool {
    picture.pixels().all(|pixel| *pixel == picture[(0, 0)])
}

/// Changed pixels are weighed against those that are not background, so that a small figure counts as much as
/// a large one. A few may change, since an edge can fall on either side of a pixel's centre.
fn differ(old: &RgbaImage, new: &RgbaImage) -> bool {
    let apart = |a: &Rgba<u8>, b: &Rgba<u8>| a.0.iter().zip(b.0).any(|(a, b)| a.abs_diff(b) > LEVELS);
    let drawn = old.pixels().filter(|pixel| apart(pixel, &old[(0, 0)])).count();
    let changed = old.pixels().zip(new.pixels()).filter(|(old, new)| apart(old, new)).count();
    old.dimensions() != new.dimensions() || changed > (2 + drawn / 100).min(drawn / 2)
}
