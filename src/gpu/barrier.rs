//! Barriers, said as "from this use to that use".

use super::{Image, Recording};
use ash::vk::{self, AccessFlags2 as Access, ImageLayout as Layout, PipelineStageFlags2 as Stage};

/// A way of using memory; for an image, with the layout that it needs.
#[derive(Clone, Copy)]
pub(crate) struct Use {
    stages: Stage,
    access: Access,
    pub(super) layout: Layout,
}

impl Use {
    /// Compute shaders read and write.
    pub const COMPUTE: Self = Self::new(
        Stage::COMPUTE_SHADER,
        &[Access::SHADER_READ, Access::SHADER_WRITE, Access::UNIFORM_READ],
        Layout::GENERAL,
    );
    /// Draws read their commands, indices, vertices and settings.
    pub const DRAW: Self = Self::new(
        Stage::ALL_GRAPHICS,
        &[Access::INDIRECT_COMMAND_READ, Access::INDEX_READ, Access::SHADER_READ, Access::UNIFORM_READ],
        Layout::GENERAL,
    );
    /// Fragment shaders read and write buffers.
    pub const FRAGMENTS: Self =
        Self::new(Stage::FRAGMENT_SHADER, &[Access::SHADER_READ, Access::SHADER_WRITE], Layout::GENERAL);
    /// A dispatch reads its size.
    pub const INDIRECT: Self = Self::new(Stage::DRAW_INDIRECT, &[Access::INDIRECT_COMMAND_READ], Layout::GENERAL);
    pub const COPY_FROM: Self = Self::new(Stage::ALL_TRANSFER, &[Access::TRANSFER_READ], Layout::TRANSFER_SRC_OPTIMAL);
    pub const COPY_TO: Self = Self::new(Stage::ALL_TRANSFER, &[Access::TRANSFER_WRITE], Layout::TRANSFER_DST_OPTIMAL);
    pub const HOST_READ: Self = Self::new(Stage::HOST, &[Access::HOST_READ], Layout::GENERAL);
    pub const SAMPLED: Self = Self::new(
        Stage::from_raw(Stage::FRAGMENT_SHADER.as_raw() | Stage::COMPUTE_SHADER.as_raw()),
        &[Access::SHADER_READ],
        Layout::SHADER_READ_ONLY_OPTIMAL,
    );
    pub const COLOR_TARGET: Self = Self::new(
        Stage::COLOR_ATTACHMENT_OUTPUT,
        &[Access::COLOR_ATTACHMENT_READ, Access::COLOR_ATTACHMENT_WRITE],
        Layout::COLOR_ATTACHMENT_OPTIMAL,
    );
    pub const DEPTH_TARGET: Self = Self::new(
        Stage::from_raw(Stage::EARLY_FRAGMENT_TESTS.as_raw() | Stage::LATE_FRAGMENT_TESTS.as_raw()),
        &[Access::DEPTH_STENCIL_ATTACHMENT_READ, Access::DEPTH_STENCIL_ATTACHMENT_WRITE],
        Layout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
    );
    pub const PRESENT: Self = Self::new(Stage::ALL_COMMANDS, &[], Layout::PRESENT_SRC_KHR);
    /// Whatever came before. An image's contents are given up.
    pub const ANY: Self =
        Self::new(Stage::ALL_COMMANDS, &[Access::MEMORY_READ, Access::MEMORY_WRITE], Layout::UNDEFINED);

    const fn new(stages: Stage, accesses: &[Access], layout: Layout) -> Self {
        let (mut access, mut index) = (0, 0);
        while index < accesses.len() {
            access |= accesses[index].as_raw();
            index += 1;
        }
        Self { stages, access: Access::from_raw(access), layout }
    }
}

impl std::ops::BitOr for Use {
    type Output = Self;

    /// Both uses, in the first one's layout.
    fn bitor(self, other: Self) -> Self {
        Self { stages: self.stages | other.stages, access: self.access | other.access, ..self }
    }
}

impl Recording<'_> {
    /// Orders all memory. Naming single buffers would gain nothing on today's drivers.
    pub fn barrier(&mut self, from: Use, to: Use) {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(from.stages)
            .src_access_mask(from.access)
            .dst_stage_mask(to.stages)
            .dst_access_mask(to.access)];
        // SAFETY: takes no other handles.
        unsafe {
            self.gpu.device.cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().memory_barriers(&barrier))
        };
    }

    /// Orders the uses of an image, and changes its layout.
    pub fn transition(&mut self, image: &Image, from: Use, to: Use) {
        self.transition_levels(image, 0..image.desc.mip_levels, from, to);
    }

    pub(super) fn transition_levels(&mut self, image: &Image, levels: std::ops::Range<u32>, from: Use, to: Use) {
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(from.stages)
            .src_access_mask(from.access)
            .dst_stage_mask(to.stages)
            .dst_access_mask(to.access)
            .old_layout(from.layout)
            .new_layout(to.layout)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.handle)
            .subresource_range(image.desc.whole().base_mip_level(levels.start).level_count(levels.len() as u32))];
        // SAFETY: the image outlives its submission.
        unsafe {
            self.gpu
                .device
                .cmd_pipeline_barrier2(self.raw, &vk::DependencyInfo::default().image_memory_barriers(&barrier))
        };
    }
}
