//! What is under a pixel: the questions that a frame takes along, and their answers.

use super::{
    abi::TELEPORT_BITS,
    encoder::Encoder,
    error::Result,
    frame,
    plan::{FramePlan, of_pixel},
    store::{GpuScene, InstanceId, ModelId},
};
use crate::gpu::Buffer;
use glam::Vec3;

/// The answer to one [`Renderer::pick`](super::Renderer::pick).
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// The pixel that was asked about.
    pub pixel: [u32; 2],
    /// The nearest surface at its centre; none if there was none, or its instance has been removed since.
    pub hit: Option<Hit>,
}

/// A point on an instance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Whose it is.
    pub instance: InstanceId,
    /// The index of its material in [`Model::materials`](crate::Model::materials).
    pub material: usize,
    /// Where it was in the world.
    pub point: Vec3,
}

/// A pick that is in flight.
pub struct Question {
    pixel: [u32; 2],
    /// None for a pixel outside the picture.
    asked: Option<Asked>,
}

struct Asked {
    /// A point of the ray through the pixel, and its step for each unit of distance along the view.
    ray: [Vec3; 2],
    /// Each item's model and material.
    items: Vec<(ModelId, usize)>,
    answer: Buffer,
}

/// Records the picks of a frame, after all else.
pub fn ask(encoder: &mut Encoder, scene: &GpuScene, plan: &FramePlan, pixels: &[[u32; 2]]) -> Result<Vec<Question>> {
    let camera = &plan.camera;
    let mut ask = |pixel: [u32; 2]| -> Result<Asked> {
        let items = camera.list.items.iter().map(|item| (plan.models[item.model].id, item.material)).collect();
        let (view, ray) = of_pixel(&camera.view, pixel.into());
        Ok(Asked { ray, items, answer: frame::pick(encoder, scene, plan, view)? })
    };
    let is_inside = |pixel: [u32; 2]| glam::UVec2::from(pixel).cmplt(camera.view.size.as_uvec2()).all();
    pixels
        .iter()
        .map(|&pixel| Ok(Question { pixel, asked: is_inside(pixel).then(|| ask(pixel)).transpose()? }))
        .collect()
}

impl Question {
    /// Once its frame is done.
    pub fn answer(self, scene: &GpuScene) -> Pick {
        let hit = self.asked.and_then(|Asked { ray: [origin, step], items, answer }| {
            let [item, row, epoch, distance] = answer.contents::<[u32; 4]>(1)[0];
            let &(model, material) = items.get(item.checked_sub(1)? as usize)?;
            let instance = scene.instance_in(model, row, epoch >> TELEPORT_BITS)?;
            Some(Hit { instance, material, point: origin + step * f32::from_bits(distance) })
        });
        Pick { pixel: self.pixel, hit }
    }
}
