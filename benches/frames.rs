//! Times preparing models, changing instances and headless frames: `cargo bench --bench frames [-- MODEL...]`.
//! With `-- --layers` it times only what layers and tints add to a crowd.

#[path = "../tests/support/gltf.rs"]
mod builder;

use inkhull::{
    Camera, Crowd, Frame, Gpu, InstanceState, Layer, Renderer, Style,
    bench::{self, Headless, Length, Schedule},
    glam::{Vec3, vec3},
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
    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    blend_and_tint(&mut renderer, &models[0])?;
    if std::env::args().any(|argument| argument == "--layers") {
        return Ok(());
    }
    let balls = [316, 1000].map(|segments| builder::Gltf::of(&builder::Shape::sphere(segments)).load());
    for model in models.iter().chain(&balls) {
        let (model, start) = (Arc::new(model.clone()), Instant::now());
        render::PreparedModel::new(model.clone(), render::Needs::default())?;
        println!("preparing {} triangles: {:.1?}", model.triangles.len(), start.elapsed());
    }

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

/// A crowd that plays one plain clip; the same with two layers and a tint on everyone; and with all of those weights
/// and tints changed in every frame. A device that draws on the CPU looks away from the crowd, and shows only the CPU's share.
fn blend_and_tint(renderer: &mut Renderer, model: &inkhull::Model) -> Result<(), Box<dyn Error>> {
    const COUNT: usize = 100_000;
    const FRAMES: usize = 21;
    let is_software = renderer.gpu().info().is_software();
    let mut model = model.clone();
    if is_software {
        model = builder::Gltf::of(&builder::Shape::cube()).load();
        model.clips = vec![inkhull::model::Clip { duration: 1.0, ..Default::default() }; 2];
    }
    let named = |word: &str| model.clips.iter().position(|clip| clip.name.to_lowercase().contains(word));
    let clips = [named("walk").unwrap_or(0), named("idle").unwrap_or(model.clips.len().saturating_sub(1))];
    let scene = Crowd { count: COUNT, ..Crowd::default() }.scene(&[(Arc::new(model), Some(clips[0]))]);
    let (style, bounds) = (Style::default(), scene.bounds(&[]));
    let eye = vec3(0.3, 0.9 * bounds.max.y, bounds.max.z + 2.0 * bounds.max.y);
    let cameras = [
        ("the street", Camera { eye, target: eye.with_z(0.0), fov: 45.0 }),
        ("above", Camera::framing(bounds, 16.0 / 9.0, Camera::DEFAULT_FOV)),
        ("behind the camera", Camera { eye, target: eye + Vec3::Z, fov: 45.0 }),
    ];
    for &(place, camera) in if is_software { &cameras[2..] } else { &cameras[..2] } {
        println!("median ms in a frame of {COUNT} instances, seen from {place}:");
        renderer.set_scene(&scene)?;
        let (ids, id) = (renderer.scene_instances().to_vec(), renderer.models()[0]);
        let mut frame = Frame { history: render::History::Live, ..Frame::new(&style, camera) };
        (frame.options.size, frame.options.msaa) = (if is_software { [64, 36] } else { [1920, 1080] }, 1);
        for (case, name) in ["one plain clip", "two layers and a tint", "all changed in every frame"].iter().enumerate()
        {
            for (&instance, placed) in ids.iter().zip(&scene.instances).take_while(|_| case == 1) {
                let layer = |clip| renderer.clip(id, clip).map(|clip| Layer::new(clip, -f64::from(placed.time_offset)));
                let [walk, idle] = clips.map(layer).map(|layer| layer.ok_or("the model has no clip"));
                renderer.set_layers(instance, &[walk?, idle?.with_weight(0.4)])?;
                renderer.set_tint(instance, vec3(1.0, 0.8, placed.time_offset.fract()))?;
            }
            let mut changing = Vec::new();
            for _ in 0..FRAMES {
                frame.time += 1.0 / 60.0;
                let (start, offset) = (Instant::now(), (frame.time * 60.0) as usize);
                if case == 2 {
                    let share = |id: InstanceId| 0.25 + ((id.index() + offset) % 64) as f32 / 128.0;
                    renderer.update_layers(id, |id, layers| layers[1] = layers[1].with_weight(share(id)))?;
                    renderer.update_tints(id, |id, tint| tint.z = share(id))?;
                }
                changing.push(start.elapsed().as_secs_f64() * 1e3);
                renderer.draw(&frame)?;
                renderer.finish()?;
            }
            let timings = renderer.take_timings();
            let median =
                |of: &dyn Fn(&render::Timing) -> f64| Summary::of(timings.iter().map(of).collect::<Vec<_>>()).median;
            let pass = |wanted: &'static str| {
                median(&|timing| {
                    timing.passes.iter().filter(|pass| pass.0 == wanted || wanted.is_empty()).map(|pass| pass.1).sum()
                })
            };
            let (changing, drawing) = (Summary::of(changing).median, median(&|timing| timing.cpu_ms));
            println!(
                "  {name}: CPU {:.3} ({changing:.3} changing), GPU {:.3} (upload {:.3}, cull {:.3}, pose {:.3})",
                changing + drawing,
                pass(""),
                pass("upload"),
                pass("cull"),
                pass("pose"),
            );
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
