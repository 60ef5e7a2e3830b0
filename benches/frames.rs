//! Times preparing models, changing instances and headless frames: `cargo bench --bench frames [-- MODEL...]`.

#[path = "../tests/support/gltf.rs"]
mod builder;

use inkhull::{
    Camera, Crowd, Frame, Gpu, InstanceState, Renderer, Style,
    bench::{self, Headless, Length, Schedule},
    glam::Vec3,
    import,
    render::{self, InstanceId, Pipeline},
    report::Summary,
    scene::Wander,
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
    change_instances(&mut renderer)?;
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

/// The CPU's time for a frame in which none, one or all of a large crowd walk on. They are cubes that the camera
/// does not see, as the GPU's work plays no part.
fn change_instances(renderer: &mut Renderer) -> Result<(), Box<dyn Error>> {
    const COUNT: usize = 100_000;
    let cube = Arc::new(builder::Gltf::of(&builder::Shape::cube()).load());
    let scene = Crowd { count: COUNT, spacing: Some(3.0), scale: 1.0 }.scene(&[(cube, None)]);
    renderer.set_scene(&scene)?;
    let (ids, wander) = (renderer.scene_instances().to_vec(), Wander::new(&scene, 3.0));
    let (style, sky) = (Style::default(), Camera { eye: Vec3::Y * 10.0, target: Vec3::ONE * 20.0, fov: 10.0 });
    let mut frame = Frame::new(&style, sky);
    frame.options.size = [640, 360];
    println!("median CPU time in a frame of {COUNT} instances:");
    for (changed, at_once) in [(0, false), (1, false), (COUNT, false), (COUNT, true)] {
        let (mut changing, mut drawing) = (Vec::new(), Vec::new());
        for number in 1..=31 {
            frame.time = f64::from(number) / 60.0;
            let walked = |id: InstanceId| {
                let step = wander.step(id.index(), frame.time);
                InstanceState { translation: step.translation(), rotation: step.rotation(), ..InstanceState::default() }
            };
            let start = Instant::now();
            match at_once {
                true => renderer.update_instances(ids[0].model(), |id, state| *state = walked(id))?,
                false => ids[..changed].iter().try_for_each(|&id| renderer.set_instance(id, &walked(id)))?,
            }
            changing.push(start.elapsed().as_secs_f64() * 1e3);
            renderer.draw(&frame)?;
            renderer.finish()?;
            drawing.extend(renderer.take_timings().iter().map(|timing| timing.cpu_ms));
        }
        let [changing, drawing] = [changing, drawing].map(|ms| Summary::of(ms).median);
        let call = if at_once { "update_instances" } else { "set_instance" };
        println!("{changed} changed: their paths and {call} {changing:.4} ms, draw {drawing:.4} ms");
    }
    Ok(())
}
