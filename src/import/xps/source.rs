//! What the binary and the text form have in common.

use crate::{
    import::{
        cleanup::Influences,
        error::{Result, ensure},
    },
    model::limits::Limit,
};
use glam::{Vec2, Vec3};

/// The two forms hold the same things in the same order.
pub(super) trait Source {
    /// Where the reading has got to, for a message.
    fn place(&self) -> String;
    fn count(&mut self, what: &str) -> Result<usize>;
    /// The most items of `bytes` bytes in the binary form that the rest of the file could hold.
    fn room(&self, bytes: usize) -> usize;
    fn name(&mut self, what: &str) -> Result<String>;
    fn parent(&mut self) -> Result<i32>;
    fn position(&mut self) -> Result<Vec3>;
    fn vertex(&mut self, layout: Layout) -> Result<StoredVertex>;
    fn triangle(&mut self) -> Result<[u32; 3]>;

    /// A count of items that take at least `bytes` bytes each, on top of `earlier` ones.
    fn bounded(&mut self, limit: Limit, earlier: usize, bytes: usize) -> Result<usize> {
        let count = self.count(limit.what)?;
        ensure!(count <= self.room(bytes), "{count} {} cannot fit in the rest of the file", limit.what);
        limit.check(earlier + count)?;
        Ok(count)
    }
}

/// What each vertex of a mesh holds.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub uv_layers: usize,
    /// The layers that are kept: the diffuse texture's, and that of the lightmap, the emission map or else the normal map.
    pub kept_layers: [usize; 2],
    pub has_bones: bool,
}

#[derive(Default)]
pub(super) struct StoredVertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub color: [u8; 4],
    pub uv: [Vec2; 2],
    pub influences: Influences,
}
