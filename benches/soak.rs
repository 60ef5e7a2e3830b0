//! Shows that memory stays flat: `cargo bench --bench soak [-- FRAMES [MODEL...]]`.
//!
//! It draws 100,000 frames, or as many as are given, with 200 changes of model, size, style and pipeline. In each frame a
//! character with morphs of its own arrives, and another leaves. The changes repeat every 20, so each line should show the same memory as the one before.

use glam::Vec3;
use inkhull::{
    Camera, Crowd, Frame, Gpu, Renderer, Style, import,
    model::Controls,
    render::{InstanceState, Pipeline},
};
use std::{collections::VecDeque, error::Error, sync::Arc};

const CHANGES: usize = 200;
const ROUND: usize = 20;
const GUESTS: usize = 3;

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = std::env::args().skip(1).filter(|argument| !argument.starts_with("--"));
    let mut renderer = Renderer::new(&Gpu::new(&Default::default())?)?;
    let usual = if renderer.gpu().info().is_software() { CHANGES } else { 100_000 };
    let frames = arguments.next().map_or(Ok(usual), |frames| frames.parse())?;
    let files: Vec<String> = arguments.collect();

    for change in 0..CHANGES {
        let turn = change % ROUND;
        let file = files.get(turn % (files.len() + 1));
        let model = file.map_or_else(|| Ok(import::mascot()), |path| import::load(path.as_ref()))?;
        let clip = (!model.clips.is_empty()).then_some(0);
        let scene = Crowd { count: 1 + turn % 4, ..Crowd::default() }.scene(&[(Arc::new(model), clip)]);
        renderer.set_scene(&scene)?;
        let style = Style::load(Style::NAMES[turn % Style::NAMES.len()])?;
        let mut frame = Frame::new(&style, Camera::framing(scene.bounds(&[]), 1.5, Camera::DEFAULT_FOV));
        frame.options.size = [240 + 12 * turn as u32, 160 + 8 * turn as u32];
        frame.options.pipeline = [Pipeline::Vertex, Pipeline::Compute, Pipeline::Culled][turn % 3];
        let (model, mut guests) = (renderer.models()[0], VecDeque::new());
        for number in 0..frames / CHANGES {
            let translation = Vec3::new(0.1 * (number % 9) as f32, 0.0, 0.0);
            let state = InstanceState { translation, clip: renderer.clip(model, 0), ..InstanceState::default() };
            let morphs =
                scene.models[0].morphs.iter().take(number % 3).map(|morph| (morph.name.clone(), 1.0)).collect();
            let guest = renderer.add_instance(model, &state)?;
            renderer.set_controls(guest, Some(&Controls { morphs, ..Controls::default() }))?;
            guests.push_back(guest);
            if guests.len() > GUESTS {
                guests.pop_front().into_iter().try_for_each(|guest| renderer.remove_instance(guest))?;
            }
            renderer.draw(&Frame { time: number as f64 / 60.0, ..frame })?;
        }
        if turn + 1 == ROUND {
            renderer.finish()?;
            // Only Linux has this file.
            let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
            let resident = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap_or("?").trim();
            let (drawn, mib) = ((change + 1) * (frames / CHANGES), renderer.gpu().reserved_bytes() >> 20);
            println!("{drawn:>7} frames: {mib} MiB on the GPU, {resident} in the process");
        }
    }
    Ok(())
}
