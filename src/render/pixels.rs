//! A picture on the CPU.

use std::io;

/// A picture: 8-bit sRGB with straight alpha, top row first.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Pixels {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha for each pixel.
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    /// The pixel `x` from the left and `y` from the top.
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.rgba[(y * self.size[0] + x) as usize]
    }

    /// A PNG encoder for pictures like this one.
    pub(crate) fn png_encoder<W: io::Write>(size: [u32; 2], writer: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(writer, size[0], size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder
    }

    /// Writes such a picture as a PNG, wherever its pixels are kept.
    pub(crate) fn write_png_of(size: [u32; 2], rgba: &[[u8; 4]], writer: impl io::Write) -> io::Result<()> {
        let mut writer = Self::png_encoder(size, writer).write_header()?;
        writer.write_image_data(rgba.as_flattened())?;
        Ok(writer.finish()?)
    }

    /// Writes it as a PNG.
    pub fn write_png(&self, writer: impl io::Write) -> io::Result<()> {
        Self::write_png_of(self.size, &self.rgba, writer)
    }

    /// Saves it as a PNG. If that fails, an earlier file stays whole.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> io::Result<()> {
        crate::files::write(path.as_ref(), |writer| self.write_png(writer))
    }
}
