//! One frame, from start to end.

use super::{
    Frame, Measure,
    buffers::{Buffers, Slot, Targets},
    clear,
    draw::Context,
    geometry::Geometry,
    layout::{self, Uniforms, View},
    look,
    pipelines::{Pipelines, Program},
    pose::SpringClock,
    route::Route,
    stage::{Dressing, Stage},
    textures::Textures,
    view::VIEWPORT_MARGIN,
    work::{CAMERA, CULL_CAMERA, LIGHT, ViewWork, Work},
};
use crate::gpu::{Attachments, Binding, Buffer, Commands, Fault, Image, Result, Set, Use};
use glam::U8Vec3;
use std::cell::Cell;

/// All that a frame records with.
pub struct Recorder<'a> {
    pub frame: &'a Frame<'a>,
    pub work: &'a Work,
    pub stage: &'a Stage,
    pub geometry: &'a Geometry,
    pub dressing: &'a Dressing,
    pub pipelines: &'a Pipelines,
    pub textures: &'a Textures,
    pub buffers: &'a Buffers,
    pub targets: &'a Targets,
    /// Take the number of survivors for the camera and for the light.
    pub totals: &'a [Buffer; 2],
}

impl Recorder<'_> {
    /// Records the frame, and leaves the picture ready to be copied.
    pub fn record(&self, commands: &mut Commands, springs: Option<SpringClock>) -> Result<SpringClock> {
        let draws = self.work.light.iter().chain([&self.work.camera]).flat_map(|work| &work.plan.draws);
        let posing = self.stage.poser.rigs.iter().map(|rig| (Program::Pose, rig.variant));
        self.pipelines.prepare(draws.map(|draw| (draw.program, draw.variant)).chain(posing))?;

        let springs = self.pose(commands, springs)?;
        let looks = self.look_sets(commands)?;
        if let (Some(light), Some(shadow_map)) = (&self.work.light, &self.targets.shadow_map) {
            self.shadow(commands, light, shadow_map, &looks)?;
        }
        self.picture(commands, &looks)?;
        Ok(springs)
    }

    /// Sends the frame's numbers, and poses the instances.
    pub fn pose(&self, commands: &mut Commands, springs: Option<SpringClock>) -> Result<SpringClock> {
        let Self { frame, work, stage, buffers, .. } = self;
        commands.barrier(Use::ANY, Use::ANY);
        if frame.options.measure != Measure::Nothing {
            commands.measure(frame.options.measure == Measure::Statistics)?;
        }
        commands.update(&buffers[Slot::Views], &work.views.bytes);
        commands.update(&buffers[Slot::Looks], &work.looks.bytes);
        commands.update(&buffers[Slot::Runs], &work.runs);
        commands.update(&stage.instance_poses, stage.unsent_poses.as_deref().unwrap_or_default());
        for ((rig, appearance), shape) in
            stage.poser.rigs.iter().zip(&self.dressing.appearances).zip(&self.geometry.shapes)
        {
            rig.update(commands, appearance, &shape.morphs);
        }
        commands.barrier(Use::COPY_TO, Use::COMPUTE | Use::DRAW);
        stage.poser.record(commands, self.pipelines, &stage.scene, (frame.time, frame.history), springs)
    }

    fn shadow(&self, commands: &mut Commands, work: &ViewWork, shadow_map: &Image, looks: &[Set]) -> Result<()> {
        let set = self.view_set(commands, LIGHT, None)?;
        let attachments = Attachments { depth: Some(shadow_map), clear_depth: true, ..Attachments::default() };
        commands.transition(shadow_map, Use::ANY, Use::DEPTH_TARGET);
        self.draw_view(commands, work, &self.context(work, set, looks, attachments), set, &self.totals[1])?;
        commands.transition(shadow_map, Use::DEPTH_TARGET, Use::SAMPLED);
        Ok(())
    }

    fn picture(&self, commands: &mut Commands, looks: &[Set]) -> Result<()> {
        let Targets { picture, multisampled, shadow_map, .. } = self.targets;
        let set = self.view_set(commands, CAMERA, shadow_map.as_ref())?;
        let cull_set =
            if self.frame.options.cull_camera.is_some() { self.view_set(commands, CULL_CAMERA, None)? } else { set };
        let attachments = self.prepare_targets(commands)?;
        let color = attachments.color;
        let context = Context { ground: self.work.ground, ..self.context(&self.work.camera, set, looks, attachments) };
        self.draw_view(commands, &self.work.camera, &context, cull_set, &self.totals[0])?;
        if multisampled.is_some() {
            commands.pass("resolve", |commands| {
                commands.barrier(Use::COLOR_TARGET, Use::COLOR_TARGET);
                commands.render(Attachments { color, resolve: Some(picture), ..Attachments::default() }, |_| Ok(()))
            })?;
        }
        commands.transition(picture, Use::COLOR_TARGET, Use::COPY_FROM);
        Ok(())
    }

    /// Readies the camera's images for the first batch.
    fn prepare_targets(&self, commands: &mut Commands) -> Result<Attachments<'_>> {
        let Targets { picture, multisampled, depth, .. } = self.targets;
        let color = multisampled.as_ref().unwrap_or(picture);
        let opaque = |color| (U8Vec3::from(color).as_vec3() / 255.0).extend(1.0);
        let background = self.frame.options.background.map(opaque).unwrap_or_default();
        let in_compute = color.desc.usage.contains(ash::vk::ImageUsageFlags::STORAGE);
        if in_compute {
            clear::record(commands, self.pipelines, color, background)?;
        } else {
            commands.transition(color, Use::ANY, Use::COLOR_TARGET);
        }
        if commands.gpu.injects(Fault::ImageLayout) {
            commands.transition(picture, Use::ANY, Use::COPY_FROM);
        } else if multisampled.is_some() {
            commands.transition(picture, Use::ANY, Use::COLOR_TARGET);
        }
        commands.transition(depth, Use::ANY, Use::DEPTH_TARGET);
        let clear_color = (!in_compute).then_some(background.to_array());
        Ok(Attachments {
            color: Some(color),
            depth: Some(depth),
            clear_color,
            clear_depth: true,
            ..Attachments::default()
        })
    }

    fn draw_view(
        &self,
        commands: &mut Commands,
        work: &ViewWork,
        context: &Context,
        cull_set: Set,
        total: &Buffer,
    ) -> Result<()> {
        match &work.route {
            Route::Whole(batches) => batches.record(commands, context),
            Route::Culled(culling) => culling.record(commands, context, cull_set, total),
        }
    }

    pub fn context<'a>(
        &'a self,
        work: &'a ViewWork,
        set: Set,
        look_sets: &'a [Set],
        attachments: Attachments<'a>,
    ) -> Context<'a> {
        Context {
            pipelines: self.pipelines,
            buffers: self.buffers,
            indices: self.geometry.indices(),
            dressing: self.dressing,
            plan: &work.plan,
            variant: work.variant,
            attachments: Cell::new(Attachments { margin: VIEWPORT_MARGIN, ..attachments }),
            ground: None,
            look_sets,
            set,
        }
    }

    /// Set 0, in the order of shaders/geometry.glsl.
    pub fn view_set(&self, commands: &mut Commands, view: usize, shadow_map: Option<&Image>) -> Result<Set> {
        let of_scene = self.geometry.buffers.iter().chain([&self.stage.instance_poses, &self.stage.poser.poses]);
        let mut bindings = vec![Uniforms::<View>::binding(&self.buffers[Slot::Views], view)];
        bindings.extend(of_scene.chain(self.buffers.storage()).map(Binding::Storage));
        bindings.push(Binding::Texture(shadow_map.unwrap_or(&self.textures.no_shadows), &self.textures.shadow_sampler));
        commands.set(&self.pipelines.layout, 0, &bindings)
    }

    /// Set 1 for each material, in the order of shaders/look.glsl.
    fn look_sets(&self, commands: &mut Commands) -> Result<Vec<Set>> {
        let set_of = |(index, look): (usize, &look::Look)| {
            let mut bindings = vec![Uniforms::<layout::Look>::binding(&self.buffers[Slot::Looks], index)];
            bindings.extend(look.textures.iter().map(|wanted| self.textures.binding(wanted)));
            commands.set(&self.pipelines.layout, 1, &bindings)
        };
        self.dressing.looks.iter().enumerate().map(set_of).collect()
    }
}
