//! A wig of overlapping cards, whose strands are cut out by alpha, as games make hair.

use super::{mesher::Mesh, paint::rgb};
use glam::{Vec3, vec2, vec3};
use image::{Rgba, RgbaImage};
use std::f32::consts::{FRAC_PI_2, TAU};

const LAYERS: u8 = 3;
const CARDS: u8 = 24;
const SEGMENTS: u8 = 10;

pub fn cards() -> Mesh {
    let mut mesh = Mesh::default();
    for (layer, card) in (0..LAYERS).flat_map(|layer| (0..CARDS).map(move |card| (f32::from(layer), card))) {
        // The angle around the head, from the nose.
        let around = TAU * (f32::from(card) + layer / f32::from(LAYERS)) / f32::from(CARDS);
        let is_fringe = around.cos() > 0.5;
        let length = if is_fringe { 1.2 } else { 2.9 - 0.3 * layer } + 0.05 * (5.0 * around).sin();
        let first = mesh.positions.len() as u32;
        for along in (0..=SEGMENTS).map(|row| f32::from(row) / f32::from(SEGMENTS)) {
            // It follows the skull down to its widest, and then hangs.
            let down = 0.2 + (length - 0.2) * along;
            let (arc, hang) = (down.min(FRAC_PI_2), (down - FRAC_PI_2).max(0.0));
            for side in [0.0, 1.0] {
                let (sin, cos) = (around + 0.36 * (side - 0.5)).sin_cos();
                let normal = vec3(sin * arc.sin(), arc.cos(), cos * arc.sin());
                // One edge is lifted, so that neighbours overlap like tiles.
                let radii = vec3(0.49, 0.395, 0.425) + 0.016 * layer + 0.008 * side + 0.03 * hang;
                mesh.positions.push(Vec3::Y * (1.18 - 0.4 * hang) + normal * radii);
                mesh.normals.push(normal);
                mesh.uvs.push(vec2(side, along));
            }
        }
        for a in (0..u32::from(SEGMENTS)).map(|row| first + 2 * row) {
            mesh.triangles.extend([[a, a + 2, a + 3], [a, a + 3, a + 1]]);
        }
    }
    mesh
}

/// Strands side by side, which taper from the top to ends of their own.
pub fn strands() -> RgbaImage {
    const ENDS: [f32; 4] = [0.86, 1.0, 0.78, 0.94];
    const SIZE: [u32; 2] = [64, 128];
    RgbaImage::from_fn(SIZE[0], SIZE[1], |x, y| {
        let (across, along) = (ENDS.len() as f32 * (x as f32 + 0.5) / SIZE[0] as f32, y as f32 / SIZE[1] as f32);
        let end = ENDS[across as usize];
        let inside = 0.5 * (1.0 - (along / end).powi(3)) - (across.fract() - 0.5).abs();
        let color = rgb(0xd9622b).lerp(rgb(0xffb35c), (end - 0.78) * 3.0 + 0.3 * along);
        Rgba(color.extend(0.5 + 8.0 * inside).to_array().map(|channel| (channel * 255.0 + 0.5) as u8))
    })
}
