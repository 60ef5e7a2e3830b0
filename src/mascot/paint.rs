//! Colours, and textures painted by functions.

use super::mesher::Mesh;
use glam::{Vec2, Vec3, vec2};
use image::RgbImage;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub const FUR: Vec3 = rgb(0x6d7fd6);
pub const DARK_FUR: Vec3 = rgb(0x4f5cb4);
pub const CREAM: Vec3 = rgb(0xfff3e2);
pub const WHITE: Vec3 = rgb(0xfdfdff);
pub const PINK: Vec3 = rgb(0xffa3b0);
pub const NAVY: Vec3 = rgb(0x2f3f86);
pub const RED: Vec3 = rgb(0xf0504e);
pub const YELLOW: Vec3 = rgb(0xffc93f);
pub const INK: Vec3 = rgb(0x261f45);

/// An sRGB-encoded colour.
pub const fn rgb(hex: u32) -> Vec3 {
    let [_, r, g, b] = hex.to_be_bytes();
    Vec3::new(r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0)
}

/// One texel as it is being painted.
pub struct Brush {
    /// Where it lies on the canvas.
    pub at: Vec2,
    /// Whether it is on the far side of the piece.
    pub behind: bool,
    size: f32,
    color: Vec3,
}

impl Brush {
    /// Paints where `distance` is negative, with a smooth edge.
    pub fn fill(&mut self, distance: f32, color: Vec3) {
        self.wash(0.5 - distance / self.size, color);
    }

    /// Paints with this opacity.
    pub fn wash(&mut self, opacity: f32, color: Vec3) {
        self.color = self.color.lerp(color, opacity.clamp(0.0, 1.0));
    }

    /// Roughly the distance to an ellipse.
    pub fn oval(&self, center: Vec2, radii: Vec2) -> f32 {
        (((self.at - center) / radii).length() - 1.0) * radii.min_element()
    }

    /// The distance to a straight stroke that tapers from one radius to another.
    pub fn stroke(&self, (from, from_radius): (Vec2, f32), (to, to_radius): (Vec2, f32)) -> f32 {
        let t = super::field::along(self.at.extend(0.0), from.extend(0.0), to.extend(0.0));
        self.at.distance(from.lerp(to, t)) - (from_radius + (to_radius - from_radius) * t)
    }
}

/// A rectangle that is painted and projected on a piece. Left of its left edge it repeats mirrored.
pub struct Canvas {
    pub min: Vec2,
    pub max: Vec2,
    /// Texels across.
    pub width: u32,
    /// Takes a point of the piece to the canvas in x and y; a negative z is behind.
    pub project: fn(Vec3) -> Vec3,
    pub paint: fn(&mut Brush),
}

impl Canvas {
    /// The texture: the near side above the far side.
    pub fn image(&self) -> RgbImage {
        let size = (self.max.x - self.min.x) / self.width as f32;
        let rows = ((self.max.y - self.min.y) / size).round() as u32;
        let mut image = RgbImage::new(self.width, 2 * rows);
        image.par_chunks_mut(3 * self.width as usize).enumerate().for_each(|(y, row)| {
            let down = ((y as u32 % rows) as f32 + 0.5) / rows as f32;
            for (x, texel) in row.chunks_exact_mut(3).enumerate() {
                let at = vec2(self.min.x + (x as f32 + 0.5) * size, self.max.y - down * (self.max.y - self.min.y));
                let mut brush = Brush { at, behind: y as u32 >= rows, size, color: CREAM };
                (self.paint)(&mut brush);
                texel.copy_from_slice(&brush.color.to_array().map(|channel| (channel * 255.0 + 0.5) as u8));
            }
        });
        image
    }

    pub fn uv(&self, at: Vec2, behind: bool) -> Vec2 {
        let share = (at - self.min) / (self.max - self.min);
        vec2(share.x, (1.0 - share.y.clamp(0.02, 0.98) + f32::from(behind)) / 2.0)
    }

    /// `mesh` with texture coordinates, and a seam between its near and its far side.
    pub fn wrap(&self, mesh: &Mesh) -> Mesh {
        let mut wrapped = Mesh::default();
        let mut copies = FxHashMap::default();
        for triangle in &mesh.triangles {
            let projected = |vertex: u32| (self.project)(mesh.positions[vertex as usize]);
            let behind = triangle.iter().map(|&vertex| projected(vertex).z).sum::<f32>() < 0.0;
            let copy = |vertex: u32| {
                *copies.entry((vertex, behind)).or_insert_with(|| {
                    wrapped.positions.push(mesh.positions[vertex as usize]);
                    wrapped.normals.push(mesh.normals[vertex as usize]);
                    wrapped.uvs.push(self.uv(projected(vertex).truncate(), behind));
                    wrapped.uvs.len() as u32 - 1
                })
            };
            let triangle = triangle.map(copy);
            wrapped.triangles.push(triangle);
        }
        wrapped
    }
}
