//! The house that a town is made of, in heights of a character.

use crate::{
    import::{self, Slices},
    model::{Material, Model},
};
use glam::{Quat, Vec3, vec3};
use std::{
    f32::consts::FRAC_PI_2,
    sync::{Arc, LazyLock},
};

/// Linear colours.
const PLASTER: [f32; 4] = [0.9, 0.76, 0.56, 1.0];
const TILES: [f32; 4] = [0.62, 0.15, 0.1, 1.0];
const WOOD: [f32; 4] = [0.2, 0.09, 0.05, 1.0];
const GLASS: [f32; 4] = [0.16, 0.33, 0.55, 1.0];

/// There is only one, so a renderer keeps it from scene to scene.
pub static HOUSE: LazyLock<Arc<Model>> = LazyLock::new(|| {
    let mut mesh = Blocks::default();
    mesh.add(Quat::IDENTITY, vec3(0.0, 1.15, 0.0), vec3(1.3, 1.15, 1.3), 1.0, PLASTER);
    mesh.add(Quat::IDENTITY, vec3(0.0, 2.8, 0.0), vec3(1.5, 0.5, 1.5), 0.03, TILES);
    for wall in (0..4_u8).map(|side| Quat::from_rotation_y(FRAC_PI_2 * f32::from(side))) {
        mesh.add(wall, vec3(0.0, 0.6, 1.3), vec3(0.33, 0.6, 0.04), 1.0, WOOD);
        for (x, y) in [(-0.82, 0.8), (0.82, 0.8), (-0.82, 1.75), (0.0, 1.75), (0.82, 1.75)] {
            mesh.add(wall, vec3(x, y, 1.3), vec3(0.2, 0.25, 0.03), 1.0, GLASS);
        }
    }
    let Blocks { positions, colors, triangles } = &mesh;
    let material = Material { name: "house".into(), ..Material::default() };
    let slices = Slices { positions, colors, triangles, material, ..Slices::default() };
    Arc::new(import::from_slices("house", slices).expect("the house is a valid mesh"))
});

#[derive(Default)]
struct Blocks {
    positions: Vec<[f32; 3]>,
    colors: Vec<[f32; 4]>,
    triangles: Vec<[u32; 3]>,
}

impl Blocks {
    /// A box whose top is `taper` times as deep as its bottom, turned about the origin.
    fn add(&mut self, turn: Quat, center: Vec3, half: Vec3, taper: f32, color: [f32; 4]) {
        /// Bits 0, 1 and 2 of a corner choose the greater x, y and z.
        const FACES: [[u32; 4]; 6] =
            [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
        let first = self.positions.len() as u32;
        for corner in 0..8 {
            let [x, y, z] = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
            self.positions.push((turn * (center + half * vec3(x, y, if y > 0.0 { z * taper } else { z }))).into());
            self.colors.push(color);
        }
        for [a, b, c, d] in FACES.map(|face| face.map(|corner| first + corner)) {
            self.triangles.extend([[a, b, c], [a, c, d]]);
        }
    }
}
