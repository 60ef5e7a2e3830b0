//! Pictures and posed triangles, brought back from the GPU.

use super::{
    Error, Frame, History, Options, Pipeline, Renderer, buffers::Slot, draw::Source, route::Route, work::CAMERA,
};
use crate::gpu::{self, Attachments, Buffer, Commands, Memory, Use};
use glam::{Vec2, Vec3};
use rayon::prelude::*;
use std::{collections::HashMap, io};

/// A picture: 8-bit sRGB with straight alpha, top row first.
#[derive(Clone, PartialEq, Eq)]
pub struct Pixels {
    /// Width and height.
    pub size: [u32; 2],
    /// Red, green, blue and alpha for each pixel.
    pub rgba: Vec<[u8; 4]>,
}

impl Pixels {
    /// The pixel `x` from the left and `y` from the top.
    pub fn at(&self, x: u32, y: u32) -> [u8; 4] {
        self.rgba[(y * self.size[0] + x) as usize]
    }

    /// A PNG encoder for pictures like this one.
    pub(crate) fn png_encoder<W: io::Write>(size: [u32; 2], writer: W) -> png::Encoder<'static, W> {
        let mut encoder = png::Encoder::new(writer, size[0], size[1]);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_compression(png::Compression::Fast);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        encoder
    }

    /// Writes it as a PNG.
    pub fn write_png(&self, writer: impl io::Write) -> io::Result<()> {
        let mut writer = Self::png_encoder(self.size, writer).write_header()?;
        writer.write_image_data(self.rgba.as_flattened())?;
        Ok(writer.finish()?)
    }

    /// Saves it as a PNG. If that fails, an earlier file stays whole.
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> io::Result<()> {
        crate::files::write(path.as_ref(), |writer| self.write_png(writer))
    }
}

/// Triangles in the world, counter-clockwise seen from outside.
#[derive(Clone, Debug, Default)]
pub struct PosedMesh {
    /// The vertices.
    pub positions: Vec<Vec3>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
}

/// The straight colour of the mean of `count` premultiplied ones.
fn straight(sum: [u16; 4], count: u32) -> [u8; 4] {
    let [r, g, b, alpha] = sum.map(u32::from);
    let [r, g, b] = [r, g, b].map(|channel| (255 * channel + alpha / 2).checked_div(alpha).unwrap_or(0).min(255) as u8);
    [r, g, b, ((alpha + count / 2) / count) as u8]
}

impl Renderer {
    /// The most that [`Renderer::render_supersampled`] takes.
    pub const MAX_SUPERSAMPLING: u32 = 8;

    /// Draws a frame, and waits for its picture.
    pub fn render(&mut self, frame: &Frame) -> Result<Pixels, Error> {
        self.draw(frame)?;
        self.pixels()
    }

    /// Like [`Renderer::render`], but takes the mean of `factor` by `factor` pictures, each moved by a
    /// part of a pixel. It needs no larger images, and lines keep their width in pixels.
    pub fn render_supersampled(&mut self, frame: &Frame, factor: u32) -> Result<Pixels, Error> {
        if !(1..=Self::MAX_SUPERSAMPLING).contains(&factor) {
            return Err(Error::Invalid(format!(
                "supersampling is {factor}, and must be from 1 to {}",
                Self::MAX_SUPERSAMPLING
            )));
        } else if factor == 1 {
            return self.render(frame);
        }
        let history = if frame.history == History::Still { History::Since(frame.time) } else { frame.history };
        let mut sums: Vec<[u16; 4]> = Vec::new();
        for index in 0..factor * factor {
            let jitter = (Vec2::new((index % factor) as f32, (index / factor) as f32) + 0.5) / factor as f32 - 0.5;
            let history = if index == 0 { frame.history } else { history };
            self.draw(&Frame { history, options: Options { jitter, ..frame.options }, ..*frame })?;
            let (buffer, size) = self.download()?;
            sums.resize((size[0] * size[1]) as usize, [0; 4]);
            let pixels = buffer.contents::<[u8; 4]>(sums.len());
            sums.par_iter_mut()
                .zip(pixels)
                .for_each(|(sum, pixel)| *sum = std::array::from_fn(|i| sum[i] + u16::from(pixel[i])));
        }
        Ok(Pixels {
            size: frame.options.size,
            rgba: sums.into_par_iter().map(|sum| straight(sum, factor * factor)).collect(),
        })
    }

