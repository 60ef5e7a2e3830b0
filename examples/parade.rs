//! Places instances of two models, one built from slices: `cargo run --release --example parade -- OUT.png`.

use inkhull::{
    Camera, Frame, Gpu, Instance, Renderer, Scene, Style,
    glam::{Quat, Vec3, Vec4},
    import::{self, Slices},
    model::Material,
};
use std::{f32::consts::TAU, sync::Arc};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let pyramid = Slices {
        positions: &[[0.0, 2.0, 0.0], [-1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 0.0, -1.0]],
        triangles: &[[0, 1, 2], [0, 2, 3], [0, 3, 4], [0, 4, 1], [1, 3, 2], [1, 4, 3]],
        material: Material { base_color: Vec4::new(0.9, 0.5, 0.1, 1.0), ..Material::default() },
        ..Slices::default()
    };
    let mascot = import::mascot();
    let walk = mascot.clips.iter().position(|clip| clip.name == "walk");

    let walker = |index: u8| {
        let rotation = Quat::from_rotation_y(TAU * f32::from(index) / 8.0);
        let translation = rotation * Vec3::new(-2.5, 0.0, 0.0);
        Instance { model: 1, clip: walk, time_offset: 0.2 * f32::from(index), translation, rotation, scale: 1.0 }
    };
    let scene = Scene {
        models: vec![Arc::new(import::from_slices("pyramid", pyramid)?), Arc::new(mascot)],
        instances: (0..8).map(walker).chain([Instance::default()]).collect(),
    };

    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    renderer.set_scene(&scene)?;
    let camera = Camera::framing(scene.bounds(&[]), 16.0 / 9.0, Camera::DEFAULT_FOV);
    let pixels = renderer.render(&Frame::new(&Style::default(), camera))?;
    Ok(pixels.save(std::env::args().nth(1).unwrap_or("parade.png".into()))?)
}
