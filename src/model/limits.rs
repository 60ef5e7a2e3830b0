//! The most that a model may hold. Each limit is far above what real characters need.

use super::InvalidModel;

/// A cap on how many of something a model has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The most that is allowed.
    pub max: usize,
    /// What is counted, in the plural.
    pub what: &'static str,
}

impl Limit {
    /// Fails if `count` is past the limit.
    pub fn check(self, count: usize) -> Result<(), InvalidModel> {
        if count > self.max {
            return Err(InvalidModel(format!("{count} {} are more than the limit of {}", self.what, self.max)));
        }
        Ok(())
    }

    /// Fails as soon as `counts` add up to more than the limit.
    pub fn check_sum(self, counts: impl IntoIterator<Item = usize>) -> Result<(), InvalidModel> {
        let mut sum = 0_usize;
        counts.into_iter().try_for_each(|count| {
            sum = sum.saturating_add(count);
            self.check(sum).map_err(|InvalidModel(fault)| InvalidModel(format!("at least {fault}")))
        })
    }
}

/// Triangles, counting every copy of a mesh.
pub const TRIANGLES: Limit = Limit { max: 1 << 24, what: "triangles" };
/// Vertices, counting every copy of a mesh.
pub const VERTICES: Limit = Limit { max: 1 << 24, what: "vertices" };
/// Meshes or parts, counting every copy.
pub const MESHES: Limit = Limit { max: 1 << 18, what: "meshes" };
/// Materials in use.
pub const MATERIALS: Limit = Limit { max: 1 << 14, what: "materials" };
/// Joints, which vertices name with 16 bits.
pub const JOINTS: Limit = Limit { max: 1 << 16, what: "joints" };
/// Nodes of the hierarchy.
pub const NODES: Limit = Limit { max: 1 << 17, what: "nodes" };
/// Nodes from a root to a leaf.
pub const NODE_DEPTH: Limit = Limit { max: 4096, what: "levels of nodes" };
/// Texels along either side of an image.
pub const IMAGE_SIDE: Limit = Limit { max: 16_384, what: "texels a side" };
/// Bytes of all images, decoded.
pub const IMAGE_BYTES: Limit = Limit { max: 3 << 29, what: "bytes of decoded images" };
/// Morphs.
pub const MORPHS: Limit = Limit { max: 4096, what: "morph targets" };
/// Vertices from the first that a morph moves to the last, over all morphs.
pub const MORPH_SPANS: Limit = Limit { max: 1 << 29, what: "vertices spanned by morph targets" };
/// Moved vertices, over all morphs.
pub const MORPH_DELTAS: Limit = Limit { max: 1 << 25, what: "morph deltas" };
/// Changes to texture coordinates and colours, over all lists of them.
pub const PAINTS: Limit = Limit { max: 1 << 20, what: "changes of UVs and colours by morphs" };
/// Morphs that show one item.
pub const SWITCHES: Limit = Limit { max: 64, what: "nested nodes that clips hide" };
/// Changes by morphs to the properties of one material.
pub const MATERIAL_MORPHS: Limit = Limit { max: 4096, what: "changes to one material by morphs" };
/// Clips.
pub const CLIPS: Limit = Limit { max: 4096, what: "clips" };
/// Tracks, over all clips.
pub const TRACKS: Limit = Limit { max: 1 << 20, what: "animation tracks" };
/// Keys, over all tracks.
pub const KEYS: Limit = Limit { max: 1 << 24, what: "animation keys" };
/// An avatar's expressions.
pub const EXPRESSIONS: Limit = Limit { max: 4096, what: "expressions" };
/// Morphs and materials that expressions change, over all expressions.
pub const EXPRESSION_BINDS: Limit = Limit { max: 1 << 16, what: "binds of expressions" };
/// Constraints.
pub const CONSTRAINTS: Limit = Limit { max: 1024, what: "node constraints" };
/// Joints, over all springs.
pub const SPRING_JOINTS: Limit = Limit { max: 4096, what: "spring joints" };
/// Colliders, in the model or of one spring.
pub const COLLIDERS: Limit = Limit { max: 1024, what: "colliders" };
