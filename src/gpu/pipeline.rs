//! Compute and graphics pipelines.

use super::{Commands, Gpu, Layout, Result, Set, owned::Owned};
use ash::{prelude::VkResult, vk};
use std::rc::Rc;

pub(crate) struct Pipeline {
    raw: Owned<vk::Pipeline>,
    point: vk::PipelineBindPoint,
}

/// What a graphics pipeline fixes; the rest is in [`super::DrawState`]. There is no vertex input,
/// because the vertex shaders read storage buffers.
pub(crate) struct GraphicsDesc<'a> {
    pub vertex: &'a [u32],
    pub fragment: Option<&'a [u32]>,
    /// Specialization constants, by id.
    pub constants: &'a [u32],
    pub color: Option<vk::Format>,
    pub depth: Option<vk::Format>,
    pub samples: u32,
    /// Whether colour, premultiplied by alpha, is laid over what is there.
    pub blend: bool,
    pub writes_color: bool,
    pub wireframe: bool,
}

fn shader_module(gpu: &Rc<Gpu>, name: &str, code: &[u32]) -> Result<Owned<vk::ShaderModule>> {
    // SAFETY: the code came from shaderc.
    let created =
        unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) };
    Owned::new(gpu, name, created, ash::Device::destroy_shader_module)
}

fn constant_entries(constants: &[u32]) -> Vec<vk::SpecializationMapEntry> {
    (0..constants.len() as u32)
        .map(|id| vk::SpecializationMapEntry { constant_id: id, offset: 4 * id, size: 4 })
        .collect()
}

fn stage<'a>(
    kind: vk::ShaderStageFlags,
    module: &Owned<vk::ShaderModule>,
    constants: &'a vk::SpecializationInfo<'a>,
) -> vk::PipelineShaderStageCreateInfo<'a> {
    vk::PipelineShaderStageCreateInfo::default()
        .stage(kind)
        .module(module.handle)
        .name(c"main")
        .specialization_info(constants)
}

fn only(
    created: std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
) -> VkResult<vk::Pipeline> {
    created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
}

impl Pipeline {
    pub fn compute(
        gpu: &Rc<Gpu>,
        name: &str,
        layout: &Layout,
        code: &[u32],
        constants: &[u32],
    ) -> Result<Self> {
        let (module, entries) = (shader_module(gpu, name, code)?, constant_entries(constants));
        let constants =
            vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(constants));
        let stage = stage(vk::ShaderStageFlags::COMPUTE, &module, &constants);
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.raw.handle);
        // SAFETY: the module and the layout are alive.
        let created =
            only(unsafe { gpu.device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None) });
        let raw = Owned::new(gpu, name, created, ash::Device::destroy_pipeline)?;
        Ok(Self { raw, point: vk::PipelineBindPoint::COMPUTE })
    }

    pub fn graphics(gpu: &Rc<Gpu>, name: &str, layout: &Layout, desc: &GraphicsDesc) -> Result<Self> {
        let entries = constant_entries(desc.constants);
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(desc.constants));
        let vertex = shader_module(gpu, name, desc.vertex)?;
        let fragment = desc.fragment.map(|code| shader_module(gpu, name, code)).transpose()?;
        let mut stages = vec![stage(vk::ShaderStageFlags::VERTEX, &vertex, &constants)];
        stages
            .extend(fragment.iter().map(|module| stage(vk::ShaderStageFlags::FRAGMENT, module, &constants)));

        let lines = desc.wireframe && gpu.adapter.features.fill_mode_non_solid != 0;
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(if lines { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.samples));
        let depth =
            vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(desc.depth.is_some());
        let attachment = desc.color.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .blend_enable(desc.blend)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .color_write_mask(if desc.writes_color {
                    vk::ColorComponentFlags::RGBA
                } else {
                    vk::ColorComponentFlags::empty()
                })
        });
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(attachment.as_slice());
        let dynamic = vk::PipelineDynamicStateCreateInfo::default().dynamic_states(&[
            vk::DynamicState::VIEWPORT,
            vk::DynamicState::SCISSOR,
            vk::DynamicState::CULL_MODE,
            vk::DynamicState::DEPTH_WRITE_ENABLE,
            vk::DynamicState::DEPTH_COMPARE_OP,
        ]);
        let mut formats = vk::PipelineRenderingCreateInfo::default()
            .color_attachment_formats(desc.color.as_slice())
            .depth_attachment_format(desc.depth.unwrap_or_default());
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.raw.handle)
            .push_next(&mut formats);
        // SAFETY: the modules and the layout are alive.
        let created =
            only(unsafe { gpu.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) });
        let raw = Owned::new(gpu, name, created, ash::Device::destroy_pipeline)?;
        Ok(Self { raw, point: vk::PipelineBindPoint::GRAPHICS })
    }
}

/// Every device takes this many workgroups along an axis.
const MAX_GROUPS: u32 = 65535;

impl Commands {
    /// Binds a pipeline and its descriptor sets.
    pub fn bind(&mut self, pipeline: &Pipeline, layout: &Layout, sets: &[Set]) {
        // SAFETY: the command buffer is recording, and the pipeline outlives its submission.
        unsafe { self.gpu.device.cmd_bind_pipeline(self.raw, pipeline.point, pipeline.raw.handle) };
        for &set in sets {
            self.bind_set_at(pipeline.point, layout, set);
        }
    }

    /// Dispatches at least `groups` workgroups, folded into two axes; `group_index()` in
    /// `shaders/common.glsl` unfolds them. The shader must ignore the few extra ones.
    pub fn dispatch(&mut self, groups: u32) {
        let rows = groups.div_ceil(MAX_GROUPS);
        if rows > 0 {
            // SAFETY: the command buffer is recording.
            unsafe { self.gpu.device.cmd_dispatch(self.raw, groups.div_ceil(rows), rows, 1) };
        }
    }

    /// Dispatches as many workgroups as the start of `size` says.
    pub fn dispatch_indirect(&mut self, size: &super::Buffer) {
        // SAFETY: the command buffer is recording, and the buffer outlives its submission.
        unsafe { self.gpu.device.cmd_dispatch_indirect(self.raw, size.raw.handle, 0) };
    }
}