    /// The picture of the last frame.
    pub fn pixels(&mut self) -> Result<Pixels, Error> {
        let (buffer, size) = self.download()?;
        let premultiplied = buffer.contents::<[u8; 4]>((size[0] * size[1]) as usize);
        let rgba =
            premultiplied.iter().map(|&pixel| if pixel[3] == 255 { pixel } else { straight(pixel.map(u16::from), 1) });
        Ok(Pixels { size, rgba: rgba.collect() })
    }

    fn download(&self) -> Result<(Buffer, [u32; 2]), Error> {
        let picture = &self.targets.as_ref().ok_or_else(|| Error::Invalid("no frame has been drawn".into()))?.picture;
        Ok((Commands::run(self.gpu(), "readback", |commands| commands.download_image(picture))?, picture.desc.size))
    }

    /// The shown triangles of every instance, as the compute pass skins them: whole, and never culled.
    pub fn posed_mesh(&mut self, frame: &Frame) -> Result<PosedMesh, Error> {
        let options = Options { size: [1, 1], msaa: 1, pipeline: Pipeline::Compute, ..Options::default() };
        let mut mesh = PosedMesh::default();
        self.submit(&Frame { options, ..*frame }, |recorder, commands, springs| {
            let springs = recorder.pose(commands, springs)?;
            let work = &recorder.work.camera;
            let Route::Whole(batches) = &work.route else { unreachable!("the pipeline is `compute`") };
            let set = recorder.view_set(commands, CAMERA, None)?;
            let context = recorder.context(work, set, &[], Attachments::default());
            let indices = read(commands, context.indices, context.indices.size)?;
            let triangles = indices.contents::<[u32; 3]>(indices.size as usize / 12);
            // A piece can have several draws; its first stands for it.
            let first_steps: HashMap<_, _> = work.plan.draws.iter().rev().map(|draw| (draw.piece, draw.step)).collect();
            for batch in &batches.batches {
                batches.skin(commands, &context, batch)?;
                let skinned = read(commands, &recorder.buffers[Slot::Skinned], 16 * u64::from(batch.vertices.max(1)))?;
                let bodies = skinned.contents::<[f32; 4]>(batch.vertices as usize);
                for call in &batch.calls {
                    if let (Source::Run(run, _), true) = (&call.source, call.draw.step == first_steps[&call.draw.piece])
                    {
                        let own = &work.plan.pieces[call.draw.piece].triangles;
                        let instances = bodies[run.first_output as usize..].chunks(run.vertex_count as usize);
                        for vertices in instances.take(run.instance_count as usize) {
                            mesh.add(vertices, &triangles[own.start as usize..own.end as usize]);
                        }
                    }
                }
            }
            if recorder.geometry.shapes.iter().any(|shape| shape.has_both_windings) {
                // The winding that is not in use has shrunk to a point.
                mesh.triangles.retain(|corners| {
                    corners.iter().any(|&corner| mesh.positions[corner as usize] != mesh.positions[corners[0] as usize])
                });
            }
            commands.submit()?;
            Ok(springs)
        })?;
        self.targets = None;
        Ok(mesh)
    }
}

impl PosedMesh {
    fn add(&mut self, vertices: &[[f32; 4]], triangles: &[[u32; 3]]) {
        let first = self.positions.len() as u32;
        self.positions.extend(vertices.iter().map(|vertex| Vec3::from_slice(vertex)));
        self.triangles.extend(triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }
}

/// Waits for the start of `buffer`, in the middle of a recording.
fn read(commands: &mut Commands, buffer: &Buffer, size: u64) -> gpu::Result<Buffer> {
    let copy = Buffer::new(&commands.gpu, "mesh readback", size, Memory::Readback)?;
    commands.barrier(Use::ANY, Use::COPY_FROM);
    commands.copy(buffer, 0, &copy, size);
    commands.barrier(Use::COPY_TO | Use::COPY_FROM, Use::HOST_READ | Use::COMPUTE);
    let copied = commands.flush()?;
    commands.gpu.wait(copied)?;
    Ok(copy)
}
