//! The overlay pass: shows the picture in a window, with imgui's triangles over it.

use super::{Error, Frame, Renderer, layout, textures};
use crate::{
    gpu::{
        self, Attachments, Binding, Buffer, Commands, DrawState, GraphicsDesc, Image, ImageDesc, Layout, Pipeline,
        PipelineDesc, Sampler, Swapchain, Use,
    },
    model,
};
use ash::vk;
use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};
use std::rc::Rc;

pub struct Overlay {
    layout: Layout,
    pipeline: Pipeline,
    font: Image,
    sampler: Sampler,
}

impl Renderer {
    /// Takes imgui's font atlas, which is the only texture that the overlay has.
    pub(crate) fn set_font(&mut self, swapchain: &Swapchain, atlas: &imgui::FontAtlasTexture) -> Result<(), Error> {
        let layout = Layout::new(self.gpu(), "overlay", &[[0, 1, 1, 0]])?;
        let graphics = GraphicsDesc {
            color: Some(swapchain.format()),
            depth: None,
            samples: 1,
            blend: true,
            writes_color: true,
            wireframe: false,
        };
        let shaders = ["overlay.vert", "overlay.frag"].map(|file| self.router.pipelines.shaders.get(file)).into();
        let desc =
            PipelineDesc { name: "overlay", layout: &layout, shaders, constants: Vec::new(), graphics: Some(graphics) };
        let font =
            ImageDesc::new([atlas.width, atlas.height], vk::Format::R8G8B8A8_UNORM, vk::ImageUsageFlags::SAMPLED);
        self.overlay = Some(Rc::new(Overlay {
            pipeline: Pipeline::many(self.gpu(), &[desc])?.remove(0),
            font: Commands::run(self.gpu(), "upload", |commands| commands.upload_image("the font", font, atlas.data))?,
            sampler: textures::sampler_for(self.gpu(), model::Sampler::default())?,
            layout,
        }));
        Ok(())
    }

    /// Draws a frame, and shows it stretched over the window from `corner` on, with `ui` on top, which
    /// must cover the rest. While the window is minimised or changing, nothing is shown.
    pub(crate) fn present(
        &mut self,
        frame: &Frame,
        swapchain: &mut Swapchain,
        corner: [u32; 2],
        ui: Option<&imgui::DrawData>,
    ) -> Result<(), Error> {
        let overlay = self.overlay.clone();
        self.submit(frame, |recorder, commands, springs| {
            let springs = recorder.record(commands, springs)?;
            // All that can fail comes before the acquire, as an acquired image has to be presented.
            let triangles =
                overlay.as_deref().zip(ui).map(|(overlay, ui)| overlay.upload(commands, ui)).transpose()?.flatten();
            commands.flush()?;
            let Some(index) = swapchain.acquire()? else {
                return commands.submit().map(|()| springs);
            };
            // These commands wait for the display to free the image, which is no work of the GPU.
            commands.skip_time()?;
            let window = swapchain.image(index);
            commands.pass("overlay", |commands| {
                commands.transition(window, Use::ANY, Use::COPY_TO);
                commands.blit((&recorder.targets.picture, 0), (window, 0), corner);
                commands.transition(window, Use::COPY_TO, Use::COLOR_TARGET);
                triangles.iter().try_for_each(|triangles| triangles.draw(commands, window))?;
                commands.transition(window, Use::COLOR_TARGET, Use::PRESENT);
                Ok(())
            })?;
            swapchain.present(commands, index)?;
            Ok(springs)
        })
    }
}

/// One frame's imgui lists, on the GPU.
struct Triangles<'a> {
    overlay: &'a Overlay,
    ui: &'a imgui::DrawData,
    set: gpu::Set,
    indices: Buffer,
    _vertices: Buffer,
}

impl Overlay {
    fn upload<'a>(&'a self, commands: &mut Commands, ui: &'a imgui::DrawData) -> gpu::Result<Option<Triangles<'a>>> {
        // With no lists, imgui's iterator is built on a null pointer.
        if ui.draw_lists_count() == 0 {
            return Ok(None);
        }
        let vertex = |&imgui::DrawVert { pos: [x, y], uv: [u, v], col }| layout::OverlayVertex {
            x,
            y,
            u,
            v,
            color: u32::from_le_bytes(col),
        };
        let vertices: Vec<_> = ui.draw_lists().flat_map(|list| list.vtx_buffer()).map(vertex).collect();
        let indices: Vec<u32> = ui.draw_lists().flat_map(|list| list.idx_buffer()).map(|&index| index.into()).collect();
        let vertices = Buffer::staged(&commands.gpu, "the overlay's vertices", &vertices)?;
        let indices = Buffer::staged(&commands.gpu, "the overlay's indices", &indices)?;
        let set = commands.set(
            &self.layout,
            0,
            &[Binding::Storage(&vertices), Binding::Texture(&self.font, &self.sampler)],
        )?;
        Ok(Some(Triangles { overlay: self, ui, set, indices, _vertices: vertices }))
    }
}

impl Triangles<'_> {
    fn draw(&self, commands: &mut Commands, window: &Image) -> gpu::Result<()> {
        let (origin, pixels) = (Vec2::from(self.ui.display_pos), UVec2::from(window.desc.size).as_vec2());
        let points = Vec2::from(self.ui.display_size).max(Vec2::ONE);
        commands.render(Attachments { color: Some(window), ..Attachments::default() }, |commands| {
            commands.bind(&self.overlay.pipeline, &self.overlay.layout, &[self.set]);
            commands.state(DrawState {
                cull: vk::CullModeFlags::NONE,
                depth_test: vk::CompareOp::ALWAYS,
                depth_write: false,
            });
            commands.push(
                &self.overlay.layout,
                &layout::Overlay { scale: 2.0 / points, offset: -1.0 - 2.0 * origin / points },
            );
            commands.bind_indices(&self.indices);
            let (mut first_vertex, mut first_index) = (0, 0);
            for list in self.ui.draw_lists() {
                for command in list.commands() {
                    let imgui::DrawCmd::Elements { count, cmd_params: part } = command else { continue };
                    let clip = Vec4::from(part.clip_rect);
                    let [min, max] = [clip.xy(), clip.zw()]
                        .map(|corner| ((corner - origin) * pixels / points).clamp(Vec2::ZERO, pixels).as_uvec2());
                    let size = max.saturating_sub(min);
                    let offset = vk::Offset2D { x: min.x as i32, y: min.y as i32 };
                    commands.scissor(vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } });
                    let start = (first_index + part.idx_offset) as u32;
                    commands.draw_indexed(start..start + count as u32, (first_vertex + part.vtx_offset) as i32, 1);
                }
                (first_vertex, first_index) =
                    (first_vertex + list.vtx_buffer().len(), first_index + list.idx_buffer().len());
            }
            Ok(())
        })
    }
}
