//! One frame, from start to end.

use super::{
    Frame, Limits, Measure, Pipeline,
    buffers::{Buffers, Sizes, Slot, Targets},
    clear,
    cull::Culling,
    draw::Context,
    geometry::Geometry,
    layout::{self, Ground, Run, Uniforms, View},
    look,
    pipelines::{Pipelines, Variant},
    plan::Plan,
    pose::SpringClock,
    skin::{Batches, VERTEX_BYTES},
    stage::{Dressing, Stage},
    textures::Textures,
    view::{self, VIEWPORT_MARGIN},
};
use crate::gpu::{Attachments, Binding, Buffer, Commands, Fault, Image, Result, Set, Use};
use glam::{U8Vec3, Vec3};
use std::cell::Cell;

/// How one view's triangles get to the rasteriser.
pub enum Route {
    Culled(Culling),
    Whole(Batches),
}

/// What is to be done for one view.
pub struct ViewWork {
    pub plan: Plan,
    pub route: Route,
    variant: Variant,
}

/// What a frame works out before it records anything.
pub struct Work {
    pub camera: ViewWork,
    pub light: Option<ViewWork>,
    pub sizes: Sizes,
    /// By [`CAMERA`], [`CULL_CAMERA`] and [`LIGHT`].
    views: Uniforms<View>,
    looks: Uniforms<layout::Look>,
    runs: Vec<Run>,
    ground: Option<Ground>,
}

pub const CAMERA: usize = 0;
const CULL_CAMERA: usize = 1;
const LIGHT: usize = 2;

impl Work {
    /// `choose` gives the pipeline for a plan, in a view with this many samples.
    pub fn new(
        frame: &Frame,
        stage: &mut Stage,
        (geometry, dressing): (&Geometry, &Dressing),
        limits: &Limits,
        choose: &mut dyn FnMut(&Plan, &View, u32) -> std::result::Result<Pipeline, super::Error>,
    ) -> std::result::Result<Self, super::Error> {
        let (options, settings) = (&frame.options, frame.style.settings());
        let near =
            0.01 * frame.camera.distance().min(if stage.smallest > 0.0 { stage.smallest } else { 1.0 });
        let mut camera = view::of_camera(&frame.camera, options, near);
        let cull_camera = view::of_camera(&options.cull_camera.unwrap_or(frame.camera), options, near);
        stage.group(&cull_camera, options.lod);

        let ground = settings.ground.enabled.then(|| ground(frame, stage));
        let light = settings.cast_shadows.enabled.then(|| {
            let casters = stage.bounds(frame.controls);
            let floor = ground.iter().flat_map(|ground| {
                [-1.0, 1.0].map(|side| ground.center + side * ground.radius * Vec3::new(1.0, 0.0, 1.0))
            });
            let to_light = look::direction(&settings.light1, &camera);
            view::of_light(
                &mut camera,
                to_light,
                casters,
                casters.union(floor.collect()),
                settings.cast_shadows.resolution,
            )
        });

        let (mut runs, mut sizes) = (Vec::new(), Sizes::default());
        let morphs = stage.scene.models.iter().any(|model| !model.morphs.is_empty());
        let shared =
            Variant { morphs, skin_in_vertex: options.pipeline == Pipeline::Vertex, ..Variant::default() };
        let mut work_for = |view: &View, variant: Variant| {
            let plan = Plan::new(stage, geometry, dressing, variant, options.debug_view, options.size[1]);
            let route = match choose(&plan, view, variant.samples)? {
                Pipeline::Culled => {
                    Route::Culled(Culling::new(&plan, view, variant.samples, limits, &mut runs, &mut sizes))
                }
                Pipeline::Vertex => Route::Whole(Batches::in_vertex_shaders(&plan, &mut runs)),
                _ => Route::Whole(Batches::new(
                    &plan,
                    (limits.batch_bytes / VERTEX_BYTES) as u32,
                    &mut runs,
                    &mut sizes,
                )),
            };
            Ok::<_, super::Error>(ViewWork { plan, route, variant })
        };
        let camera_work =
            work_for(&camera, Variant { samples: options.msaa, shadowed: light.is_some(), ..shared })?;
        let light_work = light
            .map(|view| work_for(&view, Variant { samples: 1, from_light: true, ..shared }))
            .transpose()?;

        let instances = &stage.scene.instances;
        let first_to_last = instances[instances.len() - 1].translation - instances[0].translation;
        let directed =
            |view: View| View { last_is_nearer: (first_to_last.dot(view.forward) < 0.0).into(), ..view };
        let views = Uniforms::new([camera, cull_camera].into_iter().chain(light).map(directed));
        let looks = Uniforms::new(dressing.looks.iter().map(|look| look.uniforms(&camera, frame.time)));
        sizes.need(Slot::Views, views.bytes.len() as u64);
        sizes.need(Slot::Looks, looks.bytes.len() as u64);
        sizes.need(Slot::Runs, size_of_val(&runs[..]) as u64);
        Ok(Self { camera: camera_work, light: light_work, sizes, views, looks, runs, ground })
    }
}

