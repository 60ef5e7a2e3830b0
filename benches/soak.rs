//! Shows that memory stays flat: `cargo bench --bench soak [-- FRAMES [MODEL...]]`.
//!
//! It draws 100,000 frames, or as many as are given, with 200 changes of model, size, style and pipeline.
//! The changes repeat every 20, so each line should show the same memory as the one before.

use inkhull::{Camera, Crowd, Frame, Gpu, Renderer, Style, import, render::Pipeline};
use std::{error::Error, sync::Arc};

const CHANGES: usize = 200;
const ROUND: usize = 20;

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
        for number in 0..frames / CHANGES {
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
