//! Vertices, and the runs of them that are drawn together.

use super::InBetween;
use glam::{Vec2, Vec3, Vec4};
use std::ops::Range;

/// A vertex in bind space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// Where it is.
    pub position: Vec3,
    /// The unit shading normal.
    pub normal: Vec3,
    /// The unit direction in which the hull moves, equal wherever vertices coincide and move together.
    pub outline_normal: Vec3,
    /// The unit direction from the centre of its mesh, toward which `normals.round` bends the normal.
    pub round_normal: Vec3,
    /// The share of the outline's width that it gets, from 0 to 1.
    pub outline_width: f32,
    /// How thin the model is here: 0 from the girth of a wrist up, and 1 at the tip of a hair.
    pub thinness: f32,
    /// The two sets of texture coordinates.
    pub uv: [Vec2; 2],
    /// Linear colour and alpha, from 0 to 1.
    pub color: Vec4,
    /// Index of the model's [`paints`](super::Model::paints) that morphs apply to it.
    pub paint: Option<u16>,
    /// Indices into the model's joints, valid even where the weight is 0.
    pub joints: [u16; 4],
    /// The joints' weights, largest first, adding up to 1.
    pub weights: Vec4,
}

impl Default for Vertex {
    fn default() -> Self {
        Self {
            position: Vec3::ZERO,
            normal: Vec3::Z,
            outline_normal: Vec3::Z,
            round_normal: Vec3::Z,
            outline_width: 1.0,
            thinness: 0.0,
            uv: [Vec2::ZERO; 2],
            color: Vec4::ONE,
            paint: None,
            joints: [0; 4],
            weights: Vec4::X,
        }
    }
}

/// Triangles that share a material, an item and a kind of shell.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    /// Its vertices, which no other part uses.
    pub vertices: Range<u32>,
    /// Its triangles; never empty.
    pub triangles: Range<u32>,
    /// Index of its material.
    pub material: usize,
    /// Index of the optional item that it belongs to.
    pub item: Option<usize>,
    /// Whether its inside can be seen.
    pub shell: Shell,
}

/// How far a surface encloses a volume. A hull is made of back faces, so it shows as solid ink wherever
/// the back of a surface is in view and is not drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Shell {
    /// No holes: the inside is never seen.
    Closed,
    /// A volume with holes, such as a sleeve. Its inside is drawn whenever its hull is.
    Open,
    /// Nearly flat, such as a hair card or a lash. If it is opaque, its hull spreads in its plane.
    Sheet,
    /// Facing inward: a room, a baked outline, or a mirrored strand of hair. It gets a hull only if
    /// it is opaque and two-sided, on its back.
    InsideOut,
}

/// A blend shape, stored only where it moves something.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Morph {
    /// Its name, which the shapes of several meshes may share.
    pub name: String,
    /// Its weight when nothing sets it.
    pub weight: f32,
    /// What it moves, by strictly rising vertex index.
    pub deltas: Vec<MorphDelta>,
    /// With this it bends the path of another morph, which sets its weight.
    pub in_between: Option<InBetween>,
}

impl Morph {
    /// The farthest that it moves a vertex at weight 1.
    pub fn reach(&self) -> f32 {
        self.deltas.iter().map(|delta| delta.position.length()).fold(0.0, f32::max)
    }
}

/// What a morph at weight 1 adds to one vertex, before skinning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MorphDelta {
    /// Index of the vertex.
    pub vertex: u32,
    /// Added to its position.
    pub position: Vec3,
    /// Added to its normal.
    pub normal: Vec3,
}

impl MorphDelta {
    /// One for each vertex, in their order.
    pub(crate) fn summed(mut deltas: Vec<Self>) -> Vec<Self> {
        deltas.sort_by_key(|delta| delta.vertex);
        let add = |sum: Self, next: &Self| Self {
            position: sum.position + next.position,
            normal: sum.normal + next.normal,
            ..sum
        };
        deltas.chunk_by(|a, b| a.vertex == b.vertex).map(|same| same[1..].iter().fold(same[0], add)).collect()
    }
}

/// What a morph at weight 1 does to a vertex's look.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Paint {
    /// Index of the morph.
    pub morph: usize,
    /// Added to the first set of texture coordinates.
    pub uv: Vec2,
    /// Multiplies the colour and alpha, before any are added to.
    pub factor: Vec4,
    /// Added to the colour and alpha, which then stay within 0 to 1.
    pub color: Vec4,
}

/// A thing that can be switched on and off, such as a hat.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    /// Its label. In a tree of items, such as `Weapons|Sword`, its groups come first.
    pub name: String,
    /// Whether it starts switched on.
    pub shown: bool,
    /// Indices of morphs by which clips switch it. It is hidden while any has a weight under 0.5.
    pub shown_by: Vec<usize>,
}

impl Item {
    /// What switches it, closest first: its label, the last part of that, and then the same for each group.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        const MOST_LEVELS: usize = 16;
        let paths = std::iter::successors(Some(self.name.as_str()), |path| Some(path.rsplit_once('|')?.0));
        paths.take(MOST_LEVELS).flat_map(|path| [path, path.rsplit_once('|').map_or(path, |(_, last)| last)])
    }
}

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Bounds {
    /// The box that holds nothing.
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Its middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) / 2.0
    }

    /// Its width, height and depth.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The box around what `matrix` makes of it.
    pub fn transformed(self, matrix: glam::Affine3A) -> Self {
        let center = matrix.transform_point3(self.center());
        Self { min: center, max: center }.grown(matrix.matrix3.abs() * (self.size() / 2.0))
    }

    /// With this much more on each side.
    pub fn grown(self, by: Vec3) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// Its corners; bits 0, 1 and 2 of the index choose the greater x, y and z.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|i| Vec3::select(glam::BVec3::new(i & 1 != 0, i & 2 != 0, i & 4 != 0), self.max, self.min))
    }
}

impl FromIterator<Vec3> for Bounds {
    fn from_iter<I: IntoIterator<Item = Vec3>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }
}
