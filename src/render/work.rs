//! What a frame works out before it records anything: its views, its draws and their batches.

use super::{
    Error, Frame, Pipeline,
    buffers::{Sizes, Slot},
    geometry::Geometry,
    layout::{self, Ground, Run, Uniforms, View},
    look,
    pipelines::Variant,
    plan::Plan,
    route::{Job, Route, Router},
    stage::{Dressing, Stage},
    view,
};
use crate::style::ShadingModel;
use glam::Vec3;

/// What is to be done for one view.
pub struct ViewWork {
    pub plan: Plan,
    pub route: Route,
    pub variant: Variant,
}

pub struct Work {
    pub camera: ViewWork,
    pub light: Option<ViewWork>,
    pub triangles_in: u64,
    pub sizes: Sizes,
    /// By [`CAMERA`], [`CULL_CAMERA`] and [`LIGHT`].
    pub views: Uniforms<View>,
    pub looks: Uniforms<layout::Look>,
    pub runs: Vec<Run>,
    pub ground: Option<Ground>,
}

pub const CAMERA: usize = 0;
pub const CULL_CAMERA: usize = 1;
pub const LIGHT: usize = 2;

impl Work {
    pub fn new(
        frame: &Frame,
        stage: &mut Stage,
        geometry: &Geometry,
        dressing: &Dressing,
        router: &mut Router,
    ) -> Result<Self, Error> {
        let (options, settings) = (&frame.options, frame.style.settings());
        let near = 0.01 * frame.camera.distance().min(if stage.smallest > 0.0 { stage.smallest } else { 1.0 });
        let mut camera = view::of_camera(&frame.camera, options, near);
        let cull_camera = view::of_camera(&options.cull_camera.unwrap_or(frame.camera), options, near);
        stage.group(&cull_camera, options.lod);

        let ground = settings.ground.enabled.then(|| ground(frame, stage));
        let light = settings.cast_shadows.enabled.then(|| {
            let casters = stage.bounds(frame.controls);
            let floor = ground.iter().flat_map(|ground| {
                [-1.0, 1.0].map(|side| ground.center + side * ground.radius * Vec3::new(1.0, 0.0, 1.0))
            });
            let to_light = match settings.shading.model {
                ShadingModel::Steps => settings.steps.light_position.normalize_or(Vec3::Y),
                _ => look::direction(&settings.light1, &camera),
            };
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
        let shared = Variant { morphs, skin_in_vertex: options.pipeline == Pipeline::Vertex, ..Variant::default() };
        let triangles_in = stage.scene_triangles(dressing);
        let mut work_for = |view: &View, variant: Variant| {
            let plan = Plan::new(stage, geometry, dressing, variant, options.debug_view, options.size[1]);
            let job = Job { plan: &plan, view, samples: variant.samples, triangles_in };
            router.route(options, &job, &mut runs, &mut sizes).map(|route| ViewWork { plan, route, variant })
        };
        let camera_work = work_for(&camera, Variant { samples: options.msaa, shadowed: light.is_some(), ..shared })?;
        let light_work =
            light.map(|view| work_for(&view, Variant { samples: 1, from_light: true, ..shared })).transpose()?;

        let instances = &stage.scene.instances;
        let first_to_last = instances[instances.len() - 1].translation - instances[0].translation;
        let directed = |view: View| View { last_is_nearer: (first_to_last.dot(view.forward) < 0.0).into(), ..view };
        let views = Uniforms::new([camera, cull_camera].into_iter().chain(light).map(directed));
        let looks = Uniforms::new(dressing.looks.iter().map(|look| look.uniforms(&camera, frame.time)));
        sizes.need(Slot::Views, views.bytes.len() as u64);
        sizes.need(Slot::Looks, looks.bytes.len() as u64);
        sizes.need(Slot::Runs, size_of_val(&runs[..]) as u64);
        Ok(Self { camera: camera_work, light: light_work, triangles_in, sizes, views, looks, runs, ground })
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
