//! Draws a model to a PNG: `cargo run --release --example still -- OUT.png [MODEL]`.

use inkhull::{Camera, Frame, Gpu, Renderer, Scene, Style, import};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let output = arguments.next().unwrap_or("still.png".into());
    let model = arguments.next().map_or_else(|| Ok(import::mascot()), |path| import::load(path.as_ref()))?;
    let scene = Scene::of(model);

    let mut style = Style::load("genshin")?;
    style.set("outline.thickness=0.5")?;

    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    renderer.set_scene(&scene)?;
    let camera = Camera::framing(scene.bounds(&[]), 16.0 / 9.0, Camera::DEFAULT_FOV);
    renderer.render(&Frame { time: 0.5, ..Frame::new(&style, camera) })?.save(output)?;
    Ok(())
}
