//! Posed triangles, brought back from the GPU.

use super::{
    abi::Variant,
    encoder::Encoder,
    error::Result,
    frame,
    inputs::Inputs,
    options::{Frame, Measure, Options, Pipeline},
    passes::{draw_counts::DrawCounts, list, pose, skin::Skin},
    plan::{Batches, DrawList, GeometryPath, ViewPlan},
    renderer::Renderer,
};
use crate::gpu::{Buffer, Memory, Use};
use glam::Vec3;

/// Triangles in the world, counter-clockwise seen from outside.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct PosedMesh {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
}

impl Renderer {
    /// The shown triangles of every instance, as the compute pass skins them: whole, and never culled.
    pub fn posed_mesh(&mut self, frame: &Frame) -> Result<PosedMesh> {
        let options = Options {
            size: [1, 1],
            msaa: 1,
            pipeline: Pipeline::Compute,
            measure: Measure::Nothing,
            ..Options::default()
        };
        let tuning = self.tuning;
        self.submit_untimed(&Frame { options, ..*frame }, |mut encoder, scene, plan| {
            let list = DrawList::of_bodies(&plan.models);
            let path = GeometryPath::Whole(Batches::new(&list, &plan.models, &tuning, false));
            let variant = Variant::default().skinning_as(plan.camera.variant);
            let bodies = ViewPlan { variant, list, bands: plan.camera.bands.clone(), path, ..plan.camera };
            frame::simulate(&mut encoder, plan)?;
            let inputs = Inputs::new(&mut encoder, (plan, &bodies), &bodies.list.ranges(), 1, scene.textures.blank())?;
            let GeometryPath::Whole(batches) = &bodies.path else { unreachable!("it was made so above") };
            let mesh = skin_and_read(&mut encoder, &inputs, batches)?;
            encoder.finish().submit()?;
            Ok(mesh)
        })
    }
}

fn skin_and_read(encoder: &mut Encoder, inputs: &Inputs, batches: &Batches) -> Result<PosedMesh> {
    list::record(encoder, inputs)?;
    pose::record(encoder, inputs, None)?;
    let counts = DrawCounts::new(encoder, inputs)?;
    let skin = Skin::new(encoder, inputs, &counts, batches.capacity())?;
    let indices =
        inputs.frame.models.iter().map(|model| read(encoder, &model.assets.indices, model.assets.indices.size));
    let indices = indices.collect::<Result<Vec<_>>>()?;
    let mut mesh = PosedMesh::default();
    for batch in batches.cut(false) {
        counts.record(encoder, &batch)?;
        skin.record(encoder, &batch)?;
        let skinned = read(encoder, &skin.buffer, 16 * u64::from(batch.vertices))?;
        for stretch in &batch.stretches {
            let item = &inputs.plan.list.items[stretch.range as usize];
            let triangles = &indices[item.model].contents::<[u32; 3]>(item.mesh.triangles.end as usize)
                [item.mesh.triangles.start as usize..];
            let instances = skinned.contents(batch.vertices as usize)[stretch.first_output as usize..]
                .chunks(item.mesh.vertices.len());
            let model = inputs.frame.models[item.model];
            let count = model.instances.count().saturating_sub(stretch.first_listed).min(stretch.instance_count);
            let Variant { switched, item_morphs, .. } = model.variant();
            instances.take(count as usize).for_each(|vertices| mesh.add(vertices, triangles, switched || item_morphs));
        }
    }
    Ok(mesh)
}

impl PosedMesh {
    /// In a model that is `switched`, what an instance does not show has shrunk to a point.
    fn add(&mut self, vertices: &[[f32; 4]], triangles: &[[u32; 3]], switched: bool) {
        let position = |corner: u32| Vec3::from_slice(&vertices[corner as usize]);
        let is_shown =
            |corners: &[u32; 3]| !switched || corners.iter().any(|&corner| position(corner) != position(corners[0]));
        let shown = triangles.iter().copied().filter(is_shown);
        let mut is_kept = vec![!switched; vertices.len()];
        shown.clone().flatten().for_each(|corner| is_kept[corner as usize] = true);
        let mut numbers = Vec::with_capacity(vertices.len());
        for (corner, is_kept) in (0..).zip(is_kept) {
            numbers.push(self.positions.len() as u32);
            self.positions.extend(is_kept.then(|| position(corner)));
        }
        self.triangles.extend(shown.map(|triangle| triangle.map(|corner| numbers[corner as usize])));
    }
}

/// Waits for the start of `buffer`, in the middle of a recording.
fn read(encoder: &mut Encoder, buffer: &Buffer, size: u64) -> Result<Buffer> {
    let copy = Buffer::new(&encoder.gpu, "mesh readback", size, Memory::Readback)?;
    encoder.barrier(Use::ANY, Use::COPY_FROM);
    encoder.copy(buffer, &copy, size);
    encoder.barrier(Use::COPY_TO | Use::COPY_FROM, Use::HOST_READ | Use::COMPUTE);
    encoder.flush()?;
    encoder.gpu.wait_for_all()?;
    Ok(copy)
}
