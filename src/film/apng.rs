//! Animated PNGs, put together from plain ones. The `png` crate would compress all frames on one thread.

use super::error::Result;
use crate::render::Pixels;
use png::chunk;
use std::io::Write;

/// The bytes of a PNG before its first chunk.
const SIGNATURE: usize = 8;

pub struct Apng<W: Write> {
    writer: png::Writer<W>,
    size: [u32; 2],
    fps: u16,
    /// The number of the next chunk of the animation.
    sequence: u32,
}

impl<W: Write> Apng<W> {
    pub fn new(file: W, size: [u32; 2], frames: u32, fps: u16) -> Result<Self> {
        let mut encoder = Pixels::png_encoder(size, file);
        encoder.set_animated(frames, 0)?;
        Ok(Self { writer: encoder.write_header()?, size, fps, sequence: 0 })
    }

    /// Adds a frame that [`Pixels::write_png_of`] has written.
    pub fn add(&mut self, png: &[u8]) -> Result<()> {
        let is_first = self.sequence == 0;
        // It lies at the top left, lasts 1/fps s, and replaces all of the frame before.
        let area = [self.size[0], self.size[1], 0, 0].map(u32::to_be_bytes);
        let rest = [1, self.fps, 0].map(u16::to_be_bytes);
        self.write_in_sequence(chunk::fcTL, &[area.as_flattened(), rest.as_flattened()].concat())?;
        let mut chunks = &png[SIGNATURE..];
        while let [length, kind, ..] = chunks.as_chunks::<4>().0 {
            let (data, after) = chunks[8..].split_at(u32::from_be_bytes(*length) as usize);
            match chunk::ChunkType(*kind) {
                chunk::IDAT if is_first => self.writer.write_chunk(chunk::IDAT, data)?,
                chunk::IDAT => self.write_in_sequence(chunk::fdAT, data)?,
                _ => {}
            }
            // Past its checksum.
            chunks = &after[4..];
        }
        Ok(())
    }

    fn write_in_sequence(&mut self, kind: chunk::ChunkType, data: &[u8]) -> Result<()> {
        self.writer.write_chunk(kind, &[&self.sequence.to_be_bytes(), data].concat())?;
        self.sequence += 1;
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}
