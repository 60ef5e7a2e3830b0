//! The plan of one frame: its views, and how each gets its triangles to the picture.

use super::{
    batches::Batches,
    calls::DrawList,
    jobs::Culling,
    path,
    springs::{SpringClocks, SpringSteps},
    tuning::Tuning,
    view,
};
use crate::{
    gpu::Gpu,
    render::{
        abi::{Ground, LineWidth, Probe, Sliders, Variant, View},
        error::Result,
        material,
        options::{DebugView, Frame, Pipeline},
        prepare::ERRORS,
        store::{Extent, GpuModel, GpuScene, ModelId},
    },
    style::{Settings, ShadingModel, SkinningMethod},
};
use glam::{U8Vec3, Vec3, Vec4};

/// How one view's triangles get to the picture.
pub enum GeometryPath {
    /// All of them, through the graphics pipelines.
    Whole(Batches),
    Culled(Culling),
}

pub struct ViewPlan<'a> {
    pub view: View,
    /// With what the view decides filled in.
    pub variant: Variant,
    pub list: DrawList<'a>,
    pub path: GeometryPath,
}

pub struct FramePlan<'a> {
    /// Those that have instances. Everything else knows them by their index here.
    pub models: Vec<&'a GpuModel>,
    pub time: f64,
    /// For each model whose springs move: its handle, its index and its steps.
    pub springs: Vec<(ModelId, usize, SpringSteps)>,
    pub light: Option<ViewPlan<'a>>,
    pub camera: ViewPlan<'a>,
    /// The frozen camera that the frame is culled for.
    pub cull_camera: Option<View>,
    pub sliders: Sliders,
    /// By how many pixels a level of detail may stray; 0 for full detail.
    pub lod: f32,
    /// Premultiplied, and sRGB-encoded.
    pub background: Vec4,
    /// Its radius is 0 if there is none.
    pub ground: Ground,
    pub wireframe: bool,
    pub pipeline: Pipeline,
    pub fallback: Option<&'static str>,
    /// The shown triangles of all instances, at full detail.
    pub triangles: u64,
}

impl<'a> FramePlan<'a> {
    pub fn new(gpu: &Gpu, scene: &'a GpuScene, frame: &Frame, tuning: &Tuning, clocks: &SpringClocks) -> Result<Self> {
        let (options, settings) = (&frame.options, frame.style.settings());
        let models: Vec<_> = scene.on_stage().map(|(_, model)| model).collect();
        let swinging = scene.on_stage().enumerate().filter(|(_, (_, model))| model.swings());
        let springs = swinging
            .map(|(index, (id, _))| Ok((id, index, SpringSteps::new(frame.time, frame.history, clocks.of(id))?)));
        let triangles = models.iter().map(|model| shown_triangles(model)).sum();
        let (pipeline, fallback) = path::choose(gpu, options, triangles, &tuning.speeds, tuning.last_pipeline)?;

        let sizes = models.iter().flat_map(|model| Some(model.instances.smallest_scale()? * model.skeleton.extent()));
        let smallest = sizes.reduce(f32::min).filter(|&size| size > 0.0).unwrap_or(1.0);
        let (mut camera, cull_camera) = camera_views(frame, 0.01 * frame.camera.distance().min(smallest));
        // With room for what the bounds do not foresee, such as springs.
        let extent = Extent { bounds: scene.extent().bounds.grown(Vec3::splat(0.1 * smallest)), ..scene.extent() };
        let probe = match options.debug_view {
            DebugView::Nan => Probe::ShowNan,
            DebugView::Overdraw => Probe::ShowOverdraw,
            // A frozen camera shows what is left out in its own way.
            DebugView::Occluded if pipeline == Pipeline::Culled && cull_camera.is_none() => Probe::ShowOccluded,
            _ => Probe::Unprobed,
        };
        let (background, has_ground) = match probe {
            Probe::ShowOverdraw => (Some([0; 3]), false),
            Probe::ShowNan => (options.background, false),
            _ => (options.background, settings.ground.enabled),
        };
        let ground = if has_ground && !models.is_empty() { ground(settings, extent) } else { Ground::default() };
        let light = (settings.cast_shadows.enabled && !models.is_empty())
            .then(|| light_view(settings, &mut camera, extent, &ground));

        let sliders = material::sliders(settings);
        let plan_view = |view: View, variant: Variant| -> Result<ViewPlan<'a>> {
            let dual_quaternions = settings.skinning.method == SkinningMethod::DualQuaternion;
            let variant = Variant { skin_in_vertex: pipeline == Pipeline::Vertex, dual_quaternions, ..variant };
            let (list, samples) =
                (DrawList::new(&models, variant, sliders, options), if variant.msaa { options.msaa } else { 1 });
            let path = match pipeline {
                Pipeline::Culled => GeometryPath::Culled(Culling::new(&list, &models, (&view, samples), tuning)?),
                _ => GeometryPath::Whole(Batches::new(&list, &models, tuning, variant.skin_in_vertex)),
            };
            Ok(ViewPlan { view, variant, list, path })
        };
        Ok(Self {
            time: frame.time,
            springs: springs.collect::<Result<_>>()?,
            camera: plan_view(
                camera,
                Variant { msaa: options.msaa > 1, shadowed: light.is_some(), probe, ..Variant::default() },
            )?,
            light: light.map(|view| plan_view(view, Variant { from_light: true, ..Variant::default() })).transpose()?,
            cull_camera,
            lod: options.lod.max(0.0),
            background: background.map_or(Vec4::ZERO, |color| (U8Vec3::from(color).as_vec3() / 255.0).extend(1.0)),
            wireframe: options.debug_view == DebugView::Wireframe,
            models,
            sliders,
            ground,
            pipeline,
            fallback,
            triangles,
        })
    }

    /// How far past its clip's box a model can reach in a view: by its line, and by what a level of detail strays.
    pub fn margin(&self, view: &ViewPlan, model: usize) -> LineWidth {
        let LineWidth { in_model, in_pixels } = view.list.widest_line(model);
        let strays = if self.lod > 0.0 { ERRORS[ERRORS.len() - 1] * self.models[model].skeleton.extent() } else { 0.0 };
        LineWidth { in_model: in_model + 2.0 * strays, in_pixels: in_pixels + 2.0 * self.lod }
    }
}

