//! Clears the picture with a compute shader.
//!
//! Most devices clear an attachment for next to nothing, and lose that with storage usage. Hopper cards
//! push every cleared byte through their few raster units, which takes 0.6 ms at 1920x1080 with MSAA.

use super::{
    layout::Clear,
    pipelines::{Pipelines, Program, Variant},
};
use crate::gpu::{Binding, Commands, DeviceInfo, Image, Result, Use};
use glam::Vec4;

const PIXELS_PER_GROUP: u32 = 256;

/// Vulkan has no way to ask how fast a clear is.
pub fn pays_on(device: &DeviceInfo) -> bool {
    let is_hopper = |word| ["H20", "H100", "H200", "H800", "GH200"].contains(&word);
    device.name.starts_with("NVIDIA") && device.name.split([' ', '-']).any(is_hopper)
}

/// Leaves `target` ready to be drawn to.
pub fn record(commands: &mut Commands, pipelines: &Pipelines, target: &Image, color: Vec4) -> Result<()> {
    commands.pass("clear", |commands| {
        let set = commands.set(&pipelines.clear_layout, 0, &[Binding::StorageImage(target)])?;
        pipelines.bind(
            commands,
            Program::Clear,
            Variant { samples: target.desc.samples, ..Variant::default() },
            &[set],
        )?;
        commands.push(&pipelines.clear_layout, &Clear { color });
        commands.transition(target, Use::ANY, Use::COMPUTE);
        commands.dispatch((target.desc.size[0] * target.desc.size[1]).div_ceil(PIXELS_PER_GROUP));
        commands.transition(target, Use::COMPUTE, Use::COLOR_TARGET);
        Ok(())
    })
}
