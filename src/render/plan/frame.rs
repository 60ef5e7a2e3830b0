//! The plan of one frame: its views, and how each gets its triangles to the picture.

use super::{
    bands::Bands,
    batches::Batches,
    calls::DrawList,
    finishing::{self, FaceShadows},
    jobs::Culling,
    path,
    shadows::{self, Shadowed},
    springs::{SpringClocks, SpringSteps},
    tuning::{Room, Tuning},
    view,
};
use crate::{
    gpu::Gpu,
    model::Bounds,
    render::{
        abi::{Finishing, Ground, LineWidth, Probe, Sliders, Variant, View},
        error::Result,
        material,
        options::{DebugView, Frame, History, Pipeline},
        prepare::ERRORS,
        store::{Extent, GpuModel, GpuScene, ModelId},
        viewpoint::Viewpoint,
    },
    style::{Bloom, Settings, ShadingModel, SkinningMethod},
};
use glam::{IVec2, U8Vec3, Vec3, Vec4};

/// How one view's triangles get to the picture.
pub enum GeometryPath {
    /// All of them, through the graphics pipelines.
    Whole(Batches),
    Culled(Culling),
}

pub struct ViewPlan<'a> {
    pub view: View,
    /// Where it lies in its picture.
    pub corner: IVec2,
    /// With what the view decides filled in.
    pub variant: Variant,
    pub list: DrawList<'a>,
    pub bands: Bands,
    pub path: GeometryPath,
}

