//! Compute and graphics pipelines.

use super::{Binding, Buffer, Gpu, Layout, Recording, Result, owned::Owned};
use crate::background::Task;
use ash::{prelude::VkResult, vk};
use rayon::prelude::*;
use std::rc::Rc;

pub(crate) struct Pipeline {
    raw: Owned<vk::Pipeline>,
    point: vk::PipelineBindPoint,
}

pub(crate) struct PipelineDesc {
    pub name: &'static str,
    pub layout: Rc<Layout>,
    /// One compute shader; or a vertex shader, and perhaps a fragment shader.
    pub shaders: Vec<Vec<u32>>,
    /// Specialization constants: an id and a value for each.
    pub constants: Vec<(u32, u32)>,
    pub graphics: Option<GraphicsDesc>,
}

/// What a graphics pipeline fixes; the rest is in [`super::DrawState`]. There is no vertex input,
/// because the vertex shaders read storage buffers.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct GraphicsDesc {
    pub color: Option<vk::Format>,
    pub depth: Option<vk::Format>,
    pub samples: u32,
    /// Whether colour, premultiplied by alpha, is laid over what is there.
    pub blend: bool,
    pub wireframe: bool,
}

/// Pipelines that other threads make side by side, as a driver takes tens of milliseconds over each that is new to it.
pub(crate) struct Compiling {
    gpu: Rc<Gpu>,
    /// By pipeline.
    kinds: Vec<(&'static str, vk::PipelineBindPoint)>,
    task: Option<Task<Vec<VkResult<vk::Pipeline>>>>,
    /// What the threads read.
    _inputs: (Vec<Owned<vk::ShaderModule>>, Vec<Rc<Layout>>),
}

impl Compiling {
    pub fn start(gpu: &Rc<Gpu>, descs: Vec<PipelineDesc>) -> Result<Self> {
        let (mut modules, mut layouts, mut kinds, mut recipes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let has_lines = gpu.adapter.features.fill_mode_non_solid != 0;
        for PipelineDesc { name, layout, shaders, constants, graphics } in descs {
            let first = modules.len();
            for code in &shaders {
                // SAFETY: the code came from shaderc.
                let created =
                    unsafe { gpu.device.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(code), None) };
                modules.push(Owned::new(gpu, name, created, ash::Device::destroy_shader_module)?);
            }
            recipes.push(Recipe {
                modules: modules[first..].iter().map(|module| module.handle).collect(),
                layout: layout.raw.handle,
                constants,
                graphics: graphics.map(|desc| GraphicsDesc { wireframe: desc.wireframe && has_lines, ..desc }),
            });
            kinds.push((name, graphics.map_or(vk::PipelineBindPoint::COMPUTE, |_| vk::PipelineBindPoint::GRAPHICS)));
            layouts.push(layout);
        }
        let device = gpu.device.clone();
        let task =
            Task::start(recipes.len(), move || recipes.par_iter().map(|recipe| recipe.create(&device)).collect());
        Ok(Self { gpu: gpu.clone(), kinds, task: Some(task), _inputs: (modules, layouts) })
    }

    pub fn is_finished(&self) -> bool {
        self.task.as_ref().is_none_or(Task::is_finished)
    }

