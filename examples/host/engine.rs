//! A small renderer in plain ash that knows nothing of inkhull: a device, a colour and a depth image, and a pass that
//! draws boxes.

use inkhull::{
    ash::{self, ext::debug_utils, vk},
    glam::{Mat4, Vec3},
};
use std::{
    error::Error,
    ffi::c_void,
    sync::atomic::{AtomicU32, Ordering},
};

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// How many messages the validation layer has had.
pub static COMPLAINTS: AtomicU32 = AtomicU32::new(0);

const VERTEX_SHADER: &str = "#version 460
    layout(push_constant) uniform Box { mat4 clip_from_box; vec4 color; };
    layout(location = 0) flat out vec4 shaded;
    void main() {
        int face = gl_VertexIndex / 6, axis = face / 2, corner = int[](0, 1, 2, 2, 1, 3)[gl_VertexIndex % 6];
        vec3 position;
        position[axis] = face % 2;
        position[(axis + 1) % 3] = corner % 2;
        position[(axis + 2) % 3] = corner / 2;
        gl_Position = clip_from_box * vec4(position, 1.0);
        shaded = vec4(color.rgb * vec3(0.5, 0.8, 1.0)[axis], 1.0);
    }";
const FRAGMENT_SHADER: &str = "#version 460
    layout(location = 0) flat in vec4 shaded;
    layout(location = 0) out vec4 color;
    void main() { color = shaded; }";

#[derive(Clone, Copy)]
pub struct Block {
    pub min: Vec3,
    pub max: Vec3,
    pub color: Vec3,
}

/// An instance, with the validation layer if that is wanted, and its first physical device.
pub struct Vulkan {
    pub entry: ash::Entry,
    pub instance: ash::Instance,
    pub physical_device: vk::PhysicalDevice,
    messenger: Option<vk::DebugUtilsMessengerEXT>,
}

unsafe extern "system" fn complain(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    COMPLAINTS.fetch_add(1, Ordering::Relaxed);
    // SAFETY: the layer's data is valid during the call.
    eprintln!("validation: {:?}", unsafe { (*data).message_as_c_str() });
    vk::FALSE
}

