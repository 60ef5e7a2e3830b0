//! `.xps` and `.mesh`: little-endian and unaligned.

use super::{
    source::{Layout, Source, StoredVertex},
    textures::NormalAxes,
};
use crate::{
    files,
    import::error::{Fault, Result, ensure},
};
use bytemuck::{Pod, pod_read_unaligned};
use glam::Vec3;

const MAGIC: u32 = 323_232;

pub(in crate::import) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC.to_le_bytes())
}

/// What a header says about the picture.
#[derive(Default)]
pub(super) struct Settings {
    /// The text of a `.pose` file.
    pub pose: String,
    pub culls_back_faces: bool,
    pub normal_axes: NormalAxes,
}

pub(super) struct Bytes<'a> {
    bytes: &'a [u8],
    next: usize,
    /// Where the last item began.
    last: usize,
    has_tangents: bool,
    counts_influences: bool,
}

impl<'a> Bytes<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, next: 0, last: 0, has_tangents: true, counts_influences: false }
    }

    fn take(&mut self, length: usize, what: &str) -> Result<&'a [u8]> {
        self.last = self.next;
        let taken = self.bytes[self.next..].get(..length);
        let taken = taken.ok_or_else(|| Fault(format!("expected {what}, but the file ends")))?;
        self.next += length;
        Ok(taken)
    }

    fn get<T: Pod>(&mut self, what: &str) -> Result<T> {
        self.take(size_of::<T>(), what).map(pod_read_unaligned)
    }

    /// Bytes after their length, which has seven bits a byte, low bits first.
    fn string(&mut self, what: &str) -> Result<&'a [u8]> {
        let mut length = 0;
        for shift in [0, 7, 14, 21] {
            let byte: u8 = self.get(what)?;
            length |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return self.take(length, what);
            }
        }
        Err(Fault(format!("expected {what}, but its length is impossible")))
    }

    /// Reads the header, if there is one.
    pub fn header(&mut self) -> Result<Settings> {
        if !is_binary(self.bytes) {
            return Ok(Settings::default());
        }
        let [_, _, major, minor]: [u16; 4] = self.get("the version")?;
        ensure!(major <= 3, "it is version {major}.{minor}, and only those up to 3 are known");
        self.has_tangents = major < 2 || (major == 2 && minor <= 12);
        self.counts_influences = major >= 3;
        self.string("the tool's name")?;
        let words = self.count("the size of the settings")?;
        // The author's machine, user name and path, which are nobody's business.
        (0..3).try_for_each(|_| self.string("a string of the header").map(drop))?;
        let mut settings = Settings::default();
        // Settings differ between tools, and the model does not depend on them.
        _ = Self::new(self.take(words.saturating_mul(4), "the settings")?).settings(&mut settings);
        Ok(settings)
    }

    fn settings(&mut self, settings: &mut Settings) -> Result<()> {
        const WHAT: &str = "a setting";
        let [_hash, items]: [u32; 2] = self.get(WHAT)?;
        for _ in 0..items {
            let [kind, count, _info] = self.get::<[u32; 3]>(WHAT)?.map(|word| word as usize);
            match kind {
                0 => _ = self.take(count.saturating_mul(4), WHAT)?,
                1 => {
                    settings.pose = files::text(self.take(count, WHAT)?).trim_end_matches('\0').into();
                    self.take(count.next_multiple_of(4) - count, WHAT)?;
                }
                2 => {
                    for _ in 0..count {
                        match self.get::<[u32; 2]>(WHAT)? {
                            [0, value] => settings.culls_back_faces = value != 0,
                            [flag @ 3..=5, value] => settings.normal_axes.reversed[flag as usize - 3] = value % 2 == 1,
                            _ => {}
                        }
                    }
                }
                _ => break,
            }
        }
        Ok(())
    }
}

impl Source for Bytes<'_> {
    fn place(&self) -> String {
        format!("byte {}", self.last)
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        self.get::<u32>(&format!("a number for {what}")).map(|count| count as usize)
    }

    fn room(&self, bytes: usize) -> usize {
        (self.bytes.len() - self.next).checked_div(bytes).unwrap_or(usize::MAX)
    }

    fn name(&mut self, what: &str) -> Result<String> {
        Ok(files::text(self.string(what)?).trim().into())
    }

    fn parent(&mut self) -> Result<i32> {
        self.get::<i16>("a bone's parent").map(i32::from)
    }

    fn position(&mut self) -> Result<Vec3> {
        let position: Vec3 = self.get("a position")?;
        ensure!(position.is_finite(), "expected a position, but found {position}");
        Ok(position)
    }

    fn vertex(&mut self, layout: Layout) -> Result<StoredVertex> {
        let (position, normal, color) = (self.get("a position")?, self.get("a normal")?, self.get("a colour")?);
        let mut vertex = StoredVertex { position, normal, color, ..StoredVertex::default() };
        let uvs = self.take(8 * layout.uv_layers, "texture coordinates")?;
        vertex.uv =
            layout.kept_layers.map(|layer| uvs.chunks(8).nth(layer).map(pod_read_unaligned).unwrap_or_default());
        if self.has_tangents {
            self.take(16 * layout.uv_layers, "tangents")?;
        }
        if layout.has_bones {
            let count = if self.counts_influences { self.get::<u16>("a number of bones")?.into() } else { 4 };
            let (bones, weights) = (self.take(2 * count, "a vertex's bones")?, self.take(4 * count, "weights")?);
            for (&bone, &weight) in bones.as_chunks().0.iter().zip(weights.as_chunks().0) {
                vertex.influences.add(u16::from_le_bytes(bone).into(), f32::from_le_bytes(weight));
            }
        }
        Ok(vertex)
    }

    fn triangle(&mut self) -> Result<[u32; 3]> {
        self.get("a triangle")
    }
}
