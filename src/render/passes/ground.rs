//! Draws the ground under everything. It writes no depth, so a foot that dips under the rest pose's soles stays
//! in view.

use crate::{
    gpu::{DrawState, GraphicsDesc},
    render::{
        abi::{GroundConstants, Variant},
        encoder::Encoder,
        error::Result,
        inputs::Inputs,
        pipelines::Program,
    },
};
use ash::vk;

/// It goes within a rendering scope, whose attachments `graphics` describes.
pub fn record(encoder: &mut Encoder, inputs: &Inputs, graphics: GraphicsDesc) -> Result<()> {
    if inputs.frame.ground.radius == 0.0 || inputs.plan.variant.from_light {
        return Ok(());
    }
    encoder.pass("ground", |encoder| {
        let variant = Variant { shadowed: inputs.plan.variant.shadowed, ..Variant::default() };
        let program = Program::graphics(
            "ground.vert",
            Some("ground.frag"),
            GraphicsDesc { blend: true, wireframe: false, ..graphics },
        );
        encoder.bind(program.with(variant), &[&inputs.of_view], &GroundConstants { ground: inputs.frame.ground })?;
        encoder.state(DrawState {
            cull: vk::CullModeFlags::NONE,
            depth_test: vk::CompareOp::ALWAYS,
            depth_write: false,
        });
        encoder.draw(3);
        Ok(())
    })
}