fn shown_triangles(model: &GpuModel) -> u64 {
    let shown = model.model().parts.iter().enumerate().filter(|(index, _)| model.shows(*index));
    shown.map(|(_, part)| part.triangles.len() as u64).sum::<u64>() * u64::from(model.instances.count())
}

/// The camera's view, and that of a frozen cull camera. The one that culls chooses the levels of detail.
fn camera_views(frame: &Frame, near: f32) -> (View, Option<View>) {
    let options = &frame.options;
    let (camera, frozen) = (
        view::of_camera(&frame.camera, options, near),
        options.cull_camera.map(|camera| view::of_camera(&camera, options, near)),
    );
    let View { eye: lod_eye, forward: lod_forward, pixel_size, .. } = frozen.unwrap_or(camera);
    let complete = |view| View {
        time: frame.time as f32,
        lod_eye,
        lod_forward,
        lod_tolerance: options.lod.max(0.0) * pixel_size / ERRORS[1],
        ..view
    };
    (complete(camera), frozen.map(complete))
}

/// Gives `camera` the way into the shadow map.
fn light_view(settings: &Settings, camera: &mut View, Extent { bounds, .. }: Extent, ground: &Ground) -> View {
    let floor = [-1.0, 1.0].map(|side| ground.center + side * ground.radius * Vec3::new(1.0, 0.0, 1.0));
    let receivers = if ground.radius > 0.0 { bounds.union(floor.into_iter().collect()) } else { bounds };
    let direction = material::direction(&settings.light1);
    let to_light = match settings.shading.model {
        ShadingModel::Steps => settings.steps.light_position.normalize_or(Vec3::Y),
        _ if settings.light1.follow_camera => {
            direction.x * camera.right - direction.y * camera.down - direction.z * camera.forward
        }
        _ => direction,
    };
    view::of_light(camera, to_light, bounds, receivers, settings.cast_shadows.resolution)
}

fn ground(settings: &Settings, Extent { bounds, floor }: Extent) -> Ground {
    let shadow = &settings.shadow;
    Ground {
        center: bounds.center().with_y(floor),
        radius: bounds.size().with_y(0.0).length() + 1.5 * bounds.size().y,
        lit_color: settings.ground.color,
        shadow_color: settings.ground.color
            * shadow.dark.lerp(shadow.light, shadow.brightness).lerp(settings.light3.color, shadow.tint),
        ..Ground::default()
    }
}