fn ground(frame: &Frame, stage: &mut Stage) -> Ground {
    let (bounds, settings) = (stage.bounds(frame.controls), frame.style.settings());
    let shadow = settings
        .shadow
        .dark
        .lerp(settings.shadow.light, settings.shadow.brightness)
        .lerp(settings.light3.color, settings.shadow.tint);
    Ground {
        center: bounds.center().with_y(stage.floor),
        radius: bounds.size().with_y(0.0).length() + 1.5 * bounds.size().y,
        lit_color: settings.ground.color,
        shadow_color: settings.ground.color * shadow,
        ..Ground::default()
    }
}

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

    fn shadow(
        &self,
        commands: &mut Commands,
        work: &ViewWork,
        shadow_map: &Image,
        looks: &[Set],
    ) -> Result<()> {
        let set = self.view_set(commands, LIGHT, None)?;
        let attachments =
            Attachments { depth: Some(shadow_map), clear_depth: true, ..Attachments::default() };
        commands.transition(shadow_map, Use::ANY, Use::DEPTH_TARGET);
        self.draw_view(commands, work, &self.context(work, set, looks, attachments), set, &self.totals[1])?;
        commands.transition(shadow_map, Use::DEPTH_TARGET, Use::SAMPLED);
        Ok(())
    }

    fn picture(&self, commands: &mut Commands, looks: &[Set]) -> Result<()> {
        let Targets { picture, multisampled, shadow_map, .. } = self.targets;
        let set = self.view_set(commands, CAMERA, shadow_map.as_ref())?;
        let cull_set = if self.frame.options.cull_camera.is_some() {
            self.view_set(commands, CULL_CAMERA, None)?
        } else {
            set
        };
        let attachments = self.prepare_targets(commands)?;
        let color = attachments.color;
        let context =
            Context { ground: self.work.ground, ..self.context(&self.work.camera, set, looks, attachments) };
        self.draw_view(commands, &self.work.camera, &context, cull_set, &self.totals[0])?;
        if multisampled.is_some() {
            commands.pass("resolve", |commands| {
                commands.barrier(Use::COLOR_TARGET, Use::COLOR_TARGET);
                commands
                    .render(Attachments { color, resolve: Some(picture), ..Attachments::default() }, |_| {
                        Ok(())
                    })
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
        let of_scene =
            self.geometry.buffers.iter().chain([&self.stage.instance_poses, &self.stage.poser.poses]);
        let mut bindings = vec![Uniforms::<View>::binding(&self.buffers[Slot::Views], view)];
        bindings.extend(of_scene.chain(self.buffers.storage()).map(Binding::Storage));
        bindings.push(Binding::Texture(
            shadow_map.unwrap_or(&self.textures.no_shadows),
            &self.textures.shadow_sampler,
        ));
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
