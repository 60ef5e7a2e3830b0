//! Drawing into a host's images. The resolve pass leaves out what the host's depth hides, sample by sample and layer
//! by layer, and this one lays the rest over the host's colour and depth.

use crate::{
    gpu::{Attachments, DrawState, GraphicsDesc, HostTarget, Image, ImageDesc, Use},
    render::{
        abi::CompositeConstants,
        encoder::Encoder,
        error::Result,
        pipelines::{Named, Program},
    },
};
use ash::vk::{CompareOp, CullModeFlags, Filter, Format, ImageUsageFlags};
use std::rc::Rc;

pub struct Host {
    color: Image,
    depth: Image,
    merged_depth: Rc<Image>,
    is_linear: bool,
    /// `host_depth` and `merged_depth`, for the resolve pass.
    pub bindings: [Named; 2],
}

impl Host {
    pub fn new(encoder: &mut Encoder, target: &HostTarget) -> Result<Self> {
        let [color, depth] = target.images(&encoder.gpu)?;
        let merged = ImageDesc::new(target.size, Format::R32_SFLOAT, ImageUsageFlags::SAMPLED);
        let merged_depth = encoder.stored_image("the merged depth", merged)?;
        encoder.transition(&depth, Use::DEPTH_TARGET, Use::SAMPLED);
        let bindings =
            [("host_depth", encoder.sampled(&depth, Filter::NEAREST)?), ("merged_depth", merged_depth.stored())];
        Ok(Self { color, depth, merged_depth, is_linear: target.is_linear, bindings })
    }
}

/// `picture` is ready to be copied, before and after.
pub fn record(encoder: &mut Encoder, host: &Host, picture: &Image) -> Result<()> {
    let (color, depth) = (Some(host.color.desc.format), Some(host.depth.desc.format));
    let graphics = GraphicsDesc { color, depth, samples: 1, blend: true, wireframe: false };
    encoder.pass("composite", |encoder| {
        encoder.transition(picture, Use::COPY_FROM, Use::SAMPLED);
        encoder.transition(&host.merged_depth, Use::COMPUTE, Use::SAMPLED);
        encoder.transition(&host.depth, Use::SAMPLED, Use::DEPTH_TARGET);
        let images = [
            ("picture", encoder.sampled(picture, Filter::NEAREST)?),
            ("merged_depth", encoder.sampled(&host.merged_depth, Filter::NEAREST)?),
        ];
        let attachments = Attachments { color: Some(&host.color), depth: Some(&host.depth), ..Attachments::default() };
        encoder.render(attachments, |encoder| {
            let program = Program::graphics("composite.vert", Some("composite.frag"), graphics);
            encoder.bind(program, &[&images], &CompositeConstants { is_linear: host.is_linear.into() })?;
            encoder.state(DrawState { cull: CullModeFlags::NONE, depth_test: CompareOp::ALWAYS, depth_write: true });
            encoder.draw(3);
            Ok(())
        })?;
        encoder.transition(picture, Use::SAMPLED, Use::COPY_FROM);
        Ok(())
    })
}
