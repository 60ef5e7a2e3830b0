//! A brief measurement of the device, by which `auto` chooses its pipeline and work is cut into submissions.

use crate::{
    files,
    gpu::Gpu,
    import,
    render::{Cost, Error, Frame, Measure, Options, Pipeline, Renderer, Speeds},
    scene::{Camera, Crowd},
    style::Style,
};
use sha2::{Digest, Sha256};
use std::{
    path::PathBuf,
    rc::Rc,
    sync::Arc,
    time::{Duration, Instant},
};

/// The crowd grows until it takes this much longer than one character, and at least twice as long.
const TELLING: Duration = Duration::from_millis(2);
const CROWDS: [usize; 5] = [16, 64, 256, 1024, 4096];
/// The quickest of this many frames counts, as other programs can only slow one down.
const TRIES: usize = 5;

/// Tells `renderer` how fast its device is. The first time for a device and its driver this measures them, which
/// takes about a second, and keeps the result in the user's cache folder. Under the validation layer, whose
/// timings say nothing, the renderer keeps its fixed rule.
pub fn calibrate(renderer: &mut Renderer) -> Result<(), Error> {
    if recall(renderer)? {
        return Ok(());
    }
    renderer.set_speeds(measure_speeds(renderer.gpu())?)
}

/// Measures a device, and keeps the result for [`recall`].
pub(crate) fn measure_speeds(gpu: &Rc<Gpu>) -> Result<Speeds, Error> {
    let mut probe = Renderer::new(gpu)?;
    let (compute, rule) = (measure(&mut probe, Pipeline::Compute)?, Speeds::default());
    // A device that cannot cull gets the fixed rule's gain, so that `auto` says so where it would have helped.
    let culled = match gpu.info().lacks_for_culling.is_empty() {
        true => measure(&mut probe, Pipeline::Culled)?,
        false => Cost {
            per_sample: compute.per_sample * rule.culled.per_sample / rule.compute.per_sample,
            per_triangle: compute.per_triangle * rule.culled.per_triangle / rule.compute.per_triangle,
        },
    };
    let speeds = Speeds { compute, culled };
    // Without a cache it is measured again the next time, and no more is lost.
    let has_folder = |path: &PathBuf| path.parent().is_some_and(|folder| std::fs::create_dir_all(folder).is_ok());
    if let Some(path) = cache_file(&probe).filter(has_folder) {
        _ = files::write(&path, |file| serde_json::to_writer(file, &speeds).map_err(std::io::Error::from));
    }
    Ok(speeds)
}

/// Does what [`calibrate`] does if that takes no measuring, and says whether it has.
pub(crate) fn recall(renderer: &mut Renderer) -> Result<bool, Error> {
    if renderer.gpu().validates() {
        return Ok(true);
    }
    // The speeds are those of the built-in shaders, whichever `renderer` has.
    let cache = cache_file(&Renderer::new(renderer.gpu())?);
    let cached = cache.and_then(|path| serde_json::from_slice::<Speeds>(&std::fs::read(path).ok()?).ok());
    cached.filter(Speeds::are_possible).map_or(Ok(false), |speeds| renderer.set_speeds(speeds).map(|()| true))
}

/// Another device, driver or set of shaders has another file.
fn cache_file(renderer: &Renderer) -> Option<PathBuf> {
    let info = renderer.gpu().info();
    let key = Sha256::digest(format!("{}\n{}\n{}", info.name, info.driver, renderer.shaders_sha256()));
    Some(dirs::cache_dir()?.join("inkhull").join(format!("speeds-{key:.16x}.json")))
}

fn measure(renderer: &mut Renderer, pipeline: Pipeline) -> Result<Cost, Error> {
    let (cast, style) = ([(Arc::new(import::mascot()), Some(0))], Style::default());
    let size = if renderer.gpu().info().is_software() { [320, 180] } else { [1280, 720] };
    let options = Options { size, pipeline, measure: Measure::Times, ..Options::default() };
    let mut time = |count: usize| -> Result<Duration, Error> {
        let scene = Crowd { count, ..Crowd::default() }.scene(&cast);
        renderer.set_scene(&scene)?;
        let frame = Frame {
            options,
            ..Frame::new(&style, Camera::framing(scene.bounds(&[]), options.aspect(), Camera::DEFAULT_FOV))
        };
        (0..TRIES).try_fold(Duration::MAX, |least, _| {
            let start = Instant::now();
            renderer.draw(&frame)?;
            renderer.finish()?;
            // The GPU's own clock leaves out the wait for other programs' turns, which a short frame would mostly be.
            let on_gpu = renderer.take_timings().pop().and_then(|timing| timing.gpu_ms());
            Ok(least.min(on_gpu.map_or_else(|| start.elapsed(), |ms| Duration::from_secs_f64(ms / 1e3))))
        })
    };
    let (alone, mut more, mut others) = (time(1)?, Duration::ZERO, 0);
    for count in CROWDS {
        (more, others) = (time(count)?.saturating_sub(alone), count - 1);
        if more > TELLING.max(alone) {
            break;
        }
    }
    let each = more.as_nanos().max(1) as f64 / others as f64;
    let samples = f64::from(size[0] * size[1] * options.msaa);
    Ok(Cost {
        per_sample: (alone.as_nanos() as f64 - each).max(0.0) / samples,
        per_triangle: each / cast[0].0.triangles.len() as f64,
    })
}
