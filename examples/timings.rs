//! Reads the GPU's time for each pass: `cargo run --release --example timings`.

use inkhull::{Camera, Crowd, Frame, Gpu, Renderer, Style, import};
use std::sync::Arc;

fn main() -> Result<(), inkhull::render::Error> {
    let scene = Crowd { count: 25, ..Crowd::default() }.scene(&[(Arc::new(import::mascot()), Some(0))]);
    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    renderer.set_scene(&scene)?;

    let style = Style::default();
    let camera = Camera::framing(scene.bounds(&[]), 16.0 / 9.0, Camera::DEFAULT_FOV);
    for number in 0..3 {
        renderer.draw(&Frame { time: f64::from(number) / 60.0, ..Frame::new(&style, camera) })?;
    }
    renderer.finish()?;
    for timing in renderer.take_timings() {
        println!("{}: {} triangles drawn, ms by pass {:.3?}", timing.pipeline, timing.triangles_drawn, timing.passes);
    }
    Ok(())
}
