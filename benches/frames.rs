//! Times clustering and headless frames: `cargo bench --bench frames [-- MODEL...]`.

#[path = "../tests/support/gltf.rs"]
mod builder;

use inkhull::{
    Camera, Crowd, Frame, Gpu, Renderer, Style,
    bench::{self, Headless, Length, Schedule},
    import,
    render::{self, Pipeline},
};
use std::{
    error::Error,
    sync::Arc,
    time::{Duration, Instant},
};

fn main() -> Result<(), Box<dyn Error>> {
    let files = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let mut models = files.map(|path| import::load(path.as_ref())).collect::<Result<Vec<_>, _>>()?;
    if models.is_empty() {
        models.push(import::mascot());
    }
    let balls = [316, 1000].map(|segments| builder::Gltf::of(&builder::Shape::sphere(segments)).load());
    for model in models.iter().chain(&balls) {
        let (model, start) = (Arc::new(model.clone()), Instant::now());
        render::PreparedModel::new(model.clone(), render::Needs::default())?;
        println!("preparing {} triangles: {:.1?}", model.triangles.len(), start.elapsed());
    }

    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    let counts: &[usize] = if renderer.gpu().info().is_software() { &[1, 100] } else { &[1, 100, 10_000] };
    let schedule = Schedule { warmup: 5, length: Length::Time(Duration::from_secs(1)), repeats: 1, statistics: false };
    let style = Style::default();
    println!("median frames on {}:", renderer.gpu().info().name);
    for model in models.into_iter().map(Arc::new) {
        for &count in counts {
            let scene =
                Crowd { count, ..Crowd::default() }.scene(&[(model.clone(), (!model.clips.is_empty()).then_some(0))]);
            renderer.set_scene(&scene)?;
            for pipeline in [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled] {
                let mut frame = Frame::new(&style, Camera::framing(scene.bounds(&[]), 16.0 / 9.0, Camera::DEFAULT_FOV));
                frame.options.pipeline = pipeline;
                let run = bench::run(&mut renderer, &mut Headless, (&scene, &frame), &schedule, Instant::now())?;
                println!(
                    "{} x {count}, {pipeline}: {:.3} ms",
                    model.name,
                    run.ok_or("no frame was timed")?.frame_ms.median
                );
            }
        }
    }
    Ok(())
}