pub struct FramePlan<'a> {
    /// Those that have instances. Everything else knows them by their index here.
    pub models: Vec<&'a GpuModel>,
    pub time: f64,
    /// Whether it is shown as it comes, and so cannot be drawn again.
    pub is_live: bool,
    /// For each model whose springs move: its handle, its index and its steps.
    pub springs: Vec<(ModelId, usize, SpringSteps)>,
    /// The light's views; none without cast shadows.
    pub cascades: Vec<ViewPlan<'a>>,
    pub camera: ViewPlan<'a>,
    pub room: Room,
    /// The frozen camera that the frame is culled for.
    pub cull_camera: Option<View>,
    pub sliders: Sliders,
    /// By how many pixels a level of detail may stray; 0 for full detail.
    pub lod: f32,
    pub finishing: Finishing,
    /// The background's colour, if an image lies on it. `finishing` then leaves it out.
    pub under_image: Option<Vec4>,
    pub bloom: Bloom,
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
        // With room for what the bounds do not foresee, such as springs.
        let extent = Extent { bounds: scene.extent().bounds.grown(Vec3::splat(0.1 * smallest)), ..scene.extent() };
        let (mut camera, cull_camera) = camera_views(frame, smallest, extent.bounds);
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
        let ground =
            if has_ground && !models.is_empty() { finishing::ground(settings, extent) } else { Ground::default() };
        let to_light = to_light(settings, &camera);
        let mut cascades = Vec::new();
        if settings.cast_shadows.enabled && !models.is_empty() {
            let focus = if frame.viewpoint.is_some() { f32::INFINITY } else { frame.camera.distance() };
            let shadowed = shadowed(extent, &ground);
            cascades = shadows::cascades(&mut camera, focus, to_light, shadowed, &settings.cast_shadows);
        }
        let background = background.map_or(Vec4::ZERO, |color| (U8Vec3::from(color).as_vec3() / 255.0).extend(1.0));
        let under_image = (frame.background.is_some() && probe == Probe::Unprobed).then_some(background);
        let faces = FaceShadows::new(frame.style, &models);
        let finishing = Finishing {
            background: under_image.map_or(background, |_| Vec4::ZERO),
            ground,
            detailing: finishing::detailing(settings, &camera, to_light),
            face_shadows: faces.colors,
        };
        let effects =
            if options.debug_view == DebugView::Off { effects(settings, &models, &faces) } else { Variant::default() };

        let sliders = material::sliders(settings);
        let plan_view = |(view, corner): (View, IVec2), variant: Variant| -> Result<ViewPlan<'a>> {
            let dual_quaternions = settings.skinning.method == SkinningMethod::DualQuaternion;
            let variant = Variant { skin_in_vertex: pipeline == Pipeline::Vertex, dual_quaternions, ..variant };
            let (list, samples) = (
                DrawList::new(&models, (variant, &faces.numbers), sliders, options),
                if variant.msaa { options.msaa } else { 1 },
            );
            let apron =
                if variant.guided { finishing::apron(&finishing.detailing, variant.fringe_shadow) } else { [0; 2] };
            // The graphics pipelines' targets hold the whole picture.
            let buffer = if pipeline == Pipeline::Culled { (8 * u64::from(samples), apron) } else { (0, [0; 2]) };
            let bands = Bands::new(&list, &view, buffer, tuning);
            let path = match pipeline {
                Pipeline::Culled => GeometryPath::Culled(Culling::new(&list, &models, (&bands, samples), tuning)?),
                _ => GeometryPath::Whole(Batches::new(&list, &models, tuning, variant.skin_in_vertex)),
            };
            Ok(ViewPlan { view, corner, variant, list, bands, path })
        };
        let from_light = Variant { from_light: true, ..Variant::default() };
        let camera = plan_view(
            (camera, IVec2::ZERO),
            Variant {
                msaa: options.msaa > 1,
                shadowed: !cascades.is_empty(),
                orthographic: camera.far > 0.0,
                grounded: ground.radius > 0.0,
                probe,
                ..effects
            },
        )?;
        Ok(Self {
            time: frame.time,
            is_live: frame.history == History::Live,
            springs: springs.collect::<Result<_>>()?,
            room: camera.bands.room(tuning),
            camera,
            cascades: cascades.into_iter().map(|view| plan_view(view, from_light)).collect::<Result<_>>()?,
            cull_camera,
            lod: options.lod.max(0.0),
            finishing,
            under_image,
            bloom: settings.bloom.clone(),
            wireframe: options.debug_view == DebugView::Wireframe,
            models,
            sliders,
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
fn camera_views(frame: &Frame, smallest_figure: f32, bounds: Bounds) -> (View, Option<View>) {
    let (options, near) = (&frame.options, 0.01 * frame.camera.distance().min(smallest_figure));
    let mut own = Viewpoint::of(&frame.camera, frame.roll, options.aspect(), near);
    if frame.orthographic && options.cull_camera.is_none() {
        // With room for the ground.
        let far = 8.0 * bounds.corners().into_iter().map(|corner| corner.distance(own.eye)).fold(near, f32::max);
        own = own.flattened(frame.camera.distance(), far.min(1e12));
    }
    let own = frame.viewpoint.unwrap_or(own);
    let frozen = options.cull_camera.map(|camera| Viewpoint::of(&camera, 0.0, options.aspect(), own.near));
    let (camera, frozen) = (view::of_camera(&own, options), frozen.map(|frozen| view::of_camera(&frozen, options)));
    let View { eye: lod_eye, forward: lod_forward, pixel_size, .. } = frozen.unwrap_or(camera);
    let complete = |view| View {
        time: frame.time as f32,
        smallest_figure,
        lod_eye,
        lod_forward,
        lod_tolerance: options.lod.max(0.0) * pixel_size / ERRORS[1],
        ..view
    };
    (complete(camera), frozen.map(complete))
}

/// The unit direction to the light that casts shadows.
fn to_light(settings: &Settings, camera: &View) -> Vec3 {
    let direction = material::direction(&settings.light1);
    match settings.shading.model {
        ShadingModel::Steps => settings.steps.light_position.normalize_or(Vec3::Y),
        _ if settings.light1.follow_camera => {
            direction.x * camera.right - direction.y * camera.down - direction.z * camera.forward
        }
        _ => direction,
    }
}

fn shadowed(Extent { bounds, .. }: Extent, ground: &Ground) -> Shadowed {
    let floor = [-1.0, 1.0].map(|side| ground.center + side * ground.radius * Vec3::new(1.0, 0.0, 1.0));
    let receivers = if ground.radius > 0.0 { bounds.union(floor.into_iter().collect()) } else { bounds };
    Shadowed { casters: bounds, receivers }
}

/// Those of the effects on the whole picture that the style has on, and that these models can show.
fn effects(settings: &Settings, models: &[&GpuModel], faces: &FaceShadows) -> Variant {
    let inner_lines = settings.lines.strength > 0.0;
    let fringe_shadow = settings.fringe.shadow > 0.0 && models.iter().any(|model| model.materials.has_fringe);
    Variant {
        inner_lines,
        fringe_shadow,
        face_shadow: (!faces.numbers.is_empty()).into(),
        guided: inner_lines || fringe_shadow || models.iter().any(|model| model.materials.shows_through_hair),
        bloom: settings.bloom.strength > 0.0,
        ..Variant::default()
    }
}
