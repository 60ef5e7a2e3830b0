//! Rendering scopes and draws.

use super::{Buffer, Image, Recording, Use};
use ash::vk;
use glam::UVec2;

/// What a rendering scope draws to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Attachments<'a> {
    pub color: Option<&'a Image>,
    pub depth: Option<&'a Image>,
    /// What each starts from. They are cleared to 0, which is the farthest depth.
    pub color_load: vk::AttachmentLoadOp,
    pub depth_load: vk::AttachmentLoadOp,
    /// What becomes of both.
    pub store: vk::AttachmentStoreOp,
    /// Where the mean of the colour's samples goes.
    pub resolved: Option<&'a Image>,
}

/// The state that changes between draws without another pipeline.
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct DrawState {
    pub cull: vk::CullModeFlags,
    pub depth_test: vk::CompareOp,
    pub depth_write: bool,
}

impl Recording<'_> {
    /// Sends the draws up to [`Self::end_rendering`] to `attachments`.
    pub fn begin_rendering(&mut self, attachments: Attachments) {
        let attachment = |image: &Image, usage: Use, load| {
            vk::RenderingAttachmentInfo::default()
                .image_view(image.view.handle)
                .image_layout(usage.layout)
                .load_op(load)
                .store_op(attachments.store)
        };
        let mut color = attachments.color.map(|image| attachment(image, Use::COLOR_TARGET, attachments.color_load));
        if let (Some(color), Some(resolved)) = (&mut color, attachments.resolved) {
            color.resolve_mode = vk::ResolveModeFlags::AVERAGE;
            (color.resolve_image_view, color.resolve_image_layout) = (resolved.view.handle, Use::COLOR_TARGET.layout);
        }
        let depth = attachments.depth.map(|image| attachment(image, Use::DEPTH_TARGET, attachments.depth_load));
        let [width, height] = attachments.color.or(attachments.depth).expect("a scope draws to something").desc.size;
        let area = vk::Rect2D::default().extent(vk::Extent2D { width, height });
        let mut info =
            vk::RenderingInfo::default().render_area(area).layer_count(1).color_attachments(color.as_slice());
        if let Some(depth) = &depth {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0);
        // SAFETY: the images outlive its submission.
        unsafe {
            self.gpu.device.cmd_begin_rendering(self.raw, &info);
            self.gpu.device.cmd_set_viewport(self.raw, 0, &[viewport]);
        }
        self.scissor(UVec2::ZERO, UVec2::new(width, height));
    }

    pub fn end_rendering(&mut self) {
        // SAFETY: takes no other handles.
        unsafe { self.gpu.device.cmd_end_rendering(self.raw) };
    }

    pub fn scissor(&mut self, corner: UVec2, size: UVec2) {
        let offset = vk::Offset2D { x: corner.x as i32, y: corner.y as i32 };
        let area = vk::Rect2D { offset, extent: vk::Extent2D { width: size.x, height: size.y } };
        // SAFETY: takes no other handles.
        unsafe { self.gpu.device.cmd_set_scissor(self.raw, 0, &[area]) };
    }

    pub fn state(&mut self, state: DrawState) {
        if self.bound.state.replace(state) == Some(state) {
            return;
        }
        // SAFETY: takes no other handles.
        unsafe {
            self.gpu.device.cmd_set_cull_mode(self.raw, state.cull);
            self.gpu.device.cmd_set_depth_compare_op(self.raw, state.depth_test);
            self.gpu.device.cmd_set_depth_write_enable(self.raw, state.depth_write);
        }
    }

    /// Binds a buffer of 32-bit indices.
    pub fn bind_indices(&mut self, buffer: &Buffer) {
        if self.bound.indices.replace(buffer.raw.handle) == Some(buffer.raw.handle) {
            return;
        }
        // SAFETY: the buffer outlives its submission.
        unsafe { self.gpu.device.cmd_bind_index_buffer(self.raw, buffer.raw.handle, 0, vk::IndexType::UINT32) };
    }

    pub fn draw(&mut self, vertices: u32) {
        // SAFETY: takes no other handles.
        unsafe { self.gpu.device.cmd_draw(self.raw, vertices, 1, 0, 0) };
    }

    #[cfg(feature = "app")]
    pub fn draw_indexed(&mut self, indices: std::ops::Range<u32>, vertex_offset: i32, instances: u32) {
        // SAFETY: takes no other handles.
        unsafe {
            self.gpu.device.cmd_draw_indexed(self.raw, indices.len() as u32, instances, indices.start, vertex_offset, 0)
        };
    }

    /// Makes the indexed draw whose command is `offset` bytes into `commands`.
    pub fn draw_indirect(&mut self, commands: &Buffer, offset: usize) {
        // SAFETY: the buffer outlives the submission.
        unsafe { self.gpu.device.cmd_draw_indexed_indirect(self.raw, commands.raw.handle, offset as u64, 1, 0) };
    }
}
