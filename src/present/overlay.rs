//! The overlay pass: imgui's triangles, over the picture.

use super::window::{self, Placement};
use crate::{
    gpu::{Buffer, Commands, Gpu, GraphicsDesc, Image, ImageDesc, Sampler, Swapchain},
    render::{Encoder, Error, Frame, OverlayConstants, OverlayVertex, Program, Renderer},
};
use ash::vk;
use glam::{UVec2, Vec2, Vec4, Vec4Swizzles};
use std::rc::Rc;

/// The side of the squares behind a transparent picture.
const SQUARE_POINTS: f64 = 10.0;

/// Draws a frame, and shows it stretched between two `corners` in the window, with `ui` on top. The rest is
/// black. While the window is minimised or changing, nothing is shown. A frame that is not ready is an error, but
/// the last picture is shown in its place. So it is while the GPU `is_taken`.
pub fn show(
    renderer: &mut Renderer,
    (frame, is_taken): (&Frame, bool),
    (swapchain, window): (&mut Swapchain, &winit::window::Window),
    corners: [UVec2; 2],
    ui: Option<(&Font, &imgui::DrawData)>,
) -> Result<(), Error> {
    let mut finish = |mut encoder: Encoder, picture: Option<&Image>| {
        let ui = ui.filter(|(_, ui)| ui.draw_lists_count() > 0);
        let overlay = ui.map(|(font, ui)| Overlay::new(&mut encoder, font, ui, swapchain.format())).transpose()?;
        let draw =
            |encoder: &mut Encoder, image: &Image| overlay.iter().try_for_each(|overlay| overlay.draw(encoder, image));
        let square = frame.options.background.map_or((SQUARE_POINTS * window.scale_factor()).round() as f32, |_| 0.0);
        let placement = Placement { size: window.inner_size().into(), corners, square };
        window::finish(encoder, picture, (swapchain, placement), draw, || window.pre_present_notify())
    };
    let drawn = match is_taken {
        true => Err(Error::NotReady),
        false => renderer.draw_and(frame, None, |encoder, picture| finish(encoder, Some(picture))),
    };
    if matches!(drawn, Err(Error::NotReady)) {
        renderer.repeat_and(finish)?;
    }
    drawn
}

/// imgui's font atlas, which is the only texture that the overlay has.
pub struct Font {
    image: Image,
    sampler: Sampler,
}

impl Font {
    pub fn new(gpu: &Rc<Gpu>, atlas: &imgui::FontAtlasTexture) -> Result<Self, Error> {
        let image =
            Image::new(gpu, "the font", ImageDesc::texture([atlas.width, atlas.height], vk::Format::R8G8B8A8_UNORM))?;
        Commands::once(gpu, "upload", |commands| commands.upload_levels(&image, &[atlas.data]))?;
        Ok(Self { image, sampler: Sampler::clamped(gpu, vk::Filter::LINEAR)? })
    }
}

/// One frame's imgui lists, on the GPU.
struct Overlay<'a> {
    font: &'a Font,
    ui: &'a imgui::DrawData,
    program: Program,
    vertices: Buffer,
    indices: Buffer,
}

impl<'a> Overlay<'a> {
    /// `ui` must have a list, as imgui's iterator is otherwise built on a null pointer.
    pub fn new(
        encoder: &mut Encoder,
        font: &'a Font,
        ui: &'a imgui::DrawData,
        format: vk::Format,
    ) -> Result<Self, Error> {
        let graphics = GraphicsDesc { color: Some(format), depth: None, samples: 1, blend: true, wireframe: false };
        let program = Program::graphics("overlay.vert", Some("overlay.frag"), graphics);
        encoder.prepare([program])?;
        let vertex = |&imgui::DrawVert { pos: [x, y], uv: [u, v], col }| OverlayVertex {
            x,
            y,
            u,
            v,
            color: u32::from_le_bytes(col),
        };
        let vertices: Vec<_> = ui.draw_lists().flat_map(|list| list.vtx_buffer()).map(vertex).collect();
        let indices: Vec<u32> = ui.draw_lists().flat_map(|list| list.idx_buffer()).map(|&index| index.into()).collect();
        let vertices = Buffer::staged(&encoder.gpu, "the overlay's vertices", &vertices)?;
        let indices = Buffer::staged(&encoder.gpu, "the overlay's indices", &indices)?;
        Ok(Self { font, ui, program, vertices, indices })
    }

    pub fn draw(&self, encoder: &mut Encoder, window: &Image) -> Result<(), Error> {
        let (origin, pixels) = (Vec2::from(self.ui.display_pos), UVec2::from(window.desc.size).as_vec2());
        let points = Vec2::from(self.ui.display_size).max(Vec2::ONE);
        let bindings =
            [("overlay_vertices", self.vertices.binding()), ("font", self.font.image.sampled(&self.font.sampler))];
        encoder.bind(
            self.program,
            &[&bindings],
            &OverlayConstants { scale: 2.0 / points, offset: -1.0 - 2.0 * origin / points },
        )?;
        encoder.bind_indices(&self.indices);
        let (mut first_vertex, mut first_index) = (0, 0);
        for list in self.ui.draw_lists() {
            for command in list.commands() {
                let imgui::DrawCmd::Elements { count, cmd_params: part } = command else { continue };
                let clip = Vec4::from(part.clip_rect);
                let [min, max] = [clip.xy(), clip.zw()]
                    .map(|corner| ((corner - origin) * pixels / points).clamp(Vec2::ZERO, pixels).as_uvec2());
                encoder.scissor(min, max.saturating_sub(min));
                let start = (first_index + part.idx_offset) as u32;
                encoder.draw_indexed(start..start + count as u32, (first_vertex + part.vtx_offset) as i32, 1);
            }
            (first_vertex, first_index) =
                (first_vertex + list.vtx_buffer().len(), first_index + list.idx_buffer().len());
        }
        Ok(())
    }
}