    /// Waits for them, and gives them in order.
    pub fn finish(&mut self) -> Result<Vec<Pipeline>> {
        let created = self.task.take().into_iter().flat_map(Task::join);
        let own = |(created, &(name, point))| {
            Ok(Pipeline { raw: Owned::new(&self.gpu, name, created, ash::Device::destroy_pipeline)?, point })
        };
        // All are owned before any failure is passed on, so that none leaks.
        let owned: Vec<Result<Pipeline>> = created.zip(&self.kinds).map(own).collect();
        owned.into_iter().collect()
    }
}

impl Drop for Compiling {
    fn drop(&mut self) {
        _ = self.finish();
    }
}

/// A [`PipelineDesc`] as bare handles, which other threads may use.
struct Recipe {
    modules: Vec<vk::ShaderModule>,
    layout: vk::PipelineLayout,
    constants: Vec<(u32, u32)>,
    graphics: Option<GraphicsDesc>,
}

type Created = std::result::Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>;

impl Recipe {
    fn create(&self, device: &ash::Device) -> VkResult<vk::Pipeline> {
        let entry = |(&(constant_id, value), index): (&(u32, u32), u32)| {
            (vk::SpecializationMapEntry { constant_id, offset: 4 * index, size: 4 }, value)
        };
        let (entries, values): (Vec<_>, Vec<u32>) = self.constants.iter().zip(0_u32..).map(entry).unzip();
        let constants = vk::SpecializationInfo::default().map_entries(&entries).data(bytemuck::cast_slice(&values));
        let stage = |(&module, kind)| {
            vk::PipelineShaderStageCreateInfo::default()
                .stage(kind)
                .module(module)
                .name(c"main")
                .specialization_info(&constants)
        };
        let created = if let Some(desc) = self.graphics {
            let kinds = [vk::ShaderStageFlags::VERTEX, vk::ShaderStageFlags::FRAGMENT];
            self.create_graphics(device, desc, &self.modules.iter().zip(kinds).map(stage).collect::<Vec<_>>())
        } else {
            let info = vk::ComputePipelineCreateInfo::default()
                .stage(stage((&self.modules[0], vk::ShaderStageFlags::COMPUTE)));
            // SAFETY: the module and the layout are alive.
            unsafe { device.create_compute_pipelines(vk::PipelineCache::null(), &[info.layout(self.layout)], None) }
        };
        created.map(|pipelines| pipelines[0]).map_err(|(_, result)| result)
    }

    fn create_graphics(
        &self,
        device: &ash::Device,
        desc: GraphicsDesc,
        stages: &[vk::PipelineShaderStageCreateInfo],
    ) -> Created {
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .polygon_mode(if desc.wireframe { vk::PolygonMode::LINE } else { vk::PolygonMode::FILL })
            .front_face(vk::FrontFace::COUNTER_CLOCKWISE)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::from_raw(desc.samples));
        let depth = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(desc.depth.is_some());
        let attachment = desc.color.map(|_| {
            vk::PipelineColorBlendAttachmentState::default()
                .blend_enable(desc.blend)
                .src_color_blend_factor(vk::BlendFactor::ONE)
                .dst_color_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .src_alpha_blend_factor(vk::BlendFactor::ONE)
                .dst_alpha_blend_factor(vk::BlendFactor::ONE_MINUS_SRC_ALPHA)
                .color_write_mask(vk::ColorComponentFlags::RGBA)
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
            .stages(stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: the modules and the layout are alive.
        unsafe { device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None) }
    }
}

impl Recording<'_> {
    /// Binds a pipeline, what its shaders read and write, and their push constants.
    pub fn bind(&mut self, pipeline: &Pipeline, layout: &Layout, bindings: &[Binding], constants: &[u8]) -> Result<()> {
        if self.bound.pipeline.replace(pipeline.raw.handle) != Some(pipeline.raw.handle) {
            // SAFETY: the pipeline outlives the submission.
            unsafe { self.gpu.device.cmd_bind_pipeline(self.raw, pipeline.point, pipeline.raw.handle) };
        }
        self.push(layout, constants);
        self.bind_set(pipeline.point, layout, bindings)
    }

    /// Dispatches at least `groups` workgroups, folded into two axes; `group_index()` in
    /// `shaders/lib/common.glsl` unfolds them. The shader must ignore the few extra ones.
    pub fn dispatch(&mut self, groups: u32) {
        let rows = groups.div_ceil(self.gpu.limits().max_compute_work_group_count[0]);
        if rows > 0 {
            // SAFETY: takes no other handles.
            unsafe { self.gpu.device.cmd_dispatch(self.raw, groups.div_ceil(rows), rows, 1) };
        }
    }

    /// Dispatches as many workgroups as the three words at `offset` in `sizes` say.
    pub fn dispatch_indirect(&mut self, sizes: &Buffer, offset: usize) {
        // SAFETY: the buffer outlives the submission.
        unsafe { self.gpu.device.cmd_dispatch_indirect(self.raw, sizes.raw.handle, offset as u64) };
    }
}
