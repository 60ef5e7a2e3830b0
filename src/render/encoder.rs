//! What passes record with: the command buffer, the pipelines and the frame's own buffers.

use super::{
    error::Result,
    pipelines::{Named, Pipelines, Program},
    transients::Transients,
};
use crate::gpu::{Attachments, Binding, Buffer, Image, ImageDesc, Recording, Use};
use ash::vk::{Filter, ImageUsageFlags};
use bytemuck::Pod;
use std::{
    hash::Hash,
    ops::{Deref, DerefMut},
    rc::Rc,
};

/// A frame that is being recorded. It has all the commands of a [`Recording`].
pub(crate) struct Encoder<'a> {
    commands: Recording<'a>,
    pipelines: &'a mut Pipelines,
    transients: &'a mut Transients,
    /// The triangles that one submission may take, and those that this one has.
    budget: u64,
    spent: u64,
}

impl<'a> Encoder<'a> {
    pub(super) fn new(
        commands: Recording<'a>,
        pipelines: &'a mut Pipelines,
        transients: &'a mut Transients,
        budget: u64,
    ) -> Self {
        Self { commands, pipelines, transients, budget, spent: 0 }
    }

    /// Gives the command buffer back, to be submitted.
    pub fn finish(self) -> Recording<'a> {
        self.commands
    }

    /// Submits what has been recorded, after which the frame can no longer be given up for want of a pipeline.
    pub fn flush(&mut self) -> Result<()> {
        self.pipelines.gives_up = false;
        Ok(self.commands.flush()?)
    }

    /// Records a pass. Its name is its debug label, and its column in the timings. Passes within it count as it.
    pub fn pass<T>(&mut self, name: &'static str, record: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.commands.is_in_pass() {
            return record(self);
        }
        self.commands.begin_pass(name);
        let result = record(self)?;
        self.commands.end_pass(Some(name))?;
        Ok(result)
    }

    /// Records with `record`. If that `is_long`, and the last frame in this slot had the same `script` here, it runs
    /// that frame's commands again. `record` is no closure, so nothing but the script can decide them.
    pub fn replay<S: Hash>(
        &mut self,
        is_long: bool,
        script: &S,
        record: fn(&mut Encoder, &S) -> Result<()>,
    ) -> Result<()> {
        if !is_long {
            return record(self, script);
        }
        self.spent = self.budget;
        self.commands.replay((script, self.budget), |commands| {
            let mut encoder = Encoder::new(commands, self.pipelines, self.transients, self.budget);
            record(&mut encoder, script)?;
            Ok(encoder.finish().submit()?)
        })
    }

    /// Records draws to `attachments`.
    pub fn render(&mut self, attachments: Attachments, draw: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.commands.begin_rendering(attachments);
        draw(self)?;
        self.commands.end_rendering();
        Ok(())
    }

    /// Makes pipelines ahead of their use, which is quicker for many at once.
    pub fn prepare(&mut self, programs: impl IntoIterator<Item = Program>) -> Result<()> {
        self.pipelines.prepare(programs)
    }

    /// Binds `program` with its push constants, and those of `resources` that its shaders name.
    pub fn bind(&mut self, program: Program, resources: &[&[Named]], constants: &impl Pod) -> Result<()> {
        self.pipelines.bind(&mut self.commands, program, resources, bytemuck::bytes_of(constants))
    }

    /// Makes the dispatches that follow wait for those so far.
    pub fn compute_barrier(&mut self) {
        self.commands.barrier(Use::COMPUTE, Use::COMPUTE | Use::INDIRECT);
    }

    /// Announces work of up to this many triangles. Drivers reset a GPU that spends two seconds on one
    /// submission, so another is started if this one has had its share.
    pub fn spend(&mut self, triangles: u64) -> Result<()> {
        if self.spent > 0 && self.spent + triangles > self.budget {
            self.commands.cut()?;
            self.spent = 0;
        }
        self.spent += triangles;
        Ok(())
    }

    /// The frame's buffer of this name, with room for `count` of `T`. It holds anything.
    pub fn buffer<T>(&mut self, name: &'static str, count: impl Into<u64>) -> Result<Rc<Buffer>> {
        self.buffer_of::<T>(0, name, count)
    }

    /// Like [`Self::buffer`], with a copy for each model.
    pub fn buffer_of<T>(&mut self, model: usize, name: &'static str, count: impl Into<u64>) -> Result<Rc<Buffer>> {
        Ok(self.transients.buffer(&self.commands.gpu, name, model, size_of::<T>() as u64 * count.into())?)
    }

    /// Like [`Self::buffer`], and writes `values` to it, as [`Use::COPY_TO`].
    pub fn buffer_with<T: Pod>(&mut self, name: &'static str, values: &[T]) -> Result<Rc<Buffer>> {
        let buffer = self.buffer::<T>(name, values.len() as u64)?;
        self.commands.update(&buffer, values);
        Ok(buffer)
    }

    /// The frame's image of this name. It holds anything.
    pub fn image(&mut self, name: &'static str, desc: ImageDesc) -> Result<Rc<Image>> {
        Ok(self.transients.image(&self.commands.gpu, name, desc)?)
    }

    /// Like [`Self::image`], ready for compute shaders to write.
    pub fn stored_image(&mut self, name: &'static str, desc: ImageDesc) -> Result<Rc<Image>> {
        let image = self.image(name, ImageDesc { usage: desc.usage | ImageUsageFlags::STORAGE, ..desc })?;
        self.commands.transition(&image, Use::ANY, Use::COMPUTE);
        Ok(image)
    }

    /// The binding of one of the frame's images, for shaders that read it as a texture.
    pub fn sampled(&mut self, image: &Image, filter: Filter) -> Result<Binding> {
        Ok(image.sampled(self.transients.sampler(&self.commands.gpu, filter)?))
    }
}

impl<'a> Deref for Encoder<'a> {
    type Target = Recording<'a>;

    fn deref(&self) -> &Self::Target {
        &self.commands
    }
}

impl DerefMut for Encoder<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.commands
    }
}