impl Vulkan {
    pub fn new(validates: bool) -> Result<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
        let (layers, extensions) = ([c"VK_LAYER_KHRONOS_validation".as_ptr()], [debug_utils::NAME.as_ptr()]);
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if validates {
            info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions).push_next(&mut checks);
        }
        let listening = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(complain));
        // SAFETY: all that the structs point to outlives the calls.
        unsafe {
            let entry = ash::Entry::load()?;
            let instance = entry.create_instance(&info, None)?;
            let listen =
                || debug_utils::Instance::new(&entry, &instance).create_debug_utils_messenger(&listening, None);
            let messenger = validates.then(listen).transpose()?;
            let physical_device = *instance.enumerate_physical_devices()?.first().ok_or("there is no device")?;
            Ok(Self { entry, instance, physical_device, messenger })
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: an `Engine` borrows this, and so is gone.
        unsafe {
            if let Some(messenger) = self.messenger {
                debug_utils::Instance::new(&self.entry, &self.instance).destroy_debug_utils_messenger(messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

/// The picture that an engine draws.
#[derive(Clone, Copy)]
pub struct Screen {
    pub size: [u32; 2],
    /// Of four bytes a texel.
    pub color: vk::Format,
    pub depth: vk::Format,
    /// Whether the nearest depth is 1.
    pub is_reversed: bool,
}

pub struct Engine<'a> {
    vulkan: &'a Vulkan,
    pub screen: Screen,
    pub device: ash::Device,
    pub family: u32,
    pub queue: vk::Queue,
    pub commands: vk::CommandBuffer,
    /// Colour and depth.
    pub images: [vk::Image; 2],
    views: [vk::ImageView; 2],
    pool: vk::CommandPool,
    layout: vk::PipelineLayout,
    pipeline: vk::Pipeline,
    readback: vk::Buffer,
    /// The images', and then the buffer's.
    memories: Vec<vk::DeviceMemory>,
}

const ASPECTS: [vk::ImageAspectFlags; 2] = [vk::ImageAspectFlags::COLOR, vk::ImageAspectFlags::DEPTH];
const LAYOUTS: [vk::ImageLayout; 2] =
    [vk::ImageLayout::COLOR_ATTACHMENT_OPTIMAL, vk::ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL];

fn whole(aspects: vk::ImageAspectFlags) -> vk::ImageSubresourceRange {
    vk::ImageSubresourceRange::default().aspect_mask(aspects).level_count(1).layer_count(1)
}

impl<'a> Engine<'a> {
    /// `features` must have dynamic rendering and synchronization2.
    pub fn new(vulkan: &'a Vulkan, features: vk::DeviceCreateInfo, screen: Screen) -> Result<Self> {
        let Vulkan { instance, physical_device, .. } = vulkan;
        // SAFETY: each object is made from this device, and is destroyed in `drop`.
        unsafe {
            let families = instance.get_physical_device_queue_family_properties(*physical_device);
            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let family = families.iter().position(|family| family.queue_flags.contains(both)).ok_or("no queue")? as u32;
            let queues = [vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0])];
            let device = instance.create_device(*physical_device, &features.queue_create_infos(&queues), None)?;
            let pool =
                device.create_command_pool(&vk::CommandPoolCreateInfo::default().queue_family_index(family), None)?;
            let one = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let push = [vk::PushConstantRange::default().stage_flags(vk::ShaderStageFlags::VERTEX).size(80)];
            let layout = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&push);
            let bytes = 4 * u64::from(screen.size[0] * screen.size[1]);
            let readback = vk::BufferCreateInfo::default().size(bytes).usage(vk::BufferUsageFlags::TRANSFER_DST);
            let mut engine = Self {
                queue: device.get_device_queue(family, 0),
                commands: device.allocate_command_buffers(&one)?[0],
                layout: device.create_pipeline_layout(&layout, None)?,
                readback: device.create_buffer(&readback, None)?,
                images: Default::default(),
                views: Default::default(),
                pipeline: vk::Pipeline::null(),
                memories: Vec::new(),
                vulkan,
                screen,
                device,
                family,
                pool,
            };
            engine.make_images()?;
            let visible = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
            let memory = engine.allocate(engine.device.get_buffer_memory_requirements(engine.readback), visible)?;
            engine.device.bind_buffer_memory(engine.readback, memory, 0)?;
            engine.make_pipeline()?;
            Ok(engine)
        }
    }

    fn allocate(&mut self, needs: vk::MemoryRequirements, flags: vk::MemoryPropertyFlags) -> Result<vk::DeviceMemory> {
        // SAFETY: the memory is freed in `drop`.
        unsafe {
            let offer = self.vulkan.instance.get_physical_device_memory_properties(self.vulkan.physical_device);
            let suits = |&index: &u32| {
                needs.memory_type_bits >> index & 1 == 1
                    && offer.memory_types[index as usize].property_flags.contains(flags)
            };
            let index = (0..offer.memory_type_count).find(suits).ok_or("no memory suits")?;
            let info = vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
            let memory = self.device.allocate_memory(&info, None)?;
            self.memories.push(memory);
            Ok(memory)
        }
    }

    fn make_images(&mut self) -> Result<()> {
        use vk::ImageUsageFlags as Usage;
        let Screen { size: [width, height], color, depth, .. } = self.screen;
        // inkhull reads the depth, so that is sampled too.
        let usages = [Usage::COLOR_ATTACHMENT | Usage::TRANSFER_SRC, Usage::DEPTH_STENCIL_ATTACHMENT | Usage::SAMPLED];
        for (index, (format, usage)) in [color, depth].into_iter().zip(usages).enumerate() {
            let info = vk::ImageCreateInfo::default()
                .image_type(vk::ImageType::TYPE_2D)
                .format(format)
                .extent(vk::Extent3D { width, height, depth: 1 })
                .mip_levels(1)
                .array_layers(1)
                .samples(vk::SampleCountFlags::TYPE_1)
                .usage(usage);
            // SAFETY: the memory suits the image, and both are destroyed in `drop`.
            unsafe {
                let image = self.device.create_image(&info, None)?;
                let memory = self.allocate(self.device.get_image_memory_requirements(image), Default::default())?;
                self.device.bind_image_memory(image, memory, 0)?;
                let view = vk::ImageViewCreateInfo::default().image(image).view_type(vk::ImageViewType::TYPE_2D);
                let view = view.format(format).subresource_range(whole(ASPECTS[index]));
                (self.images[index], self.views[index]) = (image, self.device.create_image_view(&view, None)?);
            }
        }
        Ok(())
    }

    fn make_pipeline(&mut self) -> Result<()> {
        let compiler = shaderc::Compiler::new()?;
        let mut stages = Vec::new();
        for (source, kind, stage) in [
            (VERTEX_SHADER, shaderc::ShaderKind::Vertex, vk::ShaderStageFlags::VERTEX),
            (FRAGMENT_SHADER, shaderc::ShaderKind::Fragment, vk::ShaderStageFlags::FRAGMENT),
        ] {
            let code = compiler.compile_into_spirv(source, kind, "box", "main", None)?;
            let info = vk::ShaderModuleCreateInfo::default().code(code.as_binary());
            // SAFETY: the code came from shaderc.
            let module = unsafe { self.device.create_shader_module(&info, None) }?;
            stages.push(vk::PipelineShaderStageCreateInfo::default().stage(stage).module(module).name(c"main"));
        }
        let Screen { size: [width, height], color, depth, is_reversed } = self.screen;
        let viewports = [vk::Viewport::default().width(width as f32).height(height as f32).max_depth(1.0)];
        let (scissors, colors) = ([self.area()], [color]);
        let written =
            [vk::PipelineColorBlendAttachmentState::default().color_write_mask(vk::ColorComponentFlags::RGBA)];
        let input = vk::PipelineVertexInputStateCreateInfo::default();
        let assembly =
            vk::PipelineInputAssemblyStateCreateInfo::default().topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport = vk::PipelineViewportStateCreateInfo::default().viewports(&viewports).scissors(&scissors);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples =
            vk::PipelineMultisampleStateCreateInfo::default().rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let test = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(true)
            .depth_write_enable(true)
            .depth_compare_op(if is_reversed { vk::CompareOp::GREATER } else { vk::CompareOp::LESS });
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&written);
        let mut formats =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&colors).depth_attachment_format(depth);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&test)
            .color_blend_state(&blend)
            .layout(self.layout)
            .push_next(&mut formats);
        // SAFETY: the modules are destroyed only after the pipeline has been made.
        unsafe {
            let made = self.device.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
            stages.iter().for_each(|stage| self.device.destroy_shader_module(stage.module, None));
            self.pipeline = made.map_err(|(_, error)| error)?[0];
        }
        Ok(())
    }

    fn area(&self) -> vk::Rect2D {
        vk::Extent2D { width: self.screen.size[0], height: self.screen.size[1] }.into()
    }

    /// Waits for all that came before, and changes an image's layout.
    fn transition(&self, image: usize, from: vk::ImageLayout, to: vk::ImageLayout) {
        let has_stencil = [vk::Format::D24_UNORM_S8_UINT, vk::Format::D32_SFLOAT_S8_UINT].contains(&self.screen.depth);
        let stencil = if image == 1 && has_stencil { vk::ImageAspectFlags::STENCIL } else { Default::default() };
        let barrier = [vk::ImageMemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .src_access_mask(vk::AccessFlags2::MEMORY_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_access_mask(vk::AccessFlags2::MEMORY_READ | vk::AccessFlags2::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .image(self.images[image])
            .subresource_range(whole(ASPECTS[image] | stencil))];
        let barrier = vk::DependencyInfo::default().image_memory_barriers(&barrier);
        // SAFETY: the command buffer is recording.
        unsafe { self.device.cmd_pipeline_barrier2(self.commands, &barrier) };
    }

    /// Starts a frame, with nothing but the `sky`.
    pub fn begin(&self, sky: Vec3) -> Result<()> {
        // SAFETY: `finish` has waited for the last frame.
        unsafe {
            self.device.reset_command_pool(self.pool, vk::CommandPoolResetFlags::empty())?;
            self.device.begin_command_buffer(self.commands, &vk::CommandBufferBeginInfo::default())?;
        }
        (0..2).for_each(|image| self.transition(image, vk::ImageLayout::UNDEFINED, LAYOUTS[image]));
        self.pass(Some(sky), Mat4::IDENTITY, &[]);
        Ok(())
    }

    pub fn draw(&self, clip_from_world: Mat4, blocks: &[Block]) {
        (0..2).for_each(|image| self.transition(image, LAYOUTS[image], LAYOUTS[image]));
        self.pass(None, clip_from_world, blocks);
    }

    fn pass(&self, clear: Option<Vec3>, clip_from_world: Mat4, blocks: &[Block]) {
        let farthest = vk::ClearDepthStencilValue::default().depth(if self.screen.is_reversed { 0.0 } else { 1.0 });
        let sky = vk::ClearColorValue { float32: clear.unwrap_or_default().extend(1.0).into() };
        let values = [vk::ClearValue { color: sky }, vk::ClearValue { depth_stencil: farthest }];
        let [color, depth] = [0, 1].map(|image| {
            vk::RenderingAttachmentInfo::default()
                .image_view(self.views[image])
                .image_layout(LAYOUTS[image])
                .load_op(if clear.is_some() { vk::AttachmentLoadOp::CLEAR } else { vk::AttachmentLoadOp::LOAD })
                .clear_value(values[image])
        });
        let (colors, info) = ([color], vk::RenderingInfo::default().render_area(self.area()).layer_count(1));
        // SAFETY: the command buffer is recording, and the images are in these layouts.
        unsafe {
            self.device.cmd_begin_rendering(self.commands, &info.color_attachments(&colors).depth_attachment(&depth));
            self.device.cmd_bind_pipeline(self.commands, vk::PipelineBindPoint::GRAPHICS, self.pipeline);
            for &Block { min, max, color } in blocks {
                let clip_from_box = clip_from_world * Mat4::from_translation(min) * Mat4::from_scale(max - min);
                let numbers = clip_from_box.to_cols_array().into_iter().chain(color.extend(1.0).to_array());
                let bytes: Vec<u8> = numbers.flat_map(f32::to_ne_bytes).collect();
                self.device.cmd_push_constants(self.commands, self.layout, vk::ShaderStageFlags::VERTEX, 0, &bytes);
                self.device.cmd_draw(self.commands, 36, 1, 0, 0);
            }
            self.device.cmd_end_rendering(self.commands);
        }
    }

    /// Submits the frame, and waits for its pixels.
    pub fn finish(&self) -> Result<Vec<[u8; 4]>> {
        let ([width, height], source) = (self.screen.size, vk::ImageLayout::TRANSFER_SRC_OPTIMAL);
        self.transition(0, LAYOUTS[0], source);
        let region = vk::BufferImageCopy::default()
            .image_subresource(vk::ImageSubresourceLayers::default().aspect_mask(ASPECTS[0]).layer_count(1))
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        let to_host = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::COPY)
            .src_access_mask(vk::AccessFlags2::TRANSFER_WRITE)
            .dst_stage_mask(vk::PipelineStageFlags2::HOST)
            .dst_access_mask(vk::AccessFlags2::HOST_READ)];
        let (device, commands, memory) = (&self.device, [self.commands], self.memories[2]);
        // SAFETY: the buffer holds the whole image, and is read once the queue is idle.
        unsafe {
            device.cmd_copy_image_to_buffer(self.commands, self.images[0], source, self.readback, &[region]);
            device.cmd_pipeline_barrier2(self.commands, &vk::DependencyInfo::default().memory_barriers(&to_host));
            device.end_command_buffer(self.commands)?;
            device.queue_submit(
                self.queue,
                &[vk::SubmitInfo::default().command_buffers(&commands)],
                vk::Fence::null(),
            )?;
            device.queue_wait_idle(self.queue)?;
            let mapped = device.map_memory(memory, 0, vk::WHOLE_SIZE, vk::MemoryMapFlags::empty())?;
            let pixels = std::slice::from_raw_parts(mapped.cast(), (width * height) as usize).to_vec();
            device.unmap_memory(memory);
            Ok(pixels)
        }
    }
}

impl Drop for Engine<'_> {
    fn drop(&mut self) {
        // SAFETY: the device is idle, and nothing else has these objects.
        unsafe {
            _ = self.device.device_wait_idle();
            self.device.destroy_pipeline(self.pipeline, None);
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_command_pool(self.pool, None);
            self.device.destroy_buffer(self.readback, None);
            self.views.iter().for_each(|&view| self.device.destroy_image_view(view, None));
            self.images.iter().for_each(|&image| self.device.destroy_image(image, None));
            self.memories.iter().for_each(|&memory| self.device.free_memory(memory, None));
            self.device.destroy_device(None);
        }
    }
}
