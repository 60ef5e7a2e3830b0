//! Commands that copy and fill. The caller places the barriers around them.

use super::{Buffer, Image, Memory, Recording, Result, Use};
use ash::vk;
use bytemuck::Pod;

/// The most that one `vkCmdUpdateBuffer` takes.
const UPDATE_LIMIT: usize = 65536;

/// What [`Recording::stage`] has put where the GPU can read it.
#[derive(Clone, Copy)]
pub(crate) struct Staged {
    pub(super) buffer: vk::Buffer,
    pub(super) size: u64,
}

impl Staged {
    pub fn binding(self) -> super::Binding {
        super::Binding::Buffer(self.buffer, self.size)
    }
}

impl Recording<'_> {
    /// Copies what has been staged to the start of `buffer`.
    pub fn copy_staged(&mut self, staged: Staged, buffer: &Buffer) {
        assert!(staged.size <= buffer.size);
        let region = [vk::BufferCopy::default().size(staged.size)];
        // SAFETY: the range was checked above.
        unsafe { self.gpu.device.cmd_copy_buffer(self.raw, staged.buffer, buffer.raw.handle, &region) };
    }

    /// Writes `data` to the start of `buffer`. It travels in the command buffer, so frames in flight
    /// need no copies of their own.
    pub fn update<T: Pod>(&mut self, buffer: &Buffer, data: &[T]) {
        assert!(size_of_val(data) as u64 <= buffer.size);
        for (index, chunk) in bytemuck::cast_slice(data).chunks(UPDATE_LIMIT).enumerate() {
            // SAFETY: the range was checked above.
            unsafe {
                self.gpu.device.cmd_update_buffer(self.raw, buffer.raw.handle, (index * UPDATE_LIMIT) as u64, chunk)
            };
        }
    }

    /// Zeroes the first `size` bytes of `buffer`.
    pub fn zero(&mut self, buffer: &Buffer, size: u64) {
        assert!(size <= buffer.size);
        // SAFETY: the range was checked above.
        unsafe { self.gpu.device.cmd_fill_buffer(self.raw, buffer.raw.handle, 0, size.max(4), 0) };
    }

    /// Copies the first `size` bytes of one buffer to another.
    pub fn copy(&mut self, from: &Buffer, to: &Buffer, size: u64) {
        assert!(size <= from.size && size <= to.size);
        let region = [vk::BufferCopy::default().size(size.max(4))];
        // SAFETY: the range was checked above.
        unsafe { self.gpu.device.cmd_copy_buffer(self.raw, from.raw.handle, to.raw.handle, &region) };
    }

    /// Makes a buffer on the device that holds `data`.
    pub fn upload<T: Pod>(&mut self, name: &str, data: &[T]) -> Result<Buffer> {
        let buffer = Buffer::new(&self.gpu, name, size_of_val(data) as u64, Memory::Device)?;
        let staging = Buffer::staged(&self.gpu, name, data)?;
        self.copy(&staging, &buffer, buffer.size);
        Ok(buffer)
    }

    /// Writes the first few `levels` of a [texture](ImageDesc::texture), fills in the rest, and leaves it ready to sample.
    pub fn upload_levels(&mut self, image: &Image, levels: &[&[u8]]) -> Result<()> {
        let stage = |texels: &&[u8]| Buffer::staged(&self.gpu, "a texture's texels", texels);
        let staged = levels.iter().map(stage).collect::<Result<Vec<_>>>()?;
        self.transition(image, Use::ANY, Use::COPY_TO);
        for level in 0..image.desc.mip_levels {
            if let Some(staging) = staged.get(level as usize) {
                let region = whole_level(image, level);
                let vk::Extent3D { width, height, .. } = region.image_extent;
                assert_eq!(levels[level as usize].len() as u64, 4 * u64::from(width) * u64::from(height));
                // SAFETY: the sizes were checked above.
                unsafe {
                    let (from, layout) = (staging.raw.handle, Use::COPY_TO.layout);
                    self.gpu.device.cmd_copy_buffer_to_image(self.raw, from, image.handle, layout, &[region]);
                }
            } else {
                self.blit((image, level - 1), (image, level));
            }
            self.transition_levels(image, level..level + 1, Use::COPY_TO, Use::COPY_FROM);
        }
        self.transition(image, Use::COPY_FROM, Use::SAMPLED);
        Ok(())
    }

    /// Copies an image of four bytes or four words a texel, ready for [`Use::COPY_FROM`], to where the CPU can read it.
    pub fn download_image(&mut self, image: &Image) -> Result<Buffer> {
        let buffer = Buffer::new(&self.gpu, "picture readback", downloaded_bytes(image), Memory::Readback)?;
        self.download_image_to(image, &buffer);
        Ok(buffer)
    }

    /// The same, into a readback buffer that the caller has.
    pub fn download_image_to(&mut self, image: &Image, buffer: &Buffer) {
        assert!(downloaded_bytes(image) <= buffer.size);
        // SAFETY: the size was checked above.
        unsafe {
            self.gpu.device.cmd_copy_image_to_buffer(
                self.raw,
                image.handle,
                Use::COPY_FROM.layout,
                buffer.raw.handle,
                &[whole_level(image, 0)],
            );
        }
        self.barrier(Use::COPY_TO, Use::HOST_READ);
    }

    /// Stretches one image level over another.
    fn blit(&mut self, from: (&Image, u32), to: (&Image, u32)) {
        let corners = |(image, level): (&Image, u32)| {
            let [x, y] = image.desc.size.map(|side| (side >> level).max(1) as i32);
            [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
        };
        let region = [vk::ImageBlit::default()
            .src_subresource(layers(from.1))
            .src_offsets(corners(from))
            .dst_subresource(layers(to.1))
            .dst_offsets(corners(to))];
        let (source, target) = (Use::COPY_FROM.layout, Use::COPY_TO.layout);
        // SAFETY: the region lies within both levels.
        unsafe {
            self.gpu.device.cmd_blit_image(
                self.raw,
                from.0.handle,
                source,
                to.0.handle,
                target,
                &region,
                vk::Filter::LINEAR,
            )
        };
    }
}

fn downloaded_bytes(image: &Image) -> u64 {
    let [width, height] = image.desc.size.map(u64::from);
    width * height * if image.desc.format == vk::Format::R32G32B32A32_UINT { 16 } else { 4 }
}

fn layers(level: u32) -> vk::ImageSubresourceLayers {
    vk::ImageSubresourceLayers::default().aspect_mask(vk::ImageAspectFlags::COLOR).mip_level(level).layer_count(1)
}

fn whole_level(image: &Image, level: u32) -> vk::BufferImageCopy {
    let [width, height] = image.desc.size.map(|side| (side >> level).max(1));
    vk::BufferImageCopy::default().image_subresource(layers(level)).image_extent(vk::Extent3D {
        width,
        height,
        depth: 1,
    })
}
