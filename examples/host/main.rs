//! Characters inside another Vulkan renderer, walking before and behind its pillars:
//! `cargo run --release --example host -- OUT.png [--validate]`.
#![allow(unsafe_code, reason = "a host makes Vulkan calls of its own")]

mod engine;

use engine::{Block, COMPLAINTS, Engine, Result, Screen, Vulkan};
use inkhull::{
    Frame, Gpu, Instance, Renderer, Scene, Style, Viewpoint,
    ash::vk,
    glam::{
        Quat, Vec3,
        camera::rh::{proj, view},
        vec3,
    },
    gpu::{Features, HostQueue, HostTarget},
    import,
    render::History,
};
use std::{f32::consts::FRAC_PI_2, sync::atomic::Ordering};

const SCREEN: Screen =
    Screen { size: [960, 540], color: vk::Format::R8G8B8A8_SRGB, depth: vk::Format::D32_SFLOAT, is_reversed: false };

fn main() -> Result<()> {
    let (flags, paths): (Vec<_>, Vec<_>) = std::env::args().skip(1).partition(|argument| argument == "--validate");
    let pixels = draw(&Vulkan::new(!flags.is_empty())?)?;
    let [width, height] = SCREEN.size;
    let path = paths.first().map_or("host.png", String::as_str);
    image::save_buffer(path, pixels.as_flattened(), width, height, image::ColorType::Rgba8)?;
    if COMPLAINTS.load(Ordering::Relaxed) > 0 { Err("the validation layer has complained".into()) } else { Ok(()) }
}

fn draw(vulkan: &Vulkan) -> Result<Vec<[u8; 4]>> {
    let Vulkan { entry, instance, physical_device, .. } = vulkan;
    // 1. Make the device with the features that inkhull wants.
    // SAFETY: the physical device is the instance's, which is for Vulkan 1.3.
    let features = unsafe { Features::wanted(instance, *physical_device) }?;
    let (mut vulkan12, mut vulkan13) = (features.vulkan12, features.vulkan13);
    let device = vk::DeviceCreateInfo::default().enabled_features(&features.core);
    let engine = Engine::new(vulkan, device.push_next(&mut vulkan12).push_next(&mut vulkan13), SCREEN)?;

    // 2. Lend it to inkhull.
    let queue = HostQueue { physical_device: *physical_device, family: engine.family, queue: engine.queue };
    // SAFETY: the engine is dropped after the renderer and the `Gpu`, and there is only this thread.
    let gpu = unsafe { Gpu::borrow(entry, instance, &engine.device, queue, &features) }?;
    let mut renderer = Renderer::new(&gpu)?;
    renderer.set_scene(&walkers())?;

    let view_from_world = view::look_at_mat4(vec3(1.5, 2.6, 9.0), Vec3::Y, Vec3::Y);
    let clip_from_view = proj::vulkan::perspective(0.5, 16.0 / 9.0, 0.1, 100.0);
    let style = Style::default();
    let mut frame = Frame::through(&style, Viewpoint::new(view_from_world, clip_from_view)?);
    frame.options.size = SCREEN.size;
    frame.history = History::Live;

    let mut pixels = Vec::new();
    for number in 0..4 {
        frame.time = f64::from(number) / 60.0;
        engine.begin(vec3(0.45, 0.62, 0.85))?;
        engine.draw(clip_from_view * view_from_world, &colonnade());
        // 3. Have it record into the frame, after all that is opaque.
        let [color, depth] = engine.images;
        // SAFETY: the engine's pass has ended and left the images as attachments, and `finish` submits the commands.
        let target =
            unsafe { HostTarget::new(engine.commands, (color, SCREEN.color), (depth, SCREEN.depth), SCREEN.size) };
        renderer.record(&frame, target)?;
        pixels = engine.finish()?;
    }
    Ok(pixels)
}

/// Two rows, one to either side of the pillars.
fn walkers() -> Scene {
    let mascot = import::mascot();
    let walk = mascot.clips.iter().position(|clip| clip.name == "walk");
    let walker = |index: u8| {
        let side = if index.is_multiple_of(2) { 1.0 } else { -1.0 };
        Instance {
            clip: walk,
            time_offset: 0.3 * f32::from(index),
            translation: vec3(0.85 * f32::from(index) - 2.7, 0.0, 1.1 * side),
            rotation: Quat::from_rotation_y(0.6 * side * FRAC_PI_2),
            ..Instance::default()
        }
    };
    Scene { instances: (0..8).map(walker).collect(), ..Scene::of(mascot) }
}

fn colonnade() -> Vec<Block> {
    let floor = Block { min: vec3(-6.0, -0.2, -3.0), max: vec3(6.0, 0.0, 3.0), color: vec3(0.3, 0.34, 0.28) };
    let pillar = |x: f32| Block { min: vec3(x, 0.0, -0.2), max: vec3(x + 0.4, 2.6, 0.2), color: vec3(0.7, 0.6, 0.45) };
    [-3.6, -1.9, -0.2, 1.5, 3.2].map(pillar).into_iter().chain([floor]).collect()
}
